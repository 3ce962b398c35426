"""Greedy modularity (Clauset, Newman and Moore 2004): always merge the pair with the largest dQ.

The data structures are the paper's sparse dQ matrix (`delta_q_matrix.pxd`) and its heap of row
maxima (`delta_q_heap.pxd`). A community has the number of one of its nodes.

Unlike in the paper, updates are lazy. A merge rewrites only the merged community's row, and the
lines of adjacent hubs. Other rows keep their old entries, which union-find resolves when those rows
next merge. A community's key in the heap covers only the pairs that it owns. A pair's gain changes
only when one of its ends merges, and that end then owns the pair and is given a new key. So a stale
key is an upper bound, and it is recomputed when it reaches the top.

With a threshold, keys cover only eligible pairs. Eligibility too changes only when an end merges,
so keys are still upper bounds.

A merge costs the lengths of the two rows plus O(log n). If the longer row is a hub's
(`hub_row.pxd`), it costs the shorter one times a logarithm. Memory is O(n + m).
"""

cimport cython
from libc.float cimport DBL_MIN
from libc.stdint cimport int64_t, uint64_t

from accumulator cimport accumulate
from csr cimport Csr, arc_t, csr_of, loop_of, node_t, prefetch, row_length, weight_of
from delta_q cimport Scale, has_positive_gain, scale_for
from delta_q_heap cimport NO_KEY, DeltaQHeap, heap_leaves, heap_new, heap_top, heap_update, heapify
from delta_q_matrix cimport (
    ABSORBED, HUB, Community, DeltaQMatrix, RowEntry, array_row_max, expected_weight, free_row,
    is_absorbed, row_size
)
from hub_row cimport (
    TREE_UPDATE_WORK, build_hub_row, hub_add_weight, hub_degree_changed, hub_row_max,
    is_line_current
)
from kinetic_tournament cimport Line, winner_of
from node_ranges cimport count_ranges, range_start
from parallel cimport Team, parallel_for, team_of
from runtime cimport allocate, poll_interrupt, scratch
from sort_keys cimport node_mask, node_of_key
from union_find cimport find

import numpy as np


cdef struct FirstRows:
    Csr csr
    RowEntry* entries
    DeltaQMatrix matrix
    uint64_t* keys


cdef void fill_first_rows(void* context, Py_ssize_t task, int thread) noexcept nogil:
    """Copy some nodes' arcs into their rows, and compute their keys."""
    cdef FirstRows job = (<FirstRows*> context)[0]  # a copy, since the matrix counts its work
    cdef node_t node
    cdef arc_t arc
    for node in range(range_start(&job.csr, task), range_start(&job.csr, task + 1)):
        for arc in range(job.csr.offsets[node], job.csr.offsets[node + 1]):
            job.entries[arc] = RowEntry(weight_of(&job.csr, arc), job.csr.neighbors[arc])
        job.keys[node] = compute_key(&job.matrix, node)


cdef inline uint64_t compute_key(DeltaQMatrix* matrix, node_t community) noexcept nogil:
    """Set a community's `best_neighbor`, and return the key (gain, community), or NO_KEY."""
    cdef uint64_t best
    if matrix.communities[community].hub_row:
        best = hub_row_max(matrix, community)
    else:
        best = array_row_max(matrix, community)
    matrix.communities[community].best_neighbor = node_of_key(best, matrix.mask)
    if best == NO_KEY:
        return NO_KEY
    return (best | matrix.mask) - community  # the same gain, with the community for the neighbor


@cython.final
@cython.no_gc_clear  # `memory` must outlast __dealloc__
cdef class ClausetNewmanMoore:
    """The state of greedy merging, which starts from one community for each node.

    With a positive `threshold`, a pair is eligible only if dQ > 0 and
    dQ > threshold * min(Q_i, Q_j), where Q_c is a community's own term in modularity.

    A merged row becomes a hub's if it has at least `min_hub_entries` entries, and at least
    `min_hub_ratio` times as many as the row that it absorbed.
    """

    cdef readonly object merges  # (kept, absorbed) for each step
    cdef readonly node_t n_merges
    cdef node_t[:, ::1] merges_view
    cdef list memory
    cdef node_t n_nodes
    cdef int64_t min_hub_entries, min_hub_ratio
    cdef DeltaQMatrix matrix
    cdef DeltaQHeap heap
    cdef node_t* parents  # union-find: the community that absorbed each one, or else itself
    cdef double* totals   # with `touched`, the accumulator in which two rows are added
    cdef node_t* touched

    def __init__(
        self,
        graph,
        team,
        double resolution,
        double threshold=0,
        min_hub_entries=None,
        int64_t min_hub_ratio=24,
    ):
        cdef Csr csr = csr_of(graph)
        cdef arc_t n_arcs = csr.offsets[csr.n_nodes]
        if min_hub_entries is None:  # where all rows are long, each merge makes many lines stale
            min_hub_entries = min(max(16 * n_arcs // max(csr.n_nodes, 1), 64), 384)
        self.min_hub_entries, self.min_hub_ratio = min_hub_entries, min_hub_ratio
        self.merges_view = self.merges = np.empty((csr.n_nodes, 2), np.int32)
        memory = self.memory = []
        self.matrix.communities = <Community*> scratch(memory, csr.n_nodes, sizeof(Community))
        self.n_nodes = csr.n_nodes  # only now may __dealloc__ visit the communities

        cdef Scale scale = scale_for(csr.volume, resolution)
        self.matrix.null_factor = scale.null_factor
        self.matrix.mask = node_mask(csr.n_nodes)
        self.matrix.threshold = threshold
        if threshold > 0:
            self.matrix.modularities = <double*> scratch(memory, csr.n_nodes, sizeof(double))
        cdef RowEntry* entries = <RowEntry*> scratch(memory, n_arcs, sizeof(RowEntry))
        self.parents = <node_t*> scratch(memory, csr.n_nodes, sizeof(node_t))
        self.heap = heap_new(memory, csr.n_nodes)
        self.totals = <double*> scratch(memory, csr.n_nodes, sizeof(double))
        self.touched = <node_t*> scratch(memory, csr.n_nodes, sizeof(node_t))
        cdef Team threads = team_of(team)
        cdef FirstRows job = FirstRows(csr, entries, self.matrix, heap_leaves(&self.heap))
        with nogil:
            self.start_from_singletons(&csr, entries, scale.per_degree)
            parallel_for(&threads, fill_first_rows, &job, count_ranges(&csr))
            heapify(&self.heap)

    def __dealloc__(self):
        cdef node_t community
        for community in range(self.n_nodes):
            free_row(&self.matrix.communities[community])

    def advance(self, int64_t n_steps, bint positive_only):
        """Make up to `n_steps` merges of adjacent communities. Returns whether more may follow.

        With `positive_only`, stop where modularity peaks.
        """
        cdef int64_t stop = self.n_merges + n_steps
        cdef uint64_t key, mask = self.matrix.mask
        cdef node_t community
        with nogil:
            while self.n_merges < stop:
                key = heap_top(&self.heap)
                if key == NO_KEY or (positive_only and not has_positive_gain(key, mask)):
                    break
                community = node_of_key(key, mask)
                prefetch(self.matrix.communities[community].entries)
                if self.is_key_current(community):
                    self.merge(community, self.matrix.communities[community].best_neighbor)
                else:
                    self.update_key(community)
                poll_interrupt(&self.matrix.work_done, TREE_UPDATE_WORK)
        return self.n_merges == stop

    cdef void start_from_singletons(
        self, const Csr* csr, RowEntry* entries, double degree_scale
    ) noexcept nogil:
        cdef DeltaQMatrix* matrix = &self.matrix
        cdef Community* community
        cdef node_t node
        for node in range(self.n_nodes):
            community = &matrix.communities[node]
            community.degree = csr.degrees[node] * degree_scale
            community.timestamp = -node
            community.entries = entries + csr.offsets[node]
            community.n_entries = row_length(csr, node)
            self.parents[node] = node
            if matrix.modularities:
                matrix.modularities[node] = (
                    loop_of(csr, node) - expected_weight(matrix, node, node) / 2
                )

    cdef inline void update_key(self, node_t community) noexcept nogil:
        heap_update(&self.heap, community, compute_key(&self.matrix, community))

    cdef inline bint is_key_current(self, node_t community) noexcept nogil:
        """Whether a community's best neighbor has not changed since its key was computed."""
        cdef const Community* row = &self.matrix.communities[community]
        if row.hub_row:
            return is_line_current(&self.matrix, winner_of(row.hub_row))
        return self.matrix.communities[row.best_neighbor].timestamp < row.timestamp

    cdef int merge(self, node_t kept, node_t absorbed) except -1 nogil:
        """Merge two communities into the one with the longer row."""
        cdef DeltaQMatrix* matrix = &self.matrix
        if row_size(&matrix.communities[kept]) < row_size(&matrix.communities[absorbed]):
            kept, absorbed = absorbed, kept
        cdef Community* large = &matrix.communities[kept]
        cdef Community* small = &matrix.communities[absorbed]
        cdef double expected = expected_weight(matrix, kept, absorbed), modularity_change = 0
        self.merges_view[self.n_merges, 0] = kept
        self.merges_view[self.n_merges, 1] = absorbed
        self.n_merges += 1
        self.parents[absorbed] = kept
        large.degree += small.degree
        large.timestamp = HUB if large.hub_row else self.n_merges
        small.timestamp = ABSORBED

        # A positive total keeps `kept` out of `touched`, while the weight between the two adds up.
        self.totals[kept] = DBL_MIN
        cdef Py_ssize_t n_touched = self.accumulate_row(small, 0)
        if matrix.modularities:
            modularity_change = matrix.modularities[absorbed] + (self.totals[kept] - expected)
            matrix.modularities[kept] += modularity_change
        self.update_adjacent_hubs(kept, n_touched)
        if large.hub_row:
            self.add_to_hub_row(kept, n_touched)
        else:
            self.store_row(large, small, self.accumulate_row(large, n_touched))
            if large.n_entries >= max(self.min_hub_entries, self.min_hub_ratio * n_touched):
                build_hub_row(matrix, kept)
        self.totals[kept] = 0
        if modularity_change < 0:
            self.restore_suspended_lines(kept)

        free_row(small)
        heap_update(&self.heap, absorbed, NO_KEY)
        self.update_key(kept)
        return 0

    cdef inline Py_ssize_t accumulate_row(
        self, const Community* row, Py_ssize_t n_touched
    ) noexcept nogil:
        """Add a row's weights to the accumulator, by present community. Returns `n_touched`."""
        cdef double* totals = self.totals
        cdef node_t* touched = self.touched
        cdef const RowEntry* entries = row.entries
        cdef const Line* line
        cdef node_t neighbor
        cdef int64_t i
        for i in range(row.n_entries):
            neighbor = find(self.parents, entries[i].neighbor)
            n_touched = accumulate(totals, touched, n_touched, neighbor, entries[i].weight)
        if row.hub_row:
            for i in range(row.hub_row.n_leaves):
                line = &row.hub_row.leaves[i]
                # An absorbed neighbor's weight is already in the line of the one that absorbed it.
                if not is_absorbed(&self.matrix, line.neighbor):
                    n_touched = accumulate(totals, touched, n_touched, line.neighbor, line.weight)
        return n_touched

    cdef inline int update_adjacent_hubs(self, node_t kept, Py_ssize_t n_touched) except -1 nogil:
        """With the absorbed row in the accumulator, add its weights to hubs' lines for `kept`."""
        cdef Py_ssize_t i
        cdef node_t neighbor
        for i in range(n_touched):
            neighbor = self.touched[i]
            if self.matrix.communities[neighbor].timestamp == HUB:
                hub_add_weight(&self.matrix, neighbor, kept, self.totals[neighbor])
                self.update_key(neighbor)
        return 0

    cdef inline int store_row(
        self, Community* large, Community* small, Py_ssize_t n_touched
    ) except -1 nogil:
        """Empty the accumulator into the merged row, in the memory of either old row if it fits."""
        cdef Py_ssize_t i
        cdef node_t neighbor, capacity = min(n_touched + n_touched // 4 + 8, self.n_nodes)
        if n_touched > max(large.capacity, large.n_entries):
            free_row(large)
            if n_touched <= small.capacity:
                large.entries, large.capacity, small.capacity = small.entries, small.capacity, 0
            else:
                large.entries = <RowEntry*> allocate(capacity, sizeof(RowEntry))
                large.capacity = capacity
        cdef RowEntry* entries = large.entries
        for i in range(n_touched):
            neighbor = self.touched[i]
            entries[i] = RowEntry(self.totals[neighbor], neighbor)
            self.totals[neighbor] = 0
        large.n_entries = <node_t> n_touched
        return 0

    cdef int add_to_hub_row(self, node_t hub, Py_ssize_t n_touched) except -1 nogil:
        """Empty the accumulator into the row of a hub that has just grown."""
        cdef Py_ssize_t i
        hub_degree_changed(&self.matrix, hub)
        for i in range(n_touched):
            hub_add_weight(&self.matrix, hub, self.touched[i], self.totals[self.touched[i]])
            self.totals[self.touched[i]] = 0
        return 0

    cdef int restore_suspended_lines(self, node_t community) except -1 nogil:
        """Restore hubs' lines for a community whose modularity fell. A hub checks its own pairs."""
        cdef const Community* row = &self.matrix.communities[community]
        cdef node_t i, neighbor
        for i in range(row.n_entries):
            neighbor = row.entries[i].neighbor
            if self.matrix.communities[neighbor].timestamp == HUB:
                hub_add_weight(&self.matrix, neighbor, community, 0)
                self.update_key(neighbor)
        return 0
