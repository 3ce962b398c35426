"""Validating a CSR matrix from outside: the range and order of its indices, and its symmetry.

Other kernels index without bounds checks, so SciPy's matrices and unpickled graphs pass through
here first. Each function takes a range of rows, so that threads can share the work, and all ranges
together take O(n + m) time.
"""

from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t, uint64_t

from binary_search cimport lower_bound
from csr cimport arc_t, node_t
from runtime cimport poll_interrupt

import numpy as np

ctypedef fused index_t:
    int32_t
    int64_t


def copy_columns(
    const arc_t[::1] offsets, const index_t[::1] indices, node_t[::1] columns, node_t start,
    node_t stop,
):
    """Copy a range of a square matrix's rows as node positions. `offsets` must be valid.

    Returns whether all are in range, whether each row strictly ascends, and the number of diagonal
    entries.
    """
    cdef Py_ssize_t row, n_rows = offsets.shape[0] - 1
    cdef int64_t column, previous, n_diagonal = 0, work_done = 0
    cdef bint in_range = True, ascending = True
    cdef arc_t arc
    with nogil:
        for row in range(start, stop):
            previous = -1
            for arc in range(offsets[row], offsets[row + 1]):
                column = indices[arc]
                columns[arc] = <node_t> column
                in_range &= <uint64_t> column < <uint64_t> n_rows
                ascending &= previous < column
                n_diagonal += column == row
                previous = column
            poll_interrupt(&work_done, 1 + offsets[row + 1] - offsets[row])
    return in_range, ascending, n_diagonal


def symmetrize(
    const arc_t[::1] offsets, const node_t[::1] columns, double[::1] values,
    double relative, double absolute, node_t low, node_t high,
):
    """Return whether the sorted rows from `low` to `high` equal the transpose of their columns.

    Only entries up to the diagonal are compared. The values of an arc and its reverse may differ by
    the two tolerances, and are set to their mean. After False, `values` is partly overwritten.
    """
    # Rows are walked in order, so each row's entries left of the diagonal are met in order too.
    cdef arc_t[::1] unmatched = np.array(offsets[low:high])
    cdef arc_t arc, reverse, start, stop
    cdef bint symmetric = True, weighted = values is not None
    cdef int64_t work_done = 0
    cdef const node_t* all_columns = &columns[0] if columns.shape[0] else NULL
    cdef node_t row, column
    cdef double gap
    with nogil:
        for row in range(high):
            start, stop = offsets[row], offsets[row + 1]
            if row >= low:
                arc = unmatched[row - low]
            else:
                arc = start + lower_bound(all_columns + start, stop - start, low)
            if high < offsets.shape[0] - 1:
                stop = start + lower_bound(all_columns + start, stop - start, high)
            if arc > stop or (arc < stop and columns[arc] < row):  # an entry without a reverse
                symmetric = False
            if not symmetric:
                break
            for arc in range(arc, stop):
                column = columns[arc]
                reverse = min(unmatched[column - low], max(offsets[high] - 1, 0))
                unmatched[column - low] += 1
                symmetric &= columns[reverse] == row
                if weighted and values[arc] != values[reverse]:
                    gap = values[reverse] - values[arc]
                    symmetric &= fabs(gap) <= relative * fabs(values[arc]) + absolute
                    values[arc] = values[reverse] = values[arc] + gap / 2
            poll_interrupt(&work_done, 1 + offsets[row + 1] - offsets[row])
    return symmetric
