"""Copying and summing the rows of a graph."""

from libc.stdint cimport int64_t

from csr cimport Csr, arc_t, arcs_of, csr_of, doubles_of, node_t, nodes_of, row_length
from node_ranges cimport count_ranges, range_start
from parallel cimport Team, parallel_for, team_of
from runtime cimport poll_interrupt

import numpy as np


def take_rows(graph, const node_t[::1] chosen, labels=None, wanted=None):
    """Return the offsets, neighbors and weights of some rows.

    With `labels`, row `chosen[i]` keeps only the neighbors whose label is `wanted[i]`.
    """
    cdef Csr csr = csr_of(graph)
    cdef const node_t* label_of = nodes_of(labels)
    cdef const node_t* wanted_by = nodes_of(wanted)
    cdef int64_t i, n_arcs = 0, capacity = 1, work_done = 0
    cdef arc_t arc
    for i in range(chosen.shape[0]):
        capacity += row_length(&csr, chosen[i])
    offsets_array = np.zeros(chosen.shape[0] + 1, np.int64)
    neighbors_array = np.empty(capacity, np.int32)
    weights_array = np.empty(capacity if csr.weights else 0)
    cdef arc_t[::1] offsets = offsets_array
    cdef node_t[::1] neighbors = neighbors_array
    cdef double[::1] weights = weights_array
    with nogil:
        for i in range(chosen.shape[0]):
            for arc in range(csr.offsets[chosen[i]], csr.offsets[chosen[i] + 1]):
                neighbors[n_arcs] = csr.neighbors[arc]
                if csr.weights:
                    weights[n_arcs] = csr.weights[arc]
                n_arcs += label_of == NULL or label_of[csr.neighbors[arc]] == wanted_by[i]
            offsets[i + 1] = n_arcs
            poll_interrupt(&work_done, 1 + row_length(&csr, chosen[i]))
    return offsets_array, neighbors_array[:n_arcs], weights_array[:n_arcs] if csr.weights else None


cdef struct RowSums:
    Csr csr
    double* sums


def weighted_degrees(offsets, weights, team):
    """The sum of each row."""
    cdef Team threads = team_of(team)
    cdef RowSums job
    result = np.empty(len(offsets) - 1)
    job.csr.n_nodes, job.csr.offsets = len(result), arcs_of(offsets)
    job.csr.weights, job.sums = doubles_of(weights), doubles_of(result)
    with nogil:
        parallel_for(&threads, sum_rows, &job, count_ranges(&job.csr))
    return result


cdef void sum_rows(void* context, Py_ssize_t task, int thread) noexcept nogil:
    cdef const RowSums* job = <RowSums*> context
    cdef double total
    cdef node_t row
    cdef arc_t arc
    for row in range(range_start(&job.csr, task), range_start(&job.csr, task + 1)):
        total = 0
        for arc in range(job.csr.offsets[row], job.csr.offsets[row + 1]):
            total += job.csr.weights[arc]
        job.sums[row] = total
