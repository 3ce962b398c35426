"""Edge betweenness centrality."""

import numpy as np
from numpy.typing import ArrayLike

from cdcore._core.components import component_roots
from cdcore._core.scaling import sum_rows
from cdcore._utils.options import Seed, check_integer, check_seed
from cdcore._utils.runner import Runner
from cdcore._utils.types import Flags, Reals
from cdcore.algorithms.brandes import (
    Components,
    EdgeLengths,
    ParallelBrandes,
    WeakComponents,
    biconnected_components,
)
from cdcore.graph import Graph, GraphLike, as_graph, csr_of, graph_data_of, values_by_edge
from cdcore.progress import ProgressOption

TIE_TOLERANCE = 1e-10  # relative, between path lengths
MAX_UNSCALED_LENGTH = 1e280  # above this, a path's length could overflow
ARCS_PER_CHUNK = 1 << 18


def edge_betweenness(
    graph: GraphLike,
    *,
    lengths: ArrayLike | None = None,
    samples: int | None = None,
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Reals:
    """Return the number of pairs of nodes whose shortest paths use each edge.

    Each unordered pair counts once, shared equally among its shortest paths, and the values are not
    normalized. Edge weights are strengths, not lengths, and are ignored. In a directed graph,
    paths follow the arcs, and each ordered pair counts once.

    Brandes's algorithm runs on each biconnected component alone, in O(n m) time for that
    component, times a logarithm with ``lengths``. A tree therefore takes linear time. On a
    directed graph it runs on each weakly connected component. The memory is O(n + m).

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    lengths : array_like of float, optional
        A positive length for each row of ``graph.edges()``; by default 1. Paths whose lengths
        agree to ten digits tie. For weights that are lengths, pass ``graph.edge_weights()``.
    samples : int, optional
        Return an unbiased estimate from this many sources, drawn without replacement from the
        nodes that an edge leaves. By default every node is a source, and the result is exact.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    numpy.ndarray
        One value for each row of ``graph.edges()``. A self-loop has 0.

    See Also
    --------
    girvan_newman : Communities by removing the edges of highest betweenness.

    References
    ----------
    Brandes, "A faster algorithm for betweenness centrality", Journal of Mathematical Sociology 25,
    163 (2001).

    Brandes and Pich, "Centrality estimation in large networks", International Journal of
    Bifurcation and Chaos 17, 2303 (2007).

    Examples
    --------
    >>> edge_betweenness([(0, 1), (0, 2), (1, 2), (2, 3)])
    array([1., 2., 2., 3.])
    >>> edge_betweenness([(0, 1), (0, 2), (1, 2), (2, 3)], lengths=[1, 5, 1, 1])
    array([3., 0., 4., 3.])
    """
    graph = as_graph(graph, threads)
    seed = check_seed(seed)
    edge_lengths = None if lengths is None else _check_lengths(graph, lengths)
    is_source, sampled_share = _sample_sources(graph, samples, seed)
    with Runner(threads, progress) as runner:
        betweenness = betweenness_from_sources(graph, is_source, edge_lengths, runner)
    n_counts = 1 if graph.is_directed else 2  # an unordered pair was counted from both of its ends
    return betweenness / (n_counts * sampled_share)


def betweenness_from_sources(
    graph: Graph, is_source: Flags, lengths: EdgeLengths | None, runner: Runner
) -> Reals:
    """Return the betweenness of each row of ``graph.edges()``, over (source, any node) pairs."""
    csr, out_weights = csr_of(graph), graph_data_of(graph).out_weights
    if out_weights is not None:
        components = WeakComponents(csr, out_weights, is_source).decompose(component_roots(csr))
        by_arc = np.zeros(csr.n_arcs)
        is_arc = out_weights != 0
        by_arc[is_arc] = _sum_by_edge(components, int(is_arc.sum()), lengths, runner)
        return values_by_edge(graph, by_arc, 0.0)
    bicomponents = biconnected_components(csr, is_source, lengths)
    decomposition = bicomponents.decompose(component_roots(csr))
    by_edge = _sum_by_edge(decomposition, csr.n_arcs // 2, lengths, runner)
    if csr.loops is None:
        return by_edge
    return values_by_edge(graph, by_edge[bicomponents.edge_of_arc], 0.0)


def _sum_by_edge(
    decomposition: Components, n_edges: int, lengths: EdgeLengths | None, runner: Runner
) -> Reals:
    """Return the betweenness of each edge but the self-loops."""
    by_arc = np.zeros(len(decomposition.edge_of_arc))

    def add(arcs: slice, values: Reals) -> None:
        for chunk in _chunks(len(values)):
            by_arc[arcs][chunk] += values[chunk]

    ParallelBrandes(decomposition, runner, lengths).run(decomposition, None, add, "shortest paths")
    by_edge = np.zeros(n_edges)
    for chunk in _chunks(len(by_arc)):
        np.add.at(by_edge, decomposition.edge_of_arc[chunk], by_arc[chunk])
    return by_edge


def _chunks(n_arcs: int) -> list[slice]:
    """Split a pass over the arcs, since Ctrl-C cannot interrupt one NumPy call."""
    return [slice(start, start + ARCS_PER_CHUNK) for start in range(0, n_arcs, ARCS_PER_CHUNK)]


def _sample_sources(graph: Graph, samples: int | None, seed: int) -> tuple[Flags, float]:
    """Flag the sources, and return the share of the nodes with a neighbor that they make up."""
    is_source = np.ones(graph.n_nodes, bool)
    if samples is None:
        return is_source, 1.0
    data = graph_data_of(graph)
    has_neighbor = np.diff(data.offsets) > 0  # no path starts at any other node
    if data.out_weights is not None:
        has_neighbor = sum_rows(data.offsets, data.out_weights) > 0
    n_candidates = int(np.count_nonzero(has_neighbor))
    if check_integer("samples", samples, 1) >= n_candidates:
        return is_source, 1.0
    is_source[has_neighbor] = np.random.default_rng(seed).permutation(n_candidates) < samples
    return is_source, samples / n_candidates


def _check_lengths(graph: Graph, lengths: ArrayLike) -> EdgeLengths:
    """Return the lengths of the edges that are not self-loops, scaled so that sums are finite."""
    try:
        values = np.asarray(lengths, np.float64)
    except TypeError, ValueError:
        raise TypeError("lengths must be numbers, one for each row of graph.edges()") from None
    if values.shape != (graph.n_edges,):
        raise ValueError(
            f"lengths must have one number for each of the {graph.n_edges:,} rows of "
            f"graph.edges(), not the shape {values.shape}"
        )
    edges = graph.edges()
    is_valid = np.isfinite(values) & (values > 0)
    if not is_valid.all():
        row = is_valid.argmin()
        u, v = graph.nodes[edges[row]].tolist()
        raise ValueError(
            f"edge ({u!r}, {v!r}) has length {values[row]}; lengths must be positive and finite"
        )
    values = values[edges[:, 0] != edges[:, 1]]
    if values.max(initial=0) > MAX_UNSCALED_LENGTH:
        values = values * 2.0**-64
    return EdgeLengths(values, TIE_TOLERANCE)
