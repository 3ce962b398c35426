from types import SimpleNamespace

import igraph
import networkx as nx
import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cdcore
from cdcore._core.components import connected_components
from cdcore.algorithms import walktrap as module
from cdcore.algorithms.walktrap import walktrap
from cdcore.graph import csr_of
from tests.graphs import cycle, fewer, graphs, public, random_graph, reweighted, star
from tests.reference.walks_and_eigenvectors import variance_rises, walk_vectors


def check_merges(graph, steps, every=1):
    """Each merge must be a best one, to the rounding of single precision."""
    vectors = walk_vectors(graph, steps)
    components = connected_components(csr_of(graph))
    # The rounding is relative to how far the walks are from the mean of their component's.
    means = np.array([vectors[components == each].mean(axis=0) for each in components])
    spreads = ((vectors - means) ** 2).sum(axis=1)
    labels = np.arange(graph.n_nodes)
    for step, (kept, absorbed) in enumerate(walktrap(graph, steps=steps).dendrogram.merges):
        if step % every == 0:
            rises = variance_rises(graph, vectors, labels)
            best = min(rises, key=rises.get)
            rounding = 1e-5 * spreads[np.isin(labels, [kept, absorbed, *best])].sum()
            assert rises[kept, absorbed] <= rises[best] + rounding + 1e-15
        labels[labels == absorbed] = kept
    assert not variance_rises(graph, vectors, labels)


@fewer(4)
@given(graphs(max_nodes=24), st.integers(1, 5))
def test_each_merge_is_a_best_one(graph, steps):
    check_merges(graph, steps)


SHAPES = {
    "sparse rows": lambda: nx.ladder_graph(200),
    "both kinds of row": lambda: nx.lollipop_graph(12, 300),
    "two such components": lambda: nx.disjoint_union(*[nx.lollipop_graph(9, 200)] * 2),
    "a hub": lambda: star(100),
    "weights and loops": lambda: random_graph(0, 200, 3, "real", loops=True),
    "walks that all but agree": lambda: np.triu(1 + np.random.default_rng(0).random((40, 40)), 1),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("steps", [2, 4])
def test_each_way_to_store_the_walks(monkeypatch, shape, steps):
    monkeypatch.setattr(module, "MAX_CACHED_NODES", 200)
    check_merges(cdcore.Graph(SHAPES[shape]()), steps, every=40)


@pytest.mark.parametrize("name", ["football", "jazz", "polbooks", "cora"])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_modularity_is_near_igraphs(name, is_weighted):
    """Not every merge of igraph's is a best one, so the results differ a little."""
    graph, _ = public(name)
    weights = np.random.default_rng(0).uniform(1, 3, graph.n_edges) if is_weighted else None
    graph = reweighted(graph, weights) if is_weighted else graph
    peer = igraph.Graph(graph.n_nodes, graph.edges().tolist()).community_walktrap(weights)
    expected = cdcore.modularity(graph, peer.as_clustering().membership)
    assert walktrap(graph).modularity == pytest.approx(expected, abs=0.005)


def test_it_finds_planted_communities_on_any_number_of_threads():
    graph, truth = cdcore.lfr(1500, 0.4)
    one, five = (walktrap(graph, threads=threads) for threads in (1, 5))
    np.testing.assert_array_equal(one.dendrogram.merges, five.dendrogram.merges)
    assert cdcore.nmi(truth, one) > 0.99


@pytest.fixture
def _little_memory(monkeypatch):
    monkeypatch.setattr(module, "MAX_UNCHECKED_BYTES", 0)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=4_000_000))


@pytest.mark.usefixtures("_little_memory")
def test_walks_that_do_not_fit_are_refused_before_they_start():
    updates = []
    with pytest.raises(MemoryError, match=r"within 8 edges of each other.*fewer steps"):
        walktrap(star(2000), progress=updates.append)
    assert not updates


@pytest.mark.usefixtures("_little_memory")
def test_the_limit_holds_where_the_sample_misleads(monkeypatch):
    monkeypatch.setattr(module, "_estimate_bytes", lambda *_: 0)
    with pytest.raises(MemoryError, match="within 8 edges"):
        walktrap(star(2000))


@pytest.mark.usefixtures("_little_memory")
def test_walks_that_reach_few_nodes_fit():
    assert walktrap(cycle(5000)).modularity > 0.96


def test_a_walk_needs_a_step():
    with pytest.raises(ValueError, match="steps must be between 1 and"):
        walktrap(cycle(5), steps=0)
