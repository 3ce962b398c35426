"""Running Brandes's algorithm on several threads, over the biconnected components of a graph."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cdcore._core.csr import Csr
from cdcore._kernels.aggregate import WORK_PER_NODE
from cdcore._kernels.biconnected import BiconnectedComponents, Decomposition
from cdcore._kernels.brandes import SOURCES_PER_BATCH, BrandesWorkspace
from cdcore._utils.runner import Runner, cut_evenly
from cdcore._utils.types import Flags, Integers, Positions, Reals

# A task's work is the summed size, in arcs, of its sources' bicomponents. Betweenness is added up
# task by task, so the tasks must not depend on the number of threads, or its rounding would.
MIN_TASK_WORK = 1 << 18
MAX_TASK_WORK = 1 << 24
PREFERRED_N_TASKS = 8


class EdgeLengths(NamedTuple):
    """A length for each edge but the self-loops, and the relative tolerance for tied paths."""

    values: Reals
    tolerance: float


def biconnected_components(
    graph: Csr, is_source: Flags, lengths: EdgeLengths | None
) -> BiconnectedComponents:
    """Prepare to decompose a graph, as far as its edge lengths allow.

    With fractional lengths and no tolerance, rounding decides which paths tie. Each path must then
    be summed from its real source, so connected components are kept whole.
    """
    rounding_decides_ties = (
        lengths is not None and lengths.tolerance == 0 and bool((lengths.values % 1).any())
    )
    return BiconnectedComponents(graph, is_source, keep_whole=rounding_decides_ties)


class DirectedComponents(NamedTuple):
    """Some weakly connected components, as a `Decomposition` whose rows are outgoing arcs."""

    starts: Integers
    offsets: Integers
    neighbors: Positions
    edge_of_arc: Integers
    target_weights: Reals
    source_weights: Reals
    nodes: Positions
    lowest_nodes: Positions


class WeakComponents:
    """Finds the weakly connected components of a directed graph, from which arcs may be removed.

    They are not split further, since not every node behind an articulation point can reach it. Arcs
    are numbered as in ``Graph.edges``, less the self-loops.
    """

    def __init__(self, graph: Csr, out_weights: Reals, is_source: Flags) -> None:
        self._pairs = BiconnectedComponents(graph, is_source, keep_whole=True)
        is_arc = out_weights != 0
        self._pair_of_arc = self._pairs.edge_of_arc[is_arc]
        is_down = graph.arc_sources() > graph.neighbors
        # For each pair of neighbors, its arc from the lower and from the higher node, or -1.
        self._arcs_of_pair = np.full((graph.n_arcs // 2, 2), -1)
        self._arcs_of_pair[self._pair_of_arc, is_down[is_arc].astype(int)] = np.arange(is_arc.sum())

    def remove(self, arc: int) -> None:
        """Leave an arc out of later decompositions."""
        pair = self._pair_of_arc[arc]
        arcs = self._arcs_of_pair[pair]
        arcs[arcs == arc] = -1
        self._pairs.is_removed[pair] = arcs.max() < 0

    def decompose(self, roots: Positions) -> DirectedComponents:
        """Return some weakly connected components, given one node of each."""
        both_ways = self._pairs.decompose(roots)
        starts, offsets, nodes = both_ways.starts, both_ways.offsets, both_ways.nodes
        heads = both_ways.neighbors + starts[:-1].repeat(np.diff(offsets[starts]))
        is_down = nodes.repeat(np.diff(offsets)) > nodes[heads]
        arcs = self._arcs_of_pair.take(2 * both_ways.edge_of_arc + is_down)
        (kept,) = (arcs >= 0).nonzero()
        offsets = kept.searchsorted(offsets)
        return DirectedComponents(
            starts,
            offsets,
            both_ways.neighbors[kept],
            arcs[kept],
            both_ways.target_weights,
            both_ways.source_weights * (offsets[1:] > offsets[:-1]),  # no path starts at a sink
            nodes,
            both_ways.lowest_nodes,
        )


type Components = Decomposition | DirectedComponents


class ParallelBrandes:
    """A workspace for each thread, large enough for a decomposition and any of its subgraphs."""

    def __init__(
        self, decomposition: Components, runner: Runner, lengths: EdgeLengths | None = None
    ) -> None:
        self._runner, self._lengths = runner, lengths
        max_nodes = int(np.diff(decomposition.starts).max(initial=0))
        max_arcs = int(np.diff(decomposition.offsets[decomposition.starts]).max(initial=0))
        max_tasks = max(max_nodes * _size(decomposition) // MIN_TASK_WORK, 1)
        tolerance = None if lengths is None else lengths.tolerance
        is_directed = isinstance(decomposition, DirectedComponents)
        self._workspaces = runner.workers(
            lambda: BrandesWorkspace(max_nodes, max_arcs, tolerance, is_directed), max_tasks
        )

    def run(
        self,
        decomposition: Components,
        sources: Integers | None,
        add: Callable[[slice, Reals], object],
        stage: str | None = None,
    ) -> None:
        """Compute the betweenness due to some ascending sources, or to all if that is None.

        ``add(arcs, values)`` is called on this thread with each task's contribution, in task order.
        """
        lengths = None if self._lengths is None else self._lengths.values[decomposition.edge_of_arc]
        if sources is None:
            sources = decomposition.source_weights.nonzero()[0]

        def run_task(workspace: BrandesWorkspace, task: Integers) -> tuple[slice, Reals]:
            first_arc, values = workspace.betweenness(decomposition, task, lengths)
            return slice(first_arc, first_arc + len(values)), values

        tasks = _split_sources(decomposition, sources)
        self._runner.collect(run_task, self._workspaces, tasks, lambda result: add(*result), stage)

    def affected_sources(self, decomposition: Decomposition, arc: int) -> Integers | None:
        """Return one node of each pair whose shortest paths use an arc's edge; None at a bridge."""
        return self._workspaces[0].affected_sources(decomposition, arc)


def _size(decomposition: Components) -> int:
    """Return the work of visiting every node and arc once."""
    return len(decomposition.edge_of_arc) + WORK_PER_NODE * len(decomposition.target_weights)


def _split_sources(decomposition: Components, sources: Integers) -> list[Integers]:
    """Split the sources into tasks of similar work, without splitting a SIMD batch."""
    if not len(sources):
        return []
    if len(sources) * _size(decomposition) < 2 * MIN_TASK_WORK:
        return [sources]
    starts = decomposition.starts
    bicomponent = starts.searchsorted(sources, "right") - 1
    size_before = decomposition.offsets[starts] + WORK_PER_NODE * starts
    work_before = np.zeros(len(sources) + 1, np.int64)
    np.cumsum(size_before[bicomponent + 1] - size_before[bicomponent], out=work_before[1:])

    work = int(work_before[-1])
    n_tasks = max(min(work // MIN_TASK_WORK, PREFERRED_N_TASKS), work // MAX_TASK_WORK, 1)
    bounds = cut_evenly(work_before, min(n_tasks, len(sources)))[:-1]
    # Batches are counted from the first source of each bicomponent.
    first_sources = bicomponent.searchsorted(bicomponent[bounds])
    bounds -= (bounds - first_sources) % SOURCES_PER_BATCH
    ranges = pairwise([*bounds.tolist(), len(sources)])
    return [sources[start:stop] for start, stop in ranges if start < stop]
