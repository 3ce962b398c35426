import igraph
import numpy as np
import pytest

import cdcore
from cdcore.algorithms import SPECTRAL
from tests.graphs import BRIDGED, TRIANGLES, cycle, public, star, with_nodes

CUTS = [cdcore.ratio_cut, cdcore.normalized_cut]
every_method = pytest.mark.parametrize("method", [getattr(cdcore, name) for name in SPECTRAL])
every_solver = pytest.mark.parametrize("solver", ["auto", "eigsh"])


@pytest.mark.parametrize(
    ("method", "name", "k", "nmi", "accuracy"),
    [
        (cdcore.ratio_cut, "polbooks", 3, 0.6488, 0.8762),
        (cdcore.ratio_cut, "football", 12, 0.9242, 0.9130),
        (cdcore.normalized_cut, "polbooks", 3, 0.5745, 0.8381),
        (cdcore.normalized_cut, "football", 12, 0.9242, 0.9130),
        (cdcore.spectral_modularity, "polbooks", 3, 0.5348, 0.7524),
        (cdcore.spectral_modularity, "football", 12, 0.9003, 0.8696),
    ],
)
def test_reference_scores_on_every_seed(method, name, k, nmi, accuracy):
    graph, truth = public(name)
    for seed in range(20):
        found = method(graph, k, seed=seed)
        assert nmi - 1e-4 < cdcore.nmi(truth, found) < nmi + 0.01
        assert cdcore.accuracy(truth, found) == pytest.approx(accuracy, abs=1e-4)


@every_method
@every_solver
def test_planted_communities(method, solver):
    graph, truth = cdcore.lfr(2000, 0.2)
    assert cdcore.nmi(truth, method(graph, len(set(truth)), solver=solver)) > 0.99


@every_method
@pytest.mark.parametrize("graph", [igraph.Graph.Full(6), star(5), star(400), cycle(12)])
def test_repeated_eigenvalues_give_k_communities(method, graph):
    assert method(graph, 2).n_communities == 2


@pytest.mark.parametrize("method", CUTS)
@every_solver
def test_a_cycle_gives_two_arcs_and_a_long_path_two_halves(method, solver):
    labels = method(cycle(12), 2, solver=solver).labels
    assert np.count_nonzero(labels != np.roll(labels, 1)) == 2
    assert method(cycle(3000)[:-1], 2, solver=solver).labels.tolist() == [0] * 1500 + [1] * 1500


def test_spectral_modularity_needs_few_rounds_on_a_long_path():
    updates = []
    found = cdcore.spectral_modularity(cycle(50_000)[:-1], 2, progress=updates.append)
    assert np.count_nonzero(np.diff(found.labels)) <= 2
    assert len(updates) < 60


def test_a_very_long_path_is_cut_once_near_its_middle():
    nodes = np.arange(200_000)
    found = cdcore.ratio_cut(cdcore.Graph.from_edges(nodes[:-1], nodes[1:]), 2)
    assert np.count_nonzero(np.diff(found.labels)) == 1
    assert found.sizes[0] < 100_100


@pytest.mark.parametrize(("name", "k", "least"), [("polblogs", 2, 0.4), ("cora", 7, 0.6)])
def test_fragments_do_not_use_up_k(name, k, least):
    assert cdcore.spectral_modularity(public(name)[0], k).modularity > least


@pytest.mark.parametrize("method", CUTS)
def test_the_component_with_the_weakest_link_is_split(method):
    edges = BRIDGED + [(u + 6, v + 6) for u in range(8) for v in range(u)]
    assert method(edges, 3).labels.tolist() == [1] * 3 + [2] * 3 + [0] * 8


@every_method
def test_without_k_choose_k_decides(method):
    graph = public("football")[0]
    assert method(graph) == method(graph, cdcore.choose_k(graph).k)


def test_scale_rows_changes_what_is_clustered():
    graph = public("email-Eu-core")[0]
    for method in cdcore.normalized_cut, cdcore.spectral_modularity:
        assert method(graph, 20, scale_rows=False) != method(graph, 20)


@pytest.mark.parametrize(("name", "k"), [("polbooks", 3), ("dblp-2960", 4), ("ego-facebook", 3)])
def test_the_radius_gives_the_published_k(name, k):
    choice = cdcore.choose_k(public(name)[0], method="radius")
    assert (choice.k, len(choice.curve)) == (k, 11)


def test_the_bethe_hessian_equals_a_dense_one():
    graph = cdcore.lfr(1000, 0.4)[0]
    adjacency = graph.to_scipy().toarray()
    degrees = adjacency.sum(axis=1)
    r = np.sqrt(degrees @ degrees / degrees.sum() - 1)
    values = np.linalg.eigvalsh(np.diag(degrees + r * r - 1) - r * adjacency)
    choice = cdcore.choose_k(graph, method="bethe_hessian")
    assert choice.k == np.count_nonzero(values < 0)
    assert choice.curve == pytest.approx(values[: len(choice.curve)], abs=0.01)


def test_a_k_that_cannot_fit_in_memory_is_refused():
    nodes = np.arange(2_000_000)
    with pytest.raises(MemoryError, match="199,999 eigenvectors of 2,000,000 nodes"):
        cdcore.ratio_cut(cdcore.Graph.from_edges(nodes[:-1], nodes[1:]), 200_000)


def test_the_default_k():
    assert 10 <= cdcore.choose_k(public("football")[0]).k <= 13
    graph, truth = cdcore.lfr(10_000, 0.3)
    assert cdcore.choose_k(graph).k == pytest.approx(len(set(truth)), rel=0.05)
    assert cdcore.choose_k(graph, max_k=7).k == 7


@pytest.mark.parametrize("method", ["detect", "bethe_hessian", "radius"])
@pytest.mark.parametrize("graph", [[(0, 1)], [(0, 0)], star(3), with_nodes(TRIANGLES, 50)])
def test_k_is_in_range_on_tiny_graphs(method, graph):
    assert 1 <= cdcore.choose_k(graph, method=method).k <= min(cdcore.Graph(graph).n_nodes, 6)


@pytest.mark.parametrize("seed", range(3))
def test_choose_k_counts_what_detect_finds(seed):
    graph = cdcore.lfr(1000, 0.5, average_degree=8)[0]
    assert cdcore.choose_k(graph, seed=seed).k == cdcore.detect(graph, seed=seed).n_communities


@pytest.mark.parametrize("loop", [1e20, 1e308])
def test_a_loop_with_all_the_weight_still_gives_k_communities(loop):
    edges = [(0, 0, loop), *((u, v, 1e-3) for u, v in cycle(200))]
    assert cdcore.spectral_modularity(edges, 2).n_communities == 2


@pytest.mark.parametrize("name", ["ratio_cut", "normalized_cut", "spectral_modularity"])
def test_a_chosen_k_that_would_take_very_long_is_refused(monkeypatch, name):
    choice = cdcore.Choice(7000, "detect", np.empty(0))
    monkeypatch.setattr("cdcore.algorithms.spectral_clustering.choose_k", lambda *_, **__: choice)
    windmill = [edge for u in range(1, 14_000, 2) for edge in ((0, u), (0, u + 1), (u, u + 1))]
    with pytest.raises(ValueError, match=r"choose_k gives k=\d{4}.*give a smaller k"):
        getattr(cdcore, name)(windmill)


def test_a_dense_solve_that_does_not_fit_is_refused(monkeypatch):
    monkeypatch.setattr("cdcore.algorithms.spectral.solver.total_memory", lambda: 10**9)
    with pytest.raises(MemoryError, match="give a smaller k"):
        cdcore.normalized_cut([(u, u + 1) for u in range(8000)], 1100)
