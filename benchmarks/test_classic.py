"""The classic methods beside igraph, SciPy and scikit-learn."""

import warnings
from functools import cache
from timeit import timeit

import igraph
import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from sklearn.cluster import SpectralClustering

import cdcore
from benchmarks.graphs import as_igraph, load
from cdcore.algorithms import CLASSIC, SPECTRAL

slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "target"),
    [
        pytest.param("LFR-10k", 10, marks=slow),
        *[(name, 10) for name in ("ego-facebook", "email-Eu-core", "PGP", "tree", "jazz")],
        *[(name, 3) for name in ("power", "small grid", "part of the roads")],
        ("football", 1),
    ],
)
def test_betweenness(race, name, target):
    graph, theirs = load(name)[0], as_igraph(name)[0]
    calls = lambda: cdcore.edge_betweenness(graph), "igraph", theirs.edge_betweenness
    race("edge_betweenness", name, *calls, target=target, quality=lambda r: f"{np.sum(r):.12g}")


@pytest.mark.parametrize("name", ["power", "email-Eu-core", "part of the roads"])
def test_betweenness_with_lengths(race, name):
    graph, theirs = load(name)[0], as_igraph(name)[0]
    lengths = np.random.default_rng(0).uniform(0.1, 1, graph.n_edges).tolist()
    race(
        "edge_betweenness, lengths",
        name,
        lambda: cdcore.edge_betweenness(graph, lengths=lengths),
        "igraph",
        lambda: theirs.edge_betweenness(weights=lengths),
        quality=lambda result: f"{np.sum(result):.12g}",
    )


def test_betweenness_on_two_threads(race):
    graph = load("LFR-10k")[0]
    one, two = (lambda n=n: cdcore.edge_betweenness(graph, threads=n) for n in (1, 2))
    race("threads: edge_betweenness", "LFR-10k", two, "one thread", one, target=1.6)


@pytest.mark.parametrize(
    ("name", "target"),
    [pytest.param("LFR-500", 10, marks=slow), ("jazz", 10), ("football", 1), ("tiny grid", 3)],
)
def test_girvan_newman(race, name, target):
    graph, theirs = load(name)[0], as_igraph(name)[0]

    def quality(result):
        found = result.as_clustering() if isinstance(result, igraph.VertexDendrogram) else result
        return f"Q {found.modularity:.4f}"

    calls = lambda: cdcore.girvan_newman(graph), "igraph", theirs.community_edge_betweenness
    race("girvan_newman", name, *calls, target=target, quality=quality)


@pytest.mark.parametrize("name", ["LFR-10k", "ego-facebook", "PGP", "polblogs", "football"])
def test_average_linkage(race, name):
    """SciPy is given the distances ready-made."""
    graph = load(name)[0]
    rows = graph.to_scipy().astype(bool).astype(float)
    rows.setdiag(0)
    shared, degrees = (rows @ rows).toarray(), rows.sum(axis=1)
    shared /= np.maximum(np.add.outer(degrees, degrees) - shared, 1)
    distances = 1 - squareform(shared, checks=False)

    def quality(result):
        rows = result if isinstance(result, np.ndarray) else result.dendrogram.to_linkage()
        return f"mean height {rows[:, 2].mean():.4f}"

    calls = lambda: cdcore.average_linkage(graph), "SciPy", lambda: linkage(distances, "average")
    race("average_linkage", name, *calls, target=1 if name == "football" else 10, quality=quality)


def by_scikit_learn(matrix, k, solver):
    model = SpectralClustering(k, affinity="precomputed", eigen_solver=solver, random_state=0)
    with warnings.catch_warnings(action="ignore"):
        return model.fit_predict(matrix)


@cache
def fastest_solver(name, k):
    """Return the matrix and the quickest solver. On LFR, shift-invert would take minutes."""
    matrix = load(name)[0].to_scipy().astype(float)
    matrix.indices, matrix.indptr = matrix.indices.astype("i4"), matrix.indptr.astype("i4")
    solvers = {"amg", "arpack", "lobpcg"} - {"arpack" if "LFR" in name else None}
    solvers -= {"lobpcg" if "road" in name else None}  # which does not converge there
    times = {
        each: timeit(lambda s=each: by_scikit_learn(matrix, k, s), number=1) for each in solvers
    }
    return matrix, min(times, key=times.get)


@pytest.mark.parametrize(
    ("method", "name", "k"),
    [
        *[pytest.param(method, "LFR-10k", None, marks=slow) for method in SPECTRAL],
        *[(method, "LFR-10k", 8) for method in SPECTRAL],
        *[
            ("normalized_cut", name, k)
            for name, k in {
                "LFR-10k": 2, "dblp-2960": 4, "ego-facebook": 3, "PGP": 10, "power": 10,
                "15 neighbors": 30, "grid": 4, "road-luxembourg": 8,
            }.items()
        ],
    ],
)  # fmt: skip
def test_spectral(race, method, name, k):
    (graph, truth), target = load(name), 2 if k else 20
    k = k or len(set(truth))
    matrix, solver = fastest_solver(name, k)

    def quality(labels):
        text = f"Q {cdcore.modularity(graph, labels):.3f}"
        return text if truth is None else f"{text}, NMI {cdcore.nmi(truth, labels):.3f}"

    race(
        method,
        f"{name}, k = {k}",
        lambda: getattr(cdcore, method)(graph, k),
        f"scikit-learn {solver}",
        lambda: by_scikit_learn(matrix, k, solver),
        target=target,
        quality=quality,
    )


@pytest.mark.parametrize("method", CLASSIC)
@pytest.mark.parametrize(("name", "k"), [("dblp-2960", 4), ("ego-facebook", 3)])
def test_time_at_k(measure, method, name, k):
    graph, ours = load(name)[0], getattr(cdcore, method)
    seconds = np.median([timeit(lambda: ours(graph, k), number=1) for _ in range(3)])
    measure(method, f"{name}, k = {k}", f"{seconds:.3g} s", "")
