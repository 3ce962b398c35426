"""The connected components inside each label, by a union-find that threads share.

Only edges of positive weight connect.
"""

from atomics cimport store_node_relaxed
from csr cimport Csr, arc_t, csr_of, node_t, nodes_of, value_if
from node_ranges cimport count_ranges, range_start
from parallel cimport Team, parallel_for, team_of
from runtime cimport scratch
from union_find cimport parent_of, unite


cdef struct Forest:
    Csr csr
    bint is_sorted, is_shared
    const node_t* labels
    node_t* parents
    double* cuts  # for each range of nodes


def label_components(graph, labels, team, known=None):
    """Name each node's component by its first node. Also return `total_cut`.

    `known` has components, named likewise, that other rows of the same graph have shown.
    """
    cdef Team threads = team_of(team)
    result, memory = graph.singletons() if known is None else known.copy(), []
    cdef Forest forest = Forest(
        csr_of(graph), graph.is_sorted, threads.size > 1, nodes_of(labels), nodes_of(result), NULL
    )
    cdef Py_ssize_t task, n_ranges = count_ranges(&forest.csr)
    cdef double total_cut = 0
    forest.cuts = <double*> scratch(memory, n_ranges, sizeof(double))
    with nogil:
        parallel_for(&threads, unite_neighbors, &forest, n_ranges)
        parallel_for(&threads, point_to_roots, &forest, n_ranges)
        for task in range(n_ranges):
            total_cut += forest.cuts[task]
    return result, total_cut


cdef void unite_neighbors(void* context, Py_ssize_t task, int thread) noexcept nogil:
    """Follow each edge from its higher end. Sorted rows need not be read beyond those arcs."""
    cdef Forest forest = (<Forest*> context)[0]
    cdef const node_t* neighbors = forest.csr.neighbors
    cdef const double* weights = forest.csr.weights
    cdef node_t* parents = forest.parents
    cdef node_t node, neighbor, label, limit, parent, lowest, highest, n_cut
    cdef double row_cut, cut = 0
    cdef arc_t arc, start, end
    cdef bint is_inside
    for node in range(range_start(&forest.csr, task), range_start(&forest.csr, task + 1)):
        label, limit = forest.labels[node], node if forest.is_sorted else forest.csr.n_nodes
        arc = start = forest.csr.offsets[node]
        end = forest.csr.offsets[node + 1]
        # Most often all the neighbors with this label have one parent, and one union will do.
        lowest, highest, n_cut, row_cut = -1, -1, 0, 0
        while arc < end and neighbors[arc] < limit:
            is_inside = forest.labels[neighbors[arc]] == label
            n_cut += 1 - is_inside
            if weights:
                row_cut += value_if(weights[arc], not is_inside)
                is_inside &= weights[arc] > 0
            # Outside, this is -1, which changes neither the unsigned minimum nor the maximum.
            parent = parent_of(parents, neighbors[arc]) | (is_inside - 1)
            lowest = min(<unsigned int> lowest, <unsigned int> parent)
            highest = max(highest, parent)
            arc += 1
        cut += row_cut if weights else n_cut
        if highest < 0:
            continue
        parent = unite(parents, node, lowest, forest.is_shared)
        if lowest != highest:
            end = arc
            for arc in range(start, end):
                if weights and weights[arc] <= 0:
                    continue
                neighbor = neighbors[arc]
                if (forest.labels[neighbor] == label) & (parent_of(parents, neighbor) != parent):
                    parent = unite(parents, parent, neighbor, forest.is_shared)
                    if neighbor != parent:
                        store_node_relaxed(&parents[neighbor], parent)
    forest.cuts[task] = cut * (2 if forest.is_sorted else 1)


cdef void point_to_roots(void* context, Py_ssize_t task, int thread) noexcept nogil:
    """This does not use `find`, whose path halving could undo another thread's result."""
    cdef Forest forest = (<Forest*> context)[0]
    cdef node_t node, root
    for node in range(range_start(&forest.csr, task), range_start(&forest.csr, task + 1)):
        root = parent_of(forest.parents, parent_of(forest.parents, node))
        while parent_of(forest.parents, root) != root:
            root = parent_of(forest.parents, root)
        store_node_relaxed(&forest.parents[node], root)
