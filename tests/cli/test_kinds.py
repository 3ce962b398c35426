import json

import pytest

ROWS = "source,target,weight\n1,2,2\n2,1,1\n2,3,1\n"


@pytest.mark.parametrize("kind", ["directed", "signed", "bipartite"])
def test_the_report_names_the_kind(run, write, kind):
    path = write(ROWS + ("3,4,-1\n" if kind == "signed" else ""))
    arguments = "detect", path, "--method", "leiden", f"--{kind}"
    assert f"edges, {kind}, weighted" in run(*arguments)[1]
    record = json.loads(run(*arguments, "--json")[1])["graph"]
    assert [key for key in ("directed", "signed", "bipartite") if record[key]] == [kind]


def test_declared_direction_and_sides_can_be_dropped(run, write):
    path = write("*Vertices 3 1\n*Arcs\n1 2\n1 3\n", "g.net")
    assert "2 edges, directed, bipartite, unweighted" in run("detect", path)[1]
    out = run("detect", path, "--undirected", "--no-bipartite")[1]
    assert "2 edges, unweighted, symmetrized from directed input" in out


def test_errors_name_the_options(failure, write):
    assert "with --signed if" in failure("detect", write(ROWS + "3,4,-1\n"))
    assert "leiden, louvain" in failure("detect", "graph.txt", "--signed", "-m", "lpa")
    assert "needs --bipartite" in failure("detect", write(",x,y,z\na,1,0,0\nb,0,2,1\n"))
