"""Shift-invert subspace iteration with locking (Saad 2011, chapter 5).

A polynomial filter crawls where the wanted eigenvalues cluster, as on a long path, and more so
where a clique or a hub puts a few outliers below the cluster. Multiplying by ``(M - shift I)^-1``
spreads out the eigenvalues next to the shift. So converged pairs are locked, lowest first, and the
shift follows just below the first pair that remains. The inertia of the factors shows whether it
has passed an eigenvalue that is not locked.
"""

from functools import cached_property

import numpy as np

from cdcore.algorithms.spectral.convergence import ROUNDING_LEVEL
from cdcore.algorithms.spectral.factorization import (
    EliminationPattern,
    ShiftedInverse,
    find_pattern,
)
from cdcore.algorithms.spectral.rayleigh_ritz import Subspace

MAX_ITERATIONS = 100
SOLVES_PER_ITERATION = 4
MAX_CONVERGENCE_FACTOR = 0.7  # of one solve; above it, a closer shift is sought
SHIFT_RATIO = 4  # by which a new shift must be closer, and by which a rejected one retreats
MAX_ERROR_SHARE = 0.05  # of a solve, in the residual that counts as converged
TYPICAL_FACTORIZATIONS = 3
TYPICAL_SOLVES = 30
SIMD_GAIN = 4  # how much faster a multiplication is in a panel than in a factorization


class ShiftInvert:
    """The solver for one subspace. The graph is ordered only once that is needed."""

    def __init__(self, subspace: Subspace) -> None:
        self.subspace = subspace

    @cached_property
    def pattern(self) -> EliminationPattern | None:
        """The pattern of the factors, or None if they would be too large."""
        return find_pattern(self.subspace.matrix.graph)

    def is_cheaper_than(self, n_products: float) -> bool:
        """Tell whether solving costs less than so many products of the matrix and the block."""
        if self.pattern is None:
            return False
        graph, width = self.subspace.matrix.graph, self.subspace.width
        factorizing = TYPICAL_FACTORIZATIONS * SIMD_GAIN * self.pattern.multiplications
        solving = TYPICAL_SOLVES * 2 * len(self.pattern.rows) * width
        return factorizing + solving < n_products * (graph.n_nodes + len(graph.neighbors)) * width

    def solve(self) -> bool:
        """Iterate from the subspace's Ritz pairs until they converge, and tell whether they did."""
        if self.pattern is None:
            return False
        subspace, inverse = self.subspace, None
        for _ in range(MAX_ITERATIONS):
            n_locked = _count_converged(subspace)
            if n_locked == subspace.n_wanted:
                return True
            inverse = _update_shift(subspace, self.pattern, inverse, n_locked)
            locked = subspace.basis[:, :n_locked].copy()
            active = subspace.basis[:, n_locked:].copy()
            for _ in range(SOLVES_PER_ITERATION):
                inverse.matmat(active, active)
                active -= locked @ (locked.T @ active)
            norms = np.linalg.norm(active, axis=0)
            if not norms.all():  # a vector lay within the locked ones
                return False
            subspace.basis[:, n_locked:] = active / norms
            subspace.rayleigh_ritz()
        return False


def _count_converged(subspace: Subspace) -> int:
    """Count the lowest Ritz pairs that have converged, up to the first that has not.

    Outliers stretch the spread that sets the subspace's threshold, so that any mixture of a
    cluster's vectors would pass. A residual must also be small beside the gap to the block's end.
    """
    gaps = subspace.values[-1] - subspace.values[: subspace.n_wanted]
    rounding = ROUNDING_LEVEL * subspace.bounds.norm
    thresholds = np.clip(subspace.tolerance * gaps, rounding, subspace.threshold)
    has_converged = subspace.residual_norms[: subspace.n_wanted] <= thresholds
    return int(np.logical_and.accumulate(has_converged).sum())


def _update_shift(
    subspace: Subspace, pattern: EliminationPattern, current: ShiftedInverse | None, n_locked: int
) -> ShiftedInverse:
    """Return an inverse whose shift lies below all eigenvalues that are not locked."""
    value, last = subspace.values[n_locked], subspace.values[-1]
    # Some eigenvalue lies within the residual's norm. A shift much closer than the block is wide
    # would turn all its vectors into one.
    distance = max(
        2 * min(subspace.residual_norms[n_locked], subspace.bounds.norm),
        (last - value) / 8,
        10 * ROUNDING_LEVEL * subspace.bounds.norm,
    )
    while True:
        if current is not None and current.n_below <= n_locked:
            is_fast = value - current.shift < MAX_CONVERGENCE_FACTOR * (last - current.shift)
            if is_fast or value - current.shift < SHIFT_RATIO * distance:
                return current
        candidate = ShiftedInverse(subspace.operator, pattern, value - distance)
        if candidate.n_below <= n_locked and (
            distance > subspace.bounds.norm or _is_accurate(candidate, subspace, n_locked)
        ):
            return candidate
        distance *= SHIFT_RATIO


def _is_accurate(inverse: ShiftedInverse, subspace: Subspace, column: int) -> bool:
    """Tell whether the backward error of a solve is well below the residual to be reached.

    The factorization does not pivot, so it is unstable at a shift next to the diagonal entries.
    """
    vector = subspace.basis[:, column]
    solution = inverse.matvec(vector)
    error = subspace.operator.matvec(solution) - inverse.shift * solution - vector
    backward_error = np.linalg.norm(error) / np.linalg.norm(solution)
    return bool(backward_error <= MAX_ERROR_SHARE * subspace.threshold)
