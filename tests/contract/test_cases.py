"""Small inputs that break other libraries, for every algorithm that each can apply to.

A particular partition binds the methods that maximize modularity. The others must give what they
give on the plain form of the input.
"""

import random
from itertools import combinations

import igraph
import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import cdcore
from cdcore._core.components import connected_components
from cdcore.graph import csr_of
from tests.contract.algorithms import (
    assert_same,
    every_algorithm,
    every_method,
    for_each,
    methods_with_k,
    seeded,
    values,
)
from tests.graphs import (
    BRIDGED,
    HALVES,
    TRIANGLES,
    cycle,
    fewer,
    graphs,
    public,
    reweighted,
    star,
    with_nodes,
)

maximizers = for_each(lambda each: "resolution" in each.parameters)


def clique(n):
    return list(combinations(range(n), 2))


def with_bridge(weight):
    return [(u, v, weight if (u, v) == (2, 3) else 1) for u, v in BRIDGED]


@maximizers
def test_rounding_is_no_gain(run):
    options = {"iterations": -1} if "iterations" in run.parameters else {}
    assert run([(*edge, 0.1) for edge in cycle(6)], **options).modularity == pytest.approx(1 / 6)


@for_each(lambda each: each.is_method and "k" not in each.parameters)
@pytest.mark.parametrize("edges", [[(0, 1)], star(4), clique(3)])
@pytest.mark.parametrize("threads", [1, 4])
def test_labels_do_not_oscillate(schedule, run, edges, threads):
    for options in [{"seed": seed} for seed in range(10)] if "seed" in run.parameters else [{}]:
        assert run(edges, threads=threads, **options).n_communities == 1


@every_algorithm
def test_the_order_of_rows_changes_nothing(run):
    edges = [(chr(97 + u), chr(97 + v)) for u, v in cycle(12)]
    shuffled = [(v, u) for u, v in random.Random(0).sample(edges, len(edges))]
    assert_same(run(edges, None), run(shuffled, None), run(set(edges), None))


@seeded
def test_any_kind_of_seed_works(run):
    seeds = [2**31, 0xDEADBEEF, 2**63, 2**200, np.int64(3), None]
    for seed in [*seeds, np.random.default_rng(0), np.random.RandomState(0)]:
        edges = clique(6) if run.name == "significance" else TRIANGLES  # which no seed can rewire
        assert_same(run(edges, seed=seed), run(edges))
        if "resolution" in run.parameters:
            assert run(BRIDGED, seed=seed).communities == HALVES


@every_method
@pytest.mark.parametrize(
    ("edges", "at_halves"),
    [([*BRIDGED, (0, 0)], 47 / 128), ([*BRIDGED, (2, 3), (2, 3)], 1 / 6)],
    ids=["self-loop", "parallel edges"],
)
def test_loops_and_parallel_edges_count_as_in_other_libraries(run, edges, at_halves):
    network = nx.MultiGraph()
    network.add_nodes_from(range(6))
    network.add_edges_from(edges)
    found = run(network)
    assert found == run(igraph.Graph(edges)) == run(nx.to_scipy_sparse_array(network))
    assert found.modularity == pytest.approx(nx.community.modularity(network, found.communities))
    assert cdcore.modularity(network, HALVES) == pytest.approx(at_halves)


@every_method
def test_the_reported_score_uses_the_weights(run):
    found = run(with_bridge(10))
    network = nx.Graph((u, v, {"weight": w}) for u, v, w in with_bridge(10))
    assert found.modularity == pytest.approx(nx.community.modularity(network, found.communities))
    if "resolution" in run.parameters:
        assert (found.communities, found.modularity) == ([{0, 1}, {2, 3}, {4, 5}], 0.15625)


@maximizers
def test_a_higher_resolution_gives_more_communities(run):
    assert [run(BRIDGED, resolution=x).n_communities for x in (0.1, 1, 10)] == [1, 2, 6]


@every_method
@fewer(2)
@given(graph=graphs(), scale=st.sampled_from([0.1, 1 / 3, 7, 1e-300, 1e300]))
def test_scaling_the_weights_changes_nothing(schedule, run, graph, scale):
    found, expected = run(reweighted(graph, graph.edge_weights() * scale), None), run(graph, None)
    assert found == expected
    assert found.modularity == pytest.approx(expected.modularity)


@every_algorithm
@pytest.mark.parametrize("weight", [-1, np.nan, np.inf])
def test_a_bad_weight_names_its_edge(run, weight):
    with pytest.raises(ValueError, match=r"edge \(2, 3\) has weight"):
        run(with_bridge(weight))


@every_method
def test_disconnected_graphs(run):
    found = run(with_nodes(TRIANGLES, 7), 3)
    assert found.communities == [*HALVES, {6}]
    assert found.modularity == pytest.approx(0.5)


@for_each(lambda each: each.name in ("greedy_modularity", "spectral_modularity"))
@pytest.mark.parametrize(("name", "k", "least"), [("polblogs", 2, 0.4), ("cora", 7, 0.7)])
def test_fragments_do_not_use_up_k(run, name, k, least):
    graph, _ = public(name)
    found, components = getattr(cdcore, run.name)(graph, k), connected_components(csr_of(graph))
    assert len({*found.labels[components == np.bincount(components).argmax()]}) > 1
    assert found.modularity > least or run.name != "greedy_modularity"


@for_each(lambda each: each.name == "detect" or "resolution" in each.parameters)
@pytest.mark.parametrize("edges", [clique(6), star(9)])
def test_no_communities_at_all(run, edges):
    assert run(edges).n_communities == 1


@every_method
@pytest.mark.parametrize(
    ("data", "n_nodes"), [([], 0), (np.zeros((3, 3)), 3), ([(*edge, 0) for edge in BRIDGED], 6)]
)
def test_nothing_to_cluster(run, data, n_nodes):
    found = run(data, None)
    assert found.labels.tolist() == list(range(n_nodes))
    assert found.modularity == 0


@for_each(lambda each: "initial" in each.parameters)
def test_a_warm_start_that_is_disconnected(run):
    edges = [*TRIANGLES, (2, 6), (3, 6), *combinations(range(6, 11), 2)]
    found = run(edges, initial=[0] * 6 + [1] * 5)
    assert found.communities == [{6, 7, 8, 9, 10}, *HALVES]
    assert found.modularity == pytest.approx(0.43981, abs=1e-5)


@for_each(lambda each: each.is_method and each.name != "average_linkage")  # which pairs by overlap
def test_a_weight_is_a_strength(run):
    edges = [(u, v, 1 if u % 3 == 2 else 9) for u, v in cycle(6)]
    found = getattr(cdcore, run.name)(edges, *[2] * ("k" in run.parameters))
    assert (found.communities, found.modularity) == (HALVES, pytest.approx(17 / 38))


def test_path_lengths_tie_despite_rounding():
    found = cdcore.edge_betweenness(cycle(4), lengths=[0.1, 0.15, 0.2, 0.15])  # 01, 03, 12, 23
    assert found == pytest.approx([2.5, 2.5, 1.5, 1.5])


@every_algorithm
def test_path_counts_do_not_overflow(run):
    steps = (0, 1), (0, 2), (1, 3), (2, 3)
    found = values(run([(3 * i + u, 3 * i + v) for i in range(70) for u, v in steps]))
    assert np.isfinite(found).all()
    if run.name == "edge_betweenness":
        assert (found[0], found.sum()) == pytest.approx((105.5, 1_043_840))


@methods_with_k
@pytest.mark.parametrize("edges", [clique(6), star(9), cycle(12), cycle(3000)[:-1]], ids=len)
def test_repeated_or_close_eigenvalues(run, edges):
    found = getattr(cdcore, run.name)(edges, 2)
    assert found.n_communities == 2
    if run.name in ("ratio_cut", "normalized_cut") and len(edges) in (12, 2999):
        assert len(edges) == 12 or found.sizes.tolist() == [1500, 1500]
        assert np.count_nonzero(np.diff(found.labels)) <= (2 if len(edges) == 12 else 1)


@pytest.mark.parametrize("solver", ["auto", "eigsh"])
@pytest.mark.parametrize(
    "network",
    [nx.hypercube_graph(10), nx.grid_2d_graph(20, 20, periodic=True), nx.ring_of_cliques(30, 8)],
    ids=len,
)
def test_no_repeated_eigenvalue_is_skipped(network, solver):
    found = cdcore.spectral_embedding(network, 14, method="ratio_cut", solver=solver)
    assert found.values == pytest.approx(nx.laplacian_spectrum(network)[:14], abs=1e-6)


def forms_of(matrix):
    yield from (scipy.sparse.csr_matrix(matrix), matrix.tocoo(), matrix.toarray())
    yield from (matrix.astype(kind) for kind in (bool, int, np.float32))
    wide, unsorted = matrix.copy(), matrix.copy()
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    unsorted.indices[:2] = matrix.indices[1::-1]
    yield from (wide, unsorted)


@every_algorithm
def test_array_types(run):
    for matrix in forms_of(cdcore.Graph(BRIDGED).to_scipy()):
        parts = [matrix] if isinstance(matrix, np.ndarray) else vars(matrix).values()
        for array in parts:
            if isinstance(array, np.ndarray):
                array.setflags(write=False)
        assert_same(run(matrix), run(BRIDGED))
    assert "resolution" not in run.parameters or run(BRIDGED).communities == HALVES


def test_scores_do_not_overflow():
    halves, quarters = np.arange(200_000) // 100_000, np.arange(200_000) // 50_000
    assert cdcore.ari(halves, quarters) == pytest.approx(0.49999624995, abs=1e-11)
    assert cdcore.nmi(halves, quarters) == pytest.approx(2 / 3)


def test_accuracy_is_not_purity():
    assert cdcore.accuracy([0, 0, 0, 1, 1, 1], [0, 0, 1, 2, 2, 2]) == pytest.approx(5 / 6)


@for_each(lambda each: "max_size" in each.parameters)
@pytest.mark.parametrize("graph", [clique(12), nx.karate_club_graph()], ids=len)
def test_a_size_cap_holds(run, graph):
    assert run(graph, max_size=5).sizes[0] == 5


def test_the_generator_refuses_what_it_cannot_make():
    with pytest.raises(ValueError, match="communit"):
        cdcore.lfr(20, 0.5, average_degree=5, max_degree=10, min_community=20, max_community=20)


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("1 2\n2 100000", [(1, 2), (2, 100000)]),
        ("0 1 7\n1 2 9", [(0, 1, 7), (1, 2, 9)]),
        ("# c\n1 2", [(1, 2)]),
        ("% c\n1 2", [(1, 2)]),
        ("a#1 b\nb c", [("a#1", "b"), ("b", "c")]),
        ("\ufeff1 2\r\n2 1", [(1, 2)]),
        ("FromNodeId ToNodeId\n1 2", [(1, 2)]),
        ("Source;Target;Weight\nZoë;Li Wei;0,5", [("Zoë", "Li Wei", 0.5)]),
        ("source,target\nNA,007\n007,7", [("NA", "007"), ("007", "7")]),
    ],
)
def test_file_texts(write, text, edges):
    assert cdcore.read(write(text)) == cdcore.Graph(edges)


def test_a_short_line_is_named(write):
    with pytest.raises(ValueError, match="line 2"):
        cdcore.read(write("1 2\n3\n4 5"))
