# A panel: eight vectors stored by rows, so that one node's entries fill one cache line.
#
# A sparse product then reads each arc and each neighbor's cache line once for all eight vectors.
# The vectors never mix, so a column's result does not depend on which others share its panel.

from simd cimport WIDTH, ZEROS, doubles, vectorized
from csr cimport prefetch

cdef enum:
    COLUMNS = 8
    REGISTERS = COLUMNS // WIDTH  # SIMD registers in a row
    PREFETCH_ROWS = 16


cdef struct Row:
    doubles registers[REGISTERS]


cdef inline void set_zero(Row* y) noexcept nogil:
    cdef int i
    for i in range(REGISTERS):
        y.registers[i] = ZEROS


cdef inline void axpy(Row* y, double a, const Row* x) noexcept nogil:
    """y += a x."""
    cdef int i
    for i in range(REGISTERS):
        y.registers[i] += a * x.registers[i]


cdef inline void scale(Row* y, double a) noexcept nogil:
    """y *= a."""
    cdef int i
    for i in range(REGISTERS):
        y.registers[i] *= a


cdef inline bint has_panel_rows(const double[:, :] columns) noexcept nogil:
    """Whether each row of an array can be read as a `Row`."""
    return columns.shape[1] == COLUMNS and columns.strides[1] == sizeof(double)


cdef inline vectorized pack(
    Row* panel, const double[:, :] columns, const double[::1] row_scales
) noexcept nogil:
    """Set panel = diag(row_scales) columns, padded to eight columns with zeros."""
    cdef Py_ssize_t node, column, last = columns.shape[0] - 1
    cdef bint by_rows = has_panel_rows(columns)
    for node in range(columns.shape[0]):
        set_zero(panel + node)
        if by_rows:
            prefetch(&columns[min(node + PREFETCH_ROWS, last), 0])
            prefetch(&columns[min(node + PREFETCH_ROWS, last), COLUMNS - 1])
            axpy(panel + node, row_scales[node], <const Row*> &columns[node, 0])
        else:
            for column in range(columns.shape[1]):
                (<double*> &panel[node])[column] = columns[node, column] * row_scales[node]


cdef inline vectorized unpack(
    Row* panel, double[:, :] columns, const double[::1] row_scales
) noexcept nogil:
    """Set columns = diag(row_scales) panel. The panel is scaled in place."""
    cdef Py_ssize_t node, column, last = columns.shape[0] - 1
    cdef bint by_rows = has_panel_rows(columns)
    for node in range(columns.shape[0]):
        scale(panel + node, row_scales[node])
        if by_rows:
            prefetch(&columns[min(node + PREFETCH_ROWS, last), 0])
            prefetch(&columns[min(node + PREFETCH_ROWS, last), COLUMNS - 1])
            (<Row*> &columns[node, 0])[0] = panel[node]
        else:
            for column in range(columns.shape[1]):
                columns[node, column] = (<double*> &panel[node])[column]
