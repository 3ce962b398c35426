"""Aggregation: each label becomes a node, and the edges between two labels add up.

Nodes are grouped by a counting sort, and each label's row is summed in a sparse accumulator, in
O(n + m) time. A row's length is known only then. So threads build a batch of tasks in a staging
buffer, and then copy each task's rows to their place.
"""

from libc.stdint cimport uint32_t
from libc.string cimport memcpy

cimport label_groups
from accumulator cimport accumulate
from csr cimport Csr, arc_t, arcs_of, csr_of, doubles_of, node_t, nodes_of, prefetch, prefetch_row
from label_groups cimport LabelGroups, group_by_label
from label_table cimport LabelTable, insert, table_capacity, table_for
from parallel cimport Team, parallel_for, team_of
from runtime cimport scratch

import numpy as np

WORK_PER_NODE = label_groups.WORK_PER_NODE

cdef enum:
    CHUNK = 512           # arcs
    TASKS_PER_THREAD = 24  # in a batch


cdef struct Arcs:
    node_t* neighbors
    double* weights


cdef struct Accumulator:  # one thread's own
    uint32_t* keys  # of a `LabelTable`; NULL if each label is its own slot
    double* totals  # for each slot
    node_t* touched


cdef struct Aggregation:
    Csr csr
    const node_t* labels
    node_t n_labels
    LabelGroups groups
    Accumulator* accumulators
    # The results. Until its batch is placed, a row's end is counted from the start of its task.
    arc_t* row_ends
    double* degrees
    double* loops
    Arcs result
    # The batch.
    Py_ssize_t first_task
    Arcs staging
    arc_t* staged_at  # for each of its tasks
    arc_t* placed_at


def aggregate(graph, labels, node_t n_labels, team, row_labels=None):
    """Return the offsets, neighbors, weights, self-loops and degrees. The rows are not sorted.

    If the graph is only some rows of another, `row_labels` has the label of each row.
    """
    cdef Team threads = team_of(team)
    cdef Aggregation job
    memory = []
    job.csr, job.labels, job.n_labels = csr_of(graph), nodes_of(labels), n_labels
    job.groups = group_by_label(
        memory, &job.csr, nodes_of(labels if row_labels is None else row_labels), n_labels, NULL
    )
    cdef arc_t capacity = max_arcs(&job, 0, n_labels)  # unused pages are never touched
    offsets = np.zeros(n_labels + 1, np.int64)
    degrees, loops = np.empty(n_labels), np.empty(n_labels)
    neighbors, weights = np.empty(capacity, np.int32), np.empty(capacity)
    job.row_ends = arcs_of(offsets) + 1
    job.degrees, job.loops = doubles_of(degrees), doubles_of(loops)
    job.result = Arcs(nodes_of(neighbors), doubles_of(weights))
    add_accumulators(&job, memory, threads.size)
    cdef arc_t n_arcs = build_all_rows(&job, &threads, memory)
    return offsets, neighbors[:n_arcs], weights[:n_arcs], loops, degrees


cdef inline arc_t max_arcs(const Aggregation* job, node_t start, node_t stop) noexcept nogil:
    """A bound on the arcs in the rows of a range of labels."""
    cdef const arc_t* arcs_before = job.groups.arcs_before
    return min(arcs_before[stop] - arcs_before[start], <arc_t> (stop - start) * job.n_labels)


cdef inline arc_t max_task_arcs(const Aggregation* job, Py_ssize_t task) noexcept nogil:
    return max_arcs(job, job.groups.task_starts[task], job.groups.task_starts[task + 1])


cdef add_accumulators(Aggregation* job, list memory, int n_threads):
    cdef const arc_t* arcs_before = job.groups.arcs_before
    cdef arc_t longest = 0
    cdef node_t label
    for label in range(job.n_labels):
        longest = max(longest, arcs_before[label + 1] - arcs_before[label])
    # An array for each thread is quicker than a hash table, while all are smaller than the graph.
    cdef arc_t n_arcs = job.csr.offsets[job.csr.n_nodes]
    cdef bint is_hashed = n_threads > 2 and <arc_t> n_threads * job.n_labels > n_arcs
    cdef Py_ssize_t thread
    cdef Py_ssize_t n_slots = table_capacity(longest, job.n_labels) if is_hashed else job.n_labels
    job.accumulators = <Accumulator*> scratch(memory, n_threads, sizeof(Accumulator))
    for thread in range(n_threads):
        job.accumulators[thread].totals = <double*> scratch(memory, n_slots, sizeof(double))
        job.accumulators[thread].touched = <node_t*> scratch(memory, longest, sizeof(node_t))
        if is_hashed:
            job.accumulators[thread].keys = <uint32_t*> scratch(memory, n_slots, sizeof(uint32_t))


cdef arc_t build_all_rows(Aggregation* job, Team* threads, list memory) except -1:
    """Return the number of arcs. One thread needs no staging, and takes one task at a time."""
    cdef Py_ssize_t batch_size = TASKS_PER_THREAD * threads.size if threads.size > 1 else 1
    cdef Py_ssize_t task, n_tasks, n_all_tasks = job.groups.n_tasks
    cdef arc_t n_arcs = 0, n_staged = 0, capacity = 0
    job.staged_at = <arc_t*> scratch(memory, 2 * batch_size + 1, sizeof(arc_t))
    job.placed_at = job.staged_at + batch_size + 1
    if batch_size > 1:
        for task in range(n_all_tasks):
            n_staged = max_task_arcs(job, task) + (n_staged if task % batch_size else 0)
            capacity = max(capacity, n_staged)
        job.staging.neighbors = <node_t*> scratch(memory, capacity, sizeof(node_t))
        job.staging.weights = <double*> scratch(memory, capacity, sizeof(double))
    with nogil:
        job.first_task = 0
        while job.first_task < n_all_tasks:
            n_tasks = min(batch_size, n_all_tasks - job.first_task)
            if batch_size == 1:
                job.staging = Arcs(job.result.neighbors + n_arcs, job.result.weights + n_arcs)
            for task in range(n_tasks):
                job.staged_at[task + 1] = (
                    job.staged_at[task] + max_task_arcs(job, job.first_task + task)
                )
            parallel_for(threads, build_rows, job, n_tasks)
            for task in range(n_tasks):
                job.placed_at[task] = n_arcs
                n_arcs += job.row_ends[job.groups.task_starts[job.first_task + task + 1] - 1]
            parallel_for(threads, place_rows, job, n_tasks)
            job.first_task += n_tasks
    return n_arcs


cdef void build_rows(void* context, Py_ssize_t task, int thread) noexcept nogil:
    cdef const Aggregation* job = <Aggregation*> context
    cdef const node_t* bounds = job.groups.task_starts + job.first_task + task
    cdef Accumulator accumulator = job.accumulators[thread]
    cdef node_t* neighbors = job.staging.neighbors + job.staged_at[task]
    cdef double* weights = job.staging.weights + job.staged_at[task]
    cdef node_t label, slot, neighbor
    cdef arc_t n_arcs = 0
    cdef Py_ssize_t i, length
    cdef double inside, total
    for label in range(bounds[0], bounds[1]):
        length = accumulate_row(job, &accumulator, label)
        inside = job.degrees[label]
        for i in range(length):
            slot = neighbor = accumulator.touched[i]
            if accumulator.keys:
                neighbor, accumulator.keys[slot] = <node_t> accumulator.keys[slot] - 1, 0
            total, accumulator.totals[slot] = accumulator.totals[slot], 0
            if total:  # weights of both signs can cancel
                neighbors[n_arcs], weights[n_arcs] = neighbor, total
                inside -= total
                n_arcs += 1
        job.row_ends[label], job.loops[label] = n_arcs, max(inside / 2, 0.0)


cdef void place_rows(void* context, Py_ssize_t task, int thread) noexcept nogil:
    cdef const Aggregation* job = <Aggregation*> context
    cdef const node_t* bounds = job.groups.task_starts + job.first_task + task
    cdef arc_t source = job.staged_at[task], target = job.placed_at[task]
    cdef arc_t n_arcs = job.row_ends[bounds[1] - 1]
    cdef node_t label
    cdef Arcs result = job.result, staging = job.staging
    if result.weights + target != staging.weights + source:
        memcpy(result.neighbors + target, staging.neighbors + source, n_arcs * sizeof(node_t))
        memcpy(result.weights + target, staging.weights + source, n_arcs * sizeof(double))
    for label in range(bounds[0], bounds[1]):
        job.row_ends[label] += target


cdef inline Py_ssize_t accumulate_row(
    const Aggregation* job, const Accumulator* accumulator, node_t label
) noexcept nogil:
    """Sum a label's weight to each other label, and its degree. Return the row's length.

    Most arcs stay inside. Adding those to one total would make each wait for the last, so the arcs
    that leave are first picked out, a chunk at a time.
    """
    cdef const Csr* csr = &job.csr
    cdef const node_t* members = job.groups.members
    cdef const node_t* labels = job.labels
    cdef const node_t* neighbors = csr.neighbors
    cdef const double* weights = csr.weights
    cdef node_t[2 * CHUNK + 1] targets
    cdef double[2 * CHUNK + 1] amounts
    cdef Py_ssize_t i, n_leaving = 0, n_touched = 0
    cdef arc_t arc, start, stop
    cdef node_t node, other
    cdef double degree = 0
    for i in range(job.groups.starts[label], job.groups.starts[label + 1]):
        if i + 8 < csr.n_nodes:
            prefetch(csr.offsets + members[i + 8])
            prefetch(csr.degrees + members[i + 8])
            prefetch_row(csr, members[i + 4])
        node = members[i]
        degree += csr.degrees[node]
        stop = csr.offsets[node]
        while stop < csr.offsets[node + 1]:
            start, stop = stop, min(stop + CHUNK, csr.offsets[node + 1])
            for arc in range(start, stop):
                other = targets[n_leaving] = labels[neighbors[arc]]
                if weights:
                    amounts[n_leaving] = weights[arc]
                n_leaving += other != label
            if n_leaving >= CHUNK:
                n_touched = add_chunk(
                    job, accumulator, label, targets, amounts, n_leaving, n_touched
                )
                n_leaving = 0
    job.degrees[label] = degree
    return add_chunk(job, accumulator, label, targets, amounts, n_leaving, n_touched)


cdef inline Py_ssize_t add_chunk(
    const Aggregation* job, const Accumulator* accumulator, node_t label, node_t* targets,
    const double* amounts, Py_ssize_t n_leaving, Py_ssize_t n_touched,
) noexcept nogil:
    cdef double* totals = accumulator.totals
    cdef node_t* touched = accumulator.touched
    cdef bint is_weighted = job.csr.weights != NULL
    cdef LabelTable table
    cdef Py_ssize_t i
    if accumulator.keys:
        table = table_for(accumulator.keys, max_arcs(job, label, label + 1), job.n_labels)
        for i in range(n_leaving):
            targets[i] = insert(&table, targets[i])
    for i in range(n_leaving):
        n_touched = accumulate(
            totals, touched, n_touched, targets[i], amounts[i] if is_weighted else 1.0
        )
    return n_touched


def sum_by_label(values, labels, node_t n_labels):
    """Sum a value or a row of values for each node, by label."""
    result = np.zeros((n_labels, *values.shape[1:]))
    cdef const double* rows = doubles_of(values)
    cdef const node_t* label_of = nodes_of(labels)
    cdef double* sums = doubles_of(result)
    cdef Py_ssize_t node, column, n_nodes = len(labels)
    cdef Py_ssize_t width = values.shape[1] if values.ndim == 2 else 1
    with nogil:
        for node in range(n_nodes):
            for column in range(width):
                sums[label_of[node] * width + column] += rows[node * width + column]
    return result


def sum_of_squares_by_label(values, labels, double divisor):
    """Sum one value for each node by label, divide each sum, and add up the squares."""
    cdef const double* value_of = doubles_of(values)
    cdef const node_t* label_of = nodes_of(labels)
    cdef Py_ssize_t node, label, n_labels = 0, n_nodes = len(labels)
    cdef double total = 0
    for node in range(n_nodes):
        n_labels = max(n_labels, label_of[node] + 1)
    memory = []
    cdef double* sums = <double*> scratch(memory, n_labels, sizeof(double))
    with nogil:
        for node in range(n_nodes):
            sums[label_of[node]] += value_of[node]
        for label in range(n_labels):
            total += (sums[label] / divisor) * (sums[label] / divisor)
    return total
