"""Directed, signed and bipartite graphs from input in memory."""

import pickle

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import cdcore
from cdcore import Graph
from cdcore.graph import directed_backend, open_backend, signed_degrees, to_directed_scale
from tests.distributed.test_methods import dd

SEEDS = range(4)


def random_matrix(seed, values, n=12):
    rng = np.random.default_rng(seed)
    return rng.choice(values, (n, n)) * (rng.random((n, n)) < 0.4)


def from_matrix(matrix, **options):
    rows, columns = matrix.nonzero()
    order = np.random.default_rng(0).permutation(len(rows))
    rows, columns = rows[order], columns[order]
    weights = None if matrix.max() == 1 and matrix.min() == 0 else matrix[rows, columns]
    return Graph.from_edges(rows, columns, weights, nodes=range(len(matrix)), **options)


def from_frame(matrix, library, **options):
    rows, columns = matrix.nonzero()
    frame = library.DataFrame({"source": rows, "target": columns, "weight": matrix[rows, columns]})
    return Graph(frame, **options)


FORMS = {
    "dense": Graph,
    "csr": lambda matrix, **options: Graph(sparse.csr_array(matrix), **options),
    "csc": lambda matrix, **options: Graph(sparse.csc_array(matrix), **options),
    "arrays": from_matrix,
    "pandas": lambda matrix, **options: from_frame(matrix, pd, **options),
    "polars": lambda matrix, **options: from_frame(matrix, pl, **options),
    "networkx": lambda matrix, **options: Graph(nx.DiGraph(matrix), **options),
    "igraph": lambda matrix, **options: Graph(igraph.Graph.Weighted_Adjacency(matrix), **options),
}
VALUES = {"plain": [1.0], "weighted": [0.5, 1.0, 3.0], "signed": [-2.0, -1.0, 1.0, 2.0]}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("values", VALUES)
@pytest.mark.parametrize("symmetric", [False, True])
def test_a_directed_graph_has_the_arcs_of_its_input(form, values, symmetric):
    matrix = random_matrix(1, VALUES[values])
    if symmetric:
        matrix = np.triu(matrix) + np.triu(matrix, 1).T
    graph = FORMS[form](matrix, directed=True, signed=True)
    assert graph.is_directed
    assert (graph.is_signed, graph.is_weighted) == (values == "signed", values != "plain")
    assert graph.n_edges == np.count_nonzero(matrix) == graph.to_scipy().nnz
    assert_array_equal(graph.to_scipy().toarray(), matrix)
    assert_array_equal(graph.edges(), np.argwhere(matrix))
    assert_array_equal(graph.edge_weights(), matrix[matrix != 0])
    assert_allclose(graph.degrees, matrix.sum(0) + matrix.sum(1))
    assert graph == Graph(matrix, directed=True, signed=True)
    assert Graph(graph, directed=False) == FORMS[form](matrix, directed=False, signed=True)


def example_graphs():
    signed = random_matrix(2, VALUES["signed"])
    sales = [("ann", "tea", 2.0), ("bob", "tea", 1.0), ("bob", "ann", 4.0)]
    return [
        Graph(nx.karate_club_graph()),
        Graph(random_matrix(2, VALUES["plain"]), directed=True),
        Graph(signed, directed=True, signed=True),
        Graph(signed, signed=True),
        Graph(sales, bipartite=True),
        Graph(sales, bipartite=True, directed=True),
    ]


@pytest.mark.parametrize("graph", example_graphs(), ids=repr)
def test_every_kind_comes_back_whole(graph):
    options = {"signed": True, "bipartite": graph.is_bipartite}
    for copy in (
        pickle.loads(pickle.dumps(graph)),
        Graph(graph),
        Graph(graph.to_networkx(), **options),
        Graph(graph.to_igraph(), **options),
        graph.subgraph(graph.nodes[::-1]),
    ):
        assert copy == graph
        assert copy.is_signed == graph.is_signed
        for key, values in graph.node_attributes.items():
            assert_array_equal(copy.node_attributes[key], values)


@pytest.mark.parametrize("graph", example_graphs(), ids=repr)
def test_a_subgraph_is_that_of_networkx(graph):
    is_kept = np.arange(graph.n_nodes) % 3 != 0
    part = graph.subgraph(set(graph.nodes[is_kept].tolist()))
    expected = graph.to_networkx().subgraph(graph.nodes[is_kept].tolist())
    assert_array_equal(part.nodes, graph.nodes[is_kept])
    assert dict(part.to_networkx().nodes.data()) == dict(expected.nodes.data())
    assert_array_equal(part.to_scipy().toarray(), nx.to_numpy_array(expected, part.nodes.tolist()))
    assert graph.subgraph(is_kept) == part == pickle.loads(pickle.dumps(part))
    assert graph.subgraph([]).n_nodes == 0
    with pytest.raises(ValueError, match="'nobody' is not in the graph"):
        graph.subgraph(["nobody"])


def test_only_declared_direction_is_kept_unasked():
    arcs = [(0, 1), (1, 0), (1, 2)]
    assert not Graph(arcs).is_directed
    assert repr(Graph(nx.DiGraph(arcs))) == "<Graph: 3 nodes, 3 edges, directed>"
    assert Graph(igraph.Graph(arcs, directed=True)) == Graph(arcs, directed=True)
    assert Graph(nx.DiGraph(arcs), directed=False) == Graph(arcs)
    assert Graph(nx.Graph(arcs), directed=True) == Graph(nx.Graph(arcs).to_directed())
    assert Graph([(0, 1), (1, 0)], directed=True) != Graph([(0, 1)])
    assert Graph([(0, 1)], directed=True) != Graph([(1, 0)], directed=True)
    with pytest.raises(TypeError, match="directed must be True or False"):
        Graph(arcs, directed="no")


def test_only_arcs_in_one_direction_are_repeats():
    arcs = [(0, 1), (0, 1), (1, 0), (2, 2), (2, 2)]
    graph = Graph(arcs, directed=True)
    assert (graph.edge_weights().tolist(), graph.info.n_repeats) == ([1, 1, 1], 2)
    assert Graph(arcs, directed=True, repeats="sum").edge_weights().tolist() == [2, 1, 2]
    assert Graph(nx.MultiDiGraph(arcs)).edge_weights().tolist() == [2, 1, 2]
    assert Graph(Graph(nx.MultiDiGraph(arcs)), weight=None) == graph


@pytest.mark.parametrize("directed", [False, True])
def test_weights_that_cancel_are_no_edge(directed):
    edges = [(0, 1, 2), (0, 1, -2), (1, 2, 1), (2, 2, 1), (2, 2, -1)]
    graph = Graph(edges, signed=True, directed=directed)
    assert graph == Graph.from_edges([1], [2], nodes=range(3), directed=directed)
    assert not graph.is_signed


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("values", VALUES)
@pytest.mark.parametrize("scale", [1, 7, 1e-300, 1e300])
def test_the_objectives_get_the_matrix_plus_its_transpose(seed, values, scale):
    matrix = random_matrix(seed, VALUES[values]) * scale
    if seed == 0:  # no loops or mutual arcs
        matrix = np.triu(matrix, 1)
    graph = Graph(matrix, directed=True, signed=True)
    with open_backend(graph, 1) as backend:
        summed, degrees = directed_backend(graph, backend)
    matrix = matrix / scale * to_directed_scale(graph, scale)
    csr = summed.csr
    assert (csr.weights is None) == (seed == 0 and values == "plain")
    weights = np.ones(csr.n_arcs) if csr.weights is None else csr.weights
    found = sparse.csr_array((weights, csr.neighbors, csr.offsets), matrix.shape).toarray()
    loops = 0 if csr.loops is None else np.diag(2 * csr.loops)
    assert_allclose(found + loops, matrix + matrix.T)
    assert_allclose(degrees.T, [abs(matrix).sum(1), abs(matrix).sum(0)])
    assert_allclose(summed.degrees, degrees.sum(1))
    if graph.is_signed:
        parts = matrix.clip(min=0), -matrix.clip(max=0)
        assert_allclose(signed_degrees(graph).T, [x.sum(axis) for x in parts for axis in (1, 0)])


def test_a_signed_graph_has_degrees_of_each_sign():
    graph = Graph([(0, 1, 2), (1, 2, -3), (2, 2, -1)], signed=True)
    assert signed_degrees(graph).tolist() == [[2, 0], [2, 3], [0, 5]]
    assert graph.degrees.tolist() == [2, -1, -5]
    assert Graph(graph, weight=None) == Graph([(0, 1), (1, 2), (2, 2)])


@pytest.mark.parametrize("form", FORMS)
def test_a_negative_weight_needs_its_option(form):
    with pytest.raises(ValueError, match=r"has weight -.*signed=True"):
        FORMS[form](random_matrix(0, VALUES["signed"]))


def test_other_methods_name_those_that_take_negative_weights():
    with pytest.raises(ValueError, match=r"negative weights.*leiden, louvain"):
        cdcore.lpa(Graph([(0, 1, -1)], signed=True))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_correlation_matrix_is_symmetric_despite_rounding(dtype):
    matrix = np.corrcoef(np.random.default_rng(0).normal(size=(30, 20)), dtype=dtype)
    assert (matrix != matrix.T).any()
    graph = Graph(matrix, signed=True)
    assert not graph.info.symmetrized
    assert_allclose(graph.to_scipy().toarray(), matrix, atol=1e-6)


PURCHASES = [(1, 1), (1, 2), (2, 1), (3, 3)]
INCIDENCE = np.array([[1, 1, 0], [1, 0, 0], [0, 0, 1]])


@pytest.mark.parametrize(
    "table",
    [
        PURCHASES,
        pd.DataFrame(PURCHASES, columns=["customer", "product"]),
        pl.DataFrame(PURCHASES, ["customer", "product"], orient="row"),
    ],
)
def test_the_sides_of_a_table_may_share_ids(table):
    graph = Graph(table, bipartite=True)
    assert graph.nodes.tolist() == [(side, i) for side in (0, 1) for i in (1, 2, 3)]
    assert graph.sides.tolist() == [0, 0, 0, 1, 1, 1]
    assert graph.sides.dtype == np.int8
    assert_array_equal(graph.to_scipy().toarray()[:3, 3:], INCIDENCE)
    assert not Graph(graph, bipartite=False).is_bipartite


@pytest.mark.parametrize("form", [np.array, sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
@pytest.mark.parametrize("n_rows", [4, 12])
def test_rows_and_columns_are_the_sides_of_a_matrix(form, n_rows):
    matrix = random_matrix(0, VALUES["weighted"])[:n_rows]
    graph = Graph(form(matrix), bipartite=True)
    assert graph.nodes[[0, n_rows]].tolist() == [(0, 0), (1, 0)]
    assert_array_equal(graph.to_scipy().toarray()[:n_rows, n_rows:], matrix)
    with pytest.raises(ValueError, match=r"must be square.*pass bipartite=True"):
        Graph(form(matrix[:5]))


def test_an_array_of_edges_is_not_taken_for_a_matrix():
    edges = np.array([(i % 5, i % 7) for i in range(20)])
    for array in edges, edges.T:
        with pytest.raises(ValueError, match=r"Graph\.from_edges"):
            Graph(array, bipartite=True)
    assert Graph(sparse.csr_array(edges), bipartite=True).n_nodes == 22
    assert Graph(edges % 2, bipartite=True).n_nodes == 22


def test_the_sides_of_a_graph_are_an_attribute():
    network = nx.davis_southern_women_graph()
    assert not Graph(network).is_bipartite
    graph = Graph(network, bipartite=True)
    assert graph.nodes.tolist() == list(network)
    assert np.bincount(graph.sides).tolist() == [18, 14]
    assert Graph(igraph.Graph.Full_Bipartite(1, 2), bipartite=True).sides.tolist() == [0, 1, 1]
    network.add_edge("E1", "E2")
    with pytest.raises(ValueError, match=r"\('E1', 'E2'\) lies within side 1"):
        Graph(network, bipartite=True)
    with pytest.raises(ValueError, match="needs the side of each node"):
        Graph(nx.path_graph(3), bipartite=True)


def test_isolated_nodes_leave_the_kind_as_it_is():
    ages = {"age": {(0, 0): 30, (0, 1): 40}}
    graph = Graph(PURCHASES, bipartite=True, directed=True, node_attributes=ages)
    nodes = [(0, 0), *Graph(PURCHASES, bipartite=True).nodes]
    ends = zip(*PURCHASES, strict=True)
    assert graph == Graph.from_edges(*ends, nodes=nodes, bipartite=True, directed=True)


def test_node_attributes_can_be_pickled():
    attributes = Graph(nx.karate_club_graph()).node_attributes
    assert_array_equal(pickle.loads(pickle.dumps(attributes))["club"], attributes["club"])


def test_a_lazy_frame_must_be_computed():
    table = {"node": [0, 1], "community": [1, 1]}
    lazy = {"collect": pl.LazyFrame(table), "compute": dd.from_dict(table, npartitions=1)}
    for method, frame in lazy.items():
        advice = rf"frame\.{method}\(\)"
        with pytest.raises(TypeError, match=advice):
            Graph(frame)
        with pytest.raises(TypeError, match=advice):
            Graph([(0, 1)], node_attributes=frame)
        with pytest.raises(TypeError, match=advice):
            cdcore.modularity([(0, 1)], frame)


@pytest.mark.parametrize("name", [int, lambda node: 7 * node % 100, str], ids=["0", "1", "2"])
def test_a_few_nodes_are_found_among_many(name):
    network = nx.relabel_nodes(nx.gnm_random_graph(100, 1500, seed=0), name)
    graph, chosen = Graph(network), [name(node) for node in (99, 3, 41, 3, 0, 64)]
    assert nx.utils.graphs_equal(graph.subgraph(chosen).to_networkx(), network.subgraph(chosen))
    for stranger in 100, -1, "x":
        with pytest.raises(ValueError, match=f"node {stranger!r} is not in the graph"):
            graph.subgraph([name(0), stranger])


def test_flags_for_a_subgraph_are_not_misread():
    graph = Graph([(0, 1), (1, 2), (2, 3)])
    flags = pd.Series({3: True, 2: True, 1: False, 0: False})
    assert graph.subgraph(flags).nodes.tolist() == [2, 3]
    with pytest.raises(ValueError, match="convert it with bool"):
        graph.subgraph([0, 0, 1, 1])
    with pytest.raises(TypeError, match="not dict"):
        graph.subgraph(flags.to_dict())
