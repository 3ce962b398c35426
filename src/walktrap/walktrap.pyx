"""Walktrap (Pons and Latapy 2005): Ward's method on the distances between random walks.

Each `Walker` fills in rows of the walks' Gram matrix, and `Agglomeration` then merges. Adding two
rows gives the new community's distance to all its neighbors at once, so no distance is estimated.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport free

from constrained_ward cimport NO_COMMUNITY, Community, Neighbor, Ward, best_owner, merge, update_key
from csr cimport arc_t, arcs_of, doubles_of, node_t, nodes_of
from delta_q_heap cimport heap_new
from gram_rows cimport PARTIAL_SUMS, GramRow, SparseEntry, free_row
from random_walks cimport (
    WALKS, Lanes, MarkovChain, Walks, finish_densely, lanes_at, reset, spread,
)
from runtime cimport allocate, data_of, poll_interrupt, scratch
from sort_keys cimport node_mask

import numpy as np

PANEL_WIDTH = WALKS

cdef enum:
    SPARSE_COST = 4  # of a sparse row's entry, as a multiple of a dense one's
    TILE_NODES = 192  # of a panel, which stay in the cache while they are copied to the rows
    MAX_CHUNK_VALUES = 1 << 23  # dense rows come from NumPy in chunks, for its huge pages


@cython.final
@cython.no_gc_clear  # `memory` must outlast __dealloc__
cdef class Agglomeration:
    """The communities of a `MarkovChain`. Every panel must be walked before `advance`."""

    cdef readonly object merges
    cdef list memory
    cdef object chain
    cdef node_t n_nodes
    cdef bint has_started
    cdef Ward ward

    def __init__(self, chain):
        cdef node_t node, n_nodes = len(chain.stays)
        cdef Ward* ward = &self.ward
        self.chain, self.memory, self.merges = chain, [], np.empty((n_nodes, 2), np.int32)
        ward.communities = <Community*> scratch(self.memory, n_nodes, sizeof(Community))
        ward.rows = <GramRow*> scratch(self.memory, n_nodes, sizeof(GramRow))
        ward.sums.labels = <node_t*> scratch(self.memory, n_nodes, sizeof(node_t))
        ward.sums.next_member = <node_t*> scratch(self.memory, n_nodes, sizeof(node_t))
        ward.volumes = doubles_of(chain.volumes)
        ward.sums.partial_sums = <double*> scratch(
            self.memory, n_nodes, PARTIAL_SUMS * sizeof(double)
        )
        ward.sums.totals = <double*> scratch(self.memory, n_nodes, sizeof(double))
        ward.sums.touched = <node_t*> scratch(self.memory, n_nodes, sizeof(node_t))
        ward.queue, ward.mask = heap_new(self.memory, n_nodes), node_mask(n_nodes)
        self.n_nodes = n_nodes
        for node in range(n_nodes):
            ward.sums.labels[node] = ward.sums.next_member[node] = node
            ward.communities[node].size, ward.communities[node].timestamp = 1, -node

    def __dealloc__(self):
        cdef node_t node
        for node in range(self.n_nodes):
            free(self.ward.communities[node].neighbors)
            free_row(&self.ward.rows[node])

    @property
    def n_merges(self):
        return self.ward.n_merges

    def advance(self, int n_steps):
        """Make up to so many merges, as (kept, absorbed) rows of `merges`. Tell if any are left."""
        cdef Ward* ward = &self.ward
        cdef node_t* pairs = nodes_of(self.merges)
        cdef node_t node, kept = NO_COMMUNITY, absorbed
        cdef int _step
        with nogil:
            if not self.has_started:
                self.has_started = True
                for node in range(self.n_nodes):
                    update_key(ward, node)
                    poll_interrupt(&ward.work_done, 1)
            for _step in range(n_steps):
                kept = best_owner(ward)
                if kept == NO_COMMUNITY:
                    break
                absorbed = ward.communities[kept].best_neighbor
                if ward.communities[kept].size < ward.communities[absorbed].size:
                    kept, absorbed = absorbed, kept
                pairs[2 * <int64_t> ward.n_merges] = kept
                pairs[2 * <int64_t> ward.n_merges + 1] = absorbed
                merge(ward, kept, absorbed)
        return kept != NO_COMMUNITY


@cython.final
cdef class Walker:
    """One thread's workspace for the walks of an `Agglomeration`. It takes 261 n bytes.

    A panel is a row (first, last, start, stop). Its walks begin at `sources[first:last]`, which are
    at most `PANEL_WIDTH` nodes of the component from `start` up to `stop`.
    """

    cdef Agglomeration agglomeration
    cdef list memory
    cdef const node_t[::1] sources
    cdef int64_t n_steps
    cdef Walks walks
    cdef float* chunk  # what is left of the last one
    cdef int64_t chunk_length, n_values

    def __init__(self, Agglomeration agglomeration, sources, int64_t steps):
        cdef node_t n_nodes = agglomeration.n_nodes
        chain = agglomeration.chain
        self.agglomeration, self.sources, self.memory = agglomeration, sources, []
        self.n_steps = 2 * steps
        self.walks.chain = MarkovChain(
            arcs_of(chain.offsets),
            nodes_of(chain.neighbors),
            <float*> data_of(chain.transitions, sizeof(float)),
            <float*> data_of(chain.stays, sizeof(float)),
            <float*> data_of(chain.stationary, sizeof(float)),
        )
        self.walks.current = <Lanes*> scratch(self.memory, n_nodes, sizeof(Lanes))
        self.walks.next = <Lanes*> scratch(self.memory, n_nodes, sizeof(Lanes))
        self.walks.reached = <node_t*> scratch(self.memory, n_nodes, sizeof(node_t))
        self.walks.is_reached = <uint8_t*> scratch(self.memory, n_nodes, sizeof(uint8_t))

    def walk(self, const node_t[:, ::1] panels):
        """Give the nodes of some panels their rows, and return the bytes that those take."""
        cdef int64_t n_bytes = 0
        cdef Py_ssize_t index
        with nogil:
            for index in range(panels.shape[0]):
                n_bytes += self.walk_panel(&panels[index, 0], True)
        return n_bytes

    def measure(self, const node_t[::1] panel):
        """Return the bytes that a panel's rows would take."""
        cdef int64_t n_bytes
        with nogil:
            n_bytes = self.walk_panel(&panel[0], False)
        return n_bytes

    cdef int64_t walk_panel(self, const node_t* panel, bint stores) except -1 nogil:
        cdef Walks* walks = &self.walks
        cdef const node_t* sources = &self.sources[panel[0]]
        cdef int n_sources = panel[1] - panel[0]
        walks.start, walks.stop = panel[2], panel[3]
        cdef int64_t n_bytes, length = walks.stop - walks.start
        cdef int64_t n_steps_left = spread(walks, sources, n_sources, self.n_steps)
        cdef bint is_dense = n_steps_left or <int64_t> walks.n_reached * SPARSE_COST >= length
        if is_dense:
            n_bytes = n_sources * length * sizeof(float)
            if stores:
                finish_densely(walks, n_steps_left)
                self.store_dense_rows(sources, n_sources)
        else:
            n_bytes = self.store_sparse_rows(sources, n_sources, stores)
        if stores:
            self.list_neighbors(sources, n_sources)
        reset(walks, is_dense and stores)
        return n_bytes

    cdef int store_dense_rows(self, const node_t* sources, int n_sources) except -1 nogil:
        cdef const Walks* walks = &self.walks
        cdef node_t tile = 0, tile_stop, length = walks.stop - walks.start
        cdef float* values = self.take_values(<int64_t> n_sources * length)
        cdef const float* panel = lanes_at(walks, walks.start)
        cdef GramRow* rows = self.agglomeration.ward.rows
        cdef int64_t lane, i
        for lane in range(n_sources):
            rows[sources[lane]] = GramRow(values + lane * length, NULL, length, walks.start, 0)
        while tile < length:
            tile_stop = tile + min(TILE_NODES, length - tile)
            for lane in range(n_sources):
                for i in range(tile, tile_stop):
                    values[lane * length + i] = panel[i * WALKS + lane]
            tile = tile_stop
        return 0

    cdef float* take_values(self, int64_t count) except NULL nogil:
        """Memory that lasts as long as the agglomeration."""
        if count > self.chunk_length:
            self.chunk_length = max(min(4 * self.n_values, MAX_CHUNK_VALUES) // count, 1) * count
            with gil:
                chunk = np.empty(self.chunk_length, np.float32)
                self.agglomeration.memory.append(chunk)
                self.chunk = <float*> data_of(chunk, sizeof(float))
        self.n_values += count
        self.chunk_length -= count
        self.chunk += count
        return self.chunk - count

    cdef int64_t store_sparse_rows(
        self, const node_t* sources, int n_sources, bint stores
    ) except -1 nogil:
        """Count the bytes of the rows' nonzero entries, and copy those if it `stores`."""
        cdef const Walks* walks = &self.walks
        cdef GramRow* row
        cdef node_t i, length
        cdef int64_t n_entries = 0
        cdef int lane
        for lane in range(n_sources):
            length = 0
            for i in range(walks.n_reached):
                length += lanes_at(walks, walks.reached[i])[lane] > 0
            n_entries += length
            if stores:
                row = &self.agglomeration.ward.rows[sources[lane]]
                row.entries = <SparseEntry*> allocate(length + 1, sizeof(SparseEntry))
                row.length, row.n_uncentered = length, 1
                copy_nonzero(walks, lane, row.entries)
        return n_entries * sizeof(SparseEntry)

    cdef int list_neighbors(self, const node_t* sources, int n_sources) except -1 nogil:
        """Give each source its inner products with itself and its neighbors."""
        cdef const Walks* walks = &self.walks
        cdef Community* community
        cdef node_t i, node, neighbor
        cdef double stationary_part
        cdef int lane
        for lane in range(n_sources):
            node = sources[lane]
            stationary_part = self.agglomeration.ward.rows[node].n_uncentered
            community = &self.agglomeration.ward.communities[node]
            community.squared_norm = lanes_at(walks, node)[lane] - stationary_part
            community.n_neighbors = walks.chain.offsets[node + 1] - walks.chain.offsets[node]
            community.neighbors = <Neighbor*> allocate(community.n_neighbors + 1, sizeof(Neighbor))
            for i in range(community.n_neighbors):
                neighbor = walks.chain.neighbors[walks.chain.offsets[node] + i]
                community.neighbors[i].community = neighbor
                community.neighbors[i].product = lanes_at(walks, neighbor)[lane] - stationary_part
        return 0


cdef void copy_nonzero(const Walks* walks, int lane, SparseEntry* entries) noexcept nogil:
    """Each entry is written, and stays only if it is nonzero. So one spare place is needed."""
    cdef node_t i, node, length = 0
    for i in range(walks.n_reached):
        node = walks.reached[i]
        entries[length] = SparseEntry(node, lanes_at(walks, node)[lane])
        length += entries[length].value > 0


def depth_first_order(const arc_t[::1] offsets, const node_t[::1] neighbors):
    """Return the nodes in the preorder of a depth-first search, in which each is near the last."""
    cdef node_t root, node, depth, n_found = 0, n_nodes = offsets.shape[0] - 1
    cdef list memory = []
    result = np.empty(n_nodes, np.int32)
    cdef node_t* order = nodes_of(result)
    cdef node_t* path = <node_t*> scratch(memory, n_nodes, sizeof(node_t))
    cdef node_t* n_tried = <node_t*> scratch(memory, n_nodes, sizeof(node_t))
    cdef uint8_t* is_found = <uint8_t*> scratch(memory, n_nodes, sizeof(uint8_t))
    cdef int64_t work_done = 0
    with nogil:
        for root in range(n_nodes):
            depth, path[0] = 0, root
            while depth >= 0:
                node = path[depth]
                if not is_found[node]:
                    is_found[node], order[n_found] = True, node
                    n_found += 1
                if offsets[node] + n_tried[node] < offsets[node + 1]:
                    path[depth + 1] = neighbors[offsets[node] + n_tried[node]]
                    n_tried[node] += 1
                    depth += not is_found[path[depth + 1]]
                else:
                    depth -= 1
                poll_interrupt(&work_done, 1)
    return result
