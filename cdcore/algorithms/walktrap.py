"""Walktrap (Pons and Latapy): agglomeration by the distance between short random walks."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cdcore._core.components import connected_components
from cdcore._core.csr import Csr
from cdcore._core.graph_data import GraphData
from cdcore._core.scaling import unit_weights
from cdcore._kernels.subgraph import take_rows
from cdcore._kernels.walktrap import PANEL_WIDTH, Agglomeration, Walker, depth_first_order
from cdcore._utils.memory import MAX_UNCHECKED_BYTES, total_memory
from cdcore._utils.options import check_integer, check_k
from cdcore._utils.runner import MAX_TASK, Runner
from cdcore._utils.types import Integers, Positions, Reals
from cdcore.algorithms.multilevel.methods import louvain
from cdcore.dendrogram import cut_at_max_modularity, make_dendrogram
from cdcore.graph import Graph, GraphLike, as_graph, csr_of
from cdcore.partition import Partition
from cdcore.progress import ProgressOption

MERGES_PER_REPORT = 1024
MAX_STEPS = 1 << 30
MAX_CACHED_NODES = 2048  # whose panels of walks fit in a core's own cache
MIN_STATIONARY = 2.0**-80  # so that sums of its inverse fit in single precision

MAX_MEMORY_SHARE = 0.75
DENSE_BYTES_PER_PAIR = 4
SAMPLED_PANELS = 32


def walktrap(
    graph: GraphLike,
    k: int | None = None,
    *,
    steps: int = 4,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Partition:
    """Find communities by repeatedly merging the adjacent pair whose random walks are most alike.

    This is the Walktrap method of Pons and Latapy. Each node is given a self-loop with the mean
    weight of its edges, and is described by where a random walk from it ends. Ward's method then
    merges the two adjacent communities that least raise the variance of those distributions.
    Distances are computed in single precision. Rounding and node positions decide ties in a fixed
    way, so there is no seed.

    Memory is at most 4 bytes for each pair of nodes in one component, or 400 MB for 10,000 nodes,
    and time is O(steps n m). Both are far less where few nodes lie within ``2 * steps`` edges of
    each other, as on meshes and roads. The walks run on all threads, and merging on one.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    k : int, optional
        The number of communities; see `Dendrogram.cut` for disconnected graphs. By default, the
        dendrogram is cut where modularity is highest.
    steps : int, default 4
        The length of the walks. Sparse graphs may need longer ones.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        The communities. Its ``dendrogram`` holds all the merges, whatever ``k`` is.

    Raises
    ------
    MemoryError
        If the walks would take over three quarters of the memory. A sample of them shows that
        before the work starts.

    See Also
    --------
    greedy_modularity : Agglomeration by modularity, whose memory is linear in the edges.
    Dendrogram : The hierarchy, and how it is cut.

    References
    ----------
    Pons and Latapy, "Computing communities in large networks using random walks", Computer and
    Information Sciences (ISCIS), 284 (2005).

    Examples
    --------
    >>> found = walktrap([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)])
    >>> found.communities
    [{0, 1, 2}, {3, 4, 5}]
    >>> found.dendrogram.cut(4).sizes
    array([2, 2, 1, 1])
    """
    steps = check_integer("steps", steps, 1, MAX_STEPS)
    graph = as_graph(graph, threads)
    if k is not None:
        check_k(k, graph.n_nodes)
    with Runner(threads, progress) as runner:
        chain = _markov_chain(unit_weights(csr_of(graph)), runner)
        ward = Agglomeration(chain)
        _walk(ward, chain, steps, runner)
        has_more = True
        while has_more:
            has_more = ward.advance(MERGES_PER_REPORT)
            runner.report("merging", ward.n_merges, len(chain.nodes))
    dendrogram = make_dendrogram(graph, chain.nodes[ward.merges[: ward.n_merges]], 1.0)
    return cut_at_max_modularity(dendrogram) if k is None else dendrogram.cut(k)


class MarkovChain(NamedTuple):
    """The random walk on the nodes that have neighbors, in the order of `_storage_order`."""

    nodes: Positions  # their positions in the graph
    components: Positions
    offsets: Integers
    neighbors: Positions
    transitions: NDArray[np.float32]  # the probability of each arc
    stays: NDArray[np.float32]  # and of each node's self-loop
    stationary: NDArray[np.float32]  # each node's share of its component's volume
    volumes: Reals  # of each node's component


def _storage_order(graph: Csr, components: Positions, runner: Runner) -> Positions:
    """Sort the nodes so that each component is consecutive, and a step of the walks is quick.

    Rows of equal length are easy for a processor to predict. On a large graph, keeping Louvain's
    communities together saves about a quarter of the time in cache misses.
    """
    keys: list[Integers | Positions] = [np.diff(graph.offsets), components]
    if graph.n_nodes > MAX_CACHED_NODES:
        edges = Graph(GraphData(graph.offsets, graph.neighbors, None, None))
        keys.insert(1, louvain(edges, threads=runner.threads).labels)
    return np.lexsort(keys).astype(np.int32)


def _markov_chain(graph: Csr, runner: Runner) -> MarkovChain:
    n_neighbors, components = np.diff(graph.offsets), connected_components(graph)
    nodes = _storage_order(graph, components, runner)
    nodes = nodes[n_neighbors[nodes] > 0]
    n_neighbors, components = n_neighbors[nodes], components[nodes]
    offsets, neighbors, weights = take_rows(graph, nodes)
    new_positions = np.empty(graph.n_nodes, np.int32)
    new_positions[nodes] = np.arange(len(nodes))

    edge_sums = graph.without_loops().degrees[nodes]
    loops = edge_sums / n_neighbors
    if graph.loops is not None:
        loops += 2 * graph.loops[nodes]
    degrees = edge_sums + loops
    volumes = np.bincount(components, degrees)[components]
    with np.errstate(under="ignore"):
        transitions = (1 if weights is None else weights) / degrees.repeat(n_neighbors)
        return MarkovChain(
            nodes,
            components,
            offsets,
            new_positions.take(neighbors),
            transitions.astype(np.float32),
            stays=(loops / degrees).astype(np.float32),
            stationary=np.maximum(degrees / volumes, MIN_STATIONARY).astype(np.float32),
            volumes=volumes.astype(np.float64),
        )


def _walk(ward: Agglomeration, chain: MarkovChain, steps: int, runner: Runner) -> None:
    """Give each node its row of the walks' Gram matrix, or raise if the rows do not fit."""
    panels = _panels(chain.components)
    # Walks from nearby nodes reach the same nodes, and so share the work.
    make_walker = partial(Walker, ward, depth_first_order(chain.offsets, chain.neighbors), steps)
    first, last, start, stop = panels.T
    max_work = 2.0 * steps * (chain.offsets[stop] - chain.offsets[start])
    tasks = runner.split(np.append(0, np.minimum(max_work, MAX_TASK).astype(np.int64).cumsum()))
    walkers = runner.workers(make_walker, len(tasks))

    max_bytes = DENSE_BYTES_PER_PAIR * (last - first) * (stop - start).astype(np.float64)
    limit = MAX_UNCHECKED_BYTES
    if max_bytes.sum() > limit:
        limit = int(MAX_MEMORY_SHARE * total_memory())
    if max_bytes.sum() > limit:
        _check_memory(_estimate_bytes(panels, max_bytes, walkers, runner), limit, steps)
    n_bytes = 0

    def count(more_bytes: int) -> None:
        nonlocal n_bytes
        n_bytes += more_bytes
        _check_memory(n_bytes, limit, steps)  # the sample may have missed a dense region

    runner.collect(Walker.walk, walkers, [panels[a:b] for a, b in tasks], count, "random walks")


def _panels(components: Positions) -> Positions:
    """Cut each component into the panels of a `Walker`."""
    starts = components.searchsorted(components)
    first = np.flatnonzero((np.arange(len(components)) - starts) % PANEL_WIDTH == 0)
    stop = components.searchsorted(components[first], "right")
    last = np.minimum(first + PANEL_WIDTH, stop)
    return np.column_stack((first, last, starts[first], stop)).astype(np.int32)


def _estimate_bytes(
    panels: Positions, max_bytes: Reals, walkers: list[Walker], runner: Runner
) -> float:
    """Measure a systematic sample of panels, each chosen in proportion to the most it can take."""
    cumulative = max_bytes.cumsum()
    marks = (np.arange(SAMPLED_PANELS) + 0.5) / SAMPLED_PANELS * cumulative[-1]
    sample = cumulative.searchsorted(marks)
    n_bytes = runner.map(Walker.measure, walkers, list(panels[sample]))
    return float(np.mean(n_bytes / max_bytes[sample]) * cumulative[-1])


def _check_memory(n_bytes: float, limit: int, steps: int) -> None:
    if n_bytes > limit:
        raise MemoryError(
            f"walktrap keeps a number for each pair of nodes within {2 * steps} edges of each "
            f"other. Here that takes about {n_bytes / 1e9:,.1f} GB or more, and it may use "
            f"{limit / 1e9:,.1f} GB. Give fewer steps, or use cdcore.detect"
        )
