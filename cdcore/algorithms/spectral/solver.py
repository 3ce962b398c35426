"""Choosing an eigensolver for a matrix, and falling back on another where it does not converge."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Literal, get_args

import numpy as np

from cdcore._utils.blas import serial_blas
from cdcore._utils.memory import MAX_UNCHECKED_BYTES, total_memory
from cdcore._utils.options import Seed, check_seed
from cdcore._utils.runner import Runner
from cdcore._utils.types import Reals
from cdcore.algorithms.spectral.chebyshev import chebyshev_iteration, needs_preconditioner
from cdcore.algorithms.spectral.convergence import Eigenpairs
from cdcore.algorithms.spectral.dense import run_interruptibly
from cdcore.algorithms.spectral.lanczos import solve_by_lanczos
from cdcore.algorithms.spectral.lobpcg import lobpcg
from cdcore.algorithms.spectral.low_degree import refine_low_degree_rows
from cdcore.algorithms.spectral.matrices import GraphMatrix
from cdcore.algorithms.spectral.operators import MatrixOperator
from cdcore.algorithms.spectral.rayleigh_ritz import Subspace
from cdcore.algorithms.spectral.shift_invert import ShiftInvert
from cdcore.progress import ProgressOption

type SolverName = Literal["auto", "eigsh"]

# LAPACK is faster than the iterative solvers up to either of these sizes.
MAX_DENSE_NODES = 160
MAX_DENSE_NODES_PER_VECTOR = 8

BYTES_PER_ENTRY = 32  # of the eigenvectors, in the copies that the solver and k-means hold at once
DENSE_BYTES_PER_ENTRY = 40  # the matrix, its eigenvectors, and the copies that LAPACK works on
MAX_WORK_FOR_CHOSEN_K = 10**11  # n k^2, which takes minutes


@dataclass(frozen=True)
class Eigensolver:
    """The settings, the random generator and the threads of one call.

    `residual_threshold` defines ``tolerance``. ``chosen_k`` is the number of communities, if
    `choose_k` gave it rather than the caller.
    """

    name: SolverName
    tolerance: float
    random: np.random.Generator
    runner: Runner
    chosen_k: int | None = None

    def __post_init__(self) -> None:
        if self.name not in get_args(SolverName.__value__):
            raise ValueError(f"solver must be 'auto' or 'eigsh', not {self.name!r}")

    def lowest_eigenpairs(self, matrix: GraphMatrix, n_wanted: int) -> Eigenpairs:
        """Return the lowest eigenvalues in ascending order, and their unit vectors as columns."""
        self._check_size(matrix.graph.n_nodes, n_wanted)
        if _prefers_dense(matrix.graph.n_nodes, n_wanted):
            values, vectors = self._solve_dense(matrix, n_wanted)
        else:
            values, vectors = self._solve_sparse(matrix, n_wanted)
        refine_low_degree_rows(matrix, values, vectors, self.tolerance)
        return values, vectors

    def _solve_dense(self, matrix: GraphMatrix, n_wanted: int) -> Eigenpairs:
        dense: Reals = np.eye(matrix.graph.n_nodes)
        MatrixOperator(matrix, len(dense), self.runner).matmat(dense, dense)
        values, vectors = run_interruptibly(partial(np.linalg.eigh, dense), len(dense), self.runner)
        return values[:n_wanted], vectors[:, :n_wanted].copy()

    def _solve_sparse(self, matrix: GraphMatrix, n_wanted: int) -> Eigenpairs:
        found = self._solve_by_blocks(matrix, n_wanted) if self.name == "auto" else None
        if found is None:
            found = solve_by_lanczos(matrix, n_wanted, self.tolerance, self.random, self.runner)
        if found is None:
            raise RuntimeError(
                f"the {n_wanted} eigenvectors did not converge, since their eigenvalues lie too "
                "close to others; try another k, or another method"
            )
        return found

    def _solve_by_blocks(self, matrix: GraphMatrix, n_wanted: int) -> Eigenpairs | None:
        """Run the Chebyshev filter, and continue with another solver from where it gives up."""
        subspace = Subspace(matrix, n_wanted, self.tolerance, self.random, self.runner)
        shift_invert = ShiftInvert(subspace)

        def prefers_shift_invert(n_products: float = math.inf) -> bool:
            # Approximate factors cost less, and suffice where the wanted eigenvalues are near 0.
            if matrix.is_laplacian or needs_preconditioner(subspace, subspace.bounds.upper):
                return False
            return shift_invert.is_cheaper_than(n_products)

        has_converged = chebyshev_iteration(subspace, prefers_shift_invert)
        if not has_converged and prefers_shift_invert():
            has_converged = shift_invert.solve()
        if not has_converged and matrix.diagonal_excess is not None:
            has_converged = lobpcg(subspace)
        return subspace.eigenpairs() if has_converged else None

    def _check_size(self, n_nodes: int, n_wanted: int) -> None:
        """Refuse eigenvectors that do not fit, or that would take long for a k nobody asked for."""
        job = f"{n_wanted:,} eigenvectors of {n_nodes:,} nodes"
        if self.chosen_k is not None:
            job = f"choose_k gives k={self.chosen_k}, and {job}"
            if n_nodes * n_wanted**2 > MAX_WORK_FOR_CHOSEN_K:
                raise ValueError(
                    f"{job} would take very long; give a smaller k, pass k={self.chosen_k} to "
                    "run it anyway, or use cdcore.detect"
                )
        if _prefers_dense(n_nodes, n_wanted):
            n_bytes = DENSE_BYTES_PER_ENTRY * n_nodes**2
        else:
            n_bytes = BYTES_PER_ENTRY * n_nodes * n_wanted
        if n_bytes > MAX_UNCHECKED_BYTES and n_bytes > total_memory():
            raise MemoryError(
                f"{job} need over {n_bytes / 1e9:,.1f} GB; give a smaller k, or choose another "
                "method"
            )


@contextmanager
def open_eigensolver(
    name: SolverName, tolerance: float, seed: Seed, threads: int | None, progress: ProgressOption
) -> Iterator[Eigensolver]:
    """Set up the solver and the threads of one call, and hold BLAS to one thread meanwhile."""
    with serial_blas(), Runner(threads, progress) as runner:
        yield Eigensolver(name, tolerance, np.random.default_rng(check_seed(seed)), runner)


def _prefers_dense(n_nodes: int, n_wanted: int) -> bool:
    return n_nodes <= max(MAX_DENSE_NODES, MAX_DENSE_NODES_PER_VECTOR * n_wanted)
