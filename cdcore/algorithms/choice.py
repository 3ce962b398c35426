"""Choosing the number of communities."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from cdcore._components import find_fragments
from cdcore._csr import Csr
from cdcore._kernels.labels import number_by_size
from cdcore._options import Seed, check_integer
from cdcore._runner import ProgressOption
from cdcore._spectra.accuracy import FOR_CLUSTERING
from cdcore._spectra.kmeans import centres_of, cluster_rows
from cdcore._spectra.matrix import bethe_hessian
from cdcore._spectra.solver import Solver
from cdcore._types import Reals
from cdcore.algorithms.automatic import fit_partition
from cdcore.algorithms.embedding import assemble, find_spectrum, solving, unit_weights
from cdcore.graph import GraphLike, as_graph

ChoiceMethod: TypeAlias = Literal["detect", "bethe_hessian", "radius"]

FIRST_COUNT = 12  # eigenvalues of the Bethe Hessian; four times as many each time they do not do


class Choice(NamedTuple):
    """The result of `choose_k`. ``curve[i]`` is the method's value for ``i + 1`` communities."""

    k: int
    method: str
    curve: Reals


def choose_k(
    graph: GraphLike,
    *,
    method: ChoiceMethod = "detect",
    max_k: int | None = None,
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Choice:
    """Estimate the number of communities.

    Components that hold under 1% of the weight are left out, unless all are that small.

    Parameters
    ----------
    graph
        Anything that `Graph` takes.
    method
        ``"detect"`` counts the communities that `detect` finds. The curve is their sizes.

        ``"bethe_hessian"`` counts the negative eigenvalues of that matrix, which are the curve. It
        ignores weights.

        ``"radius"`` runs k-means for each k on the Laplacian's 2nd to 4th eigenvectors. The curve
        is the mean over the nodes of their cluster's largest squared distance from its centre, and
        k is where its logarithm bends most. Three dimensions show only a few communities.
    max_k
        The largest number to consider: by default 500 for ``"bethe_hessian"``, and 11 for
        ``"radius"``.

    References
    ----------
    Saade, Krzakala and Zdeborová, Advances in Neural Information Processing Systems 27 (2014).

    Examples
    --------
    >>> cliques = [(u, v) for u in range(24) for v in range(u) if u // 8 == v // 8]
    >>> choose_k([*cliques, (0, 8), (8, 16)]).k
    3
    """
    if method not in _METHODS:
        raise ValueError(f"there is no method {method!r}; choose from {', '.join(_METHODS)}")
    estimate, default_max = _METHODS[method]
    limit = default_max if max_k is None else check_integer("max_k", max_k, 1)
    csr = unit_weights(as_graph(graph, threads)._csr)
    with solving("auto", FOR_CLUSTERING, seed, threads, progress) as solver:
        if not len(csr.neighbors):
            return Choice(min(csr.n_nodes, max_k or csr.n_nodes), method, np.empty(0))
        counted = ~find_fragments(csr, csr.components())
        csr = csr.subgraph(csr.singletons()[counted if counted.any() else csr.degrees > 0])
        k, curve = estimate(csr, min(limit, csr.n_nodes), solver)
    return Choice(k, method, curve)


def _count_negative(graph: Csr, max_k: int, solver: Solver) -> tuple[int, Reals]:
    graph = Csr(graph.offsets, graph.neighbors, None, None)
    branching = float(graph.degrees @ graph.degrees) / (graph.volume or 1) - 1
    values = np.empty(0)
    if branching > 1:  # or else the matrix is no lower than the Laplacian
        matrix = bethe_hessian(graph, branching**0.5)
        while len(values) < max_k and (values < 0).all():
            count = min(max(4 * len(values), FIRST_COUNT), max_k)
            values = solver.lowest(matrix, count)[0].round(9)
    return min(max(int(np.count_nonzero(values < 0)), len(graph.roots())), max_k), values


def _sharpest_bend(graph: Csr, max_k: int, solver: Solver) -> tuple[int, Reals]:
    pieces = find_spectrum(graph, min(4, graph.n_nodes), "ratio_cut", solver)
    points = assemble(pieces, graph.n_nodes)[1][:, min(1, graph.n_nodes - 1) :]
    curve, starts = np.empty(max_k), [points[:1]]
    for k in range(max_k):
        labels = cluster_rows(points, starts, solver.random, solver.runner, thorough=True)
        centres = centres_of(points, labels)
        squares = ((points - centres[labels]) ** 2).sum(axis=1)
        farthest = np.lexsort((squares, labels))[np.bincount(labels).cumsum() - 1]
        curve[k] = squares[farthest][labels].mean()
        # A poor local optimum would show as a bend, so the next k tries splitting each cluster.
        starts = [np.vstack((centres, points[node])) for node in farthest]
    bends = np.diff(np.log(np.maximum(curve, 1e-12 * curve[0] or 1)), 2)
    return 2 + int(bends.argmax()) if len(bends) else max_k, curve


def _count_detected(graph: Csr, max_k: int, solver: Solver) -> tuple[int, Reals]:
    found, _ = fit_partition(graph, int(solver.random.integers(2**63)), solver.runner)
    sizes = number_by_size(found.labels)[1]
    return min(len(sizes), max_k), sizes.astype(np.float64)


_METHODS = {
    "detect": (_count_detected, 2**31),
    "bethe_hessian": (_count_negative, 500),
    "radius": (_sharpest_bend, 11),
}
