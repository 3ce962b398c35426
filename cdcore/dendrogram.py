"""The hierarchy of a hierarchical method."""

from __future__ import annotations

import numpy as np

from cdcore._components import best_of_two, group_components
from cdcore._kernels.history import labels_after, modularity_gains
from cdcore._options import check_k
from cdcore._types import Flags, Positions, Reals
from cdcore._wording import count
from cdcore.graph import Graph
from cdcore.partition import Partition


class Dendrogram:
    """A sequence of merges that leads from single nodes to one community.

    A method merges only within components. The components are then joined whole, always the two
    with the least summed degree, which costs the least modularity.

    Examples
    --------
    >>> from cdcore import greedy_modularity
    >>> tree = greedy_modularity([("a", "b", 3), ("b", "c", 1), ("c", "d", 2)]).dendrogram
    >>> tree.cut(2).to_dict()
    {'a': 0, 'b': 0, 'c': 1, 'd': 1}
    >>> tree.to_linkage()
    array([[0., 1., 1., 2.],
           [2., 3., 2., 2.],
           [4., 5., 3., 4.]])
    """

    def __init__(
        self,
        graph: Graph,
        merges: Positions,
        resolution: float = 1.0,
        *,
        distances: Reals | None = None,
        n_unordered: int = 0,
    ) -> None:
        """Take (kept, absorbed) pairs, in which one of its nodes stands for each community.

        ``distances`` are the merges' heights, up to 1. The first ``n_unordered`` merges only put
        together the communities at which a divisive method stopped.
        """
        self._graph = graph
        self._merges = merges
        self._resolution = resolution
        self._distances = distances
        self._n_unordered = n_unordered

    def cut(self, k: int) -> Partition:
        """Return the partition into exactly ``k`` communities.

        On a disconnected graph, stray fragments could use up ``k``. So there is a second
        candidate, in which the components under 1% of the weight are set aside while the rest is
        cut into ``k``; each then joins, heaviest first, whichever community is lightest. The
        candidate with the higher modularity is returned.
        """
        csr = self._graph._csr
        k = check_k(k, csr.n_nodes)
        components = labels_after(self._merges, csr.n_nodes)
        labels = best_of_two(
            csr,
            components,
            k,
            lambda chosen: self._cut_among(chosen, components, k),
            self._resolution,
        )
        return Partition._of(self._graph, labels, self)

    def to_linkage(self) -> Reals:
        """Return the merges as a SciPy linkage matrix.

        A height is the distance from `average_linkage`, and otherwise the step's number. The
        communities at which `girvan_newman` stopped are put together at height 0.
        """
        n_nodes = self._graph.n_nodes
        components = labels_after(self._merges, n_nodes)
        merges = self._merges_among(np.ones(n_nodes, bool), components)
        if self._distances is None:
            heights = np.maximum(np.arange(1.0, n_nodes) - self._n_unordered, 0)
        else:
            heights = np.append(self._distances, np.ones(len(merges) - len(self._merges)))
        cluster, size = list(range(n_nodes)), [1] * n_nodes
        rows = []
        for step, (kept, absorbed) in enumerate(merges.tolist()):
            size[kept] += size[absorbed]
            rows.append((*sorted((cluster[kept], cluster[absorbed])), heights[step], size[kept]))
            cluster[kept] = n_nodes + step
        return np.array(rows, np.float64).reshape(-1, 4)

    def _cut_at_peak(self) -> Partition:
        """Return the partition of highest modularity; of several, the one with fewest merges."""
        scores = modularity_gains(self._graph._csr, self._merges).cumsum()
        n_merges = int(np.argmax(scores >= scores.max() - 1e-12))
        labels = labels_after(self._merges[:n_merges], self._graph.n_nodes)
        return Partition._of(self._graph, labels, self)

    def _cut_among(self, chosen: Flags, components: Positions, k: int) -> Positions:
        """Cut the chosen nodes, which are whole components, and leave the others single."""
        merges = self._merges_among(chosen, components)
        n_merges = len(merges) + 1 - k
        if n_merges < np.count_nonzero(chosen[self._merges[: self._n_unordered, 0]]):
            raise ValueError(
                f"the method stopped before it reached {k} communities; "
                f"run it with k={k}, or without k for the whole dendrogram"
            )
        return labels_after(merges[:n_merges], len(chosen))

    def _merges_among(self, chosen: Flags, components: Positions) -> Positions:
        within = self._merges[chosen[self._merges[:, 0]]]
        return np.concatenate((within, group_components(self._graph._csr, components, chosen)))

    def __repr__(self) -> str:
        return f"<Dendrogram: {count(self._graph.n_nodes, 'node')}>"
