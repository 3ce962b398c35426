"""The sweep: visit each active node, and move it to its best label.

This is the inner loop of all label propagation, and the local moving phase of Louvain and Leiden.
A visit takes O(degree) time. This file holds the state, ``sub_round.pxd`` runs blocks of nodes side
by side, ``sweep_block.pxd`` has the visits within one, and a header in ``src/objectives/`` scores
the labels.

Active set
    A byte for each node says whether it is to be visited. A visit clears it, and a move activates
    the neighbors outside the new label.
Blocks
    Nodes come in blocks of consecutive positions. Within each they are visited in a given order,
    or by position if few are active.
In place
    One block follows another, and every node sees all earlier moves.
In sub-rounds
    The blocks of a sub-round are swept at once, and only log their moves. A block sees its own
    moves, in the labels and in the sums of the communities that are numbered within its range. It
    sees all else as it was when the sub-round began, whichever thread takes it. Then the logs are
    applied. The sums are integers, so the order does not matter.
Replicas or shared state
    Visits are quickest on a thread's own replica of the labels and sums, but every replica must
    apply every move. So threads have replicas only while that is a small part of the work. More
    threads share one state, which they only read until they apply the logs by atomic additions.
    Both give the same labels.

``cdcore/algorithms/local_moving/`` assigns blocks to sub-rounds, and decides when sweeps end.
"""

cimport cython
from libc.stdint cimport int64_t, uint64_t

from best_label cimport state_at, state_size, state_t
from candidates cimport new_candidates
from csr cimport csr_of, doubles_of, flags_of, max_row_length, node_t, nodes_of
from hop_attenuation cimport HopState
from inner_weights cimport InnerWeights, count_inner_weights
from null_model cimport null_model_of
from objective cimport add_node, community_t, configure, nonlinear_t, scored_t
from overlay cimport Overlay, Replica
from pairwise_tally cimport CHUNK
from parallel cimport Team, parallel_for, team_of
from rng cimport hash_of
from runtime cimport data_of, poll_interrupt, scratch
from sparse_tally cimport new_tally
from sub_round cimport (
    Block, Rule, SubRound, apply_t, copy_to_replica, count_nodes, largest_block, run_sub_round,
    sweep_t,
)
from sweep_block cimport (
    FULL_GAIN, MAX_NODES_WITH_EXACT_SUMS, Move, Sweep, Workspace, apply_moves, sweep_block,
)
from visit cimport NOISE_SIZE

import numpy as np

GAIN_UNIT = FULL_GAIN
MOVE = np.dtype([("node", np.int32), ("label", np.int32), ("detail", np.float64)])
GUMBEL_QUANTILES = -np.log(-np.log((np.arange(NOISE_SIZE) + 0.5) / NOISE_SIZE))


@cython.final
cdef class Mover:
    """The labels of a graph's nodes, and a rule for moving them.

    `order` lists each block's nodes in the order of their visits. Ties go by a hash of `seed`, or
    to the lowest label if that is None. The rule is one of three:

    - An `objective`. With `may_leave`, a node can also start a community of its own. Under
      `constraints`, fixed nodes stay, and no community grows past the largest size. At a positive
      `temperature`, in the units of the weights, a sweep is a heat bath; see `candidates.pxd`.
    - Hop attenuation, given each node's `preferences` and the `attenuation`.
    - Otherwise, the label with the most weight among the neighbors.
    """

    cdef readonly object graph, labels
    cdef readonly bint has_objective
    cdef list memory
    cdef Sweep sweep
    cdef Rule rule
    cdef void* states
    cdef bint lists_candidates
    cdef InnerWeights inner_weights
    cdef bint are_inner_weights_stale
    cdef uint64_t key
    cdef node_t max_degree, max_block
    # The first workspace has the mover's own labels and states.
    cdef list workspace_memory
    cdef Workspace** workspaces
    cdef int n_workspaces, n_current_replicas
    cdef bint is_shared

    def __init__(
        self, graph, labels, order, seed, objective=None, constraints=None, may_leave=False,
        double temperature=0, preferences=None, attenuation=0.0,
    ):
        cdef Sweep* sweep = &self.sweep
        self.labels = labels.copy()
        noise = temperature * GUMBEL_QUANTILES if temperature else None
        self.memory = [order, objective, constraints, preferences, noise]
        self.set_graph(graph, 0, graph.n_nodes)
        self.key, sweep.is_seeded = hash_of(seed or 0, 0), seed is not None
        sweep.order, sweep.noise = nodes_of(order), doubles_of(noise)
        sweep.preferences, sweep.attenuation = doubles_of(preferences), attenuation
        sweep.may_leave, self.has_objective = may_leave, objective is not None
        if constraints is not None:
            self.set_constraints(constraints)
        if objective is not None:
            sweep.model = null_model_of(objective, sweep.csr.volume)
            state = objective.community_struct
        elif preferences is not None:
            state = "HopState"
        else:
            state = "NeighborWeight" if sweep.csr.weights else "NeighborCount"
        # Indexing a fused function by a type's name picks the version that was compiled for it.
        specialize[state](self, None)

    cdef set_constraints(self, constraints):
        self.sweep.is_fixed = flags_of(constraints.is_fixed)
        if constraints.max_size is not None:
            sizes = np.bincount(self.labels, constraints.node_sizes, len(self.labels))
            self.memory.append(sizes)
            self.sweep.community_sizes = doubles_of(sizes)
            self.sweep.node_sizes = doubles_of(constraints.node_sizes)
            self.sweep.max_size = constraints.max_size

    cpdef set_graph(self, graph, node_t start, node_t stop):
        """Read a range of nodes' arcs from a graph with the same degrees, such as a shard."""
        self.graph, self.sweep.csr = graph, csr_of(graph)
        cdef node_t max_degree = max_row_length(&self.sweep.csr, start, stop)
        if max_degree > self.max_degree:
            self.max_degree, self.n_workspaces = max_degree, 0

    def sweep_in_place(self, bounds, uint64_t number, active, bint activate):
        """Run sweep `number` over consecutive blocks. Return its moves' count and gain."""
        cdef const node_t* bound = nodes_of(bounds)
        cdef const int64_t* offsets = self.sweep.csr.offsets
        cdef Py_ssize_t index, n_moves = 0, n_blocks = len(bounds) - 1
        cdef int64_t work_done = 0
        cdef node_t max_block = 0
        cdef Block block
        for index in range(n_blocks):
            max_block = max(max_block, bound[index + 1] - bound[index])
        self.begin_sweep(number, active, active if activate else None, max_block, 1, False)
        cdef Team calling_thread = Team(NULL, 1, 0)
        self.update_inner_weights(&calling_thread)
        with nogil:
            for index in range(n_blocks):
                block = Block(bound[index], bound[index + 1])
                n_moves += self.rule.sweep_replica(
                    &self.sweep, self.workspaces[0], block, NULL, NULL
                )
                poll_interrupt(&work_done, offsets[block.stop] - offsets[block.start])
        return n_moves, self.total_gain()

    def sweep_in_sub_rounds(
        self, sub_rounds, uint64_t number, active, bint activate, team, Py_ssize_t n_tasks,
        bint is_shared,
    ):
        """Run sweep `number`, given the (start, stop) blocks of each sub-round.

        Those are cut into `n_tasks`. The team's threads have replicas, unless the state
        `is_shared`.
        """
        cdef Team threads = team_of(team)
        cdef const Block* blocks = <Block*> nodes_of(sub_rounds)
        cdef Py_ssize_t index, n_sub_rounds, n_blocks, n_moves = 0, max_moves = 0
        n_sub_rounds, n_blocks, _ = sub_rounds.shape
        for index in range(n_sub_rounds):
            max_moves = max(max_moves, count_nodes(blocks + index * n_blocks, n_blocks))
        activated = np.zeros(len(active), np.uint8) if activate else None
        log, memory = np.empty(max_moves, MOVE), []
        cdef node_t max_block = largest_block(blocks, n_sub_rounds * n_blocks)
        self.begin_sweep(number, active, activated, max_block, threads.size, is_shared)
        self.update_inner_weights(&threads)
        cdef SubRound job = SubRound(
            &self.sweep, self.rule, self.workspaces, is_shared, 1 if is_shared else threads.size,
            NULL, NULL, n_blocks, min(n_tasks, n_blocks), <Move*> data_of(log, sizeof(Move)),
            <Py_ssize_t*> scratch(memory, n_blocks, sizeof(Py_ssize_t)),
            <Py_ssize_t*> scratch(memory, n_blocks, sizeof(Py_ssize_t)),
        )
        with nogil:
            if job.n_replicas > self.n_current_replicas:
                parallel_for(&threads, copy_to_replica, &job, job.n_replicas - 1)
            self.n_current_replicas = job.n_replicas
            for index in range(n_sub_rounds):
                job.blocks = blocks + index * n_blocks
                job.next_blocks = job.blocks + n_blocks if index + 1 < n_sub_rounds else NULL
                n_moves += run_sub_round(&job, &threads)
        self.are_inner_weights_stale = self.inner_weights.first != NULL
        if activate:
            active |= activated
        return n_moves, self.total_gain()

    def propose(self, blocks, uint64_t number, active, activated):
        """Return the moves and the gain of some blocks of a sub-round, and make none of them."""
        cdef const Block* block = <Block*> nodes_of(blocks)
        cdef Py_ssize_t index, n_moves = 0, n_blocks = len(blocks)
        self.begin_sweep(number, active, activated, largest_block(block, n_blocks), 1, False)
        log = np.empty(count_nodes(block, n_blocks), MOVE)
        cdef Move* moves = <Move*> data_of(log, sizeof(Move))
        with nogil:
            for index in range(n_blocks):
                n_moves += self.rule.sweep_replica(
                    &self.sweep, self.workspaces[0], block[index], moves + n_moves, NULL
                )
        return log[:n_moves], self.total_gain()

    def apply(self, moves):
        """Make the moves that `propose` returned, on this mover or another."""
        cdef const Move* log = <Move*> data_of(moves, sizeof(Move))
        cdef Py_ssize_t n_moves = len(moves)
        cdef Workspace own
        own.labels, own.states, self.n_current_replicas = nodes_of(self.labels), self.states, 1
        with nogil:
            self.rule.apply(&self.sweep, &own, log, n_moves, False, NULL)

    cdef begin_sweep(
        self, uint64_t number, active, activated, node_t max_block, int n_threads, bint is_shared
    ):
        self.sweep.key, self.sweep.is_concurrent = hash_of(self.key, number), n_threads > 1
        self.sweep.active, self.sweep.activated = flags_of(active), flags_of(activated)
        cdef int thread
        cdef bint is_too_small = n_threads > self.n_workspaces or max_block > self.max_block
        if is_too_small or is_shared != self.is_shared:
            self.workspace_memory, self.n_workspaces, self.n_current_replicas = [], 0, 1
            self.max_block, self.is_shared = max(max_block, self.max_block), is_shared
            self.workspaces = <Workspace**> scratch(self.workspace_memory, n_threads, sizeof(void*))
            for thread in range(n_threads):
                self.workspaces[thread] = self.new_workspace(thread > 0 and not is_shared)
            self.n_workspaces = n_threads
        self.n_current_replicas = min(self.n_current_replicas, n_threads)  # the others fall behind
        for thread in range(self.n_workspaces):
            self.workspaces[thread].gain = 0

    cdef update_inner_weights(self, Team* threads):
        if self.are_inner_weights_stale:
            with nogil:
                count_inner_weights(&self.inner_weights, threads)
            self.are_inner_weights_stale, self.n_current_replicas = False, 1

    cdef Workspace* new_workspace(self, bint has_replica) except NULL:
        cdef node_t n_nodes = self.sweep.csr.n_nodes
        memory = self.workspace_memory
        cdef Workspace* workspace = <Workspace*> scratch(memory, 1, sizeof(Workspace))
        workspace.labels, workspace.states = nodes_of(self.labels), self.states
        workspace.queue = <node_t*> scratch(memory, self.max_block, sizeof(node_t))
        workspace.neighbor_labels = <node_t*> scratch(
            memory, <size_t> self.max_degree + CHUNK, sizeof(node_t)
        )
        if self.sweep.preferences:
            workspace.edge_strengths = <double*> scratch(memory, self.max_degree, sizeof(double))
        if self.lists_candidates:
            workspace.candidates = new_candidates(memory, self.max_degree)
        if has_replica:
            workspace.labels = <node_t*> scratch(memory, n_nodes, sizeof(node_t))
            workspace.states = scratch(memory, n_nodes, self.rule.state_size)
        if self.is_shared:
            workspace.tally = new_tally(memory, self.max_degree, n_nodes)
            workspace.label_copy = <node_t*> scratch(memory, self.max_block, sizeof(node_t))
            workspace.state_copy = scratch(
                memory, n_nodes if n_nodes <= MAX_NODES_WITH_EXACT_SUMS else self.max_block,
                self.rule.state_size,
            )
        return workspace

    cdef int64_t total_gain(self) noexcept:
        cdef int64_t gain = 0
        cdef int thread
        for thread in range(self.n_workspaces):
            gain += self.workspaces[thread].gain
        return gain


def specialize(Mover mover, state_t[::1] type_selector):
    """Give a mover the code and the first states of one rule. Classes cannot be fused."""
    cdef Sweep* sweep = &mover.sweep
    cdef state_t* states = NULL
    cdef size_t size = state_size(&sweep.model, states)
    mover.rule = Rule(
        <sweep_t> sweep_replica[state_t], <sweep_t> sweep_shared[state_t],
        <apply_t> apply_log[state_t], size,
    )
    mover.states = states = <state_t*> scratch(mover.memory, sweep.csr.n_nodes, size)
    cdef const node_t* labels = nodes_of(mover.labels)
    cdef node_t node
    if state_t is HopState:
        for node in range(sweep.csr.n_nodes):
            states[node].strength = sweep.preferences[node]
    elif state_t in community_t:
        with nogil:
            configure(&sweep.model, states)
            for node in range(sweep.csr.n_nodes):
                add_node(&sweep.model, state_at(&sweep.model, states, labels[node]), node, 1)
    if state_t in scored_t:
        mover.lists_candidates = True
    if state_t in nonlinear_t:
        mover.inner_weights = InnerWeights(
            &sweep.csr, &sweep.model, labels, &states.inner, size // sizeof(int64_t)
        )
        sweep.model.total_inner = <double*> scratch(mover.memory, 1, sizeof(double))
        mover.are_inner_weights_stale = True


cdef Py_ssize_t sweep_replica(
    const Sweep* sweep, Workspace* workspace, Block block, Move* log, const state_t* rule
) noexcept nogil:
    return sweep_block(sweep, workspace, block.start, block.stop, log, rule, <Replica*> NULL)


cdef Py_ssize_t sweep_shared(
    const Sweep* sweep, Workspace* workspace, Block block, Move* log, const state_t* rule
) noexcept nogil:
    return sweep_block(sweep, workspace, block.start, block.stop, log, rule, <Overlay*> NULL)


cdef void apply_log(
    const Sweep* sweep, Workspace* workspace, const Move* moves, Py_ssize_t n_moves,
    bint is_shared, const state_t* rule,
) noexcept nogil:
    apply_moves(sweep, workspace, moves, n_moves, is_shared, rule)
