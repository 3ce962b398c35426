import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cdcore
from cdcore import Graph
from tests.graphs import BRIDGED, HALVES

RECORDS = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(0, 3)), max_size=20)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@given(records=RECORDS, weight=st.sampled_from(["weight", None]))
def test_networkx_and_igraph_equal_their_matrix(kind, records, weight):
    network = nx.empty_graph(6, kind)
    network.add_weighted_edges_from(records)
    expected = Graph(
        nx.to_scipy_sparse_array(network, weight=weight), directed=network.is_directed()
    )
    assert Graph(network, weight=weight) == expected
    assert Graph(igraph.Graph.from_networkx(network), weight=weight) == expected
    assert Graph(network, directed=False).info.symmetrized == network.is_directed()


def test_networkx_keeps_its_order_and_attributes():
    network = nx.Graph()
    network.add_nodes_from([("z", {"club": "x"}), ((1, 2), {"club": "y", "age": 3}), 0])
    network.add_edge(0, "z", strength=4)
    graph = Graph(network, weight="strength")
    assert graph.nodes.tolist() == ["z", (1, 2), 0]
    assert graph.edge_weights().tolist() == [4]
    assert graph.node_attributes["club"].tolist() == ["x", "y", None]
    assert Graph(network.subgraph(["z", 0])).n_edges == 1


def test_networkx_edge_views():
    network = nx.Graph(BRIDGED)
    assert Graph(network.edges) == Graph(network.edges(data=True)) == Graph(BRIDGED)


def test_parallel_edges_add_up():
    edges = [*BRIDGED, (2, 3), (2, 3)]
    for multigraph in nx.MultiGraph(edges), igraph.Graph(edges):
        assert cdcore.modularity(multigraph, HALVES) == pytest.approx(1 / 6)


def test_igraph_names_are_used_only_if_distinct():
    network = igraph.Graph.TupleList([("b", "a", 2.0)], weights=True)
    assert Graph(network).nodes.tolist() == ["b", "a"]
    network.vs["name"] = ["a", "a"]
    assert Graph(network).nodes.tolist() == [0, 1]


def test_a_bad_weight_is_named_before_it_can_cancel():
    network = nx.MultiDiGraph([("a", "b", {"weight": 2}), ("a", "b", {"weight": -1})])
    with pytest.raises(ValueError, match=r"edge \('a', 'b'\) has weight -1"):
        Graph(network)


def test_edge_keys_do_not_pass_for_weights():
    with pytest.raises(TypeError, match="pass the graph itself"):
        Graph(nx.MultiGraph(BRIDGED).edges)


def test_a_misspelled_weight_is_an_error():
    network = nx.karate_club_graph()
    for data in network, igraph.Graph.from_networkx(network), network.edges(data=True):
        with pytest.raises(ValueError, match="no edge has the attribute 'wieght'"):
            Graph(data, weight="wieght")


def test_a_long_column_may_mix_shared_and_equal_strings():
    ends = np.random.default_rng(0).integers(500, size=(2, 40_000))
    table = np.array([f"n{each:03}" for each in range(500)], object)[ends.T]
    table[::3] = [[f"n{u:03}", f"n{v:03}"] for u, v in ends.T[::3]]
    np.testing.assert_array_equal(
        Graph.from_edges(*table.T).edges(), Graph.from_edges(*ends).edges()
    )


@pytest.mark.parametrize("data", [[(1, 2)], np.eye(2), Graph(BRIDGED).to_scipy()])
def test_a_named_weight_that_no_edge_has_is_refused(data):
    with pytest.raises(ValueError, match="no edge has the attribute 'amount'"):
        Graph(data, weight="amount")


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_a_weight_of_none_is_1(kind):
    network = kind([(0, 1, {"weight": None}), (1, 2, {"weight": 3}), (2, 3)])
    for data in network, igraph.Graph.from_networkx(network):
        assert Graph(data).edge_weights().tolist() == [1, 3, 1]
    assert next(iter(network.edges(data="weight"))) == (0, 1, None)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize(
    ("weight", "ignored"),
    [("weight", {"km", "n"}), ("n", {"km", "weight"}), (None, {"km", "n", "weight"})],
)
def test_info_names_the_edge_attributes(kind, weight, ignored):
    network = nx.path_graph(300, kind)
    network.add_edges_from([(298, 5, {"weight": 2, "id": 7, "n": 3}), (299, 7, {"km": 1})])
    for data in network, network.subgraph(range(1, 300)), igraph.Graph.from_networkx(network):
        info = Graph(data, weight=weight).info
        assert (info.weight, sorted(info.ignored)) == (weight, sorted(ignored))
    assert Graph(nx.path_graph(3, kind)).info.weight is None
