"""Leiden on directed, bipartite, signed and multiplex graphs, beside the libraries for those."""

import subprocess
import sys
from functools import cache
from itertools import count

import networkx as nx
import numpy as np
import pytest
import scipy.sparse

import cdcore
from benchmarks.graphs import load
from tests.graphs import PUBLIC, data_path, reweighted
from tests.peers import igraph_copy, layers_by_sign

ARC_FILES = {"email-Eu-core": PUBLIC["email-Eu-core"][0], "wiki-Vote": "formats/wiki-Vote.txt.gz"}
LAYERED = ["LFR-10k", "astro-ph", pytest.param("LFR-100k", marks=pytest.mark.slow)]


@cache
def directed_graph(name):
    """Return a graph that has arcs of its own, or else give each edge a random direction."""
    if name in ARC_FILES:
        return cdcore.read(data_path(ARC_FILES[name]), directed=True)
    arcs = np.random.default_rng(0).permuted(load(name)[0].edges(), axis=1)
    return cdcore.Graph.from_edges(*arcs.T, directed=True)


@pytest.fixture
def race_with_seeds(race):
    """Race two functions of a seed. The quality is the mean ``score`` of the timed runs."""

    def run(feature, name, ours, peer_name, peer, *, target, score):
        results, seeds = [], count()

        def recorded(function):
            def call():
                result = function(next(seeds))
                if len(results) < 20:
                    results.append(result)

            return call

        def quality(_):
            return f"Q {np.mean([score(each) for each in results]):.4f}"

        calls = recorded(ours), peer_name, recorded(peer)
        race(feature, name, *calls, target=target, quality=quality)

    return run


@pytest.mark.parametrize("name", ["LFR-10k", "LFR-100k", *ARC_FILES])
def test_directed(race_with_seeds, name):
    graph = directed_graph(name)
    theirs = igraph_copy(graph)
    # With its own node weights, igraph 1.0.0 scores up to 0.014 lower. scanpy passes these too.
    degrees = {"node_weights": theirs.outdegree(), "node_in_weights": theirs.indegree()}
    race_with_seeds(
        "leiden, directed",
        name,
        lambda seed: cdcore.leiden(graph, seed=seed).labels,
        "igraph",
        lambda _: theirs.community_leiden("modularity", n_iterations=2, **degrees).membership,
        target=10,
        score=lambda labels: cdcore.modularity(graph, labels),
    )


@pytest.mark.parametrize("name", ["LFR-10k", "LFR-100k", "wiki-Vote"])
def test_bipartite(race_with_seeds, name):
    """The two sides are the sources and the targets of a directed graph's arcs."""
    clustering = pytest.importorskip("sknetwork.clustering")
    matrix = scipy.sparse.csr_matrix(directed_graph(name).to_scipy())
    matrix = matrix[matrix.getnnz(axis=1) > 0][:, matrix.getnnz(axis=0) > 0]
    graph = cdcore.Graph(matrix, bipartite=True)

    def by_scikit_network(_):
        model = clustering.Louvain(return_probs=False, return_aggregate=False)
        model.fit(matrix, force_bipartite=True)
        return np.concatenate((model.labels_row_, model.labels_col_))

    race_with_seeds(
        "leiden, bipartite",
        name,
        lambda seed: cdcore.leiden(graph, seed=seed).labels,
        "scikit-network Louvain",
        by_scikit_network,
        target=8,
        score=lambda labels: cdcore.modularity(graph, labels),
    )


@pytest.mark.parametrize("name", LAYERED)
def test_signed(race_with_seeds, name):
    """Half the edges between communities are negative, and a twentieth of those inside."""
    leidenalg, (plain, truth) = pytest.importorskip("leidenalg"), load(name)
    source, target = (cdcore.leiden(plain).labels if truth is None else truth)[plain.edges().T]
    chances = np.where(source == target, 0.05, 0.5)
    signs = np.where(np.random.default_rng(0).random(plain.n_edges) < chances, -1, 1)
    graph = cdcore.Graph.from_edges(
        *plain.edges().T, signs, nodes=range(plain.n_nodes), signed=True
    )
    # Unlike ModularityVertexPartition, this does not divide each layer by its own weight.
    problem = layers_by_sign(graph), leidenalg.RBConfigurationVertexPartition, [1, -1]
    race_with_seeds(
        "leiden, signed",
        name,
        lambda seed: cdcore.leiden(graph, seed=seed).labels,
        "leidenalg",
        lambda seed: leidenalg.find_partition_multiplex(*problem, seed=seed)[0],
        target=50,
        score=lambda labels: cdcore.modularity(graph, labels),
    )


@pytest.mark.parametrize("name", LAYERED)
def test_multiplex(race_with_seeds, name):
    """Each edge goes to one of three layers at random. Q is the sum of their modularities."""
    leidenalg, plain = pytest.importorskip("leidenalg"), load(name)[0]
    layer_of_edge = np.random.default_rng(0).integers(3, size=plain.n_edges)
    layers = [reweighted(plain, 1.0 * (layer_of_edge == number)) for number in range(3)]
    problem = [igraph_copy(layer) for layer in layers], leidenalg.ModularityVertexPartition
    race_with_seeds(
        "leiden_multiplex",
        name,
        lambda seed: cdcore.leiden_multiplex(layers, seed=seed).labels,
        "leidenalg",
        lambda seed: leidenalg.find_partition_multiplex(*problem, seed=seed)[0],
        target=50,
        score=lambda labels: sum(cdcore.modularity(layer, labels) for layer in layers),
    )


@pytest.mark.parametrize("name", ["LFR-10k", pytest.param("wiki-Vote", marks=pytest.mark.slow)])
@pytest.mark.parametrize(("method", "target"), [("louvain", 25), ("leiden", 5)])
def test_directed_backend(race_with_seeds, method, target, name):
    options = {}
    if method == "leiden":
        pytest.importorskip("networkx", "3.7", "NetworkX has no Leiden of its own before 3.7")
        options["metric"] = "modularity"
    network = directed_graph(name).to_networkx()
    function = getattr(nx.community, f"{method}_communities")
    race_with_seeds(
        f"backend: {method}_communities, directed",
        name,
        lambda seed: function(network, seed=seed, backend="cdcore", **options),
        "NetworkX",
        lambda seed: function(network, seed=seed, **options),
        target=target,
        score=lambda communities: nx.community.modularity(network, communities),
    )


def test_directed_betweenness_backend(race):
    network = directed_graph("email-Eu-core").to_networkx()
    race(
        "backend: edge_betweenness_centrality, directed",
        "email-Eu-core",
        lambda: nx.edge_betweenness_centrality(network, backend="cdcore"),
        "NetworkX",
        lambda: nx.edge_betweenness_centrality(network),
        target=5,
        quality=lambda scores: f"sum {sum(scores.values()):.9f}",
    )


BY_IGRAPH = """
import csv, sys, igraph
graph = igraph.Graph.Read_Ncol(sys.argv[1], directed=True)
degrees = {"node_weights": graph.outdegree(), "node_in_weights": graph.indegree()}
found = graph.community_leiden("modularity", n_iterations=2, **degrees)
with open(sys.argv[2], "w", newline="") as file:
    csv.writer(file).writerows([("node", "community"), *zip(graph.vs["name"], found.membership)])
"""


@pytest.mark.parametrize("name", ["LFR-10k", "com-dblp"])
def test_directed_file_to_csv(race, name, tmp_path):
    graph, source, output = directed_graph(name), tmp_path / "arcs.txt", tmp_path / "out.csv"
    np.savetxt(source, graph.nodes[graph.edges()], "%d")
    ours, theirs = (
        lambda command=command: subprocess.check_output([sys.executable, *command, output])
        for command in (
            ["-m", "cdcore", "detect", source, "--directed", "-m", "leiden", "-o"],
            ["-c", BY_IGRAPH, source],
        )
    )
    race(
        "cdcore detect --directed -m leiden, file to CSV",
        name,
        ours,
        "igraph script",
        theirs,
        target=1 if name == "LFR-10k" else 5,  # starting Python is most of the smaller one
        quality=lambda _: f"Q {cdcore.modularity(graph, cdcore.read_labels(output, graph)):.4f}",
    )
