"""DLPA's edge weights, from pairs of shards.

An edge needs the whole rows of both its ends. So each pair of shards is joined, with only the rows
that have an edge between them: once for the similarities, and again for the densities. The pairs
follow a round-robin schedule, so that a worker has few foreign rows at a time.
"""

from typing import NamedTuple

import numpy as np
from dask.task_spec import TaskRef

from cdcore._core.common_neighbors import team_for
from cdcore._kernels.common_neighbors import find_densities, find_similarities
from cdcore._kernels.scatter_edges import find_arcs_into
from cdcore._kernels.subgraph import take_rows
from cdcore._utils.runner import Runner
from cdcore._utils.types import Integers, Positions, Range, Reals
from cdcore.distributed._cluster import Cluster
from cdcore.distributed._shard import Shard, stack
from cdcore.distributed._sharded import ShardedCsr, measure_rows

type Pair = tuple[int, int]


class JoinInput(NamedTuple):
    """Rows, their similarities once those are known, and the range of their shard's nodes."""

    rows: Shard
    similarities: Reals | None
    nodes: Range


def with_density_weights(cluster: Cluster, graph: ShardedCsr, runner: Runner) -> ShardedCsr:
    """Return the graph with neighborhood densities as its weights."""
    reverse_arcs: dict[Pair, TaskRef] = {}
    similarities = _join_all_pairs(cluster, graph, None, reverse_arcs, runner)
    densities = _join_all_pairs(cluster, graph, similarities, reverse_arcs, runner)
    del similarities  # so that the workers can drop them
    shards = cluster.start(
        cluster.plan(_multiply_weights, part.shard, densities[home], home=home)
        for home, part in enumerate(graph.parts)
    )
    parts = [part._replace(shard=shard) for part, shard in zip(graph.parts, shards, strict=True)]
    return ShardedCsr(parts, graph.offsets, None, measure_rows(cluster, parts)[1])


def _join_all_pairs(
    cluster: Cluster,
    graph: ShardedCsr,
    similarities: list[TaskRef] | None,
    reverse_arcs: dict[Pair, TaskRef],
    runner: Runner,
) -> list[TaskRef]:
    """Return each shard's similarities and fill in ``reverse_arcs``; or, given both, densities."""
    parts = graph.parts
    ranges = [(part.low, part.high) for part in parts]

    def plan_input(own: int, other: int) -> TaskRef:
        known = None if similarities is None else similarities[own]
        arguments = parts[own].shard, known, ranges[own], ranges[other]
        return cluster.plan(_rows_with_arcs_into, *arguments, home=own)

    values: dict[Pair, TaskRef] = {}  # of the arcs from one shard to another
    rounds = _round_robin(len(parts))
    for n_done, pairs in enumerate(rounds):
        runner.report("density" if similarities else "similarity", n_done, len(rounds))
        new_values, new_reverse_arcs = {}, {}
        for pair in pairs:
            directions = sorted({pair, pair[::-1]})
            inputs = [plan_input(*direction) for direction in directions]
            joined = cluster.plan(
                _join, graph.n_nodes, reverse_arcs.get(pair), *inputs, home=pair[0]
            )
            new_reverse_arcs[pair] = cluster.pick(joined, -1)
            for index, direction in enumerate(directions):
                new_values[direction] = cluster.send(cluster.pick(joined, index), home=direction[0])
        futures = cluster.start([*new_values.values(), *new_reverse_arcs.values()])
        values |= zip(new_values, futures, strict=False)
        reverse_arcs |= zip(new_reverse_arcs, futures[len(new_values) :], strict=True)
        cluster.wait(futures)

    homes = range(len(parts))
    return cluster.start(
        cluster.plan(_in_arc_order, parts[i].shard, ranges, *(values[i, j] for j in homes), home=i)
        for i in homes
    )


def _round_robin(n_shards: int) -> list[list[Pair]]:
    """List each round's pairs. Each shard is paired with every other once, and with itself."""
    rounds = [
        [(shard, (shard + distance) % n_shards) for shard in range(n_shards)]
        for distance in range(n_shards // 2 + 1)
    ]
    if n_shards % 2 == 0:  # opposite shards would be paired twice
        rounds[-1] = rounds[-1][: n_shards // 2]
    return rounds


# What follows runs on the workers.


def _multiply_weights(shard: Shard, factors: Reals) -> Shard:
    return shard.with_weights(factors if shard.weights is None else factors * shard.weights)


def _rows_with_arcs_into(
    shard: Shard, similarities: Reals | None, own: Range, other: Range
) -> JoinInput:
    if own == other:
        return JoinInput(shard, similarities, own)
    _, rows = find_arcs_into(shard.as_rows(), *other)
    if similarities is not None:
        _, _, similarities = take_rows(shard.with_weights(similarities).as_rows(), rows)
    return JoinInput(shard.take(rows), similarities, own)


def _join(
    n_nodes: int, reverse_arcs: Positions | None, *inputs: JoinInput
) -> list[Reals | Positions | None]:
    """Return the values of each input's arcs to the other or to itself, and any reverse arcs."""
    first, last = inputs[0], inputs[-1]
    between = [_arcs_into(first.rows, last.nodes)]
    if last is not first:
        between.append(first.rows.n_arcs + _arcs_into(last.rows, first.nodes))
    graph, arcs = stack(*(each.rows for each in inputs)).as_graph(n_nodes), np.concatenate(between)
    with Runner() as runner:
        team = team_for(graph, runner)
        if reverse_arcs is None:
            values, all_reverse_arcs = find_similarities(graph, team, (first.nodes, last.nodes))
            reverse_arcs = all_reverse_arcs.take(arcs)
        else:
            known = [each.similarities for each in inputs if each.similarities is not None]
            all_reverse_arcs = np.full(graph.n_arcs, -1, np.int32)
            all_reverse_arcs[arcs] = reverse_arcs
            values = find_densities(graph, np.concatenate(known), all_reverse_arcs, team)
            reverse_arcs = None
    return [*map(values.take, between), reverse_arcs]


def _in_arc_order(shard: Shard, ranges: list[Range], *values_by_range: Reals) -> Reals:
    values = np.empty(shard.n_arcs)
    for targets, part in zip(ranges, values_by_range, strict=True):
        values[_arcs_into(shard, targets)] = part
    return values


def _arcs_into(shard: Shard, targets: Range) -> Integers:
    return find_arcs_into(shard.as_rows(), *targets)[0]
