# The numeric types of every kernel, and a graph as kernels see it.

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from runtime cimport data_of

ctypedef int32_t node_t  # a node's position, or a label
ctypedef int64_t arc_t   # a position in `neighbors`; each edge is two arcs

cdef extern from *:
    """
    #if defined(__GNUC__)
    /* Without the empty statement, GCC drops any call to a function that only prefetches. */
    #define cdcore_prefetch(address) do { __builtin_prefetch(address); __asm__(""); } while (0)
    #else
    #define cdcore_prefetch(address) ((void) 0)
    #endif
    """
    void prefetch "cdcore_prefetch"(const void* address) noexcept nogil


# Pointers into a cdcore._csr.Csr, which must outlive them.
cdef struct Rows:
    node_t n_nodes
    const arc_t* offsets
    const node_t* neighbors
    const double* weights  # NULL when every edge weighs 1
    const double* loops    # NULL when there are none
    const double* degrees
    double volume


cdef inline Rows rows_of(graph) except *:
    cdef Rows rows
    rows.n_nodes = graph.n_nodes
    rows.offsets = <arc_t*> data_of(graph.offsets, sizeof(arc_t))
    rows.neighbors = <node_t*> data_of(graph.neighbors, sizeof(node_t))
    rows.weights = <double*> data_of(graph.weights, sizeof(double))
    rows.loops = <double*> data_of(graph.loops, sizeof(double))
    rows.degrees = <double*> data_of(graph.degrees, sizeof(double))
    rows.volume = graph.volume
    return rows


cdef inline node_t row_length(const Rows* rows, node_t node) noexcept nogil:
    return <node_t> (rows.offsets[node + 1] - rows.offsets[node])


cdef inline double weight_of(const Rows* rows, arc_t arc) noexcept nogil:
    return rows.weights[arc] if rows.weights else 1.0


cdef inline double loop_of(const Rows* rows, node_t node) noexcept nogil:
    return rows.loops[node] if rows.loops else 0.0


cdef inline double only_if(double value, bint condition) noexcept nogil:
    """The value or 0, by masking its bits. Compilers turn any other spelling into a branch."""
    cdef int64_t bits
    memcpy(&bits, &value, sizeof(double))
    bits &= -<int64_t> condition
    memcpy(&value, &bits, sizeof(double))
    return value


cdef inline void prefetch_values(
    const Rows* rows, const double* values, node_t node
) noexcept nogil:
    """Start loading a row that is visited out of storage order, with any values of its arcs."""
    cdef arc_t arc = rows.offsets[node]
    prefetch(rows.neighbors + arc)
    prefetch(rows.neighbors + arc + 16)
    if values:
        prefetch(values + arc)
        prefetch(values + arc + 8)
        prefetch(values + arc + 16)


cdef inline void prefetch_row(const Rows* rows, node_t node) noexcept nogil:
    prefetch_values(rows, rows.weights, node)
