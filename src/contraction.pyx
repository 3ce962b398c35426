"""Contracting a graph: each label becomes a node, and the edges between two labels add up."""

from libc.stdint cimport int64_t
from libc.stdlib cimport free

from rows cimport Rows, arc_t, loop_of, node_t, prefetch, prefetch_row, row_length, rows_of
from runtime cimport allocate, pulse
from tally cimport Weight, tally_add

import numpy as np


def group_by_label(graph, const node_t[::1] labels, node_t n_labels):
    """Sort nodes by label. Returns them, each label's start, and the arcs before each label."""
    cdef Rows rows = rows_of(graph)
    members_array = np.empty(rows.n_nodes, np.int32)
    starts_array = np.zeros(<Py_ssize_t> n_labels + 2, np.int32)
    arcs_array = np.zeros(<Py_ssize_t> n_labels + 1, np.int64)
    cdef node_t[::1] members = members_array, starts = starts_array
    cdef arc_t[::1] arcs = arcs_array
    cdef Py_ssize_t node, label
    with nogil:
        # Counts sit two places on, so that the fill below leaves each start where it belongs.
        for node in range(rows.n_nodes):
            label = labels[node]
            starts[label + 2] += 1
            arcs[label + 1] += row_length(&rows, node)
        for label in range(n_labels):
            starts[label + 2] += starts[label + 1]
            arcs[label + 1] += arcs[label]
        for node in range(rows.n_nodes):
            label = labels[node]
            members[starts[label + 1]] = node
            starts[label + 1] += 1
    return members_array, starts_array, arcs_array


cdef class Contractor:
    """One thread's tally, for building rows of the contracted graph."""

    cdef object graph
    cdef Rows rows
    cdef const node_t[::1] labels, members, starts
    cdef Weight* slots
    cdef node_t* touched

    def __init__(self, graph, labels, members, starts):
        self.graph = graph
        self.rows = rows_of(graph)
        self.labels = labels
        self.members = members
        self.starts = starts
        self.slots = <Weight*> allocate(len(starts), sizeof(Weight))
        self.touched = <node_t*> allocate(len(starts), sizeof(node_t))

    def __dealloc__(self):
        free(self.slots)
        free(self.touched)

    def contract(self, node_t start, node_t stop, arc_t room, arc_t[::1] lengths, double[::1] loops):
        """Return the neighbours and weights of a range of labels, which have at most `room` arcs.

        Fills in their `lengths` and `loops`. The rows are not sorted.
        """
        neighbors_array = np.empty(room + 1, np.int32)
        weights_array = np.empty(room + 1)
        cdef node_t[::1] neighbors = neighbors_array
        cdef double[::1] weights = weights_array
        cdef Py_ssize_t i, n_touched
        cdef arc_t row_start, n_arcs = 0
        cdef int64_t work_done = 0
        cdef node_t label, other
        with nogil:
            for label in range(start, stop):
                n_touched = self.gather(label, &loops[label], &work_done)
                loops[label] += self.slots[label].total / 2
                row_start = n_arcs
                for i in range(n_touched):
                    other = self.touched[i]
                    neighbors[n_arcs] = other
                    weights[n_arcs] = self.slots[other].total
                    self.slots[other].total = 0
                    n_arcs += other != label
                lengths[label] = n_arcs - row_start
        return neighbors_array[:n_arcs], weights_array[:n_arcs]

    cdef Py_ssize_t gather(self, node_t label, double* loop, int64_t* work_done) except -1 nogil:
        """Tally the neighbouring labels of all of a label's members, and sum their self-loops."""
        cdef Rows rows = self.rows
        cdef Weight* slots = self.slots
        cdef node_t* touched = self.touched
        cdef const node_t* labels = &self.labels[0]
        cdef Py_ssize_t i, n_touched = 0
        cdef node_t node, other
        cdef double weight
        cdef arc_t arc
        loop[0] = 0
        for i in range(self.starts[label], self.starts[label + 1]):
            if i + 8 < rows.n_nodes:
                prefetch(rows.offsets + self.members[i + 8])
                prefetch_row(&rows, self.members[i + 4])
            node = self.members[i]
            loop[0] += loop_of(&rows, node)
            for arc in range(rows.offsets[node], rows.offsets[node + 1]):
                other = labels[rows.neighbors[arc]]
                weight = rows.weights[arc] if rows.weights else 1.0
                n_touched = tally_add(slots, touched, n_touched, other, weight)
            pulse(work_done, row_length(&rows, node))
        return n_touched
