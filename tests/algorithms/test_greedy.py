import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cdcore
from cdcore._kernels.cnm import ClausetNewmanMoore
from cdcore._kernels.merge_batch import merge_batch
from cdcore._utils.runner import CALLING_THREAD, Runner
from cdcore.algorithms.greedy import merge_in_batches
from cdcore.graph import csr_of
from tests.graphs import BRIDGED, HALVES, graphs, reweighted, star
from tests.reference.basics import adjacency, merge_gains, merged, modularity
from tests.reference.dlpa import eligible_gains


@given(graph=graphs(weights=["real"]))
def test_merges_equal_igraphs_while_those_are_greedy(graph):
    peer = igraph.Graph(graph.n_nodes, graph.edges().tolist())
    theirs = peer.community_fastgreedy(graph.edge_weights().tolist()).merges
    ours = cdcore.greedy_modularity(graph).dendrogram.to_linkage()[:, :2].astype(int).tolist()
    labels = list(range(graph.n_nodes))
    for step, (pair, expected) in enumerate(zip(ours, map(sorted, theirs), strict=False)):
        if pair != expected:
            # igraph 1.0 now and then passes over the pair with the largest gain.
            gains = merge_gains(adjacency(graph), labels)
            assert gains[tuple(pair)] > gains[tuple(expected)]
            break
        labels = [graph.n_nodes + step if label in pair else label for label in labels]


@pytest.mark.parametrize("name", ["LFR", "a few hubs"])
def test_communities_equal_networkxs_where_hubs_form(name):
    random = np.random.default_rng(0)
    if name == "LFR":
        graph, _ = cdcore.lfr(1500, 0.5, average_degree=8)
    else:
        graph = cdcore.Graph.from_edges(np.arange(2000) // 2 + 9, random.zipf(1.5, 2000) % 9)
    graph = reweighted(graph, random.uniform(0.9, 1.1, graph.n_edges))
    network = nx.from_scipy_sparse_array(graph.to_scipy())
    expected = nx.community.greedy_modularity_communities(network, weight="weight")
    assert cdcore.greedy_modularity(graph) == cdcore.Partition(graph, expected)


@pytest.mark.parametrize("hub_limits", [(), (4, 1), (0, 0)])
@given(graph=graphs(), resolution=st.sampled_from([1, 0, 0.3, 4]))
def test_each_merge_has_the_largest_gain(hub_limits, graph, resolution):
    cnm = ClausetNewmanMoore(csr_of(graph), CALLING_THREAD, resolution, 0, *hub_limits)
    cnm.advance(graph.n_nodes, False)
    rows, labels = adjacency(graph), list(range(graph.n_nodes))
    for kept, absorbed in cnm.merges[: cnm.n_merges].tolist():
        gains = merge_gains(rows, labels, resolution)
        assert gains[min(kept, absorbed), max(kept, absorbed)] >= max(gains.values()) - 1e-9
        labels = merged(labels, kept, absorbed)
    assert not merge_gains(rows, labels)


@given(graph=graphs(), threshold=st.sampled_from([0.2, 0, 1]))
def test_batches_gain_and_leave_no_eligible_pair(graph, threshold):
    csr, rows = csr_of(graph), adjacency(graph)
    singletons = csr.singletons().tolist()
    batch = merge_batch(csr, threshold, CALLING_THREAD).tolist()
    if gains := eligible_gains(rows, singletons, threshold):
        assert modularity(rows, batch) >= modularity(rows, singletons) + max(gains.values()) - 1e-9
    else:
        assert batch == singletons
    labels = merge_in_batches(csr, Runner(1), threshold).tolist()
    assert not eligible_gains(rows, labels, threshold)


def test_a_batch_does_not_overfill_a_hub():
    # Each leaf gains by joining the bare hub, but not once a few others have.
    edges = [*star(20), *((leaf, leaf, 1.5) for leaf in range(1, 21))]
    graph = cdcore.Graph([(*edge, 1)[:3] for edge in edges])
    batch = merge_batch(csr_of(graph), 0, CALLING_THREAD)
    assert cdcore.Partition(graph, batch).sizes[0] == cdcore.greedy_modularity(graph).sizes[0] == 3


def check_eligible_merges(graph, threshold, hub_limits):
    """Check that each merge is the best eligible one, and that none is left. Return them."""
    cnm = ClausetNewmanMoore(csr_of(graph), CALLING_THREAD, 1, threshold, *hub_limits)
    cnm.advance(graph.n_nodes, True)
    merges = cnm.merges[: cnm.n_merges].tolist()
    rows, labels = adjacency(graph), list(range(graph.n_nodes))
    for kept, absorbed in merges:
        gains = eligible_gains(rows, labels, threshold)
        assert gains[min(kept, absorbed), max(kept, absorbed)] >= max(gains.values()) - 1e-9
        labels = merged(labels, kept, absorbed)
    assert not eligible_gains(rows, labels, threshold)
    return merges


@pytest.mark.parametrize("hub_limits", [(), (4, 1), (0, 24), (0, 0)])
@given(graph=graphs(), threshold=st.sampled_from([0.2, 0.05, 1, 5]))
def test_each_merge_is_the_best_that_passes_the_threshold(hub_limits, graph, threshold):
    check_eligible_merges(graph, threshold, hub_limits)


@pytest.mark.parametrize(
    ("inner_edges", "hub_limits"),
    [([(1, 1, 6), (2, 3, 6)], (0, 24)), ([(1, 3, 6), (2, 2, 6)], (0, 0))],
    ids=["the neighbor's modularity falls", "the hub's modularity falls"],
)
def test_a_pair_becomes_eligible_when_one_end_absorbs_negative_modularity(inner_edges, hub_limits):
    # Node 3 merges first, which makes a hub. The pair (1, 2) then gains most but is not eligible,
    # until 1 has absorbed the center of a star, which is no neighbor of 2. The light
    # leaves give 1 the longer row, so that it is the one kept.
    spokes = [(0, leaf, 1) for leaf in range(5, 105)]
    spokes += [(1, leaf, 0.001) for leaf in range(105, 210)]
    edges = [(0, 1, 4), (1, 2, 5), *inner_edges, (4, 4, 379), *spokes]
    graph = cdcore.Graph.from_edges(*zip(*edges, strict=True), nodes=range(210))
    _, second, third, *_ = check_eligible_merges(graph, 1, hub_limits)
    assert (sorted(second), sorted(third)) == ([0, 1], [1, 2])


def test_a_gain_that_equals_the_threshold_does_not_pass():
    # Each of the two looped nodes has m Q = 3/4, and merging them gains m dQ = 1/2.
    for scale in (1, 0.1, 0.7, 1e9 / 3):
        edges = [(0, 0, scale), (1, 1, scale), (0, 1, scale), (2, 2, 6 * scale)]
        graph = cdcore.Graph(edges)
        assert check_eligible_merges(graph, 2 / 3, ()) == []
        assert len(check_eligible_merges(graph, 0.666, ())) == 1


@pytest.mark.parametrize("scale", [None, 1e-320, 1e-12, 1e12, 1e308])
def test_two_triangles_at_any_scale(scale):
    found = cdcore.greedy_modularity([(*edge, scale) if scale else edge for edge in BRIDGED])
    assert found.communities == HALVES
    assert found.modularity == pytest.approx(5 / 14)


def test_a_large_star_is_one_community():
    assert cdcore.greedy_modularity(star(200_000)).n_communities == 1


@pytest.mark.parametrize("k", [0, -1, 7])
def test_k_must_be_possible(k):
    with pytest.raises(ValueError, match="k must be between 1 and 6"):
        cdcore.greedy_modularity(BRIDGED, k)
