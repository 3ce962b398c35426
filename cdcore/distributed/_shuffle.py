"""From batches of records to shards, in one shuffle.

Each record goes to the shards of both its ends, and each shard builds its rows as a single
machine would. What depends on all the edges is reconciled afterwards.
"""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from cdcore._core.building import check_sums
from cdcore._core.scaling import rescale, weight_range
from cdcore._inputs.checks import check_node_count
from cdcore._inputs.edges import Records
from cdcore._inputs.names import as_names, locate, sort_names
from cdcore._inputs.rules import Rules
from cdcore._inputs.spelling import check_spellings, check_types
from cdcore._kernels.scatter_edges import scatter_records
from cdcore._utils.runner import Runner
from cdcore._utils.types import Integers, Names, Positions, Range, Reals
from cdcore.distributed._cluster import Cluster
from cdcore.distributed._directed import (
    ArcReport,
    ArcRows,
    DirectedShards,
    add_transpose,
    take_arc_rows,
)
from cdcore.distributed._shard import Shard
from cdcore.distributed._sharded import (
    ShardedCsr,
    ShardRef,
    align_to_blocks,
    count_shards,
    measure_rows,
    ranges_of,
)
from cdcore.distributed._sources import Batch

FAN_IN = 8  # lists of names that one task merges

NameCounts = tuple[Names, Integers]
"""Sorted names, and how often each is an end of a record."""

EdgeArrays = tuple[Positions, Positions, Reals | None]


class Shuffled(NamedTuple):
    """A graph on the workers, and what its rows do not tell."""

    csr: ShardedCsr
    nodes: Names
    weight_range: tuple[float, float]  # the lowest and the highest, before any rescaling
    mirrored: bool
    symmetrized: bool
    n_repeats: int
    directed: DirectedShards | None = None


class ShardReport(NamedTuple):
    """What a shard found in its records."""

    loops: Reals
    n_records: int  # a record between two shards counts for its source
    mirrored: bool
    has_two_way: bool
    weights: tuple[float, float]
    arcs: ArcReport | None


def shuffle(cluster: Cluster, batches: list[Batch], rules: Rules, runner: Runner) -> Shuffled:
    """Build the graph of some batches, and empty the list, so that each can go once scattered."""
    runner.report("shuffling", 0, 1)
    batches[:] = [each for each in batches if each.n_nodes]
    is_weighted = any(each.is_weighted for each in batches)

    lists = [cluster.plan(_count_names, each.checked(cluster)) for each in batches]
    while len(lists) != 1:
        lists = [*lists[FAN_IN:], cluster.plan(_merge_names, *lists[:FAN_IN])]
    (all_names,) = cluster.start(lists)
    names, counts = cluster.gather([all_names])[0]
    _check_spelling(names)

    ranges = ranges_of(1 + counts, count_shards(int(counts.sum()), len(names)))
    shared, highs = cluster.pick(all_names, 0), np.array([high for _, high in ranges])
    scattered = [
        cluster.plan(_scatter, x.checked(cluster), shared, is_weighted, highs) for x in batches
    ]
    builds = [
        cluster.plan(
            _build_shard,
            len(names),
            own,
            rules,
            *(cluster.pick(x, home) for x in scattered),
            home=home,
        )
        for home, own in enumerate(ranges)
    ]
    n_results = 3 if rules.directed else 2  # of each build: the shard, its report and its arcs
    futures = cluster.start([cluster.pick(each, i) for each in builds for i in range(n_results)])
    batches.clear()
    del all_names
    shards, reports = futures[0::n_results], futures[1::n_results]
    arc_rows = futures[2::n_results] if rules.directed else []
    found: list[ShardReport] = cluster.gather(reports)
    del futures, reports
    shuffled = _reconcile(cluster, names, ranges, shards, found, is_weighted)
    if not rules.directed:
        return shuffled

    loops = np.concatenate([each.loops for each in found])
    arcs = [each.arcs for each in found if each.arcs is not None]
    directed = add_transpose(
        cluster, ranges, arc_rows, arcs, shuffled.csr.offsets, loops if loops.any() else None
    )
    n_repeats = sum(x.n_records for x in found) - directed.n_arcs - int(np.count_nonzero(loops))
    return shuffled._replace(symmetrized=False, n_repeats=n_repeats, directed=directed)


def _check_spelling(names: Names) -> None:
    """Refuse two spellings of a node that have met only now, from different batches."""
    if names.dtype == object:
        check_types(listed := names.tolist())
        if set(map(type, listed)) == {str}:
            check_spellings(listed)


def _reconcile(
    cluster: Cluster,
    names: Names,
    ranges: list[Range],
    shards: list[Any],
    found: list[ShardReport],
    is_weighted: bool,
) -> Shuffled:
    """Give all shards one reading of mirrored edges, and one scale of weights."""
    mirrored = all(each.mirrored for each in found)
    # A shard that had all its edges both ways counted each once, which holds only if all did.
    factors = [2 if is_weighted and each.mirrored and not mirrored else 1 for each in found]
    loops = np.concatenate([each.loops for each in found])
    n_loops = int(np.count_nonzero(loops))
    extremes = np.array(
        [
            factor * weight
            for factor, report in zip(factors, found, strict=True)
            if report.weights[1] > 0  # or else the shard has no arcs
            for weight in report.weights
        ]
    )
    check_sums(extremes)
    low, high = weight_range(extremes, loops)
    scaled = rescale(extremes, loops if n_loops else None, low, high)[1]

    shards[:] = cluster.start(
        cluster.plan(_scale, shard, factor, low, high, home=home)
        for home, (shard, factor) in enumerate(zip(shards, factors, strict=True))
    )
    parts = [ShardRef(shard, *own) for shard, own in zip(shards, ranges, strict=True)]
    offsets, degrees = measure_rows(cluster, parts)
    csr = ShardedCsr(parts, offsets, scaled, degrees if scaled is None else degrees + 2 * scaled)
    n_listed = n_loops + csr.n_arcs // (1 if mirrored else 2)
    return Shuffled(
        align_to_blocks(cluster, csr, count_shards(csr.n_arcs, csr.n_nodes)),
        names,
        weight_range=(low, high),
        mirrored=mirrored,
        symmetrized=not mirrored and any(each.has_two_way for each in found),
        n_repeats=sum(each.n_records for each in found) - n_listed,
    )


# What follows runs on the workers.


def _count_names(records: Records) -> NameCounts:
    counts = np.bincount(records.source, minlength=len(records.names))
    return records.names, counts + np.bincount(records.target, minlength=len(counts))


def _merge_names(*lists: NameCounts) -> NameCounts:
    names, positions = sort_names([names for names, _ in lists] or [as_names([])])
    check_node_count(len(names))
    counts = np.zeros(len(names), np.int64)
    for own, (_, added) in zip(positions, lists, strict=False):
        counts[own] += added
    return names, counts


def _scatter(
    records: Records, names: Names, is_weighted: bool, highs: Integers
) -> list[EdgeArrays]:
    """Return the records for each shard."""
    positions = _find(records.names, names)
    owners = highs.searchsorted(positions, "right").astype(np.int32)
    weights = records.weights
    if is_weighted and weights is None:
        weights = np.ones(len(records.source))
    return scatter_records(records.source, records.target, weights, positions, owners, len(highs))


def _find(own: Names, names: Names) -> Positions:
    """Locate some sorted names among all, if possible without a pass over those."""
    if own.dtype == object or np.result_type(own, names).kind in "iu":
        with suppress(TypeError):
            positions = names.searchsorted(own).astype(np.int32)
            if np.array_equal(names.take(positions, mode="clip"), own):
                return positions
    return locate(own, names, "the graph")


def _build_shard(
    n_nodes: int, own: Range, rules: Rules, *inputs: EdgeArrays
) -> tuple[Shard, ShardReport, ArcRows | None]:
    no_ends = np.empty(0, np.int32)
    source = np.concatenate([no_ends, *(sources for sources, _, _ in inputs)])
    target = np.concatenate([no_ends, *(targets for _, targets, _ in inputs)])
    given = [weights for _, _, weights in inputs if weights is not None]
    weights = np.concatenate(given) if given else None
    counted = (own[0] <= source) & (source < own[1])
    n_records = int(np.count_nonzero(counted if weights is None else counted & (weights > 0)))
    parts = rules.build(n_nodes, source, target, weights, None)

    nodes = np.arange(*own, dtype=np.int32)
    shard = Shard(np.arange(n_nodes, dtype=np.int32), *parts[:3]).take(nodes)
    sums = shard.weights
    loops = np.zeros(len(nodes)) if parts.loops is None else parts.loops[slice(*own)].copy()
    extremes = weight_range(np.ones(min(shard.n_arcs, 1)) if sums is None else sums, None)
    has_two_way = parts.info.symmetrized or (parts.info.mirrored and shard.n_arcs > 0)
    arc_rows, arcs = take_arc_rows(parts, shard, own) if rules.directed else (None, None)
    report = ShardReport(loops, n_records, parts.info.mirrored, has_two_way, extremes, arcs)
    return shard, report, arc_rows


def _scale(shard: Shard, factor: int, low: float, high: float) -> Shard:
    if low >= high:
        return shard.with_weights(None)
    weights = np.ones(shard.n_arcs) if shard.weights is None else shard.weights
    return shard.with_weights(
        rescale(weights if factor == 1 else factor * weights, None, low, high)[0]
    )
