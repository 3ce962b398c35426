"""The graphs of the benchmarks, by name, and each library's own copy of them."""

import random
from functools import cache

import igraph
import networkit
import numpy as np
import scipy.io
from sklearn.datasets import make_blobs
from sklearn.neighbors import kneighbors_graph

import cdcore
from tests.graphs import PUBLIC, data_path, public

LFR = {
    "LFR-10k": (10_000, 0.3),
    "LFR-10k, mu 0.6": (10_000, 0.6),
    "LFR-100k": (100_000, 0.4),
    "LFR-1M": (1_000_000, 0.4),
}
REAL = [
    "email-Eu-core", "polblogs", "cora", "power", "PGP", "ego-facebook", "as-22july06", "astro-ph",
    "cond-mat-2003", "road-luxembourg", "com-dblp",
]  # fmt: skip
TINY = ["karate", "football", "jazz"]
GRIDS = {"grid": 200, "small grid": 80, "tiny grid": 20}
GENERATED = {
    "geometric": lambda: igraph.Graph.GRG(200_000, 0.0045),
    "preferential attachment": lambda: igraph.Graph.Barabasi(200_000, 5),
    "forest fire": lambda: igraph.Graph.Forest_Fire(60_000, 0.33, 0.97).simplify(),
}
OTHER = ["15 neighbors", "grid"]

# igraph's own generator is quicker than its default, which calls back into Python.
igraph.set_random_number_generator(None)


@cache
def load(name):
    """Return a graph, and its known communities or None."""
    if name in LFR:
        return cdcore.lfr(*LFR[name])
    if name in PUBLIC:
        return public(name)
    if name == "road-luxembourg":
        path = data_path("road-luxembourg/road-luxembourg-osm.mtx.gz")
        return cdcore.Graph(scipy.io.mmread(path, spmatrix=False)), None
    if name == "part of the roads":
        roads = as_igraph("road-luxembourg")[0]
        return cdcore.Graph(roads.subgraph(roads.bfs(0)[0][:10_000])), None
    if name in GRIDS:
        return cdcore.Graph(igraph.Graph.Lattice([GRIDS[name]] * 2, circular=False)), None
    if name in GENERATED:
        igraph.set_random_number_generator(random.Random(0))
        graph = GENERATED[name]()
        igraph.set_random_number_generator(None)
        return cdcore.Graph(graph), None
    if name == "tree":
        return cdcore.Graph(igraph.Graph.Tree(5000, 3)), None
    if name == "LFR-500":
        return cdcore.lfr(500, 0.3, average_degree=10)
    points, truth = make_blobs(
        100_000 if "100k" in name else 20_000, n_features=5, centers=30, random_state=0
    )
    matrix = kneighbors_graph(points, 15, mode="distance")
    matrix.data = np.exp(-matrix.data)
    return cdcore.Graph(matrix), truth


@cache
def as_igraph(name):
    """Return igraph's copy of a graph, and its weights or None."""
    graph, _ = load(name)
    weights = graph.edge_weights().tolist() if graph.is_weighted else None
    return igraph.Graph(graph.n_nodes, graph.edges().tolist()), weights


@cache
def as_networkit(name):
    """Return NetworKit's copy of a graph."""
    graph, _ = load(name)
    ends = tuple(graph.edges().T.astype(np.int64, order="C"))
    data = (graph.edge_weights(), ends) if graph.is_weighted else ends
    return networkit.GraphFromCoo(data, graph.n_nodes, weighted=graph.is_weighted)
