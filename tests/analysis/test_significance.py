import itertools
from collections import Counter

import networkx as nx
import numpy as np
import pytest
import scipy.stats
from hypothesis import given

import cdcore
from cdcore import significance
from cdcore._core.components import connected_components
from cdcore._kernels.edge_swaps import two_core_degrees
from cdcore._utils.runner import Runner
from cdcore.algorithms.monte_carlo import MAX_SAMPLES, has_communities
from cdcore.algorithms.rewiring import Rewiring
from cdcore.graph import csr_of
from tests.graphs import graphs, public, reweighted, star


def arcs_of(csr):
    sources = np.repeat(np.arange(csr.n_nodes), np.diff(csr.offsets)).tolist()
    weights = [1] * csr.n_arcs if csr.weights is None else csr.weights.tolist()
    return dict(zip(zip(sources, csr.neighbors.tolist(), strict=True), weights, strict=True))


def noise(seed, n_nodes=300, is_weighted=False):
    graph = cdcore.Graph(nx.gnm_random_graph(n_nodes, 3 * n_nodes, seed))
    weights = np.random.default_rng(seed).pareto(1.5, graph.n_edges)
    return reweighted(graph, weights) if is_weighted else graph


@given(graphs())
def test_rewiring_keeps_the_degrees_and_weights_of_a_simple_graph(graph):
    csr = csr_of(graph)
    components = connected_components(csr)
    for groups in None, components:
        rewired = Rewiring(csr, groups).draw(1)
        arcs = arcs_of(rewired)
        assert rewired.offsets.tolist() == csr.offsets.tolist()
        assert sorted(arcs.values()) == sorted(arcs_of(csr).values())
        assert all(u != v and arcs[v, u] == weight for (u, v), weight in arcs.items())
    assert all(components[u] == components[v] for u, v in arcs)


@given(graphs())
def test_the_two_core_is_that_of_networkx(graph):
    core = nx.k_core(nx.Graph(list(arcs_of(csr_of(graph)))), 2)
    expected = [core.degree[node] if node in core else 0 for node in range(graph.n_nodes)]
    assert two_core_degrees(csr_of(graph)).tolist() == expected


def test_rewiring_draws_each_graph_about_equally_often():
    rewiring = Rewiring(csr_of(cdcore.Graph(nx.cycle_graph(6))))
    counts = Counter(frozenset(arcs_of(rewiring.draw(seed))) for seed in range(7000))
    assert len(counts) == 70  # 60 hexagons, and 10 pairs of triangles
    assert 60 < min(counts.values()) <= max(counts.values()) < 150


@pytest.mark.parametrize("is_weighted", [False, True])
def test_p_values_of_random_graphs_are_uniform(is_weighted):
    results = [significance(noise(i, is_weighted=is_weighted), samples=39) for i in range(60)]
    assert scipy.stats.kstest([each.p_value for each in results], "uniform").pvalue > 0.01


def test_the_giant_component_of_a_sparse_random_graph_is_seldom_significant():
    sparse = [nx.gnm_random_graph(1000, 1000, seed) for seed in range(20)]
    giants = [each.subgraph(max(nx.connected_components(each), key=len)) for each in sparse]
    assert sum(significance(each, samples=20).p_value < 0.05 for each in giants) <= 3


@pytest.mark.parametrize("name", ["karate", "dolphins", "football"])
def test_known_communities_are_significant(name):
    graph, _ = public(name)
    assert significance(graph).p_value < 0.05
    assert significance(graph, cdcore.louvain(graph)).p_value < 0.05
    assert has_communities(csr_of(graph), 0, Runner())


def test_the_summary_follows_from_the_modularities():
    found = significance(noise(0), samples=30)
    null = found.null_modularities
    assert found.p_value == (1 + np.sum(null >= found.modularity)) / 31
    assert found.z_score == pytest.approx((found.modularity - null.mean()) / null.std(ddof=1))


def test_a_longer_search_does_not_pass_for_structure():
    graph = noise(1, 1000)
    best = cdcore.leiden(graph, effort=2)
    found = significance(graph, best)
    assert best.modularity > found.null_modularities.max()
    assert found.p_value == significance(graph).p_value > 0.05


def test_poor_labels_of_a_modular_graph_are_not_significant():
    graph, truth = cdcore.lfr(500, 0.2)
    assert significance(graph, np.random.default_rng(0).permutation(truth)).p_value == 1


def test_communities_in_the_weights_of_a_complete_graph_are_found():
    groups, weights = np.arange(40) // 10, np.random.default_rng(0).random((40, 40))
    assert significance(np.triu(weights + (groups[:, None] == groups), 1)).p_value < 0.01


@pytest.mark.parametrize(
    "edges", [star(9), list(itertools.combinations(range(9), 2)), [(0, 0)], np.zeros((3, 3)), []]
)
def test_a_graph_that_its_degrees_determine_is_not_significant(edges):
    found = significance(edges)
    assert (found.p_value, found.z_score) == (1, 0)
    assert not has_communities(csr_of(cdcore.Graph(edges)), 0, Runner())


def test_self_loops_take_no_part():
    matrix = noise(2, is_weighted=True).to_scipy().toarray()
    plain, looped = significance(matrix), significance(matrix + 5 * np.eye(len(matrix)))
    assert (plain.p_value, plain.z_score) == (looped.p_value, looped.z_score)


def test_components_are_significant_but_are_no_communities_within_components():
    graph = cdcore.Graph(nx.disjoint_union(*(nx.gnm_random_graph(200, 1500, i) for i in (0, 1))))
    assert significance(graph).p_value < 0.01
    assert not has_communities(csr_of(graph), 0, Runner())


def test_the_sequential_test_ends_early():
    for graph, expected in (noise(3), False), (cdcore.lfr(500, 0.3)[0], True):
        updates = []
        assert has_communities(csr_of(graph), 0, Runner(1, updates.append)) == expected
        assert sum(each.total == MAX_SAMPLES for each in updates) <= 8


def test_a_bipartite_graph_is_compared_with_bipartite_ones():
    random = np.random.default_rng(0)
    noisy = [cdcore.Graph(random.random((400, 60)) < 0.1, bipartite=True) for _ in range(40)]
    sides = noisy[0].sides
    arcs = arcs_of(Rewiring(csr_of(noisy[0]), sides=sides).draw(0))
    assert all(sides[u] != sides[v] for u, v in arcs)
    assert len(arcs.keys() & arcs_of(csr_of(noisy[0])).keys()) < 0.2 * len(arcs)
    p_values = [significance(each, samples=39).p_value for each in noisy]
    assert scipy.stats.kstest(p_values, "uniform").pvalue > 0.01
    planted = random.random((400, 60)) < np.kron(0.05 + 0.2 * np.eye(4), np.ones((100, 15)))
    assert significance(cdcore.Graph(planted, bipartite=True)).p_value < 0.01


def test_direction_is_dropped_and_signs_are_refused():
    arcs = nx.gnm_random_graph(200, 800, 0, directed=True)
    assert significance(arcs).z_score == significance(cdcore.Graph(arcs, directed=False)).z_score
    with pytest.raises(ValueError, match="negative weights"):
        significance(cdcore.Graph([(0, 1, 1), (1, 2, -1)], signed=True))


def test_threads_do_not_change_the_result():
    graph = noise(0, 5000, is_weighted=True)
    one, many = (significance(graph, samples=7, threads=threads) for threads in (1, 3))
    assert one.null_modularities.tolist() == many.null_modularities.tolist()
