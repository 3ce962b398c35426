"""Finding the lowest eigenpairs of a matrix, by whichever means suits it."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np

from cdcore._memory import total_memory
from cdcore._runner import Runner
from cdcore._spectra.accuracy import Pairs
from cdcore._spectra.lanczos import solve_by_lanczos
from cdcore._spectra.light import restore_light_rows
from cdcore._spectra.matrix import Matrix, Products
from cdcore._spectra.subspace import solve_in_blocks
from cdcore._types import Reals

SolverName: TypeAlias = Literal["auto", "eigsh"]

BYTES_PER_ENTRY = 32  # in the copies that the solver and k-means hold at once
SMALL = 160  # nodes; up to here a dense solver is quicker
NODES_PER_VECTOR = 8  # and so it is with fewer
QUICK = 600  # nodes; a larger dense solve would keep Ctrl-C waiting


@dataclass(frozen=True)
class Solver:
    """One call's settings. ``tolerance`` is explained in `cdcore._spectra.accuracy`."""

    name: SolverName
    tolerance: float
    random: np.random.Generator
    runner: Runner

    def __post_init__(self) -> None:
        if self.name not in get_args(SolverName):
            raise ValueError(f"solver must be 'auto' or 'eigsh', not {self.name!r}")

    def lowest(self, matrix: Matrix, count: int) -> Pairs:
        """Return the lowest eigenvalues in ascending order, and their unit vectors as columns."""
        values, vectors = self._solve(matrix, count)
        restore_light_rows(matrix, values, vectors, self.tolerance)
        return values, vectors

    def _solve(self, matrix: Matrix, count: int) -> Pairs:
        needed = BYTES_PER_ENTRY * matrix.graph.n_nodes * count
        if needed > 1e8 and needed > total_memory():
            raise MemoryError(
                f"{count:,} eigenvectors of {matrix.graph.n_nodes:,} nodes need over "
                f"{needed / 1e9:,.0f} GB; give a smaller k, or choose another method"
            )
        if matrix.graph.n_nodes > max(SMALL, NODES_PER_VECTOR * count):
            for solve in (solve_in_blocks, solve_by_lanczos)[self.name == "eigsh" :]:
                if found := solve(matrix, count, self.tolerance, self.random, self.runner):
                    return found
            raise RuntimeError(
                f"the {count} eigenvectors did not converge, since their eigenvalues lie too close "
                "to others; try another k, or another method"
            )
        dense: Reals = np.eye(matrix.graph.n_nodes)
        Products(matrix, len(dense), self.runner).apply(dense, dense)
        values, vectors = (
            np.linalg.eigh(dense)
            if len(dense) <= QUICK
            else self.runner.aside(lambda: np.linalg.eigh(dense))
        )
        return values[:count], vectors[:, :count].copy()
