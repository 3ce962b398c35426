"""The edges between labels: their weight, and the boundary nodes at their ends."""

from libc.stdint cimport int64_t, uint8_t

from csr cimport Csr, arc_t, csr_of, flags_of, node_t, nodes_of, row_length, value_if, weight_of
from label_weights cimport weight_by_label
from node_ranges cimport count_ranges, range_start
from parallel cimport Team, parallel_for, team_of
from runtime cimport poll_interrupt, scratch

import numpy as np

cdef enum:
    PADDING = 8  # doubles in a cache line


cdef struct Boundary:
    Csr csr
    const node_t* labels
    const uint8_t* is_candidate  # NULL if all are
    uint8_t* result


def find_boundary(graph, labels, candidates, team):
    """Flag the nodes, or only the `candidates`, that have a neighbor with another label."""
    cdef Team threads = team_of(team)
    result = np.zeros(len(labels), np.uint8)
    cdef Boundary job = Boundary(
        csr_of(graph), nodes_of(labels), flags_of(candidates), flags_of(result)
    )
    with nogil:
        parallel_for(&threads, flag_boundary, &job, count_ranges(&job.csr))
    return result


cdef void flag_boundary(void* context, Py_ssize_t task, int thread) noexcept nogil:
    cdef Boundary job = (<Boundary*> context)[0]
    cdef node_t node
    cdef arc_t arc
    for node in range(range_start(&job.csr, task), range_start(&job.csr, task + 1)):
        if job.is_candidate == NULL or job.is_candidate[node]:
            for arc in range(job.csr.offsets[node], job.csr.offsets[node + 1]):
                if job.labels[job.csr.neighbors[arc]] != job.labels[node]:
                    job.result[node] = True
                    break


def cut_weights(graph, const node_t[::1] labels, node_t n_labels):
    """For each label, the weight of the edges that leave it."""
    cdef Csr csr = csr_of(graph)
    result = np.zeros(n_labels)
    cdef double[::1] cuts = result
    cdef int64_t work_done = 0
    cdef node_t node
    with nogil:
        for node in range(csr.n_nodes):
            cuts[labels[node]] += weight_by_label(&csr, &labels[0], node, False)
            poll_interrupt(&work_done, row_length(&csr, node))
    return result


cdef struct TotalCut:
    Csr csr
    const node_t* labels
    bint is_sorted
    double* by_range


def total_cut(graph, labels, team):
    """The weight of all arcs between labels."""
    cdef Team threads = team_of(team)
    cdef TotalCut job = TotalCut(csr_of(graph), nodes_of(labels), graph.is_sorted, NULL)
    cdef Py_ssize_t task, n_ranges = count_ranges(&job.csr)
    cdef double total = 0
    memory = []
    job.by_range = <double*> scratch(memory, n_ranges, sizeof(double))
    with nogil:
        parallel_for(&threads, sum_cut, &job, n_ranges)
        for task in range(n_ranges):
            total += job.by_range[task]
    return total


cdef void sum_cut(void* context, Py_ssize_t task, int thread) noexcept nogil:
    """In sorted rows, only the arcs to lower nodes are read, and each counts twice."""
    cdef TotalCut job = (<TotalCut*> context)[0]
    cdef const node_t* neighbors = job.csr.neighbors
    cdef const double* weights = job.csr.weights
    cdef int64_t n_cut = 0
    cdef double row_cut, cut = 0
    cdef node_t node, label, limit
    cdef arc_t arc, end
    for node in range(range_start(&job.csr, task), range_start(&job.csr, task + 1)):
        label, arc, end = job.labels[node], job.csr.offsets[node], job.csr.offsets[node + 1]
        limit, row_cut = node if job.is_sorted else job.csr.n_nodes, 0
        while arc < end and neighbors[arc] < limit:
            if weights:
                row_cut += value_if(weights[arc], job.labels[neighbors[arc]] != label)
            else:
                n_cut += job.labels[neighbors[arc]] != label
            arc += 1
        cut += row_cut
    job.by_range[task] = (cut + n_cut) * (2 if job.is_sorted else 1)


cdef struct NestedCuts:
    Csr csr
    const node_t* labels
    Py_ssize_t n_levels
    const node_t** parents  # for each level
    node_t* top             # each node's group on the last level
    node_t* top_labels      # for each such group, the label of its first node
    double* by_range        # a row of `n_levels` for each, and a cache line between rows


def cut_within_groups(graph, labels, list parents, team):
    """For each level of a hierarchy, the weight of the arcs between labels inside its groups.

    `parents[0]` gives each node's group, `parents[1]` each such group's group, and so on. An arc
    of that kind has an end whose label is not that of its top group's first node, so only the
    rows of such nodes are read.
    """
    cdef Team threads = team_of(team)
    cdef NestedCuts job = NestedCuts(
        csr_of(graph), nodes_of(labels), len(parents), NULL, NULL, NULL, NULL
    )
    cdef Py_ssize_t level, task, n_ranges = count_ranges(&job.csr)
    cdef Py_ssize_t n_groups = len(parents[1] if job.n_levels > 1 else parents[0])  # at most
    memory = []
    job.parents = <const node_t**> scratch(memory, job.n_levels, sizeof(node_t*))
    for level in range(job.n_levels):
        job.parents[level] = nodes_of(parents[level])
    job.top = <node_t*> scratch(memory, job.csr.n_nodes, sizeof(node_t))
    job.top_labels = <node_t*> scratch(memory, n_groups, sizeof(node_t))
    job.by_range = <double*> scratch(memory, n_ranges * (job.n_levels + PADDING), sizeof(double))
    cdef node_t* top_of_group = <node_t*> scratch(memory, n_groups, sizeof(node_t))
    result = np.zeros(job.n_levels)
    cdef double[::1] cuts = result
    cdef node_t node, group
    with nogil:
        for node in range(n_groups):
            group = node
            for level in range(1, job.n_levels):
                group = job.parents[level][group]
            top_of_group[node] = group
        for node in reversed(range(job.csr.n_nodes)):
            job.top[node] = top_of_group[job.parents[0][node]]
            job.top_labels[job.top[node]] = job.labels[node]
        parallel_for(&threads, sum_nested_cuts, &job, n_ranges)
        for task in range(n_ranges):
            for level in range(job.n_levels):
                cuts[level] += job.by_range[task * (job.n_levels + PADDING) + level]
    return result


cdef void sum_nested_cuts(void* context, Py_ssize_t task, int thread) noexcept nogil:
    cdef NestedCuts job = (<NestedCuts*> context)[0]
    cdef double* cuts = job.by_range + task * (job.n_levels + PADDING)
    cdef node_t node, neighbor, top_label, one, other
    cdef Py_ssize_t level
    cdef double weight
    cdef arc_t arc
    for node in range(range_start(&job.csr, task), range_start(&job.csr, task + 1)):
        top_label = job.top_labels[job.top[node]]
        if job.labels[node] == top_label:
            continue
        for arc in range(job.csr.offsets[node], job.csr.offsets[node + 1]):
            neighbor = job.csr.neighbors[arc]
            if (job.top[neighbor] != job.top[node]) | (job.labels[neighbor] == job.labels[node]):
                continue
            weight = weight_of(&job.csr, arc)
            if job.labels[neighbor] == top_label:  # the reverse arc is not read
                weight *= 2
            one, other = node, neighbor
            for level in range(job.n_levels):
                one, other = job.parents[level][one], job.parents[level][other]
                cuts[level] += value_if(weight, one == other)
