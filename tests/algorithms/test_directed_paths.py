"""Betweenness and Girvan-Newman along arcs, against igraph and NetworkX."""

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cdcore
from tests.graphs import cycle, data_path


@st.composite
def digraphs(draw, max_nodes=14):
    n = draw(st.integers(1, max_nodes))
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    source, target = rng.integers(n, size=(2, draw(st.integers(0, 4 * n))))
    weights = rng.integers(1, 4, len(source)) if draw(st.booleans()) else None
    return cdcore.Graph.from_edges(source, target, weights, nodes=range(n), directed=True)


def by_igraph(graph, lengths=None):
    return graph.to_igraph().edge_betweenness(weights=lengths)


@given(digraphs(max_nodes=90))
def test_betweenness_equals_igraph(graph):
    assert cdcore.edge_betweenness(graph) == pytest.approx(by_igraph(graph), rel=1e-9)


@given(digraphs(max_nodes=40), st.sampled_from([3, 1000]))
def test_betweenness_with_lengths_equals_igraph(graph, longest):
    lengths = np.random.default_rng(0).integers(1, longest, graph.n_edges) / 10
    expected = by_igraph(graph, lengths.tolist())
    assert cdcore.edge_betweenness(graph, lengths=lengths) == pytest.approx(expected, rel=1e-9)


def test_betweenness_equals_networkx():
    network = nx.gnp_random_graph(40, 0.08, seed=1, directed=True)
    expected = nx.edge_betweenness_centrality(network, normalized=False)
    assert cdcore.edge_betweenness(network) == pytest.approx(
        [expected[x] for x in sorted(expected)]
    )


@pytest.mark.parametrize("name", ["polblogs", "cycle"])
def test_larger_graphs_equal_igraph_at_any_thread_count(name):
    if name == "cycle":
        graph = cdcore.Graph(cycle(701), directed=True)
    else:
        graph = cdcore.read(data_path("polblogs/polblogs.gml.gz"))
    found = cdcore.edge_betweenness(graph, threads=1)
    assert found == pytest.approx(by_igraph(graph), rel=1e-9)
    assert np.array_equal(found, cdcore.edge_betweenness(graph, threads=3))


def test_samples_are_drawn_from_the_nodes_that_arcs_leave():
    graph = cdcore.Graph([(hub, leaf) for hub in (0, 1) for leaf in range(2, 9)], directed=True)
    assert sorted(cdcore.edge_betweenness(graph, samples=1)) == [0] * 7 + [2] * 7


def stages_by_definition(graph):
    edges, weights, stages = graph.edges().tolist(), graph.edge_weights().tolist(), {}
    while True:
        remaining = igraph.Graph(graph.n_nodes, edges, directed=True)
        labels = remaining.connected_components("weak").membership
        stages[len(set(labels))] = cdcore.Partition(graph, labels)
        if len(set(labels)) == graph.n_nodes:
            return stages
        scores = np.divide(remaining.edge_betweenness(), weights)
        top = np.argmax(scores >= scores.max() * (1 - 1e-9))
        del edges[top], weights[top]


@given(digraphs())
def test_every_split_follows_the_definition(graph):
    found, stages = cdcore.girvan_newman(graph), stages_by_definition(graph)
    assert found.modularity == pytest.approx(max(each.modularity for each in stages.values()))
    if min(stages) == 1:
        assert {k: found.dendrogram.cut(k) for k in stages} == stages
        k = (graph.n_nodes + 1) // 2
        assert cdcore.girvan_newman(graph, k) == stages[k]
