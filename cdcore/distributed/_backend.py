"""The backend for a graph on a cluster: each step is a set of tasks on the shards."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from dask.task_spec import TaskRef
from dask.utils import format_bytes

from cdcore._core.backend import Backend, MoverFactory, Refiner, Sweeper
from cdcore._core.csr import Csr, select_nodes
from cdcore._core.local_backend import LocalBackend
from cdcore._kernels import cuts
from cdcore._kernels.components import label_components
from cdcore._utils.runner import CALLING_THREAD, Runner
from cdcore._utils.types import Flags, Integers, Marks, Positions, Reals
from cdcore.distributed._aggregation import aggregate
from cdcore.distributed._cluster import Cluster
from cdcore.distributed._density import with_density_weights
from cdcore.distributed._refinement import refine
from cdcore.distributed._shard import Shard, stack
from cdcore.distributed._sharded import (
    ShardedCsr,
    ShardRef,
    align_to_blocks,
    map_shards,
    measure_rows,
)
from cdcore.distributed._sweeps import ShardSweeper

BYTES_PER_ARC = 64  # to merge an aggregate graph's nodes, with room for what Dask is slow to spill


class Forest(NamedTuple):
    """The components that some shards have shown, and each shard's part of the total cut.

    The parts are added exactly at the end, so the sum does not depend on which worker had which.
    """

    roots: Positions
    cuts: tuple[float, ...]


class ShardedBackend(Backend):
    """A `ShardedCsr` and the tasks of one call. No result depends on the workers."""

    __slots__ = ("_cluster", "_csr")

    def __init__(self, csr: ShardedCsr, cluster: Cluster, runner: Runner) -> None:
        super().__init__(csr, runner)
        self._csr, self._cluster = csr, cluster

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self._cluster.close()
        super().__exit__(kind, *details)

    def sweeper(self, make_mover: MoverFactory, labels: Positions) -> Sweeper:
        return ShardSweeper(self._cluster, self._csr, make_mover, labels)

    def refine(
        self, refiner: Refiner, labels: Positions, n_labels: int, order: Positions
    ) -> Positions:
        self.runner.report("refining", 0, 1)
        return refine(self._cluster, self._csr, refiner, labels, n_labels, order)

    def aggregate(self, labels: Positions, n_labels: int) -> ShardedBackend:
        self.runner.report("aggregating", 0, 1)
        return self.with_csr(aggregate(self._cluster, self._csr, labels, n_labels))

    def cut_weights(self, labels: Positions, n_labels: int) -> Reals:
        found = self._fetch_from_shards(_cut_weights, labels, n_labels)
        cut_labels, weights = map(np.concatenate, zip(*found, strict=True))
        return np.bincount(cut_labels, weights, n_labels).astype(np.float64)

    def total_cut(self, labels: Positions) -> float:
        return float(sum(self._fetch_from_shards(_total_cut, labels)))

    def cut_within_groups(self, labels: Positions, parents: list[Positions]) -> Reals:
        total: Reals = np.sum(self._fetch_from_shards(_cut_within_groups, labels, *parents), axis=0)
        return total

    def boundary(self, labels: Positions, candidates: Marks | None = None) -> Marks:
        return np.concatenate(self._fetch_from_shards(_boundary, labels, candidates))

    def split_into_components(self, labels: Positions) -> tuple[Positions, float]:
        cluster, parts, shared = self._cluster, self._csr.parts, self._cluster.share(labels)
        # Each worker carries one union-find through all its shards, and those are then merged.
        by_worker: dict[str, TaskRef] = {}
        for home, worker in enumerate(cluster.addresses(range(len(parts)))):
            arguments = parts[home].shard, shared, by_worker.get(worker)
            by_worker[worker] = cluster.plan(_unite, *arguments, home=home)
        forests = list(by_worker.values())
        while len(forests) > 1:
            forests = [*forests[2:], cluster.plan(_merge_forests, shared, *forests[:2])]
        forest: Forest = cluster.fetch(forests)[0]
        return forest.roots, math.fsum(forest.cuts)

    def with_density_weights(self) -> ShardedBackend:
        return self.with_csr(with_density_weights(self._cluster, self._csr, self.runner))

    def without_loops(self) -> ShardedBackend:
        if self.loops is None:
            return self
        _, degrees = measure_rows(self._cluster, self._csr.parts)
        return self.with_csr(ShardedCsr(self._csr.parts, self.offsets, None, degrees))

    def keep_nodes(self, kept: Flags) -> ShardedBackend:
        cluster, (nodes, new_positions) = self._cluster, select_nodes(self, kept)
        shards = map_shards(cluster, self._csr.parts, _keep_nodes, cluster.share(new_positions))
        parts = [
            ShardRef(shard, new_positions.item(part.low), new_positions.item(part.high))
            for shard, part in zip(shards, self._csr.parts, strict=True)
        ]
        csr = ShardedCsr(parts, nodes.offsets, nodes.loops, nodes.degrees)
        return self.with_csr(align_to_blocks(cluster, csr, len(parts)))

    def run_locally[Result](self, call: Callable[[Csr, Runner], Result]) -> Result:
        cluster, parts = self._cluster, self._csr.parts
        if len(parts) > 1:
            self._check_memory_limit()
        self.runner.report("finishing on one worker", 0, 1)
        # As a task of its own, so that the worker may drop the parts before the call.
        rows = cluster.plan(stack, *(part.shard for part in parts), home=0)
        task = cluster.plan(_run_on_whole_graph, call, rows, self.loops, self.degrees, home=0)
        result: Result = cluster.fetch([task])[0]
        return result

    def delegate[Result](self, call: Callable[[Backend], Result]) -> Result:
        if len(self._csr.parts) > 1:
            return call(self)
        return self.run_locally(partial(_call_with_local_backend, call))

    def with_csr(self, csr: ShardedCsr) -> ShardedBackend:
        """Return the backend of another graph, in the same call."""
        return ShardedBackend(csr, self._cluster, self.runner)

    def _fetch_from_shards(self, function: Callable[..., Any], *arguments: Any) -> list[Any]:
        shared = [self._cluster.share(argument) for argument in arguments]
        return self._cluster.fetch(map_shards(self._cluster, self._csr.parts, function, *shared))

    def _check_memory_limit(self) -> None:
        """Dask would let a graph that is too large end one worker after another."""
        (address,) = self._cluster.addresses([0])
        worker = self._cluster.client.scheduler_info(n_workers=-1)["workers"].get(address, {})
        need, limit = BYTES_PER_ARC * self.n_arcs, worker.get("memory_limit")
        if limit and need > limit:
            raise MemoryError(
                f"one worker must hold {self.n_arcs // 2:,} edges between communities, which takes "
                f"{format_bytes(need)}, but its memory limit is {format_bytes(limit)}"
            )


# What follows runs on the workers.


def _run_on_whole_graph[Result](
    call: Callable[[Csr, Runner], Result], rows: Shard, loops: Reals | None, degrees: Reals
) -> Result:
    with Runner() as runner:
        return call(Csr(rows.offsets, rows.neighbors, rows.weights, loops, degrees), runner)


def _call_with_local_backend[Result](
    call: Callable[[Backend], Result], csr: Csr, runner: Runner
) -> Result:
    return call(LocalBackend(csr, runner))


def _cut_weights(shard: Shard, labels: Positions, n_labels: int) -> tuple[Integers, Reals]:
    weights = cuts.cut_weights(shard.as_graph(len(labels)), labels, n_labels)
    cut_labels = np.flatnonzero(weights)
    return cut_labels, weights[cut_labels]


def _total_cut(shard: Shard, labels: Positions) -> float:
    return cuts.total_cut(shard.as_graph(len(labels)), labels, CALLING_THREAD)


def _cut_within_groups(shard: Shard, labels: Positions, *parents: Positions) -> Reals:
    return cuts.cut_within_groups(
        shard.as_graph(len(labels)), labels, list(parents), CALLING_THREAD
    )


def _boundary(shard: Shard, labels: Positions, candidates: Marks | None) -> Marks:
    return cuts.find_boundary(shard.as_graph(len(labels)), labels, candidates, CALLING_THREAD).take(
        shard.nodes
    )


def _keep_nodes(shard: Shard, new_positions: Positions) -> Shard:
    kept = new_positions[shard.nodes + 1] > new_positions[shard.nodes]
    nodes, offsets = new_positions[shard.nodes[kept]], shard.offsets[np.append(kept, True)]
    return Shard(nodes, offsets, new_positions.take(shard.neighbors), shard.weights)


def _unite(shard: Shard, labels: Positions, before: Forest | None) -> Forest:
    known, earlier_cuts = before or (None, ())
    roots, cut = label_components(shard.as_graph(len(labels)), labels, CALLING_THREAD, known)
    return Forest(roots, (*earlier_cuts, cut))


def _merge_forests(labels: Positions, one: Forest, other: Forest) -> Forest:
    """Merge two union-finds, by reading one as a graph with an arc from each node to its root."""
    nodes = np.arange(len(labels), dtype=np.int32)
    merged = _unite(Shard(nodes, np.arange(len(nodes) + 1), one.roots, None), labels, other)
    return Forest(merged.roots, one.cuts + other.cuts)
