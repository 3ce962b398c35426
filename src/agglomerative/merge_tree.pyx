"""Checking, cutting and scoring a dendrogram that is given as a list of merges.

A merge is a pair of nodes, (kept, absorbed). Each node represents its community, and after the
merge only the kept one does.
"""

from libc.stdint cimport int64_t, uint8_t

from csr cimport Csr, arc_t, csr_of, node_t, row_length, weight_of
from delta_q cimport expected_between
from runtime cimport poll_interrupt

import numpy as np


def first_invalid_merge(const node_t[:, ::1] merges, node_t n_nodes):
    """Return the first step that does not name two distinct, unabsorbed nodes, or None."""
    cdef uint8_t[::1] is_absorbed = np.zeros(n_nodes, np.uint8)
    cdef node_t kept, absorbed
    cdef Py_ssize_t step
    for step in range(merges.shape[0]):
        kept, absorbed = merges[step, 0], merges[step, 1]
        if not (0 <= kept < n_nodes and 0 <= absorbed < n_nodes):
            return step
        if kept == absorbed or is_absorbed[kept] or is_absorbed[absorbed]:
            return step
        is_absorbed[absorbed] = True
    return None


def labels_after(const node_t[:, ::1] merges, node_t n_nodes):
    """Label each node by the node that represents its community after the merges. O(n) time."""
    result = np.arange(n_nodes, dtype=np.int32)
    cdef node_t[::1] labels = result
    cdef Py_ssize_t step
    with nogil:  # backwards, so that the kept node's label is already final
        for step in reversed(range(merges.shape[0])):
            labels[merges[step, 1]] = labels[merges[step, 0]]
    return result


def modularity_gains(graph, const node_t[:, ::1] merges, double resolution=1, out_in=None):
    """Return 0, and then each merge's dQ. The merges must join the two ends of every edge.

    Given the (n, 2) out- and in-degrees of a graph A + Aᵀ, dQ is that of directed modularity.

    The merges are replayed in a union-find forest with union by size and no path compression. That
    gives each one's null-model term. Each edge then climbs the forest to the merge that joined its
    ends, and adds its weight there. The forest's depth is O(log n), so the time is O(n + m log n).
    """
    cdef Csr csr = csr_of(graph)
    result = np.zeros(merges.shape[0] + 1)
    out_and_in = (graph.degrees, graph.degrees) if out_in is None else 2 * out_in.T
    cdef double[::1] gains = result
    cdef double[::1] out_shares = out_and_in[0] / (graph.volume or 1)
    cdef double[::1] in_shares = out_and_in[1] / (graph.volume or 1)
    cdef node_t[::1] parents = graph.singletons()
    cdef node_t[::1] roots = graph.singletons()  # of the tree that each kept node represents
    cdef node_t[::1] sizes = np.ones(csr.n_nodes, np.int32)
    cdef node_t[::1] linked_at = np.full(csr.n_nodes, csr.n_nodes, np.int32)  # to its parent
    cdef node_t step, kept, larger, smaller, node, neighbor
    cdef int64_t work_done = 0
    cdef arc_t arc
    with nogil:
        for step in range(1, merges.shape[0] + 1):
            kept = merges[step - 1, 0]
            larger, smaller = roots[kept], roots[merges[step - 1, 1]]
            if sizes[larger] < sizes[smaller]:
                larger, smaller = smaller, larger
            gains[step] = -(
                expected_between(out_shares[larger], in_shares[smaller], resolution)
                + expected_between(in_shares[larger], out_shares[smaller], resolution)
            )
            roots[kept] = parents[smaller] = larger
            linked_at[smaller] = step
            sizes[larger] += sizes[smaller]
            out_shares[larger] += out_shares[smaller]
            in_shares[larger] += in_shares[smaller]
        for node in range(csr.n_nodes):
            for arc in range(csr.offsets[node], csr.offsets[node + 1]):
                neighbor = csr.neighbors[arc]
                if neighbor < node:
                    step = joining_step(&parents[0], &linked_at[0], node, neighbor)
                    gains[step] += 2 * weight_of(&csr, arc) / csr.volume
            poll_interrupt(&work_done, row_length(&csr, node))
    return result


cdef inline node_t joining_step(
    const node_t* parents, const node_t* linked_at, node_t u, node_t v
) noexcept nogil:
    """The latest link on the path between two nodes of a tree. Links get later toward the root."""
    cdef node_t step = 0
    while u != v:
        if linked_at[v] < linked_at[u]:
            u, v = v, u
        step, u = linked_at[u], parents[u]
    return step
