"""One level of Louvain or Leiden, and the three phases that work on it."""

import math
from typing import NamedTuple

import numpy as np

from cdcore._core.backend import Backend
from cdcore._core.objectives import Constraints, LinearObjective, Modularity, Objective
from cdcore._kernels.node_order import shuffle_blocks
from cdcore._kernels.relabel import number_by_first_node
from cdcore._utils.types import Marks, Positions
from cdcore.algorithms.local_moving.schedule import Schedule, block_bounds
from cdcore.algorithms.local_moving.sweeps import LocalMoving

# Local moving ends once a sweep gains less than this share of the weight. After a start from
# singletons the next level goes on from there, so that can end much sooner.
MIN_COLD_GAIN, MIN_WARM_GAIN = 5e-3, 1e-4
FINE_RESOLUTION = 1 / 40  # times sqrt(m), with which modularity's resolution limit grows


class NodeOrder(NamedTuple):
    """The bounds of a level's blocks, and the order in which their nodes are visited."""

    bounds: Positions
    nodes: Positions

    @classmethod
    def shuffled(cls, graph: Backend, seed: int, low_degree_first: bool = True) -> NodeOrder:
        """Cut a graph into blocks, and order each at random."""
        bounds = block_bounds(graph)
        return cls(bounds, shuffle_blocks(bounds, graph, seed, graph.team, low_degree_first))


class Level[AnyBackend: Backend](NamedTuple):
    """A graph whose nodes stand for groups of the original nodes, and what is to be optimized."""

    graph: AnyBackend
    objective: Objective
    constraints: Constraints = Constraints()

    def move_nodes(
        self, start: Positions | None, order: NodeOrder, seed: int, active: Marks | None = None
    ) -> Positions:
        """Run local moving from singletons, or from a start at all nodes or the ``active`` ones."""
        graph, constraints = self.graph, self.constraints
        make_mover = self.objective.mover(order.nodes, seed, constraints, may_leave=True)
        # Blocks that move at once could overfill a community.
        schedule = Schedule(order.bounds, seed, allow_sub_rounds=constraints.max_size is None)
        if start is None:
            moving = LocalMoving(graph, make_mover, graph.singletons(), schedule)
            return moving.until_inactive(min_gain=MIN_COLD_GAIN)
        if active is None:
            active = np.ones(graph.n_nodes, np.uint8)
        moving = LocalMoving(graph, make_mover, start, schedule, active)
        return moving.until_inactive(min_gain=MIN_WARM_GAIN)

    def refine(
        self, labels: Positions, n_labels: int, order: NodeOrder, seed: int
    ) -> tuple[Positions, int]:
        """Return the refined communities inside the labels, and their number."""
        refined = self.graph.refine(self.objective.refiner(seed), labels, n_labels, order.nodes)
        return number_by_first_node(refined)

    def aggregate(self, labels: Positions, n_labels: int) -> Level[AnyBackend]:
        """Return the level with a node for each label."""
        coarse = self.graph.aggregate(labels, n_labels)
        constraints = self.constraints.aggregate(labels, n_labels)
        return Level(coarse, self.objective.aggregate(labels, coarse), constraints)

    def quality(self, labels: Positions, total_cut: float | None = None) -> float:
        """Return the objective's value. Given the labels' ``total_cut``, no edge is read."""
        return self.objective.quality(self.graph, labels, total_cut)

    def split_into_components(self, labels: Positions) -> tuple[Positions, float]:
        """Split communities into their connected components, but keep fixed nodes together.

        Also return the weight of the arcs between them.
        """
        components, cut = self.graph.split_into_components(labels)
        is_fixed = self.constraints.is_fixed
        if is_fixed is not None:
            representative, merged = np.empty_like(labels), self.graph.singletons()
            representative[labels[is_fixed]] = components[is_fixed]
            merged[components[is_fixed]] = representative[labels[is_fixed]]
            components = merged[components]
        if self.objective.is_signed:  # negative edges do not connect, so the split may cut some
            cut = self.graph.total_cut(components)
        return components, cut

    def with_resolution(self, resolution: float) -> Level[AnyBackend]:
        """Return the level with its objective at another resolution."""
        assert isinstance(self.objective, LinearObjective)
        return Level(self.graph, self.objective.with_resolution(resolution), self.constraints)


def fine_start(graph: Backend, order: NodeOrder, seed: int) -> Positions:
    """Return small communities, by local moving under modularity at a high resolution.

    A nonlinear objective takes several times as long to find such communities from singletons.
    """
    resolution = max(FINE_RESOLUTION * math.sqrt(graph.n_arcs / 2), 1)
    return Level(graph, Modularity(graph.degrees, resolution)).move_nodes(None, order, seed)
