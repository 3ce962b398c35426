"""Some rows of a graph: what one worker holds, or sends to another."""

from dataclasses import dataclass

import numpy as np

from cdcore._core.csr import Csr
from cdcore._kernels.subgraph import take_rows
from cdcore._utils.types import Integers, Positions, Reals


@dataclass(frozen=True, eq=False)
class Shard:
    """Row ``i`` belongs to ``nodes[i]``, and its neighbors are positions in the whole graph.

    Self-loops and degrees are not here: what has one entry for each node stays with the caller.
    """

    nodes: Positions
    offsets: Integers
    neighbors: Positions
    weights: Reals | None

    @property
    def n_arcs(self) -> int:
        """The number of arcs in all rows."""
        return self.offsets.item(-1)

    @property
    def lengths(self) -> Positions:
        """The number of arcs in each row."""
        return np.diff(self.offsets).astype(np.int32)

    def take(self, rows: Positions, labels: Positions | None = None) -> Shard:
        """Copy some of the rows. With the whole graph's ``labels``, drop the arcs between those."""
        nodes = self.nodes.take(rows)
        row_labels = None if labels is None else labels.take(nodes)
        return Shard(nodes, *take_rows(self.as_rows(), rows, labels, row_labels))

    def between(self, low: int, high: int) -> Shard:
        """Return the rows of a range of nodes, as views. The nodes must ascend."""
        first, last = self.nodes.searchsorted(np.array((low, high), np.int32))
        arcs = slice(self.offsets[first], self.offsets[last])
        offsets = self.offsets[first : last + 1] - self.offsets[first]
        weights = None if self.weights is None else self.weights[arcs]
        return Shard(self.nodes[first:last], offsets, self.neighbors[arcs], weights)

    def with_weights(self, weights: Reals | None) -> Shard:
        """Return the same rows with other weights."""
        return Shard(self.nodes, self.offsets, self.neighbors, weights)

    def as_rows(self) -> Csr:
        """Return a rectangular matrix of these rows, for kernels that never follow an arc."""
        return Csr(self.offsets, self.neighbors, self.weights, None, np.zeros(len(self.nodes)))

    def as_graph(self, n_nodes: int, degrees: Reals | None = None) -> Csr:
        """Return the whole graph with all other rows empty, for the kernels. Nodes must ascend."""
        offsets = np.zeros(n_nodes + 1, np.int64)
        offsets[1:][self.nodes] = self.lengths
        degrees = np.zeros(n_nodes) if degrees is None else degrees
        return Csr(offsets.cumsum(out=offsets), self.neighbors, self.weights, None, degrees)

    def __sizeof__(self) -> int:
        arrays = self.nodes, self.offsets, self.neighbors, self.weights
        return sum(each.nbytes for each in arrays if each is not None)


def stack(*shards: Shard) -> Shard:
    """Return the rows of several shards, one after another."""
    if len(shards) == 1:
        return shards[0]
    weights = [each.weights for each in shards if each.weights is not None]
    return Shard(
        np.concatenate([each.nodes for each in shards]),
        np.concatenate([[0], *(each.lengths for each in shards)]).cumsum(dtype=np.int64),
        np.concatenate([each.neighbors for each in shards]),
        np.concatenate(weights) if weights else None,
    )
