"""Every algorithm, through each interface, on odd shapes at one size and at ten times that size.

Each call runs in a forked process, so that it can be given up. A peer is given up soon after it
has lost, and its ratio is then a lower bound.
"""

import multiprocessing
import subprocess
import sys
import warnings
from functools import cache, partial
from itertools import combinations
from math import isqrt
from timeit import timeit

import igraph
import networkit
import networkx as nx
import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import SpectralClustering

import cdcore
from benchmarks.shapes import SHAPES
from benchmarks.test_methods import PEERS
from cdcore._kernels.cuts import cut_weights
from cdcore.algorithms import METHODS, SPECTRAL
from cdcore.graph import csr_of
from cdcore.integrations import sklearn as estimators

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs fork")]

TIMEOUT_SECONDS = 30
K = 4
LARGEST = {
    "girvan_newman": 1500, "edge_betweenness": 30_000, "average_linkage": 10_000,
    "walktrap": 10_000, "leading_eigenvector": 10_000,
}  # fmt: skip
BACKEND = {
    "louvain_communities": (nx.community.louvain_communities, 100_000),
    "leiden_communities": (nx.community.leiden_communities, 100_000),
    "fast_label_propagation": (nx.community.fast_label_propagation_communities, 100_000),
    "asyn_lpa_communities": (nx.community.asyn_lpa_communities, 100_000),
    "greedy_modularity": (nx.community.greedy_modularity_communities, 100_000),
    "edge_betweenness": (nx.edge_betweenness_centrality, 10_000),
    "girvan_newman": (lambda g, **k: next(nx.community.girvan_newman(g, **k)), 1500),
}
ALGORITHMS = [*METHODS, "edge_betweenness"]


class Copies:
    """A graph, and each library's copy of it, made when it is first asked for."""

    def __init__(self, graph):
        self.graph = graph
        self.weights = graph.edge_weights().tolist() if graph.is_weighted else None

    @cache  # noqa: B019
    def of(self, library):
        graph, edges = self.graph, self.graph.edges()
        if library == "igraph":
            return igraph.Graph(graph.n_nodes, edges)
        if library == "networkit":
            ends = tuple(edges.T.astype(np.int64, order="C"))
            data = (graph.edge_weights(), ends) if graph.is_weighted else ends
            return networkit.GraphFromCoo(data, graph.n_nodes, weighted=graph.is_weighted)
        if library == "networkx":
            return nx.Graph(
                (u, v, {"weight": w})
                for (u, v), w in zip(graph.nodes[edges].tolist(), graph.edge_weights(), strict=True)
            )
        return graph.to_scipy()


@cache
def load(shape, size):
    return Copies(SHAPES[shape](size))


def jaccard_linkage(rows):
    rows = rows.astype(bool).astype(float)
    shared, degrees = (rows @ rows).toarray(), rows.sum(axis=1)
    shared /= np.maximum(np.add.outer(degrees, degrees) - shared, 1)
    return linkage(1 - squareform(shared, checks=False), "average")


def peer_of(name, copies):
    """Return the call of the peer that the other benchmarks set against an algorithm."""
    if name in SPECTRAL:
        model = SpectralClustering(K, affinity="precomputed", eigen_solver="amg", random_state=0)
        return partial(model.fit, copies.of("scipy"))
    if name == "average_linkage":
        return partial(jaccard_linkage, copies.of("scipy")) if copies.graph.n_nodes < 2e4 else None
    if name in ("louvain", "leiden"):
        theirs, community = copies.of("networkit"), networkit.community
        kind = (
            community.PLM if name == "louvain" else partial(community.ParallelLeiden, iterations=2)
        )
        return lambda: (networkit.setNumberOfThreads(1), kind(theirs).run())
    call = {
        "detect": lambda g, weights: g.community_infomap(weights, trials=1),
        "infomap": lambda g, weights: g.community_infomap(weights, trials=1),
        "walktrap": lambda g, weights: g.community_walktrap(weights),
        "leading_eigenvector": lambda g, weights: g.community_leading_eigenvector(None, weights),
        "dlpa": PEERS["igraph Leiden"],
        "lpa": PEERS["igraph fast LPA"],
        "lpam_plus": PEERS["igraph Louvain"],
        "greedy_modularity": PEERS["igraph fastgreedy"],
        "girvan_newman": lambda g, weights: g.community_edge_betweenness(weights=weights),
        "edge_betweenness": lambda g, _: g.edge_betweenness(),
    }.get(name, PEERS["igraph LPA"])
    return partial(call, copies.of("igraph"), copies.weights)


def time_apart(call, timeout):
    """Return a call's best time, infinity if it is given up, or the name of its error."""
    receiver, sender = multiprocessing.Pipe(False)

    def run():
        warnings.simplefilter("ignore")
        try:
            sender.send(seconds := timeit(call, number=1))
            sender.send(min(timeit(call, number=1) for _ in range(2)) if seconds < 0.2 else seconds)
        except Exception as error:
            sender.send(type(error).__name__)

    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = multiprocessing.get_context("fork").Process(target=run)
        child.start()
    result = receiver.recv() if receiver.poll(timeout) else np.inf
    if isinstance(result, float) and result < 0.2:
        result = receiver.recv()
    child.kill()
    child.join()
    return result


def compare(measure, feature, shape, largest, calls_for):
    """Record both sizes' times, their growth, and the peer's time over ours."""
    times, cells, is_slower = [], [], False
    for size in largest // 10, largest:
        ours, peer = calls_for(load(shape, size))
        times.append(seconds := time_apart(ours, TIMEOUT_SECONDS))
        cells.append(seconds if isinstance(seconds, str) else f"{seconds * 1000:,.1f} ms")
        if peer and not isinstance(seconds, str):
            timeout = min(2 * seconds + 0.1, TIMEOUT_SECONDS)
            theirs = time_apart(peer, timeout)
            if isinstance(theirs, str):
                cells[-1] += " (peer fails)"
            elif seconds == theirs == np.inf:
                cells[-1] += " (the peer too)"
            else:
                cells[-1] += f" ({'>' * (theirs == np.inf)}{min(theirs, timeout) / seconds:.1f}x)"
                is_slower |= theirs < seconds
    if all(isinstance(each, float) for each in times):
        cells.append(f"grows {times[1] / times[0]:.0f}x")
    measure(feature, f"{shape}, {largest:,}", "; ".join(cells), "1x" + " MISSED" * is_slower)


def ours_of(name):
    return partial(getattr(cdcore, name), **({"k": K} if name in SPECTRAL else {}))


@pytest.fixture(scope="module", autouse=True)
def _imports():
    """Load everything before the forks."""
    for name in ALGORITHMS:
        ours_of(name)(SHAPES["grid"](50))
    pytest.importorskip("pyamg")


@pytest.mark.parametrize("name", ALGORITHMS)
@pytest.mark.parametrize("shape", SHAPES)
def test_function(measure, shape, name):
    def calls_for(copies):
        return partial(ours_of(name), copies.graph), peer_of(name, copies)

    compare(measure, name, shape, LARGEST.get(name, 1_000_000), calls_for)


@pytest.mark.parametrize("name", estimators.__all__)
@pytest.mark.parametrize("shape", SHAPES)
def test_estimator(measure, shape, name):
    """Only one has a peer that starts from a matrix too."""
    is_spectral = name == "SpectralClustering"
    model = getattr(estimators, name)(*([K] if is_spectral else []), affinity="precomputed")

    def calls_for(copies):
        peer = peer_of("normalized_cut", copies) if is_spectral else None
        return partial(model.fit, copies.of("scipy")), peer

    compare(measure, f"estimator: {name}", shape, 100_000, calls_for)


@pytest.mark.parametrize("name", BACKEND)
@pytest.mark.parametrize("shape", SHAPES)
def test_backend(measure, shape, name):
    function, largest = BACKEND[name]

    def run(graph, backend):
        return list(function(graph, backend=backend))

    def calls_for(copies):
        return (partial(run, copies.of("networkx"), each) for each in ("cdcore", "networkx"))

    compare(measure, f"backend: {name}", shape, largest, calls_for)


SCRIPT = """
import igraph, sys
graph = igraph.Graph.Read_Ncol(sys.argv[1], directed=False)
found = graph.community_leiden("modularity", "weight" if graph.is_weighted() else None)
open(sys.argv[2], "w").writelines(map("{},{}\\n".format, graph.vs["name"], found.membership))
"""


@pytest.mark.parametrize("shape", SHAPES)
def test_command(measure, shape, tmp_path):
    edges, output = tmp_path / "edges.txt", tmp_path / "found.csv"

    def calls_for(copies):
        graph = copies.graph
        columns = [*graph.nodes[graph.edges()].T.tolist(), *filter(None, [copies.weights])]
        edges.write_text(
            "\n".join(map(" ".join(["{}"] * len(columns)).format, *columns, strict=True))
        )
        commands = ["-m", "cdcore", "detect", edges, "--no-header", "-o"], ["-c", SCRIPT, edges]
        run = partial(
            subprocess.run, check=True, stdout=subprocess.DEVNULL, timeout=TIMEOUT_SECONDS
        )
        return (partial(run, [sys.executable, *each, output]) for each in commands)

    compare(measure, "cdcore detect", shape, 1_000_000, calls_for)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_many_tiny_calls(measure, name):
    """Graphs of 12 nodes, taken in turn. The peer starts from its own graph object too."""
    random = np.random.default_rng(0)
    ring = np.roll(np.eye(12, dtype=bool), 1, axis=1)
    graphs = [
        Copies(cdcore.Graph(np.triu(random.random((12, 12)) < 0.2, 1) | ring)) for _ in range(100)
    ]
    ours = [partial(ours_of(name), each.graph) for each in graphs]
    theirs = [peer_of(name, each) for each in graphs]
    n_rounds = 10 if name in SPECTRAL else 100

    def run(calls):
        for call in calls * n_rounds:
            call()

    seconds, peer = (time_apart(partial(run, each), TIMEOUT_SECONDS) for each in (ours, theirs))
    figure = f"{seconds / n_rounds * 1e4:,.0f} µs a call ({peer / seconds:.1f}x)"
    measure(name, f"{100 * n_rounds:,} tiny graphs", figure, "1x" + " MISSED" * (peer < seconds))


CLUSTERED = {
    "lollipop": lambda n: nx.lollipop_graph(10, n),
    "wheel": nx.wheel_graph,
    "grid and clique": lambda n: nx.Graph(
        [*nx.grid_2d_graph(isqrt(n), isqrt(n)).edges, *combinations([(0, 0), *range(29)], 2)]
    ),
    "barbell": lambda n: nx.barbell_graph(20, n),
    "tadpole": lambda n: nx.tadpole_graph(50, n),
    "friendship": lambda n: nx.windmill_graph(n // 2, 3),
}


@pytest.mark.parametrize("n_nodes", [5000, 40_000])
@pytest.mark.parametrize("shape", CLUSTERED)
def test_clustered_eigenvalues(measure, shape, n_nodes):
    """Outliers lie beyond a cluster of eigenvalues, except in the normalized Laplacian."""
    graph = cdcore.Graph(CLUSTERED[shape](n_nodes))
    baseline = time_apart(partial(cdcore.normalized_cut, graph, K), TIMEOUT_SECONDS)
    calls = {
        "spectral_modularity": partial(cdcore.spectral_modularity, graph, K),
        "choose_k: Bethe Hessian": partial(cdcore.choose_k, graph, method="bethe_hessian"),
    }
    for name, call in calls.items():
        seconds = time_apart(call, TIMEOUT_SECONDS)
        figure = f"{seconds * 1000:,.1f} ms, {seconds / baseline:.1f} times normalized_cut's"
        target = "at most 10 times" + " MISSED" * (seconds > 10 * baseline)
        measure(name, f"{shape}, {n_nodes:,} nodes", figure, target)


# This comes last: once the peer has used OpenMP in this process, it hangs in a forked one.
@pytest.mark.parametrize("name", ["ratio_cut", "normalized_cut"])
@pytest.mark.parametrize("shape", ["grid", "path", "power law"])
def test_cuts(measure, shape, name):
    """The peer's tolerance loosens as a graph grows, so its times need its cuts beside them."""
    copies = load(shape, 1_000_000)

    def cut(labels):
        csr = csr_of(copies.graph)
        leaving = cut_weights(csr, labels.astype(np.int32), K)
        degrees = np.bincount(labels, csr.degrees, K)
        return (leaving / (np.bincount(labels) if name == "ratio_cut" else degrees)).sum()

    with warnings.catch_warnings(action="ignore"):
        ours, theirs = ours_of(name)(copies.graph).labels, peer_of(name, copies)().labels_
    measure(f"{name}: cut", shape, f"{cut(ours):.3g}; the peer's {cut(theirs):.3g}", "")
