# The best label for one node, where threads share the labels' states and so cannot tally there.
#
# The result is that of `best_label.pxd`, from O(degree) memory. A few neighbors' labels are
# compared pairwise, and many go into a hash table.

from libc.stdint cimport INT64_MIN, int32_t, int64_t, uint32_t

from best_label cimport key_of, label_of_best_key, state_t
from candidates cimport Candidates, add_candidate
from csr cimport node_t
from label_table cimport LabelTable, insert, table_capacity, table_for
from overlay cimport Overlay, entry
from pairwise_tally cimport CHUNK, count_matches, sum_matches
from runtime cimport scratch
from visit cimport Visit

cdef enum:
    MAX_PAIRWISE = 48           # neighbors
    MAX_PAIRWISE_WEIGHTED = 24


cdef struct SparseTally:  # one thread's scratch space
    node_t n_labels
    # For each edge of the visited node.
    int64_t* amounts
    uint32_t* slots
    # For each slot of a `LabelTable`. Both are 0 between visits.
    uint32_t* keys
    int64_t* sums


cdef inline SparseTally new_tally(list memory, Py_ssize_t max_degree, node_t n_labels) except *:
    cdef Py_ssize_t n_slots = table_capacity(max_degree, n_labels)
    return SparseTally(
        n_labels,
        <int64_t*> scratch(memory, max_degree, sizeof(int64_t)),
        <uint32_t*> scratch(memory, max_degree, sizeof(uint32_t)),
        <uint32_t*> scratch(memory, n_slots, sizeof(uint32_t)),
        <int64_t*> scratch(memory, n_slots, sizeof(int64_t)),
    )


cdef inline node_t best_label_sparsely(
    Visit* visit, const SparseTally* tally, const Overlay* labels, const Overlay* states,
    const state_t* rule,
) noexcept nogil:
    cdef int64_t best, total, own_tally = gather_labels(visit, labels, tally.amounts, &total)
    if total - own_tally <= own_tally + visit.stay_score:  # the node's own label has a majority
        return visit.own_label
    if visit.n_neighbors <= (MAX_PAIRWISE_WEIGHTED if visit.weights else MAX_PAIRWISE):
        best = best_key_pairwise(visit, tally.amounts, states, rule)
    else:
        best = best_key_by_hashing(visit, tally[0], states, rule)
    return label_of_best_key(visit, best, own_tally, rule)


cdef inline int64_t gather_labels(
    const Visit* visit, const Overlay* overlay, int64_t* amounts, int64_t* total
) noexcept nogil:
    """List the neighbors' labels and any edges' scores. Return the own label's tally."""
    cdef Overlay labels = overlay[0]  # a local copy stays in registers
    cdef const node_t* neighbors = visit.neighbors
    cdef const double* weights = visit.weights
    cdef node_t* listed = visit.neighbor_labels
    cdef node_t label, own_label = visit.own_label
    cdef Py_ssize_t i, n_neighbors = visit.n_neighbors
    cdef int64_t amount, inside = 0, everywhere = 0
    cdef double unit = visit.unit
    if weights == NULL:
        for i in range(n_neighbors):
            label = listed[i] = (<node_t*> entry(&labels, neighbors[i], sizeof(node_t)))[0]
            inside += label == own_label
        total[0] = n_neighbors * <int64_t> unit
        return inside * <int64_t> unit
    for i in range(n_neighbors):
        label = listed[i] = (<node_t*> entry(&labels, neighbors[i], sizeof(node_t)))[0]
        amount = amounts[i] = <int64_t> (weights[i] * unit)
        inside += amount & -<int64_t> (label == own_label)
        everywhere += amount
    total[0] = everywhere
    return inside


cdef inline int64_t key_at(
    const Visit* visit, Py_ssize_t index, int64_t tally, const Overlay* states, const state_t* rule
) noexcept nogil:
    cdef node_t label = visit.neighbor_labels[index]
    return key_of(visit, label, tally, <const state_t*> entry(states, label, sizeof(state_t)))


cdef inline int64_t best_key_pairwise(
    const Visit* visit, const int64_t* amounts, const Overlay* overlay, const state_t* rule
) noexcept nogil:
    cdef Overlay states = overlay[0]
    cdef int32_t[MAX_PAIRWISE + CHUNK] counts
    cdef int64_t[MAX_PAIRWISE_WEIGHTED + CHUNK] sums
    cdef int64_t best = INT64_MIN
    cdef Py_ssize_t i
    if visit.weights:
        sum_matches(visit.neighbor_labels, amounts, visit.n_neighbors, sums)
        for i in range(visit.n_neighbors):
            best = max(best, key_at(visit, i, sums[i], &states, rule))
    else:
        count_matches(visit.neighbor_labels, visit.n_neighbors, counts)
        for i in range(visit.n_neighbors):
            best = max(best, key_at(visit, i, counts[i] * <int64_t> visit.unit, &states, rule))
    return best


cdef inline void tally_by_hashing(const Visit* visit, SparseTally tally) noexcept nogil:
    """Give each edge the slot of its label, and add it to the sum there."""
    cdef LabelTable table = table_for(tally.keys, visit.n_neighbors, tally.n_labels)
    cdef Py_ssize_t i, n_neighbors = visit.n_neighbors
    for i in range(n_neighbors):
        tally.slots[i] = insert(&table, visit.neighbor_labels[i])
    for i in range(n_neighbors):
        tally.sums[tally.slots[i]] += tally.amounts[i] if visit.weights else <int64_t> visit.unit


cdef inline int64_t best_key_by_hashing(
    const Visit* visit, SparseTally tally, const Overlay* overlay, const state_t* rule
) noexcept nogil:
    cdef Overlay states = overlay[0]
    cdef int64_t best = INT64_MIN
    cdef Py_ssize_t i
    cdef uint32_t slot
    tally_by_hashing(visit, tally)
    for i in range(visit.n_neighbors):
        slot = tally.slots[i]
        best = max(best, key_at(visit, i, tally.sums[slot], &states, rule))
        tally.keys[slot] = tally.sums[slot] = 0
    return best


cdef inline Candidates candidates_sparsely(
    const Visit* visit, SparseTally tally, const Overlay* labels, Candidates candidates
) noexcept nogil:
    """List what `take_candidates` would."""
    cdef int64_t total
    cdef Py_ssize_t i
    cdef uint32_t slot
    candidates.own_tally = gather_labels(visit, labels, tally.amounts, &total)
    tally_by_hashing(visit, tally)
    for i in range(visit.n_neighbors):
        slot = tally.slots[i]
        add_candidate(visit, &candidates, visit.neighbor_labels[i], tally.sums[slot])
        tally.keys[slot] = tally.sums[slot] = 0
    return candidates
