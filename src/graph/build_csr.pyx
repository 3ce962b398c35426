"""Building sorted, symmetric CSR rows from edge records in any order and direction.

Two stable counting sorts arrange the records as the upper triangle of the adjacency matrix.
Duplicates are then adjacent, and are merged once. Copying the triangle to both sides of the
diagonal gives rows that are sorted and exactly symmetric. It all takes O(n + m) time.

Each function works on one part of its input, with its own `counts` for each row. Between counting
and scattering, `counts_to_cursors` turns those into each part's write `cursors`. The number of
parts does not change the result. Node positions must be in range, and weights not 0.

A triangle is (offsets, ends, weights or None). An end is twice the other node, plus 1 if the record
ran from high to low. `cdcore._core.upper_triangle` drives these functions.
"""

from libc.math cimport INFINITY, fabs
from libc.stdint cimport int64_t, uint32_t

from csr cimport arc_t, node_t, prefetch, value_if
from runtime cimport data_of, poll_interrupt

import numpy as np

cdef enum:
    LOOKAHEAD = 16  # items between a prefetch and its use


cdef struct Triangle:
    arc_t* offsets
    uint32_t* ends
    double* weights
    arc_t last


cdef Triangle triangle_of(arrays) except *:
    offsets, ends, weights = arrays
    return Triangle(
        <arc_t*> data_of(offsets, sizeof(arc_t)), <uint32_t*> data_of(ends, sizeof(uint32_t)),
        <double*> data_of(weights, sizeof(double)), len(ends) - 1,
    )


def is_sorted(const node_t[::1] source, const node_t[::1] target):
    """Whether records ascend by their lower end, and then by their higher."""
    cdef int64_t i, pair, previous = 0, work_done = 0
    cdef bint in_order = True
    with nogil:
        for i in range(source.shape[0]):
            pair = <int64_t> min(source[i], target[i]) << 32 | max(source[i], target[i])
            if pair < previous:
                in_order = False
                break
            previous = pair
            poll_interrupt(&work_done, 1)
    return in_order


def counts_to_cursors(arc_t[:, ::1] counts):
    """Turn each part's counts into write cursors by a prefix sum. Returns the rows' offsets."""
    result = np.zeros(counts.shape[1] + 1, np.int64)
    cdef arc_t[::1] offsets = result
    cdef Py_ssize_t row, part
    cdef arc_t slot = 0
    with nogil:
        for row in range(counts.shape[1]):
            for part in range(counts.shape[0]):
                counts[part, row], slot = slot, slot + counts[part, row]
            offsets[row + 1] = slot
    return result


cdef inline node_t row_of(node_t source, node_t target, bint by_low) noexcept nogil:
    return min(source, target) if by_low else max(source, target)


def count_records(
    const node_t[::1] source, const node_t[::1] target, bint by_low, arc_t[::1] counts
):
    """Count the records, less the self-loops, in the row of their lower or their higher end."""
    cdef int64_t i, work_done = 0
    with nogil:
        for i in range(source.shape[0]):
            counts[row_of(source[i], target[i], by_low)] += source[i] != target[i]
            poll_interrupt(&work_done, 1)


def scatter_records(
    const node_t[::1] source, const node_t[::1] target, const double[::1] weights, bint by_low,
    arc_t[::1] cursors, triangle,
):
    """Put the records where `count_records` counted them."""
    cdef Triangle out = triangle_of(triangle)
    cdef int64_t i, near, far, row, work_done = 0
    cdef arc_t slot
    with nogil:
        for i in range(source.shape[0]):
            if i + 2 * LOOKAHEAD < source.shape[0]:
                near, far = i + LOOKAHEAD, i + 2 * LOOKAHEAD
                prefetch(&cursors[row_of(source[far], target[far], by_low)])
                prefetch(out.ends + cursors[row_of(source[near], target[near], by_low)])
            if source[i] != target[i]:
                row = row_of(source[i], target[i], by_low)
                slot = cursors[row]
                cursors[row] += 1
                out.ends[slot] = <uint32_t> (
                    2 * (<int64_t> source[i] + target[i] - row) + (source[i] > target[i])
                )
                if out.weights:
                    out.weights[slot] = weights[i]
            poll_interrupt(&work_done, 1)


cdef inline void prefetch_ahead(
    const Triangle* rows, arc_t i, const arc_t* cursors, const uint32_t* output
) noexcept nogil:
    prefetch(cursors + (rows.ends[min(i + 2 * LOOKAHEAD, rows.last)] >> 1))
    prefetch(output + cursors[rows.ends[min(i + LOOKAHEAD, rows.last)] >> 1])


def count_columns(triangle, node_t start, node_t stop, arc_t[::1] counts):
    """Count the entries of a range of rows in each column."""
    cdef Triangle rows = triangle_of(triangle)
    cdef int64_t i, work_done = 0
    with nogil:
        for i in range(rows.offsets[start], rows.offsets[stop]):
            counts[rows.ends[i] >> 1] += 1
            poll_interrupt(&work_done, 1)


def transpose(triangle, result, node_t start, node_t stop, arc_t[::1] cursors):
    """Put a range of rows where `count_columns` counted them."""
    cdef Triangle rows = triangle_of(triangle), out = triangle_of(result)
    cdef int64_t row, work_done = 0
    cdef arc_t i, slot
    with nogil:
        for row in range(start, stop):
            for i in range(rows.offsets[row], rows.offsets[row + 1]):
                prefetch_ahead(&rows, i, &cursors[0], out.ends)
                slot = cursors[rows.ends[i] >> 1]
                cursors[rows.ends[i] >> 1] += 1
                out.ends[slot] = <uint32_t> (2 * row + (rows.ends[i] & 1))
                if out.weights:
                    out.weights[slot] = rows.weights[i]
            poll_interrupt(&work_done, 1 + rows.offsets[row + 1] - rows.offsets[row])


cdef inline arc_t sum_duplicates(
    const Triangle* rows, arc_t i, arc_t stop, double* both_ways
) noexcept nogil:
    """Sum the records of the pair at `i`, in each direction; return where the next starts."""
    cdef uint32_t high = rows.ends[i] >> 1
    both_ways[0] = both_ways[1] = 0
    while True:
        both_ways[rows.ends[i] & 1] += rows.weights[i] if rows.weights else 1.0
        i += 1
        if i == stop or rows.ends[i] >> 1 != high:
            return i


def count_pairs(triangle, node_t first, node_t last, arc_t[::1] counts):
    """Count the arcs that a range of sorted rows gives each node.

    Returns the numbers of pairs, of those listed in both directions, and of those with equal weight
    both ways.
    """
    cdef Triangle rows = triangle_of(triangle)
    cdef int64_t low, before, n_pairs = 0, n_two_way = 0, n_balanced = 0, work_done = 0
    cdef double[2] sums
    cdef arc_t i, stop
    with nogil:
        for low in range(first, last):
            i, stop, before = rows.offsets[low], rows.offsets[low + 1], n_pairs
            poll_interrupt(&work_done, 1 + stop - i)
            while i < stop:
                prefetch(&counts[rows.ends[min(i + LOOKAHEAD, rows.last)] >> 1])
                counts[rows.ends[i] >> 1] += 1
                n_pairs += 1
                if i + 1 == stop or rows.ends[i] >> 1 != rows.ends[i + 1] >> 1:
                    i += 1
                    continue
                i = sum_duplicates(&rows, i, stop, sums)
                n_two_way += (sums[0] != 0) & (sums[1] != 0)
                n_balanced += fabs(sums[0] - sums[1]) <= 1e-12 * fabs(min(sums[0], sums[1]))
            counts[low] += n_pairs - before
    return n_pairs, n_two_way, n_balanced


def fill_arcs(
    triangle, node_t first, node_t last, arc_t[::1] cursors, node_t[::1] neighbors,
    double[::1] weights, bint one_way, double[::1] out_weights,
):
    """Fill in the arcs that `count_pairs` counted, and their weights unless those are None.

    A pair weighs the sum of its records; with `one_way`, of those that run from low to high.
    `out_weights`, unless None, gets the sum of the records in each arc's own direction.
    """
    cdef Triangle rows = triangle_of(triangle)
    cdef bint keep_weights = weights is not None, is_directed = out_weights is not None
    cdef arc_t i, stop, arc, reverse
    cdef int64_t work_done = 0
    cdef node_t low, high
    cdef double[2] sums
    with nogil:
        for low in range(first, last):
            i, stop, arc = rows.offsets[low], rows.offsets[low + 1], cursors[low]
            poll_interrupt(&work_done, 1 + stop - i)
            while i < stop:
                prefetch_ahead(&rows, i, &cursors[0], <uint32_t*> &neighbors[0])
                high = rows.ends[i] >> 1
                i = sum_duplicates(&rows, i, stop, sums)
                reverse = cursors[high]
                cursors[high] += 1
                neighbors[arc], neighbors[reverse] = high, low
                if keep_weights:
                    weights[arc] = weights[reverse] = sums[0] + (0 if one_way else sums[1])
                if is_directed:
                    out_weights[arc], out_weights[reverse] = sums[0], sums[1]
                arc += 1


def reverse_values(
    const arc_t[::1] offsets, const node_t[::1] neighbors, const double[::1] values
):
    """Return the value of each arc's reverse, in rows that are sorted and symmetric."""
    result = np.empty(neighbors.shape[0])
    cdef double[::1] of_reverse = result
    cdef arc_t[::1] cursors = np.array(offsets)
    cdef arc_t arc, last = neighbors.shape[0] - 1
    cdef int64_t work_done = 0
    with nogil:
        # Rows are walked in order, so the arcs that enter a node are met in the order of its row.
        for arc in range(last + 1):
            prefetch(&cursors[neighbors[min(arc + 2 * LOOKAHEAD, last)]])
            prefetch(&values[cursors[neighbors[min(arc + LOOKAHEAD, last)]]])
            of_reverse[arc] = values[cursors[neighbors[arc]]]
            cursors[neighbors[arc]] += 1
            poll_interrupt(&work_done, 1)
    return result


def magnitude_extremes(const double[::1] values):
    """Return the lowest and the highest absolute value other than 0; without any, inf and 0."""
    cdef double magnitude, low = INFINITY, high = 0
    cdef Py_ssize_t i
    with nogil:
        for i in range(values.shape[0]):
            magnitude = fabs(values[i])
            low = min(low, magnitude + value_if(INFINITY, magnitude == 0))
            high = max(high, magnitude)
    return low, high
