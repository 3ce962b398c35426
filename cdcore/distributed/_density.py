"""DLPA's edge weights, from pairs of shards.

An edge needs the whole rows of both its ends. So each two shards meet, with only the rows that
have an edge between them: once for the similarities, and again for the densities. They meet in
rounds, so that a worker has few foreign rows at a time.
"""

from collections.abc import Callable

import numpy as np
from dask.task_spec import TaskRef

from cdcore._kernels.shards import find_arcs_into
from cdcore._runner import Runner
from cdcore._types import Range, Reals
from cdcore.algorithms.similarity import Overlaps, weigh_by_density
from cdcore.distributed._shard import Shard, stack
from cdcore.distributed._sharded import Placed, Sharded, measure

Side = tuple[Shard, Reals | None, Range]
"""Rows, their similarities once those are known, and the range of the shard they come from."""


@weigh_by_density.register
def _weigh_sharded(graph: Sharded, runner: Runner) -> Sharded:
    cluster = graph.cluster
    similarities = _for_each_arc(graph, None, lambda *step: runner.report("similarity", *step))
    densities = _for_each_arc(graph, similarities, lambda *step: runner.report("density", *step))
    shards = cluster.start(
        cluster.plan(Shard.reweighted, part.shard, densities[home], home=home)
        for home, part in enumerate(graph.parts)
    )
    parts = [part._replace(shard=shard) for part, shard in zip(graph.parts, shards, strict=True)]
    return Sharded(cluster, parts, graph.offsets, None, measure(cluster, parts)[1])


def _for_each_arc(
    graph: Sharded, similarities: list[TaskRef] | None, report: Callable[[int, int], None]
) -> list[TaskRef]:
    """Return each shard's similarities or, given those, its densities."""
    cluster, parts = graph.cluster, graph.parts

    def side(home: int, other: Placed) -> TaskRef:
        known = None if similarities is None else similarities[home]
        part = parts[home]
        return cluster.plan(_side, part.shard, known, part[1:], other[1:], home=home)

    values: dict[tuple[int, int], TaskRef] = {}  # of the arcs from one shard to another
    n_rounds = len(parts) // 2 + 1
    for distance in range(n_rounds):
        report(distance, n_rounds)
        planned = {}
        for home in range(len(parts)):
            guest = (home + distance) % len(parts)
            # Opposite shards would meet twice. Taking turns as host keeps all workers busy.
            if 2 * distance == len(parts) and (home < guest) == (min(home, guest) % 2 == 1):
                continue
            pairs = sorted({(home, guest), (guest, home)})
            sides = [side(one, parts[other]) for one, other in pairs]
            met = cluster.plan(_meet, graph.n_nodes, *sides, home=home)
            for index, pair in enumerate(pairs):
                planned[pair] = cluster.plan(_keep, cluster.pick(met, index), home=pair[0])
        futures = cluster.start(planned.values())
        cluster.wait(futures)
        values |= zip(planned, futures, strict=True)

    ranges = [part[1:] for part in parts]
    return [
        *cluster.start(
            cluster.plan(
                _arrange,
                part.shard,
                ranges,
                *(values[home, i] for i in range(len(parts))),
                home=home,
            )
            for home, part in enumerate(parts)
        )
    ]


# What follows runs on the workers.


def _side(shard: Shard, similarities: Reals | None, own: Range, other: Range) -> Side:
    if own == other:
        return shard, similarities, own
    rows = find_arcs_into(shard, *other)[1]
    known = None if similarities is None else shard.reweighted(similarities).take(rows).weights
    return shard.take(rows), known, own


def _meet(n_nodes: int, *sides: Side) -> list[Reals]:
    """Return the values of each side's arcs to the other, or of one side's arcs to itself."""
    shards, known, ranges = zip(*sides, strict=True)
    with Runner() as runner:
        overlaps = Overlaps(stack(*shards).as_graph(n_nodes), runner, [ranges[0], ranges[-1]])
        values = overlaps.similarities
        if known[0] is not None:
            np.concatenate(known, out=values)
            values = overlaps.densities()
    halves = values[: shards[0].n_arcs], values[shards[0].n_arcs :]
    return [
        half.take(find_arcs_into(shard, *other)[0])
        for shard, half, other in zip(shards, halves, reversed(ranges), strict=False)
    ]


def _keep(values: Reals) -> Reals:
    return values


def _arrange(shard: Shard, ranges: list[Range], *parts: Reals) -> Reals:
    values = np.empty(shard.n_arcs)
    for other, part in zip(ranges, parts, strict=True):
        values[find_arcs_into(shard, *other)[0]] = part
    return values
