"""Recomputing the entries of eigenvectors at nodes of negligible weighted degree.

A solver's absolute error is alike at all nodes, but the true entries shrink with a node's degree,
and the methods scale them up again. Such a node's row would be noise, and could take a cluster for
itself. Its own equation in ``M x = value * x`` gives the row accurately from its neighbors' rows.
"""

from typing import TYPE_CHECKING

import numpy as np

from cdcore._kernels.subgraph import take_rows
from cdcore._utils.types import Positions, Reals
from cdcore.algorithms.spectral.matrices import GraphMatrix

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NOISE_FACTOR = 10  # relative sizes below this many times the solver's tolerance count as noise
MAX_ITERATIONS = 100


def refine_low_degree_rows(
    matrix: GraphMatrix, values: Reals, vectors: Reals, tolerance: float
) -> None:
    """Solve for the rows that the solver's error swamps, by Jacobi iteration, in place."""
    # The entries of a smooth eigenvector scale as these do: with the degree, or its square root.
    magnitudes = matrix.rank_one_vector
    noise = NOISE_FACTOR * tolerance
    is_reliable = magnitudes >= noise * magnitudes.mean()
    if is_reliable.all():
        return
    candidates = np.flatnonzero(~is_reliable & (magnitudes > 0)).astype(np.int32)
    nodes = _rows_below_noise(vectors, candidates, noise)
    if not len(nodes):
        return

    # Row i reads: (diagonal[i] - value) x[i] = (S A S x)[i] - w v[i] (v' x).
    adjacency = _scaled_adjacency_rows(matrix, nodes)
    rank_one_term = np.outer(magnitudes[nodes], matrix.rank_one_weight * (magnitudes @ vectors))
    pivots = matrix.diagonal[nodes, None] - values
    is_solvable = np.abs(pivots) > noise * np.abs(values).max()
    pivots[~is_solvable] = 1

    max_ratios = np.abs(vectors[is_reliable] / magnitudes[is_reliable, None]).max(axis=0)
    limits = np.outer(magnitudes[nodes], max_ratios)
    vectors[nodes] = previous = vectors[nodes].clip(-limits, limits)
    for _ in range(MAX_ITERATIONS):
        current = np.where(is_solvable, (adjacency @ vectors - rank_one_term) / pivots, previous)
        vectors[nodes] = current
        if (np.abs(current - previous) <= tolerance * limits).all():
            break
        previous = current


def _rows_below_noise(vectors: Reals, nodes: Positions, noise: float) -> Positions:
    """Keep the nodes with the smallest rows, as many as have a joint norm below ``noise``.

    That spares an eigenvector that is localized on nodes of low degree, and so is accurate there.
    """
    squared_norms = (vectors[nodes] ** 2).sum(axis=1)
    order = squared_norms.argsort()
    return np.sort(nodes[order[squared_norms[order].cumsum() < noise**2]])


def _scaled_adjacency_rows(matrix: GraphMatrix, nodes: Positions) -> csr_array[np.float64]:
    """Return some rows of ``S A S``."""
    from scipy.sparse import csr_array  # slow to import, and few graphs need it

    offsets, neighbors, weights = take_rows(matrix.graph, nodes)
    entries = matrix.scales[neighbors] * np.repeat(matrix.scales[nodes], np.diff(offsets))
    if weights is not None:
        entries *= weights
    return csr_array((entries, neighbors, offsets), shape=(len(nodes), matrix.graph.n_nodes))
