"""The order of updates, which depends on the graph and the seed and never on the threads.

While little work is due, nodes update in place, one by one. Otherwise a sweep deals blocks of
consecutive nodes into sub-rounds. A block sees its own moves, and every other block as it stood
when the sub-round began; dealing anew for each sweep breaks oscillations.

Each thread has its own copy of the labels. It makes a block's moves there, records them and undoes
them, and applies the whole sub-round's record before its next block. So the inner loop is the same
in both modes, and no thread reads what another writes.
"""

from itertools import pairwise
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from cdcore._csr import Csr
from cdcore._kernels.moves import GAIN_UNIT, Mover
from cdcore._kernels.ordering import hash_blocks
from cdcore._runner import MIN_TASK, Runner, cut_evenly
from cdcore._types import Positions

Rule = TypeVar("Rule", bound=Mover)

# Work is arcs plus nodes. Changing any of these constants changes results on large graphs.
THRESHOLD = 1 << 19
BLOCK_WORK = 1 << 14
SUB_ROUNDS = 8
MAX_DEALT_SWEEPS = 100  # simultaneous moves may lose; moves in place always gain, so they end
BLOCKS_PER_CALL = 128  # in place, so that Ctrl-C is heard

MAX_SWEEPS = 1000


def work_of(graph: Csr) -> int:
    """Return the work of visiting every node once."""
    return len(graph.neighbors) + graph.n_nodes


def block_bounds(graph: Csr) -> Positions:
    """Return the first node of each block, and the number of nodes. A small graph is one block."""
    if work_of(graph) < THRESHOLD:
        return np.array((0, graph.n_nodes), np.int32)
    work_before = graph.offsets + np.arange(graph.n_nodes + 1)
    return cut_evenly(work_before, work_of(graph) // BLOCK_WORK).astype(np.int32)


def sub_rounds(n_blocks: int, seed: int, sweep: int) -> list[NDArray[np.intp]]:
    """Deal the blocks for one sweep."""
    deck = hash_blocks(n_blocks, seed, sweep).argsort()
    return [np.sort(deck[first::SUB_ROUNDS]) for first in range(min(SUB_ROUNDS, n_blocks))]


class _Replica:
    """One thread's labels, the moves that they have yet to see, and the nodes that it woke."""

    def __init__(self, mover: Mover) -> None:
        self.mover = mover
        self.unseen: list[NDArray[Any]] = []
        self.woken = np.zeros(len(mover.labels), np.uint8)

    def catch_up(self) -> Mover:
        for moves in self.unseen:
            self.mover.apply(moves)
        self.unseen.clear()
        return self.mover


class Sweeps(Generic[Rule]):
    """Repeated sweeps of a mover's rule over its graph.

    ``due`` flags the nodes that the next sweep visits: at first those given, for labels that have
    mostly settled, or else all.
    """

    def __init__(
        self,
        mover: Rule,
        bounds: Positions,
        seed: int,
        runner: Runner,
        due: NDArray[np.uint8] | None = None,
    ) -> None:
        self.mover = mover
        self._graph = mover.graph
        self._bounds = bounds
        self._seed = seed
        self._runner = runner
        self._replicas: list[_Replica] = []
        self._ranges = [(0, self._graph.n_nodes)] if self._graph.n_nodes else []
        if len(bounds) > 2:
            self._ranges = list(pairwise([*bounds[:-1:BLOCKS_PER_CALL], bounds[-1]]))
        self.count = self._gain = 0
        self._is_cold = due is None
        self.due = np.empty(self._graph.n_nodes, np.uint8)
        self.due[:] = True if due is None else due

    @property
    def labels(self) -> Positions:
        """The labels after the last sweep."""
        return (self._replicas[0].catch_up() if self._replicas else self.mover).labels

    def until_quiet(self, max_sweeps: int = MAX_SWEEPS, least_gain: float = 0) -> Positions:
        """Revisit the nodes with a changed neighbour until there are none; return the labels.

        Under a null model, a sweep that gains less than ``least_gain`` of the weight is the last.
        """
        if not self.count and self._is_cold and len(self._bounds) > 2:
            # Nearly every node moves at first, and on a large graph each flag misses the cache.
            self._sweep(wake=False)
            self.due.fill(True)
        while self.count < max_sweeps and self._sweep(wake=True):
            if self._gain < least_gain * GAIN_UNIT:
                break
        return self.labels

    def until_stable(self) -> Positions:
        """Sweep until no node can gain, and return the labels.

        Under a null model a move changes the scores of distant nodes too, so quiet is confirmed
        by a sweep over all of them.
        """
        while self.count < MAX_SWEEPS:
            self.due.fill(True)
            if not self._sweep(wake=True):
                break
            self.until_quiet()
        return self.labels

    def until_mostly_stable(self, max_sweeps: int, stable_ratio: float) -> Positions:
        """Visit every node until more than a share of them keep their label; return the labels."""
        n_nodes = self._graph.n_nodes
        while self.count < max_sweeps:
            self.due.fill(True)
            moved = self._sweep(wake=False)
            if not moved or n_nodes - moved > stable_ratio * n_nodes:
                break
        return self.labels

    def _sweep(self, *, wake: bool) -> int:
        if len(self._bounds) > 2 and self.count < MAX_DEALT_SWEEPS and self._much_is_due():
            moved = self._sweep_in_sub_rounds(wake)
        else:
            moved = self._sweep_in_place(wake)
        self._gain, self.mover.gain = self.mover.gain, 0
        for replica in self._replicas[1:]:
            self._gain, replica.mover.gain = self._gain + replica.mover.gain, 0
        self.count += 1
        self._runner.report("moving nodes", self.count)
        return moved

    def _much_is_due(self) -> bool:
        n_due = int(np.count_nonzero(self.due))
        return n_due * work_of(self._graph) >= THRESHOLD * self._graph.n_nodes

    def _sweep_in_place(self, wake: bool) -> int:
        if self._replicas:
            self._replicas[0].catch_up()
            self._replicas = []
        moved = 0
        for start, stop in self._ranges:
            moved += self.mover.visit(start, stop, self.count, self.due, wake)
        return moved

    def _sweep_in_sub_rounds(self, wake: bool) -> int:
        blocks = np.column_stack((self._bounds[:-1], self._bounds[1:]))
        if not self._replicas:
            n_threads = min(self._runner.threads, -(-len(blocks) // SUB_ROUNDS))
            copies = [self.mover.copy() for _ in range(n_threads - 1)]
            self._replicas = [_Replica(mover) for mover in (self.mover, *copies)]

        def propose(replica: _Replica, task: Positions) -> NDArray[Any]:
            woken = replica.woken if wake else None
            return replica.catch_up().propose(task, self.count, self.due, woken)

        moved = 0
        for hand in sub_rounds(len(blocks), self._seed, self.count):
            n_tasks = max(len(self._replicas), len(hand) * BLOCK_WORK // MIN_TASK)
            tasks = [blocks[hand[first::n_tasks]] for first in range(min(n_tasks, len(hand)))]
            logs = self._runner.map(propose, self._replicas, tasks)
            moved += sum(map(len, logs))
            for replica in self._replicas:
                replica.unseen += logs
                if wake:
                    self.due |= replica.woken
                    replica.woken.fill(False)
        return moved
