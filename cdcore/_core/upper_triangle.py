"""The upper triangle of an adjacency matrix, built from edge records by parallel counting sorts."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cdcore._kernels import build_csr
from cdcore._utils.runner import Runner, cut_evenly
from cdcore._utils.types import Integers, Positions, Reals


class TriangleRows(NamedTuple):
    """Edge records in CSR form, grouped by one of their ends. `build_csr` gives the encoding."""

    offsets: Integers
    ends: NDArray[np.uint32]
    weights: Reals | None


class UpperTriangle:
    """The ``n_records`` records that are not self-loops, sorted by lower and then by higher end.

    They join ``n_pairs`` pairs of nodes. ``n_two_way`` of those are listed in both directions, and
    ``n_balanced`` with equal weight both ways.
    """

    def __init__(
        self,
        n_nodes: int,
        source: Positions,
        target: Positions,
        weights: Reals | None,
        runner: Runner,
    ) -> None:
        # Each part needs a counter for each node, and the counters must not outweigh the records.
        n_parts = min(runner.threads_for(len(source)), 1 + len(source) // (n_nodes + 1))
        self._runner = runner
        self._counts = np.zeros((n_parts, n_nodes), np.int64)
        self._is_weighted = weights is not None
        self._parts = list(pairwise(len(source) * part // n_parts for part in range(n_parts + 1)))

        # A radix sort: by the higher end and then by the lower. Sorted input needs one pass only.
        is_sorted = build_csr.is_sorted(source, target)
        self._set_rows(self._group_records(source, target, weights, by_low=is_sorted))
        if not is_sorted:
            self._set_rows(self._transpose())
        counts = self._for_each_part(partial(build_csr.count_pairs, self._rows))
        self.n_pairs, self.n_two_way, self.n_balanced = map(sum, zip(*counts, strict=True))
        self.n_records = len(self._rows.ends)

    def symmetrize(
        self, keep_weights: bool, one_way: bool, directed: bool
    ) -> tuple[Integers, Positions, Reals | None, Reals | None]:
        """Return the offsets, neighbors and weights of the symmetric matrix. Call this only once.

        A pair weighs the sum of its records; with ``one_way``, of those from low to high only.
        If ``directed``, the last array has the sum of the records in each arc's own direction.
        """
        offsets = build_csr.counts_to_cursors(self._counts)
        neighbors = np.empty(2 * self.n_pairs, np.int32)
        weights = np.empty(2 * self.n_pairs) if keep_weights else None
        out_weights = np.empty(2 * self.n_pairs) if directed else None

        def fill(start: int, stop: int, cursors: Integers) -> None:
            build_csr.fill_arcs(
                self._rows, start, stop, cursors, neighbors, weights, one_way, out_weights
            )

        self._for_each_part(fill)
        return offsets, neighbors, weights, out_weights

    def _group_records(
        self, source: Positions, target: Positions, weights: Reals | None, by_low: bool
    ) -> TriangleRows:
        def count(start: int, stop: int, counts: Integers) -> None:
            build_csr.count_records(source[start:stop], target[start:stop], by_low, counts)

        def scatter(start: int, stop: int, cursors: Integers) -> None:
            values = None if weights is None else weights[start:stop]
            build_csr.scatter_records(
                source[start:stop], target[start:stop], values, by_low, cursors, rows
            )

        self._for_each_part(count)
        rows = self._allocate_rows()
        self._for_each_part(scatter)
        return rows

    def _transpose(self) -> TriangleRows:
        self._for_each_part(partial(build_csr.count_columns, self._rows))
        rows = self._allocate_rows()
        self._for_each_part(partial(build_csr.transpose, self._rows, rows))
        return rows

    def _for_each_part[Result](
        self, kernel: Callable[[int, int, Integers], Result]
    ) -> list[Result]:
        """Call ``kernel(start, stop, counts)`` for each part, in parallel."""
        if len(self._parts) == 1:
            return [kernel(*self._parts[0], self._counts[0])]
        parts = range(len(self._parts))
        return self._runner.map(lambda _, i: kernel(*self._parts[i], self._counts[i]), parts, parts)

    def _allocate_rows(self) -> TriangleRows:
        """Allocate the rows that were counted, and turn the counts into write cursors."""
        offsets = build_csr.counts_to_cursors(self._counts)
        weights = np.empty(offsets[-1]) if self._is_weighted else None
        return TriangleRows(offsets, np.empty(offsets[-1], np.uint32), weights)

    def _set_rows(self, rows: TriangleRows) -> None:
        """Make these the input of the next pass, and divide them among the parts."""
        self._rows, self._parts = rows, [(0, len(rows.offsets) - 1)]
        if len(self._counts) > 1:
            self._parts = list(pairwise(cut_evenly(rows.offsets, len(self._counts)).tolist()))
        self._counts.fill(0)
