"""A + A^T of a directed graph on a cluster, with the weights and degrees that one machine has."""

from typing import Any, NamedTuple

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._core.kinds import DirectedDegrees, common_weight, directed_degrees
from cdcore._core.scaling import magnitude_range, rescale_keeping_signs, sum_rows, weight_range
from cdcore._kernels.build_csr import reverse_values
from cdcore._utils.types import Integers, Range, Reals
from cdcore.distributed._cluster import Cluster
from cdcore.distributed._shard import Shard
from cdcore.distributed._sharded import ShardedCsr, ShardRef, align_to_blocks, count_shards

type ArcRows = tuple[Shard, Reals]
"""Rows with the weight of each outgoing arc, and the weight of each one's reverse."""


class ArcReport(NamedTuple):
    """The number of arcs that leave a shard's nodes, and their lowest and highest weight."""

    n_arcs: int
    weights: tuple[float, float]


class DirectedShards(NamedTuple):
    """What a directed graph has beside its symmetrized shards. ``n_arcs`` leaves out self-loops."""

    csr: ShardedCsr
    degrees: DirectedDegrees
    n_arcs: int
    weight_range: tuple[float, float]


def add_transpose(
    cluster: Cluster,
    ranges: list[Range],
    arc_rows: list[Any],
    reports: list[ArcReport],
    offsets: Integers,
    loops: Reals | None,
) -> DirectedShards:
    """Add each arc to its reverse, given each shard's `ArcRows` and the graph's own self-loops."""
    extremes = np.array([x for each in reports if each.n_arcs for x in each.weights])
    limits = weight_range(extremes, loops)
    loops = rescale_keeping_signs(extremes, loops, limits)[1]
    tasks = [cluster.plan(_add, rows, limits, home=home) for home, rows in enumerate(arc_rows)]
    shards = cluster.start([cluster.pick(each, i) for i in (0, 1) for each in tasks])
    row_sums, sum_extremes = zip(*cluster.gather(shards[len(tasks) :]), strict=True)
    del shards[len(tasks) :]

    out_in = np.concatenate(row_sums)
    if loops is not None:
        out_in += loops[:, np.newaxis]
    unit = common_weight(np.concatenate(sum_extremes), loops)
    degrees, loops = directed_degrees(out_in, loops, limits, unit)
    if unit is not None:
        shards = cluster.start(
            cluster.plan(Shard.with_weights, shard, None, home=home)
            for home, shard in enumerate(shards)
        )
    parts = [ShardRef(shard, *own) for shard, own in zip(shards, ranges, strict=True)]
    csr = ShardedCsr(parts, offsets, loops, degrees.total())
    csr = align_to_blocks(cluster, csr, count_shards(csr.n_arcs, csr.n_nodes))
    return DirectedShards(csr, degrees, sum(each.n_arcs for each in reports), limits)


# What follows runs on the workers.


def take_arc_rows(data: GraphData, shard: Shard, own: Range) -> tuple[ArcRows, ArcReport]:
    """Return the directions of a shard's arcs, from the graph that it was taken from."""
    assert data.out_weights is not None
    arcs = slice(*data.offsets[list(own)])
    outgoing = data.out_weights[arcs].copy()
    incoming = reverse_values(data.offsets, data.neighbors, data.out_weights)[arcs].copy()
    report = ArcReport(int(np.count_nonzero(outgoing)), magnitude_range(outgoing, None))
    return (shard.with_weights(outgoing), incoming), report


def _add(rows: ArcRows, limits: tuple[float, float]) -> tuple[Shard, tuple[Reals, Reals]]:
    """Return the summed rows, their out- and in-degrees, and their extreme weights."""
    shard, incoming = rows
    assert shard.weights is not None
    directions = [rescale_keeping_signs(x, None, limits)[0] for x in (shard.weights, incoming)]
    sums = directions[0] + directions[1]
    out_in = np.column_stack([sum_rows(shard.offsets, each) for each in directions])
    extremes = np.array(weight_range(sums, None) if len(sums) else ())
    return shard.with_weights(sums), (out_in, extremes)
