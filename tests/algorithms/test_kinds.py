"""Modularity, Louvain and Leiden on directed, bipartite, signed and multiplex graphs."""

import itertools
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

import cdcore
from tests.graphs import BRIDGED, HALVES, fewer, reweighted
from tests.reference import kinds as reference

METHODS = pytest.mark.parametrize("method", [cdcore.louvain, cdcore.leiden])
KINDS = [
    set(each)
    for size in (1, 2)
    for each in itertools.combinations(["directed", "signed", "bipartite"], size)
]
seeds, resolutions = st.integers(0, 2**32), st.sampled_from([1.0, 0.4, 2.5])


def random_graph(kind, seed, n_nodes=14):
    random = np.random.default_rng(seed)
    matrix = random.lognormal(size=(n_nodes, n_nodes)) * (random.random((n_nodes, n_nodes)) < 0.3)
    if seed % 2:
        matrix = np.ceil(matrix / 2)
    if "signed" in kind:
        matrix *= random.choice([1, 1, -1], matrix.shape)
    if not kind & {"directed", "bipartite"}:
        matrix = np.triu(matrix) + np.triu(matrix, 1).T
    return cdcore.Graph(matrix, **dict.fromkeys(kind, True))


def random_labels(graph, seed):
    return np.random.default_rng(seed).integers(4, size=graph.n_nodes)


@given(kind=st.sampled_from(KINDS), seed=seeds, resolution=resolutions)
def test_modularity_equals_its_definition(kind, seed, resolution):
    graph = random_graph(kind, seed)
    labels = random_labels(graph, seed)
    expected = reference.modularity(graph, labels, resolution)
    assert cdcore.modularity(graph, labels, resolution=resolution) == pytest.approx(expected)
    for found in cdcore.Partition(graph, labels), cdcore.detect(graph):
        assert found.modularity == pytest.approx(reference.modularity(graph, found.labels))


@given(seed=seeds, resolution=resolutions)
def test_directed_modularity_equals_that_of_networkx(seed, resolution):
    graph = random_graph({"directed"}, seed)
    found = cdcore.Partition(graph, random_labels(graph, seed))
    expected = nx.community.modularity(graph.to_networkx(), found.communities, "weight", resolution)
    assert cdcore.modularity(graph, found, resolution=resolution) == pytest.approx(expected)


def test_a_method_that_ignores_direction_still_reports_directed_modularity():
    graph = random_graph({"directed"}, 0, 40)
    for method in cdcore.lpa, cdcore.dlpa, cdcore.greedy_modularity:
        found = method(graph)
        assert found == method(cdcore.Graph(graph, directed=False))
        assert found.modularity == pytest.approx(reference.modularity(graph, found.labels))


@METHODS
@pytest.mark.parametrize("objective", ["modularity", "cpm"])
@fewer(2)
@given(kind=st.sampled_from(KINDS), seed=seeds, resolution=resolutions)
def test_the_reported_scores_are_the_true_ones(method, objective, kind, seed, resolution):
    graph = random_graph(kind, seed, 30)
    found = method(graph, objective=objective, resolution=resolution)
    expected = getattr(reference, objective)(graph, found.labels, resolution)
    assert found.quality == pytest.approx(expected, abs=1e-9)
    for level in found.levels:
        assert level.modularity == pytest.approx(
            reference.modularity(graph, level.labels), abs=1e-9
        )
    assert pickle.loads(pickle.dumps(found)).quality == found.quality


@pytest.mark.parametrize("objective", ["modularity", "cpm"])
@fewer(2)
@given(kind=st.sampled_from(KINDS), seed=seeds, resolution=resolutions)
def test_leiden_ends_connected_and_where_no_move_gains(objective, kind, seed, resolution):
    graph, quality = random_graph(kind, seed, 10), getattr(reference, objective)
    found = cdcore.leiden(graph, objective=objective, resolution=resolution, iterations=-1)
    matrix, labels = graph.to_scipy().toarray(), found.labels
    weights = matrix + matrix.T
    is_link = (weights > 0) & (labels[:, None] == labels)
    assert connected_components(is_link)[0] == found.n_communities
    for node, label in itertools.product(range(graph.n_nodes), range(found.n_communities)):
        moved = np.where(np.arange(graph.n_nodes) == node, label, labels)
        n_parts, _ = connected_components((weights > 0) & (moved[:, None] == moved))
        if weights[node, labels == label].sum() > 0 and n_parts == len(set(moved)):
            assert quality(graph, moved, resolution) < found.quality + 1e-6


@METHODS
@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: " ".join(sorted(kind)))
def test_every_option_works_on_every_kind(method, kind):
    graph = random_graph(kind, 4, 60)
    start = cdcore.Partition(graph, random_labels(graph, 0))
    assert method(graph, max_size=4).sizes.max() <= 4
    assert method(graph, initial=start).modularity >= start.modularity
    is_fixed = np.arange(graph.n_nodes) % 3 == 0
    found = method(graph, initial=start, fixed=is_fixed)
    assert cdcore.ari(found.labels[is_fixed], start.labels[is_fixed]) == 1
    assert cdcore.leiden(graph, effort=2).quality >= cdcore.leiden(graph).quality - 1e-12


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: " ".join(sorted(kind)))
def test_threads_change_nothing(sub_rounds, kind):
    graph = random_graph(kind, 2, 300)
    first, *others = (cdcore.leiden(graph, threads=threads) for threads in (1, 2, 16))
    assert all(other == first for other in others)


@pytest.mark.parametrize("scale", [1e-300, 1e300])
@pytest.mark.parametrize("kind", [{"directed"}, {"signed"}, {"directed", "signed"}], ids=str)
def test_the_scale_of_the_weights_changes_nothing(kind, scale):
    graph = random_graph(kind, 2, 40)
    scaled = cdcore.Graph(graph.to_scipy() * scale, **dict.fromkeys(kind, True))
    for objective in "modularity", "cpm":
        found = cdcore.leiden(scaled, objective=objective)
        assert found == cdcore.leiden(graph, objective=objective)


@pytest.mark.parametrize("method", [cdcore.louvain, cdcore.leiden, cdcore.detect])
class TestPlanted:
    def test_groups_that_only_direction_separates(self, method):
        random, groups = np.random.default_rng(0), np.arange(200) // 100
        low, high = np.nonzero(np.triu(random.random((200, 200)) < 0.5, 1))
        is_turned = (groups[low] == groups[high]) & (random.random(len(low)) < 0.5)
        ends = np.where(is_turned, high, low), np.where(is_turned, low, high)
        assert cdcore.ari(groups, method(cdcore.Graph.from_edges(*ends, directed=True))) > 0.95
        assert cdcore.ari(groups, method(cdcore.Graph.from_edges(*ends))) < 0.1

    def test_customers_and_products_that_share_ids(self, method):
        random = np.random.default_rng(0)
        customers = random.integers(200, size=3000)
        liked = customers % 4 * 50 + random.integers(50, size=3000)
        products = np.where(random.random(3000) < 0.8, liked, random.integers(200, size=3000))
        table = pd.DataFrame({"customer": customers, "product": products})
        found = method(cdcore.Graph(table, bipartite=True))
        truth = [number // 50 if side else number % 4 for side, number in found.nodes]
        assert cdcore.ari(truth, found) > 0.95

    def test_a_correlation_matrix(self, method):
        random, groups = np.random.default_rng(0), np.arange(120) // 30
        trends = random.normal(size=(4, 400))
        series = (trends - trends.mean(axis=0))[groups] + 2 * random.normal(size=(120, 400))
        assert cdcore.ari(groups, method(cdcore.Graph(np.corrcoef(series), signed=True))) == 1


@METHODS
def test_negative_edges_part_what_clipping_would_join(method):
    friends = [(u, v, 1) for u in range(8) for v in range(u) if (u, v) != (1, 0)]
    labels = method(cdcore.Graph([*friends, (1, 0, -50)], signed=True), resolution=0.5).labels
    assert labels[0] != labels[1]
    assert method(friends, resolution=0.5).n_communities == 1


@METHODS
def test_cpm_defaults_to_the_mean_weight_of_a_pair(method):
    found = method(BRIDGED, objective="cpm")
    assert (found.communities, found.resolution) == (HALVES, pytest.approx(7 / 15))
    heavy = method(reweighted(cdcore.Graph(BRIDGED), np.full(7, 30.0)), objective="cpm")
    assert (heavy.communities, heavy.resolution) == (HALVES, pytest.approx(14))
    directed = method(cdcore.Graph(BRIDGED, directed=True), objective="cpm")
    assert (directed.communities, directed.resolution) == (HALVES, pytest.approx(7 / 30))


class TestMultiplex:
    @given(
        seed=seeds,
        kinds=st.lists(st.sampled_from([set(), *KINDS[:2], KINDS[3]]), min_size=1, max_size=4),
    )
    def test_the_quality_is_the_weighted_sum_of_modularities(self, seed, kinds):
        layers = [random_graph(kind, seed + n, 20 - n) for n, kind in enumerate(kinds)]
        factors, gammas = [2, -0.5, 0, 1][: len(kinds)], [1, 0.5, 1, 2][: len(kinds)]
        found = cdcore.leiden_multiplex(layers, layer_weights=factors, resolution=gammas)

        def total(gammas):
            return sum(
                factor * reference.modularity(layer, found.labels[: layer.n_nodes], gamma)
                for layer, factor, gamma in zip(layers, factors, gammas, strict=False)
            )

        assert found.quality == pytest.approx(total(gammas), abs=1e-9)
        assert found.modularity == pytest.approx(total([1] * 4) / np.abs(factors).sum(), abs=1e-9)

    def test_layers_that_are_each_too_sparse(self, sub_rounds):
        graph, truth = cdcore.lfr(1000, 0.4, average_degree=16)
        layer_of = np.random.default_rng(0).integers(8, size=graph.n_edges)
        layers = [cdcore.Graph(graph.edges()[layer_of == n].tolist()) for n in range(8)]
        found = cdcore.leiden_multiplex(layers, threads=1)
        assert cdcore.ami(truth, found) > 0.95
        alone = cdcore.leiden(layers[0])
        assert cdcore.ami(truth[alone.nodes], alone) < 0.4
        assert cdcore.leiden_multiplex(layers, threads=16) == found

    def test_nodes_are_matched_by_name(self):
        first = nx.Graph([("f", "e"), ("a", "b")])
        found = cdcore.leiden_multiplex([first, [("b", "c"), ("d", "e")], []])
        assert found.communities == [set("abc"), set("def")]
        assert cdcore.leiden_multiplex([first, first]).nodes.tolist() == list("feab")
        assert len(cdcore.leiden_multiplex([[]])) == 0
        assert cdcore.leiden_multiplex([BRIDGED], layer_weights=[1e-320]).communities == HALVES

    @pytest.mark.parametrize(
        ("layers", "options", "message"),
        [
            ([], {}, "layers is empty"),
            (nx.path_graph(3), {}, "list of graphs"),
            ({"calls": BRIDGED}, {}, "values"),
            (BRIDGED, {}, r"layers\[0\]"),
            ([BRIDGED] * 257, {}, "at most 256"),
            ([[(1, 2)], [("1", "2")]], {}, "'1'"),
            ([BRIDGED] * 2, {"layer_weights": [1]}, "1 values for 2 layers"),
            ([BRIDGED], {"layer_weights": [np.nan]}, "layer_weights"),
            ([BRIDGED], {"resolution": [-1]}, "resolution"),
        ],
    )
    def test_bad_input_is_named(self, layers, options, message):
        with pytest.raises((TypeError, ValueError), match=message):
            cdcore.leiden_multiplex(layers, **options)
