"""What every kind of input is turned into."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from cdcore._core.csr import arc_sources
from cdcore._utils.types import Flags, Integers, Names, Positions, Reals, Sides
from cdcore.graph_info import GraphInfo


class GraphData(NamedTuple):
    """A checked graph in CSR form. Nothing here shares memory with the caller's input.

    The rows are symmetric. Those of a directed graph are its symmetrized graph, and
    ``out_weights`` has, for each of their arcs u -> v, the weight from u to v: 0 if there is only
    v -> u. Among ``weights``, 0 occurs only where two such arcs of opposite sign cancel.
    """

    offsets: Integers
    neighbors: Positions
    weights: Reals | None  # of the arcs; None when every edge and self-loop weighs 1
    loops: Reals | None  # for each node; None when there are no self-loops
    nodes: Names | None = None  # None when the names are the positions
    attributes: Mapping[str, Names] = {}
    info: GraphInfo = GraphInfo()
    out_weights: Reals | None = None  # None for an undirected graph
    sides: Sides | None = None  # None unless the graph is bipartite

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return len(self.offsets) - 1

    @property
    def own_weights(self) -> Reals | None:
        """The weights of the arcs as the caller sees them: with direction, if there is any."""
        return self.weights if self.out_weights is None else self.out_weights

    def arc_sources(self) -> Positions:
        """Return the node that each arc leaves."""
        return arc_sources(self.offsets)

    def without_weights(self) -> Self:
        """Return the same edges and self-loops, each with weight 1."""
        loops, out_weights = (
            None if each is None else np.abs(np.sign(each))
            for each in (self.loops, self.out_weights)
        )
        return self._replace(weights=None, loops=loops, out_weights=out_weights).with_info(
            weight=None
        )

    def with_direction(self, directed: bool | None) -> Self:
        """Make each edge two arcs if ``directed`` is True, and symmetrize if it is False."""
        if directed and self.out_weights is None:
            weights = np.ones(len(self.neighbors)) if self.weights is None else self.weights
            return self._replace(out_weights=weights)
        if directed is False and self.out_weights is not None:
            return self._replace(out_weights=None).without_zeros().with_info(symmetrized=True)
        return self

    def without_zeros(self) -> Self:
        """Remove the edges and self-loops whose weights of opposite sign have canceled."""
        data = self if self.loops is None or self.loops.any() else self._replace(loops=None)
        if self.weights is None or self.weights.all():
            return data
        kept = self.weights != 0
        if self.out_weights is not None:
            kept |= self.out_weights != 0
        return data.keep_arcs(kept)

    def keep_arcs(self, kept: Flags) -> Self:
        """Return the graph of the flagged arcs, which must include each one's reverse."""
        return self._replace(
            offsets=self.offsets - np.flatnonzero(~kept).searchsorted(self.offsets),
            neighbors=self.neighbors[kept],
            weights=None if self.weights is None else self.weights[kept],
            out_weights=None if self.out_weights is None else self.out_weights[kept],
        )

    def with_info(self, **facts: Any) -> Self:
        """Return the same graph, with some fields of its `GraphInfo` replaced."""
        return self._replace(info=self.info._replace(**facts))
