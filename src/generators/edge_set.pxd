# A hash set of pairs of nodes, with linear probing. Removal shifts entries back (Knuth's Algorithm
# R), so the table never fills with markers however many edges come and go.

from libc.stdint cimport uint64_t

from csr cimport arc_t, node_t, prefetch
from runtime cimport scratch


cdef struct EdgeSet:
    uint64_t* keys  # 0 in an empty slot
    uint64_t mask
    int shift


cdef inline EdgeSet new_edge_set(list owner, arc_t max_edges) except *:
    cdef int bits = 4
    while 3 * max_edges > 1LL << bits:
        bits += 1
    cdef uint64_t* keys = <uint64_t*> scratch(owner, 1ULL << bits, sizeof(uint64_t))
    return EdgeSet(keys, (1ULL << bits) - 1, 64 - bits)


cdef inline uint64_t edge_key(node_t u, node_t v) noexcept nogil:
    """The same for both orders of two distinct nodes, and never 0."""
    return <uint64_t> min(u, v) << 32 | max(u, v)


cdef inline uint64_t home_slot(const EdgeSet* edges, uint64_t key) noexcept nogil:
    return (key * 0x9E3779B97F4A7C15ULL) >> edges.shift


cdef inline void prefetch_edge(const EdgeSet* edges, uint64_t key) noexcept nogil:
    prefetch(edges.keys + home_slot(edges, key))


cdef inline uint64_t find_slot(const EdgeSet* edges, uint64_t key) noexcept nogil:
    """The slot that holds a key, or else the empty one where it belongs."""
    cdef uint64_t slot = home_slot(edges, key)
    while edges.keys[slot] and edges.keys[slot] != key:
        slot = (slot + 1) & edges.mask
    return slot


cdef inline bint has_edge(const EdgeSet* edges, uint64_t key) noexcept nogil:
    return edges.keys[find_slot(edges, key)] != 0


cdef inline void add_edge(EdgeSet* edges, uint64_t key) noexcept nogil:
    edges.keys[find_slot(edges, key)] = key


cdef inline void remove_edge(EdgeSet* edges, uint64_t key) noexcept nogil:
    cdef uint64_t gap = find_slot(edges, key), slot = (gap + 1) & edges.mask, n_probes
    while edges.keys[slot]:
        n_probes = (slot - home_slot(edges, edges.keys[slot])) & edges.mask
        if n_probes >= (slot - gap) & edges.mask:
            edges.keys[gap] = edges.keys[slot]
            gap = slot
        slot = (slot + 1) & edges.mask
    edges.keys[gap] = 0
