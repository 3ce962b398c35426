# The priority queue of Clauset, Newman and Moore, their max-heap H: one key for each community,
# from the largest dQ in its row.
#
# It is stored as a tournament tree. Community c's key is at n_communities + c, entry i holds the
# maximum of entries 2i and 2i + 1, and the top is at 1. A key includes its community's number
# (`sort_keys.pxd`), so no index of positions is needed. An update takes O(log n) time.

from libc.stdint cimport int64_t, uint64_t

from csr cimport node_t
from runtime cimport scratch

cdef enum:
    NO_KEY = 0  # below every key: the community owns no eligible pair


cdef struct DeltaQHeap:
    uint64_t* keys
    int64_t n_communities


cdef inline DeltaQHeap heap_new(list memory, int64_t n_communities) except *:
    """An empty heap, which lasts as long as `memory`."""
    cdef uint64_t* keys = <uint64_t*> scratch(memory, 2 * n_communities + 1, sizeof(uint64_t))
    return DeltaQHeap(keys, n_communities)


cdef inline uint64_t* heap_leaves(const DeltaQHeap* heap) noexcept nogil:
    """The communities' keys. After writing to them, call `heapify`."""
    return heap.keys + heap.n_communities


cdef inline void heapify(DeltaQHeap* heap) noexcept nogil:
    cdef int64_t entry
    for entry in range(heap.n_communities - 1, 0, -1):
        heap.keys[entry] = max(heap.keys[2 * entry], heap.keys[2 * entry + 1])


cdef inline uint64_t heap_top(const DeltaQHeap* heap) noexcept nogil:
    return heap.keys[1]


cdef inline void heap_update(DeltaQHeap* heap, node_t community, uint64_t key) noexcept nogil:
    """Set a community's key. Unlike in a binary heap, no address depends on a comparison."""
    cdef uint64_t* keys = heap.keys
    cdef int64_t entry = heap.n_communities + community
    while entry > 1:
        keys[entry] = key
        key = max(key, keys[entry ^ 1])
        entry >>= 1
    keys[1] = key
