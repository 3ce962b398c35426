"""Decomposing a graph into its biconnected components ("bicomponents"), for betweenness.

All paths between two bicomponents pass through the same articulation points. So betweenness can be
computed in each bicomponent alone, if an articulation point there is weighted by the number of
nodes that it represents: itself and those that it separates from the bicomponent.

`hopcroft_tarjan.pxd` finds the bicomponents, and this file copies them into one CSR graph. Both
take O(n + m) time in the size of the connected components that are asked for.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t

from biconnected_component cimport LANES
from csr cimport arc_t, csr_of, node_t, row_length
from hopcroft_tarjan cimport (
    Dfs, DfsBicomponent, DfsNode, NodeCount, arc_is_removed, search_component
)
from runtime cimport data_of, poll_interrupt, scratch

import numpy as np


@cython.final
cdef class Decomposition:
    """The disjoint union of some bicomponents. An articulation point has a copy in each of its own.

    Attributes
    ----------
    starts
        Bicomponent b has the nodes from ``starts[b]`` to ``starts[b + 1]``; its head is the last.
    offsets, neighbors
        The rows in CSR form. A neighbor is numbered from the start of its bicomponent.
    edge_of_arc
        For each arc, the number of its edge in the graph.
    target_weights, source_weights
        For each node, how many nodes of the graph it represents, and how many of them are sources.
    nodes
        For each node, its position in the graph.
    lowest_nodes
        The lowest node in the graph of each connected component that was decomposed.
    """

    cdef readonly object starts, offsets, neighbors, edge_of_arc
    cdef readonly object target_weights, source_weights, nodes, lowest_nodes


@cython.final
cdef class BiconnectedComponents:
    """Finds the bicomponents of a graph with sorted rows, from which edges may be removed.

    `is_source` flags the nodes at which paths start. With `keep_whole`, each connected component
    is treated as one bicomponent.

    Attributes
    ----------
    edge_of_arc
        For each arc, the number of its edge. Edges are numbered in ascending order of their ends,
        and the caller may renumber them in place.
    is_removed
        For each edge, a flag that the caller sets to leave it out of later decompositions.
    """

    cdef readonly object edge_of_arc, is_removed
    cdef list memory  # everything that `dfs` points into
    cdef Dfs dfs
    cdef node_t* order  # the members of one bicomponent, by local index

    def __init__(self, graph, is_source, bint keep_whole=False):
        cdef Dfs* dfs = &self.dfs
        self.memory = [graph, is_source]
        self.edge_of_arc = np.empty(len(graph.neighbors), np.int64)
        self.is_removed = np.zeros(len(graph.neighbors) // 2, bool)
        dfs.csr = csr_of(graph)
        dfs.edge_of_arc = <arc_t*> data_of(self.edge_of_arc, sizeof(arc_t))
        dfs.is_removed = <uint8_t*> data_of(self.is_removed, 1)
        dfs.is_source = <uint8_t*> data_of(is_source, 1)
        dfs.keep_whole = keep_whole
        cdef node_t n_nodes = dfs.csr.n_nodes
        dfs.nodes = <DfsNode*> scratch(self.memory, n_nodes, sizeof(DfsNode))
        dfs.bicomponents = <DfsBicomponent*> scratch(self.memory, n_nodes, sizeof(DfsBicomponent))
        dfs.members = <node_t*> scratch(self.memory, n_nodes, sizeof(node_t))
        dfs.stack = <node_t*> scratch(self.memory, n_nodes, sizeof(node_t))
        self.order = dfs.stack  # which is empty between searches
        self.number_edges(graph)

    def decompose(self, const node_t[::1] roots):
        """Return the bicomponents of some connected components, given one node of each."""
        cdef Dfs* dfs = &self.dfs
        cdef Decomposition result = Decomposition()
        result.lowest_nodes = np.empty(roots.shape[0], np.int32)
        cdef node_t* lowest_nodes = <node_t*> data_of(result.lowest_nodes, sizeof(node_t))
        cdef Py_ssize_t i
        dfs.n_bicomponents = dfs.n_members = dfs.n_arcs = 0
        with nogil:
            for i in range(roots.shape[0]):
                lowest_nodes[i] = search_component(dfs, roots[i])
        self.copy_bicomponents(result)
        with nogil:  # mark only these nodes as unvisited, so that a small component stays cheap
            for i in range(dfs.n_members):
                dfs.nodes[dfs.members[i]].discovery = 0
            for i in range(roots.shape[0]):
                dfs.nodes[roots[i]].discovery = 0
        return result

    cdef number_edges(self, graph):
        """Fill `edge_of_arc`. Rows are sorted, so an arc's reverse is the next one unnumbered."""
        cdef Dfs* dfs = &self.dfs
        cdef arc_t* edge_of_arc = <arc_t*> dfs.edge_of_arc
        cdef arc_t[::1] next_unnumbered = graph.offsets.copy()
        cdef arc_t arc, n_edges = 0
        cdef node_t node, neighbor
        with nogil:
            for node in range(dfs.csr.n_nodes):
                for arc in range(next_unnumbered[node], dfs.csr.offsets[node + 1]):
                    neighbor = dfs.csr.neighbors[arc]
                    edge_of_arc[arc] = edge_of_arc[next_unnumbered[neighbor]] = n_edges
                    next_unnumbered[neighbor] += 1
                    n_edges += 1
                poll_interrupt(&dfs.work_done, 8 * row_length(&dfs.csr, node))

    cdef copy_bicomponents(self, Decomposition result):
        """Fill a decomposition with the bicomponents that the search has found."""
        cdef Dfs* dfs = &self.dfs
        cdef Py_ssize_t n_nodes = <Py_ssize_t> dfs.n_members + dfs.n_bicomponents, start
        cdef int64_t[::1] starts = np.zeros(dfs.n_bicomponents + 1, np.int64)
        cdef arc_t[::1] offsets = np.zeros(n_nodes + 1, np.int64)
        cdef node_t[::1] neighbors = np.empty(dfs.n_arcs, np.int32)
        cdef arc_t[::1] edge_of_arc = np.empty(dfs.n_arcs, np.int64)
        cdef double[::1] target_weights = np.empty(n_nodes), source_weights = np.empty(n_nodes)
        cdef node_t[::1] nodes = np.empty(n_nodes, np.int32)
        cdef node_t index, member, n_members, first_member = 0
        with nogil:
            for index in range(dfs.n_bicomponents):
                n_members = dfs.bicomponents[index].members_stop - first_member
                start = starts[index]
                starts[index + 1] = start + n_members + 1
                self.order_members(index, dfs.members + first_member, n_members)
                self.copy_rows(index, n_members, &offsets[start], &neighbors[0], &edge_of_arc[0])
                self.copy_weights(index, n_members, &target_weights[start], &source_weights[start])
                for member in range(n_members):
                    nodes[start + member] = self.order[member]
                nodes[start + n_members] = dfs.bicomponents[index].head
                first_member += n_members
        result.starts, result.offsets, result.nodes = starts.base, offsets.base, nodes.base
        result.neighbors, result.edge_of_arc = neighbors.base, edge_of_arc.base
        result.target_weights, result.source_weights = target_weights.base, source_weights.base

    cdef int order_members(
        self, node_t bicomponent, const node_t* members, node_t n_members
    ) except -1 nogil:
        """Fill `order` and each member's `local_index`.

        Each run of `LANES` members is grown by breadth-first search, because a SIMD batch is
        fastest when its sources are close together. `order` is also the search's queue.
        """
        cdef Dfs* dfs = &self.dfs
        cdef node_t i, node, neighbor, next_to_expand, n_ordered = 0
        cdef arc_t arc
        for i in range(n_members):
            if dfs.nodes[members[i]].local_index >= 0:
                continue
            next_to_expand = n_ordered
            n_ordered = self.append_to_order(members[i], n_ordered)
            while next_to_expand < n_ordered and n_ordered % LANES != 0:
                node = self.order[next_to_expand]
                next_to_expand += 1
                for arc in range(dfs.csr.offsets[node], dfs.csr.offsets[node + 1]):
                    neighbor = dfs.csr.neighbors[arc]
                    if (
                        not arc_is_removed(dfs, arc)
                        and dfs.nodes[neighbor].bicomponent == bicomponent
                        and dfs.nodes[neighbor].local_index < 0
                        and n_ordered % LANES != 0
                    ):
                        n_ordered = self.append_to_order(neighbor, n_ordered)
                poll_interrupt(&dfs.work_done, 8 * row_length(&dfs.csr, node))
        return 0

    cdef inline node_t append_to_order(self, node_t node, node_t n_ordered) noexcept nogil:
        self.dfs.nodes[node].local_index = n_ordered
        self.order[n_ordered] = node
        return n_ordered + 1

    cdef int copy_rows(
        self, node_t bicomponent, node_t n_members, arc_t* offsets, node_t* neighbors, arc_t* edges
    ) except -1 nogil:
        """Append a bicomponent's rows, from arc `offsets[0]` on."""
        cdef Dfs* dfs = &self.dfs
        cdef node_t head = dfs.bicomponents[bicomponent].head, head_index = n_members
        cdef node_t index, node, neighbor
        cdef arc_t arc, n_arcs = offsets[0]
        for index in range(n_members):
            node = self.order[index]
            for arc in range(dfs.csr.offsets[node], dfs.csr.offsets[node + 1]):
                if arc_is_removed(dfs, arc):
                    continue
                neighbor = dfs.csr.neighbors[arc]
                if neighbor == head:
                    neighbors[n_arcs] = head_index
                elif dfs.nodes[neighbor].bicomponent == bicomponent:
                    neighbors[n_arcs] = dfs.nodes[neighbor].local_index
                else:
                    continue
                edges[n_arcs] = dfs.edge_of_arc[arc]
                n_arcs += 1
            offsets[index + 1] = n_arcs
            poll_interrupt(&dfs.work_done, 8 * row_length(&dfs.csr, node))

        # The head's row is the reverse of the arcs to it. Reading its row in the graph, once for
        # each bicomponent that it heads, would take quadratic time on a star.
        for index in range(n_members):
            for arc in range(offsets[index], offsets[index + 1]):
                if neighbors[arc] == head_index:
                    neighbors[n_arcs], edges[n_arcs] = index, edges[arc]
                    n_arcs += 1
        offsets[head_index + 1] = n_arcs
        return 0

    cdef void copy_weights(
        self, node_t bicomponent, node_t n_members, double* target_weights, double* source_weights
    ) noexcept nogil:
        cdef const DfsBicomponent* found = &self.dfs.bicomponents[bicomponent]
        cdef NodeCount represented, component = self.dfs.nodes[found.root].subtree
        cdef node_t index
        for index in range(n_members):
            represented = self.dfs.nodes[self.order[index]].represented
            target_weights[index], source_weights[index] = represented.nodes, represented.sources
        # The head represents the rest of the connected component.
        target_weights[n_members] = component.nodes - found.subtree.nodes
        source_weights[n_members] = component.sources - found.subtree.sources
