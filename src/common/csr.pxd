# The numeric types of every kernel, and a graph as kernels see it.

from libc.stdint cimport int32_t, int64_t, uint8_t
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


# The memory of an array, or NULL for None. A typed memoryview is slower to get, which would
# be much of a call on a small graph.

cdef inline node_t* nodes_of(array) except? NULL:
    return <node_t*> data_of(array, sizeof(node_t))


cdef inline arc_t* arcs_of(array) except? NULL:
    return <arc_t*> data_of(array, sizeof(arc_t))


cdef inline double* doubles_of(array) except? NULL:
    return <double*> data_of(array, sizeof(double))


cdef inline uint8_t* flags_of(array) except? NULL:
    return <uint8_t*> data_of(array, sizeof(uint8_t))


# Pointers into a cdcore._core.csr.Csr, which must outlive them.
cdef struct Csr:
    node_t n_nodes
    const arc_t* offsets
    const node_t* neighbors
    const double* weights  # NULL when every edge weighs 1
    const double* loops    # NULL when there are none
    const double* degrees
    double volume


cdef inline Csr csr_of(graph) except *:
    cdef Csr csr
    csr.n_nodes = graph.n_nodes
    csr.offsets = arcs_of(graph.offsets)
    csr.neighbors = nodes_of(graph.neighbors)
    csr.weights = doubles_of(graph.weights)
    csr.loops = doubles_of(graph.loops)
    csr.degrees = doubles_of(graph.degrees)
    csr.volume = graph.volume
    return csr


cdef inline node_t row_length(const Csr* csr, node_t node) noexcept nogil:
    return <node_t> (csr.offsets[node + 1] - csr.offsets[node])


cdef inline node_t max_row_length(const Csr* csr, node_t start, node_t stop) noexcept nogil:
    cdef node_t node, longest = 0
    for node in range(start, stop):
        longest = max(longest, row_length(csr, node))
    return longest


cdef inline double weight_of(const Csr* csr, arc_t arc) noexcept nogil:
    return csr.weights[arc] if csr.weights else 1.0


cdef inline double loop_of(const Csr* csr, node_t node) noexcept nogil:
    return csr.loops[node] if csr.loops else 0.0


cdef inline double value_if(double value, bint condition) noexcept nogil:
    """The value or 0, by masking its bits. Compilers turn any other spelling into a branch."""
    cdef int64_t bits
    memcpy(&bits, &value, sizeof(double))
    bits &= -<int64_t> condition
    memcpy(&value, &bits, sizeof(double))
    return value


cdef inline void prefetch_values(
    const Csr* csr, const double* values, node_t node
) noexcept nogil:
    """Start loading a row that is visited out of storage order, with any values of its arcs."""
    cdef arc_t arc = csr.offsets[node]
    prefetch(csr.neighbors + arc)
    prefetch(csr.neighbors + arc + 16)
    if values:
        prefetch(values + arc)
        prefetch(values + arc + 8)
        prefetch(values + arc + 16)


cdef inline void prefetch_row(const Csr* csr, node_t node) noexcept nogil:
    prefetch_values(csr, csr.weights, node)
