"""A given number of communities, and a least size."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_blobs, make_moons
from sklearn.neighbors import kneighbors_graph

import cdcore
from tests.algorithms.test_kinds import KINDS, random_graph
from tests.graphs import BRIDGED, fewer, graphs, public

pytestmark = pytest.mark.parametrize("method", [cdcore.detect, cdcore.leiden])


@fewer(2)
@given(graph=graphs(), share=st.floats(0, 1))
def test_k_is_exact(method, graph, share):
    k = max(round(share * graph.n_nodes), 1)
    assert method(graph, k).n_communities == k


@fewer(2)
@given(graph=graphs(), min_size=st.integers(2, 12))
def test_only_a_whole_component_is_too_small(method, graph, min_size):
    found = method(graph, min_size=min_size)
    one, other = found.labels[graph.edges()].T
    assert (found.sizes[np.append(one[one != other], other[one != other])] >= min_size).all()
    assert found.modularity == pytest.approx(cdcore.modularity(graph, found))


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: " ".join(sorted(kind)))
def test_every_kind_of_graph(method, kind):
    graph = random_graph(kind, 1, 40)
    assert [method(graph, k).n_communities for k in (1, 2, 25)] == [1, 2, 25]
    assert method(graph, min_size=12).sizes.min() >= 12


@pytest.mark.parametrize("shape", ["blobs", "moons"])
def test_the_true_k_finds_shapes_in_the_plane(method, shape):
    blobs = make_blobs(1500, centers=3, cluster_std=0.7, random_state=0)
    points, truth = blobs if shape == "blobs" else make_moons(2000, noise=0.07, random_state=1)
    assert cdcore.ari(truth, method(kneighbors_graph(points, 15), truth.max() + 1)) > 0.9


def test_ten_communities_of_a_social_graph(method):
    graph, truth = public("email-Eu-core")
    assert cdcore.ami(truth, method(graph, 10)) > 0.55
    both = method(graph, 12, min_size=40)
    assert (both.n_communities, both.sizes.min() >= 40) == (12, True)


def test_limits_that_already_hold_change_nothing(method):
    graph, _ = cdcore.lfr(1000, 0.3)
    found = method(graph)
    assert method(graph, found.n_communities, min_size=2) == found


@fewer(2)
@given(graph=graphs(), min_size=st.integers(2, 6), n_fewer=st.integers(0, 2))
def test_any_k_that_the_nodes_allow_is_reached(method, graph, min_size, n_fewer):
    min_size = min(min_size, graph.n_nodes)
    k = max(graph.n_nodes // min_size - n_fewer, 1)
    found = method(graph, k, min_size=min_size)
    one, other = found.labels[graph.edges()].T
    assert found.n_communities == k
    assert (found.sizes[np.append(one[one != other], other[one != other])] >= min_size).all()


@pytest.mark.parametrize(
    ("graph", "k", "min_size"),
    [
        (nx.complete_graph(24), 4, 6),
        (nx.path_graph(60), 12, 5),
        (nx.balanced_tree(2, 4), 4, 7),
        (nx.karate_club_graph(), 4, 8),
    ],
)
def test_tight_limits_give_connected_communities(method, graph, k, min_size):
    found = method(graph, k, min_size=min_size)
    assert (found.n_communities, found.sizes.min() >= min_size) == (k, True)
    assert all(nx.is_connected(graph.subgraph(each)) for each in found.communities)


def test_equal_parts_follow_the_communities(method):
    graph, _ = cdcore.lfr(1000, 0.3)
    found = method(graph, 4, min_size=250)
    assert (found.sizes.tolist(), found.modularity > 0.35) == ([250] * 4, True)


def test_a_star_has_leaves_to_spare(method):
    assert sorted(method(nx.star_graph(9), 3, min_size=2).sizes) == [2, 2, 6]


def test_limits_that_cannot_hold_are_named(method):
    with pytest.raises(ValueError, match="k=4 communities of min_size=2"):
        method(BRIDGED, 4, min_size=2)
    with pytest.raises(ValueError, match="max_size"):
        cdcore.leiden(BRIDGED, 2, max_size=3)
