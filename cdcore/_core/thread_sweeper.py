"""Sweeps on threads: how many the active set pays for, and whether they share one state."""

import numpy as np

from cdcore._core.backend import Sweeper, SweepResult
from cdcore._kernels.sweep import Mover
from cdcore._utils.runner import Runner
from cdcore._utils.types import Marks, Positions

SWEEP_TASK_WORK = 1 << 12
MIN_TASKS_PER_THREAD, MAX_TASKS_PER_THREAD = 2, 32  # in a sub-round
REPLICA_WORK = 4  # keeping one node of a replica up to date costs as much as so many arcs
MAX_CACHED_NODES = 1 << 19


class ThreadSweeper(Sweeper):
    """A mover, and the threads of the call."""

    def __init__(self, mover: Mover, runner: Runner) -> None:
        self._mover, self._runner = mover, runner

    @property
    def labels(self) -> Positions:
        return self._mover.labels

    def sweep_in_place(
        self, bounds: Positions, number: int, active: Marks, activate: bool
    ) -> SweepResult:
        return self._mover.sweep_in_place(bounds, number, active, activate)

    def sweep_in_sub_rounds(
        self, sub_rounds: Positions, number: int, active: Marks, activate: bool
    ) -> SweepResult:
        work = self._mover.graph.work * int(np.count_nonzero(active)) // len(active)
        team = self._runner.team(work)
        tasks_per_thread = work // (len(sub_rounds) * team.size * SWEEP_TASK_WORK)
        n_tasks = team.size * min(max(tasks_per_thread, MIN_TASKS_PER_THREAD), MAX_TASKS_PER_THREAD)
        return self._mover.sweep_in_sub_rounds(
            sub_rounds, number, active, activate, team, n_tasks, self._should_share(team.size)
        )

    def _should_share(self, n_threads: int) -> bool:
        """Tell whether replicas would cost more than they save, or outgrow the graph."""
        graph = self._mover.graph
        if n_threads > 1 and not self._mover.has_objective and graph.n_nodes > MAX_CACHED_NODES:
            return True  # label propagation then reads one large array at random, in place of two
        return n_threads > 2 and REPLICA_WORK * n_threads * graph.n_nodes > graph.work
