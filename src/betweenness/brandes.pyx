"""Edge betweenness by Brandes's algorithm (2001), within each bicomponent of a `Decomposition`.

Nodes and arcs are numbered as in the decomposition. An arc's betweenness counts the ordered pairs
(source, target) whose shortest paths take it, so an edge's two arcs together count each pair twice.
For a directed graph, the rows are the outgoing arcs in each weakly connected component.

Sources run in SIMD batches (`brandes_simd.pxd`) where that pays, and otherwise one at a time
(`brandes_scalar.pxd`). A source costs O(m) in its bicomponent, or O(m log m) with edge lengths.
"""

cimport cython
from libc.stdint cimport UINT32_MAX, int32_t, int64_t, uint32_t
from libc.string cimport memset

from biconnected_component cimport LANES, Bicomponent
from binary_search cimport lower_bound
from brandes_scalar cimport PathCount, accumulate_source
from brandes_simd cimport (
    MAX_STATES_PER_NODE, Batch, BatchDagArc, BfsState, accumulate_batch, lanes_t
)
from csr cimport arc_t, node_t
from dijkstra_heap cimport HeapEntry
from runtime cimport data_of, scratch
from shortest_path_dag cimport UNREACHED, DagArc, DagSearch, breadth_first_search

import numpy as np

SOURCES_PER_BATCH = LANES

cdef enum:
    MIN_SOURCES_PER_BATCH = 4
    MAX_DAG_ARCS_PER_ARC = 6  # in a batch


cdef struct DecompositionView:
    Py_ssize_t n_bicomponents
    const int64_t* starts
    Bicomponent all_rows  # the arrays of all bicomponents, from their beginnings


cdef struct Edge:
    Bicomponent bicomponent
    int64_t start      # the bicomponent's first node in the decomposition
    node_t tail, head  # counted from there
    node_t* forward    # the edge's two entries in `neighbors`
    node_t* backward


@cython.final
cdef class BrandesWorkspace:
    """One thread's scratch space, for bicomponents of at most so many nodes and arcs.

    `tolerance` is the relative difference within which path lengths tie, or None without lengths.
    """

    cdef list memory
    cdef DagSearch search
    cdef PathCount* counts
    cdef Batch batch
    cdef int64_t work_done

    def __init__(self, Py_ssize_t n_nodes, Py_ssize_t n_arcs, tolerance, bint is_directed):
        cdef Py_ssize_t n_edges = n_arcs if is_directed else n_arcs // 2
        cdef node_t node
        memory = self.memory = []
        self.counts = <PathCount*> scratch(memory, n_nodes, sizeof(PathCount))
        self.search.dag = <DagArc*> scratch(memory, n_edges, sizeof(DagArc))
        self.search.levels = <int32_t*> scratch(memory, n_nodes, sizeof(int32_t))
        self.search.queue = <node_t*> scratch(memory, n_nodes, sizeof(node_t))
        if tolerance is None:
            self.allocate_batch(n_nodes, n_arcs)
        else:
            self.search.distances = <double*> scratch(memory, n_nodes, sizeof(double))
            self.search.is_settled = <int32_t*> scratch(memory, n_nodes, sizeof(int32_t))
            self.search.heap = <HeapEntry*> scratch(memory, n_edges + 1, sizeof(HeapEntry))
            self.search.tie_factor = 1 + tolerance
            self.search.is_directed = is_directed
        for node in range(n_nodes):  # as if a search had reached them all
            self.search.queue[node] = node
        self.search.n_reached = n_nodes

    cdef allocate_batch(self, Py_ssize_t n_nodes, Py_ssize_t n_arcs):
        """The system provides these pages only as they are used, which is mostly a third."""
        cdef Batch* batch = &self.batch
        batch.state_capacity = min((MAX_STATES_PER_NODE + 1) * n_nodes + LANES, UINT32_MAX)
        batch.dag_capacity = MAX_DAG_ARCS_PER_ARC * n_arcs
        batch.unreached = <lanes_t*> scratch(self.memory, n_nodes, sizeof(lanes_t))
        memset(batch.unreached, 0xFF, n_nodes * sizeof(lanes_t))
        batch.latest_state = <uint32_t*> scratch(self.memory, n_nodes, sizeof(uint32_t))
        batch.states = <BfsState*> scratch(self.memory, batch.state_capacity, sizeof(BfsState))
        batch.dag = <BatchDagArc*> scratch(self.memory, batch.dag_capacity, sizeof(BatchDagArc))
        batch.values = <double*> scratch(self.memory, batch.state_capacity, LANES * sizeof(double))
        cdef int nibble, bit
        for nibble in range(16):
            for bit in range(4):
                batch.nibble_masks[nibble][bit] = (nibble >> bit) & 1

    def betweenness(self, decomposition, const int64_t[::1] sources, lengths):
        """Return (first arc, values): what some ascending sources add to a range of arcs."""
        cdef DecompositionView view = view_of(decomposition, lengths)
        cdef Py_ssize_t n_sources = sources.shape[0], index, start = 0, stop = 0
        cdef Py_ssize_t first = find_range(view.starts, view.n_bicomponents, sources[0])
        cdef Py_ssize_t last = find_range(view.starts, view.n_bicomponents, sources[n_sources - 1])
        cdef arc_t first_arc = view.all_rows.offsets[view.starts[first]]
        result = np.zeros(view.all_rows.offsets[view.starts[last + 1]] - first_arc)
        cdef double* values = <double*> data_of(result, sizeof(double))
        cdef Bicomponent graph
        with nogil:
            for index in range(first, last + 1):
                while stop < n_sources and sources[stop] < view.starts[index + 1]:
                    stop += 1
                graph = bicomponent_at(&view, index)
                graph.betweenness = values + (graph.offsets[0] - first_arc)
                self.accumulate(&graph, &sources[0] + start, stop - start, view.starts[index])
                start = stop
        return first_arc, result

    cdef int accumulate(
        self, const Bicomponent* graph, const int64_t* sources, Py_ssize_t n_sources, int64_t start
    ) except -1 nogil:
        """Run some sources of the bicomponent at `start`, in batches until one is abandoned."""
        cdef node_t local_sources[LANES]
        cdef Py_ssize_t i, size, n_done = 0
        while graph.lengths == NULL and n_sources - n_done >= MIN_SOURCES_PER_BATCH:
            size = min(n_sources - n_done, LANES)
            for i in range(size):
                local_sources[i] = sources[n_done + i] - start
            if not accumulate_batch(&self.batch, graph, local_sources, size, &self.work_done):
                break
            n_done += size
        for i in range(n_done, n_sources):
            accumulate_source(&self.search, self.counts, graph, sources[i] - start, &self.work_done)
        return 0

    def affected_sources(self, decomposition, arc_t arc):
        """Return the sources to run again if an arc's edge is removed, or None if it is a bridge.

        Take a pair with a shortest path along the edge (u, v). Without that edge, one node of the
        pair is strictly nearer to u, and the other strictly nearer to v. So either side holds
        exactly one node of each such pair, and the smaller side is returned. Lengths are ignored.
        """
        cdef Edge edge = find_edge(decomposition, arc)
        cdef node_t node, n_nodes = edge.bicomponent.n_nodes, n_sources = 0
        cdef node_t n_nearer_head = 0, n_nearer_tail = 0
        cdef const int32_t* levels = self.search.levels
        cdef int side
        result = np.empty(n_nodes, np.int64)
        cdef int64_t* sources = <int64_t*> data_of(result, sizeof(int64_t))
        cdef int64_t* difference = sources  # d(tail, node) - d(head, node); compacted in place
        with nogil:
            toggle_edge(&edge)
            breadth_first_search(&self.search, &edge.bicomponent, edge.tail, &self.work_done)
            for node in range(n_nodes):
                difference[node] = levels[node]
            breadth_first_search(&self.search, &edge.bicomponent, edge.head, &self.work_done)
            toggle_edge(&edge)
            for node in range(n_nodes):
                difference[node] -= levels[node]
                n_nearer_head += difference[node] > 0
                n_nearer_tail += difference[node] < 0
            side = 1 if n_nearer_head < n_nearer_tail else -1
            for node in range(n_nodes):
                if side * difference[node] > 0:
                    sources[n_sources] = edge.start + node
                    n_sources += 1
        return None if levels[edge.tail] == UNREACHED else result[:n_sources]


def remove_edge(decomposition, arc_t arc):
    """Remove an arc's edge from a decomposition, in place."""
    cdef Edge edge = find_edge(decomposition, arc)
    toggle_edge(&edge)


cdef inline void toggle_edge(const Edge* edge) noexcept nogil:
    """Turn an edge's arcs into two self-loops, which no shortest path takes, or back again."""
    edge.forward[0], edge.backward[0] = edge.backward[0], edge.forward[0]


cdef Edge find_edge(decomposition, arc_t arc):
    cdef DecompositionView view = view_of(decomposition, None)
    cdef Py_ssize_t tail = find_range(view.all_rows.offsets, view.starts[view.n_bicomponents], arc)
    cdef Py_ssize_t index = find_range(view.starts, view.n_bicomponents, tail)
    cdef node_t* neighbors = <node_t*> view.all_rows.neighbors
    cdef Edge edge
    edge.bicomponent, edge.start = bicomponent_at(&view, index), view.starts[index]
    edge.tail, edge.head = tail - edge.start, neighbors[arc]
    edge.forward = neighbors + arc
    edge.backward = neighbors + edge.bicomponent.offsets[edge.head]
    while edge.backward[0] != edge.tail:
        edge.backward += 1
    return edge


cdef DecompositionView view_of(decomposition, lengths):
    cdef DecompositionView view
    view.n_bicomponents = len(decomposition.starts) - 1
    view.starts = <int64_t*> data_of(decomposition.starts, sizeof(int64_t))
    view.all_rows = Bicomponent(
        n_nodes=0,
        offsets=<arc_t*> data_of(decomposition.offsets, sizeof(arc_t)),
        neighbors=<node_t*> data_of(decomposition.neighbors, sizeof(node_t)),
        lengths=<double*> data_of(lengths, sizeof(double)),
        target_weights=<double*> data_of(decomposition.target_weights, sizeof(double)),
        source_weights=<double*> data_of(decomposition.source_weights, sizeof(double)),
        betweenness=NULL,
    )
    return view


cdef Bicomponent bicomponent_at(const DecompositionView* view, Py_ssize_t index) noexcept nogil:
    cdef Bicomponent graph = view.all_rows
    cdef int64_t start = view.starts[index]
    graph.n_nodes = view.starts[index + 1] - start
    graph.offsets += start
    graph.target_weights += start
    graph.source_weights += start
    return graph


cdef Py_ssize_t find_range(const int64_t* starts, Py_ssize_t count, int64_t value) noexcept nogil:
    """The i for which starts[i] <= value < starts[i + 1], among `count` ranges."""
    return lower_bound(starts, count, value + 1) - 1
