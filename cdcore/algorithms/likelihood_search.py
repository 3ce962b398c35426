"""The search for the partition with the highest likelihood; see `cdcore._core.likelihood`.

Moves and merges under the likelihood polish a partition, but cannot split a community, and from a
poor start they merge too much. So the starts come from modularity, and err on the fine side. Only
the last step takes a seed, so the scale of the result does not hang on one.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cdcore._core.likelihood import Fit, LfrModel
from cdcore._core.local_backend import LocalBackend
from cdcore._core.objectives import Modularity
from cdcore._core.overlaps import overlap_sizes
from cdcore._utils.types import Positions
from cdcore.algorithms.local_moving.schedule import Schedule
from cdcore.algorithms.local_moving.sweeps import LocalMoving
from cdcore.algorithms.model_checks import are_spatial
from cdcore.algorithms.multilevel.cycle import LOUVAIN, SeedStream, run_cycle, run_leiden
from cdcore.algorithms.multilevel.level import Level, NodeOrder, fine_start

MIN_LOG_ODDS = 3.0  # of a division, against one community for each component

LOW_RESOLUTIONS = 0.75, 0.55  # at which a few large and faint communities show
RESOLUTION_STEPS = 3  # of Newman's iteration
MAX_RESTARTS = 4
MIN_RESTART_GAIN = 0.05  # of the log odds
GIANT_SHARE = 0.2  # of the volume; such a community may be several, which a warm start would keep
GIANT_RESOLUTION_FACTOR = 1.5
# A division may hide fainter communities if it leaves most of the volume in one, or if its own are
# nearly components: the model has one background for all of them.
MAX_UNDIVIDED_SHARE, MIN_BACKGROUND_MIXING = 2 / 3, 0.05

TEMPERATURE = 0.85
HEAT_BATH_SWEEPS = 5
WEAK_SWEEPS, WEAK_ROUNDS = 10, 5  # the mixing is fitted again after each round
MAX_WEAK_GROWTH = 1.25  # of the largest community
CLEAR_RATIO = 0.999  # of the nodes, which a heat-bath sweep must leave in place


class Candidate(NamedTuple):
    """Communities, their log odds against the components, and the resolution that they imply.

    If they are spatial, the model does not fit the graph, and the search has ended early.
    If they are clear, hardly a node is in doubt.
    """

    labels: Positions
    log_odds: float
    resolution: float
    is_spatial: bool
    is_clear: bool
    may_hide_more: bool


class LikelihoodSearch:
    """The search on a graph without self-loops or isolated nodes, whose weights count edges."""

    def __init__(
        self, graph: LocalBackend, components: Positions, start: Positions | None = None
    ) -> None:
        self._graph, self._model, self._seeds = graph, LfrModel(graph), SeedStream(0)
        self._undivided = self._model.fit(components)
        self._modularity = Level(graph, Modularity(graph.degrees))
        self._order = NodeOrder.shuffled(graph, seed=0)
        self._is_warm = start is not None
        if start is None:
            start = fine_start(graph, self._order, self._seeds.draw())
        self._first = self._model.fit(start)

    def run(self, seed: int, *, is_thorough: bool) -> Candidate | None:
        """Return the best division, or None if none beats the components.

        Unless the search ``is_thorough``, it gives up if its first start shows nothing.
        """
        best = None
        for best in self._improving_fits(is_thorough):
            if self._is_spatial(best):
                return self._as_candidate(best, is_spatial=True)
            if self._is_clear(best):
                return self._as_candidate(self._prefer_warm_start(best), is_clear=True)
        if best is None:
            return None
        annealed = self._polish(self._model.fit(self._heat_bath(best, HEAT_BATH_SWEEPS, seed)))
        best = max(best, annealed, key=self._log_odds)
        return self._as_candidate(self._prefer_warm_start(best))

    def evaluate(self, labels: Positions) -> Candidate:
        """Score communities that were found or changed elsewhere."""
        return self._as_candidate(self._model.fit(labels))

    def _prefer_warm_start(self, fit: Fit) -> Fit:
        """Keep a warm start's communities, unless a fit gains what naming its changes costs."""
        if not self._is_warm:
            return fit
        kept = self._move_nodes(self._first)
        overlaps = overlap_sizes(kept.labels, fit.labels)
        n_changed = 0
        for each in kept, fit:  # the nodes that are split off, and those that are merged in
            largest = np.zeros(each.n_labels, np.int64)
            np.maximum.at(largest, each.labels, overlaps)
            n_changed += len(overlaps) - int(largest.sum())
        price = n_changed * math.log(max(kept.n_labels, 2))
        return kept if self._is_divided(kept) and fit.score - kept.score < price else fit

    def find_weak_communities(self, parts: Positions) -> Candidate:
        """Return a guess at communities that lie within some parts, but are not worth their price.

        Merges would undo them, while a long heat bath lets the true ones grow. It ends before one
        community begins to swallow the rest.
        """
        # The resolution rises from that which amounts to 1 inside each part.
        resolution = 1 / Modularity(self._graph.degrees).expected_share(parts, self._graph.volume)
        for _ in range(RESOLUTION_STEPS):
            level = self._modularity.with_resolution(resolution)
            fit = self._model.fit(run_leiden(level, None, self._seeds).labels)
            resolution = self._resolution(fit)
        if self._is_spatial(fit):
            return self._as_candidate(fit, is_spatial=True)
        max_share = max(GIANT_SHARE, MAX_WEAK_GROWTH * self._giant_share(fit))
        for _ in range(WEAK_ROUNDS):
            heated = self._model.fit(self._heat_bath(fit, WEAK_SWEEPS, self._seeds.draw()))
            if self._giant_share(heated) > max_share:
                return self._as_candidate(fit)
            fit = heated
        moved = self._move_nodes(fit)
        return self._as_candidate(fit if self._giant_share(moved) > max_share else moved)

    def _as_candidate(
        self, fit: Fit, *, is_spatial: bool = False, is_clear: bool = False
    ) -> Candidate:
        connected, _ = self._graph.split_into_components(fit.labels)
        if np.count_nonzero(connected == self._graph.singletons()) > fit.n_labels:
            fit = self._model.fit(connected)
        log_odds, resolution = self._log_odds(fit), self._resolution(fit)
        has_giant = self._giant_share(fit) > MAX_UNDIVIDED_SHARE
        may_hide_more = has_giant or fit.mixing < MIN_BACKGROUND_MIXING
        if may_hide_more and is_spatial:  # merging may have made sound communities look so
            may_hide_more = self._first.score > 0 and not self._is_spatial(self._first)
        return Candidate(fit.labels, log_odds, resolution, is_spatial, is_clear, may_hide_more)

    def _improving_fits(self, is_thorough: bool) -> Iterator[Fit]:
        """Yield ever better divisions, the cheapest first."""
        best = self._polish(self._first)
        # Polishing merges too much from a poor start, and cannot split what a warm start joins.
        if self._is_divided(self._first) and not self._is_warm:
            yield best

        if is_thorough:
            for resolution in 1.0, self._resolution(self._first), *LOW_RESOLUTIONS:
                if self._is_divided(best):
                    break
                best = self._polished_leiden(resolution, None)
        if not self._is_divided(best):
            return

        for n_done in range(MAX_RESTARTS):
            self._graph.runner.report("restarting", n_done, MAX_RESTARTS)
            found = self._restart(best)
            has_gained = found.score - best.score > MIN_RESTART_GAIN * self._log_odds(best)
            best = max(best, found, key=self._log_odds)
            yield best
            if not has_gained:
                return

    def _restart(self, fit: Fit) -> Fit:
        """Run Leiden at the resolution that a fit implies, whose refinement can split."""
        resolution = self._resolution(fit)
        if self._giant_share(fit) > GIANT_SHARE:
            return self._polished_leiden(max(GIANT_RESOLUTION_FACTOR * resolution, 1), None)
        return self._polished_leiden(resolution, fit.labels)

    def _polished_leiden(self, resolution: float, start: Positions | None) -> Fit:
        level = self._modularity.with_resolution(resolution)
        return self._polish(self._model.fit(run_leiden(level, start, self._seeds).labels))

    def _polish(self, fit: Fit) -> Fit:
        """Move nodes, merge communities, and move nodes again."""
        fit = self._move_nodes(fit)
        communities = self._level(fit).aggregate(fit.labels, fit.n_labels)
        merged = run_cycle(communities, None, self._seeds, LOUVAIN, depth=1)
        if not merged.aggregations:
            return fit
        return self._move_nodes(self._model.fit(merged.labels.take(fit.labels)))

    def _move_nodes(self, fit: Fit) -> Fit:
        moved = self._level(fit).move_nodes(fit.labels, self._order, self._seeds.draw())
        return fit if np.array_equal(moved, fit.labels) else self._model.fit(moved)

    def _heat_bath(self, fit: Fit, n_sweeps: int, seed: int) -> Positions:
        """Let each node draw a neighboring label, with odds exp(gain / temperature)."""
        bounds, nodes = self._order
        make_mover = self._model.objective(fit).mover(nodes, seed, temperature=TEMPERATURE)
        moving = LocalMoving(self._graph, make_mover, fit.labels, Schedule(bounds, seed))
        return moving.until_mostly_stable(n_sweeps, CLEAR_RATIO)

    def _level(self, fit: Fit) -> Level[LocalBackend]:
        return Level(self._graph, self._model.objective(fit))

    def _log_odds(self, fit: Fit) -> float:
        """Return S less that of the components, rounded so that equal partitions tie."""
        return round(fit.score - self._undivided.score, 5)

    def _is_divided(self, fit: Fit) -> bool:
        return self._log_odds(fit) > MIN_LOG_ODDS

    def _giant_share(self, fit: Fit) -> float:
        return float(np.bincount(fit.labels, self._graph.degrees).max()) / self._graph.volume

    def _is_spatial(self, fit: Fit) -> bool:
        return are_spatial(self._graph, fit.labels, fit.n_labels)

    def _is_clear(self, fit: Fit) -> bool:
        """Tell whether hardly a node is in doubt about its community."""
        return bool(np.mean(self._heat_bath(fit, 1, seed=0) == fit.labels) > CLEAR_RATIO)

    def _resolution(self, fit: Fit) -> float:
        """Return the resolution at which modularity best fits a partition (Newman 2016).

        It is the logarithmic mean of the rates of edges inside and between the communities, or 1
        unless the first is the higher and the second above 0.
        """
        graph = self._graph
        between = fit.total_cut / graph.volume
        expected_inside = Modularity(graph.degrees).expected_share(fit.labels, graph.volume)
        if between < 1e-12 or expected_inside >= 1 - between - 1e-9:
            return 1.0
        inner, outer = (1 - between) / expected_inside, between / (1 - expected_inside)
        return float(np.float32((inner - outer) / math.log(inner / outer)))  # no rounding noise
