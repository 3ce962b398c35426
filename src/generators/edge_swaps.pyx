"""Degree-preserving randomization of a simple graph, by double edge swaps.

A swap turns the edges (a, b) and (c, d) into (a, d) and (c, b). One that would make a self-loop or
a multi-edge is skipped and not tried again, so the chain's stationary distribution is uniform over
the simple graphs with those degrees (Fosdick, Larremore, Nishimura and Ugander 2018).
"""

from libc.stdint cimport int64_t, uint64_t

from csr cimport Csr, arc_t, csr_of, node_t, prefetch
from edge_set cimport (
    EdgeSet, add_edge, edge_key, has_edge, new_edge_set, prefetch_edge, remove_edge,
)
from rng cimport hash_of, uniform_below
from runtime cimport poll_interrupt

import numpy as np

cdef enum:
    LOOKAHEAD = 8  # swaps; each reads five places at random


cdef struct Sweep:
    node_t* ends
    arc_t n_edges
    bint keeps_sides
    uint64_t seed


cdef struct Swap:
    node_t* first   # the two ends of an edge
    node_t* second
    bint side       # the end of `second` that is exchanged with `first[1]`


def two_core_degrees(graph):
    """Return each node's degree in the 2-core, which is left when leaves are removed repeatedly."""
    cdef Csr csr = csr_of(graph)
    result = np.diff(graph.offsets).astype(np.int32)
    cdef node_t[::1] degrees = result
    cdef int64_t work_done = 0
    cdef node_t start, leaf
    cdef arc_t arc
    with nogil:
        for start in range(csr.n_nodes):
            leaf = start
            while degrees[leaf] == 1:
                arc = csr.offsets[leaf]
                while degrees[csr.neighbors[arc]] == 0:
                    arc += 1
                degrees[leaf] = 0
                leaf = csr.neighbors[arc]
                degrees[leaf] -= 1
                poll_interrupt(&work_done, 1)
    return result


def swap_edges(
    node_t[:, ::1] edges, const arc_t[::1] bounds, int n_sweeps, bint keeps_sides, uint64_t seed
):
    """Rewire the edges from each bound to the next among themselves, in place.

    A sweep tries to swap each edge with a random one, in O(m) time. With `keeps_sides`, no node
    changes from one column of `edges` to the other.
    """
    cdef list memory = []
    cdef EdgeSet present = new_edge_set(memory, edges.shape[0])
    cdef int64_t work_done = 0
    cdef arc_t edge, group, start, n_edges
    cdef int sweep
    with nogil:
        for edge in range(edges.shape[0]):
            add_edge(&present, edge_key(edges[edge, 0], edges[edge, 1]))
            poll_interrupt(&work_done, 1)
        for group in range(bounds.shape[0] - 1):
            start, n_edges = bounds[group], bounds[group + 1] - bounds[group]
            if n_edges < 2:
                continue
            for sweep in range(n_sweeps):
                run_sweep(
                    &present,
                    Sweep(&edges[start, 0], n_edges, keeps_sides, hash_of(seed + start, sweep)),
                )
                poll_interrupt(&work_done, n_edges)


cdef int run_sweep(EdgeSet* present, Sweep sweep) except -1 nogil:
    cdef int64_t work_done = 0
    cdef arc_t edge
    for edge in range(sweep.n_edges):
        if edge + 2 * LOOKAHEAD < sweep.n_edges:
            prefetch(draw_swap(&sweep, edge + 2 * LOOKAHEAD).second)
            prefetch_swap(present, draw_swap(&sweep, edge + LOOKAHEAD))
        try_swap(present, draw_swap(&sweep, edge))
        poll_interrupt(&work_done, 4)
    return 0


cdef inline Swap draw_swap(const Sweep* sweep, arc_t edge) noexcept nogil:
    cdef uint64_t end = uniform_below(hash_of(sweep.seed, edge), 2 * sweep.n_edges)
    return Swap(sweep.ends + 2 * edge, sweep.ends + (end & ~1ULL), (end & 1) | sweep.keeps_sides)


cdef inline void prefetch_swap(const EdgeSet* present, Swap swap) noexcept nogil:
    cdef node_t a = swap.first[0], b = swap.first[1]
    cdef node_t c = swap.second[1 - swap.side], d = swap.second[swap.side]
    prefetch_edge(present, edge_key(a, b))
    prefetch_edge(present, edge_key(c, d))
    prefetch_edge(present, edge_key(a, d))
    prefetch_edge(present, edge_key(c, b))


cdef inline void try_swap(EdgeSet* present, Swap swap) noexcept nogil:
    cdef node_t a = swap.first[0], b = swap.first[1]
    cdef node_t c = swap.second[1 - swap.side], d = swap.second[swap.side]
    if a == d or c == b or has_edge(present, edge_key(a, d)) or has_edge(present, edge_key(c, b)):
        return
    remove_edge(present, edge_key(a, b))
    remove_edge(present, edge_key(c, d))
    add_edge(present, edge_key(a, d))
    add_edge(present, edge_key(c, b))
    swap.first[1], swap.second[swap.side] = d, b


def shuffle_weights(double[::1] weights, const arc_t[::1] bounds, uint64_t seed):
    """Permute the weights from each bound to the next in place, by the Fisher-Yates shuffle."""
    cdef int64_t work_done = 0
    cdef arc_t group, edge, other
    with nogil:
        for group in range(bounds.shape[0] - 1):
            for edge in range(bounds[group], bounds[group + 1]):
                other = edge + uniform_below(hash_of(seed, edge), bounds[group + 1] - edge)
                weights[edge], weights[other] = weights[other], weights[edge]
                poll_interrupt(&work_done, 1)


def fill_rows(offsets, const node_t[:, ::1] edges, const double[::1] weights):
    """Return the neighbors and weights of the CSR form of some edges, whose offsets are known."""
    neighbors_array = np.empty(2 * edges.shape[0], np.int32)
    weights_array = None if weights is None else np.empty(2 * edges.shape[0])
    cdef arc_t[::1] cursors = offsets.copy()
    cdef node_t[::1] neighbors = neighbors_array
    cdef double[::1] arc_weights = weights_array
    cdef int64_t work_done = 0
    cdef arc_t edge, arc
    cdef int side
    with nogil:
        for edge in range(edges.shape[0]):
            for side in range(2):
                arc = cursors[edges[edge, side]]
                cursors[edges[edge, side]] += 1
                neighbors[arc] = edges[edge, 1 - side]
                if weights is not None:
                    arc_weights[arc] = weights[edge]
            poll_interrupt(&work_done, 2)
    return neighbors_array, weights_array
