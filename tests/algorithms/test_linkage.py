from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

import cdcore
from cdcore._core.components import component_roots
from cdcore.algorithms import linkage as module
from cdcore.graph import csr_of
from tests.graphs import cycle, graphs, public, star
from tests.reference.classic import jaccard


@given(graphs(weights=["real"]), st.booleans())
def test_heights_equal_scipys(graph, closed):
    if graph.n_nodes > 1:
        expected = linkage(squareform(1 - jaccard(graph, closed), checks=False), "average")
        found = cdcore.average_linkage(graph, closed=closed).dendrogram.to_linkage()
        assert found[:, 2] == pytest.approx(expected[:, 2], abs=1e-9)


@given(graphs(), st.booleans())
def test_among_ties_each_merge_is_still_a_best_one(graph, closed):
    similar = jaccard(graph, closed)
    clusters = {node: [node] for node in range(graph.n_nodes)}
    rows = cdcore.average_linkage(graph, closed=closed).dendrogram.to_linkage()
    for number, (one, other, height, _) in enumerate(rows, graph.n_nodes):
        shares = np.zeros((len(clusters), graph.n_nodes))
        for row, members in zip(shares, clusters.values(), strict=True):
            row[members] = 1 / len(members)
        assert 1 - height == pytest.approx(np.triu(shares @ similar @ shares.T, 1).max())
        assert 1 - height == pytest.approx(similar[np.ix_(clusters[one], clusters[other])].mean())
        clusters[number] = clusters.pop(one) + clusters.pop(other)


@pytest.mark.parametrize(
    ("name", "k", "scores"), [("polbooks", 3, (0.5861, 0.8476)), ("football", 12, (0.9242, 0.9130))]
)
def test_reference_scores(name, k, scores):
    graph, truth = public(name)
    found = cdcore.average_linkage(graph, k)
    assert (cdcore.nmi(truth, found), cdcore.accuracy(truth, found)) == pytest.approx(
        scores, abs=1e-4
    )


@given(graphs())
def test_the_default_cut_has_the_highest_modularity(graph):
    found = cdcore.average_linkage(graph)
    if len(component_roots(csr_of(graph))) == 1:
        best = max(found.dendrogram.cut(k + 1).modularity for k in range(graph.n_nodes))
        assert found.modularity == pytest.approx(best)


def test_the_sides_of_a_bipartite_component_meet_before_components_do():
    edges = cycle(4) + [(u + 4, v + 4) for u, v in cycle(4)]
    assert cdcore.average_linkage(edges, 2).labels.tolist() == [0] * 4 + [1] * 4


def test_a_hub_that_would_fill_memory_is_named():
    with pytest.raises(MemoryError, match="node 0 alone has 1,000,000 neighbors"):
        cdcore.average_linkage(star(1_000_000))


def test_pairs_are_counted_exactly_near_the_limit(monkeypatch):
    graph = public("football")[0]
    needed = np.count_nonzero(np.triu(jaccard(graph, False), 1)) * module.BYTES_PER_PAIR
    monkeypatch.setattr(module, "MAX_UNCHECKED_PAIRS", 0)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=needed))
    assert cdcore.average_linkage(graph, 12).n_communities == 12
    needed -= 1
    with pytest.raises(MemoryError, match="share a neighbor"):
        cdcore.average_linkage(graph)
