import pytest

from cdcore import Graph, read


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("4 2\n2\n1 4\n\n2\n", None),
        ("% note\n\n4 2 0\r\n2 \r\n% note\r\n1 4\r\n\r\n2\r\n\r\n", None),
        ("4 2 1\n2 7\n1 7 4 0.5\n\n2 0.5", [7, 0.5]),
        ("4 2 011\n9 2 7\n9 1 7 4 3\n9\n9 2 3", [7, 3]),
        ("4 2 110 2\n1 8 9 2\n1 8 9 1 4\n1 8 9\n1 8 9 2", None),
    ],
)
def test_each_kind_of_file(write, text, weights):
    expected = Graph.from_edges([1, 2], [2, 4], weights, nodes=[1, 2, 3, 4])
    assert read(write(text, "g.graph")) == read(write(text), format="metis") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is missing"),
        ("two 1\n2\n1", "line 1: expected 'nodes edges"),
        ("2000000000 1\n2\n1", "line 1: 2,000,000,000 nodes are declared, but 2 follow"),
        ("2 1\n2\n1\n1", "line 4: only 2 nodes"),
        ("2 1\n2\n0", "line 3: expected a node from 1 to 2, found '0'"),
        ("2 1\nx\n1", "line 2: expected a node from 1 to 2, found 'x'"),
        ("2 1 1\n2 5\n1", "line 3: expected each weight"),
        ("2 1 1\n2 5\n1 x", "line 3: expected a weight"),
        ("2 1 1\n2 -5\n1 -5", "line 2: the edge to 2 has weight -5"),
        ("3 2 1\n2 5\n1 7 3 1\n2 1", "line 2: node 2 does not list the same edge back"),
        ("3 1\n2\n3\n\n", "line 2: node 2 does not list the same edge back"),
        ("2 3\n2\n1", "line 1: 3 edges are declared"),
    ],
)
def test_broken_files_name_the_line_and_cause(write, text, message):
    with pytest.raises(ValueError, match=message):
        read(write(text, "g.graph"))
