"""Repeated sweeps over an active set, and the rules that end them."""

import numpy as np

from cdcore._core.backend import Backend, MoverFactory, SweepResult
from cdcore._kernels.sweep import GAIN_UNIT
from cdcore._utils.types import Marks, Positions
from cdcore.algorithms.local_moving.schedule import Schedule

MAX_SWEEPS = 1000
MAX_FULL_SWEEPS = 16  # by then only boundaries still shift, as along a path


class LocalMoving:
    """One phase of moving nodes, from some labels. Each ``until_`` method returns the new labels.

    The first sweep visits the ``active`` nodes, for labels that have mostly settled, or else all.
    """

    def __init__(
        self,
        graph: Backend,
        make_mover: MoverFactory,
        labels: Positions,
        schedule: Schedule,
        active: Marks | None = None,
    ) -> None:
        self._sweeper = graph.sweeper(make_mover, labels)
        self._graph, self._schedule = graph, schedule
        self._is_cold_start, self._is_parallel = active is None, schedule.is_parallel
        self._n_sweeps = 0
        self._active = np.empty(graph.n_nodes, np.uint8)
        self._active[:] = True if active is None else active

    def until_inactive(self, max_sweeps: int = MAX_SWEEPS, min_gain: float = 0) -> Positions:
        """Revisit the nodes whose neighbors moved, until the active set is empty.

        Under an objective, a sweep that gains less than ``min_gain`` of the weight is the last.
        """
        if self._n_sweeps == 0 and self._is_cold_start and self._is_parallel:
            # Nearly every node moves at first, and on a large graph each flag misses the cache.
            self._sweep(activate=False)
            self._active.fill(True)
        while self._n_sweeps < max_sweeps:
            n_moves, gain = self._sweep(activate=True)
            if n_moves == 0 or gain < min_gain * GAIN_UNIT:
                break
        return self._sweeper.labels

    def until_local_optimum(self) -> Positions:
        """Sweep until no node can gain by a move.

        Under a null model a move changes the scores of distant nodes too, so an empty active set
        is confirmed by a sweep over all nodes, or all on a boundary.
        """
        while self._n_sweeps < MAX_SWEEPS:
            if self._n_sweeps > MAX_FULL_SWEEPS:
                self._active = self._graph.boundary(self._sweeper.labels)
            else:
                self._active.fill(True)
            n_moves, _ = self._sweep(activate=True)
            if n_moves == 0:
                break
            self.until_inactive()
        return self._sweeper.labels

    def until_mostly_stable(
        self, max_sweeps: int, stable_ratio: float, *, use_active_set: bool = False
    ) -> Positions:
        """Visit every node, or the active set, until more than a share of all keep their label.

        A node without neighbors cannot move, and is not counted.
        """
        offsets = self._graph.offsets
        n_nodes = int(np.count_nonzero(offsets[1:] - offsets[:-1]))
        while self._n_sweeps < max_sweeps:
            # From singletons nearly every node moves, so the second sweep visits all of them too.
            activate = use_active_set and not (self._is_cold_start and self._n_sweeps == 0)
            n_moves, _ = self._sweep(activate=activate)
            if not activate:
                self._active.fill(True)
            if n_moves == 0 or n_nodes - n_moves > stable_ratio * n_nodes:
                break
        return self._sweeper.labels

    def _sweep(self, *, activate: bool) -> SweepResult:
        schedule, number, active = self._schedule, self._n_sweeps, self._active
        if self._is_parallel and schedule.has_parallel_work(self._graph, number, active):
            sub_rounds = schedule.sub_rounds(self._graph, number)
            result = self._sweeper.sweep_in_sub_rounds(sub_rounds, number, active, activate)
        else:
            result = self._sweeper.sweep_in_place(schedule.bounds, number, active, activate)
        self._n_sweeps += 1
        self._graph.runner.report("moving nodes", self._n_sweeps)
        return result
