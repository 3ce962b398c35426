# The sweep over one block: visit each active node, and move it to its best label.
#
# This is compiled once for each rule (`state_t`) and each way of seeing the state (`view_t`), so a
# visit makes no indirect call. An argument named `rule` only selects the type.

from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memchr, memset

cimport hop_attenuation
cimport majority
from atomics cimport fetch_add, load_flag_relaxed, store_flag_relaxed
from best_label cimport (
    NEW_LABEL, can_skip_tally, set_tie_break, state_at, state_size, state_t, take_best_label,
    tally_neighbors,
)
from candidates cimport Candidates, best_candidate, take_candidates
from csr cimport Csr, loop_of, node_t, prefetch, prefetch_row, row_length
from hop_attenuation cimport HopState
from majority cimport NeighborCount, NeighborWeight
from null_model cimport NullModel
from objective cimport add_member, community_t, nonlinear_t, prepare_scores, scored_t
from overlay cimport Overlay, Replica, entry, is_in_range, open_view, view_t
from rng cimport hash_of, uniform_below
from sparse_tally cimport SparseTally, best_label_sparsely, candidates_sparsely
from visit cimport Visit

cdef extern from *:
    const double FULL_GAIN "68719476736.0"  # 2 ** 36, for a gain of all the graph's weight

cdef enum:
    PREFETCH_DISTANCE = 4  # in visits
    SPARSE_RATIO = 32      # a block is searched for active nodes if at most 1 in so many is one
    # On a graph of up to so many nodes, a block sees its moves in all communities' sums. Sub-rounds
    # there mean a dense graph, where all its nodes would otherwise rush to the lightest community.
    MAX_NODES_WITH_EXACT_SUMS = 1 << 13


cdef struct MovedWeights:  # of a node's edges to its old community, and to its new one
    float left, joined


cdef union MoveDetail:
    double strength       # under hop attenuation
    MovedWeights shares   # under a `nonlinear_t`, as shares of the node's degree


cdef struct Move:
    node_t node
    node_t label
    MoveDetail detail


cdef struct Sweep:  # what all threads share
    Csr csr
    const node_t* order  # of the visits within each block
    uint8_t* active
    uint8_t* activated   # where moves flag the nodes to visit next; NULL to flag none
    bint is_concurrent
    uint64_t key         # of this sweep's random choices
    bint is_seeded
    # Under hop attenuation.
    const double* preferences
    double attenuation
    # Under an objective.
    NullModel model
    bint may_leave
    const double* noise       # NULL unless the sweeps are a heat bath
    const uint8_t* is_fixed   # NULL if no node is
    const double* node_sizes  # NULL without a largest size, which needs sweeps in place
    double* community_sizes
    double max_size


cdef struct Workspace:  # one thread's
    node_t* labels  # the shared ones, or the thread's replica
    void* states    # likewise; a `state_t` for each label
    node_t* queue
    node_t* neighbor_labels
    double* edge_strengths  # under hop attenuation only
    Candidates candidates   # under a `scored_t` only
    int64_t majority_hits   # see `can_skip_tally`
    int64_t gain            # in the objective, from this thread's moves
    # Only where the state is shared.
    node_t* label_copy
    void* state_copy
    SparseTally tally


cdef inline Py_ssize_t sweep_block(
    const Sweep* sweep, Workspace* workspace, node_t start, node_t stop, Move* log,
    const state_t* rule, const view_t* view,
) noexcept nogil:
    """Return the number of moves. With a `log`, they are written there and then undone."""
    cdef const Csr* csr = &sweep.csr
    cdef node_t* queue = workspace.queue
    cdef Py_ssize_t i, n_moves = 0, n_active = queue_active(sweep, start, stop, queue)
    if n_active == 0:
        return 0
    cdef view_t labels, states
    cdef node_t first = start, last = stop
    if state_t in community_t:
        if log == NULL or csr.n_nodes <= MAX_NODES_WITH_EXACT_SUMS:
            first, last = 0, csr.n_nodes
    open_view(&labels, workspace.labels, workspace.label_copy, start, stop, sizeof(node_t))
    open_view(
        &states, workspace.states, workspace.state_copy, first, last, state_size(&sweep.model, rule)
    )

    cdef Move move
    for i in range(n_active):
        if i + 2 * PREFETCH_DISTANCE < n_active:
            prefetch(csr.offsets + queue[i + 2 * PREFETCH_DISTANCE])
            prefetch(csr.degrees + queue[i + 2 * PREFETCH_DISTANCE])
            prefetch_row(csr, queue[i + PREFETCH_DISTANCE])
        move.node = queue[i]
        sweep.active[move.node] = False
        if not find_move(sweep, workspace, &labels, &states, &move, log != NULL, rule):
            continue
        if sweep.activated:
            activate_neighbors(sweep, workspace.neighbor_labels, &move)
        make_and_invert(sweep, &labels, &states, &move, rule)
        if log:
            log[n_moves] = move
            if sweep.activated:  # it may have followed a neighbor that moves in another block
                store_flag_relaxed(&sweep.activated[move.node], True)
        n_moves += 1
    if log:  # undoing a move turns its entry back into that move
        for i in range(n_moves):
            make_and_invert(sweep, &labels, &states, &log[i], rule)
    return n_moves


cdef inline Py_ssize_t queue_active(
    const Sweep* sweep, node_t start, node_t stop, node_t* queue
) noexcept nogil:
    """Queue a block's active nodes in the order of visits or, if they are few, by position."""
    cdef const uint8_t* active = sweep.active
    cdef const node_t* order = sweep.order
    cdef const uint8_t* found = active + start
    cdef Py_ssize_t i, n_active
    for n_active in range((stop - start) // SPARSE_RATIO + 1):
        found = <const uint8_t*> memchr(found, True, active + stop - found)
        if found == NULL:
            return n_active
        queue[n_active] = <node_t> (found - active)
        found += 1
    n_active = 0
    for i in range(start, stop):
        queue[n_active] = order[i]
        n_active += active[order[i]]
    return n_active


cdef inline bint find_move(
    const Sweep* sweep, Workspace* workspace, const view_t* labels, const view_t* states,
    Move* move, bint is_logged, const state_t* rule,
) noexcept nogil:
    """Fill in a node's best move, or return False if it stays."""
    cdef const Csr* csr = &sweep.csr
    cdef node_t node = move.node
    cdef Visit visit
    if not begin_visit(sweep, workspace, states, node, &visit, rule):
        return False
    move.label = choose_label(sweep, workspace, labels, states, &visit, rule)
    if move.label == visit.own_label:
        return False

    if state_t is HopState:
        move.detail.strength = hop_attenuation.strength_after_move(
            states, &visit, move.label, sweep.preferences, sweep.attenuation
        )
    elif state_t in community_t:
        if move.label == NEW_LABEL:
            move.label = find_empty(sweep, states, hash_of(visit.salt, node), rule)
        if state_t in nonlinear_t:
            move.detail.shares = MovedWeights(
                visit.weight_left / csr.degrees[node], visit.weight_joined / csr.degrees[node]
            )
            if not is_logged:
                sweep.model.total_inner[0] += visit.weight_joined - visit.weight_left
        # The cap is far above any threshold of gain, and lets 2 ** 31 moves add up without
        # overflow.
        workspace.gain += <int64_t> (
            min(2.0 * visit.gain / (visit.unit * csr.volume), 1 / 32.0) * FULL_GAIN
        )
    return True


cdef inline node_t choose_label(
    const Sweep* sweep, Workspace* workspace, const view_t* labels, const view_t* states,
    Visit* visit, const state_t* rule,
) noexcept nogil:
    cdef state_t* own_states = <state_t*> workspace.states
    cdef Candidates candidates = workspace.candidates
    if view_t is Overlay:
        if state_t in scored_t:
            candidates = candidates_sparsely(visit, workspace.tally, labels, candidates)
            return best_candidate(visit, candidates, states, rule)
        else:
            return best_label_sparsely(visit, &workspace.tally, labels, states, rule)
    else:
        if state_t not in scored_t:
            if can_skip_tally(visit, &workspace.majority_hits):
                return visit.own_label
        tally_neighbors(visit, own_states)
        if state_t in community_t:
            if sweep.node_sizes:
                exclude_full_communities(sweep, visit, own_states)
        if state_t in scored_t:
            candidates = take_candidates(visit, own_states, candidates)
            return best_candidate(visit, candidates, states, rule)
        else:
            return take_best_label(visit, own_states)


cdef inline bint begin_visit(
    const Sweep* sweep, const Workspace* workspace, const view_t* states, node_t node,
    Visit* visit, const state_t* rule,
) noexcept nogil:
    """Fill in the visit, or return False if the node cannot move."""
    cdef const Csr* csr = &sweep.csr
    visit.total_weight = visit.n_neighbors = row_length(csr, node)
    if visit.n_neighbors == 0:
        return False
    visit.node, visit.own_label = node, workspace.labels[node]
    visit.neighbors, visit.weights = csr.neighbors + csr.offsets[node], NULL
    if state_t is not NeighborCount:
        if csr.weights:
            visit.weights = csr.weights + csr.offsets[node]
            visit.total_weight = csr.degrees[node] - 2 * loop_of(csr, node)
    visit.labels, visit.neighbor_labels = workspace.labels, workspace.neighbor_labels
    visit.model, visit.stay_score, visit.may_leave = &sweep.model, 0, False
    set_tie_break(visit, sweep.is_seeded, hash_of(sweep.key, node))
    if state_t is NeighborCount or state_t is NeighborWeight:
        majority.prepare_scores(csr, visit)
    elif state_t is HopState:
        if not hop_attenuation.prepare_scores(
            states, visit, loop_of(csr, node), workspace.edge_strengths
        ):
            return False
    else:
        if sweep.is_fixed and sweep.is_fixed[node]:
            return False
        if state_t in scored_t:
            if csr.degrees[node] == 0:  # its positive and negative arcs cancel
                return False
        visit.may_leave, visit.noise = sweep.may_leave, sweep.noise
        prepare_scores(
            &sweep.model, visit, csr.degrees[node],
            <const state_t*> entry(states, visit.own_label, state_size(&sweep.model, rule)),
        )
    return True


cdef inline void exclude_full_communities(
    const Sweep* sweep, Visit* visit, state_t* states
) noexcept nogil:
    """Take the communities that have no room for the node out of its tally."""
    cdef double max_before = sweep.max_size - sweep.node_sizes[visit.node]
    cdef Py_ssize_t i
    cdef node_t label
    for i in range(visit.n_neighbors):
        label = visit.neighbor_labels[i]
        if label != visit.own_label and sweep.community_sizes[label] > max_before:
            state_at(visit.model, states, label).tally = 0
            visit.neighbor_labels[i] = visit.own_label


cdef inline node_t find_empty(
    const Sweep* sweep, const view_t* states, uint64_t key, const community_t* rule
) noexcept nogil:
    """Draw labels until one is empty. Some label is, since a node that leaves has company.

    Two nodes of a sub-round may draw the same one. A later sweep can part them, as after any clash.
    """
    cdef uint64_t attempt = 0
    cdef size_t size = state_size(&sweep.model, rule)
    cdef node_t label
    while True:
        label = uniform_below(hash_of(key, attempt), sweep.csr.n_nodes)
        if (<const community_t*> entry(states, label, size)).weight == 0:
            return label
        attempt += 1


cdef inline void activate_neighbors(
    const Sweep* sweep, const node_t* neighbor_labels, const Move* move
) noexcept nogil:
    """Flag the neighbors outside the node's new label; those inside only gained support.

    Across a negative edge it is the other way round, so on a signed graph all are flagged.
    """
    cdef const node_t* neighbors = sweep.csr.neighbors + sweep.csr.offsets[move.node]
    cdef uint8_t* activated = sweep.activated
    cdef node_t i, n_neighbors = row_length(&sweep.csr, move.node)
    cdef node_t label = NEW_LABEL if sweep.model.is_signed else move.label
    if not sweep.is_concurrent:
        for i in range(n_neighbors):
            activated[neighbors[i]] |= neighbor_labels[i] != label
        return
    # Only a flag that changes is written, so that threads seldom take cache lines from each other.
    # The other stores go to `ignored`, which needs no branch.
    cdef uint8_t ignored
    cdef size_t distance, is_new
    for i in range(n_neighbors):
        is_new = (neighbor_labels[i] != label) > load_flag_relaxed(&activated[neighbors[i]])
        distance = <size_t> &activated[neighbors[i]] - <size_t> &ignored
        store_flag_relaxed(<uint8_t*> (<size_t> &ignored + (distance & -is_new)), True)


cdef inline void make_and_invert(
    const Sweep* sweep, const view_t* labels, const view_t* states, Move* move,
    const state_t* rule,
) noexcept nogil:
    """Make a move within the views' ranges, and turn it into the move that undoes it."""
    cdef node_t* label = <node_t*> entry(labels, move.node, sizeof(node_t))
    cdef node_t node = move.node, old_label = label[0], new_label = move.label
    cdef size_t size = state_size(&sweep.model, rule)
    cdef state_t* state
    label[0], move.label = new_label, old_label
    if state_t is HopState:
        state = <state_t*> entry(states, node, size)
        state.strength, move.detail.strength = move.detail.strength, state.strength
    elif state_t in community_t:
        if is_in_range(states, new_label):
            add_mover(sweep, <state_t*> entry(states, new_label, size), move, 1)
        if is_in_range(states, old_label):
            add_mover(sweep, <state_t*> entry(states, old_label, size), move, -1)
        if state_t in nonlinear_t:
            move.detail.shares = MovedWeights(move.detail.shares.joined, move.detail.shares.left)
        if sweep.node_sizes:
            sweep.community_sizes[new_label] += sweep.node_sizes[node]
            sweep.community_sizes[old_label] -= sweep.node_sizes[node]


cdef inline void add_mover(
    const Sweep* sweep, community_t* community, const Move* move, int sign
) noexcept nogil:
    """Add a moving node to the community that it joins or, with sign -1, take it from its own."""
    cdef double weight = 0
    if community_t in nonlinear_t:
        weight = move.detail.shares.joined if sign > 0 else move.detail.shares.left
        weight *= sweep.csr.degrees[move.node]
    add_member(&sweep.model, community, move.node, weight, sign)


cdef inline void apply_moves(
    const Sweep* sweep, const Workspace* workspace, const Move* moves, Py_ssize_t n_moves,
    bint is_shared, const state_t* rule,
) noexcept nogil:
    """Make logged moves for good. If the state `is_shared`, other threads do so at once."""
    cdef Replica labels = Replica(<size_t> workspace.labels, 0, sweep.csr.n_nodes)
    cdef Replica states = Replica(<size_t> workspace.states, 0, sweep.csr.n_nodes)
    cdef Py_ssize_t i
    cdef Move move
    if state_t in community_t:
        if is_shared:
            apply_atomically(sweep, workspace.labels, <state_t*> workspace.states, moves, n_moves)
            return
    for i in range(n_moves):
        move = moves[i]
        make_and_invert(sweep, &labels, &states, &move, rule)


cdef inline void apply_atomically(
    const Sweep* sweep, node_t* labels, community_t* communities, const Move* moves,
    Py_ssize_t n_moves,
) noexcept nogil:
    cdef const NullModel* model = &sweep.model
    cdef const Move* move
    cdef Py_ssize_t i
    for i in range(n_moves):  # an atomic operation would wait out each cache miss
        prefetch(state_at(model, communities, moves[i].label))
        prefetch(state_at(model, communities, labels[moves[i].node]))
    for i in range(n_moves):
        move = &moves[i]
        add_atomically(sweep, state_at(model, communities, labels[move.node]), move, -1)
        add_atomically(sweep, state_at(model, communities, move.label), move, 1)
        labels[move.node] = move.label


cdef inline void add_atomically(
    const Sweep* sweep, community_t* community, const Move* move, int sign
) noexcept nogil:
    cdef community_t change
    cdef size_t field, size = state_size(&sweep.model, community)
    memset(&change, 0, size)
    add_mover(sweep, &change, move, sign)
    for field in range(size // sizeof(int64_t)):
        if (<int64_t*> &change)[field]:
            fetch_add(<int64_t*> community + field, (<int64_t*> &change)[field])
