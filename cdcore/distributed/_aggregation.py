"""Aggregation on shards: each aggregates its own rows, and the partial rows are added up."""

import numpy as np

from cdcore._kernels import aggregate as kernels
from cdcore._utils.runner import CALLING_THREAD
from cdcore._utils.types import Positions
from cdcore.distributed._cluster import Cluster
from cdcore.distributed._shard import Shard, stack
from cdcore.distributed._sharded import (
    ShardedCsr,
    ShardRef,
    align_to_blocks,
    count_aggregate_shards,
    map_shards,
    measure_rows,
    ranges_of,
    repartition,
)


def aggregate(cluster: Cluster, graph: ShardedCsr, labels: Positions, n_labels: int) -> ShardedCsr:
    """Return the graph with a node for each label."""
    tasks = map_shards(cluster, graph.parts, _aggregate_shard, cluster.share(labels), n_labels)
    partials = [ShardRef(each, 0, n_labels) for each in cluster.start(tasks)]
    sizes = cluster.fetch(map_shards(cluster, partials, _row_lengths))
    nodes, lengths = map(np.concatenate, zip(*sizes, strict=True))
    work = 1 + np.bincount(nodes, lengths, n_labels).astype(np.int64)

    ranges = ranges_of(work, count_aggregate_shards(int(work.sum()), n_labels))
    parts = repartition(cluster, partials, ranges, _add_partial_rows, n_labels)
    del partials  # so that the workers can drop them

    offsets, cut_weights = measure_rows(cluster, parts)
    degrees = np.bincount(labels, graph.degrees, n_labels).astype(np.float64)
    coarse = ShardedCsr(parts, offsets, np.maximum((degrees - cut_weights) / 2, 0), degrees)
    if len(parts) == 1:
        return coarse
    return align_to_blocks(cluster, coarse, count_aggregate_shards(coarse.work, n_labels))


# What follows runs on the workers.


def _row_lengths(shard: Shard) -> tuple[Positions, Positions]:
    return shard.nodes, shard.lengths


def _aggregate_shard(shard: Shard, labels: Positions, n_labels: int) -> Shard:
    return _aggregate_rows(shard, labels.take(shard.nodes), labels, n_labels)


def _add_partial_rows(n_labels: int, *partials: Shard) -> Shard:
    rows = stack(*partials)
    return _aggregate_rows(rows, rows.nodes, np.arange(n_labels, dtype=np.int32), n_labels)


def _aggregate_rows(shard: Shard, row_labels: Positions, labels: Positions, n_labels: int) -> Shard:
    """Return a row for each label that some rows have, to the labels of their neighbors."""
    rows = shard.as_rows()
    offsets, neighbors, weights, _, _ = kernels.aggregate(
        rows, labels, n_labels, CALLING_THREAD, row_labels
    )
    is_present = np.bincount(row_labels, minlength=n_labels) > 0
    present = np.flatnonzero(is_present).astype(np.int32)
    return Shard(present, offsets[np.append(is_present, True)], neighbors, weights)
