"""Combining many runs of Leiden: aggregate what they agree on, and optimize again.

An ensemble of partitions agrees on some core groups of nodes. The best of a few new runs on the
graph of those groups replaces the worst member, or else that member is dropped. Either way the
groups grow and the graph shrinks, until one member is left. This is reduced network extremal
ensemble learning (Guo, Singh and Bassler, Scientific Reports 9, 14234, 2019). The winners of
several such ensembles make up a last one.
"""

from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from cdcore._core.backend import Backend
from cdcore._core.csr import Csr
from cdcore._core.local_backend import LocalBackend
from cdcore._core.objectives import Constraints, Objective
from cdcore._kernels.relabel import intersect
from cdcore._utils.runner import Runner
from cdcore._utils.types import Positions
from cdcore.algorithms.multilevel.cycle import (
    QUALITY_TOLERANCE,
    SeedStream,
    Variant,
    run_cycle,
    run_leiden,
)
from cdcore.algorithms.multilevel.level import Level

# An ensemble has a member for every two communities, as far as the graph's size makes that cheap.
MIN_MEMBERS, MAX_MEMBERS = 8, 24
MAX_ENSEMBLE_WORK = 1 << 20  # arcs and nodes, times the members
RUNS_PER_MEMBER, RUNS_PER_FINAL_MEMBER = 3, 16
MAX_REDUCED_SHARE = 0.9  # of the nodes; more core groups than that do not pay for aggregating
RESOLUTION_JITTER = 0.5  # a run's first iteration shifts the resolution by up to so many octaves
DIVERSE_LEIDEN = Variant(refines=True, low_degree_first=False)


class Member(NamedTuple):
    """A partition and its quality."""

    quality: float
    labels: Positions

    @property
    def rounded_quality(self) -> float:
        """The quality without its rounding errors, so that equal partitions keep their order."""
        return round(self.quality, 11)


def combine_runs(
    level: Level[Backend], start: Positions | None, seeds: SeedStream, n_ensembles: int
) -> Positions:
    """Return connected communities that score no lower than a plain run's."""
    arguments = level.objective, level.constraints, start, n_ensembles
    return seeds.call_via(level.graph.run_locally, partial(_combine_runs, *arguments))


def _combine_runs(
    objective: Objective,
    constraints: Constraints,
    start: Positions | None,
    n_ensembles: int,
    seeds: SeedStream,
    graph: Csr,
    runner: Runner,
) -> Positions:
    level = Level(LocalBackend(graph, runner), objective, constraints)
    plain = run_leiden(level, start, seeds).labels
    winners = [Member(level.quality(plain), plain)]
    size = min(len(np.unique(plain)) // 2, MAX_ENSEMBLE_WORK // (graph.work + 1), MAX_MEMBERS)
    for n_done in range(n_ensembles):
        runner.report("combining runs", n_done, n_ensembles)
        members = _diverse_runs(level, start, seeds, max(size, MIN_MEMBERS))
        winners.append(_reduce(level, members, seeds, RUNS_PER_MEMBER))
    return _reduce(level, winners, seeds, RUNS_PER_FINAL_MEMBER).labels


def _reduce(
    original: Level[LocalBackend], members: list[Member], seeds: SeedStream, n_runs: int
) -> Member:
    """Replace or drop an ensemble's worst member until one is left, and polish that."""
    level, groups = original, original.graph.singletons()
    while len(members) > 1:
        members.sort(key=attrgetter("rounded_quality"), reverse=True)
        cores, n_cores = members[0].labels, len(groups)
        for member in members[1:]:
            cores, n_cores = intersect(cores, member.labels)
        if n_cores < MAX_REDUCED_SHARE * len(cores):
            level, groups = level.aggregate(cores, n_cores), cores.take(groups)
            members = [
                Member(q, _labels_of_groups(labels, cores, n_cores)) for q, labels in members
            ]
        # Every member keeps the fixed nodes as they started, which singletons would not.
        start = None if level.constraints.is_fixed is None else members[-1].labels
        best = max(_diverse_runs(level, start, seeds, n_runs), key=attrgetter("rounded_quality"))
        is_new = all(abs(best.quality - each.quality) > QUALITY_TOLERANCE for each in members)
        worst = members.pop()
        if is_new and best.rounded_quality > worst.rounded_quality:
            members.append(best)
    start, _ = original.split_into_components(members[0].labels.take(groups))
    labels = run_leiden(original, start, seeds).labels
    return Member(original.quality(labels), labels)


def _labels_of_groups(labels: Positions, groups: Positions, n_groups: int) -> Positions:
    """Return the label of each group, which lies within one. A label is one of its own groups."""
    group_of_label, result = np.empty_like(labels), np.empty(n_groups, np.int32)
    group_of_label[labels] = groups
    result[groups] = group_of_label.take(labels)
    return result


def _diverse_runs(
    level: Level[LocalBackend], start: Positions | None, seeds: SeedStream, n_runs: int
) -> list[Member]:
    """Make runs of two iterations, each on one thread."""

    def run(serial: Runner, seed: int) -> Member:
        own = Level(LocalBackend(level.graph.csr, serial), level.objective, level.constraints)
        own_seeds, jitter = SeedStream(seed >> 1), 2 ** (RESOLUTION_JITTER * (seed / 2**63 - 1))
        jittered = own.with_resolution(own.objective.resolution * jitter)
        labels = run_cycle(jittered, start, own_seeds, DIVERSE_LEIDEN).labels
        labels = run_cycle(own, labels, own_seeds, DIVERSE_LEIDEN).labels
        return Member(own.quality(labels), labels)

    runner = level.graph.runner
    return runner.map(
        run, runner.serial_runners(level.graph.work), [seeds.draw() for _ in range(n_runs)]
    )
