import pickle
from itertools import pairwise

import igraph
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cdcore
from tests.graphs import BEST_KNOWN, BRIDGED, HALVES, TRIANGLES, graphs, public, reweighted

both = pytest.mark.parametrize("method", [cdcore.louvain, cdcore.leiden])
objectives = st.fixed_dictionaries(
    {
        "objective": st.sampled_from(["modularity", "cpm"]),
        "resolution": st.sampled_from([1.0, 0.3, 0.05, 4.0, 0.0]),
    }
)


def score(graph, labels, objective, resolution):
    if objective == "modularity":
        return cdcore.modularity(graph, labels, resolution=resolution)
    labels = np.asarray(labels)
    sizes, (one, other) = np.bincount(labels), labels[graph.edges()].T
    return graph.edge_weights()[one == other].sum() - resolution * (sizes * (sizes - 1) / 2).sum()


def pieces_of(graph, found):
    edges = graph.edges()
    inside = edges[found.labels[edges[:, 0]] == found.labels[edges[:, 1]]]
    return np.array(igraph.Graph(graph.n_nodes, inside.tolist()).connected_components().membership)


def some_labels(data, graph):
    generator = np.random.default_rng(data.draw(st.integers(0, 2**32)))
    return generator.integers(data.draw(st.integers(1, 6)), size=graph.n_nodes)


@given(graph=graphs(), options=objectives, data=st.data())
def test_leiden_communities_are_connected(schedule, graph, options, data):
    initial = data.draw(st.sampled_from([None, some_labels(data, graph)]))
    max_size = data.draw(st.sampled_from([None, 4]))
    found = cdcore.leiden(graph, initial=initial, max_size=max_size, **options)
    assert cdcore.Partition(graph, pieces_of(graph, found)) == found


@both
@given(graph=graphs(), options=objectives, data=st.data())
def test_a_warm_start_never_lowers_the_objective(schedule, method, graph, options, data):
    best = cdcore.leiden(graph, iterations=-1, **options).labels
    for initial in some_labels(data, graph), best:
        found = method(graph, initial=initial, seed=1, **options)
        assert score(graph, found, **options) >= score(graph, initial, **options) - 1e-9


@given(graphs(max_nodes=20), objectives)
def test_no_move_or_merge_improves_a_stable_partition(graph, options):
    labels = cdcore.leiden(graph, iterations=-1, **options).labels
    limit = score(graph, labels, **options) + 1e-7
    for label in range(labels.max() + 2):
        for moved in *np.eye(graph.n_nodes, dtype=bool), *(labels == np.c_[:label]):
            assert score(graph, np.where(moved, label, labels), **options) <= limit


@pytest.mark.parametrize(
    ("method", "more"), [(cdcore.louvain, {}), (cdcore.leiden, {}), (cdcore.leiden, {"effort": 2})]
)
@settings(max_examples=settings().max_examples // 2)
@given(graph=graphs(), options=objectives, data=st.data())
def test_fixed_nodes_and_sizes_hold(schedule, method, more, graph, options, data):
    initial, fixed = some_labels(data, graph), some_labels(data, graph) == 1
    least = np.bincount(initial[fixed], minlength=1).max()
    max_size = data.draw(st.sampled_from([None, max(least, 1), least + 3]))
    found = method(graph, initial=initial, fixed=fixed, max_size=max_size, **options, **more)
    before, after = initial[fixed], found.labels[fixed]
    assert np.array_equal(before[:, None] == before, after[:, None] == after)
    assert max_size is None or found.sizes[0] <= max_size
    if method is cdcore.leiden:  # a community is in pieces only to keep fixed nodes together
        pieces = pieces_of(graph, found)
        for label in range(found.n_communities):
            own = set(pieces[found.labels == label])
            assert len(own) == 1 or own <= set(pieces[fixed])


@both
@given(graph=graphs(), options=objectives)
def test_levels_are_nested_and_end_in_the_result(method, graph, options):
    found = method(graph, **options)
    assert found.levels[-1] is found
    for finer, coarser in pairwise(found.levels):
        pairs = set(zip(finer.labels, coarser.labels, strict=True))
        assert len(pairs) == finer.n_communities > coarser.n_communities


@both
def test_a_larger_graph_has_several_levels_that_pickle(method):
    found = method(public("power")[0], resolution=2)
    scores = [cdcore.modularity(public("power")[0], each, resolution=2) for each in found.levels]
    assert len(scores) > 3
    assert scores == sorted(scores)
    copy = pickle.loads(pickle.dumps(found))
    assert (copy.levels, copy.resolution) == (found.levels, 2)


@both
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "options", [{}, {"objective": "cpm", "resolution": 0.05}, {"max_size": 30}]
)
def test_threads_agree_on_large_graphs(method, weighted, options):
    graph = cdcore.lfr(60_000, 0.6)[0]
    if weighted:
        graph = reweighted(graph, np.random.default_rng(0).uniform(0.5, 2, graph.n_edges))
    one, two, eight = (method(graph, threads=threads, **options) for threads in (1, 2, 8))
    assert one == two == eight


@both
def test_small_cases(method):
    counts = [method(BRIDGED, resolution=each).n_communities for each in (0, 0.1, 1, 10, 1e100)]
    assert counts == [1, 1, 2, 6, 6]
    found = method([(u, v, 10 if (u, v) == (2, 3) else 1) for u, v in BRIDGED])
    assert (found.communities, found.modularity) == ([{0, 1}, {2, 3}, {4, 5}], 0.15625)
    for seed in 2**31, 0xDEADBEEF, 2**63, np.int64(3), np.random.default_rng(0):
        assert method(BRIDGED, seed=seed).communities == HALVES


@both
def test_max_size(method):
    assert method(igraph.Graph.Full(12), max_size=5).sizes[0] == 5
    assert method(public("karate")[0], max_size=5).sizes[0] == 5


@both
@pytest.mark.parametrize("unit", [1, 0.1, 1e-300, 1e300])
@pytest.mark.parametrize("bridge", [1, 0.9])
def test_the_resolution_of_cpm_is_in_units_of_weight(method, unit, bridge):
    edges = [(*edge, unit) for edge in TRIANGLES] + [(2, 3, unit * bridge)]
    found = [method(edges, objective="cpm", resolution=unit * each) for each in (0.05, 0.5, 1.1)]
    assert [each.n_communities for each in found] == [1, 2, 6]


@pytest.mark.parametrize("name", ["email-Eu-core", "PGP", "astro-ph"])
def test_modularity_is_that_of_igraph(name):
    graph = cdcore.Graph(public(name)[0], weight=None)
    theirs = igraph.Graph(graph.n_nodes, graph.edges().tolist())
    for ours, peer in [
        (cdcore.louvain, theirs.community_multilevel),
        (cdcore.leiden, lambda: theirs.community_leiden("modularity", n_iterations=2)),
    ]:
        expected = np.mean([peer().modularity for _ in range(5)])
        assert np.mean([ours(graph, seed=i).modularity for i in range(10)]) > expected - 0.004


@pytest.mark.parametrize(("name", "best"), BEST_KNOWN.items())
def test_effort_reaches_the_modularity_of_vieclus(name, best):
    graph = cdcore.Graph(public(name)[0], weight=None)
    assert cdcore.leiden(graph, effort=10).modularity > best - 1e-6


def test_effort_is_repeatable():
    graph = public("PGP")[0]
    assert cdcore.leiden(graph, effort=2, threads=1) == cdcore.leiden(graph, effort=2, threads=8)


@both
def test_fixed_nodes_without_edges(method):
    assert method(np.zeros((3, 3)), initial=[0, 0, 0], fixed=[0, 1]).labels.tolist() == [0, 0, 1]


def test_fixed_nodes_are_named_as_the_caller_names_them():
    edges = [("abcdef"[u], "abcdef"[v]) for u, v in BRIDGED]
    found = cdcore.leiden(edges, initial=[{"a", "f"}, {"b", "c"}, {"d", "e"}], fixed={"a", "f"})
    assert found.to_dict()["a"] == found.to_dict()["f"]
    assert cdcore.leiden(BRIDGED, initial=[0] * 6, fixed=[]).communities == HALVES


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"resolution": -1}, "resolution must be"),
        ({"objective": "CPM"}, "objective must be"),
        ({"iterations": 0}, "iterations must be"),
        ({"effort": 0}, "effort must be"),
        ({"max_size": 0}, "max_size must be"),
        ({"initial": [0, 1]}, "2 labels for the 6 nodes"),
        ({"fixed": [0]}, "give `initial` too"),
        ({"initial": [0] * 6, "fixed": [9]}, "9"),
        ({"initial": [0] * 6, "fixed": [0, 0, 1, 1, 0, 0]}, "no booleans"),
        ({"initial": [0] * 6, "fixed": [True, False]}, "2 booleans for 6 nodes"),
        ({"initial": [0] * 6, "fixed": [0, 1, 2], "max_size": 2}, "more than max_size=2 fixed"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        cdcore.leiden(BRIDGED, **options)
