"""The scores of each kind of graph against the libraries that define them."""

import numpy as np
import pytest
import scipy.sparse
from hypothesis import assume, given

import cdcore
from tests.algorithms.test_kinds import random_graph, random_labels, resolutions, seeds
from tests.peers import igraph_copy, layers_by_sign


def leidenalg_quality(partition_type, network, labels, resolution):
    partition = getattr(pytest.importorskip("leidenalg"), partition_type)(
        network, labels.tolist(), weights="weight", resolution_parameter=resolution
    )
    return partition.quality()


def summed_over_arcs(network, labels, resolution):
    """Return leidenalg's modularity before it is divided by the weight of the arcs."""
    return leidenalg_quality("RBConfigurationVertexPartition", network, labels, resolution)


def weight_of_arcs(graph):
    return np.abs(graph.edge_weights()).sum() * (1 if graph.is_directed else 2)


@given(seed=seeds, resolution=resolutions)
def test_directed_modularity_equals_igraphs(seed, resolution):
    graph = random_graph({"directed"}, seed)
    labels = random_labels(graph, seed)
    expected = igraph_copy(graph).modularity(labels, "weight", resolution)
    assert cdcore.modularity(graph, labels, resolution=resolution) == pytest.approx(expected)


@given(seed=seeds, resolution=resolutions)
def test_bipartite_modularity_equals_scikit_networks(seed, resolution):
    clustering, graph = (
        pytest.importorskip("sknetwork.clustering"),
        random_graph({"bipartite"}, seed),
    )
    labels = random_labels(graph, seed)
    # Its Louvain directs each edge from a row to a column, but get_modularity must be given that.
    arcs = scipy.sparse.csr_matrix(scipy.sparse.triu(graph.to_scipy()))
    expected = clustering.get_modularity(arcs, labels, resolution=resolution)
    assert cdcore.modularity(graph, labels, resolution=resolution) == pytest.approx(expected)


@pytest.mark.parametrize("kind", [{"signed"}, {"signed", "directed"}], ids=["edges", "arcs"])
@given(seed=seeds, resolution=resolutions)
def test_signed_modularity_equals_leidenalgs_with_a_negative_layer(kind, seed, resolution):
    graph = random_graph(kind, seed)
    assume(graph.is_signed)
    labels = random_labels(graph, seed)
    positive, negative = (summed_over_arcs(x, labels, resolution) for x in layers_by_sign(graph))
    expected = (positive - negative) / weight_of_arcs(graph)
    assert cdcore.modularity(graph, labels, resolution=resolution) == pytest.approx(expected)


@given(seed=seeds)
def test_multiplex_quality_equals_leidenalgs(seed):
    layers = [random_graph(kind, seed + n) for n, kind in enumerate([set(), {"directed"}, set()])]
    factors, gammas = [2, 1, -0.5], [1, 0.5, 2]
    found = cdcore.leiden_multiplex(layers, layer_weights=factors, resolution=gammas)
    expected = sum(
        factor * summed_over_arcs(igraph_copy(layer), found.labels, gamma) / weight_of_arcs(layer)
        for layer, factor, gamma in zip(layers, factors, gammas, strict=True)
    )
    assert found.quality == pytest.approx(expected)


@pytest.mark.parametrize(
    "kind", [{"directed"}, {"signed"}, {"signed", "directed"}], ids=["arcs", "signs", "both"]
)
@given(seed=seeds)
def test_cpm_quality_equals_leidenalgs(kind, seed):
    graph = random_graph(kind, seed)
    found = cdcore.leiden(graph, objective="cpm", resolution=0.2)
    network = igraph_copy(graph).simplify(combine_edges="sum")  # our CPM counts no self-loops
    expected = leidenalg_quality("CPMVertexPartition", network, found.labels, 0.2)
    # leidenalg counts an undirected pair from both ends.
    assert found.quality == pytest.approx(expected if graph.is_directed else expected / 2)
