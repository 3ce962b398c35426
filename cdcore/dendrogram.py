"""The hierarchy of a hierarchical method."""

from __future__ import annotations

import numpy as np

from cdcore._components import attach_fragments, find_fragments, group_components
from cdcore._kernels.labels import labels_after
from cdcore._options import check_integer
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

    def __init__(self, graph: Graph, merges: Positions, resolution: float = 1.0) -> None:
        """Take (kept, absorbed) pairs, in which one of its nodes stands for each community."""
        self._graph = graph
        self._merges = merges
        self._resolution = resolution

    def cut(self, k: int) -> Partition:
        """Return the partition into exactly ``k`` communities.

        On a disconnected graph, stray fragments could use up ``k``. So there is a second
        candidate, in which the components under 1% of the weight are set aside while the rest is
        cut into ``k``; each then joins, heaviest first, whichever community is lightest. The
        candidate with the higher modularity is returned.
        """
        csr = self._graph._csr
        k = check_integer("k", k, 1, csr.n_nodes)
        components = labels_after(self._merges, csr.n_nodes)
        labels = self._cut_among(np.ones(csr.n_nodes, bool), components, k)

        aside = find_fragments(csr, components)
        if aside.any() and k <= np.count_nonzero(~aside):
            other = attach_fragments(csr, self._cut_among(~aside, components, k), components, aside)
            gain = csr.modularity(other, self._resolution) - csr.modularity(
                labels, self._resolution
            )
            if gain > 1e-12:
                labels = other
        return Partition._of(self._graph, labels, self)

    def to_linkage(self) -> Reals:
        """Return the merges as a SciPy linkage matrix, with the step number as the height."""
        n_nodes = self._graph.n_nodes
        components = labels_after(self._merges, n_nodes)
        cluster, size = list(range(n_nodes)), [1] * n_nodes
        rows = []
        merges = self._merges_among(np.ones(n_nodes, bool), components)
        for step, (kept, absorbed) in enumerate(merges.tolist()):
            size[kept] += size[absorbed]
            rows.append((*sorted((cluster[kept], cluster[absorbed])), step + 1, size[kept]))
            cluster[kept] = n_nodes + step
        return np.array(rows, np.float64).reshape(-1, 4)

    def _cut_among(self, chosen: Flags, components: Positions, k: int) -> Positions:
        """Cut the chosen nodes, which are whole components, and leave the others single."""
        merges = self._merges_among(chosen, components)
        return labels_after(merges[: len(merges) + 1 - k], len(chosen))

    def _merges_among(self, chosen: Flags, components: Positions) -> Positions:
        within = self._merges[chosen[self._merges[:, 0]]]
        return np.concatenate((within, group_components(self._graph._csr, components, chosen)))

    def __repr__(self) -> str:
        return f"<Dendrogram: {count(self._graph.n_nodes, 'node')}>"
