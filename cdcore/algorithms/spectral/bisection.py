"""Dividing one community in two, by the leading eigenvector of its modularity matrix."""

from typing import NamedTuple

import numpy as np

from cdcore._core.components import subgraph
from cdcore._core.csr import Csr
from cdcore._kernels.cuts import cut_weights
from cdcore._kernels.single_lobpcg import lowest_eigenpair
from cdcore._utils.runner import Runner
from cdcore._utils.types import Flags, Positions, Reals
from cdcore.algorithms.spectral.inverse_iteration import inverse_iteration
from cdcore.algorithms.spectral.low_degree import refine_low_degree_rows
from cdcore.algorithms.spectral.matrices import GraphMatrix, negated_modularity_within

TOLERANCE = 1e-6  # for the residual, as a share of the eigenvalue
MIN_LOCALIZED_ENTRY = 1e-4  # in a unit eigenvector that is mostly 0; less may be noise
# LOBPCG with one vector gets as much time as the next solver would take: so many iterations, and on
# a small graph so many more arcs and nodes visited.
INVERSE_ITERATION_COST = 100, 300_000
BLOCK_SOLVER_COST = 300, 2_000_000
ITERATION_OVERHEAD = 500


class Community(NamedTuple):
    """Some ascending nodes, and the edges among them without self-loops."""

    nodes: Positions
    graph: Csr


class Bisection(NamedTuple):
    """A community, the side of each of its nodes, and the modularity that the split gains."""

    community: Community
    sides: Positions  # 0 for the side of the first node, and 1 for the other
    gain: float

    def halves(self) -> list[Community]:
        """Return the two sides as communities."""
        nodes, graph = self.community
        members = [graph.singletons()[self.sides == side] for side in (0, 1)]
        return [Community(nodes[each], subgraph(graph, each, self.sides)) for each in members]


def bisect(graph: Csr, community: Community, runner: Runner) -> Bisection:
    """Divide two or more nodes of a graph by the signs of their leading eigenvector.

    The constant eigenvector is passed over, so both sides have nodes even if no split gains.
    """
    degrees = graph.degrees[community.nodes]
    matrix = negated_modularity_within(community.graph, degrees, graph.volume)
    is_positive = _positive_entries(_lowest_eigenvector(matrix, runner))
    sides = (is_positive != is_positive[0]).astype(np.int32)
    first_volume, second_volume = np.bincount(sides, degrees, 2)
    expected_cut = first_volume / graph.volume * second_volume
    cut = cut_weights(community.graph, sides, 2)[0]
    return Bisection(community, sides, float(2 * (expected_cut - cut) / graph.volume))


def _positive_entries(vector: Reals) -> Flags:
    """Flag one side of a unit eigenvector.

    Two equal branches of a graph give an eigenvector that is 0 everywhere else. There the solver
    leaves noise, whose signs must not divide the rest of the community.
    """
    magnitudes = np.abs(vector)
    if 2 * np.count_nonzero(magnitudes < TOLERANCE) <= len(vector):
        return vector > 0
    is_positive: Flags = vector * np.sign(vector[magnitudes.argmax()]) > MIN_LOCALIZED_ENTRY
    return is_positive


def _lowest_eigenvector(matrix: GraphMatrix, runner: Runner) -> Reals:
    """Return the lowest eigenvector whose entries add up to 0."""
    value, vector = _solve(matrix, runner)
    refined = vector[:, None].copy()
    refine_low_degree_rows(matrix, np.array([value]), refined, TOLERANCE)
    # Nodes of negligible degree may have been all that had one of the signs.
    return refined[:, 0] if refined.min() <= 0 < refined.max() else vector


def _solve(matrix: GraphMatrix, runner: Runner) -> tuple[float, Reals]:
    """Run LOBPCG, and turn to other solvers while it does not converge."""
    work = matrix.graph.work

    def run_lobpcg(cost: tuple[int, int], start: Reals | None) -> tuple[float, Reals, bool]:
        max_iterations = cost[0] + cost[1] // (work + ITERATION_OVERHEAD)
        return lowest_eigenpair(matrix, TOLERANCE, max_iterations, runner.team(work), start)

    value, vector, has_converged = run_lobpcg(INVERSE_ITERATION_COST, None)
    if has_converged:
        return value, vector
    # From 0 on, the lowest eigenvector might be the constant one.
    if value < 0 and (found := inverse_iteration(matrix, vector, TOLERANCE, runner)):
        return found
    value, vector, has_converged = run_lobpcg(BLOCK_SOLVER_COST, vector)
    return (value, vector) if has_converged else _solve_by_blocks(matrix, runner)


def _solve_by_blocks(matrix: GraphMatrix, runner: Runner) -> tuple[float, Reals]:
    """Find the eigenpair where the eigenvalues cluster, as on paths and meshes."""
    from cdcore._utils.blas import serial_blas  # SciPy is slow to import
    from cdcore.algorithms.spectral.solver import Eigensolver

    solver = Eigensolver("auto", TOLERANCE, np.random.default_rng(0), runner)
    with serial_blas():
        values, vectors = solver.lowest_eigenpairs(matrix, 2)
    vectors = vectors - vectors.mean(axis=0)
    # Of two orthonormal vectors, at most one is mostly constant.
    column = 0 if (vectors[:, 0] ** 2).sum() >= 0.5 else 1
    return float(values[column]), vectors[:, column]
