"""Choosing the number of communities."""

from typing import Literal, NamedTuple

import numpy as np

from cdcore._core.components import connected_components, subgraph
from cdcore._core.fragments import find_fragments
from cdcore._core.graph_data import GraphData
from cdcore._core.scaling import unit_weights
from cdcore._kernels.relabel import number_by_size
from cdcore._utils.options import Seed, check_integer, check_seed
from cdcore._utils.pickling import versioned
from cdcore._utils.runner import Runner
from cdcore._utils.types import Reals
from cdcore.algorithms.detect import find_communities
from cdcore.graph import Graph, GraphLike, as_graph, csr_of
from cdcore.progress import ProgressOption

type ChoiceMethod = Literal["detect", "bethe_hessian", "radius"]

DEFAULT_MAX_K = {"detect": 2**31, "bethe_hessian": 500, "radius": 11}


@versioned
class Choice(NamedTuple):
    """The result of `choose_k`.

    Attributes
    ----------
    k : int
        The estimated number of communities.
    method : str
        The method that gave it.
    curve : numpy.ndarray
        What ``k`` was read from: sizes, eigenvalues or squared radii, as `choose_k` describes.
        ``curve[i]`` belongs to ``i + 1`` communities.

    See Also
    --------
    choose_k : Estimates the number.
    cdcore.plot.choice : Draws the curve.

    Examples
    --------
    >>> choose_k([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)])
    Choice(k=2, method='detect', curve=array([3., 3.]))
    """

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

    Self-loops are ignored. Components that hold under 1% of the weight are left out, unless all
    are that small.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    method : {"detect", "bethe_hessian", "radius"}, default "detect"
        ``"detect"`` counts the communities that `detect` finds. The curve is their sizes.

        ``"bethe_hessian"`` counts the negative eigenvalues of ``(r^2 - 1) I - r A + D``, where
        ``r^2`` is the mean excess degree [1]_. The curve is the lowest eigenvalues, and goes past
        the last negative one unless ``max_k`` ends it. It ignores weights.

        ``"radius"`` runs k-means for each k on the Laplacian's 2nd to 4th eigenvectors. The curve
        is the mean over the nodes of their cluster's largest squared distance from its center, and
        k is at the elbow of its logarithm. Three dimensions show only a few communities.
    max_k : int, optional
        The largest number to consider: by default 500 for ``"bethe_hessian"``, and 11 for
        ``"radius"``.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Choice
        The named tuple ``(k, method, curve)``.

    See Also
    --------
    detect : Finds communities without being given their number.
    normalized_cut : One of the methods that call this if they are given no ``k``.
    cdcore.plot.choice : Draws the curve.

    References
    ----------
    .. [1] A. Saade, F. Krzakala and L. Zdeborová, "Spectral clustering of graphs with the Bethe
       Hessian", Advances in Neural Information Processing Systems 27 (2014).

    Examples
    --------
    >>> cliques = [(u, v) for u in range(24) for v in range(u) if u // 8 == v // 8]
    >>> choose_k([*cliques, (0, 8), (8, 16)]).k
    3
    """
    if method not in DEFAULT_MAX_K:
        choices = ", ".join(DEFAULT_MAX_K)
        raise ValueError(f"there is no method {method!r}; choose from {choices}")
    limit = DEFAULT_MAX_K[method] if max_k is None else check_integer("max_k", max_k, 1)
    csr = unit_weights(csr_of(as_graph(graph, threads)).without_loops())
    key = check_seed(seed)
    with Runner(threads, progress) as runner:
        if not csr.n_arcs:
            return Choice(min(csr.n_nodes, max_k or csr.n_nodes), method, np.empty(0))
        is_counted = ~find_fragments(csr, connected_components(csr))
        if not is_counted.any():
            is_counted = csr.degrees > 0
        csr = subgraph(csr, csr.singletons()[is_counted])
        if method == "detect":
            counted = Graph(GraphData(csr.offsets, csr.neighbors, csr.weights, None))
            sizes = number_by_size(find_communities(counted, key, runner).labels)[1]
            return Choice(min(len(sizes), limit), method, sizes.astype(np.float64))

        from cdcore.algorithms.spectral.estimate_k import estimate_k  # SciPy is slow to import

        random = np.random.default_rng(key)
        k, curve = estimate_k(method, csr, min(limit, csr.n_nodes), random, runner)
    return Choice(k, method, curve)
