"""Louvain, Leiden, detect and Infomap beside NetworKit, igraph and the infomap package."""

import warnings
from functools import cache
from itertools import count
from timeit import repeat, timeit

import igraph
import infomap
import networkit
import numpy as np
import pytest

import cdcore
from benchmarks.graphs import REAL, as_igraph, as_networkit, load
from tests.graphs import BEST_KNOWN

networkit.setLogLevel("ERROR")

GRAPHS = [
    "LFR-10k", "LFR-100k", pytest.param("LFR-1M", marks=pytest.mark.slow), "com-dblp", "astro-ph",
    "as-22july06", "road-luxembourg", "15 neighbors, 100k", "ego-facebook", "PGP", "grid",
    "football",
]  # fmt: skip


def by_networkit(algorithm, threads, **options):
    def run(name):
        networkit.setNumberOfThreads(threads)
        return algorithm(as_networkit(name), **options).run()

    return run


def by_igraph(name):
    theirs, weights = as_igraph(name)
    return theirs.community_leiden("modularity", weights, n_iterations=2)


PEERS = {
    "louvain": {f"PLM, {n} threads": by_networkit(networkit.community.PLM, n) for n in (1, 2)},
    "leiden": {
        f"ParallelLeiden, {n} threads": by_networkit(
            networkit.community.ParallelLeiden, n, iterations=2
        )
        for n in (1, 2)
    }
    | {"igraph": by_igraph},
}


@cache
def fastest(method, name):
    as_networkit(name), as_igraph(name)
    rounds = 3 if load(name)[0].n_edges < 500_000 else 1
    times = {
        peer: min(repeat(lambda run=run: run(name), number=1, repeat=rounds))
        for peer, run in PEERS[method].items()
    }
    return min(times, key=times.get)


def labels_of(result):
    if isinstance(result, igraph.VertexClustering):
        return result.membership
    return result if isinstance(result, cdcore.Partition) else result.getPartition().getVector()


@pytest.mark.parametrize("method", ["louvain", "leiden"])
@pytest.mark.parametrize("name", GRAPHS)
def test_multilevel(race, method, name):
    """Quality is a mean over runs. Leiden's is set against igraph's, whichever peer is faster."""
    graph, peer, ours = load(name)[0], fastest(method, name), getattr(cdcore, method)
    judge = by_igraph if method == "leiden" else PEERS[method][peer]
    n_runs = int(np.clip(3_000_000 // graph.n_edges, 1, 20))

    def quality(result):
        is_ours = isinstance(result, cdcore.Partition)
        runs = (ours(graph, seed=seed) if is_ours else judge(name) for seed in range(n_runs))
        return f"Q {np.mean([cdcore.modularity(graph, labels_of(each)) for each in runs]):.4f}"

    seeds = count()
    calls = lambda: ours(graph, seed=next(seeds)), peer, lambda: PEERS[method][peer](name)
    race(method, name, *calls, target=1 if name == "football" else 5, quality=quality)


WIDE = {"max_degree": 200, "min_community": 10, "max_community": 2000, "community_exponent": 2}
LARGE = {"average_degree": 15, "min_community": 200, "max_community": 1500}
PLANTED = {f"LFR-10k, mu {mu}": (10_000, mu, {}) for mu in (0.1, 0.3, 0.5, 0.6, 0.7, 0.75)} | {
    "mean degree 8": (10_000, 0.5, {"average_degree": 8}),
    "1,000 nodes, mean degree 5": (1000, 0.3, {"average_degree": 5}),
    "sizes 200 to 1,500": (10_000, 0.5, LARGE),
    "sizes 10 to 2,000, mu 0.3": (20_000, 0.3, WIDE),
    "sizes 10 to 2,000, mu 0.6": (20_000, 0.6, WIDE),
}


def with_truth(name, seed):
    if name not in PLANTED:
        return load(name)
    n_nodes, mu, options = PLANTED[name]
    return cdcore.lfr(n_nodes, mu, seed=seed, **options)


@pytest.mark.parametrize("name", [*PLANTED, "dolphins", "polbooks", "football", "email-Eu-core"])
def test_detect(race, name):
    """Quality is a mean over five graphs, or over five seeds on a real one."""
    graph = with_truth(name, 0)[0]
    theirs = igraph.Graph(graph.n_nodes, graph.edges().tolist())

    def ami(seed, is_ours):
        graph, truth = with_truth(name, seed)
        if is_ours:
            return cdcore.ami(truth, cdcore.detect(graph, seed=seed))
        copy = igraph.Graph(graph.n_nodes, graph.edges().tolist())
        return cdcore.ami(truth, copy.community_infomap(trials=1).membership)

    def quality(result):
        is_ours = isinstance(result, cdcore.Partition)
        return f"AMI {np.mean([ami(seed, is_ours) for seed in range(5)]):.3f}"

    is_clear = name.startswith("LFR") and PLANTED[name][1] <= 0.6
    target = 20 if is_clear else 5 if name in PLANTED else None
    calls = (
        lambda: cdcore.detect(graph),
        "igraph Infomap",
        lambda: theirs.community_infomap(trials=1),
    )
    race("detect", name, *calls, target=target, quality=quality)


@pytest.mark.parametrize(("name", "best"), BEST_KNOWN.items())
def test_effort(measure, name, best):
    graph, found = cdcore.Graph(load(name)[0], weight=None), []

    def run():
        found.append(cdcore.leiden(graph, effort=10, seed=len(found)).modularity)

    seconds = timeit(run, number=10) / 10
    reached = sum(each > best - 1e-6 for each in found)
    figure = f"{seconds:.2f} s, Q {found[0]:.6f}; {reached} of 10 seeds reach the target"
    measure(
        "leiden, effort 10", name, figure, f"{0.2 if graph.n_nodes < 1000 else 2} s, {best:.6f}"
    )


def test_building_on_two_threads(race):
    ends = np.random.default_rng(0).permutation(load("LFR-1M")[0].edges()).T.copy()
    one, two = (lambda n=n: cdcore.Graph.from_edges(*ends, threads=n) for n in (1, 2))
    race("threads: Graph.from_edges", "LFR-1M", two, "one thread", one, target=1.6)


@pytest.mark.parametrize("name", ["LFR-10k", "LFR-10k, mu 0.6", "LFR-100k", *REAL])
def test_infomap(race, name):
    graph = load(name)[0]
    peer = infomap.Infomap(two_level=True, silent=True, directed=graph.is_directed)
    peer.add_links(np.column_stack((graph.edges(), graph.edge_weights())))

    def quality(result):
        bits = result.quality if isinstance(result, cdcore.Partition) else peer.codelength
        return f"{bits:.4f} bits"

    with warnings.catch_warnings(action="ignore"):  # the package is moving to another interface
        calls = lambda: cdcore.infomap(graph), "the infomap package", peer.run
        race(
            "infomap", name, *calls, target=10 if graph.n_edges >= 10_000 else None, quality=quality
        )
