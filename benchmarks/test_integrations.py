"""Each adapter beside its host, conversion included."""

import warnings
from functools import cache
from inspect import signature

import networkx as nx
import numpy as np
import pytest
from sklearn import cluster
from sklearn.datasets import make_blobs

import cdcore
from benchmarks.graphs import load
from cdcore.integrations import sklearn as estimators
from cdcore.integrations.anndata import leiden
from cdcore.integrations.graphrag import hierarchical_leiden

community = nx.community
HAS_LEIDEN = "metric" in signature(community.leiden_communities).parameters
LEIDEN = {"metric": "modularity"} if HAS_LEIDEN else {}

CALLS = {
    "louvain_communities": lambda g, **k: community.louvain_communities(g, seed=0, **k),
    "louvain_partitions": lambda g, **k: list(community.louvain_partitions(g, seed=0, **k))[-1],
    "leiden_communities": lambda g, **k: community.leiden_communities(g, seed=0, **LEIDEN, **k),
    "leiden_partitions": lambda g, **k: list(community.leiden_partitions(g, seed=0, **LEIDEN, **k))[
        -1
    ],
    "greedy_modularity_communities": community.greedy_modularity_communities,
    "asyn_lpa_communities": lambda g, **k: list(community.asyn_lpa_communities(g, seed=0, **k)),
    "fast_label_propagation_communities": lambda g, **k: list(
        community.fast_label_propagation_communities(g, seed=0, **k)
    ),
    "modularity": lambda g, **k: community.modularity(g, g.graph["groups"], **k),
    "girvan_newman": lambda g, **k: next(community.girvan_newman(g, **k)),
    "edge_betweenness_partition": lambda g, **k: community.edge_betweenness_partition(g, 4, **k),
    "edge_betweenness_centrality": nx.edge_betweenness_centrality,
}
LARGE = {
    "girvan_newman": "jazz",
    "edge_betweenness_partition": "jazz",
    "edge_betweenness_centrality": "polblogs",
    "greedy_modularity_communities": "PGP",
}


@cache
def as_networkx(name):
    """Return NetworkX's copy of a graph, with a weight on each edge."""
    graph = load(name)[0]
    network = nx.from_scipy_sparse_array(graph.to_scipy())
    network.graph["groups"] = cdcore.leiden(graph.to_scipy()).communities
    return network


@pytest.mark.parametrize("is_large", [True, False])
@pytest.mark.parametrize("function", CALLS)
def test_networkx(race, function, is_large):
    if function.startswith("leiden") and not HAS_LEIDEN:
        pytest.skip("NetworkX has no Leiden of its own before 3.7")
    name = LARGE.get(function, "LFR-10k") if is_large else "football"
    network, call = as_networkx(name), CALLS[function]
    target = {"louvain_communities": 25, "modularity": 2}.get(function, 5) if is_large else 1

    def quality(result):
        if isinstance(result, dict):
            return f"sum {sum(result.values()):.9f}"
        score = result if isinstance(result, float) else community.modularity(network, result)
        return f"Q {score:.4f}"

    calls = lambda: call(network, backend="cdcore"), "NetworkX", lambda: call(network)
    race(f"backend: {function}", name, *calls, target=target, quality=quality)


@pytest.mark.parametrize(("affinity", "target"), [("precomputed", 5), ("nearest_neighbors", 2)])
@pytest.mark.parametrize("n_points", [1000, 10_000])
def test_scikit_learn(race, affinity, target, n_points):
    data, truth = make_blobs(n_points, 10, centers=8, cluster_std=3.5, random_state=0)
    if affinity == "precomputed":
        data = estimators.Leiden().fit(data).affinity_matrix_

    def theirs():  # LOBPCG is the quickest of its solvers here
        model = cluster.SpectralClustering(8, affinity=affinity, eigen_solver="lobpcg", n_jobs=-1)
        with warnings.catch_warnings(action="ignore"):
            return model.fit_predict(data)

    race(
        f"SpectralClustering, {affinity}",
        f"{n_points:,} points",
        lambda: estimators.SpectralClustering(8, affinity=affinity).fit_predict(data),
        "scikit-learn",
        theirs,
        target=target,
        quality=lambda labels: f"NMI {cdcore.nmi(truth, labels):.3f}",
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("n_iterations", [2, -1])
@pytest.mark.parametrize("name", ["15 neighbors", "football"])
def test_scanpy(race, name, n_iterations):
    scanpy, graph = pytest.importorskip("scanpy"), load(name)[0]
    cells = scanpy.AnnData(np.zeros((graph.n_nodes, 1)))
    options = {"adjacency": graph.to_scipy().astype(np.float32), "n_iterations": n_iterations}

    def run(function):
        function(cells, flavor="igraph", **options)
        return cells.obs.leiden.to_numpy()

    race(
        f"anndata.leiden, n_iterations={n_iterations}",
        name,
        lambda: run(leiden),
        "scanpy, igraph",
        lambda: run(scanpy.tl.leiden),
        target=1 if name == "football" else 5,
        quality=lambda labels: f"Q {cdcore.modularity(graph, labels):.4f}",
    )


@pytest.mark.parametrize("name", ["LFR-10k", "PGP", "astro-ph", "com-dblp", "football"])
def test_graphrag(race, name):
    native, graph = pytest.importorskip("graspologic_native"), load(name)[0]
    names, weights = [f"entity {node}" for node in range(graph.n_nodes)], graph.edge_weights()
    edges = [
        (names[u], names[v], w)
        for (u, v), w in zip(graph.edges().tolist(), weights.tolist(), strict=True)
    ]

    def quality(rows):
        top = {row.node: row.cluster for row in rows if not row.level}
        return f"Q {cdcore.modularity(edges, top):.4f}, {len(rows):,} rows"

    ours, theirs = (
        lambda run=run: run(edges, max_cluster_size=10, seed=0xDEADBEEF)
        for run in (hierarchical_leiden, native.hierarchical_leiden)
    )
    target = 1 if name == "football" else 5
    race(
        "hierarchical_leiden",
        name,
        ours,
        "graspologic-native",
        theirs,
        target=target,
        quality=quality,
    )
