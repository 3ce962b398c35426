# The best label for one node: tally its weight to each neighboring label, and take the top score.
#
# The tally is a field of a dense array with an entry for each label, and is 0 between visits. Only
# the upper 32 bits of two scores are compared, so scores within 1e-9 of the node's weight tie,
# whatever the rounding of the weights. The lower 32 bits carry the label's tie-break hash. One
# integer maximum then finds the best score, breaks the tie and names the label, without a branch.

from libc.stdint cimport INT64_MIN, int64_t, uint32_t, uint64_t

from csr cimport node_t, value_if
from hop_attenuation cimport HopState
from majority cimport NeighborCount, NeighborWeight
from null_model cimport NullModel
from objective cimport community_size, community_t, penalized_t, penalty
from visit cimport Visit

# What a rule for choosing labels keeps for each label.
ctypedef fused state_t:
    NeighborCount
    NeighborWeight
    HopState
    community_t

cdef extern from *:
    const int64_t PRECISION "((int64_t) 1 << 32)"  # of a comparison of scores

cdef enum:
    NEW_LABEL = -1  # stands for any label that no node has


cdef inline size_t state_size(const NullModel* model, const state_t* rule) noexcept nogil:
    """The distance between two states in an array. `rule` only gives a type."""
    if state_t in community_t:
        return community_size(model, rule)
    else:
        return sizeof(state_t)


cdef inline state_t* state_at(const NullModel* model, state_t* states, size_t label) noexcept nogil:
    return <state_t*> (<char*> states + label * state_size(model, states))


cdef inline void set_tie_break(Visit* visit, bint is_random, uint64_t random_bits) noexcept nogil:
    """Let ties go by a random hash, or else to the lowest label."""
    visit.multiplier = 0x9E3779B1U if is_random else 1
    visit.inverse = 0x0E8B2F51U if is_random else 1
    visit.salt = <uint32_t> random_bits if is_random else 0xFFFFFFFFU


cdef inline uint32_t tie_break_hash(const Visit* visit, node_t label) noexcept nogil:
    return (<uint32_t> label * visit.multiplier) ^ visit.salt


cdef inline node_t label_of_hash(const Visit* visit, uint32_t hashed) noexcept nogil:
    return <node_t> ((hashed ^ visit.salt) * visit.inverse)


cdef inline int64_t tally_of(const state_t* state) noexcept nogil:
    if state_t is NeighborCount:
        return <int64_t> state.tally << 32
    else:
        return state.tally


cdef inline int64_t key_of(
    const Visit* visit, node_t label, int64_t tally, const state_t* state
) noexcept nogil:
    """A label's rounded score, with its tie-break hash in the lower bits."""
    if state_t in penalized_t:
        tally -= penalty(visit, state)
    if state_t is not NeighborCount:
        tally = (tally + PRECISION // 2) & -PRECISION
    return tally | tie_break_hash(visit, label)


cdef inline node_t label_of_best_key(
    Visit* visit, int64_t best, int64_t own_tally, const state_t* rule
) noexcept nogil:
    """The best label, or the node's own unless that is clearly beaten. `rule` only gives a type."""
    cdef int64_t staying = own_tally + visit.stay_score
    if visit.may_leave:
        best = max(best, <int64_t> tie_break_hash(visit, NEW_LABEL))
    visit.gain = <double> (best - staying)
    if state_t is not NeighborCount:  # whose scores are exact
        staying += PRECISION
    cdef node_t label = label_of_hash(visit, <uint32_t> best)
    return label if (best & -PRECISION) > staying else visit.own_label


cdef inline void tally_neighbors(const Visit* visit, state_t* states) noexcept nogil:
    """Add each edge to its label's tally. Labels are listed with repeats, which saves a branch."""
    cdef int64_t amount = 0 if visit.weights else <int64_t> visit.unit
    cdef Py_ssize_t i
    cdef node_t label
    for i in range(visit.n_neighbors):
        label = visit.neighbor_labels[i] = visit.labels[visit.neighbors[i]]
        if state_t is NeighborCount:
            states[label].tally += 1
        else:
            if visit.weights:
                amount = <int64_t> (visit.weights[i] * visit.unit)
            state_at(visit.model, states, label).tally += amount


cdef inline node_t take_best_label(Visit* visit, state_t* states) noexcept nogil:
    """Choose a label by the tally, and clear that."""
    cdef int64_t best = INT64_MIN, own_tally = tally_of(&states[visit.own_label])
    cdef Py_ssize_t i
    cdef node_t label
    for i in range(visit.n_neighbors):
        # A label's repeats find its tally cleared, and so score lower than its first entry.
        label = visit.neighbor_labels[i]
        best = max(best, key_of(visit, label, tally_of(&states[label]), &states[label]))
        states[label].tally = 0
    return label_of_best_key(visit, best, own_tally, states)


cdef inline bint has_majority(const Visit* visit) noexcept nogil:
    """Whether the node's own label outscores all its other neighbors together.

    Then no label can beat it. This only reads, and takes a third of the time of a tally.
    """
    cdef const node_t* labels = visit.labels
    cdef Py_ssize_t i, n_inside = 0
    cdef double inside = 0
    if visit.weights:
        for i in range(visit.n_neighbors):
            inside += value_if(visit.weights[i], labels[visit.neighbors[i]] == visit.own_label)
    else:
        for i in range(visit.n_neighbors):
            n_inside += labels[visit.neighbors[i]] == visit.own_label
        inside = n_inside
    cdef int64_t lead = <int64_t> ((2 * inside - visit.total_weight) * visit.unit)
    return lead + visit.stay_score >= 0


cdef inline bint can_skip_tally(const Visit* visit, int64_t* hit_count) noexcept nogil:
    """Test for a majority, unless that has mostly failed of late. It never changes a result.

    `hit_count` is a saturating counter. While it is not positive, only every 16th node is tested.
    """
    if hit_count[0] > 0 or visit.node % 16 == 0:
        if has_majority(visit):
            hit_count[0] = min(hit_count[0] + 2, 32)
            return True
        hit_count[0] = max(hit_count[0] - 1, -8)
    return False
