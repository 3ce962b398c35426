"""Sums over common neighbors as matrix products, for a graph with many of its possible edges."""

from collections.abc import Callable

import numpy as np

from cdcore._core.csr import Csr
from cdcore._kernels.common_neighbors import MIN_ENTRY, closed_neighborhoods
from cdcore._utils.blas import serial_blas
from cdcore._utils.runner import CALLING_THREAD, Runner
from cdcore._utils.types import Reals

TILE = 256  # rows and columns in one task


class DenseCommonNeighbors:
    """Does the work of the kernels in ``common_neighbors.pyx`` with BLAS."""

    def __init__(self, graph: Csr, runner: Runner) -> None:
        self._graph, self._runner = graph, runner
        self._is_arc = np.zeros((graph.n_nodes, graph.n_nodes), bool)
        for row, start, stop in zip(self._is_arc, graph.offsets, graph.offsets[1:], strict=False):
            row[graph.neighbors[start:stop]] = True

    def find_similarities(self) -> Reals:
        """Return the similarity of each arc."""
        means, inverse_norms = closed_neighborhoods(self._graph, CALLING_THREAD).T
        rows = self._matrix(1.0 if self._graph.weights is None else self._graph.weights, means)
        with np.errstate(under="ignore"):
            rows *= inverse_norms[:, None]
        np.maximum(rows, MIN_ENTRY, out=rows, where=self._is_arc)
        cosines = self._on_arcs("similarity", lambda one, other: rows[one] @ rows[other].T)
        self._similarities: Reals = np.minimum(cosines, 1, out=cosines)
        return self._similarities

    def find_densities(self) -> Reals:
        """Return the density that each arc would have at weight 1."""
        values, closed = self._matrix(self._similarities, 1.0), self._matrix(1.0, 1.0)

        def tile(one: slice, other: slice) -> Reals:
            sums: Reals = values[one] @ closed[other].T + closed[one] @ values[other].T
            return sums

        return self._on_arcs("density", tile)

    def _matrix(self, of_arcs: Reals | float, diagonal: Reals | float) -> Reals:
        matrix = np.zeros(self._is_arc.shape)
        matrix[self._is_arc] = of_arcs
        np.fill_diagonal(matrix, diagonal)
        return matrix

    def _on_arcs(self, stage: str, tile: Callable[[slice, slice], Reals]) -> Reals:
        """Build a symmetric matrix from the tiles of one triangle, and return its arcs' entries."""
        matrix = np.empty(self._is_arc.shape)
        ranges = [slice(start, start + TILE) for start in range(0, len(matrix), TILE)]

        def fill(_: object, place: tuple[slice, slice]) -> None:
            values = tile(*place)
            if place[0] == place[1]:  # BLAS may round the two halves differently
                values = np.maximum(values, values.T)
            matrix[place], matrix[place[::-1]] = values, values.T

        tiles = [(one, other) for i, one in enumerate(ranges) for other in ranges[i:]]
        with serial_blas():
            self._runner.map(fill, range(self._runner.threads), tiles, stage)
        return matrix[self._is_arc]
