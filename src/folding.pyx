"""Folding edge records, in any order and direction, into sorted symmetric rows.

Two counting sorts put the records in the upper triangle, in order. Repeats are then neighbours,
and are merged once; mirroring the triangle gives rows that are sorted and exactly symmetric.
"""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint32_t

from rows cimport arc_t, node_t
from runtime cimport pulse

import numpy as np


cdef void accumulate(arc_t[::1] counts) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(1, counts.shape[0]):
        counts[i] += counts[i - 1]


@cython.final
cdef class Triangle:
    """The records of an edge list between distinct nodes, sorted by their lower end.

    Node positions must be in range, and weights positive.
    """

    cdef readonly int64_t n_pairs     # distinct pairs of nodes
    cdef readonly int64_t n_records   # records, less the self-loops
    cdef readonly int64_t n_two_way   # pairs listed in both directions
    cdef readonly int64_t n_balanced  # of those, the pairs with equal weight both ways
    cdef Py_ssize_t n_nodes
    cdef bint weighted
    cdef int64_t work_done
    # Row r starts at offsets[r]. While rows fill, offsets[r + 1] is the next free place of r.
    cdef arc_t[::1] offsets
    cdef uint32_t[::1] ends  # twice the other end, plus 1 if the record ran from high to low
    cdef double[::1] weights

    def __init__(
        self, node_t n_nodes, const node_t[::1] source, const node_t[::1] target,
        const double[::1] weights,
    ):
        self.n_nodes = n_nodes
        self.weighted = weights is not None
        cdef arc_t[::1] by_low = np.zeros(self.n_nodes + 2, np.int64)
        cdef arc_t[::1] by_high = np.zeros(self.n_nodes + 2, np.int64)
        cdef int64_t i, low, high, previous = 0
        cdef bint in_order = True
        with nogil:
            for i in range(source.shape[0]):
                low, high = min(source[i], target[i]), max(source[i], target[i])
                by_low[low + 2] += low != high
                by_high[high + 2] += low != high
                in_order &= previous <= (low << 32 | high)
                previous = low << 32 | high
                pulse(&self.work_done, 1)
            accumulate(by_low)
            accumulate(by_high)
        self.n_records = by_low[self.n_nodes + 1]
        self.make_room(by_low if in_order else by_high)
        self.scatter(source, target, weights, in_order)
        if not in_order:
            self.transpose(by_low)
        self.count_pairs()

    cdef make_room(self, arc_t[::1] offsets):
        self.offsets = offsets
        self.ends = np.empty(self.n_records, np.uint32)
        self.weights = np.empty(self.n_records if self.weighted else 0)

    cdef scatter(
        self, const node_t[::1] source, const node_t[::1] target, const double[::1] weights,
        bint by_low,
    ):
        cdef Py_ssize_t i, row, low, high
        cdef arc_t place
        with nogil:
            for i in range(source.shape[0]):
                low, high = min(source[i], target[i]), max(source[i], target[i])
                if low != high:
                    row = low if by_low else high
                    place = self.offsets[row + 1]
                    self.offsets[row + 1] += 1
                    self.ends[place] = <uint32_t> (2 * (low + high - row) + (source[i] != low))
                    if self.weighted:
                        self.weights[place] = weights[i]
                pulse(&self.work_done, 1)

    cdef transpose(self, arc_t[::1] by_low):
        cdef arc_t[::1] offsets = self.offsets
        cdef uint32_t[::1] ends = self.ends
        cdef double[::1] weights = self.weights
        cdef Py_ssize_t low, high
        cdef arc_t i, place
        self.make_room(by_low)
        with nogil:
            for high in range(self.n_nodes):
                for i in range(offsets[high], offsets[high + 1]):
                    low = ends[i] >> 1
                    place = by_low[low + 1]
                    by_low[low + 1] += 1
                    self.ends[place] = <uint32_t> (2 * high + (ends[i] & 1))
                    if self.weighted:
                        self.weights[place] = weights[i]
                pulse(&self.work_done, 1 + offsets[high + 1] - offsets[high])

    cdef inline arc_t read_pair(self, arc_t i, arc_t stop, double* both_ways) noexcept nogil:
        """Sum the records of the pair at `i`, in each direction; return where the next starts."""
        cdef uint32_t high = self.ends[i] >> 1
        both_ways[0] = both_ways[1] = 0
        while True:
            both_ways[self.ends[i] & 1] += self.weights[i] if self.weighted else 1.0
            i += 1
            if i == stop or self.ends[i] >> 1 != high:
                return i

    cdef count_pairs(self):
        cdef double[2] sums
        cdef Py_ssize_t low
        cdef arc_t i, stop
        with nogil:
            for low in range(self.n_nodes):
                i, stop = self.offsets[low], self.offsets[low + 1]
                pulse(&self.work_done, 1 + stop - i)
                while i < stop:
                    i = self.read_pair(i, stop, sums)
                    self.n_pairs += 1
                    self.n_two_way += (sums[0] > 0) & (sums[1] > 0)
                    self.n_balanced += fabs(sums[0] - sums[1]) <= 1e-12 * min(sums[0], sums[1])

    def mirror(self, bint keep_weights, bint one_way):
        """Return the offsets, neighbours and weights of the symmetric rows.

        A pair weighs the sum of its records; with `one_way`, of those that run from low to high.
        """
        offsets_array = self.count_arcs()
        neighbors_array = np.empty(2 * self.n_pairs, np.int32)
        weights_array = np.empty(2 * self.n_pairs) if keep_weights else None
        cdef arc_t[::1] next_free = offsets_array[1:]
        cdef node_t[::1] neighbors = neighbors_array
        cdef double[::1] weights = weights_array
        cdef arc_t i, stop, arc, reverse
        cdef node_t low, high
        cdef double[2] sums
        with nogil:
            for low in range(self.n_nodes):
                i, stop, arc = self.offsets[low], self.offsets[low + 1], next_free[low]
                pulse(&self.work_done, 1 + stop - i)
                while i < stop:
                    high = self.ends[i] >> 1
                    i = self.read_pair(i, stop, sums)
                    reverse = next_free[high]
                    next_free[high] += 1
                    neighbors[arc], neighbors[reverse] = high, low
                    if keep_weights:
                        weights[arc] = weights[reverse] = sums[0] + (0 if one_way else sums[1])
                    arc += 1
                next_free[low] = arc
        return offsets_array[:self.n_nodes + 1], neighbors_array, weights_array

    cdef count_arcs(self):
        """The start of each symmetric row, one place on."""
        result = np.zeros(self.n_nodes + 2, np.int64)
        cdef arc_t[::1] counts = result
        cdef Py_ssize_t low, high, previous, n_higher
        cdef arc_t i
        with nogil:
            for low in range(self.n_nodes):
                previous, n_higher = low, 0
                for i in range(self.offsets[low], self.offsets[low + 1]):
                    high = self.ends[i] >> 1
                    counts[high + 2] += high != previous
                    n_higher += high != previous
                    previous = high
                counts[low + 2] += n_higher
                pulse(&self.work_done, 1 + n_higher)
            accumulate(counts)
        return result
