"""Approximate Cholesky factors of a connected graph's Laplacian (Gao, Kyng and Spielman 2023).

Eliminating a node joins its neighbours in a clique. Here a random tree with the same expected
weights stands in for the clique, so the edges that are left never grow in number.
"""

cimport cython
from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport qsort

from hashing cimport hash_of
from lanes cimport vectorised
from panel cimport Line, add, clear, gather, scale, scatter
from rows cimport Rows, arc_t, node_t, rows_of, weight_of
from runtime cimport data_of, pulse, scratch
from tally cimport tally_add

import numpy as np

cdef enum:
    CHUNK = 1024  # nodes between checks for Ctrl-C


cdef struct Edge:  # in the list of its end that goes first
    double weight
    arc_t next  # 0 ends a list
    node_t other


cdef struct Neighbor:
    double weight
    double from_here  # the summed weight of this one and all heavier ones
    node_t node


cdef int by_weight(const void* one, const void* other) noexcept nogil:
    cdef const Neighbor* a = <const Neighbor*> one
    cdef const Neighbor* b = <const Neighbor*> other
    return a.node - b.node if a.weight == b.weight else 1 if a.weight > b.weight else -1


@cython.final
cdef class Factors:
    """The factors for eliminating nodes in an order. `slack` joins the diagonal."""

    cdef const node_t[::1] order
    cdef node_t[::1] rank, others
    cdef arc_t[::1] offsets, first
    cdef double[::1] shares, inverse_pivots
    cdef Edge* edges
    cdef arc_t unused  # the list of edges that can be used again
    cdef Neighbor* star
    cdef double* totals
    cdef node_t* touched

    def __init__(self, graph, order, double[::1] slack, uint64_t key):
        cdef Rows rows = rows_of(graph)
        cdef list memory = []
        self.order, self.rank = order, np.empty_like(order)
        self.rank.base[order] = graph.singletons()
        self.offsets, self.first = np.zeros((2, rows.n_nodes + 1), np.int64)
        self.others, self.shares = np.empty_like(graph.neighbors), np.empty(len(graph.neighbors))
        self.inverse_pivots = np.zeros(rows.n_nodes)
        self.edges = <Edge*> scratch(memory, len(graph.neighbors) // 2 + 1, sizeof(Edge))
        self.star = <Neighbor*> scratch(memory, rows.n_nodes, sizeof(Neighbor))
        self.totals = <double*> scratch(memory, rows.n_nodes, sizeof(double))
        self.touched = <node_t*> scratch(memory, rows.n_nodes, sizeof(node_t))
        cdef int64_t work_done = 0
        cdef node_t step, node, size
        cdef arc_t arc
        with nogil:
            for arc in range(rows.offsets[rows.n_nodes] // 2):
                self.edges[arc + 1].next, self.unused = arc, arc + 1
            for node in range(rows.n_nodes):
                for arc in range(rows.offsets[node], rows.offsets[node + 1]):
                    if self.rank[node] < self.rank[rows.neighbors[arc]]:
                        self.join(node, rows.neighbors[arc], weight_of(&rows, arc))
                pulse(&work_done, rows.offsets[node + 1] - rows.offsets[node])
            for step in range(rows.n_nodes):
                node = self.order[step]
                size = self.take_star(node)
                self.record(step, size, &slack[0])
                self.join_star(size, self.inverse_pivots[step], hash_of(key, step))
                pulse(&work_done, 16 * size)

    cdef inline void join(self, node_t node, node_t other, double weight) noexcept nogil:
        cdef arc_t edge = self.unused
        if self.rank[other] < self.rank[node]:
            node, other = other, node
        self.unused = self.edges[edge].next
        self.edges[edge] = Edge(weight, self.first[node], other)
        self.first[node] = edge

    cdef node_t take_star(self, node_t node) noexcept nogil:
        """Move a node's edges to `star`, one for each neighbour, the lightest first."""
        cdef Py_ssize_t i, size = 0
        cdef arc_t index = self.first[node]
        cdef Edge edge
        while index:
            edge = self.edges[index]
            size = tally_add(self.totals, self.touched, size, edge.other, edge.weight)
            self.edges[index].next, self.unused, index = self.unused, index, edge.next
        for i in range(size):
            self.star[i] = Neighbor(self.totals[self.touched[i]], 0, self.touched[i])
            self.totals[self.touched[i]] = 0
        qsort(self.star, size, sizeof(Neighbor), by_weight)
        self.star[size].from_here = 0
        for i in reversed(range(size)):
            self.star[i].from_here = self.star[i].weight + self.star[i + 1].from_here
        return size

    cdef int record(self, node_t step, node_t size, double* slack) except -1 nogil:
        cdef arc_t i, start = self.offsets[step]
        cdef double own_slack = slack[self.order[step]]
        self.inverse_pivots[step] = 1 / (self.star[0].from_here + own_slack)
        if start + size > self.others.shape[0]:
            with gil:
                self.others = np.resize(self.others, 5 * (start + size) // 4)
                self.shares = np.resize(self.shares, 5 * (start + size) // 4)
        for i in range(size):
            self.others[start + i] = self.star[i].node
            self.shares[start + i] = self.star[i].weight * self.inverse_pivots[step]
            slack[self.star[i].node] += own_slack * self.shares[start + i]
        self.offsets[step + 1] = start + size
        return 0

    cdef void join_star(self, node_t size, double inverse_pivot, uint64_t key) noexcept nogil:
        """Join each neighbour to a heavier one, drawn in proportion to its weight."""
        cdef const Neighbor* star = self.star
        cdef node_t i, low, count, half
        cdef double draw, rest, weight
        for i in range(size - 1):
            rest = star[i + 1].from_here
            draw = (hash_of(key, i) >> 11) * 2.0 ** -53 * rest
            low, count = i + 1, size - i - 1
            while count > 1:
                half = count // 2
                low += half * (star[low + half].from_here > draw)
                count -= half
            weight = max(star[i].weight * (rest * inverse_pivot), 1e-300)
            self.join(star[i].node, star[low].node, weight)

    def solve(
        self, const double[:, :] source, double[:, :] target, const double[::1] roots, term, spare
    ):
        """Apply about the inverse of L / outer(roots, roots), plus a `RankOne` term.

        That term's direction is taken out first and solved by itself, so rounding cannot swell.
        """
        cdef node_t node, stop, start = 0, n_nodes = self.order.shape[0]
        cdef const double[::1] load = term.load, response = term.response
        cdef Line* panel = <Line*> data_of(spare, 1)
        cdef double compliance = term.compliance
        cdef int64_t work_done = 0
        cdef Line along
        with nogil:
            gather(panel, source, roots)
            clear(&along)
            for node in range(n_nodes):
                add(&along, response[node], panel + node)
            for node in range(n_nodes):
                add(panel + node, -load[node], &along)
            while start < n_nodes:
                stop = start + min(CHUNK, n_nodes - start)
                forward(self, panel, start, stop)
                pulse(&work_done, self.offsets[stop] - self.offsets[start])
                start = stop
            while start:
                start, stop = max(start - CHUNK, 0), start
                backward(self, panel, start, stop)
                pulse(&work_done, self.offsets[stop] - self.offsets[start])
            scale(&along, compliance)
            for node in range(n_nodes):
                add(&along, -load[node], panel + node)
            for node in range(n_nodes):
                add(panel + node, response[node], &along)
            scatter(panel, target, roots)


cdef vectorised forward(Factors self, Line* panel, node_t start, node_t stop) noexcept nogil:
    cdef node_t step
    cdef arc_t entry
    cdef Line line
    for step in range(start, stop):
        line = panel[self.order[step]]
        for entry in range(self.offsets[step], self.offsets[step + 1]):
            add(panel + self.others[entry], self.shares[entry], &line)


cdef vectorised backward(Factors self, Line* panel, node_t start, node_t stop) noexcept nogil:
    cdef node_t step
    cdef arc_t entry
    cdef Line line
    for step in reversed(range(start, stop)):
        line = panel[self.order[step]]
        scale(&line, self.inverse_pivots[step])
        for entry in range(self.offsets[step], self.offsets[step + 1]):
            add(&line, self.shares[entry], panel + self.others[entry])
        panel[self.order[step]] = line
