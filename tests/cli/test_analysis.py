"""The options for sizes and warm starts, printing tables, and the verbs describe and scan."""

import io
import json

import pandas as pd
import pytest

import cdcore
from tests.graphs import BRIDGED

EDGES = "".join(f"{u} {v}\n" for u, v in BRIDGED)


def table_in(result):
    status, out, err = result
    assert status == 0
    assert "Graph" in err
    return pd.read_csv(io.StringIO(out))


@pytest.mark.parametrize(
    ("options", "n_communities"),
    [([], 2), (["--resolution", 10], 6), (["--min-size", 4], 1), (["-k", 3], 3)],
)
def test_detect_prints_its_table(run, write, options, n_communities):
    table = table_in(run("detect", write(EDGES), "-o", "-", *options))
    assert table["node"].tolist() == [*range(6)]
    assert table["community"].nunique() == n_communities


def test_a_daily_job_keeps_its_ids_in_one_file(run, write):
    labels = write("node,community\n0,7.0\n1,7.0\n4,2\n5,2\n77,9\n", "labels.csv")
    graph = write(f"{EDGES}6 7\n")
    assert run("detect", graph, "--initial", labels, "-o", labels)[0] == 0
    assert pd.read_csv(labels)["community"].tolist() == [7, 7, 7, 2, 2, 2, 10, 10]
    assert json.loads(run("detect", graph, "--initial", labels, "--json")[1])["ids"] == [7, 2, 10]


def test_options_that_do_not_fit_are_named(failure, write):
    graph = write(EDGES)
    assert "leiden, louvain" in failure("detect", graph, "-m", "detect", "--resolution", 2)
    assert "--min-size" in failure("detect", graph, "-m", "lpa", "--min-size", 2)
    assert "--json" in failure("detect", graph, "-o", "-", "--json")
    assert ".csv or .tsv" in failure("compare", graph, "-o", "all.gexf")
    assert "JSON file" in failure("detect", graph, "--initial", "old.graphml")
    assert "has 'x'" in failure("detect", graph, "--initial", write("0,x\n1,x\n", "old.csv"))
    assert "holds no" in failure("detect", graph, "--initial", write("node,community\n", "old.csv"))
    assert "--labels nope" in failure("describe", graph, "--labels", "nope")
    assert "not be overwritten" in failure("scan", graph, "-o", graph)


def test_compare_writes_a_column_for_each_method(run, write):
    table = table_in(run("compare", write(EDGES), "-m", "leiden,dlpa", "-o", "-"))
    halves = [0, 0, 0, 1, 1, 1]
    assert table.to_dict("list") == {"node": [*range(6)], "leiden": halves, "dlpa": halves}


def test_describe_gives_the_table_of_the_function(run, write):
    graph, expected = write(EDGES), cdcore.describe(BRIDGED, [0, 0, 0, 1, 1, 1], top=3)
    table = table_in(run("describe", graph, "-o", "-")).set_index("community")
    assert table.iloc[:, :-1].to_numpy() == pytest.approx(expected.iloc[:, :-1].to_numpy())
    records = json.loads(run("describe", graph, "--json")[1])["communities"]
    assert [each["top_members"] for each in records] == expected["top_members"].tolist()
    assert "0, 1, 2" in run("describe", graph)[1]


def test_describe_keeps_names_as_text(run, write):
    graph = write("source,target\n=a,b\n")
    labels = write("node,community\n=a,[bold]x\nb,[bold]x\n", "labels.csv")
    assert "[bold]x" in run("describe", graph, "--labels", labels)[1]
    assert table_in(run("describe", graph, "-o", "-"))["top_members"][0] == "'=a, b"


def test_scan_gives_the_table_of_the_function(run, write, tmp_path):
    graph, expected = write(EDGES), cdcore.scan(BRIDGED, [0.1, 1, 1.5, 10])
    options = "--resolutions", "0.1,1,1.5,10"
    table = table_in(run("scan", graph, *options, "-o", "-", "--plot", "scan.png"))
    assert table.to_numpy() == pytest.approx(expected.to_frame().to_numpy())
    assert (tmp_path / "scan.png").stat().st_size > 1000
    assert json.loads(run("scan", graph, *options, "--json")[1])["best"] == expected.best.resolution
