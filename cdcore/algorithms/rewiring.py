"""Random graphs with the degrees and the weights of a given one."""

import numpy as np

from cdcore._core.csr import Csr
from cdcore._kernels.edge_swaps import fill_rows, shuffle_weights, swap_edges, two_core_degrees
from cdcore._utils.types import Positions, Sides

MIN_SWEEPS, MAX_SWEEPS = 3, 60  # each tries to swap every edge with a random one


class Rewiring:
    """Draws simple graphs in which each node keeps its number of neighbors.

    Only the 2-core is rewired, and the trees that hang from it stay. Otherwise a sparse connected
    graph would shed small trees, and be compared with graphs whose main part is denser than its
    own. The weights are permuted within the 2-core and within the trees. Self-loops are left out.

    Given the graph's ``components``, each keeps its own nodes and weights. Given the ``sides`` of a
    bipartite graph, edges stay between those. Several threads may draw at once.
    """

    def __init__(
        self, graph: Csr, components: Positions | None = None, sides: Sides | None = None
    ) -> None:
        groups = np.zeros(graph.n_nodes, np.int32) if components is None else components
        sources = graph.arc_sources()
        arcs = np.flatnonzero(sources < graph.neighbors if sides is None else sides[sources] == 0)
        edges = np.column_stack((sources[arcs], graph.neighbors[arcs]))
        core_degrees = two_core_degrees(graph)
        is_in_tree = (core_degrees[edges] == 0).any(axis=1)

        # Edges mix within a range. The 2-core's ranges come first, one for each group.
        keys = is_in_tree * graph.n_nodes + groups[edges[:, 0]]
        order = np.argsort(keys, stable=True)
        self._bounds = np.append(np.flatnonzero(np.diff(keys[order], prepend=-1)), len(keys))
        self._core_bounds = self._bounds[self._bounds <= np.count_nonzero(~is_in_tree)]
        self._edges = edges[order]
        self._weights = None if graph.weights is None else graph.weights[arcs[order]]
        self.work, self._offsets = graph.work, graph.offsets
        self._n_sweeps = _count_sweeps(core_degrees, groups, sides)
        self._keeps_sides = sides is not None

    def draw(self, seed: int) -> Csr:
        """Return one random graph, in O(n + m) time."""
        edges, weights = self._edges.copy(), None
        core_edges = edges[: self._core_bounds[-1]]
        swap_edges(core_edges, self._core_bounds, self._n_sweeps, self._keeps_sides, seed)
        if self._weights is not None:
            weights = self._weights.copy()
            shuffle_weights(weights, self._bounds, seed)
        return Csr(self._offsets, *fill_rows(self._offsets, edges, weights), None)


def _count_sweeps(n_neighbors: Positions, groups: Positions, sides: Sides | None) -> int:
    """Return more sweeps for a dense graph, where most swaps would repeat an edge."""
    if not n_neighbors.any():
        return 0
    n_partners = np.bincount(groups, n_neighbors > 0)[groups]
    if sides is not None:
        on_side_1 = np.bincount(groups, (n_neighbors > 0) * sides)[groups]
        n_partners = np.where(sides == 0, on_side_1, n_partners - on_side_1)
    density = float(np.average(n_neighbors / np.maximum(n_partners, 1), weights=n_neighbors))
    return round(MIN_SWEEPS / max(1 - density, MIN_SWEEPS / MAX_SWEEPS))
