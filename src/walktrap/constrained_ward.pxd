# Ward's method, in which only adjacent communities may merge.
#
# A pair of communities is owned by the one that changed last, whose list of neighbors has their
# inner product. The priority queue has one key for each community, from the best pair that it owned
# when it was last looked at. A key is checked only once it reaches the top.

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.stdlib cimport free

from csr cimport node_t
from delta_q_heap cimport NO_KEY, DeltaQHeap, heap_top, heap_update
from gram_rows cimport (
    GramRow, LabelSums, add_rows, clear_label, sum_by_label, sum_members, sum_of_label,
)
from runtime cimport allocate, poll_interrupt
from sort_keys cimport node_of_key, sort_key

cdef enum:
    NO_COMMUNITY = -1
    MEMBER_COST = 2  # of reading a row along a list of members, and not in order
    ABSORBED = 0x7FFFFFFF  # a timestamp after every merge


cdef packed struct Neighbor:
    double product  # the inner product of the two communities' mean walks
    node_t community


cdef struct Community:
    double squared_norm  # of its mean walk
    node_t size
    int32_t timestamp    # the number of its last merge; before any, minus its own number
    int32_t listed_at    # the number of the last merge that listed it as a neighbor
    node_t best_neighbor
    node_t n_neighbors
    Neighbor* neighbors


cdef struct Ward:
    Community* communities  # each goes by one of its nodes
    GramRow* rows
    const double* volumes   # of each node's component
    LabelSums sums
    DeltaQHeap queue
    uint64_t mask           # for sort keys
    int32_t n_merges
    int64_t work_done


cdef inline void update_key(Ward* ward, node_t label) noexcept nogil:
    """Queue the pair with the least rise in variance, of those that a community owns."""
    cdef Community* community = &ward.communities[label]
    cdef const Community* other
    cdef double squared_distance, rise, scale = community.size / ward.volumes[label]
    cdef uint64_t best = NO_KEY, is_owned
    cdef node_t i, neighbor
    for i in range(community.n_neighbors):
        neighbor = community.neighbors[i].community
        other = &ward.communities[neighbor]
        squared_distance = (
            community.squared_norm + other.squared_norm - 2 * community.neighbors[i].product
        )
        rise = squared_distance * scale * other.size / (community.size + other.size)
        # All bits or none, in place of a branch that would be mispredicted.
        is_owned = 0 - <uint64_t> (other.timestamp < community.timestamp)
        best = max(best, sort_key(-rise, neighbor, ward.mask) & is_owned)
    ward.work_done += community.n_neighbors
    if best != NO_KEY:
        community.best_neighbor = node_of_key(best, ward.mask)
        best = (best | ward.mask) - <uint64_t> label
    heap_update(&ward.queue, label, best)


cdef inline node_t best_owner(Ward* ward) noexcept nogil:
    """The community that owns the best pair, or NO_COMMUNITY if no pair is left."""
    cdef const Community* community
    cdef node_t label
    while heap_top(&ward.queue) != NO_KEY:
        label = node_of_key(heap_top(&ward.queue), ward.mask)
        community = &ward.communities[label]
        if ward.communities[community.best_neighbor].timestamp < community.timestamp:
            return label
        update_key(ward, label)
    return NO_COMMUNITY


cdef inline int merge(Ward* ward, node_t kept, node_t absorbed) except -1 nogil:
    """Merge two communities. It is quicker if the smaller one is absorbed."""
    cdef Community* community = &ward.communities[kept]
    cdef GramRow* row = &ward.rows[kept]
    ward.n_merges += 1
    community.timestamp, ward.communities[absorbed].timestamp = ward.n_merges, ABSORBED
    community.size += ward.communities[absorbed].size
    join_members(ward, kept, absorbed)
    join_neighbors(ward, kept, absorbed)

    add_rows(row, &ward.rows[absorbed], &ward.sums)
    if row.values:
        sum_dense_row(ward, kept)
    community.squared_norm = mean_product(ward, kept, kept)
    cdef node_t i
    for i in range(community.n_neighbors):
        community.neighbors[i].product = mean_product(ward, kept, community.neighbors[i].community)

    heap_update(&ward.queue, absorbed, NO_KEY)
    update_key(ward, kept)
    return poll_interrupt(&ward.work_done, row.length)


cdef inline void sum_dense_row(Ward* ward, node_t label) noexcept nogil:
    """Sum a row over its community and over each neighbor, in whichever way is quicker."""
    cdef const Community* community = &ward.communities[label]
    cdef const GramRow* row = &ward.rows[label]
    cdef int64_t n_members = community.size
    cdef node_t i
    for i in range(community.n_neighbors):
        n_members += ward.communities[community.neighbors[i].community].size
    if n_members * MEMBER_COST > row.length:
        sum_by_label(row, &ward.sums)
        return
    sum_members(row, &ward.sums, label)
    for i in range(community.n_neighbors):
        sum_members(row, &ward.sums, community.neighbors[i].community)


cdef inline double mean_product(const Ward* ward, node_t merged, node_t other) noexcept nogil:
    cdef node_t size = ward.communities[other].size
    cdef double total = sum_of_label(&ward.rows[merged], &ward.sums, other, size)
    return total / (<double> size * ward.communities[merged].size)


cdef inline void join_members(Ward* ward, node_t kept, node_t absorbed) noexcept nogil:
    cdef node_t* next_member = ward.sums.next_member
    cdef node_t node = absorbed
    while ward.sums.labels[node] != kept:
        ward.sums.labels[node] = kept
        node = next_member[node]
    next_member[kept], next_member[absorbed] = next_member[absorbed], next_member[kept]


cdef inline int join_neighbors(Ward* ward, node_t kept, node_t absorbed) except -1 nogil:
    """List each neighbor of either community once, and clear the sums of all of them."""
    cdef Community* community = &ward.communities[kept]
    cdef Community* other = &ward.communities[absorbed]
    cdef size_t capacity = <size_t> community.n_neighbors + other.n_neighbors + 1
    cdef Neighbor* joined = <Neighbor*> allocate(capacity, sizeof(Neighbor))
    community.listed_at = ward.n_merges
    clear_label(&ward.sums, kept)
    cdef node_t n_joined = move_neighbors(ward, community, joined, 0)
    community.n_neighbors = move_neighbors(ward, other, joined, n_joined)
    community.neighbors = joined
    return 0


cdef inline node_t move_neighbors(
    Ward* ward, Community* source, Neighbor* joined, node_t n_joined
) noexcept nogil:
    cdef node_t i, label
    for i in range(source.n_neighbors):
        label = joined[n_joined].community = ward.sums.labels[source.neighbors[i].community]
        n_joined += ward.communities[label].listed_at != ward.n_merges
        ward.communities[label].listed_at = ward.n_merges
        clear_label(&ward.sums, label)
    free(source.neighbors)
    source.neighbors, source.n_neighbors = NULL, 0
    return n_joined
