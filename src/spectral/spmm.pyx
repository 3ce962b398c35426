"""Sparse matrix times dense panel (SpMM), fused with a three-term recurrence such as Chebyshev's.

The matrix is M = diag(diagonal) - S A S + w v v', where A is a graph's adjacency matrix without
self-loops, and S is diagonal. The panels hold S x in place of x. Only whole rows then need scaling,
so an unweighted graph needs no value for each arc.

A product takes O(n + m) time for eight vectors. A workspace holds two panels, or 128 n bytes.
"""

cimport cython
from libc.stdint cimport int64_t

from simd cimport vectorized
from multivector cimport COLUMNS, Row, axpy, pack, scale, set_zero, unpack
from csr cimport Csr, arc_t, node_t, prefetch, csr_of
from runtime cimport data_of, poll_interrupt, scratch

import numpy as np

PANEL_WIDTH = COLUMNS

cdef enum:
    NODES_PER_POLL = 1024       # between checks for Ctrl-C
    MAX_CACHED_NODES = 1 << 14  # a panel up to this size stays in the cache without prefetching
    PREFETCH_ARCS = 24


# The state of x_next = a M x + b x + c x_previous.
cdef struct Recurrence:
    Row* current
    Row* previous  # overwritten by x_next, row by row
    Row dot        # v' x
    Row next_dot   # v' x_next, summed as its rows are made, which saves a pass
    double a, b, c


@cython.final
cdef class SpmmWorkspace:
    """One thread's panels for products with a `GraphMatrix`."""

    cdef readonly object scratch_panel  # one of the panels, which is free between calls
    cdef object graph  # keeps the arrays of `csr` alive
    cdef list memory
    cdef Csr csr
    cdef const double[::1] diagonal, scales, inverse_scales
    cdef const double[::1] left_vector, right_vector  # of the rank-one term
    cdef double rank_one_weight
    cdef Recurrence state
    cdef int64_t work_done

    def __init__(self, matrix):
        self.graph = matrix.graph
        self.csr = csr_of(self.graph)
        self.diagonal = matrix.diagonal
        self.scales, self.inverse_scales = matrix.scales, 1 / matrix.scales
        self.left_vector, self.rank_one_weight = matrix.rank_one_vector, matrix.rank_one_weight
        self.memory = []
        self.state.current = <Row*> scratch(self.memory, self.csr.n_nodes, sizeof(Row))
        self.state.previous = <Row*> scratch(self.memory, self.csr.n_nodes, sizeof(Row))
        padding = <char*> self.state.current - <char*> data_of(self.memory[0], 1)
        self.scratch_panel = np.frombuffer(self.memory[0], np.uint8)[padding:]

    def run_recurrence(
        self,
        const double[:, :] source,
        double[:, :] target,
        const double[:, ::1] coefficients,
        right_vector,
    ):
        """Take one step for each row (a, b, c) of `coefficients`, and write the last x to `target`.

        At first x is `source`, and x_previous is 0. With a `right_vector` u, the rank-one term of M
        is w v u'.
        """
        self.right_vector = self.left_vector if right_vector is None else right_vector
        cdef Recurrence* state = &self.state
        cdef node_t node
        cdef Py_ssize_t i
        with nogil:
            pack(state.current, source, self.scales)
            set_zero(&state.next_dot)
            for node in range(self.csr.n_nodes):
                set_zero(&state.previous[node])
                axpy(
                    &state.next_dot,
                    self.right_vector[node] * self.inverse_scales[node],
                    &state.current[node],
                )
            for i in range(coefficients.shape[0]):
                self.step(coefficients[i, 0], coefficients[i, 1], coefficients[i, 2])
            unpack(state.current, target, self.inverse_scales)

    cdef int step(self, double a, double b, double c) except -1 nogil:
        cdef Recurrence* state = &self.state
        cdef node_t start, stop = 0
        state.a, state.b, state.c = a, b, c
        state.dot = state.next_dot
        set_zero(&state.next_dot)
        while stop < self.csr.n_nodes:
            start, stop = stop, stop + min(NODES_PER_POLL, self.csr.n_nodes - stop)
            step_rows(self, start, stop)
            poll_interrupt(&self.work_done, self.csr.offsets[stop] - self.csr.offsets[start])
        state.current, state.previous = state.previous, state.current
        return 0


cdef vectorized step_rows(SpmmWorkspace self, node_t start, node_t stop) noexcept nogil:
    """Compute a range of rows of x_next."""
    cdef Csr csr = self.csr
    cdef Recurrence state = self.state
    cdef arc_t arc, prefetch_stop = 0
    cdef double a_scaled, own_coefficient
    cdef node_t node
    cdef Row row
    if csr.n_nodes > MAX_CACHED_NODES:
        prefetch_stop = csr.offsets[csr.n_nodes] - PREFETCH_ARCS
    for node in range(start, stop):
        set_zero(&row)
        if csr.weights:
            for arc in range(csr.offsets[node], csr.offsets[node + 1]):
                if arc < prefetch_stop:
                    prefetch(state.current + csr.neighbors[arc + PREFETCH_ARCS])
                axpy(&row, csr.weights[arc], state.current + csr.neighbors[arc])
        else:
            for arc in range(csr.offsets[node], csr.offsets[node + 1]):
                if arc < prefetch_stop:
                    prefetch(state.current + csr.neighbors[arc + PREFETCH_ARCS])
                axpy(&row, 1, state.current + csr.neighbors[arc])
        a_scaled = state.a * self.scales[node]
        own_coefficient = state.a * self.diagonal[node] + state.b
        scale(&row, -a_scaled * self.scales[node])
        axpy(&row, own_coefficient, state.current + node)
        axpy(&row, a_scaled * self.rank_one_weight * self.left_vector[node], &state.dot)
        axpy(&row, state.c, state.previous + node)
        axpy(&state.next_dot, self.right_vector[node] * self.inverse_scales[node], &row)
        state.previous[node] = row
    self.state.next_dot = state.next_dot
