"""Building a Graph, which most users pay for on every call."""

import networkit
import networkx as nx
import numpy as np
import pytest

import cdcore
from benchmarks.graphs import load
from tests.graphs import PUBLIC, data_path


def shuffled_edges(name):
    return np.random.default_rng(0).permutation(load(name)[0].edges()).astype(np.int64)


@pytest.mark.parametrize("name", ["LFR-10k", "LFR-100k", "com-dblp", "15 neighbors", "football"])
def test_from_csr(race, name):
    graph, _ = load(name)
    matrix = graph.to_scipy()
    calls = lambda: cdcore.Graph(matrix), "one lpa run", lambda: cdcore.lpa(graph)
    race("Graph from CSR", name, *calls, target=1)


@pytest.mark.parametrize("name", ["LFR-10k", "LFR-100k"])
def test_from_arrays(race, name):
    source, target = shuffled_edges(name).T.copy()
    calls = (
        lambda: cdcore.Graph.from_edges(source, target),
        "NetworKit GraphFromCoo",
        lambda: networkit.GraphFromCoo((source, target), load(name)[0].n_nodes),
    )
    race("Graph from arrays", name, *calls)


@pytest.mark.parametrize("name", ["football", "LFR-10k", "15 neighbors"])
def test_from_networkx(race, name):
    network = nx.from_scipy_sparse_array(load(name)[0].to_scipy())
    calls = (
        lambda: cdcore.Graph(network),
        "to_scipy_sparse_array",
        lambda: nx.to_scipy_sparse_array(network),
    )
    race("Graph from NetworkX", name, *calls)


@pytest.mark.parametrize("name", ["LFR-100k", "LFR-1M"])
def test_read_edge_list(race, name, tmp_path):
    path = str(tmp_path / "edges.txt")
    np.savetxt(path, shuffled_edges(name), "%d")
    calls = (
        lambda: cdcore.read(path),
        "NetworKit",
        lambda: networkit.graphio.EdgeListReader(" ", 0).read(path),
    )
    race("read edge list", name, *calls, target=2)


def test_read_gml(race):
    path = data_path(PUBLIC["as-22july06"][0])
    race(
        "read GML", "as-22july06", lambda: cdcore.read(path), "NetworkX", lambda: nx.read_gml(path)
    )


def test_read_metis(race):
    path = str(data_path(PUBLIC["PGP"][0]))
    calls = (
        lambda: cdcore.read(path),
        "NetworKit",
        lambda: networkit.graphio.METISGraphReader().read(path),
    )
    race("read METIS", "PGP", *calls)
