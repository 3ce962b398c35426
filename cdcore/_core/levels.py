"""The levels of a multilevel method, in a form that does not need the graph's edges."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from cdcore._core.isolated import NodeSubset
from cdcore._core.objectives import LinearObjective
from cdcore._kernels.relabel import intersect
from cdcore._utils.types import Positions, Reals


class Aggregation(NamedTuple):
    """Each node's parent in the aggregate graph, and that graph's self-loops."""

    parents: Positions
    inner_weights: Reals | None


class Hierarchy:
    """Gives the partitions finer than a result, and their modularity, from O(n) memory.

    A level's communities are the nodes of its aggregate graph, split where their members moved
    apart during uncoarsening. The weight inside them is that graph's self-loops, less the arcs
    that those splits cut. Only those ``cuts`` need the edges, so the rest waits until it is needed.

    The aggregations are those of the optimized graph: the ``subset`` of the nodes of
    a graph, with or without their self-loops. ``modularity`` and ``volume`` are the whole graph's.
    """

    def __init__(
        self,
        modularity: LinearObjective,
        volume: float,
        optimized_volume: float,
        subset: NodeSubset,
        aggregations: list[Aggregation],
        cuts: Reals,
    ) -> None:
        self._modularity, self._volume = modularity, volume
        self._optimized_volume, self._subset = optimized_volume, subset
        self._aggregations, self._cuts = aggregations, cuts

    def finer_levels(self, labels: Positions) -> Iterator[tuple[Positions, float]]:
        """Yield each distinct level's labels and modularity, from the coarsest to the finest."""
        parents = (each.parents for each in self._aggregations)
        ancestors = accumulate(parents, lambda below, above: above.take(below))
        levels = list(zip(ancestors, self._aggregations, self._cuts.tolist(), strict=True))
        n_coarser = int(labels.max()) + 1
        for groups, (_, inner_weights), cut_inside_groups in reversed(levels):
            finer, n_labels = intersect(self._subset.expand(groups), labels)
            if n_coarser < n_labels < len(labels):
                inside_groups = 0 if inner_weights is None else 2 * float(inner_weights.sum())
                cut = self._optimized_volume - inside_groups + cut_inside_groups
                yield finer, self._modularity.quality_from_cut(finer, cut, self._volume)
                n_coarser = n_labels
