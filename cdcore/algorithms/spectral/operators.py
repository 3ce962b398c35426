"""Products of a graph's matrix with blocks of vectors (SpMM), on several threads."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from cdcore._kernels.spmm import PANEL_WIDTH, SpmmWorkspace
from cdcore._utils.runner import Runner
from cdcore._utils.types import Reals
from cdcore.algorithms.spectral.matrices import GraphMatrix

PLAIN_PRODUCT = np.array([[1.0, 0.0, 0.0]])  # the recurrence whose one step is M x


def dot(one: Reals, other: Reals) -> float:
    """Return a dot product without BLAS, whose rounding depends on its number of threads."""
    return float(np.einsum("i,i", one, other))


class Operator(ABC):
    """A linear operator that writes its products in place."""

    @abstractmethod
    def matmat(self, source: Reals, target: Reals) -> Reals:
        """Multiply the columns of ``source`` into ``target``, and return that. They may be one."""

    def matvec(self, vector: Reals) -> Reals:
        """Return the product with one vector."""
        return self.matmat(vector.reshape(-1, 1), np.empty((len(vector), 1)))[:, 0]


class MatrixOperator(Operator):
    """Multiplies by a matrix ``M``. Each thread takes whole panels of eight columns."""

    def __init__(self, matrix: GraphMatrix, max_columns: int, runner: Runner) -> None:
        self.matrix = matrix
        self._runner = runner
        n_panels = math.ceil(max_columns / PANEL_WIDTH)
        n_threads = runner.threads_for(PANEL_WIDTH * n_panels * len(matrix.graph.neighbors))
        self._workspaces = runner.workers(lambda: SpmmWorkspace(matrix), min(n_panels, n_threads))

    def matmat(self, source: Reals, target: Reals) -> Reals:
        """Write ``M source`` to ``target``, and return that."""
        return self.run_recurrence(source, target, PLAIN_PRODUCT)

    def run_recurrence(
        self, source: Reals, target: Reals, coefficients: Reals, right_vector: Reals | None = None
    ) -> Reals:
        """Step to ``a M x + b x + c x_previous`` for each row ``(a, b, c)`` of ``coefficients``.

        With a ``right_vector`` u, the matrix's rank-one term is ``w v u'``.
        """

        def run(workspace: SpmmWorkspace, panel: Reals, result: Reals) -> None:
            workspace.run_recurrence(panel, result, coefficients, right_vector)

        return self.map_panels(run, source, target)

    def map_panels(
        self, kernel: Callable[[SpmmWorkspace, Reals, Reals], None], source: Reals, target: Reals
    ) -> Reals:
        """Run a kernel from each panel of ``source`` to that of ``target``, which is returned."""

        def run(workspace: SpmmWorkspace, start: int) -> None:
            columns = slice(start, start + PANEL_WIDTH)
            kernel(workspace, source[:, columns], target[:, columns])

        self._runner.map(run, self._workspaces, range(0, source.shape[1], PANEL_WIDTH))
        return target
