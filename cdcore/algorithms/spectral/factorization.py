"""Exact sparse factors of a shifted matrix, for graphs on which they have little fill."""

import math
from typing import NamedTuple

import numpy as np

from cdcore._core.csr import Csr, arc_sources
from cdcore._kernels.ldl import factorize
from cdcore._kernels.ldl_solve import LdlFactors
from cdcore._kernels.minimum_degree import MinimumDegree
from cdcore._utils.memory import MAX_UNCHECKED_BYTES, total_memory
from cdcore._utils.types import Integers, Positions
from cdcore.algorithms.spectral.inverse import FactoredInverse
from cdcore.algorithms.spectral.operators import MatrixOperator

# The limits admit planar meshes, whose factors have O(m log m) entries and take O(m^1.5) time.
MAX_FILL = 16  # entries of L, for each entry of the matrix
MAX_SCHUR_FILL = 6  # the same for the Schur complement, at any step
MAX_WORK_FACTOR = 6  # multiplications, over the matrix's entries to the power 1.5
MEMORY_PER_ENTRY = 64  # bytes that the machine must have for each entry of L, which takes 12


class EliminationPattern(NamedTuple):
    """An elimination order, and the nodes in each column of ``L``, sorted by their steps."""

    order: Positions
    step_of: Positions  # the inverse of the order
    offsets: Integers
    rows: Positions
    multiplications: float  # in one factorization


def find_pattern(graph: Csr, max_multiplications: float = math.inf) -> EliminationPattern | None:
    """Order the nodes by minimum degree. Return None if the factors would be too large."""
    n_entries = graph.n_nodes + len(graph.neighbors)
    max_entries = MAX_FILL * n_entries
    if max_entries * MEMORY_PER_ENTRY > MAX_UNCHECKED_BYTES:
        max_entries = min(max_entries, int(total_memory() / MEMORY_PER_ENTRY))
    found = MinimumDegree(graph, max_entries)
    max_multiplications = min(max_multiplications, MAX_WORK_FACTOR * n_entries**1.5)
    if not found.run(MAX_SCHUR_FILL * n_entries, max_multiplications):
        return None
    order, step_of, offsets, rows = map(
        np.asarray, (found.order, found.step_of, found.offsets, found.rows)
    )
    keys = np.sort(arc_sources(offsets).astype(np.int64) << 32 | step_of[rows[: offsets[-1]]])
    sorted_rows = order[keys & 0xFFFFFFFF]
    return EliminationPattern(order, step_of, offsets, sorted_rows, found.multiplications)


class ShiftedInverse(FactoredInverse):
    """The inverse of ``M - shift * I``.

    Attributes
    ----------
    n_below : int
        The number of eigenvalues of ``M`` below the shift, by Sylvester's law of inertia.
    """

    def __init__(self, operator: MatrixOperator, pattern: EliminationPattern, shift: float) -> None:
        matrix = operator.matrix
        diagonal = (matrix.diagonal - shift) / matrix.scales**2
        multipliers, inverse_pivots = factorize(matrix.graph, pattern, diagonal)
        super().__init__(
            operator,
            LdlFactors(pattern.order, pattern.offsets, pattern.rows, multipliers, inverse_pivots),
        )
        self.shift = shift
        # The rank-one term lifts one eigenvalue past the shift if it flips the determinant's sign.
        self.n_below = int(np.count_nonzero(inverse_pivots < 0)) - (self.determinant_ratio < 0)
