import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdcore import Graph, Partition, leiden
from tests.graphs import BRIDGED, HALVES, with_nodes


@given(st.lists(st.integers(-3, 8), max_size=30))
def test_labels_go_by_size_then_first_node(labels):
    ranked = sorted(set(labels), key=lambda label: (-labels.count(label), labels.index(label)))
    found = Partition(with_nodes([], len(labels)), labels)
    assert found.labels.tolist() == [ranked.index(label) for label in labels]
    assert found.sizes.tolist() == [labels.count(label) for label in ranked]
    assert found.n_communities == len(ranked)


def test_views_use_the_callers_names():
    found = Partition([("b", "a"), ("c", "d"), ("d", "e")], "xxyyy")
    assert found.communities == [{"c", "d", "e"}, {"a", "b"}]
    assert found.to_frame().to_dict("list") == {"node": list("abcde"), "community": [1, 1, 0, 0, 0]}
    assert found.dendrogram is None


def test_results_hold_plain_python_values():
    found = Partition(BRIDGED, HALVES)
    assert {type(each) for pair in found.to_dict().items() for each in pair} == {int}
    assert {type(node) for members in found.communities for node in members} == {int}


def test_it_is_an_array_that_cannot_be_changed():
    found = Partition(Graph(BRIDGED), dict(zip(range(5, -1, -1), "aaabbb", strict=True)))
    np.array(found)[:] = 9
    assert np.asarray(found).dtype == np.int32
    assert np.asarray(found).tolist() == [0, 0, 0, 1, 1, 1]
    with pytest.raises(ValueError, match="read-only"):
        found.labels[0] = 1


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([0, 1], "2 labels for the 6 nodes"),
        ([{0, 1, 2}, {3, 4}], "node 5 is not in the labels"),
        ([{0, 1, 2, 3}, {3, 4, 5}], "node 3 occurs twice"),
        ([{0, 1, 2}, {3, 4, 5, 6}], "node 6 is not in the graph"),
        ([0, 0, 0, 1, 1, None], "missing"),
    ],
)
def test_labels_must_cover_each_node_once(labels, message):
    with pytest.raises(ValueError, match=message):
        Partition(BRIDGED, labels)


def test_to_igraph_matches_nodes_by_name():
    edges = [("d", "c", 2.0), ("c", "b", 0.5), ("b", "a", 3.0)]
    theirs, found = igraph.Graph.TupleList(edges, weights=True), leiden(edges)
    clustering = found.to_igraph(theirs)
    assert clustering.membership == [1, 1, 0, 0]
    assert clustering.modularity == pytest.approx(found.modularity)
    with pytest.raises(ValueError, match="is not in the igraph graph"):
        found.to_igraph(igraph.Graph.Ring(4))


def test_to_igraph_on_a_graph_from_networkx():
    network = nx.Graph([(3, 1), (1, 5), (5, 3), (0, 2), (2, 4), (4, 0), (3, 0, {"weight": 1})])
    clustering = leiden(network).to_igraph(igraph.Graph.from_networkx(network))
    assert clustering.modularity == pytest.approx(5 / 14)
