"""Solving with factors of a matrix's sparse part, and Sherman-Morrison for its rank-one term."""

import math
from typing import NamedTuple

import numpy as np

from cdcore._kernels.ldl_solve import LdlFactors
from cdcore._kernels.spmm import SpmmWorkspace
from cdcore._utils.types import Reals
from cdcore.algorithms.spectral.operators import MatrixOperator, Operator, dot


class ShermanMorrison(NamedTuple):
    """What turns solves with ``K`` into solves with ``K + w v v'``."""

    vector: Reals  # v
    solution: Reals  # K^-1 v / (v' K^-1 v)
    quadratic_form: float  # v' (K + w v v')^-1 v


class FactoredInverse(Operator):
    """The inverse of ``K + w v v'``, given the factors of ``S^-1 K S^-1``.

    Attributes
    ----------
    determinant_ratio : float
        ``det(K + w v v') / det(K)``, which is ``1 + w v' K^-1 v``.
    """

    def __init__(self, operator: MatrixOperator, factors: LdlFactors) -> None:
        matrix, n_nodes = operator.matrix, operator.matrix.graph.n_nodes
        self._operator, self._factors = operator, factors
        self._inverse_scales = 1 / matrix.scales
        self._update = ShermanMorrison(np.zeros(n_nodes), np.zeros(n_nodes), 0.0)
        self.determinant_ratio = 1.0
        if matrix.rank_one_weight:
            # The update needs one solve with the factors alone.
            solution = self.matvec(matrix.rank_one_vector)
            quadratic_form = dot(solution, matrix.rank_one_vector)
            # It is 0 at an eigenvalue. Replacing that changes the matrix only as rounding does.
            self.determinant_ratio = (1 + matrix.rank_one_weight * quadratic_form) or math.ulp(1)
            self._update = ShermanMorrison(
                vector=matrix.rank_one_vector * self._inverse_scales,
                solution=solution / quadratic_form / self._inverse_scales,
                quadratic_form=quadratic_form / self.determinant_ratio,
            )

    def matmat(self, source: Reals, target: Reals) -> Reals:
        """Write the solutions for the columns of ``source`` to ``target``."""

        def solve(workspace: SpmmWorkspace, panel: Reals, result: Reals) -> None:
            scratch = workspace.scratch_panel
            self._factors.solve(panel, result, self._inverse_scales, self._update, scratch)

        return self._operator.map_panels(solve, source, target)
