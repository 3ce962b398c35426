"""Inverse iteration for the lowest eigenpair, where the eigenvalues cluster and fill is low.

The shift stays below the lowest eigenvalue, so that its vector always grows fastest. It closes in
by bisection on the inertia of the factors, or sooner once the residual bounds the eigenvalue.
"""

import math

from cdcore._utils.runner import Runner
from cdcore._utils.types import Reals
from cdcore.algorithms.spectral.factorization import ShiftedInverse, find_pattern
from cdcore.algorithms.spectral.matrices import GraphMatrix
from cdcore.algorithms.spectral.operators import MatrixOperator, dot

MAX_PRODUCTS_PER_FACTORIZATION = 100  # its multiplications, over those of one matrix product
MAX_FACTORIZATIONS = 60
SOLVES_PER_SHIFT = 2
RETREAT_FACTOR = 4


def inverse_iteration(
    matrix: GraphMatrix, vector: Reals, tolerance: float, runner: Runner
) -> tuple[float, Reals] | None:
    """Improve an estimate until its residual is at most ``tolerance`` times the eigenvalue.

    Return None if the factors would be too costly, or are too inaccurate.
    """
    pattern = find_pattern(matrix.graph, MAX_PRODUCTS_PER_FACTORIZATION * matrix.graph.work)
    if pattern is None:
        return None
    operator = MatrixOperator(matrix, 1, runner)
    value, residual = _rayleigh_quotient(operator, vector)
    low, high, distance = -math.inf, value, residual  # the eigenvalue lies between low and high
    for _ in range(MAX_FACTORIZATIONS):
        shift = max(high - distance, (low + high) / 2)
        inverse = ShiftedInverse(operator, pattern, shift)
        if inverse.n_below:
            high, distance = shift, RETREAT_FACTOR * distance
            continue
        for _ in range(SOLVES_PER_SHIFT):
            vector = inverse.matvec(vector)
            vector /= math.sqrt(dot(vector, vector))
        value, residual = _rayleigh_quotient(operator, vector)
        if residual <= tolerance * abs(value):
            return value, vector
        low, high, distance = shift, min(high, value), residual
    return None


def _rayleigh_quotient(operator: MatrixOperator, vector: Reals) -> tuple[float, float]:
    """Return a unit vector's estimate of an eigenvalue, and the norm of its residual."""
    product = operator.matvec(vector)
    value = dot(vector, product)
    residual = product - value * vector
    return value, math.sqrt(dot(residual, residual))
