"""Operations on a label for each node. Labels lie between 0 and the number of nodes."""

from libc.stdint cimport int64_t, uint8_t

from rows cimport (
    Rows, arc_t, node_t, only_if, prefetch, prefetch_row, row_length, rows_of, weight_of,
)
from runtime cimport pulse

import numpy as np


def number_by_first_node(const node_t[::1] labels):
    """Renumber labels 0, 1, ... as they first occur. Returns them, and how many there are."""
    result = np.empty(labels.shape[0], np.int32)
    cdef node_t[::1] numbers = result
    cdef node_t[::1] count_when_seen = np.zeros(labels.shape[0], np.int32)
    cdef node_t node, seen, count = 0
    with nogil:
        for node in range(labels.shape[0]):
            seen = count_when_seen[labels[node]]
            count += seen == 0
            seen |= count & -(seen == 0)
            count_when_seen[labels[node]] = seen
            numbers[node] = seen - 1
    return result, count


def intersect(const node_t[::1] one, const node_t[::1] other):
    """Number the pairs of labels that occur. Returns each node's number, and how many there are."""
    cdef Py_ssize_t n_nodes = one.shape[0]
    result = np.empty(n_nodes, np.int32)
    cdef node_t[::1] numbers = result
    cdef node_t[:, ::1] lists = np.full((3, n_nodes + 1), -1, np.int32)
    cdef node_t* first = &lists[0, 0]   # node with each label of `one`
    cdef node_t* after = &lists[1, 0]   # each node, the next with its label
    cdef node_t* latest = &lists[2, 0]  # number given to each label of `other`
    cdef node_t node, label, start, count = 0
    with nogil:
        for node in reversed(range(n_nodes)):
            after[node], first[one[node]] = first[one[node]], node
        for label in range(n_nodes):
            node, start = first[label], count
            while node >= 0:
                if latest[other[node]] < start:
                    latest[other[node]] = count
                    count += 1
                numbers[node], node = latest[other[node]], after[node]
    return result, count


def number_by_size(const node_t[::1] labels):
    """Renumber labels from the largest to the smallest, ties by first node. Returns sizes too."""
    result, n_labels = number_by_first_node(labels)
    sorted_sizes = np.empty(n_labels, np.int64)
    cdef node_t[::1] numbers = result
    cdef int64_t[::1] sizes = sorted_sizes
    cdef node_t[::1] scratch = np.zeros(labels.shape[0] + sizes.shape[0] + 1, np.int32)
    cdef node_t* size_then_rank = &scratch[0]
    cdef node_t* next_rank = &scratch[sizes.shape[0]]  # for each size
    cdef node_t node, label, size, largest = 0, rank = 0
    with nogil:
        for node in range(numbers.shape[0]):
            size_then_rank[numbers[node]] += 1
        for label in range(sizes.shape[0]):
            next_rank[size_then_rank[label]] += 1
            largest = max(largest, size_then_rank[label])
        for size in range(largest, 0, -1):
            next_rank[size], rank = rank, rank + next_rank[size]
        for label in range(sizes.shape[0]):
            size = size_then_rank[label]
            size_then_rank[label] = next_rank[size]
            sizes[next_rank[size]] = size
            next_rank[size] += 1
        for node in range(numbers.shape[0]):
            numbers[node] = size_then_rank[numbers[node]]
    return result, sorted_sizes


def find_pieces(
    graph, labels, const uint8_t[::1] doubtful, node_t low, node_t high, node_t[::1] pieces
):
    """For the doubtful labels in a range, name each connected piece by its first node."""
    cdef Rows rows = rows_of(graph)
    cdef node_t[::1] unreached = labels.copy()  # a node's label, until a search sets it to -1
    cdef node_t[::1] scratch = np.zeros(2 * <Py_ssize_t> rows.n_nodes + 1, np.int32)
    cdef node_t* remaining = &scratch[0]  # unreached nodes of each label
    cdef node_t* queue = &scratch[rows.n_nodes]
    cdef node_t root, node, neighbor, label, joins
    cdef Py_ssize_t head, tail
    cdef int64_t work_done = 0
    cdef arc_t arc
    with nogil:
        for node in range(rows.n_nodes):
            label = unreached[node]
            remaining[label] += 1
            unreached[node] |= -(1 - ((low <= label) & (label < high) & doubtful[label]))
        for root in range(rows.n_nodes):
            label = unreached[root]
            if label < 0:
                continue
            unreached[root] = -1
            queue[0] = root
            head, tail = 0, 1
            # In a dense community the search has found every member long before it runs dry.
            while head < tail < remaining[label]:
                node = queue[head]
                head += 1
                if head + 2 < tail:
                    prefetch(rows.offsets + queue[head + 2])
                    prefetch_row(&rows, queue[head + 1])
                for arc in range(rows.offsets[node], rows.offsets[node + 1]):
                    neighbor = rows.neighbors[arc]
                    joins = unreached[neighbor] == label
                    unreached[neighbor] |= -joins
                    queue[tail] = neighbor
                    tail += joins
                pulse(&work_done, rows.offsets[node + 1] - rows.offsets[node])
            remaining[label] -= tail
            for head in range(tail):
                pieces[queue[head]] = root


def find_borders(graph, const node_t[::1] labels, const uint8_t[::1] candidates):
    """Flag the candidates that have a neighbour with another label."""
    cdef Rows rows = rows_of(graph)
    result = np.zeros(rows.n_nodes, np.uint8)
    cdef uint8_t[::1] flags = result
    cdef int64_t work_done = 0
    cdef node_t node
    cdef arc_t arc
    with nogil:
        for node in range(rows.n_nodes):
            if candidates[node]:
                for arc in range(rows.offsets[node], rows.offsets[node + 1]):
                    if labels[rows.neighbors[arc]] != labels[node]:
                        flags[node] = True
                        break
                pulse(&work_done, row_length(&rows, node))
    return result


def crossing_edges(graph, const node_t[::1] labels):
    """Return the two labels of each edge between labels, as two rows, and any weights."""
    cdef Rows rows = rows_of(graph)
    cdef Py_ssize_t count = 0, room = len(graph.neighbors) // 2 + 1
    ends_array, weights_array = np.empty((2, room), np.int32), np.empty(room if rows.weights else 0)
    cdef node_t[:, ::1] ends = ends_array
    cdef double[::1] weights = weights_array
    cdef int64_t work_done = 0
    cdef node_t node, label, other
    cdef arc_t arc
    with nogil:
        for node in range(rows.n_nodes):
            label = labels[node]
            for arc in range(rows.offsets[node], rows.offsets[node + 1]):
                other = labels[rows.neighbors[arc]]
                ends[0, count], ends[1, count] = label, other
                if rows.weights:
                    weights[count] = rows.weights[arc]
                count += label < other
            pulse(&work_done, row_length(&rows, node))
    return ends_array[:, :count], weights_array[:count] if rows.weights else None


def label_weights(graph, const node_t[::1] labels, node_t n_labels):
    """For each label, the weight of the edges that leave it, and its summed degree."""
    cdef Rows rows = rows_of(graph)
    result = np.zeros((2, n_labels))
    cdef double[:, ::1] sums = result
    cdef node_t node, label
    cdef int64_t work_done = 0
    cdef double leaving
    cdef arc_t arc
    with nogil:
        for node in range(rows.n_nodes):
            label = labels[node]
            leaving = 0
            for arc in range(rows.offsets[node], rows.offsets[node + 1]):
                leaving += only_if(weight_of(&rows, arc), labels[rows.neighbors[arc]] != label)
            sums[0, label] += leaving
            sums[1, label] += rows.degrees[node]
            pulse(&work_done, rows.offsets[node + 1] - rows.offsets[node])
    return result


def labels_after(const node_t[:, ::1] merges, node_t n_nodes):
    """Each node's label once every (kept, absorbed) pair has been merged, from singletons."""
    result = np.arange(n_nodes, dtype=np.int32)
    cdef node_t[::1] labels = result
    cdef Py_ssize_t step
    with nogil:
        for step in reversed(range(merges.shape[0])):
            labels[merges[step, 1]] = labels[merges[step, 0]]
    return result


def modularity_gains(graph, const node_t[:, ::1] merges, double resolution=1):
    """A zero, and then what each (kept, absorbed) pair adds to modularity.

    The merges must join the ends of every edge. They make a shallow tree, with the smaller side
    below the larger, in which an edge finds the step that joined its ends.
    """
    cdef Rows rows = rows_of(graph)
    result = np.zeros(merges.shape[0] + 1)
    cdef double[::1] gains = result, shares = graph.degrees / (graph.volume or 1)
    cdef node_t[::1] parent = graph.singletons(), top = graph.singletons()
    cdef node_t[::1] size = np.ones(rows.n_nodes, np.int32)
    cdef node_t[::1] joined_at = np.full(rows.n_nodes, rows.n_nodes, np.int32)
    cdef node_t node, one, other, step = 0
    cdef int64_t work_done = 0
    cdef arc_t arc
    with nogil:
        for step in range(1, merges.shape[0] + 1):
            one, other = top[merges[step - 1, 0]], top[merges[step - 1, 1]]
            if size[one] < size[other]:
                one, other = other, one
            gains[step] = -2 * resolution * shares[one] * shares[other]
            top[merges[step - 1, 0]] = parent[other] = one
            joined_at[other] = step
            size[one] += size[other]
            shares[one] += shares[other]
        for node in range(rows.n_nodes):
            for arc in range(rows.offsets[node], rows.offsets[node + 1]):
                one, other = node, rows.neighbors[arc]
                if other > node:
                    continue
                while one != other:
                    if joined_at[other] < joined_at[one]:
                        one, other = other, one
                    step, one = joined_at[one], parent[one]
                gains[step] += 2 * weight_of(&rows, arc) / rows.volume
            pulse(&work_done, row_length(&rows, node))
    return result
