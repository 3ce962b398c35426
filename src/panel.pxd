# Eight vectors side by side, so that a node's values fill one cache line and an arc serves them all.

from lanes cimport WIDTH, ZEROS, doubles

cdef enum:
    COLUMNS = 8
    PARTS = COLUMNS // WIDTH


cdef struct Line:
    doubles parts[PARTS]


cdef inline void gather(
    Line* panel, const double[:, :] columns, const double[::1] factors
) noexcept nogil:
    """Fill a panel with up to eight columns, each row times its factor, and then zeros."""
    cdef Py_ssize_t node, column, n_columns = columns.shape[1]
    cdef double* line
    for node in range(columns.shape[0]):
        line = <double*> &panel[node]
        clear(&panel[node])
        for column in range(n_columns):
            line[column] = columns[node, column] * factors[node]


cdef inline void scatter(
    const Line* panel, double[:, :] columns, const double[::1] factors
) noexcept nogil:
    cdef Py_ssize_t node, column, n_columns = columns.shape[1]
    cdef const double* line
    for node in range(columns.shape[0]):
        line = <const double*> &panel[node]
        for column in range(n_columns):
            columns[node, column] = line[column] * factors[node]


cdef inline void clear(Line* line) noexcept nogil:
    cdef int part
    for part in range(PARTS):
        line.parts[part] = ZEROS


cdef inline void add(Line* line, double factor, const Line* other) noexcept nogil:
    cdef int part
    for part in range(PARTS):
        line.parts[part] += factor * other.parts[part]


cdef inline void scale(Line* line, double factor) noexcept nogil:
    cdef int part
    for part in range(PARTS):
        line.parts[part] *= factor
