"""Moving records and rows between the shards of a graph that no process holds whole."""

from libc.stdint cimport int64_t

from rows cimport Rows, arc_t, node_t, row_length, rows_of
from runtime cimport data_of, pulse

import numpy as np


def deal_records(
    const node_t[::1] source, const node_t[::1] target, const node_t[::1] owners, node_t n_shards
):
    """List each record for the owner of either end, once if that is the same.

    Returns the records' numbers, in order for each shard, and where each shard's begin.
    """
    starts_array = np.zeros(n_shards + 2, np.int64)
    result = np.empty(2 * source.shape[0] + 1, np.int64)
    cdef int64_t[::1] starts = starts_array, records = result
    cdef int64_t i, spare = 2 * source.shape[0]
    cdef node_t one, other
    with nogil:
        # Counts sit two places on, so that the fill below leaves each start where it belongs.
        for i in range(source.shape[0]):
            one, other = owners[source[i]], owners[target[i]]
            starts[one + 2] += 1
            starts[other + 2] += one != other
        for one in range(n_shards):
            starts[one + 2] += starts[one + 1]
        for i in range(source.shape[0]):
            one, other = owners[source[i]], owners[target[i]]
            records[starts[one + 1]] = i
            starts[one + 1] += 1
            records[starts[other + 1] if one != other else spare] = i
            starts[other + 1] += one != other
    return result, starts_array[:n_shards + 1]


def take_rows(graph, const node_t[::1] chosen, labels=None, wanted=None):
    """Return the offsets, neighbours and weights of some rows.

    With `labels`, row `chosen[i]` keeps only the neighbours whose label is `wanted[i]`.
    """
    cdef Rows rows = rows_of(graph)
    cdef const node_t* label_of = <node_t*> data_of(labels, sizeof(node_t))
    cdef const node_t* wanted_by = <node_t*> data_of(wanted, sizeof(node_t))
    cdef int64_t i, n_arcs = 0, room = 1, work_done = 0
    cdef arc_t arc
    for i in range(chosen.shape[0]):
        room += row_length(&rows, chosen[i])
    offsets_array = np.zeros(chosen.shape[0] + 1, np.int64)
    neighbors_array, weights_array = np.empty(room, np.int32), np.empty(room if rows.weights else 0)
    cdef arc_t[::1] offsets = offsets_array
    cdef node_t[::1] neighbors = neighbors_array
    cdef double[::1] weights = weights_array
    with nogil:
        for i in range(chosen.shape[0]):
            for arc in range(rows.offsets[chosen[i]], rows.offsets[chosen[i] + 1]):
                neighbors[n_arcs] = rows.neighbors[arc]
                if rows.weights:
                    weights[n_arcs] = rows.weights[arc]
                n_arcs += label_of == NULL or label_of[rows.neighbors[arc]] == wanted_by[i]
            offsets[i + 1] = n_arcs
            pulse(&work_done, 1 + row_length(&rows, chosen[i]))
    return offsets_array, neighbors_array[:n_arcs], weights_array[:n_arcs] if rows.weights else None


def find_arcs_into(graph, node_t low, node_t high):
    """Return the arcs that end in a range of nodes, and the rows that have any."""
    cdef Rows rows = rows_of(graph)
    arcs_array = np.empty(len(graph.neighbors) + 1, np.int64)
    rows_array = np.empty(rows.n_nodes + 1, np.int32)
    cdef arc_t[::1] arcs = arcs_array
    cdef node_t[::1] found = rows_array
    cdef int64_t before, n_arcs = 0, n_found = 0
    cdef node_t row
    cdef arc_t arc
    with nogil:
        for row in range(rows.n_nodes):
            before = n_arcs
            for arc in range(rows.offsets[row], rows.offsets[row + 1]):
                arcs[n_arcs] = arc
                n_arcs += (low <= rows.neighbors[arc]) & (rows.neighbors[arc] < high)
            found[n_found] = row
            n_found += n_arcs > before
    return arcs_array[:n_arcs], rows_array[:n_found]


def link_pieces(graph, const node_t[::1] nodes, const node_t[::1] labels, node_t[::1] pieces):
    """Join the pieces at the ends of each arc inside a label. Row i belongs to `nodes[i]`.

    `pieces` names each node's piece by its first node, before and after.
    """
    cdef Rows rows = rows_of(graph)
    cdef node_t row, node, root, other
    cdef arc_t arc
    with nogil:
        for row in range(rows.n_nodes):
            node = nodes[row]
            root = find_root(&pieces[0], node)
            for arc in range(rows.offsets[row], rows.offsets[row + 1]):
                other = rows.neighbors[arc]
                if other < node and labels[other] == labels[node]:
                    other = find_root(&pieces[0], other)
                    pieces[max(root, other)] = min(root, other)
                    root = min(root, other)
        for node in range(pieces.shape[0]):
            pieces[node] = pieces[pieces[node]]


cdef inline node_t find_root(node_t* parents, node_t node) noexcept nogil:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
