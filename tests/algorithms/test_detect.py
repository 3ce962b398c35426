import igraph
import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from sklearn.datasets import load_digits, make_blobs
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import kneighbors_graph

import cdcore
from cdcore._core.likelihood import LfrModel
from cdcore._kernels.relabel import number_by_first_node
from cdcore.algorithms.likelihood_search import TEMPERATURE
from cdcore.algorithms.model_checks import as_edge_counts
from cdcore.graph import csr_of, open_backend
from tests.graphs import BRIDGED, HALVES, data_path, fewer, public, reweighted, star
from tests.reference import likelihood as reference
from tests.reference import multilevel
from tests.reference.basics import adjacency

WIDE = {"max_degree": 200, "min_community": 10, "max_community": 2000, "community_exponent": 2}
LARGE = {"average_degree": 15, "min_community": 200, "max_community": 1500}


def model_of(seed, n_nodes=14):
    """Return a connected weighted graph's rows, its model, and a fit to random labels."""
    generator = np.random.default_rng(seed)
    pairs = [*nx.path_graph(n_nodes).edges, *nx.gnp_random_graph(n_nodes, 0.25, seed).edges]
    graph = cdcore.Graph([(u, v, generator.lognormal()) for u, v in pairs])
    model = LfrModel(open_backend(graph, 1))
    return adjacency(graph), model, model.fit(generator.integers(4, size=n_nodes, dtype=np.int32))


def sweep(model, fit, order, seed, **options):
    sweeper = model.graph.sweeper(model.objective(fit).mover(order, seed, **options), fit.labels)
    bounds, active = np.array([0, len(order)], np.int32), np.ones(len(order), np.uint8)
    sweeper.sweep_in_place(bounds, 0, active, activate=False)
    return sweeper.labels


@given(seed=st.integers(0, 2**32))
def test_the_score_equals_its_definition_at_the_best_mixing(seed):
    rows, model, fit = model_of(seed)
    assert fit.score == pytest.approx(reference.score(rows, fit.labels, fit.mixing))
    best = max(reference.score(rows, fit.labels, mu) for mu in np.linspace(0.05, 0.95, 19))
    assert fit.score > best - 0.05
    assert model.fit(np.zeros(14, np.int32)).score == pytest.approx(0, abs=1e-9)


@fewer(2)
@given(seed=st.integers(0, 2**32))
def test_a_sweep_moves_each_node_to_where_the_likelihood_is_highest(seed):
    rows, model, fit = model_of(seed)
    quality = reference.at_fixed_parameters(fit)
    order = np.random.default_rng(seed).permutation(14).astype(np.int32)
    expected = multilevel.move_nodes(rows, fit.labels.tolist(), order.tolist(), quality)
    moved = sweep(model, fit, order, seed, may_leave=True)
    assert cdcore.ari(expected, moved) == 1

    objective, (groups, n_groups) = model.objective(fit), number_by_first_node(moved)
    coarse = model.graph.aggregate(groups, n_groups)
    share = pytest.approx(quality(rows, expected) / (coarse.volume / 2))
    assert objective.quality(model.graph, moved) == share
    assert objective.aggregate(groups, coarse).quality(coarse, coarse.singletons()) == share


def test_a_heat_bath_draws_labels_by_their_likelihood():
    rows, model, fit = model_of(1)
    quality, order = reference.at_fixed_parameters(fit), np.arange(14, dtype=np.int32)
    labels = sorted({fit.labels[node] for node in (0, *rows[0])})
    odds = np.exp([quality(rows, [label, *fit.labels[1:]]) / TEMPERATURE for label in labels])
    draws = [sweep(model, fit, order, seed, temperature=TEMPERATURE)[0] for seed in range(4000)]
    assert np.sort(odds)[-2] > 0.1 * odds.sum()
    assert np.bincount(draws)[labels] / 4000 == pytest.approx(odds / odds.sum(), abs=0.025)


def mean_ami(method, graph, truth):
    return np.mean([cdcore.ami(truth, method(graph, seed=seed)) for seed in range(5)])


@pytest.mark.parametrize(
    ("n_nodes", "mu", "options", "least"),
    [
        (10_000, 0.1, {}, 0.999),
        (10_000, 0.6, {}, 0.999),
        (10_000, 0.7, {}, 0.99),
        (10_000, 0.75, {}, 0.97),
        (10_000, 0.5, {"average_degree": 8}, 0.83),
        (10_000, 0.5, LARGE, 0.95),
        (20_000, 0.3, WIDE, 0.99),
        (20_000, 0.6, WIDE, 0.95),
    ],
)
def test_planted_communities_of_any_size_are_found(n_nodes, mu, options, least):
    graphs = (cdcore.lfr(n_nodes, mu, seed=seed, **options) for seed in range(2))
    assert np.mean([cdcore.ami(truth, cdcore.detect(graph)) for graph, truth in graphs]) > least


@pytest.mark.parametrize(("n_graphs", "n_nodes"), [(2, 5000), (6, 1500)])
@pytest.mark.parametrize("n_links", [0, 200])
def test_graphs_side_by_side_keep_their_communities(n_graphs, n_nodes, n_links):
    graphs, truths = zip(*(cdcore.lfr(n_nodes, 0.5, seed=n) for n in range(n_graphs)), strict=True)
    matrix = scipy.sparse.block_diag([graph.to_scipy() for graph in graphs])
    ends = np.random.default_rng(0).integers(n_graphs * n_nodes, size=(2, n_links))
    links = scipy.sparse.coo_array((np.ones(n_links), ends), matrix.shape)
    matrix = matrix + links + links.T
    truth = np.concatenate([labels + n * n_nodes for n, labels in enumerate(truths)])
    assert cdcore.ami(truth, cdcore.detect(matrix)) > 0.99


def test_two_large_faint_communities_are_found():
    graph = nx.planted_partition_graph(2, 1000, 0.008, 0.002, seed=0)
    assert cdcore.ami(np.arange(2000) // 1000, cdcore.detect(graph)) > 0.7


@pytest.mark.parametrize(
    ("n_nodes", "mu", "degree", "least"), [(1000, 0.7, 20, 0.5), (1000, 0.6, 10, 0.4)]
)
def test_communities_too_faint_for_their_price_are_still_guessed(n_nodes, mu, degree, least):
    graph, truth = cdcore.lfr(n_nodes, mu, average_degree=degree)
    assert cdcore.ami(truth, cdcore.detect(graph)) > least


@pytest.mark.parametrize(("inside", "between"), [(0.8, 0.55), (0.65, 0.4)])
def test_faint_communities_of_a_dense_graph_do_not_collapse(inside, between):
    graphs = [nx.planted_partition_graph(4, 50, inside, between, seed) for seed in range(5)]
    assert np.mean([cdcore.ami(np.arange(200) // 50, cdcore.detect(x)) for x in graphs]) > 0.8


@pytest.mark.parametrize(("inside", "between"), [(0.3, 0.02), (0.5, 0.05)])
@pytest.mark.parametrize("weight", [300, 1e9])
def test_one_heavy_edge_hides_nothing(inside, between, weight):
    graph = nx.planted_partition_graph(4, 50, inside, between, seed=0)
    graph.add_edge(0, 1, weight=weight)
    assert cdcore.ami(np.arange(200) // 50, cdcore.detect(graph)) > 0.97


def test_the_quality_is_that_of_the_labels_after_outliers_are_placed():
    graph = nx.random_partition_graph([60, *[15] * 10], 0.4, 0.005, seed=0)
    graph.add_weighted_edges_from([(210, 0, 1e-6), (210, 60, 1e-4), (210, 61, 1e-4)])
    graph = cdcore.Graph(graph)
    found = cdcore.detect(graph)
    assert found.labels[210] == found.labels[60]  # the prior favors the largest community

    counts = as_edge_counts(csr_of(graph))
    matrix = scipy.sparse.csr_array((counts.weights, counts.neighbors, counts.offsets))
    rows = adjacency(cdcore.Graph(matrix))
    best = minimize_scalar(lambda mu: -reference.score(rows, found.labels, mu), bounds=(1e-3, 0.9))
    assert found.quality == pytest.approx(-best.fun, abs=0.01)


def test_a_clique_in_a_random_graph_is_its_one_community():
    graph = nx.gnm_random_graph(2000, 8000, seed=0)
    graph.add_edges_from(nx.complete_graph(30).edges)
    found = cdcore.detect(graph)
    assert cdcore.ami(np.arange(2000) < 30, found) > 0.7


def test_a_ring_of_cliques_keeps_its_cliques():
    assert cdcore.ari(np.arange(300) // 5, cdcore.detect(nx.ring_of_cliques(60, 5))) == 1


def test_a_few_heavy_edges_do_not_hide_the_communities():
    graph, truth = cdcore.lfr(3000, 0.3)
    weights = 1 + np.random.default_rng(0).pareto(1.5, graph.n_edges)
    assert cdcore.ami(truth, cdcore.detect(reweighted(graph, weights))) > 0.9


def test_very_uneven_weights_give_way_to_the_edges():
    graph, truth = cdcore.lfr(3000, 0.4)
    weights = np.random.default_rng(0).lognormal(0, 2, graph.n_edges)
    assert cdcore.ami(truth, cdcore.detect(reweighted(graph, weights))) > 0.99


@pytest.mark.parametrize("contrast", [0, 0.8])
def test_a_dense_matrix_shows_its_blocks_or_none(contrast):
    blocks = np.arange(400) // 20
    upper = np.triu(
        np.random.default_rng(0).random((400, 400)) + contrast * np.equal.outer(blocks, blocks), 1
    )
    assert cdcore.ami(blocks * (contrast > 0), cdcore.detect(upper + upper.T)) > 0.95


def test_neighbors_in_ten_dimensions_are_not_shattered():
    points, truth = make_blobs(9000, 10, centers=3, random_state=1)
    assert cdcore.ari(truth, cdcore.detect(kneighbors_graph(points, 15))) == 1


def test_communities_that_only_the_weights_show():
    graph, truth = cdcore.lfr(5000, 0.85, average_degree=40, max_degree=100)
    one, other = truth[graph.edges()].T
    assert cdcore.ami(truth, cdcore.detect(reweighted(graph, 1.0 + 9 * (one == other)))) > 0.95


def test_tiny_components_do_not_sway_the_rest():
    graph, _ = cdcore.lfr(1000, 0.5, average_degree=10)
    pairs = np.arange(1000, 41_000).reshape(-1, 2)
    found = cdcore.detect(cdcore.Graph.from_edges(*np.vstack((graph.edges(), pairs)).T))
    assert cdcore.ari(found.labels[:1000], cdcore.detect(graph)) == 1


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("karate", 0.64),
        ("dolphins", 0.85),
        ("polbooks", 0.515),
        ("football", 0.88),
        ("email-Eu-core", 0.61),
    ],
)
def test_public_graphs(name, least):
    assert mean_ami(cdcore.detect, *public(name)) > least


def test_a_dense_similarity_graph_is_not_shattered():
    graph = cdcore.read(data_path("newsgroups/news_2cl_2.gml.gz"))
    assert cdcore.detect(graph) == cdcore.leiden(graph)


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("exponent", [np.inf, 2.3])
@pytest.mark.parametrize("n_edges", [1500, 8000])
def test_a_random_graph_is_one_community_for_each_component(n_edges, exponent, is_weighted):
    graph = igraph.Graph.Static_Power_Law(1000, n_edges, exponent)
    if is_weighted:
        graph.es["weight"] = 1 + np.random.default_rng(0).pareto(1.5, n_edges)
    found = cdcore.detect(graph)
    assert found == cdcore.Partition(graph, graph.components().membership)
    assert found.quality == 0


def test_a_graph_too_small_to_test_is_still_divided():
    assert cdcore.detect(BRIDGED).communities == HALVES


@pytest.mark.parametrize("name", ["jazz", "celegans", "polblogs", "cora", "email-Eu-core"])
def test_the_seed_does_not_choose_the_scale(name):
    graph = public(name)[0]
    counts = [cdcore.detect(graph, seed=seed).n_communities for seed in range(10)]
    assert min(counts) >= 0.7 * max(counts)


def test_the_resolution_fits_the_communities():
    graph = public("football")[0]
    found = cdcore.detect(graph)
    one, other = found.labels[graph.edges()].T
    m, inside = graph.n_edges, np.count_nonzero(one == other)
    expected = (np.bincount([*one, *other]) ** 2).sum() / (2 * m)
    w_in, w_out = 2 * inside / expected, 2 * (m - inside) / (2 * m - expected)
    assert found.resolution == pytest.approx((w_in - w_out) / np.log(w_in / w_out), rel=0.03)


@pytest.mark.parametrize("name", ["cora", "digits", "blobs"])
def test_spatial_graphs_are_not_shattered(name):
    if name == "cora":
        graph, truth = public(name)
    else:
        blobs = make_blobs(3000, centers=5, random_state=0)
        points, truth = load_digits(return_X_y=True) if name == "digits" else blobs
        graph = cdcore.Graph(kneighbors_graph(points, 15))
    assert cdcore.detect(graph).resolution == 1
    assert mean_ami(cdcore.detect, graph, truth) > mean_ami(cdcore.leiden, graph, truth) - 0.02


@pytest.mark.parametrize("graph", [igraph.Graph.Full(6), star(4), star(1000), [(0, 1)]])
def test_a_clique_or_a_star_is_one_community(graph):
    assert cdcore.detect(graph).n_communities == 1


def test_roads_are_not_shattered():
    roads = scipy.io.mmread(data_path("road-luxembourg/road-luxembourg-osm.mtx.gz"), spmatrix=False)
    assert cdcore.detect(roads).resolution == 1


def test_self_loops_change_nothing():
    kernel = rbf_kernel(make_blobs(300, 10, centers=4, random_state=1)[0], gamma=0.5)
    found = cdcore.detect(kernel)
    assert found == cdcore.detect(kernel - np.eye(300))
    assert found.n_communities == 4
