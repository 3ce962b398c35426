# Rows of the Gram matrix of the walks: the inner products of one community with each node.
#
# A dense row has a value for each node of its component. A sparse row lists its nonzero values.
# Only sums over whole communities are ever read, so a value may be kept at any node of its
# community. Adding two rows therefore never takes more memory than they had.

from libc.stdint cimport int64_t
from libc.stdlib cimport free

from accumulator cimport accumulate
from csr cimport node_t
from float_simd cimport FLOAT_WIDTH, floats
from runtime cimport allocate
from simd cimport vectorized

cdef enum:
    PARTIAL_SUMS = 4  # for each label, so that consecutive additions to it need not wait


cdef struct SparseEntry:
    node_t node
    float value


cdef struct GramRow:
    float* values         # of a dense row, which does not own them; or NULL
    SparseEntry* entries  # of a sparse row, which owns them; or NULL
    node_t length         # of either
    node_t first_node     # of a dense row
    # A dense row is stored less the stationary distribution's part, which is 1 for each member. A
    # sparse row cannot be, so this counts the members whose 1 is still in the values.
    node_t n_uncentered


cdef struct LabelSums:
    node_t* labels
    node_t* next_member   # a circular list for each community
    double* partial_sums  # for dense rows
    double* totals        # for sparse rows: an accumulator, with its `touched`
    node_t* touched
    Py_ssize_t n_touched


cdef inline void free_row(GramRow* row) noexcept nogil:
    free(row.entries)
    row.entries = NULL


cdef inline int add_rows(GramRow* row, GramRow* other, LabelSums* sums) except -1 nogil:
    """Add `other` to `row`, and use it up. If both are sparse, that also sums them by label."""
    cdef node_t i
    if other.values and not row.values:
        row[0], other[0] = other[0], row[0]
    row.n_uncentered += other.n_uncentered
    if not row.values:
        add_sparse_rows(row, other, sums)
    elif other.values:
        add_values(row.values, other.values, row.length)
    else:
        for i in range(other.length):
            row.values[other.entries[i].node - row.first_node] += other.entries[i].value
    free_row(other)
    return 0


cdef inline void clear_label(LabelSums* sums, node_t label) noexcept nogil:
    cdef int part
    for part in range(PARTIAL_SUMS):
        sums.partial_sums[<int64_t> label * PARTIAL_SUMS + part] = 0


cdef inline double sum_of_label(
    const GramRow* row, const LabelSums* sums, node_t label, node_t size
) noexcept nogil:
    """The centered inner product of the row that was summed last with a community."""
    cdef double total = -(<double> row.n_uncentered) * size
    cdef int part
    if not row.values:
        return total + sums.totals[label]
    for part in range(PARTIAL_SUMS):
        total += sums.partial_sums[<int64_t> label * PARTIAL_SUMS + part]
    return total


cdef inline int add_sparse_rows(
    GramRow* row, const GramRow* other, LabelSums* sums
) except -1 nogil:
    cdef Py_ssize_t i
    for i in range(sums.n_touched):
        sums.totals[sums.touched[i]] = 0
    sums.n_touched = 0
    accumulate_entries(row, sums)
    accumulate_entries(other, sums)
    free_row(row)
    row.entries = <SparseEntry*> allocate(sums.n_touched + 1, sizeof(SparseEntry))
    row.length = <node_t> sums.n_touched
    for i in range(sums.n_touched):
        row.entries[i] = SparseEntry(sums.touched[i], <float> sums.totals[sums.touched[i]])
    return 0


cdef inline void accumulate_entries(const GramRow* row, LabelSums* sums) noexcept nogil:
    cdef Py_ssize_t n_touched = sums.n_touched
    cdef node_t i, label
    for i in range(row.length):
        label = sums.labels[row.entries[i].node]
        n_touched = accumulate(sums.totals, sums.touched, n_touched, label, row.entries[i].value)
    sums.n_touched = n_touched


cdef inline vectorized add_values(float* values, const float* more, node_t length) noexcept nogil:
    cdef node_t i, n_registers = length // FLOAT_WIDTH
    for i in range(n_registers):
        (<floats*> values)[i] += (<const floats*> more)[i]
    for i in range(n_registers * FLOAT_WIDTH, length):
        values[i] += more[i]


cdef inline void sum_by_label(const GramRow* row, LabelSums* sums) noexcept nogil:
    """Sum a dense row by label, for the labels that were cleared."""
    cdef const node_t* labels = sums.labels + row.first_node
    cdef const float* values = row.values
    cdef double* partial_sums = sums.partial_sums
    cdef size_t i
    for i in range(<size_t> row.length):
        partial_sums[<size_t> labels[i] * PARTIAL_SUMS + i % PARTIAL_SUMS] += values[i]


cdef inline void sum_members(const GramRow* row, LabelSums* sums, node_t label) noexcept nogil:
    """Sum a dense row for one label that was cleared."""
    cdef double total = row.values[label - row.first_node]
    cdef node_t node = sums.next_member[label]
    while node != label:
        total += row.values[node - row.first_node]
        node = sums.next_member[node]
    sums.partial_sums[<int64_t> label * PARTIAL_SUMS] = total
