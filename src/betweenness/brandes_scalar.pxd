# Brandes's algorithm (2001) for one source, in its form for edges.
#
# With sigma the number of shortest paths from the source and delta the dependency, each arc
# (v, w) of the shortest-path DAG gives
#
#     forward:   sigma[w] += sigma[v]
#     backward:  c = sigma[v] / sigma[w] * (weight[w] + delta[w])
#                delta[v] += c,  betweenness[v, w] += c
#
# The paper has 1 for weight[w]. Here it is the number of pairs that the source and w represent.
# Both passes are one loop over the DAG's arcs, so the search for the DAG dominates the cost.

from libc.math cimport ldexp
from libc.stdint cimport int32_t, int64_t

from biconnected_component cimport Bicomponent
from csr cimport node_t
from runtime cimport poll_interrupt
from shortest_path_dag cimport DagArc, DagSearch, breadth_first_search, dijkstra

cdef enum:
    RESCALE_BITS = 512


# The number of paths is sigma * 2 ** exponent. On a grid of 600 by 600 it would overflow a double.
cdef struct PathCount:
    double sigma
    double dependency  # weight + delta
    int32_t exponent


cdef inline int accumulate_source(
    DagSearch* search,
    PathCount* counts,
    const Bicomponent* graph,
    node_t source,
    int64_t* work_done,
) except -1 nogil:
    """Add one source's contribution to the betweenness of each arc."""
    cdef Py_ssize_t i, n_dag_arcs
    cdef double contribution, source_weight = graph.source_weights[source]
    cdef DagArc arc
    cdef node_t node
    if graph.lengths:
        n_dag_arcs = dijkstra(search, graph, source, work_done)
    else:
        n_dag_arcs = breadth_first_search(search, graph, source, work_done)

    # Forward pass
    for i in range(search.n_reached):
        node = search.queue[i]
        counts[node] = PathCount(0, source_weight * graph.target_weights[node], 0)
    counts[source].sigma = 1
    for i in range(n_dag_arcs):
        add_sigma(&counts[search.dag[i].head], &counts[search.dag[i].tail])
        if i % 1024 == 0:
            poll_interrupt(work_done, 4 * 1024)

    # Dependency accumulation
    for i in reversed(range(n_dag_arcs)):
        arc = search.dag[i]
        contribution = counts[arc.tail].sigma / counts[arc.head].sigma * counts[arc.head].dependency
        if counts[arc.tail].exponent != counts[arc.head].exponent:
            contribution = ldexp(
                contribution, counts[arc.tail].exponent - counts[arc.head].exponent
            )
        counts[arc.tail].dependency += contribution
        graph.betweenness[arc.arc] += contribution
        if i % 1024 == 0:
            poll_interrupt(work_done, 8 * 1024)
    return 0


cdef inline void add_sigma(PathCount* head, const PathCount* tail) noexcept nogil:
    """sigma[head] += sigma[tail], with the extended exponents."""
    if head.exponent == tail.exponent:
        head.sigma += tail.sigma
    elif head.exponent > tail.exponent:
        head.sigma += ldexp(tail.sigma, tail.exponent - head.exponent)
    else:
        head.sigma = tail.sigma + ldexp(head.sigma, head.exponent - tail.exponent)
        head.exponent = tail.exponent
    if head.sigma > 2.0 ** RESCALE_BITS:
        head.sigma = ldexp(head.sigma, -RESCALE_BITS)
        head.exponent += RESCALE_BITS
