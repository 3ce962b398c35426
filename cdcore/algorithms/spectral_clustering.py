"""The spectral methods: k-means on eigenvectors."""

from dataclasses import replace
from functools import partial

import numpy as np

from cdcore._core.components import connected_components, subgraph
from cdcore._core.csr import Csr
from cdcore._core.fragments import best_of_two, group_components
from cdcore._kernels.merge_tree import labels_after
from cdcore._utils.options import Seed, check_flag, check_k
from cdcore._utils.types import Flags, Positions
from cdcore.algorithms.choice import choose_k
from cdcore.algorithms.spectral.convergence import CLUSTERING_TOLERANCE
from cdcore.algorithms.spectral.kmeans import centroids, kmeans, pivoted_qr_labels
from cdcore.algorithms.spectral.solver import Eigensolver, SolverName, open_eigensolver
from cdcore.algorithms.spectral.spectrum import (
    SpectralMethod,
    find_spectrum,
    normalize_rows,
    prepare_graph,
)
from cdcore.graph import GraphLike, as_graph, csr_of
from cdcore.partition import Partition, make_partition
from cdcore.progress import ProgressOption


def ratio_cut(
    graph: GraphLike,
    k: int | None = None,
    *,
    solver: SolverName = "auto",
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Partition:
    """Find communities by k-means on the ``k`` lowest eigenvectors of ``L = D - A``.

    This relaxes the ratio cut: the sum of each community's cut weight over its number of nodes.
    Where degrees differ widely it tends to cut off a few loosely attached nodes, and
    `normalized_cut` does better. The cost and the treatment of components are as there. Self-loops
    are ignored.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    k : int, optional
        The number of communities; by default, that of `choose_k`.
    solver : {"auto", "eigsh"}, default "auto"
        ``"auto"`` is Chebyshev-filtered subspace iteration, followed by preconditioned LOBPCG where
        that converges slowly. ``"eigsh"`` is SciPy's Lanczos solver, repeated with deflation until
        it has skipped no eigenvalue. With either, small problems go to LAPACK.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        Exactly ``k`` communities.

    Raises
    ------
    ValueError
        If ``k`` is not given, and the chosen one makes ``n k^2`` exceed 1e11 in one eigenproblem.
    MemoryError
        Before solving, if the eigenvectors would not fit in memory.
    RuntimeError
        If the eigenvectors do not converge.

    See Also
    --------
    normalized_cut : Balances the communities' volumes, rather than their sizes.
    spectral_embedding : The eigenvectors that are clustered.

    References
    ----------
    .. [1] L. Hagen and A. B. Kahng, "New spectral methods for ratio cut partitioning and
       clustering", IEEE Transactions on Computer-Aided Design 11, 1074 (1992).

    Examples
    --------
    >>> ratio_cut([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)], 2).communities
    [{0, 1, 2}, {3, 4, 5}]
    """
    return _spectral_clustering(graph, k, "ratio_cut", False, solver, seed, threads, progress)


def normalized_cut(
    graph: GraphLike,
    k: int | None = None,
    *,
    scale_rows: bool = True,
    solver: SolverName = "auto",
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Partition:
    """Find communities by k-means on the ``k`` lowest eigenvectors of ``D^-1/2 L D^-1/2``.

    This relaxes the normalized cut: the sum of each community's cut weight over its volume, which
    is its summed degree. For n nodes and m edges it takes O(m + n k) memory, and O(m k + n k^2)
    time for each of some tens of iterations.

    Each connected component is solved by itself, and gets as many communities as it has eigenvalues
    among the ``k`` lowest. Components under 1% of the weight are treated as in `Dendrogram.cut`.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    k : int, optional
        The number of communities; by default, that of `choose_k`.
    scale_rows : bool, default True
        Divide each node's row by the square root of its degree, as Shi and Malik do.
    solver : {"auto", "eigsh"}, default "auto"
        ``"auto"`` is Chebyshev-filtered subspace iteration, followed by preconditioned LOBPCG where
        that converges slowly. ``"eigsh"`` is SciPy's Lanczos solver, repeated with deflation until
        it has skipped no eigenvalue. With either, small problems go to LAPACK.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        Exactly ``k`` communities.

    Raises
    ------
    ValueError
        If ``k`` is not given, and the chosen one makes ``n k^2`` exceed 1e11 in one eigenproblem.
    MemoryError
        Before solving, if the eigenvectors would not fit in memory.
    RuntimeError
        If the eigenvectors do not converge.

    See Also
    --------
    ratio_cut : The same with the unnormalized Laplacian.
    spectral_modularity : The same with the modularity matrix.
    spectral_embedding : The eigenvectors that are clustered.

    References
    ----------
    .. [1] J. Shi and J. Malik, "Normalized cuts and image segmentation", IEEE Transactions on
       Pattern Analysis and Machine Intelligence 22, 888 (2000).

    Examples
    --------
    >>> normalized_cut([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)], 2).communities
    [{0, 1, 2}, {3, 4, 5}]
    """
    return _spectral_clustering(
        graph, k, "normalized_cut", scale_rows, solver, seed, threads, progress
    )


def spectral_modularity(
    graph: GraphLike,
    k: int | None = None,
    *,
    scale_rows: bool = True,
    solver: SolverName = "auto",
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Partition:
    """Find communities by k-means on the ``k`` highest eigenvectors of ``B = A - d d' / 2m``.

    This relaxes the maximization of modularity. The cost is as in `normalized_cut`, but the
    connected components are solved together, since ``B`` couples them.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    k : int, optional
        The number of communities; by default, that of `choose_k`.
    scale_rows : bool, default True
        Scale each node's row to length 1.
    solver : {"auto", "eigsh"}, default "auto"
        ``"auto"`` is Chebyshev-filtered subspace iteration, followed by preconditioned LOBPCG or
        shift-invert iteration where that converges slowly. ``"eigsh"`` is SciPy's Lanczos solver,
        repeated with deflation until it has skipped no eigenvalue. With either, small problems go
        to LAPACK.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        Exactly ``k`` communities.

    Raises
    ------
    ValueError
        If ``k`` is not given, and the chosen one makes ``n k^2`` exceed 1e11 in one eigenproblem.
    MemoryError
        Before solving, if the eigenvectors would not fit in memory.
    RuntimeError
        If the eigenvectors do not converge.

    See Also
    --------
    normalized_cut : The same with the normalized Laplacian.
    leiden : Maximizes modularity by moving nodes.
    spectral_embedding : The eigenvectors that are clustered.

    References
    ----------
    .. [1] M. E. J. Newman, "Finding community structure in networks using the eigenvectors of
       matrices", Physical Review E 74, 036104 (2006).

    Examples
    --------
    >>> edges = [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)]
    >>> spectral_modularity(edges, 2).communities
    [{0, 1, 2}, {3, 4, 5}]
    """
    return _spectral_clustering(
        graph, k, "spectral_modularity", scale_rows, solver, seed, threads, progress
    )


def _spectral_clustering(
    data: GraphLike,
    k: int | None,
    method: SpectralMethod,
    scale_rows: bool,
    solver_name: SolverName,
    seed: Seed,
    threads: int | None,
    progress: ProgressOption,
) -> Partition:
    check_flag("scale_rows", scale_rows)
    graph = as_graph(data, threads)
    csr = prepare_graph(csr_of(graph), method)
    components = connected_components(csr_of(graph))
    with open_eigensolver(solver_name, CLUSTERING_TOLERANCE, seed, threads, progress) as solver:
        if k is None:
            k = choose_k(graph, seed=seed, threads=threads, progress=progress).k
            solver = replace(solver, chosen_k=k)
        else:
            k = check_k(k, csr.n_nodes)
        if k == csr.n_nodes:
            return make_partition(graph, csr.singletons())
        cluster = partial(_cluster_components, csr, components, k, method, scale_rows, solver)
        return make_partition(graph, best_of_two(csr, components, k, cluster))


def _cluster_components(
    graph: Csr,
    components: Positions,
    k: int,
    method: SpectralMethod,
    scale_rows: bool,
    solver: Eigensolver,
    is_included: Flags,
) -> Positions:
    """Divide some whole components into ``k`` communities, each labeled by one of its nodes."""
    nodes = graph.singletons()[is_included]
    n_components = np.count_nonzero(components[nodes] == nodes)
    if n_components >= k and method != "spectral_modularity":
        # Any grouping of the components cuts no edge.
        merges = group_components(graph, components, is_included)[: n_components - k]
        return labels_after(merges, graph.n_nodes)[components]

    labels = graph.singletons()
    for block in find_spectrum(subgraph(graph, nodes), k, method, solver):
        members, points = nodes[block.nodes], block.vectors
        initial = pivoted_qr_labels(points, solver.runner)
        if scale_rows:
            points = normalize_rows(points, graph.degrees[members], method)
        clusters = kmeans(points, [centroids(points, initial)], solver.random, solver.runner)
        _, first_members = np.unique(clusters, return_index=True)
        labels[members] = members[first_members][clusters]
    return labels
