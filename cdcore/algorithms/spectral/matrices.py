"""The symmetric matrices whose lowest eigenvectors show communities."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cdcore._core.csr import Csr
from cdcore._utils.types import Reals


@dataclass(frozen=True)
class GraphMatrix:
    """The matrix ``diag(diagonal) - S A S + w v v'``, which is never formed.

    Attributes
    ----------
    graph : Csr
        Gives the adjacency matrix ``A``, without its self-loops.
    diagonal : ndarray
        The diagonal, apart from the rank-one term.
    scales : ndarray
        The diagonal of ``S``.
    rank_one_vector, rank_one_weight : ndarray, float
        ``v`` and ``w``. In the modularity matrix they are the null model. In a Laplacian ``v`` is
        the null vector, and the term moves its eigenvalue to ``w`` (Hotelling's deflation).
    is_laplacian : bool
        Whether it is a Laplacian, normalized or not.
    diagonal_excess : ndarray or None
        If the sparse part is ``S (L + diag(excess)) S`` for the graph's Laplacian ``L``, this
        non-negative excess. Only such a matrix can be preconditioned.
    """

    graph: Csr
    diagonal: Reals
    scales: Reals
    rank_one_vector: Reals
    rank_one_weight: float = 0.0
    is_laplacian: bool = False
    diagonal_excess: Reals | None = None

    @cached_property
    def bulk_center(self) -> float:
        """An estimate of where the bulk of the eigenvalues lies."""
        return float(np.median(self.diagonal))


def laplacian(graph: Csr, k: int, *, normalized: bool) -> GraphMatrix:
    """Return a connected graph's Laplacian, with the eigenvalue 0 moved above the ``k``-th."""
    inverse_scales = np.sqrt(graph.degrees) if normalized else np.ones(graph.n_nodes)
    diagonal = graph.without_loops().degrees / inverse_scales**2
    return GraphMatrix(
        graph,
        diagonal,
        scales=1 / inverse_scales,
        rank_one_vector=inverse_scales / np.linalg.norm(inverse_scales),
        # The n - k + 1 eigenvalues from the k-th on add up to at most the trace.
        rank_one_weight=1.1 * float(diagonal.sum()) / (graph.n_nodes - k + 1),
        is_laplacian=True,
        diagonal_excess=np.zeros(graph.n_nodes),
    )


def negated_modularity(graph: Csr) -> tuple[GraphMatrix, float]:
    """Return ``shift * I - B`` for the modularity matrix ``B = A - d d' / 2m``, and the shift.

    On nearly regular graphs, such as paths and meshes, the highest eigenvalues of ``B`` cluster
    just below the largest degree. Shifted by that degree, the sparse part is diagonally dominant
    and can be preconditioned. Other graphs get no shift.
    """
    max_degree = float(graph.degrees.max())
    is_nearly_regular = max_degree < 2 * graph.volume / graph.n_nodes
    shift = max_degree if is_nearly_regular else 0.0
    diagonal = np.full(graph.n_nodes, shift)
    if graph.loops is not None:
        diagonal -= 2 * graph.loops
    matrix = GraphMatrix(
        graph,
        diagonal,
        scales=np.ones(graph.n_nodes),
        rank_one_vector=graph.degrees,
        rank_one_weight=1 / (graph.volume or 1),
        diagonal_excess=shift - graph.degrees if is_nearly_regular else None,
    )
    return matrix, shift


def negated_modularity_within(community: Csr, degrees: Reals, volume: float) -> GraphMatrix:
    """Return ``-B(g)`` for a community ``g``, given its nodes' degrees and the graph's volume.

    Newman's generalized modularity matrix ``B(g)`` is the community's block of ``B``, with a
    diagonal that makes each row add up to 0. Self-loops cancel, so the community must have none.
    """
    return GraphMatrix(
        community,
        diagonal=community.degrees - degrees * (degrees.sum() / volume),
        scales=np.ones(community.n_nodes),
        rank_one_vector=degrees,
        rank_one_weight=1 / volume,
    )


def bethe_hessian(graph: Csr, r: float) -> GraphMatrix:
    """Return ``(r^2 - 1) I - r A + D`` for a graph without self-loops."""
    return GraphMatrix(
        graph,
        diagonal=graph.degrees + (r * r - 1),
        scales=np.full(graph.n_nodes, r**0.5),
        rank_one_vector=np.zeros(graph.n_nodes),
    )
