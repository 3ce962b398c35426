# One node's vote: tally its neighbours' labels, and pick the best.
#
# A label's score is the share of the node's weight that goes to it, less any penalty, as a
# fixed-point integer. Only the upper 32 bits are compared, so scores within 1e-9 of the node's
# weight tie, whatever the rounding of the weights. The lower 32 bits then break the tie.

from libc.stdint cimport INT64_MIN, int32_t, int64_t, uint32_t

from rows cimport node_t, only_if


# The tally has a slot for each label. The smaller a slot, the more labels stay in the cache.
cdef struct Count:  # of neighbours, which is the upper half of a score
    int32_t total

cdef struct Share:
    int64_t total

cdef struct Score:
    int64_t total
    int64_t penalty  # the null model's term, beside the total so that one cache line serves both

ctypedef fused slot_t:
    Count
    Share
    Score


cdef struct Vote:
    const node_t* neighbors
    const double* weights  # NULL when every edge weighs 1
    Py_ssize_t length
    double weight          # of all those edges
    const node_t* labels   # of all nodes
    node_t own
    double unit            # the score of weight 1
    int64_t bonus          # what the node's own label scores beyond its slot
    node_t* touched        # room for the label of each neighbour
    # On a tie, the highest (label * scramble) ^ salt wins. scramble * unscramble is 1 in 32 bits.
    uint32_t scramble, unscramble, salt


cdef inline int64_t score_in(const slot_t* slot) noexcept nogil:
    if slot_t is Count:
        return <int64_t> slot.total << 32
    elif slot_t is Share:
        return slot.total
    else:
        return slot.total - slot.penalty


cdef inline bint has_majority(const Vote* vote, const slot_t* slots) noexcept nogil:
    """Whether the node's own label outscores all its other neighbours together.

    Then no label can beat it. This only reads, and takes a third of the time of a tally.
    """
    cdef Py_ssize_t i, n_inside = 0
    cdef double inside = 0
    if vote.weights:
        for i in range(vote.length):
            inside += only_if(vote.weights[i], vote.labels[vote.neighbors[i]] == vote.own)
    else:
        for i in range(vote.length):
            n_inside += vote.labels[vote.neighbors[i]] == vote.own
        inside = n_inside
    cdef int64_t lead = <int64_t> ((2 * inside - vote.weight) * vote.unit)
    return lead + vote.bonus + score_in(&slots[vote.own]) >= 0


cdef inline void gather(const Vote* vote, slot_t* slots) noexcept nogil:
    """Tally the neighbours' labels. Listing each once would cost more than it saves `pick`."""
    cdef int64_t amount = <int64_t> vote.unit
    cdef Py_ssize_t i
    cdef node_t label
    for i in range(vote.length):
        label = vote.touched[i] = vote.labels[vote.neighbors[i]]
        if slot_t is Count:
            slots[label].total += 1
        else:
            if vote.weights:
                amount = <int64_t> (vote.weights[i] * vote.unit)
            slots[label].total += amount


cdef inline node_t pick(const Vote* vote, slot_t* slots) noexcept nogil:
    """Clear the tally. Return the best label, or the node's own unless that is clearly beaten."""
    cdef int64_t step = 1LL << 32, best = INT64_MIN, rounded
    cdef int64_t staying = score_in(&slots[vote.own]) + vote.bonus
    cdef Py_ssize_t i
    cdef node_t label
    for i in range(vote.length):
        label = vote.touched[i]
        rounded = score_in(&slots[label])
        if slot_t is not Count:
            rounded = (rounded + step // 2) & -step
        best = max(best, rounded | <uint32_t> ((<uint32_t> label * vote.scramble) ^ vote.salt))
        slots[label].total = 0
    label = <node_t> ((<uint32_t> best ^ vote.salt) * vote.unscramble)
    if slot_t is not Count:
        staying += step
    return label if (best & -step) > staying else vote.own
