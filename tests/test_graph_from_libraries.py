import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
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
    expected = Graph(nx.to_scipy_sparse_array(network, weight=weight))
    assert Graph(network, weight=weight) == expected
    assert Graph(igraph.Graph.from_networkx(network), weight=weight) == expected
    assert ("folded" in repr(Graph(network))) == network.is_directed()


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


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame])
def test_tables(table):
    source, target, weights = ["a", "b"], ["b", "c"], [2, 3]
    expected = Graph.from_edges(source, target, weights)
    assert Graph(table({"Weight": weights, "Target": target, "Source": source})) == expected
    assert Graph(table({"n": weights, "x": source, "y": target}), weight="n") == expected
    assert not Graph(table({"x": source, "y": target, "year": weights})).is_weighted
    assert not Graph(table({"x": source, "y": target, "weight": weights}), weight=None).is_weighted
    with pytest.raises(ValueError, match="no column 'n'"):
        Graph(table({"x": source, "y": target}), weight="n")
    with pytest.raises(ValueError, match="row 1 holds"):
        Graph(table({"x": source, "y": ["b", None]}))
    with pytest.raises(ValueError, match="two columns"):
        Graph(table({"x": source}))


def test_pandas_without_column_names():
    records = [(*edge, 2) for edge in BRIDGED]
    assert Graph(pd.DataFrame(records)) == Graph(records)
    with pytest.raises(ValueError, match="matrix or a list of edges"):
        Graph(pd.DataFrame(np.ones((3, 3))))


def test_a_labelled_matrix_is_not_read_as_edges():
    network = nx.les_miserables_graph()
    assert Graph(nx.to_pandas_adjacency(network)) == Graph(network)


def test_other_matrices_in_tables_are_refused(tmp_path):
    matrix = Graph(BRIDGED).to_scipy().toarray()
    named = pd.DataFrame(matrix, columns=list("abcdef"))
    beside = [named.set_axis(list(rows)).reset_index() for rows in ("abcdef", "uvwxyz")]
    for table in pl.DataFrame(matrix), named, *beside:
        with pytest.raises(ValueError, match="is an adjacency matrix"):
            Graph(table)
    for table in named, *beside:
        table.to_parquet(tmp_path / "matrix.parquet")
        with pytest.raises(ValueError, match="like an adjacency matrix"):
            cdcore.read(tmp_path / "matrix.parquet")


def test_edge_keys_do_not_pass_for_weights():
    with pytest.raises(TypeError, match="pass the graph itself"):
        Graph(nx.MultiGraph(BRIDGED).edges)


def test_a_misspelt_weight_is_an_error():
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


@pytest.mark.parametrize("n_others", [2, 3])
@pytest.mark.parametrize("ends", [("u", "v"), ("user", "item")])
def test_a_few_edges_with_many_numbers_are_no_matrix(tmp_path, ends, n_others):
    columns = {ends[0]: range(10, 15), ends[1]: range(20, 25), "weight": 0.5}
    table = pd.DataFrame(columns | dict.fromkeys("abc"[:n_others], 1.0))
    table.to_csv(tmp_path / "edges.csv", index=False)
    table.to_parquet(tmp_path / "edges.parquet")
    for found in Graph(table), *map(cdcore.read, tmp_path.iterdir()):
        assert found == Graph([(u, u + 10, 0.5) for u in range(10, 15)])


def test_boolean_hollow_and_tiny_matrices_in_parquet_are_refused(tmp_path):
    matrix, names = Graph(BRIDGED).to_scipy().toarray(), list("abcdef")
    for table in (
        pd.DataFrame(matrix > 0, columns=names),
        pd.DataFrame(matrix + np.diag([np.nan] * 6), columns=names),
        pd.DataFrame(matrix[:3, :3], names[:3], names[:3]),
    ):
        table.to_parquet(tmp_path / "matrix.parquet")
        with pytest.raises(ValueError, match="like an adjacency matrix"):
            cdcore.read(tmp_path / "matrix.parquet")


def test_a_small_matrix_may_be_labelled_by_digits_as_text():
    table = pd.DataFrame([[0, 2], [2, 0]], ["0", "1"], ["0", "1"])
    assert Graph(table) == Graph([("0", "1", 2)])
