"""The phases of Louvain and Leiden: moving nodes, refining communities, and contracting them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cdcore._csr import Csr, split_groups
from cdcore._kernels.contraction import group_by_label
from cdcore._kernels.labels import find_borders, label_weights, number_by_first_node
from cdcore._kernels.moves import ModularityMover, PottsMover
from cdcore._kernels.ordering import shuffle_blocks
from cdcore._kernels.refinement import Refiner, places_of
from cdcore._runner import Runner
from cdcore._types import Flags, Positions, Reals
from cdcore.algorithms._schedule import Sweeps, block_bounds

GAIN = 1e-12  # a smaller rise in the score is rounding
MAX_ITERATIONS = 1000
# Sweeps end once one gains less than this share of the weight. On the way up, the next level goes
# on from there, so a fresh start can stop much sooner.
LEAST_FRESH_GAIN, LEAST_GAIN = 5e-3, 1e-4
# Communities that have just grown from single nodes are much like refined pieces already. They are
# taken as such where they are tiny, and on the first level of all but small graphs.
TINY = 3  # nodes in a mean community
SMALL = 1 << 16  # arcs


class Level(NamedTuple):
    """A graph whose nodes stand for groups of the original nodes, and the limits on moving them.

    ``sizes`` counts those nodes, where the objective or ``max_size`` needs that.
    """

    graph: Csr
    sizes: Reals | None = None
    pinned: Flags | None = None
    max_size: int | None = None

    def contract(self, labels: Positions, n_labels: int, runner: Runner) -> Level:
        """Return the level with a node for each label."""
        sizes = None if self.sizes is None else np.bincount(labels, self.sizes, n_labels)
        pinned = None if self.pinned is None else np.bincount(labels, self.pinned, n_labels) > 0
        graph = self.graph.contract(labels, n_labels, runner)
        return Level(graph, sizes, pinned, self.max_size)  # type: ignore[arg-type]

    def connect(self, labels: Positions, runner: Runner) -> Positions:
        """Split communities into their connected pieces, but keep pinned nodes together."""
        pieces = self.graph.split_disconnected(labels, np.ones(len(labels), np.uint8), runner)
        if self.pinned is None:
            return pieces
        anchor, joined = np.empty_like(labels), self.graph.singletons()
        anchor[labels[self.pinned]] = pieces[self.pinned]
        joined[pieces[self.pinned]] = anchor[labels[self.pinned]]
        return joined[pieces]


class Step(NamedTuple):
    """A level, the blocks and the order of its nodes, and their nodes in the next level."""

    level: Level
    bounds: Positions
    order: Positions
    parents: Positions


class Outcome(NamedTuple):
    """Communities, and for each level on the way there, each node's node in the next."""

    labels: Positions
    parents: list[Positions]


@dataclass
class Optimiser:
    """An objective, and a stream of seeds. ``cpm`` is the constant Potts model."""

    cpm: bool
    resolution: float
    key: int
    runner: Runner
    short_first: bool = True  # scores higher on average, but makes runs more alike

    def louvain(self, level: Level, start: Positions | None) -> Outcome:
        """Optimise from a start, or from single nodes."""
        found = self._descend(level, self._climb(level, start, refine=False), lowest=1)
        if start is not None and self.score(level, found.labels) < self.score(level, start):
            return Outcome(start, [])  # blocks that move at once can lose
        return found

    def leiden(self, level: Level, start: Positions | None, iterations: int = 1) -> Outcome:
        """Optimise from a connected start, or from single nodes. -1 iterates until stable."""
        best, score = start, None
        for _ in range(iterations if iterations > 0 else MAX_ITERATIONS):
            found = self.iterate(level, best)
            labels = level.connect(found.labels, self.runner)
            if best is not None:
                before = self.score(level, best) if score is None else score
                score = max(before, self.score(level, labels))
                if score <= before + GAIN:
                    labels = best
            is_stable, best = labels is best, labels
            if is_stable and iterations < 0:
                break
        return Outcome(labels, found.parents)

    def iterate(self, level: Level, start: Positions | None) -> Outcome:
        """Run one iteration of Leiden. Its last moves may leave a community in pieces."""
        return self._descend(level, self._climb(level, start, refine=True), lowest=0)

    def next_key(self) -> int:
        """Advance the stream of seeds."""
        self.key = (self.key * 6364136223846793005 + 1442695040888963407) % 2**64
        return self.key

    def score(self, level: Level, labels: Positions) -> float:
        """Return the objective as a share of the weight, up to a constant."""
        graph = level.graph
        if not self.cpm:
            return graph.modularity(labels, self.resolution)
        sizes = np.bincount(labels, level.sizes)
        leaving = label_weights(graph, labels, len(sizes))[0].sum()
        return -float(leaving + self.resolution * (sizes * (sizes - 1)).sum()) / (graph.volume or 1)

    def _climb(self, level: Level, start: Positions | None, *, refine: bool) -> list[Step]:
        """Move nodes and contract, until each community is one node.

        With ``refine``, the pieces of the communities are contracted, and can still change sides.
        """
        steps: list[Step] = []
        while True:
            graph, is_fresh = level.graph, start is None
            bounds = block_bounds(graph)
            order = shuffle_blocks(bounds, graph.offsets, self.next_key(), self.short_first)
            if level.max_size is not None:
                bounds = bounds[[0, -1]]  # blocks that move at once could overfill a community
            due = None if is_fresh else np.ones(graph.n_nodes, np.uint8)
            labels, n_labels = number_by_first_node(self._move(level, bounds, order, start, due))
            if n_labels == graph.n_nodes:
                return steps

            pieces, n_pieces, start = labels, n_labels, None
            is_first = not steps and len(graph.neighbors) > SMALL
            if refine and not (is_fresh and (is_first or graph.n_nodes < TINY * n_labels)):
                refined, n_refined = self._refine(level, labels, n_labels, order)
                if n_labels < n_refined < graph.n_nodes:
                    pieces, n_pieces, start = refined, n_refined, np.empty(n_refined, np.int32)
                    start[pieces] = labels
            steps.append(Step(level, bounds, order, pieces))
            level = level.contract(pieces, n_pieces, self.runner)

    def _descend(self, first: Level, steps: list[Step], lowest: int) -> Outcome:
        """Hand the communities down. Down to level ``lowest``, nodes on their borders move."""
        if not steps:
            return Outcome(first.graph.singletons(), [])
        labels = steps[-1].parents
        due = np.ones(len(labels), np.uint8)
        for depth in reversed(range(len(steps) - 1)):
            level, bounds, order, parents = steps[depth]
            if depth < lowest:
                labels = labels.take(parents)
            else:
                above = steps[depth + 1].level.graph
                due = find_borders(above, labels, due).take(parents)
                labels = self._move(level, bounds, order, labels.take(parents), due)
        return Outcome(labels, [step.parents for step in steps])

    def _move(
        self,
        level: Level,
        bounds: Positions,
        order: Positions,
        start: Positions | None,
        due: NDArray[np.uint8] | None,
    ) -> Positions:
        graph, rule = level.graph, PottsMover if self.cpm else ModularityMover
        labels = graph.singletons() if start is None else start
        mover = rule(graph, labels, order, self.key, self.resolution, level)
        sweeps = Sweeps(mover, bounds, self.key, self.runner, due)
        return sweeps.until_quiet(least_gain=LEAST_FRESH_GAIN if due is None else LEAST_GAIN)

    def _refine(
        self, level: Level, labels: Positions, n_labels: int, order: Positions
    ) -> tuple[Positions, int]:
        graph, runner = level.graph, self.runner
        members, starts, arcs_before = group_by_label(graph, labels, n_labels, order)
        places, pieces = places_of(members), np.empty_like(members)
        masses, price = graph.degrees, self.resolution / (graph.volume or 1)
        if self.cpm and level.sizes is not None:
            masses, price = level.sizes, self.resolution
        blocks = split_groups(starts, arcs_before, runner)
        workers = runner.workers(
            lambda: Refiner(graph, members, starts, places, masses, price, self.key), len(blocks)
        )
        runner.map(lambda worker, block: worker.refine(*block, pieces), workers, blocks)
        return number_by_first_node(pieces.take(places))
