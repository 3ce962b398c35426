# Union-find over an array of parents, in which a root is its own parent.
#
# Threads may call both functions at once. Path halving only ever replaces a parent by an ancestor,
# and a root is linked by compare-and-swap.

from atomics cimport compare_exchange_node, load_node_relaxed, store_node_relaxed
from csr cimport node_t


cdef inline node_t parent_of(const node_t* parents, node_t node) noexcept nogil:
    return load_node_relaxed(&parents[node])


cdef inline node_t find(node_t* parents, node_t node) noexcept nogil:
    """The root of a node's set, with path halving. The first two hops, mostly all, are unrolled."""
    cdef node_t grandparent
    node = parent_of(parents, parent_of(parents, node))
    while parent_of(parents, node) != node:
        grandparent = parent_of(parents, parent_of(parents, node))
        store_node_relaxed(&parents[node], grandparent)
        node = grandparent
    return node


cdef inline node_t unite(node_t* parents, node_t one, node_t other, bint is_shared) noexcept nogil:
    """Join two sets under the lower root, so that a set's root is its first node. Return it."""
    cdef node_t higher
    while True:
        one, other = find(parents, one), find(parents, other)
        higher = max(one, other)
        if not is_shared:  # a locked instruction would cost label propagation a tenth on roads
            parents[higher] = min(one, other)
            return min(one, other)
        if one == other or compare_exchange_node(&parents[higher], &higher, min(one, other)):
            return min(one, other)
