"""Implicitly restarted Lanczos (SciPy's ``eigsh``), with deflation so that it skips no eigenvalue.

Lanczos's method follows one vector, and can miss copies of a repeated eigenvalue though all its
residuals are tiny. So the vectors found are deflated and the search is repeated, until it finds
nothing lower. Where it converges slowly on a Laplacian, it runs in shift-invert mode.
"""

from collections.abc import Callable
from inspect import signature
from typing import Any

import numpy as np
from scipy.sparse.linalg import ArpackError, LinearOperator, cg, eigsh

from cdcore._utils.runner import Runner
from cdcore._utils.types import Reals
from cdcore.algorithms.spectral.convergence import (
    ROUNDING_LEVEL,
    Eigenpairs,
    estimate_bounds,
    residual_threshold,
)
from cdcore.algorithms.spectral.matrices import GraphMatrix
from cdcore.algorithms.spectral.operators import MatrixOperator
from cdcore.algorithms.spectral.preconditioner import Preconditioner

type Matvec = Callable[[Reals], Reals]

MAX_RESTARTS = 20_000
MAX_LAPLACIAN_RESTARTS = 100  # in each mode, since there is another to try
RELATIVE_SHIFTS = 1e-12, 1e-9, 1e-6  # for shift-invert, as shares of the matrix's norm
MAX_CG_ITERATIONS = 500
EXTRA_LANCZOS_VECTORS = 24


def solve_by_lanczos(
    matrix: GraphMatrix,
    n_wanted: int,
    tolerance: float,
    random: np.random.Generator,
    runner: Runner,
) -> Eigenpairs | None:
    """Return the lowest eigenpairs, or None if they do not converge."""
    lanczos = _DeflatedLanczos(matrix, n_wanted, tolerance, random, runner)
    max_restarts = MAX_LAPLACIAN_RESTARTS if matrix.is_laplacian else MAX_RESTARTS
    found = lanczos.solve(lanczos.reflected, max_restarts, ROUNDING_LEVEL / 10)
    if found or not matrix.is_laplacian:
        return found
    # A larger shift separates the lowest eigenvalues less, and a smaller one costs the highest
    # wanted one its accuracy.
    for relative_shift in RELATIVE_SHIFTS:
        inverse = lanczos.shift_invert(relative_shift)
        for arpack_tolerance in 1e-2, tolerance / 100:
            if found := lanczos.solve(inverse, max_restarts, arpack_tolerance):
                return found
    return None


class _DeflatedLanczos:
    """One eigenproblem, and the spectral transformations under which it can be solved.

    A transformation is positive definite, and its highest eigenvectors are the matrix's lowest.
    Deflation moves an eigenvalue to 0, and so out of the search.
    """

    def __init__(
        self,
        matrix: GraphMatrix,
        n_wanted: int,
        tolerance: float,
        random: np.random.Generator,
        runner: Runner,
    ) -> None:
        self.matrix, self.n_wanted, self.tolerance = matrix, n_wanted, tolerance
        self.random, self.runner = random, runner
        self.n_nodes = matrix.graph.n_nodes
        self.operator = MatrixOperator(matrix, n_wanted, runner)
        self.bounds = estimate_bounds(self.operator, random.random(self.n_nodes) - 0.5)

    def reflected(self, vector: Reals) -> Reals:
        """Multiply by ``2 |M| I - M``."""
        return 2 * self.bounds.norm * vector - self.operator.matvec(vector)

    def shift_invert(self, relative_shift: float) -> Matvec:
        """Return the product with ``(M + shift I)^-1``, by preconditioned conjugate gradients."""
        shift = relative_shift * self.bounds.norm
        shifted = self._for_scipy(lambda vector: self.operator.matvec(vector) + shift * vector)
        preconditioner = self._for_scipy(Preconditioner(self.operator, self.random, shift).matvec)
        return lambda b: cg(shifted, b, rtol=1e-13, maxiter=MAX_CG_ITERATIONS, M=preconditioner)[0]

    def solve(
        self, transformed: Matvec, max_restarts: int, arpack_tolerance: float
    ) -> Eigenpairs | None:
        """Return the matrix's lowest eigenpairs, or None if they do not converge."""
        n_wanted = n_sought = self.n_wanted
        vectors = np.empty((self.n_nodes, 0))
        previous_trace = None
        while n_sought:
            try:
                more = self._search(transformed, vectors, n_sought, max_restarts, arpack_tolerance)
            except ArpackError:
                return None
            # Rayleigh-Ritz with the matrix itself, on the old and the new vectors.
            basis = np.linalg.qr(np.hstack((vectors, more))).Q
            product = self.operator.matmat(basis, np.empty_like(basis))
            values, coordinates = np.linalg.eigh(basis.T @ product)
            threshold = residual_threshold(
                self.matrix, values, n_wanted, self.tolerance, self.bounds
            )
            values, coordinates = values[:n_wanted], coordinates[:, :n_wanted]
            vectors = basis @ coordinates

            if previous_trace is None:
                n_sought = 1  # enough to show whether any eigenvalue was skipped
            elif values.sum() < previous_trace - threshold:
                n_sought = min(2 * n_sought, n_wanted)
            else:
                n_sought = 0
            previous_trace = values.sum()
            self.runner.report("eigenvectors", n_wanted - n_sought, n_wanted)
        residuals = np.linalg.norm(product @ coordinates - vectors * values, axis=0)
        return (values, vectors) if residuals.max() <= threshold else None

    def _search(
        self, transformed: Matvec, known: Reals, n_sought: int, max_restarts: int, tolerance: float
    ) -> Reals:
        """Return a transformation's highest eigenvectors that are orthogonal to the known ones."""

        def deflated(vector: Reals) -> Reals:
            product = transformed(vector - known @ (vector @ known))
            projection: Reals = known @ (product @ known)
            return product - projection

        _, vectors = eigsh(
            self._for_scipy(deflated),
            n_sought,
            which="LA",
            ncv=min(2 * n_sought + EXTRA_LANCZOS_VECTORS, self.n_nodes),
            maxiter=max_restarts,
            tol=tolerance,
            **self._seeding(),
        )
        # One step of power iteration damps what is left of the unwanted eigenvectors.
        return np.column_stack([deflated(vector) for vector in vectors.T])

    def _seeding(self) -> dict[str, Any]:
        """Return the option that seeds ``eigsh``. Before SciPy 1.17, its restarts cannot be."""
        if "rng" in signature(eigsh).parameters:
            return {"rng": self.random}
        return {"v0": self.random.uniform(-1, 1, self.n_nodes)}

    def _for_scipy(self, matvec: Matvec) -> LinearOperator[np.float64]:
        shape = self.n_nodes, self.n_nodes
        return LinearOperator(shape, matvec, dtype=np.float64)
