"""Checking the arrays of a CSR matrix, which may hold anything."""

from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t, uint64_t

from rows cimport arc_t, node_t
from runtime cimport pulse

import numpy as np

ctypedef fused index_t:
    int32_t
    int64_t


def copy_columns(const arc_t[::1] offsets, const index_t[::1] indices):
    """Copy a square matrix's column indices as node positions. `offsets` must be valid.

    Returns the copy, whether all are in range, whether each row strictly ascends, and the number
    of diagonal entries.
    """
    cdef Py_ssize_t row, n_rows = offsets.shape[0] - 1
    result = np.empty(offsets[n_rows], np.int32)
    cdef node_t[::1] columns = result
    cdef int64_t column, previous, n_diagonal = 0, work_done = 0
    cdef bint in_range = True, ascending = True
    cdef arc_t arc
    with nogil:
        for row in range(n_rows):
            previous = -1
            for arc in range(offsets[row], offsets[row + 1]):
                column = indices[arc]
                columns[arc] = <node_t> column
                in_range &= <uint64_t> column < <uint64_t> n_rows
                ascending &= previous < column
                n_diagonal += column == row
                previous = column
            pulse(&work_done, 1 + offsets[row + 1] - offsets[row])
    return result, in_range, ascending, n_diagonal


def symmetrize(
    const arc_t[::1] offsets, const node_t[::1] columns, double[::1] values,
    double relative, double absolute,
):
    """Return whether a matrix with ascending rows is symmetric, to within the two tolerances.

    Mirrored values are set to their mean on the way, so after False they are of no use.
    """
    cdef Py_ssize_t row, n_rows = offsets.shape[0] - 1
    # Rows are walked in order, so each row's entries left of the diagonal are met in order too.
    cdef arc_t[::1] unmatched = np.array(offsets)
    cdef arc_t arc, mirror, last = offsets[n_rows] - 1
    cdef bint symmetric = True, weighted = values is not None
    cdef int64_t work_done = 0
    cdef node_t column
    cdef double gap
    with nogil:
        for row in range(n_rows):
            symmetric &= unmatched[row] <= offsets[row + 1]
            for arc in range(unmatched[row], offsets[row + 1]):
                column = columns[arc]
                mirror = min(unmatched[column], last)
                unmatched[column] += 1
                symmetric &= (columns[mirror] == row) & (column >= row)
                if weighted and values[arc] != values[mirror]:
                    gap = values[mirror] - values[arc]
                    symmetric &= fabs(gap) <= relative * values[arc] + absolute
                    values[arc] = values[mirror] = values[arc] + gap / 2
            if not symmetric:
                break
            pulse(&work_done, 1 + offsets[row + 1] - offsets[row])
    return symmetric


def weighted_degrees(const arc_t[::1] offsets, const double[::1] weights):
    """The sum of each row."""
    result = np.empty(offsets.shape[0] - 1)
    cdef double[::1] sums = result
    cdef int64_t work_done = 0
    cdef Py_ssize_t row
    cdef double total
    cdef arc_t arc
    with nogil:
        for row in range(sums.shape[0]):
            total = 0
            for arc in range(offsets[row], offsets[row + 1]):
                total += weights[arc]
            sums[row] = total
            pulse(&work_done, 1 + offsets[row + 1] - offsets[row])
    return result
