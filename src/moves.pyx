"""Moving nodes between labels: the step that all label propagation and local moving share.

A node's score for a label is the share of its weight that goes to the label, less the label's
penalty. Scores are fixed-point integers. Sums are then exact, so a move can be undone without a
trace, and moves can be applied in any order with one result.
"""

cimport cython
from libc.stdint cimport INT64_MIN, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free

from hashing cimport hash_of
from rows cimport Rows, arc_t, loop_of, node_t, prefetch, prefetch_row, rows_of, weight_of
from runtime cimport allocate, pulse
from tally cimport Score, tally_add

import numpy as np

# A whole node's weight in fixed point. Only the upper 32 bits of a score are compared, so scores
# within 1e-9 of a node's weight tie, whatever the rounding of its edge weights.
cdef double WHOLE = 2.0 ** 62
cdef int64_t STEP = 1LL << 32

# The lower 32 bits then break ties. They hold the label times an odd number, which can be undone.
cdef uint32_t SCRAMBLE = 0x9E3779B1U
cdef uint32_t UNSCRAMBLE = 0x0E8B2F51U

cdef enum:
    LOOKAHEAD = 4  # nodes between a prefetch and its use


cdef struct Move:
    node_t node
    node_t label
    double score  # under hop attenuation only

MOVE = np.dtype([("node", np.int32), ("label", np.int32), ("score", np.float64)])


cdef struct Sweep:
    uint64_t key
    uint8_t* due    # nodes to visit; a visit clears the flag
    uint8_t* woken  # where a move flags the nodes that it affects; NULL to flag none
    Move* undo      # where each move leaves its inverse; NULL to keep none


cdef class Mover:
    """One thread's copy of the labels, under the rule of the most frequent neighbouring label.

    `order` lists each block's nodes in the order of their visits. Ties go by a hash of `seed`,
    or to the lowest label if that is None. Subclasses change the rule.
    """

    cdef readonly object graph, labels
    cdef object given_seed
    cdef Rows rows
    cdef const node_t[::1] order
    cdef node_t[::1] label_of
    cdef Score* slots
    cdef node_t* touched
    cdef node_t* queue
    cdef double whole
    cdef bint seeded
    cdef uint64_t seed

    def __init__(self, graph, labels, order, seed):
        self.graph = graph
        self.rows = rows_of(graph)
        self.label_of = self.labels = labels.copy()
        self.order = order
        self.given_seed = seed
        self.seeded = seed is not None
        self.seed = hash_of(seed or 0, 0)
        self.whole = WHOLE
        self.slots = <Score*> allocate(self.rows.n_nodes, sizeof(Score))
        self.touched = <node_t*> allocate(self.rows.n_nodes, sizeof(node_t))
        self.queue = <node_t*> allocate(self.rows.n_nodes, sizeof(node_t))

    def __dealloc__(self):
        free(self.slots)
        free(self.touched)
        free(self.queue)

    def copy(self):
        """Another thread's copy of the present state."""
        return Mover(self.graph, self.labels, self.order, self.given_seed)

    def visit(self, node_t start, node_t stop, uint64_t sweep, uint8_t[::1] due, bint wake):
        """Update the due nodes of a block in place, and return how many moved."""
        cdef Sweep state = Sweep(hash_of(self.seed, sweep), &due[0], NULL, NULL)
        cdef Py_ssize_t n_moves
        if wake:
            state.woken = state.due
        with nogil:
            n_moves = self.visit_block(start, stop, state)
        return n_moves

    def propose(
        self, const node_t[:, ::1] blocks, uint64_t sweep, uint8_t[::1] due, uint8_t[::1] woken
    ):
        """Return the moves that each block makes on its own, and leave the labels as they were."""
        cdef Py_ssize_t block, i, n_moves, n_logged = 0, room = 0
        for block in range(blocks.shape[0]):
            room += blocks[block, 1] - blocks[block, 0]
        log = np.empty(room, MOVE)
        cdef Move[::1] moves = log
        cdef Sweep state = Sweep(hash_of(self.seed, sweep), &due[0], NULL, NULL)
        if woken is not None:
            state.woken = &woken[0]
        with nogil:
            for block in range(blocks.shape[0]):
                state.undo = &moves[n_logged]
                n_moves = self.visit_block(blocks[block, 0], blocks[block, 1], state)
                for i in range(n_moves):
                    self.exchange(&state.undo[i])
                n_logged += n_moves
        return log[:n_logged]

    def apply(self, const Move[::1] moves):
        """Make the moves that `propose` returned, on this copy or another."""
        cdef Py_ssize_t i
        cdef Move move
        with nogil:
            for i in range(moves.shape[0]):
                move = moves[i]
                self.exchange(&move)

    @cython.final
    cdef Py_ssize_t visit_block(self, node_t start, node_t stop, Sweep sweep) noexcept nogil:
        cdef Py_ssize_t i, n_due = 0, n_moves = 0
        cdef node_t* queue = self.queue
        cdef Move move
        for i in range(start, stop):
            queue[n_due] = self.order[i]
            n_due += sweep.due[self.order[i]]

        for i in range(n_due):
            if i + 2 * LOOKAHEAD < n_due:
                prefetch(self.rows.offsets + queue[i + 2 * LOOKAHEAD])
                prefetch_row(&self.rows, queue[i + LOOKAHEAD])
            move.node = queue[i]
            sweep.due[move.node] = False
            move.label = self.best_label(move.node, sweep.key)
            if move.label == self.label_of[move.node]:
                continue
            move.score = self.score_after(move.node, move.label)
            self.exchange(&move)
            if sweep.woken:
                self.wake_neighbors(move.node, sweep.woken)
            if sweep.undo:
                sweep.undo[n_moves] = move
                if sweep.woken:  # it may have followed a neighbour that has left meanwhile
                    sweep.woken[move.node] = True
            n_moves += 1
        return n_moves

    @cython.final
    cdef inline node_t best_label(self, node_t node, uint64_t key) noexcept nogil:
        """The label with the highest score, or the node's own unless that is clearly beaten."""
        cdef Score* slots = self.slots
        cdef const node_t* touched = self.touched
        cdef node_t label, own = self.label_of[node]
        cdef uint32_t scramble = SCRAMBLE if self.seeded else 1
        cdef uint32_t salt = <uint32_t> hash_of(key, node) if self.seeded else 0xFFFFFFFFU
        cdef int64_t rank, staying, best = INT64_MIN, half = STEP // 2, upper = -STEP
        cdef Py_ssize_t i, n_touched = self.gather(node)

        staying = slots[own].total - slots[own].penalty + self.bonus_for_staying(node)
        for i in range(n_touched):
            label = touched[i]
            rank = (slots[label].total - slots[label].penalty + half) & upper
            best = max(best, rank | <uint32_t> ((<uint32_t> label * scramble) ^ salt))
            slots[label].total = 0
        label = <node_t> ((<uint32_t> best ^ salt) * (UNSCRAMBLE if self.seeded else 1))
        return label if (best & upper) > staying + STEP else own

    @cython.final
    cdef inline void wake_neighbors(self, node_t node, uint8_t* woken) noexcept nogil:
        """Flag the neighbours outside the node's new label; those inside only gained support."""
        cdef const node_t* labels = &self.label_of[0]
        cdef const node_t* neighbors = self.rows.neighbors
        cdef node_t neighbor, label = labels[node]
        cdef arc_t arc
        for arc in range(self.rows.offsets[node], self.rows.offsets[node + 1]):
            neighbor = neighbors[arc]
            woken[neighbor] |= labels[neighbor] != label

    cdef Py_ssize_t gather(self, node_t node) noexcept nogil:
        """Tally the node's neighbouring labels, and return how many there are."""
        cdef Score* slots = self.slots
        cdef node_t* touched = self.touched
        cdef const node_t* labels = &self.label_of[0]
        cdef const node_t* neighbors = self.rows.neighbors
        cdef const double* weights = self.rows.weights
        cdef arc_t arc, start = self.rows.offsets[node], stop = self.rows.offsets[node + 1]
        cdef Py_ssize_t n_touched = 0
        cdef int64_t amount
        if start == stop:
            return 0
        cdef double unit = self.whole / self.rows.degrees[node]
        if weights:
            for arc in range(start, stop):
                amount = <int64_t> (weights[arc] * unit) | 1
                n_touched = tally_add(slots, touched, n_touched, labels[neighbors[arc]], amount)
        else:
            amount = <int64_t> unit | 1
            for arc in range(start, stop):
                n_touched = tally_add(slots, touched, n_touched, labels[neighbors[arc]], amount)
        return n_touched

    cdef int64_t bonus_for_staying(self, node_t node) noexcept nogil:
        """What the node's own label scores beyond its slot. Here, the vote of a self-loop."""
        if self.rows.loops and self.rows.loops[node]:
            return <int64_t> (2 * self.rows.loops[node] / self.rows.degrees[node] * self.whole)
        return 0

    cdef double score_after(self, node_t node, node_t label) noexcept nogil:
        return 0

    cdef void exchange(self, Move* move) noexcept nogil:
        """Make a move, and turn it into the move that undoes it."""
        self.label_of[move.node], move.label = move.label, self.label_of[move.node]


cdef class ModularityMover(Mover):
    """Scores a label by N_vl - resolution * k_v * K_l / 2m, with v left out of K_l.

    Divided by k_v, the second term is the same for every node: it is the label's penalty.
    """

    cdef double resolution, penalty_per_degree

    def __init__(self, graph, labels, order, seed, double resolution=1.0):
        super().__init__(graph, labels, order, seed)
        cdef node_t node
        self.resolution = resolution
        self.whole = WHOLE / max(resolution, 1.0)
        if self.rows.volume:
            self.penalty_per_degree = self.whole * resolution / self.rows.volume
        with nogil:
            for node in range(self.rows.n_nodes):
                self.slots[self.label_of[node]].penalty += self.penalty_of(node)

    def copy(self):
        return ModularityMover(self.graph, self.labels, self.order, self.given_seed, self.resolution)

    @cython.final
    cdef inline int64_t penalty_of(self, node_t node) noexcept nogil:
        return <int64_t> (self.rows.degrees[node] * self.penalty_per_degree)

    cdef int64_t bonus_for_staying(self, node_t node) noexcept nogil:
        # A self-loop goes wherever its node does, so it has no vote.
        return self.penalty_of(node)

    cdef void exchange(self, Move* move) noexcept nogil:
        self.slots[move.label].penalty += self.penalty_of(move.node)
        Mover.exchange(self, move)
        self.slots[move.label].penalty -= self.penalty_of(move.node)


cdef class AttenuationMover(Mover):
    """Scores a label by the sum of score_u * influence_u * w_uv over its holders u.

    `reach[v]` is that sum over all of v's neighbours and its self-loop, were every score 1. It
    takes the place of the degree as the unit of v's scores.
    """

    cdef const double[::1] influence, reach
    cdef double[::1] scores, votes
    cdef double attenuation

    def __init__(self, graph, labels, order, seed, influence, double attenuation, reach=None):
        super().__init__(graph, labels, order, seed)
        self.influence = influence
        self.reach = self.sum_influence() if reach is None else reach
        self.attenuation = attenuation
        self.scores = np.ones(self.rows.n_nodes)
        self.votes = np.array(influence)

    def copy(self):
        cdef AttenuationMover other = AttenuationMover(
            self.graph, self.labels, self.order, self.given_seed,
            self.influence, self.attenuation, self.reach,
        )
        other.scores[:] = self.scores
        other.votes[:] = self.votes
        return other

    cdef sum_influence(self):
        cdef double[::1] sums = np.empty(self.rows.n_nodes)
        cdef Rows rows = self.rows
        cdef int64_t work_done = 0
        cdef double total
        cdef node_t node
        cdef arc_t arc
        with nogil:
            for node in range(rows.n_nodes):
                total = 2 * loop_of(&rows, node) * self.influence[node]
                for arc in range(rows.offsets[node], rows.offsets[node + 1]):
                    total += weight_of(&rows, arc) * self.influence[rows.neighbors[arc]]
                sums[node] = total if total else 1.0
                pulse(&work_done, rows.offsets[node + 1] - rows.offsets[node])
        return sums

    cdef Py_ssize_t gather(self, node_t node) noexcept nogil:
        cdef Rows rows = self.rows
        cdef Score* slots = self.slots
        cdef node_t* touched = self.touched
        cdef const node_t* labels = &self.label_of[0]
        cdef const double* votes = &self.votes[0]
        cdef double unit = self.whole / self.reach[node]
        cdef Py_ssize_t n_touched = 0
        cdef int64_t amount
        cdef node_t neighbor
        cdef arc_t arc
        for arc in range(rows.offsets[node], rows.offsets[node + 1]):
            neighbor = rows.neighbors[arc]
            amount = <int64_t> (votes[neighbor] * weight_of(&rows, arc) * unit) | 1
            n_touched = tally_add(slots, touched, n_touched, labels[neighbor], amount)
        return n_touched

    cdef int64_t bonus_for_staying(self, node_t node) noexcept nogil:
        cdef double loop = loop_of(&self.rows, node)
        if loop:
            return <int64_t> (2 * loop * self.votes[node] / self.reach[node] * self.whole)
        return 0

    cdef double score_after(self, node_t node, node_t label) noexcept nogil:
        cdef double best = 0
        cdef node_t neighbor
        cdef arc_t arc
        for arc in range(self.rows.offsets[node], self.rows.offsets[node + 1]):
            neighbor = self.rows.neighbors[arc]
            best = max(best, self.scores[neighbor] * (self.label_of[neighbor] == label))
        return max(best - self.attenuation, 0.0)

    cdef void exchange(self, Move* move) noexcept nogil:
        Mover.exchange(self, move)
        self.scores[move.node], move.score = move.score, self.scores[move.node]
        self.votes[move.node] = self.scores[move.node] * self.influence[move.node]
