"""Many eigenvalues without their vectors, by spectrum slicing (Grimes, Lewis and Simon 1994).

The inertia of the factors at both ends of an interval tells how many eigenvalues it holds. Block
Lanczos on the inverse at its middle then runs until it has found that many. The cost is linear in
the number of eigenvalues, where that of one wide block is quadratic.
"""

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.linalg import qr

from cdcore._kernels.spmm import PANEL_WIDTH
from cdcore._utils.types import Reals
from cdcore.algorithms.spectral.convergence import ROUNDING_LEVEL, estimate_bounds
from cdcore.algorithms.spectral.factorization import EliminationPattern, ShiftedInverse
from cdcore.algorithms.spectral.matrices import GraphMatrix
from cdcore.algorithms.spectral.operators import MatrixOperator
from cdcore.algorithms.spectral.solver import Eigensolver

TARGET_SLICE_SIZE = 48  # eigenvalues
MAX_SLICE_SIZE = 72
MAX_SLICES_AT_ONCE = 4  # each holds its own factors and Krylov basis
MAX_WIDTH_GROWTH = 4  # from one slice to the next
VECTORS_PER_EIGENVALUE = 3  # in a Krylov basis, beside the extra ones
EXTRA_VECTORS = 80
MIN_NODES = 2 * (VECTORS_PER_EIGENVALUE * MAX_SLICE_SIZE + EXTRA_VECTORS)


class Boundary(NamedTuple):
    """An end of a slice, and the number of eigenvalues below it."""

    shift: float
    n_below: int


type Slice = tuple[Boundary, Boundary]


class SpectrumSlicer:
    """Counts and finds the eigenvalues of one matrix, which has at least `MIN_NODES` rows."""

    def __init__(
        self, matrix: GraphMatrix, pattern: EliminationPattern, solver: Eigensolver
    ) -> None:
        self.pattern, self.solver = pattern, solver
        self.n_nodes = matrix.graph.n_nodes
        self.operator = MatrixOperator(matrix, PANEL_WIDTH, solver.runner)
        self.norm = estimate_bounds(self.operator, solver.random.random(self.n_nodes) - 0.5).norm
        self.min_width = 100 * ROUNDING_LEVEL * self.norm

    def boundary(self, shift: float) -> Boundary:
        """Count the eigenvalues below a shift."""
        return Boundary(shift, ShiftedInverse(self.operator, self.pattern, shift).n_below)

    def lowest_eigenvalues(self, n_wanted: int, estimates: Reals) -> Reals:
        """Return the lowest eigenvalues. Estimates of the first few place the first slices."""
        slices = list(pairwise(self._boundaries(n_wanted, estimates)))
        runner = self.solver.runner
        # Each slice has its own random numbers, so that it does not matter which thread solves it.
        tasks = list(zip(slices, self.solver.random.spawn(len(slices)), strict=True))

        def solve(operator: MatrixOperator, task: tuple[Slice, np.random.Generator]) -> list[float]:
            (lower, upper), random = task
            solver = replace(self.solver, random=random)
            return _SliceSolver(operator, self.pattern, solver, self.min_width).between(
                lower, upper, n_wanted
            )

        make_operator = partial(MatrixOperator, self.operator.matrix, PANEL_WIDTH, runner)
        operators = runner.workers(make_operator, min(len(tasks), MAX_SLICES_AT_ONCE))
        return np.concatenate(runner.map(solve, operators, tasks, "eigenvalues"))[:n_wanted]

    def _boundaries(self, n_wanted: int, estimates: Reals) -> list[Boundary]:
        """Cut the spectrum into slices, up to the eigenvalues wanted."""
        lower = Boundary(float(estimates[0]) - self.solver.tolerance * self.norm, 0)
        while self.boundary(lower.shift).n_below:
            lower = Boundary(lower.shift - self.norm, 0)
        # The upper half of the estimates shows the eigenvalues' spacing, free of most outliers.
        spacing = float(np.diff(estimates[len(estimates) // 2 :]).mean())
        width = max(TARGET_SLICE_SIZE * spacing, self.solver.tolerance**2 * self.norm)
        found = [lower, self.boundary(float(estimates[-1]) + width / TARGET_SLICE_SIZE / 2)]
        while found[-1].n_below < n_wanted:
            found.append(self.boundary(found[-1].shift + width))
            size = max(found[-1].n_below - found[-2].n_below, 1)
            width *= np.clip(TARGET_SLICE_SIZE / size, 1 / MAX_WIDTH_GROWTH, MAX_WIDTH_GROWTH)
        return found


@dataclass(frozen=True)
class _SliceSolver:
    """Finds the eigenvalues of one slice, on one thread."""

    operator: MatrixOperator
    pattern: EliminationPattern
    solver: Eigensolver
    min_width: float

    def between(self, lower: Boundary, upper: Boundary, n_wanted: int) -> list[float]:
        """Return a slice's eigenvalues, at least those that are among the lowest ``n_wanted``.

        It is bisected if they are too many, lie in one half, or do not converge. So an eigenvalue
        with more copies than a block has vectors ends up in a slice of negligible width.
        """
        size, shift = upper.n_below - lower.n_below, (lower.shift + upper.shift) / 2
        if size <= 0 or lower.n_below >= n_wanted:
            return []
        if upper.shift - lower.shift <= self.min_width:
            return [shift] * size
        inverse = ShiftedInverse(self.operator, self.pattern, shift)
        # Rounding can miscount eigenvalues that all but equal the shift.
        middle = Boundary(shift, min(max(inverse.n_below, lower.n_below), upper.n_below))
        is_divided = lower.n_below < middle.n_below < upper.n_below
        if size == 1 or (is_divided and size <= MAX_SLICE_SIZE):
            values = self._block_lanczos(inverse, upper.shift - shift, size)
            if values is not None:
                return list(values)
        del inverse  # so that the recursion holds only one factorization
        return self.between(lower, middle, n_wanted) + self.between(middle, upper, n_wanted)

    def _block_lanczos(self, inverse: ShiftedInverse, radius: float, size: int) -> Reals | None:
        """Return the ``size`` eigenvalues within ``radius`` of the shift, if they converge."""
        n_nodes = len(self.pattern.order)
        n_blocks = (VECTORS_PER_EIGENVALUE * size + EXTRA_VECTORS) // PANEL_WIDTH
        # The vectors are rows, which is the faster layout for both BLAS and LAPACK's QR.
        basis = np.empty((n_blocks * PANEL_WIDTH, n_nodes))
        projected = np.zeros((len(basis), len(basis)))
        block, _ = _orthonormalize(self.solver.random.random((PANEL_WIDTH, n_nodes)) - 0.5)
        for stop in range(PANEL_WIDTH, len(basis) + 1, PANEL_WIDTH):
            self.solver.runner.check_open()
            newest = slice(stop - PANEL_WIDTH, stop)
            basis[newest] = block
            inverse.matmat(block.T, block.T)
            # The recurrence involves two blocks. The second pass is full reorthogonalization.
            for rows in slice(max(stop - 2 * PANEL_WIDTH, 0), stop), slice(stop):
                coefficients = block @ basis[rows].T
                block -= coefficients @ basis[rows]
                projected[newest, rows] += coefficients
            block, coupling = _orthonormalize(block)
            if stop < 2 * size + EXTRA_VECTORS // 4:  # too few to have converged
                continue
            values, vectors = np.linalg.eigh(projected[:stop, :stop])
            is_inside = np.abs(values) * radius > 1
            residuals = np.linalg.norm(coupling @ vectors[newest, is_inside], axis=0)
            if len(residuals) == size and residuals.max() * radius <= self.solver.tolerance:
                return np.sort(inverse.shift + 1 / values[is_inside])
        return None


def _orthonormalize(rows: Reals) -> tuple[Reals, Reals]:
    """Return ``Q'`` and ``R`` of the transpose's QR factorization. The rows are overwritten."""
    columns, triangle = qr(rows.T, overwrite_a=True, mode="economic", check_finite=False)
    return np.asarray(columns.T, np.float64), np.asarray(triangle, np.float64)
