"""A graph in compressed sparse row (CSR) form, as the kernels take it."""

import numpy as np

from cdcore._kernels.subgraph import weighted_degrees
from cdcore._utils.runner import CALLING_THREAD
from cdcore._utils.types import Flags, Integers, Positions, Reals


class NodeArrays:
    """The part of a graph that takes O(n) memory, and so is at hand wherever the edges are.

    Each edge is two arcs, and the arcs of node ``v`` are those from ``offsets[v]`` up to
    ``offsets[v + 1]``. Self-loops are kept apart, one weight for each node or None, so that no
    inner loop has to test for them. ``volume`` is the sum of the weighted ``degrees``, 2m.
    Where weights can be negative, a degree sums their absolute values.
    """

    __slots__ = ("degrees", "loops", "n_nodes", "offsets", "volume")

    def __init__(self, offsets: Integers, loops: Reals | None, degrees: Reals) -> None:
        self.n_nodes = len(degrees)
        self.offsets, self.loops, self.degrees = offsets, loops, degrees
        self.volume = float(degrees.sum())

    @property
    def n_arcs(self) -> int:
        """Twice the number of edges between distinct nodes."""
        return self.offsets.item(-1)

    @property
    def work(self) -> int:
        """The cost of visiting every node once: the arcs and the nodes."""
        return self.offsets.item(-1) + self.n_nodes

    def singletons(self) -> Positions:
        """Return one label for each node."""
        return np.arange(self.n_nodes, dtype=np.int32)

    def arc_sources(self) -> Positions:
        """Return the node that each arc leaves."""
        return arc_sources(self.offsets)


class Csr(NodeArrays):
    """An undirected graph in memory, without names. Its weights are None if all are 1.

    ``is_sorted`` promises that the neighbors of each node ascend.
    """

    __slots__ = ("is_sorted", "neighbors", "weights")

    def __init__(
        self,
        offsets: Integers,
        neighbors: Positions,
        weights: Reals | None,
        loops: Reals | None,
        degrees: Reals | None = None,
        *,
        is_sorted: bool = False,
    ) -> None:
        if degrees is None:
            if weights is None:
                degrees = (offsets[1:] - offsets[:-1]).astype(np.float64)
            else:
                degrees = weighted_degrees(offsets, weights, CALLING_THREAD)
            if loops is not None:
                degrees += 2 * loops
        NodeArrays.__init__(self, offsets, loops, degrees)
        self.neighbors, self.weights, self.is_sorted = neighbors, weights, is_sorted

    def positive_arcs(self) -> tuple[Positions, Positions, Reals]:
        """Return the sources, the targets and the weights of the arcs that connect."""
        if self.weights is None:
            return self.arc_sources(), self.neighbors, np.ones(self.n_arcs)
        is_kept = self.weights > 0
        return self.arc_sources()[is_kept], self.neighbors[is_kept], self.weights[is_kept]

    def with_weights(self, weights: Reals | None, loops: Reals | None = None) -> Csr:
        """Return the same edges with other weights."""
        return Csr(self.offsets, self.neighbors, weights, loops, is_sorted=self.is_sorted)

    def without_loops(self) -> Csr:
        """Return the same edges, less the self-loops."""
        if self.loops is None:
            return self
        degrees = None
        if self.weights is not None and self.weights.min(initial=0) < 0:
            degrees = weighted_degrees(self.offsets, np.abs(self.weights), CALLING_THREAD)
        arrays = self.offsets, self.neighbors, self.weights, None, degrees
        return Csr(*arrays, is_sorted=self.is_sorted)


def arc_sources(offsets: Integers) -> Positions:
    """Return the row of each entry of a CSR matrix."""
    return np.arange(len(offsets) - 1, dtype=np.int32).repeat(np.diff(offsets))


def select_nodes(graph: NodeArrays, kept: Flags) -> tuple[NodeArrays, Positions]:
    """Return the arrays of the flagged nodes, and how many of those precede each position.

    The other nodes must have no neighbors.
    """
    new_positions = np.zeros(graph.n_nodes + 1, np.int32)
    np.cumsum(kept, out=new_positions[1:])
    loops = None if graph.loops is None else graph.loops[kept]
    offsets = graph.offsets[np.append(kept, True)]
    return NodeArrays(offsets, loops, graph.degrees[kept]), new_positions
