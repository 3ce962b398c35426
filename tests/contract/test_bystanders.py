"""What takes no part in a method changes nothing: isolated nodes, zero weights, some self-loops."""

import numpy as np
import pytest
import scipy.sparse

import cdcore
from tests.graphs import BRIDGED, HALVES

GRAPH = cdcore.lfr(1000, 0.5)[0]


def with_isolated(graph, n_isolated):
    """Return the graph with isolated nodes among its own, and the new positions of those."""
    n_nodes = graph.n_nodes + n_isolated
    places = np.sort(np.random.default_rng(0).choice(n_nodes, graph.n_nodes, replace=False))
    ends = places[graph.edges()].T
    return cdcore.Graph.from_edges(*ends, nodes=np.arange(n_nodes)), places


def with_loops(graph, weight, step=1):
    loops = weight * (np.arange(graph.n_nodes) % step == 0)
    return cdcore.Graph(graph.to_scipy() + scipy.sparse.diags_array(loops))


@pytest.mark.parametrize("n_isolated", [300, 200_000])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in ("lpa", "lpam", "lpam_plus", "lhlc", "mlpa", "dlpa")),
        *((name, {}) for name in ("louvain", "leiden", "detect", "greedy_modularity")),
        ("leiden", {"effort": 2}),
        ("leiden", {"objective": "cpm", "resolution": 0.05, "max_size": 30}),
    ],
)
def test_isolated_nodes_change_no_other_label(name, options, n_isolated):
    graph, places = with_isolated(GRAPH, n_isolated)
    found, expected = (getattr(cdcore, name)(each, **options) for each in (graph, GRAPH))
    for level, plain in zip(found.levels, expected.levels, strict=True):
        assert cdcore.ari(level.labels[places], plain) == 1
        assert level.n_communities == plain.n_communities + n_isolated
        assert level.modularity == pytest.approx(plain.modularity)


@pytest.mark.parametrize("name", ["normalized_cut", "ratio_cut", "spectral_modularity"])
def test_isolated_nodes_change_no_spectral_result(name):
    graph, places = with_isolated(GRAPH, 2000)
    found, expected = (getattr(cdcore, name)(each) for each in (graph, GRAPH))
    assert cdcore.ari(found.labels[places], expected) > 0.99


def test_a_fixed_isolated_node_keeps_its_community():
    graph = cdcore.Graph([(-2, -1, 0), *((u, v, 1) for u, v in BRIDGED)])  # a quarter is isolated
    found = cdcore.leiden(graph, initial=[7, 7, 7, 7, 7, 1, 2, 3], fixed=[-1, 0], max_size=4)
    assert found.communities == [{-1, 0, 1, 2}, {3, 4, 5}, {-2}]


def test_nodes_without_neighbors_are_not_sampled():
    graph, _ = with_isolated(GRAPH, 20_000)
    found, expected = (cdcore.edge_betweenness(each, samples=20) for each in (graph, GRAPH))
    np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize("weight", [1.0, 1e8, 1e300])
@pytest.mark.parametrize("step", [1, 1000])
def test_self_loops_change_nothing_where_they_take_no_part(weight, step):
    looped = with_loops(GRAPH, weight, step)
    for method in cdcore.louvain, cdcore.leiden:
        options = {"objective": "cpm", "resolution": 0.5}
        triangles = with_loops(cdcore.Graph(BRIDGED), weight, step)
        assert method(triangles, **options).communities == HALVES
        found = method(looped, **options)
        assert found == method(GRAPH, **options)
        for level in found.levels:
            assert level.modularity == pytest.approx(cdcore.modularity(looped, level))
    for method in cdcore.detect, cdcore.dlpa, cdcore.ratio_cut:
        assert method(looped) == method(GRAPH)


def test_a_heavy_self_loop_makes_no_other_component_a_fragment():
    matrix = scipy.sparse.block_diag([GRAPH.to_scipy(), [[1e8]]])
    assert cdcore.choose_k(matrix).k == cdcore.choose_k(GRAPH).k
