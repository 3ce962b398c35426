import json
import re
import shlex
import subprocess
import sys
from importlib.metadata import version

import numpy as np
import pytest

import cdcore
from cdcore.algorithms import METHODS, TAKE_K
from tests.graphs import TRIANGLES, data_path

EDGES = "".join(f"{u} {v}\n" for u, v in TRIANGLES)


def facts_in(output):
    return dict(re.split("  +", line, maxsplit=1) for line in output.splitlines())


def test_football(run):
    path = data_path("football/football.gml")
    status, out, _ = run("detect", path, "--method", "dlpa", "--truth", "value")
    assert status == 0
    assert float(facts_in(out)["NMI"]) >= 0.90
    assert "115 nodes, 613 edges, unweighted, 3 repeated edges merged" in out


@pytest.mark.parametrize("method", METHODS)
def test_each_method_writes_rows_that_serve_as_truth(run, write, tmp_path, method):
    assert run("detect", write(EDGES), "--method", method, "-o", "out.csv")[0] == 0
    assert (tmp_path / "out.csv").read_text() == "node,community\n0,0\n1,0\n2,0\n3,1\n4,1\n5,1\n"
    facts = facts_in(run("detect", "graph.txt", "--truth", "out.csv")[1])
    assert (facts["Modularity"], facts["NMI"], facts["Sizes"]) == ("0.5000", "1.0000", "3 3")


@pytest.mark.parametrize("method", TAKE_K)
def test_k(run, write, method):
    assert facts_in(run("detect", write(EDGES), "-m", method, "-k", 3)[1])["Communities"] == "3"


def test_the_default_method_estimates_a_resolution(run):
    facts = facts_in(run("detect", data_path("football/football.gml"))[1])
    assert (facts["Method"].split(",")[0], facts["Communities"]) == ("detect", "11")
    assert 2 < float(facts["Resolution"]) < 3


def test_folding_is_reported(run, write):
    assert "symmetrized from directed input" in run("detect", write("1 2\n2 1\n2 3"))[1]


def test_an_ambiguous_file_names_the_option_that_settles_it(run, failure, write):
    path = write("person,friend\nann,bob")
    assert "--header or --no-header" in failure("detect", path)
    assert "2 nodes" in run("detect", path, "--header")[1]


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("1 2 -1", [], "graph.txt, line 1: edge"),
        (EDGES, ["--method", "magic"], "no method 'magic'; choose from detect"),
        (EDGES, ["--truth", "club"], "neither a file nor a node attribute"),
        (EDGES, ["--threads", "0"], "--threads"),
        (EDGES, ["-m", "lpa", "-k", "2"], "lpa chooses its own number"),
        (EDGES, ["-m", "ratio_cut", "-k", "7"], "k must be between 1 and 6"),
        (EDGES, ["--bogus"], "--bogus"),
        (EDGES, ["-o", "graph.txt"], "will not be overwritten"),
        (EDGES, ["-o", "absent/out.csv"], "no folder absent"),
    ],
)
def test_bad_input_gives_one_line(failure, write, text, arguments, message):
    path = write(text)
    assert message in failure("detect", path, *arguments)
    assert path.read_text() == text


def test_a_file_name_cannot_steer_the_terminal(failure):
    assert r"[bold]\x1b[2J: No such file" in failure("detect", "[bold]\x1b[2J")


def test_ignored_columns_are_named(run, write):
    assert "ignoring 'rank'" in run("detect", write("source,target,rank\n1,2,3"))[1]


def test_a_refusal_is_ready_to_paste(run, failure, write):
    path = write("id,payer's name,$payee,km\n1,a,b,4\n2,b,c,5\n3,c,a,6", "weight=None.csv")
    message = failure("detect", path)
    assert "weight=None.csv" in message
    options = shlex.split(message.partition("as in ")[2])
    assert options == ["--source", "payer's name", "--target", "$payee"]
    assert "3 nodes, 3 edges, unweighted" in run("detect", path, *options)[1]

    path = write("x,y,km\n1,2,4\n2,3,5")
    assert "pass --weight km for that column, or --unweighted" in failure("detect", path)
    assert "weights from 'km'" in run("detect", path, "--weight", "km")[1]


@pytest.mark.parametrize("gap", ["", "5,\n", "5,NA\n"])
def test_nodes_without_a_true_label_are_left_out(run, write, gap):
    truth = write(f"node,community\n0,7\n1,7\n2,7\n3,8\n4,8\n{gap}", "truth.csv")
    facts = facts_in(run("detect", write(EDGES), "--truth", truth)[1])
    assert facts["NMI"] == "1.0000"
    assert facts["Scored on"] == "5 nodes, leaving out 1 without a true label"


def test_an_attribute_with_gaps_serves_as_truth(run, write):
    nodes = 'node [ id 1 c "x" ] node [ id 2 c "x" ] node [ id 3 ]'
    path = write(f"graph [ {nodes} edge [ source 1 target 2 ] ]", "graph.gml")
    assert json.loads(run("detect", path, "--truth", "c", "--json")[1])["unlabeled"] == 1


def test_version(run):
    assert run("--version") == (0, f"cdcore {version('cdcore')}\n", "")


def test_it_says_when_there_are_no_communities(run, tmp_path):
    for mu, is_noise in (0.95, True), (0.3, False):
        np.savetxt(tmp_path / "edges.txt", cdcore.lfr(2000, mu)[0].edges(), "%d")
        assert ("no communities" in run("detect", tmp_path / "edges.txt")[1]) == is_noise


def test_the_command_loads_no_scipy_or_xml_for_a_table(tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\na,b\n")
    arguments = ["detect", tmp_path / "edges.csv", "-m", "leiden", "-o", tmp_path / "out.csv"]
    command = [sys.executable, "-X", "importtime", "-m", "cdcore", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert {"scipy", "pyexpat"}.isdisjoint(log.split())
