"""Sums over the common neighbors of the two ends of each edge.

As in triangle counting, each edge is owned by its end of higher degree. That end marks its
neighbors in an array over all nodes, and the other end's row is summed against that without a
branch. An edge costs the smaller of its two degrees. It has one owner, so threads never write to
the same entry.

For shards, similarities can be limited to the edges `between` two ranges of nodes, which must have
all the rows that are not empty.
"""

from libc.math cimport sqrt
from libc.stdint cimport UINT8_MAX, UINT16_MAX, uint8_t, uint16_t, uint32_t

from csr cimport (
    Csr, arc_t, csr_of, doubles_of, max_row_length, node_t, nodes_of, prefetch, prefetch_values,
    row_length,
)
from node_ranges cimport count_ranges, range_start
from parallel cimport Team, parallel_for, team_of
from runtime cimport scratch

import numpy as np

# An entry of a normalized row counts as at least this, so that no dot product underflows to 0.
cdef double ENTRY_FLOOR = 2.0 ** -150
MIN_ENTRY = ENTRY_FLOOR

# A mark is 1 plus a node's index in the owner's row, or else 0. Marks are read at random, so they
# take the smallest type that the degrees allow.
ctypedef fused mark_t:
    uint8_t
    uint16_t
    uint32_t


cdef struct Closed:  # a node's closed neighborhood
    double own_weight  # the mean of its edges' weights
    double inverse_norm


cdef struct Workspace:  # one thread's own
    void* marks      # a `mark_t` for each node
    double* values   # of the owner's arcs, by mark
    node_t* owned    # indices in the rows of this node and the next


cdef struct NodeRange:
    uint32_t start, stop


cdef struct Job:
    Csr csr
    NodeRange one_side, other_side
    node_t max_degree
    Workspace* workspaces
    Closed* closed
    double* similarities
    # For an arc from the owner of an edge in a triangle, the index of the reverse arc in its row.
    # For the other arcs, -1.
    node_t* reverse_arcs
    double* densities


# The two passes share one loop over the nodes, which is compiled once for each of these types.
cdef struct SimilarityPass:
    Job job


cdef struct DensityPass:
    Job job


ctypedef fused pass_t:
    SimilarityPass
    DensityPass


def closed_neighborhoods(graph, team):
    """For each node, its weight to itself (the mean of its edges'), and its row's inverse norm."""
    cdef Team threads = team_of(team)
    cdef Job job
    result = np.empty((graph.n_nodes, 2))
    job.csr, job.closed = csr_of(graph), <Closed*> doubles_of(result)
    with nogil:
        parallel_for(&threads, close_neighborhoods, &job, count_ranges(&job.csr))
    return result


def find_similarities(graph, team, between=None):
    """Return each arc's structural similarity, and the reverse arcs that `find_densities` needs."""
    cdef Team threads = team_of(team)
    cdef Job job
    memory = [closed_neighborhoods(graph, team)]
    # As one block, since glibc would hand two smaller ones back to the system after every call.
    both = np.empty(3 * graph.n_arcs, np.int32)
    similarities, reverse_arcs = both[:2 * graph.n_arcs].view(np.float64), both[2 * graph.n_arcs:]
    prepare(&job, memory, graph, threads.size, between)
    job.closed = <Closed*> doubles_of(memory[0])
    job.similarities, job.reverse_arcs = doubles_of(similarities), nodes_of(reverse_arcs)
    with nogil:
        parallel_for(&threads, similarity_task, &job, count_ranges(&job.csr))
    return similarities, reverse_arcs


def find_densities(graph, similarities, reverse_arcs, team):
    """Return the neighborhood density that each arc would have at weight 1."""
    cdef Team threads = team_of(team)
    cdef Job job
    densities, memory = np.empty_like(similarities), []
    prepare(&job, memory, graph, threads.size, None)
    job.similarities, job.reverse_arcs = doubles_of(similarities), nodes_of(reverse_arcs)
    job.densities = doubles_of(densities)
    with nogil:
        parallel_for(&threads, add_end_terms, &job, count_ranges(&job.csr))
        parallel_for(&threads, density_task, &job, count_ranges(&job.csr))
    return densities


cdef prepare(Job* job, list memory, graph, int n_threads, between):
    job.csr = csr_of(graph)
    job.max_degree = max_row_length(&job.csr, 0, job.csr.n_nodes)
    one, other = between or [(0, job.csr.n_nodes)] * 2
    job.one_side, job.other_side = NodeRange(one[0], one[1]), NodeRange(other[0], other[1])
    cdef size_t mark_size = 4
    if job.max_degree <= UINT16_MAX:
        mark_size = 1 if job.max_degree <= UINT8_MAX else 2
    job.workspaces = <Workspace*> scratch(memory, n_threads, sizeof(Workspace))
    for thread in range(n_threads):
        job.workspaces[thread] = Workspace(
            scratch(memory, job.csr.n_nodes, mark_size),
            <double*> scratch(memory, job.max_degree, sizeof(double)),
            <node_t*> scratch(memory, 2 * <size_t> job.max_degree + 1, sizeof(node_t)),
        )


cdef void close_neighborhoods(void* context, Py_ssize_t task, int thread) noexcept nogil:
    cdef const Job* job = <Job*> context
    cdef Csr csr = job.csr
    cdef double total, squares, inverse
    cdef node_t node, length
    cdef arc_t arc
    for node in range(range_start(&csr, task), range_start(&csr, task + 1)):
        length = row_length(&csr, node)
        if csr.weights == NULL or length == 0:
            job.closed[node] = Closed(1, 1 / sqrt(length + 1.0))
            continue
        total, squares = 0, 1
        for arc in range(csr.offsets[node], csr.offsets[node + 1]):
            total += csr.weights[arc]
        inverse = length / total
        for arc in range(csr.offsets[node], csr.offsets[node + 1]):
            squares += (csr.weights[arc] * inverse) * (csr.weights[arc] * inverse)
        job.closed[node] = Closed(total / length, inverse / sqrt(squares))


cdef inline void mark_row(
    const Csr* csr, node_t node, mark_t* marks, const double* values, double factor,
    double* scaled,
) noexcept nogil:
    """Mark a node's neighbors, and list its arcs' scaled values. Without any, every mark is 1."""
    cdef arc_t start = csr.offsets[node]
    cdef node_t index
    for index in range(row_length(csr, node)):
        marks[csr.neighbors[start + index]] = <mark_t> (index + 1 if values else 1)
        if values:
            scaled[index + 1] = max(values[start + index] * factor, ENTRY_FLOOR)


cdef inline void unmark_row(const Csr* csr, node_t node, mark_t* marks) noexcept nogil:
    cdef arc_t arc
    for arc in range(csr.offsets[node], csr.offsets[node + 1]):
        marks[csr.neighbors[arc]] = 0


cdef inline void sum_range(const pass_t* current, Py_ssize_t task, int thread) noexcept nogil:
    """While a node's edges are summed, the rows for the next node's are being fetched."""
    cdef const Job* job = &current.job
    cdef Workspace own = job.workspaces[thread]
    cdef node_t* owned = own.owned
    cdef node_t* next_owned = owned + job.max_degree + 1
    cdef node_t node, start = range_start(&job.csr, task), stop = range_start(&job.csr, task + 1)
    cdef Py_ssize_t n_owned, n_next = list_edges(current, start, next_owned) if start < stop else 0
    for node in range(start, stop):
        owned, next_owned, n_owned = next_owned, owned, n_next
        if node + 1 < stop:
            n_next = list_edges(current, node + 1, next_owned)
        if n_owned == 0:
            continue
        if job.max_degree <= UINT8_MAX:
            sum_edges(current, node, owned, n_owned, <uint8_t*> own.marks, own.values)
        elif job.max_degree <= UINT16_MAX:
            sum_edges(current, node, owned, n_owned, <uint16_t*> own.marks, own.values)
        else:
            sum_edges(current, node, owned, n_owned, <uint32_t*> own.marks, own.values)


cdef inline Py_ssize_t list_edges(const pass_t* current, node_t node, node_t* owned) noexcept nogil:
    if pass_t is SimilarityPass:
        return list_owned(&current.job, node, owned)
    else:
        return list_in_triangles(&current.job, node, owned)


cdef inline void sum_edges(
    const pass_t* current, node_t node, const node_t* owned, Py_ssize_t n_owned, mark_t* marks,
    double* values,
) noexcept nogil:
    if pass_t is SimilarityPass:
        set_similarities(&current.job, node, owned, n_owned, marks, values)
    else:
        add_triangles(&current.job, node, owned, n_owned, marks, values)


# Similarity.

cdef void similarity_task(void* context, Py_ssize_t task, int thread) noexcept nogil:
    sum_range(<SimilarityPass*> context, task, thread)


cdef inline bint contains(NodeRange nodes, uint32_t node) noexcept nogil:
    return node - nodes.start < nodes.stop - nodes.start


cdef inline Py_ssize_t list_owned(const Job* job, node_t node, node_t* owned) noexcept nogil:
    """List the indices of the edges that a node owns, and start to fetch their other rows."""
    cdef const Csr* csr = &job.csr
    cdef const node_t* neighbors = csr.neighbors + csr.offsets[node]
    cdef node_t* reverse_arcs = job.reverse_arcs + csr.offsets[node]
    cdef arc_t arcs_left = csr.offsets[csr.n_nodes] - csr.offsets[node]
    cdef NodeRange targets = job.other_side if contains(job.one_side, node) else job.one_side
    cdef node_t index, other, length = row_length(csr, node)
    cdef Py_ssize_t i, n_owned = 0
    for index in range(length):
        # Degrees are random reads, so they are fetched ahead, past the end of this row.
        prefetch(csr.offsets + neighbors[min(index + 48, arcs_left - 1)])
        other, owned[n_owned], reverse_arcs[index] = neighbors[index], index, -1
        # On equal degrees, the later node is the owner.
        n_owned += (row_length(csr, other) < length + (other < node)) & contains(targets, other)
    for i in range(n_owned):
        prefetch_values(csr, csr.weights, neighbors[owned[i]])
        if csr.weights:
            prefetch(&job.closed[neighbors[owned[i]]])
    return n_owned


cdef inline void set_similarities(
    const Job* job, node_t node, const node_t* owned, Py_ssize_t n_owned, mark_t* marks,
    double* values,
) noexcept nogil:
    cdef const Csr* csr = &job.csr
    cdef double inverse = job.closed[node].inverse_norm
    cdef double shared, own = job.closed[node].own_weight * inverse
    cdef double closed_size = row_length(csr, node) + 1
    cdef node_t other, reverse
    cdef Py_ssize_t i
    cdef arc_t arc
    mark_row(csr, node, marks, csr.weights, inverse, values)
    for i in range(n_owned):
        arc = csr.offsets[node] + owned[i]
        other = csr.neighbors[arc]
        shared = dot_product(csr, other, node, marks, values, &reverse)
        job.reverse_arcs[arc] = reverse | -<node_t> (shared == 0)
        if csr.weights:
            shared += max(csr.weights[arc] * inverse, ENTRY_FLOOR) * job.closed[other].own_weight
            shared = min((shared + own * csr.weights[arc]) * job.closed[other].inverse_norm, 1.0)
        else:  # a square root is quicker than a random read
            shared = (shared + 2) / sqrt(closed_size * (row_length(csr, other) + 1))
        job.similarities[arc] = job.similarities[csr.offsets[other] + reverse] = shared
    unmark_row(csr, node, marks)


cdef inline double dot_product(
    const Csr* csr, node_t other, node_t node, const mark_t* marks, const double* values,
    node_t* index_of_node,
) noexcept nogil:
    """Multiply a row by the marked row of `node`, and find `node` in it."""
    cdef const node_t* neighbors = csr.neighbors
    cdef const double* weights = csr.weights
    cdef arc_t arc, start = csr.offsets[other], stop = csr.offsets[other + 1]
    cdef node_t count = 0, n_before = 0
    cdef double total = 0
    if weights:
        for arc in range(start, stop):
            total += values[marks[neighbors[arc]]] * weights[arc]
            n_before += <uint32_t> (neighbors[arc] - node) >> 31
    else:
        for arc in range(start, stop):
            count += marks[neighbors[arc]]
            n_before += <uint32_t> (neighbors[arc] - node) >> 31
        total = count
    index_of_node[0] = n_before
    return total


# Density.

cdef void add_end_terms(void* context, Py_ssize_t task, int thread) noexcept nogil:
    """An edge's own two ends are in both closed neighborhoods."""
    cdef const Job* job = <Job*> context
    cdef const double* similarities = job.similarities
    cdef double* densities = job.densities
    cdef arc_t arc, start = job.csr.offsets[range_start(&job.csr, task)]
    for arc in range(start, job.csr.offsets[range_start(&job.csr, task + 1)]):
        densities[arc] = 2 + 2 * similarities[arc]


cdef void density_task(void* context, Py_ssize_t task, int thread) noexcept nogil:
    sum_range(<DensityPass*> context, task, thread)


cdef inline Py_ssize_t list_in_triangles(const Job* job, node_t node, node_t* owned) noexcept nogil:
    """List the indices of a node's own edges in triangles, and start to fetch their other rows."""
    cdef const Csr* csr = &job.csr
    cdef const node_t* neighbors = csr.neighbors + csr.offsets[node]
    cdef const node_t* reverse_arcs = job.reverse_arcs + csr.offsets[node]
    cdef Py_ssize_t i, n_owned = 0
    cdef node_t index
    for index in range(row_length(csr, node)):
        owned[n_owned] = index
        n_owned += reverse_arcs[index] >= 0
    for i in range(n_owned):
        prefetch_values(csr, job.similarities, neighbors[owned[i]])
        prefetch(job.densities + csr.offsets[neighbors[owned[i]]] + reverse_arcs[owned[i]])
    return n_owned


cdef inline void add_triangles(
    const Job* job, node_t node, const node_t* owned, Py_ssize_t n_owned, mark_t* marks,
    double* values,
) noexcept nogil:
    """Add the similarities from both ends of some edges to their common neighbors."""
    cdef const Csr* csr = &job.csr
    cdef const node_t* neighbors = csr.neighbors
    cdef const double* similarities = job.similarities
    cdef double value, total
    cdef arc_t arc, onward
    cdef Py_ssize_t i
    cdef node_t other
    mark_row(csr, node, marks, similarities, 1, values)
    for i in range(n_owned):
        arc = csr.offsets[node] + owned[i]
        other, total = neighbors[arc], 0
        for onward in range(csr.offsets[other], csr.offsets[other + 1]):
            value = values[marks[neighbors[onward]]]
            # The minimum is 0 where nothing is marked, without a branch.
            total += min(value + similarities[onward], value * 1e300)
        job.densities[arc] += total
        job.densities[csr.offsets[other] + job.reverse_arcs[arc]] = job.densities[arc]
    unmark_row(csr, node, marks)
