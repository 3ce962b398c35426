"""The table in docs/kinds.md, and the promises on directed, bipartite and signed graphs."""

import pickle

import numpy as np
import pytest
from hypothesis import given

import cdcore
from tests.contract.algorithms import assert_same, every_algorithm, every_method, for_each, values
from tests.graphs import fewer, graphs, random_graph

TAKE_ALL_KINDS = {"consensus", "scan", "leiden", "louvain", "detect"}
USE_SIDES = TAKE_ALL_KINDS
FOLLOW_ARCS = {*USE_SIDES, "edge_betweenness", "girvan_newman", "infomap"}
BY_EDGE = {"structural_similarity", "neighborhood_density"}
KINDS = ["directed", "bipartite", "signed", "directed signed", "bipartite signed"]


def of_kind(graph, kind, scale=1):
    """Turn some edges around, repeat others backwards, and negate some if the kind has signs."""
    rng, edges = np.random.default_rng(0), graph.edges()
    is_turned, is_mutual, is_negative = rng.random((3, len(edges))) < 0.3
    edges[is_turned] = edges[is_turned, ::-1]
    weights = scale * graph.edge_weights() * np.where(is_negative & ("signed" in kind), -1, 1)
    edges, weights = (
        np.vstack((edges, edges[is_mutual, ::-1])),
        np.append(weights, weights[is_mutual]),
    )
    nodes = None if "bipartite" in kind else range(graph.n_nodes)
    options = dict.fromkeys(kind.split(), True)
    return cdcore.Graph.from_edges(*edges.T, weights, nodes=nodes, **options)


def takes(run, graph):
    return run.name in TAKE_ALL_KINDS or not graph.is_signed


@for_each(lambda each: each.name not in FOLLOW_ARCS)
@pytest.mark.parametrize("weights", [None, "real"])
def test_a_method_without_direction_works_on_the_symmetrized_graph(run, weights):
    graph = of_kind(random_graph(0, 40, 6, weights, loops=True), "directed")
    symmetrized = cdcore.Graph(graph, directed=False)
    found, expected = run(graph), run(symmetrized)
    if run.name in BY_EDGE:
        expected = expected[np.unique(np.sort(graph.edges()), axis=0, return_inverse=True)[1]]
    assert_same(expected, found)


@for_each(lambda each: each.name not in {*USE_SIDES, "significance"})
def test_a_method_without_sides_ignores_them(run):
    graph = of_kind(random_graph(0, 30, 6, "real"), "bipartite")
    assert_same(run(cdcore.Graph(graph, bipartite=False)), run(graph))


@for_each(lambda each: each.name not in TAKE_ALL_KINDS)
def test_a_method_without_signs_names_those_with_them(run):
    with pytest.raises(ValueError, match=r"negative weights.*leiden, louvain"):
        run(of_kind(random_graph(0, 30, 6, None), "signed"))


@for_each(lambda each: each.name in FOLLOW_ARCS)
@pytest.mark.parametrize("kind", KINDS)
@fewer(10)
@given(graph=graphs())
def test_threads_agree(sub_rounds, run, kind, graph):
    graph = of_kind(graph, kind)
    if takes(run, graph):
        assert_same(run(graph, threads=1), run(graph, threads=3))


@for_each(lambda each: each.is_method and each.name in FOLLOW_ARCS)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("scale", [2.0**-1000, 2.0**1000])
def test_the_scale_of_weights_does_not_matter(run, kind, scale):
    plain = random_graph(1, 30, 6, "real", loops=True)
    if takes(run, graph := of_kind(plain, kind)):
        assert_same(run(graph), run(of_kind(plain, kind, scale)))


@every_method
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n_nodes", [0, 3])
def test_nodes_without_edges_stay_alone(run, kind, n_nodes):
    graph = cdcore.Graph(np.zeros((n_nodes, n_nodes)), **dict.fromkeys(kind.split(), True))
    found = run(graph, k=graph.n_nodes or None)
    assert (found.n_communities, found.modularity) == (graph.n_nodes, 0)


@every_algorithm
@pytest.mark.parametrize("kind", KINDS)
def test_graphs_and_results_pickle(run, kind):
    graph = of_kind(random_graph(2, 20, 6, "integer", loops=True), kind)
    if takes(run, graph):
        found = pickle.loads(pickle.dumps(run(graph)))
        assert_same(found, run(pickle.loads(pickle.dumps(graph))))
        assert np.isfinite(values(found)).all()
