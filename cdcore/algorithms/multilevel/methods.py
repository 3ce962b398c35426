"""Louvain and Leiden: moving nodes, and then whole groups of them."""

from collections.abc import Iterable
from typing import Any

from cdcore._core.levels import Hierarchy
from cdcore._inputs.labels import LabelsLike
from cdcore._utils.options import Seed, check_integer, check_seed
from cdcore._utils.types import Names
from cdcore.algorithms.multilevel.cycle import (
    LEIDEN,
    UPDATE,
    Outcome,
    SeedStream,
    run_leiden,
    run_louvain,
)
from cdcore.algorithms.multilevel.ensemble import combine_runs
from cdcore.algorithms.multilevel.options import ObjectiveName, Problem, check_sizes, make_problem
from cdcore.algorithms.multilevel.sizes import resize
from cdcore.graph import AnyGraphLike, as_any_graph, open_backend
from cdcore.partition import Partition, count_updates, scored_partition
from cdcore.progress import ProgressOption

MAX_UPDATE_CHANGE = 0.05  # of a start's quality
MAX_UPDATES = 5  # in a row


def louvain(
    graph: AnyGraphLike,
    *,
    resolution: float | None = None,
    objective: ObjectiveName = "modularity",
    initial: LabelsLike | None = None,
    fixed: Iterable[Any] | None = None,
    max_size: int | None = None,
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Partition:
    """Find communities by moving nodes to where they gain most, aggregating, and repeating.

    During uncoarsening, the aggregated nodes may move once more. A community can end up
    disconnected; `leiden` rules that out and scores higher, in a little more time. A sweep takes
    O(m) time, and the memory is O(n + m).

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    resolution : float, optional
        Higher values give smaller communities. The default is 1 for modularity. For CPM it is the
        mean weight for each pair of nodes that have edges, or 0 if that is negative.
    objective : {"modularity", "cpm"}, default "modularity"
        What to maximize. Modularity follows a graph's direction, signs and sides; see `modularity`.
        The constant Potts model is the weight inside communities, less ``resolution`` for each pair
        of nodes in one, or each ordered pair of a directed graph. Its resolution is thus a density,
        in the weights' units.
    initial : labels, optional
        Labels to start from, in any form that `Partition` takes. They are split into connected
        parts, and the result scores no lower than those. If they name their nodes, some may be
        gone, and a node without a label starts alone.
    fixed : iterable, optional
        The names of nodes that keep their community from ``initial``, or a boolean for each node:
        an array in their order, or a Series that is indexed by name. Those that start together stay
        together, even if that leaves a community disconnected.
    max_size : int, optional
        The most nodes in a community. A larger one in ``initial`` is first broken up.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        The communities. Its ``levels`` are nested partitions, from the finest to the result.

    See Also
    --------
    leiden : The same with refinement, so that every community is connected.
    modularity : The default objective.

    References
    ----------
    Blondel, Guillaume, Lambiotte and Lefebvre (2008), "Fast unfolding of communities in large
    networks", Journal of Statistical Mechanics, P10008.

    Examples
    --------
    >>> louvain([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)]).communities
    [{0, 1, 2}, {3, 4, 5}]
    """
    graph, seeds = as_any_graph(graph, threads, signed=True), SeedStream(check_seed(seed))
    with open_backend(graph, threads, progress) as backend:
        problem = make_problem(graph, backend, objective, resolution, initial, fixed, max_size)
        outcome = run_louvain(problem.level, problem.start, seeds)
        return as_partition(graph.nodes, problem, outcome)


def leiden(
    graph: AnyGraphLike,
    k: int | None = None,
    *,
    resolution: float | None = None,
    objective: ObjectiveName = "modularity",
    initial: LabelsLike | None = None,
    fixed: Iterable[Any] | None = None,
    min_size: int = 1,
    max_size: int | None = None,
    iterations: int = 1,
    effort: int = 1,
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Partition:
    """Find connected communities by moving nodes, refining, aggregating, and repeating.

    An iteration ends by moving nodes again during uncoarsening, so one scores about as high as two
    do in other libraries. A sweep takes O(m) time, and the memory is O(n + m).

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    k : int, optional
        The exact number of communities. The resolution is then only where a search for that number
        begins, at the cost of a few more runs. If the graph has more than ``k`` connected
        components, or tiny ones, some share a community, which is then not connected.
    resolution : float, optional
        Higher values give smaller communities. The default is 1 for modularity. For CPM it is the
        mean weight for each pair of nodes that have edges, or 0 if that is negative.
    objective : {"modularity", "cpm"}, default "modularity"
        What to maximize. Modularity follows a graph's direction, signs and sides; see `modularity`.
        The constant Potts model is the weight inside communities, less ``resolution`` for each pair
        of nodes in one, or each ordered pair of a directed graph. Its resolution is thus a density,
        in the weights' units.
    initial : labels, optional
        Labels to start from, in any form that `Partition` takes. They are split into connected
        parts, and the result scores no lower than those. If they name their nodes, some may be
        gone, and a node without a label starts alone.
    fixed : iterable, optional
        The names of nodes that keep their community from ``initial``, or a boolean for each node:
        an array in their order, or a Series that is indexed by name. Those that start together stay
        together, even if that leaves a community disconnected.
    min_size : int, default 1
        The fewest nodes in a community. A smaller one joins a neighbor, unless it is a whole
        connected component of the positive edges. Together with ``k``, both are met whenever their
        product is at most the number of nodes. If no resolution gives enough such communities, they
        are cut from a spanning tree, and as a last resort some are not connected.
    max_size : int, optional
        The most nodes in a community. A larger one in ``initial`` is first broken up.
    iterations : int, default 1
        Each iteration starts from the last. With -1, they go on until one gains nothing.
    effort : int, default 1
        Above 1, many runs are combined for a higher score, and the result is iterated until it is
        stable. The time grows about as ``effort`` does, by some 25 plain runs for each unit.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        The communities. Its ``levels`` are nested partitions, from the finest to the result.

    See Also
    --------
    detect : Communities of any size, with no resolution to choose.
    leiden_multiplex : One partition for several graphs.
    louvain : The same without refinement.

    References
    ----------
    Traag, Waltman and van Eck (2019), "From Louvain to Leiden: guaranteeing well-connected
    communities", Scientific Reports 9, 5233.

    Examples
    --------
    >>> edges = [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)]
    >>> leiden(edges).communities
    [{0, 1, 2}, {3, 4, 5}]
    >>> leiden(edges, initial=[0, 0, 0, 0, 1, 1], fixed=[2, 3]).communities
    [{0, 1, 2, 3}, {4, 5}]
    """
    check_iterations(iterations)
    check_integer("effort", effort, 1)
    graph, seeds = as_any_graph(graph, threads, signed=True), SeedStream(check_seed(seed))
    k, min_size = check_sizes(graph, k, min_size)
    if (k is not None or min_size > 1) and (fixed is not None or max_size is not None):
        raise ValueError(
            "k and min_size merge communities, so they do not go with fixed or max_size"
        )
    with open_backend(graph, threads, progress) as backend:
        options = objective, resolution, initial, fixed, max_size
        problem = make_problem(graph, backend, *options, keep_isolated=k is not None)
        level, start = problem.level, problem.start
        if effort > 1:
            start, iterations = combine_runs(level, start, seeds, effort), -1
        n_updates = _update_number(initial, problem) if iterations == 1 else 0
        variant, cut = UPDATE if n_updates else LEIDEN, problem.start_cut if effort == 1 else None
        outcome = run_leiden(level, start, seeds, iterations, variant, cut)
        if k is not None or min_size > 1:
            problem, outcome = resize(problem, outcome.labels, k, min_size, seeds)
        return as_partition(graph.nodes, problem, outcome, n_updates)


def _update_number(initial: LabelsLike | None, problem: Problem) -> int:
    """Count the quick warm starts in a row, this one included, or return 0 if it is none.

    A start needs no refinement if it was optimized in the same way, on a graph that has changed a
    little. But only refinement can split a community, so it is not left out for ever.
    """
    if not isinstance(initial, Partition) or initial.quality is None or problem.start is None:
        return 0
    if initial.resolution != problem.resolution or count_updates(initial) >= MAX_UPDATES:
        return 0
    quality = problem.level.quality(problem.start, problem.start_cut) * problem.quality_unit
    change = abs(quality - initial.quality) / (abs(quality) or 1)
    return count_updates(initial) + 1 if 1e-9 < change < MAX_UPDATE_CHANGE else 0


def check_iterations(iterations: int) -> None:
    """Refuse a number of iterations that is neither positive nor -1."""
    if check_integer("iterations", iterations, -1) == 0:
        raise ValueError("iterations must be at least 1, or -1 to run until stable, not 0")


def as_partition(nodes: Names, problem: Problem, outcome: Outcome, n_updates: int = 0) -> Partition:
    """Wrap a problem's outcome as a partition of all nodes."""
    level, subset, (whole, modularity) = problem.level, problem.subset, problem.whole
    cut = level.graph.total_cut(outcome.labels) if outcome.total_cut is None else outcome.total_cut
    labels = subset.expand(outcome.labels)
    quality = score = modularity.quality_from_cut(labels, cut, whole.volume)
    if level.objective is not modularity:
        quality = level.quality(outcome.labels, cut)
    hierarchy = None
    if finer := outcome.aggregations[:-1]:
        cuts = outcome.cut_within_groups
        if cuts is None:
            cuts = level.graph.cut_within_groups(outcome.labels, [each.parents for each in finer])
        hierarchy = Hierarchy(modularity, whole.volume, level.graph.volume, subset, finer, cuts)
    return scored_partition(
        nodes,
        labels,
        score,
        quality * problem.quality_unit,
        problem.resolution,
        hierarchy,
        n_updates,
    )
