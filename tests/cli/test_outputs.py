import json
import subprocess
import sys

import pytest

import cdcore
from tests.graphs import BRIDGED

EDGES = "".join(f"{u} {v}\n" for u, v in BRIDGED)
VERBS = [
    "detect graph.txt",
    "compare graph.txt -m lpa,girvan_newman",
    "choose-k graph.txt",
    "benchmark -n 300 --mu 0.2,0.4 --runs 2 -m lpa,leiden",
]


@pytest.mark.parametrize(
    ("verb", "field", "expected"),
    [
        (VERBS[0], lambda record: record["communities"], [[0, 1, 2], [3, 4, 5]]),
        (VERBS[1], lambda record: record["results"][1]["modularity"], pytest.approx(5 / 14)),
        (VERBS[2], lambda record: record["k"], 2),
        (VERBS[3], lambda record: len(record["runs"]), 8),
        ("lfr -n 300 -o g.tsv", lambda record: record["files"], ["g.tsv", "g-labels.csv"]),
    ],
)
def test_json_is_all_that_is_printed(run, write, verb, field, expected):
    write(EDGES)
    status, out, _ = run(*verb.split(), "--json")
    assert (status, field(json.loads(out))) == (0, expected)


@pytest.mark.parametrize("verb", VERBS)
def test_plots(run, failure, write, tmp_path, verb):
    write(EDGES)
    assert run(*verb.split(), "--plot", "picture.png")[0] == 0
    assert (tmp_path / "picture.png").read_bytes().startswith(b"\x89PNG")
    assert "picture.doc" in failure(*verb.split(), "--plot", "picture.doc")


@pytest.mark.parametrize(("name", "truth"), [("g.csv.gz", "g-labels.csv"), ("g.gexf", "community")])
def test_lfr_writes_what_detect_reads(run, tmp_path, name, truth):
    assert run("lfr", "-n", 500, "--mu", 0.1, "--seed", 3, "-o", name)[0] == 0
    assert cdcore.read(tmp_path / name) == cdcore.lfr(500, 0.1, seed=3)[0]
    assert json.loads(run("detect", name, "--truth", truth, "--json")[1])["nmi"] == pytest.approx(1)


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/stdin")
def test_a_file_on_standard_input_is_not_overwritten(write):
    path = write(EDGES)
    with path.open() as stream:
        command = [sys.executable, "-m", "cdcore", "detect", "-", "-o", path]
        done = subprocess.run(command, stdin=stream, capture_output=True, text=True)
    assert "will not be overwritten" in done.stderr
    assert path.read_text() == EDGES


def test_the_summary_says_how_the_file_was_understood(run, write):
    out = run("detect", write("Source,Target,Type,Label,Weight\n1,2,Directed,,3"))[1]
    assert "edges from 'Source' and 'Target', weights from 'Weight', ignoring 'Type'" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("detect graph.txt -o out.xlsx", "name a .csv"),
        ("detect graph.txt --source 1", "--source and --target"),
        ("lfr -o g.csv --labels g.csv", "will not be overwritten"),
        ("lfr -o g.json", "cannot write a graph"),
        ("lfr -o g.csv -n 20", "raise --nodes"),
        ("lfr -o g.csv -n 1", "--nodes must be"),
        ("lfr -o g.foo", "cannot write a graph"),
        ("benchmark -o runs.parquet", "name a .csv file"),
    ],
)
def test_bad_arguments_write_nothing(failure, write, tmp_path, arguments, message):
    write(EDGES)
    assert message in " ".join(failure(*arguments.split()).split())
    assert len(list(tmp_path.iterdir())) == 1


def test_the_labels_of_a_very_sparse_lfr_graph_fit_its_list_of_edges(run):
    graph, _ = cdcore.lfr(1000, 0.3, average_degree=2, max_degree=5)
    assert len(set(graph.edges().ravel())) < graph.n_nodes
    assert run("lfr", "-n", 1000, "--degree", 2, "--max-degree", 5, "-o", "g.csv")[0] == 0
    assert run("detect", "g.csv", "--truth", "g-labels.csv")[0] == 0


def test_a_path_in_an_error_is_not_taken_for_an_option(failure, tmp_path):
    (tmp_path / "source=web").mkdir()
    (tmp_path / "source=web/e.txt").write_text("1 2\n3")
    assert "source=web/e.txt, line 2" in failure("detect", "source=web/e.txt")
