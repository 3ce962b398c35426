"""The multilevel cycle of Louvain and Leiden: coarsen, recurse, uncoarsen.

Coarsening is as in the papers: move nodes, refine the communities (Leiden only), and aggregate.
Uncoarsening is the multilevel refinement of graph partitioning: the coarse communities are
projected down, and the nodes on their boundaries move again.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from cdcore._core.backend import Backend
from cdcore._core.levels import Aggregation
from cdcore._core.objectives import Constraints, Objective
from cdcore._kernels.relabel import number_by_first_node
from cdcore._utils.types import Marks, Positions, Reals
from cdcore.algorithms.multilevel.level import Level, NodeOrder

QUALITY_TOLERANCE = 1e-12  # a smaller difference is rounding
MAX_ITERATIONS = 1000
MAX_DEPTH = 100  # levels; a graph of a million nodes has about ten

# Communities that have just grown from singletons are much like refined ones already. So the first
# level is refined only if the graph is small and its communities are not tiny.
MAX_REFINED_ARCS = 1 << 16
MIN_REFINED_MEAN_SIZE = 3  # nodes


class SeedStream:
    """A linear congruential generator, which gives each level a seed."""

    def __init__(self, state: int) -> None:
        self.state = state

    def draw(self) -> int:
        """Advance the state, and return it."""
        self.state = (self.state * 6364136223846793005 + 1442695040888963407) % 2**64
        return self.state

    def call_via[Result](
        self, dispatch: Callable[[Any], Any], call: Callable[..., Result]
    ) -> Result:
        """Have ``dispatch`` make a call, with this stream before the arguments that it gives.

        That may happen in another process, so the stream then goes on from where its copy ended.
        """
        result: Result
        result, self.state = dispatch(partial(_call_with_seeds, call, self.state))
        return result


def _call_with_seeds(call: Callable[..., Any], state: int, *arguments: Any) -> tuple[Any, int]:
    seeds = SeedStream(state)
    return call(seeds, *arguments), seeds.state


class Variant(NamedTuple):
    """Whether a cycle refines, visits nodes of low degree first, and refines a given start too."""

    refines: bool
    low_degree_first: bool = True  # scores higher on average, but makes runs more alike
    refines_start: bool = True


LOUVAIN, LEIDEN = Variant(refines=False), Variant(refines=True)
UPDATE = Variant(refines=True, refines_start=False)  # for a start that is nearly optimal


class Outcome(NamedTuple):
    """Communities, and the aggregations that led to them, from the finest level on.

    Only the nodes that ``near_boundary`` flags are tested for lying on a boundary; None flags all.
    """

    labels: Positions
    aggregations: list[Aggregation]
    near_boundary: Marks | None = None
    # If they are known; see `Backend`. The second is for the aggregations but the last.
    total_cut: float | None = None
    cut_within_groups: Reals | None = None


def run_louvain[B: Backend](level: Level[B], start: Positions | None, seeds: SeedStream) -> Outcome:
    """Optimize from a start, or from singletons."""
    found = run_cycle(level, start, seeds, LOUVAIN)
    if start is not None and level.quality(found.labels) < level.quality(start) - QUALITY_TOLERANCE:
        return Outcome(start, [])  # blocks that move at once can lose
    return found


def run_leiden[B: Backend](
    level: Level[B],
    start: Positions | None,
    seeds: SeedStream,
    iterations: int = 1,
    variant: Variant = LEIDEN,
    start_cut: float | None = None,
) -> Outcome:
    """Optimize from a connected start, or from singletons. -1 iterates until nothing is gained."""
    best, best_cut, best_quality = start, start_cut, None
    for _ in range(MAX_ITERATIONS if iterations == -1 else iterations):
        found = run_cycle(level, best, seeds, variant)
        labels, cut = level.split_into_components(found.labels)  # uncoarsening may disconnect some
        if best is None:
            best, best_cut = labels, cut
            continue
        if best_quality is None:
            best_cut = level.graph.total_cut(best) if best_cut is None else best_cut
            best_quality = level.quality(best, best_cut)
        if (quality := level.quality(labels, cut)) > best_quality + QUALITY_TOLERANCE:
            best, best_cut, best_quality = labels, cut, quality
        elif iterations == -1:
            break
    assert best is not None
    return Outcome(best, found.aggregations, total_cut=best_cut)


def run_cycle[B: Backend](
    level: Level[B],
    start: Positions | None,
    seeds: SeedStream,
    variant: Variant,
    depth: int = 0,
) -> Outcome:
    """Run one cycle from a level that lies ``depth`` aggregations above the original graph."""
    arguments = level.objective, level.constraints, start, variant, depth
    return seeds.call_via(level.graph.delegate, partial(_cycle, *arguments))


def _cycle(
    objective: Objective,
    constraints: Constraints,
    start: Positions | None,
    variant: Variant,
    depth: int,
    seeds: SeedStream,
    graph: Backend,
) -> Outcome:
    """Do the work of `run_cycle`, perhaps in another process."""
    level = Level(graph, objective, constraints)
    seed = seeds.draw()
    order = NodeOrder.shuffled(graph, seed, variant.low_degree_first)

    # Coarsen: move nodes, refine, aggregate.
    labels, n_labels = number_by_first_node(level.move_nodes(start, order, seed))
    if n_labels == graph.n_nodes or depth == MAX_DEPTH:
        return Outcome(labels, [])
    parents, n_parents, coarse_start = labels, n_labels, None
    is_first = depth == 0 and (start is None or not variant.refines_start)
    if variant.refines and (not is_first or _is_worth_refining(graph, n_labels)):
        refined, n_refined = level.refine(labels, n_labels, order, seed)
        if n_labels < n_refined < graph.n_nodes:
            parents, n_parents, coarse_start = refined, n_refined, np.empty(n_refined, np.int32)
            coarse_start[refined] = labels
    coarse = level.aggregate(parents, n_parents)

    above = run_cycle(coarse, coarse_start, seeds, variant, depth + 1)

    # Uncoarsen: project the communities down, and move the nodes on their boundaries.
    labels, active = above.labels.take(parents), None
    aggregations = [Aggregation(parents, coarse.graph.loops), *above.aggregations]
    if depth == 0 and not variant.refines:
        # Louvain leaves out the costly original level, so the smaller graph has the same cuts.
        return Outcome(labels, aggregations, None, *_cuts_of(coarse.graph, above))
    if above.aggregations:  # just below the top, nodes have moved already
        active = coarse.graph.boundary(above.labels, above.near_boundary).take(parents)
        labels = level.move_nodes(labels, order, seeds.state, active)
    return Outcome(labels, aggregations, active)


def _cuts_of(coarse: Backend, above: Outcome) -> tuple[float, Reals]:
    """Return the cuts of an outcome that is projected down from a graph, and not changed."""
    parents = [each.parents for each in above.aggregations[:-1]]
    within = coarse.cut_within_groups(above.labels, parents) if parents else np.empty(0)
    return coarse.total_cut(above.labels), np.append(0.0, within)


def _is_worth_refining(graph: Backend, n_labels: int) -> bool:
    """Tell whether communities that grew from the original singletons are worth refining."""
    return graph.n_arcs <= MAX_REFINED_ARCS and graph.n_nodes >= MIN_REFINED_MEAN_SIZE * n_labels
