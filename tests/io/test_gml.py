import networkx as nx
import pytest

from cdcore import Graph, read

NODES = "node [ id 5 ] node [ id 3 ] "


def test_what_networkx_writes(tmp_path):
    network = nx.les_miserables_graph()
    network.add_node('Zoë & "co" [x]', age=1.5)
    nx.write_gml(network, tmp_path / "graph.gml.gz")
    graph = read(tmp_path / "graph.gml.gz")
    assert graph == Graph(network)
    assert graph.node_attributes["age"][-1] == 1.5


def test_nodes_keep_their_order_and_are_named_by_id_unless_labels_are_distinct(write):
    text = 'graph [ node [ id 5 label "%s" ] node [ id 3 label "A&M" graphics [ x 1 ] ] ]'
    assert read(write(text % "b", "g.gml")).nodes.tolist() == ["b", "A&M"]
    assert read(write(text % "A&M", "g.gml")).nodes.tolist() == [5, 3]


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ("edge [ source 5 target 3 ] edge [ source 3 target 5 ]", 1),
        ("edge [ source 5 target 3 value 4 ]", 4),
        ("edge [ source 5 target 3 value 4 weight 2.5 ]", 2.5),
        ("edge[source 5 target 3 value 4]\n# note ]\nedge[source 5 target 3]", 5),
    ],
)
def test_weights_and_repeats(write, entries, expected):
    assert read(write(f"graph [ {NODES}{entries} ]", "g.gml")).edge_weights().tolist() == [expected]


def test_directed_files_say_so(write):
    assert read(write(f"graph [ directed 1 {NODES} ]", "g.gml")).is_directed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no 'graph"),
        ("graph [\nnode [ id 1 ]", "line 1: this list is never closed"),
        ("graph [ ]\n]", "line 2: expected a key"),
        ("graph [ ]\ngraph [ ]", "line 2: .* more than one graph"),
        ('graph [\nlabel "open ]', "line 2: 'label' has no complete value"),
        ("graph [\nnode [ label 1 ] ]", "line 2: this node has no id"),
        (f"graph [ {NODES}\nnode [ id 3 ] ]", "line 2: id '3' is used twice"),
        (f"graph [ {NODES}\nedge [ source 3 target 4 ] ]", "line 2: no node has the id '4'"),
        (f"graph [ {NODES}\nedge [ source 3 target 5 value -1 ] ]", r"line 2: edge \(3, 5\)"),
        (f"graph [ {NODES} ]\nedge [ source 3 target 5 ]", "line 2: this edge is not directly"),
        ("a [ " * 1000, "nested more than 100 deep"),
    ],
)
def test_broken_files_name_the_line_and_cause(write, text, message):
    with pytest.raises(ValueError, match=message):
        read(write(text, "g.gml"))


@pytest.mark.parametrize("kind", [nx.MultiGraph, nx.MultiDiGraph])
def test_a_multigraph_reads_as_networkx_holds_it(tmp_path, kind):
    network = kind([(0, 1), (0, 1), (1, 0), (1, 2)])
    nx.write_gml(network, tmp_path / "graph.gml")
    assert read(tmp_path / "graph.gml") == Graph(network)
