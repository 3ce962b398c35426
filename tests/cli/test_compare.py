import json
import subprocess
import sys

import pytest

from cdcore.algorithms import METHODS
from tests.graphs import BRIDGED, cycle, data_path, star


def text_of(edges):
    return "".join(f"{u} {v}\n" for u, v in edges)


def rows_in(output):
    rows = [line.replace("*", "").split() for line in output.splitlines() if line]
    return {name: cells for name, *cells in rows if name in METHODS}


def test_football(run):
    status, out, _ = run(
        "compare", data_path("football/football.gml"), "--truth", "value", "-k", 12
    )
    rows = rows_in(out)
    assert (status, tuple(rows)) == (0, METHODS)
    assert rows["girvan_newman"][:5] == ["12", "0.5973", "0.9214", "0.8845", "0.9043"]
    assert max(map(len, out.splitlines())) <= 80
    assert [line.split()[0] for line in out.splitlines() if "0.9269*" in line] == ["dlpa"]


def test_json_keeps_its_keys_and_takes_a_function(run, write):
    truth = write(text_of(enumerate("aaabbb")), "truth.txt")
    arguments = "-m", "lpa,cdcore:dlpa,builtins:len", "--truth", truth, "--json"
    record = json.loads(run("compare", write(text_of(BRIDGED)), *arguments)[1])
    assert [*record] == ["graph", "results", "notes", "unlabeled"]
    assert record["notes"][0].startswith("len failed")
    assert record["results"][1].pop("seconds") > 0
    assert record["results"][1] == pytest.approx(
        {
            "method": "cdcore:dlpa",
            "communities": 2,
            "modularity": 5 / 14,
            "nmi": 1,
            "ari": 1,
            "ami": 1,
            "accuracy": 1,
        }
    )


def test_a_slow_method_is_named_and_left_out(run, write):
    _, out, err = run("compare", write(text_of(cycle(10_000))), "-k", 1)
    assert "could take minutes: girvan_newman" in err
    assert len(rows_in(out)) == len(METHODS) - 1


def test_chosen_methods_and_reading_options(run, write):
    path = write("a b\n" + text_of(BRIDGED))
    _, out, _ = run("compare", path, "--header", "-m", "girvan_newman,dlpa")
    assert [cells[:2] for cells in rows_in(out).values()] == [["2", "0.3571"]] * 2


def test_one_failure_leaves_the_other_results(run, write):
    _, out, err = run("compare", write(text_of(star(500_000))), "-m", "average_linkage,lpa")
    assert rows_in(out)["lpa"][0] == "1"
    assert "average_linkage failed" in err


def test_k_is_checked_before_any_method_runs(failure, write):
    assert "-k must be between 1 and 6" in failure("compare", write(text_of(BRIDGED)), "-k", 7)


def test_choose_k(run):
    status, out, _ = run("choose-k", data_path("polbooks/polbooks.gml"), "--method", "radius")
    assert status == 0
    assert [line.split()[0] for line in out.splitlines() if "chosen" in line] == ["3"]


def test_a_file_that_a_method_leaves_open_is_flushed(tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\na,b\n")
    program = "log = open('log', 'w')\ndef find(graph):\n    return [log.write('kept')] * 2\n"
    (tmp_path / "mine.py").write_text(program)
    command = [sys.executable, "-m", "cdcore", "compare", "edges.csv", "-m", "mine:find"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert (tmp_path / "log").read_text() == "kept"
