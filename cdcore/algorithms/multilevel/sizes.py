"""Turning a partition into one with exactly k communities, or with none that is too small."""

import math
from functools import partial

import numpy as np

from cdcore._core.backend import Backend
from cdcore._core.csr import Csr
from cdcore._core.fragments import find_fragments
from cdcore._kernels.components import label_components
from cdcore._kernels.relabel import number_by_first_node
from cdcore._utils.runner import CALLING_THREAD, Runner
from cdcore._utils.types import Positions
from cdcore.algorithms.greedy import greedy_modularity
from cdcore.algorithms.multilevel.cycle import Outcome, SeedStream, run_leiden
from cdcore.algorithms.multilevel.level import Level
from cdcore.algorithms.multilevel.options import Problem
from cdcore.algorithms.multilevel.tree_partition import partition_by_tree
from cdcore.graph import Graph

MAX_DOUBLINGS, FINAL_ITERATIONS = 40, 2
SEARCH_OCTAVES, BISECTION_STEPS = 24, 12


def resize(
    problem: Problem, labels: Positions, k: int | None, min_size: int, seeds: SeedStream
) -> tuple[Problem, Outcome]:
    """Return communities of some number and least size, and the problem at their resolution."""
    level = problem.level
    if k is None:
        return problem, Outcome(absorb_small(level.graph, labels, min_size), [])
    labels, resolution = CountSearch(level, k, min_size, seeds).run(labels)
    before = level.objective.resolution
    reported = resolution / before * problem.resolution if before and problem.resolution else None
    changed = problem._replace(level=level.with_resolution(resolution), resolution=reported)
    return changed, Outcome(labels, [])


def absorb_small(graph: Backend, labels: Positions, min_size: int) -> Positions:
    """Let each community that is too small join the neighbor with which modularity fares best.

    One that is a whole connected component has no neighbor, and stays.
    """
    labels, n_labels = number_by_first_node(labels)
    sizes, groups = np.bincount(labels), np.arange(n_labels, dtype=np.int32)
    if sizes.min(initial=min_size) >= min_size:
        return labels
    communities = graph.aggregate(labels, n_labels)
    while True:  # each round at least halves the number of small communities
        csr = communities.run_locally(_as_is)
        sources, targets, weights = csr.positive_arcs()
        is_small = sizes.take(sources) < min_size
        if not is_small.any():
            return groups.take(labels)
        sources, targets, weights = sources[is_small], targets[is_small], weights[is_small]
        gains = weights / csr.degrees.take(sources) - csr.degrees.take(targets) / csr.volume
        order = np.lexsort((targets, -gains.round(12), sources))
        best = order[np.diff(sources.take(order), prepend=-1) > 0]
        partners = csr.singletons()
        partners.put(sources.take(best), targets.take(best))
        pointers = Csr(np.arange(csr.n_nodes + 1), partners, None, None)
        roots, _ = label_components(pointers, np.zeros_like(partners), CALLING_THREAD)
        merged, n_merged = number_by_first_node(roots)
        sizes, groups = np.bincount(merged, sizes).astype(np.int64), merged.take(groups)
        communities = communities.aggregate(merged, n_merged)


class CountSearch:
    """The search for k communities on a level that has all the graph's nodes.

    The resolution is raised until there are enough, and then lowered on their aggregate graph as
    far as leaves enough. Greedy merging removes any excess, by plain modularity on the positive
    edges. Fragments are not counted, so that they do not use up k. If no resolution gives enough
    communities of the least size, they are cut from a spanning tree.
    """

    def __init__(self, level: Level[Backend], k: int, min_size: int, seeds: SeedStream) -> None:
        self._level, self._k, self._min_size, self._seeds = level, k, min_size, seeds
        self._is_counted = ~find_fragments(level.graph, level.graph.connected_components())
        if np.count_nonzero(self._is_counted) < k * min_size:
            self._is_counted.fill(True)

    def run(self, labels: Positions) -> tuple[Positions, float]:
        """Start from communities at the level's resolution. Return k, and their resolution."""
        graph = self._level.graph
        resolution = self._level.objective.resolution or graph.volume / graph.n_nodes**3
        if enough := self._raise(absorb_small(graph, labels, self._min_size), resolution):
            labels, resolution = enough
        else:
            subtrees = graph.run_locally(partial(_by_tree, labels, self._k, self._min_size))
            labels = absorb_small(graph, subtrees, self._min_size)
        if self._count(labels) > self._k:
            labels, resolution = self._lower(labels, resolution)
        labels, n_labels = number_by_first_node(labels)
        if n_labels > self._k:
            communities = _as_graph(graph.aggregate(labels, n_labels).run_locally(_as_is))
            labels = greedy_modularity(communities, self._k).labels.take(labels)
        return labels, resolution

    def _count(self, labels: Positions) -> int:
        return int(np.count_nonzero(np.bincount(labels[self._is_counted])))

    def _raise(self, labels: Positions, resolution: float) -> tuple[Positions, float] | None:
        """Double the resolution until there are enough communities, or return None."""
        graph = self._level.graph
        for _ in range(MAX_DOUBLINGS):
            if self._count(labels) >= self._k:
                return labels, resolution
            resolution *= 2
            found = run_leiden(self._level.with_resolution(resolution), None, self._seeds).labels
            labels = absorb_small(graph, found, self._min_size)
            if self._count(labels) < self._k and np.array_equal(found, graph.singletons()):
                break
        return (graph.singletons(), resolution) if self._min_size == 1 else None

    def _lower(self, labels: Positions, resolution: float) -> tuple[Positions, float]:
        groups, n_groups = number_by_first_node(labels)
        coarse = self._level.aggregate(groups, n_groups)
        low, high = resolution / 2**SEARCH_OCTAVES, resolution
        for _ in range(BISECTION_STEPS):
            middle = math.sqrt(low) * math.sqrt(high)
            merged = run_leiden(coarse.with_resolution(middle), None, self._seeds, -1).labels
            if (count := self._count(merged.take(groups))) < self._k:
                low = middle
                continue
            labels, high = merged.take(groups), middle
            if count == self._k:
                break

        # The groups may straddle the best boundaries, so Leiden goes on from the original nodes.
        level = self._level.with_resolution(high)
        moved = run_leiden(level, labels, self._seeds, FINAL_ITERATIONS).labels
        moved = absorb_small(level.graph, moved, self._min_size)
        return moved if self._count(moved) == self._count(labels) else labels, high


def _as_is(csr: Csr, _: Runner) -> Csr:
    return csr


def _by_tree(guide: Positions, k: int, min_size: int, csr: Csr, _: Runner) -> Positions:
    return partition_by_tree(csr, guide, k, min_size)


def _as_graph(csr: Csr) -> Graph:
    """Return an aggregate graph's positive edges and its self-loops."""
    assert csr.loops is not None
    sources, targets, weights = csr.positive_arcs()
    nodes, is_upper = csr.singletons(), sources < targets
    ends = np.append(sources[is_upper], nodes), np.append(targets[is_upper], nodes)
    return Graph.from_edges(*ends, np.append(weights[is_upper], csr.loops), nodes=nodes)
