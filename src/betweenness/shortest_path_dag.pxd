# The DAG of the shortest paths from one source: by breadth-first search in O(n + m) time, or with
# edge lengths by Dijkstra's algorithm in O(n + m log m).
#
# In place of Brandes's predecessor lists, the DAG is one array of arcs in topological order: an arc
# comes after all those that lead to its tail.
#
# The inner loops have no branches. They always write the next entry of an array, and advance its
# length only if that entry is wanted, so each array needs one spare entry.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from biconnected_component cimport Bicomponent, count_arcs
from csr cimport arc_t, node_t
from dijkstra_heap cimport HeapEntry, pop_min, sift_up
from runtime cimport poll_interrupt

cdef enum:
    UNREACHED = 0x7FFFFFFF  # the highest level


cdef struct DagArc:
    arc_t arc  # counted from the bicomponent's first arc
    node_t tail
    node_t head


cdef struct DagSearch:
    DagArc* dag
    # Breadth-first search
    int32_t* levels
    node_t* queue         # the nodes reached, also by Dijkstra's algorithm
    Py_ssize_t n_reached
    # Dijkstra's algorithm
    double* distances
    int32_t* is_settled
    bint is_directed  # whether the rows lack the reverse of their arcs
    HeapEntry* heap
    double tie_factor  # a path is a shortest one if it is within this factor of the distance


cdef inline void forget_reached(DagSearch* search) noexcept nogil:
    """Undo the last search. In a directed graph, it may have reached few of the nodes."""
    cdef Py_ssize_t i
    for i in range(search.n_reached):
        search.levels[search.queue[i]] = UNREACHED
    if search.distances:
        for i in range(search.n_reached):
            search.distances[search.queue[i]], search.is_settled[search.queue[i]] = INFINITY, False


cdef inline Py_ssize_t breadth_first_search(
    DagSearch* search, const Bicomponent* graph, node_t source, int64_t* work_done
) except -1 nogil:
    """Fill `levels` and `dag`, and return the number of arcs in the DAG."""
    cdef int32_t* levels = search.levels
    cdef node_t* queue = search.queue
    cdef DagArc* dag = search.dag
    cdef const arc_t* offsets = graph.offsets
    cdef const node_t* neighbors = graph.neighbors
    cdef Py_ssize_t n_dequeued = 0, n_enqueued = 1, n_dag_arcs = 0
    cdef arc_t arc, first_arc = offsets[0]
    cdef node_t node, neighbor
    cdef int32_t next_level, old_level
    forget_reached(search)
    levels[source], queue[0] = 0, source
    while n_dequeued < n_enqueued:
        node = queue[n_dequeued]
        n_dequeued += 1
        next_level = levels[node] + 1
        for arc in range(offsets[node], offsets[node + 1]):
            neighbor = queue[n_enqueued] = neighbors[arc]
            old_level = levels[neighbor]
            levels[neighbor] = min(old_level, next_level)
            n_enqueued += old_level == UNREACHED
            dag[n_dag_arcs] = DagArc(arc - first_arc, node, neighbor)
            n_dag_arcs += old_level >= next_level
        if n_dequeued % 1024 == 0:
            poll_interrupt(work_done, 1024 * (count_arcs(graph) // graph.n_nodes))
    search.n_reached = n_enqueued
    return n_dag_arcs


cdef inline Py_ssize_t dijkstra(
    DagSearch* search, const Bicomponent* graph, node_t source, int64_t* work_done
) except -1 nogil:
    """Fill `distances` and `dag`, and return the number of arcs in the DAG.

    The DAG's arcs into a node are listed when it is settled, since only then is its distance known.
    They are the reverses of arcs in its row, so a directed graph needs a pass of its own.
    """
    cdef double* distances = search.distances
    cdef int32_t* is_settled = search.is_settled
    cdef DagArc* dag = search.dag
    cdef HeapEntry* heap = search.heap
    cdef HeapEntry nearest
    cdef Py_ssize_t heap_size = 1, new_heap_size, n_dag_arcs = 0, n_settled = 0
    cdef arc_t arc, first_arc = graph.offsets[0]
    cdef double distance, tie_limit, old_distance, length
    cdef node_t node, neighbor
    forget_reached(search)
    distances[source] = 0
    heap[0] = HeapEntry(0, source)
    while heap_size:
        nearest = pop_min(heap, heap_size)
        heap_size -= 1
        node, distance = nearest.node, nearest.distance
        if is_settled[node]:
            continue
        tie_limit, new_heap_size = distance * search.tie_factor, heap_size
        for arc in range(graph.offsets[node], graph.offsets[node + 1]):
            neighbor, length = graph.neighbors[arc], graph.lengths[arc]
            old_distance = distances[neighbor]
            distances[neighbor] = min(old_distance, distance + length)
            heap[new_heap_size] = HeapEntry(distance + length, neighbor)
            new_heap_size += distance + length < old_distance
            dag[n_dag_arcs] = DagArc(arc - first_arc, neighbor, node)
            n_dag_arcs += is_settled[neighbor] & (old_distance + length <= tie_limit)
        is_settled[node], search.queue[n_settled] = True, node
        n_settled += 1
        while heap_size < new_heap_size:
            sift_up(heap, heap_size, heap[heap_size])
            heap_size += 1
        poll_interrupt(work_done, 8 * (graph.offsets[node + 1] - graph.offsets[node]))
    search.n_reached = n_settled
    return list_tight_arcs(search, graph) if search.is_directed else n_dag_arcs


cdef inline Py_ssize_t list_tight_arcs(DagSearch* search, const Bicomponent* graph) noexcept nogil:
    """Fill `dag` with the arcs on shortest paths, given the nodes in the order of settling."""
    cdef const double* distances = search.distances
    cdef int32_t* is_later = search.is_settled  # so that rounding cannot close a cycle
    cdef Py_ssize_t i, n_dag_arcs = 0
    cdef node_t node, neighbor
    cdef arc_t arc
    for i in range(search.n_reached):
        node = search.queue[i]
        is_later[node] = False
        for arc in range(graph.offsets[node], graph.offsets[node + 1]):
            neighbor = graph.neighbors[arc]
            search.dag[n_dag_arcs] = DagArc(arc - graph.offsets[0], node, neighbor)
            n_dag_arcs += is_later[neighbor] & (
                distances[node] + graph.lengths[arc] <= distances[neighbor] * search.tie_factor
            )
    return n_dag_arcs
