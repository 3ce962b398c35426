"""Sweeps over shards, with the kernels and the sub-rounds that threads use.

A sweep is one graph of tasks. Each task names the labels that it starts from as a base and a
history of changes, so it can be repeated anywhere. To save building a mover each time, a worker
keeps those that it has used, and shows each only the changes that it has not seen.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from dask.task_spec import TaskRef

from cdcore._csr import Csr
from cdcore._kernels.moves import MOVE
from cdcore._runner import Runner
from cdcore._types import Marks, Positions, Reals
from cdcore.algorithms._schedule import Rule, Schedule, Sweeps, start_sweeps
from cdcore.distributed._shard import Shard
from cdcore.distributed._sharded import Sharded

STALE = 1 / 16  # of the labels; once more differ from the base, it is sent anew


class Change(NamedTuple):
    """Nodes and their new labels, what they gained, and one bit for each node that is now due."""

    nodes: Positions
    labels: Positions
    gain: int
    due: Marks


@start_sweeps.register(Sharded)
class ShardSweeps(Sweeps):
    """The caller's side: it plans the tasks of a sweep, and follows their changes."""

    def __init__(
        self,
        graph: Sharded,
        rule: Rule,
        labels: Positions,
        schedule: Schedule,
        runner: Runner,
        due: Marks | None = None,
    ) -> None:
        super().__init__(graph, schedule, runner, due)
        self._cluster, self._parts, self._labels = graph.cluster, graph.parts, labels.copy()
        (self._movers,) = self._cluster.start(
            [self._cluster.share(Movers(rule, graph.loops, graph.degrees))]
        )
        self._send_base()

    @property
    def labels(self) -> Positions:
        """The labels after the last sweep."""
        return self._labels

    def _sweep_in_place(self, wake: bool) -> int:
        history = self._begin()
        for home, part in enumerate(self._parts):
            bounds = self._bounds[(part.low <= self._bounds) & (self._bounds <= part.high)]
            history.append(self._plan(_visit, home, bounds, wake, history))
        return self._follow(history[1:])

    def _sweep_in_sub_rounds(self, hands: list[Positions], wake: bool) -> int:
        history = self._begin()
        for hand in hands:
            proposals = []
            for home, part in enumerate(self._parts):
                if len(blocks := hand[(part.low <= hand[:, 0]) & (hand[:, 0] < part.high)]):
                    proposals.append(self._plan(_propose, home, blocks, wake, history))
            history.append(self._cluster.plan(_combine, hand, history[-1], *proposals))
        return self._follow(history[1:])

    def _send_base(self) -> None:
        self._base_labels = self._labels.copy()
        (self._base,) = self._cluster.start([self._cluster.share(self._base_labels)])

    def _begin(self) -> list[TaskRef]:
        differs = self._labels != self._base_labels
        if np.count_nonzero(differs) > STALE * len(differs):
            self._send_base()
            differs.fill(False)
        nodes = np.flatnonzero(differs).astype(np.int32)
        return [self._cluster.share(Change(nodes, self._labels[nodes], 0, np.packbits(self.due)))]

    def _plan(
        self, kernel: Any, home: int, blocks: Positions, wake: bool, history: list[TaskRef]
    ) -> TaskRef:
        common = self._movers, self._parts[home].shard, self._base, self.count
        return self._cluster.plan(kernel, *common, blocks, wake, *history, home=home)

    def _follow(self, tasks: list[TaskRef]) -> int:
        changes: list[Change] = self._cluster.fetch(tasks)
        for change in changes:
            self._labels[change.nodes] = change.labels
        self.due = np.unpackbits(changes[-1].due, count=len(self.due))
        self.gain = sum(change.gain for change in changes)
        return sum(len(change.nodes) for change in changes)


# What follows runs on the workers.


class Replica:
    """A mover, and how far it has followed the history of which sweep."""

    def __init__(self, movers: Movers, shard: Shard, labels: Positions) -> None:
        offsets = np.zeros(len(labels) + 1, np.int64)
        self.graph = Csr(offsets, shard.neighbors, shard.weights, movers.loops, movers.degrees)
        self.mover = movers.rule(self.graph, labels)
        self.sweep, self.n_seen = -1, 0

    def prepare(
        self, shard: Shard, base: Positions, sweep: int, history: tuple[Change, ...]
    ) -> None:
        """Turn to a shard's rows, and to the labels at the end of a history."""
        graph, low = self.graph, int(shard.nodes[0])
        graph.offsets[low : low + len(shard.offsets)] = shard.offsets  # no other row is read
        graph.neighbors, graph.weights = shard.neighbors, shard.weights
        self.mover.read_from(graph)
        self.mover.gain = 0
        if sweep != self.sweep or self.n_seen > len(history):
            nodes = np.flatnonzero(self.mover.labels != base)
            self._apply(nodes, base[nodes])
            self.n_seen = 0
        for change in history[self.n_seen :]:
            self._apply(change.nodes, change.labels)
        self.sweep, self.n_seen = sweep, len(history)

    def _apply(self, nodes: Any, labels: Positions) -> None:
        moves = np.zeros(len(nodes), MOVE)
        moves["node"], moves["label"] = nodes, labels
        self.mover.apply(moves)


class Movers:
    """What a mover is made from, and the idle replicas in one process. They go when this does."""

    def __init__(self, rule: Rule, loops: Reals | None, degrees: Reals) -> None:
        self.rule, self.loops, self.degrees = rule, loops, degrees
        self._idle: list[Replica] = []

    def borrow(self, shard: Shard, base: Positions) -> Replica:
        """Return a replica that no other thread has."""
        try:
            return self._idle.pop()
        except IndexError:
            return Replica(self, shard, base)

    def put_back(self, replica: Replica) -> None:
        """Keep a replica for the next task, but not its shard, which Dask may want to spill."""
        replica.graph.neighbors, replica.graph.weights = np.empty(0, np.int32), None
        self._idle.append(replica)

    def __reduce__(self) -> tuple[Any, ...]:
        return Movers, (self.rule, self.loops, self.degrees)

    def __sizeof__(self) -> int:
        return 2 * self.degrees.nbytes


def _visit(
    movers: Movers,
    shard: Shard,
    base: Positions,
    sweep: int,
    bounds: Positions,
    wake: bool,
    *history: Change,
) -> Change:
    """Update a shard's blocks in place."""
    replica, due = movers.borrow(shard, base), np.unpackbits(history[-1].due)
    replica.prepare(shard, base, sweep, history)
    own = replica.mover.labels[bounds[0] : bounds[-1]]
    before = own.copy()
    replica.mover.visit(bounds, sweep, due, wake)
    moved = own != before
    change = Change(shard.nodes[moved], own[moved], replica.mover.gain, np.packbits(due))
    replica.n_seen += 1  # its own change is the next in the history
    movers.put_back(replica)
    return change


def _propose(
    movers: Movers,
    shard: Shard,
    base: Positions,
    sweep: int,
    blocks: Positions,
    wake: bool,
    *history: Change,
) -> Change:
    """Return the moves of a shard's blocks in a sub-round. Only the nodes they woke are due."""
    replica, due = movers.borrow(shard, base), np.unpackbits(history[-1].due)
    replica.prepare(shard, base, sweep, history)
    woken = np.zeros(len(due), np.uint8)
    moves = replica.mover.propose(blocks, sweep, due, woken if wake else None)
    change = Change(
        moves["node"].copy(), moves["label"].copy(), replica.mover.gain, np.packbits(woken)
    )
    movers.put_back(replica)
    return change


def _combine(hand: Positions, before: Change, *proposals: Change) -> Change:
    """End a sub-round."""
    due = np.unpackbits(before.due)
    for start, stop in hand.tolist():
        due[start:stop] = False
    nodes, labels, gains, woken = zip(*proposals, strict=True)
    bits = np.bitwise_or.reduce([np.packbits(due), *woken])
    return Change(np.concatenate(nodes), np.concatenate(labels), sum(gains), bits)
