"""Contracting a graph: each label becomes a node, and the edges between two labels add up."""

from libc.stdint cimport int64_t

from rows cimport Rows, arc_t, node_t, prefetch, prefetch_row, row_length, rows_of, weight_of
from runtime cimport data_of, pulse, scratch
from tally cimport tally_add

import numpy as np

cdef enum:
    BATCH = 256


def group_by_label(graph, const node_t[::1] labels, node_t n_labels, order=None):
    """Sort nodes by label, and then by any order.

    Returns them, each label's start, and the arcs before each label.
    """
    cdef Rows rows = rows_of(graph)
    cdef const node_t* visits = <node_t*> data_of(order, sizeof(node_t))
    members_array = np.empty(rows.n_nodes, np.int32)
    starts_array = np.zeros(<Py_ssize_t> n_labels + 2, np.int32)
    arcs_array = np.zeros(<Py_ssize_t> n_labels + 1, np.int64)
    cdef node_t[::1] members = members_array, starts = starts_array
    cdef arc_t[::1] arcs = arcs_array
    cdef Py_ssize_t i, node, label
    with nogil:
        # Counts sit two places on, so that the fill below leaves each start where it belongs.
        for node in range(rows.n_nodes):
            label = labels[node]
            starts[label + 2] += 1
            arcs[label + 1] += row_length(&rows, node)
        for label in range(n_labels):
            starts[label + 2] += starts[label + 1]
            arcs[label + 1] += arcs[label]
        for i in range(rows.n_nodes):
            node = visits[i] if visits else i
            label = labels[node]
            members[starts[label + 1]] = node
            starts[label + 1] += 1
    return members_array, starts_array, arcs_array


cdef class Contractor:
    """One thread's tally, for building rows of the contracted graph."""

    cdef object graph
    cdef list memory
    cdef Rows rows
    cdef const node_t[::1] labels, members, starts
    cdef double* totals
    cdef node_t* touched
    cdef arc_t* leaving

    def __init__(self, graph, labels, members, starts):
        self.graph = graph
        self.rows = rows_of(graph)
        self.labels = labels
        self.members = members
        self.starts = starts
        self.memory = []
        self.totals = <double*> scratch(self.memory, len(starts), sizeof(double))
        self.touched = <node_t*> scratch(self.memory, len(starts), sizeof(node_t))
        self.leaving = <arc_t*> scratch(self.memory, graph.n_nodes + BATCH, sizeof(arc_t))

    def contract(
        self, node_t start, node_t stop, arc_t room, arc_t[::1] lengths, double[::1] loops
    ):
        """Return the neighbours and weights of a range of labels, which have at most `room` arcs.

        Fills in their `lengths` and `loops`. The rows are not sorted.
        """
        neighbors_array = np.empty(room, np.int32)
        weights_array = np.empty(room)
        cdef node_t[::1] neighbors = neighbors_array
        cdef double[::1] weights = weights_array
        cdef int64_t work_done = 0
        cdef node_t label, other
        cdef arc_t n_arcs = 0
        cdef Py_ssize_t i
        cdef double inside
        with nogil:
            for label in range(start, stop):
                lengths[label] = self.gather(label, &inside, &work_done)
                for i in range(lengths[label]):
                    other = neighbors[n_arcs] = self.touched[i]
                    weights[n_arcs] = self.totals[other]
                    inside -= self.totals[other]
                    self.totals[other] = 0
                    n_arcs += 1
                loops[label] = max(inside / 2, 0.0)
        return neighbors_array[:n_arcs], weights_array[:n_arcs]

    cdef Py_ssize_t gather(self, node_t label, double* degree, int64_t* work_done) except -1 nogil:
        """Tally the other labels next to a label's members, and sum the members' degrees.

        Most arcs stay inside. Adding those to one total would make each wait for the last, so the
        arcs that leave are first picked out, a batch at a time.
        """
        cdef Rows rows = self.rows
        cdef const node_t* labels = &self.labels[0]
        cdef arc_t* leaving = self.leaving
        cdef Py_ssize_t i, j, n_leaving = 0, n_touched = 0, stop = self.starts[label + 1]
        cdef node_t node
        cdef arc_t arc
        degree[0] = 0
        for i in range(self.starts[label], stop):
            if i + 8 < rows.n_nodes:
                prefetch(rows.offsets + self.members[i + 8])
                prefetch(rows.degrees + self.members[i + 8])
                prefetch_row(&rows, self.members[i + 4])
            node = self.members[i]
            degree[0] += rows.degrees[node]
            for arc in range(rows.offsets[node], rows.offsets[node + 1]):
                leaving[n_leaving] = arc
                n_leaving += labels[rows.neighbors[arc]] != label
            if n_leaving >= BATCH or i + 1 == stop:
                for j in range(n_leaving):
                    arc = leaving[j]
                    n_touched = tally_add(
                        self.totals, self.touched, n_touched,
                        labels[rows.neighbors[arc]], weight_of(&rows, arc),
                    )
                n_leaving = 0
            pulse(work_done, row_length(&rows, node))
        return n_touched
