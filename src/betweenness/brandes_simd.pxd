# Brandes's algorithm for a batch of sources at once, one in each SIMD lane, without edge lengths.
#
# The breadth-first searches advance together, level by level. A BFS state is a node with the set of
# lanes whose sources reach it at that level. A DAG arc joins two states on consecutive levels, and
# serves all their common lanes with one short vector operation.
#
# Each state has a vector of values. The forward pass stores sigma, the number of shortest paths.
# Dependency accumulation replaces it with the coefficient (target weight + delta) / sigma, which
# turns the recurrence of `brandes_scalar.pxd` into sums over the DAG arcs (v, w):
#
#     coefficient[v] = target weight[v] / sigma[v] + sum of coefficient[w]
#     betweenness[v, w] += source weight * sigma[v] * coefficient[w], summed over the lanes
#
# A batch costs O(m) times the mean number of states for each node. That is low if the sources are
# close together or the diameter is small; otherwise the batch is abandoned. All values are 0
# between batches.

from libc.stdint cimport int64_t, uint16_t, uint32_t
from libc.string cimport memset

from biconnected_component cimport LANES, Bicomponent, count_arcs
from csr cimport arc_t, node_t
from runtime cimport poll_interrupt
from simd cimport WIDTH, ZEROS, doubles, vectorized

ctypedef uint16_t lanes_t  # a set of lanes, with a bit for each

cdef enum:
    MAX_STATES_PER_NODE = 10  # with more, one source at a time is faster
    STATES_PER_POLL = 1024    # between checks for Ctrl-C
    ALL_LANES = (1 << LANES) - 1
    VECTORS_PER_STATE = LANES // WIDTH

cdef extern from *:
    const double MAX_SIGMA_SUM "1e280"  # above this, the scalar code's wider exponents are needed


cdef struct BfsState:
    arc_t first_dag_arc  # its outgoing DAG arcs end where the next state's begin
    node_t node
    lanes_t lanes


cdef struct BatchDagArc:
    uint32_t head_state
    node_t row_index  # of the arc, in the row of its tail


cdef struct Batch:
    lanes_t* unreached       # for each node, the lanes that have not reached it yet
    uint32_t* latest_state   # for each node
    BfsState* states         # in order of level
    double* values           # `LANES` for each state
    BatchDagArc* dag
    Py_ssize_t state_capacity, dag_capacity, n_nodes, n_states, n_dag_arcs
    double sigma_sum         # over all states and lanes, to detect overflow
    double source_weights[LANES]
    double nibble_masks[16][4]  # the bits of each number below 16, as 0.0 and 1.0


cdef inline bint accumulate_batch(
    Batch* batch, const Bicomponent* graph, const node_t* sources, int n_sources, int64_t* work_done
) except -1 nogil:
    """Add some sources' contributions to betweenness. If abandoned, add none and return False."""
    start_batch(batch, graph, sources, n_sources)
    cdef bint is_complete = forward_pass(batch, graph, n_sources, work_done)
    if is_complete:
        backward_pass(batch, graph, work_done)
    clear_values(batch, work_done)
    return is_complete


cdef inline void start_batch(
    Batch* batch, const Bicomponent* graph, const node_t* sources, int n_sources
) noexcept nogil:
    """Make level 0: a state for each source, with sigma = 1 in its own lane."""
    cdef Py_ssize_t i, lane
    if batch.n_states < batch.n_nodes:  # in a directed graph, the last batch may have reached few
        for i in range(batch.n_states):
            batch.unreached[batch.states[i].node] = ALL_LANES
            batch.latest_state[batch.states[i].node] = 0
    else:
        memset(batch.unreached, 0xFF, batch.n_nodes * sizeof(lanes_t))
        memset(batch.latest_state, 0, batch.n_nodes * sizeof(uint32_t))
    batch.n_nodes = graph.n_nodes
    for lane in range(n_sources):
        batch.states[lane] = BfsState(0, sources[lane], 1 << lane)
        batch.values[lane * LANES + lane] = 1
        batch.source_weights[lane] = graph.source_weights[sources[lane]]
    batch.n_states, batch.n_dag_arcs, batch.sigma_sum = n_sources, 0, 0


cdef inline bint forward_pass(
    Batch* batch, const Bicomponent* graph, int n_sources, int64_t* work_done
) except -1 nogil:
    """Build the states and the DAG, and compute sigma. Returns False to abandon the batch."""
    cdef Py_ssize_t i, start = 0, stop, level_stop, n_reached_by_any = 0, n_reached_by_all = 0
    cdef lanes_t idle_lanes = <lanes_t> (<unsigned int> ALL_LANES << n_sources)
    cdef BfsState* state
    while start < batch.n_states:
        level_stop = batch.n_states
        for i in range(start, level_stop):
            state = &batch.states[i]
            state.lanes &= batch.unreached[state.node]  # drop the lanes that came by a shorter path
            state.first_dag_arc = batch.n_dag_arcs
            n_reached_by_any += batch.unreached[state.node] == ALL_LANES
            batch.unreached[state.node] ^= state.lanes
            n_reached_by_all += batch.unreached[state.node] == idle_lanes
        if n_reached_by_all == graph.n_nodes:
            break
        if level_stop > MAX_STATES_PER_NODE * n_reached_by_any or not next_level_fits(batch, graph):
            return False
        while start < level_stop:
            stop = min(start + STATES_PER_POLL, level_stop)
            expand_states(batch, graph, start, stop, level_stop)
            poll_states(work_done, batch.n_dag_arcs - batch.states[start].first_dag_arc)
            start = stop
    batch.states[batch.n_states].first_dag_arc = batch.n_dag_arcs
    return batch.sigma_sum < MAX_SIGMA_SUM


cdef inline bint next_level_fits(const Batch* batch, const Bicomponent* graph) noexcept nogil:
    return (
        batch.n_states + graph.n_nodes < batch.state_capacity
        and batch.n_dag_arcs + count_arcs(graph) < batch.dag_capacity
    )


cdef inline vectorized expand_states(
    Batch* batch, const Bicomponent* graph, Py_ssize_t start, Py_ssize_t stop, uint32_t level_stop
) noexcept nogil:
    """Add the DAG arcs that leave some states, and add their sigma to the next level's states."""
    cdef const lanes_t* unreached = batch.unreached
    cdef uint32_t* latest_state = batch.latest_state
    cdef BfsState* states = batch.states
    cdef BatchDagArc* dag = batch.dag
    cdef doubles* values = <doubles*> batch.values
    cdef Py_ssize_t i, dag_arc, vector, n_dag_arcs = batch.n_dag_arcs
    cdef uint32_t head, is_new, n_states = batch.n_states
    cdef const node_t* row
    cdef node_t node, neighbor, row_index
    cdef lanes_t lanes
    cdef doubles sigma[VECTORS_PER_STATE]
    cdef doubles sigma_sum = ZEROS
    for i in range(start, stop):
        node, lanes = states[i].node, states[i].lanes
        states[i].first_dag_arc = n_dag_arcs
        row = graph.neighbors + graph.offsets[node]
        for row_index in range(<node_t> (graph.offsets[node + 1] - graph.offsets[node])):
            dag[n_dag_arcs].row_index = row_index  # kept only if a lane reaches a new node
            n_dag_arcs += (unreached[row[row_index]] & lanes) != 0

        for vector in range(VECTORS_PER_STATE):
            sigma[vector] = values[i * VECTORS_PER_STATE + vector] * mask(batch, lanes, vector)[0]
            sigma_sum += sigma[vector]
        for dag_arc in range(states[i].first_dag_arc, n_dag_arcs):
            # Find or create the neighbor's state on the next level. A branch would be mispredicted.
            neighbor = row[dag[dag_arc].row_index]
            is_new = latest_state[neighbor] < level_stop
            head = max(latest_state[neighbor], n_states & -is_new)
            latest_state[neighbor] = dag[dag_arc].head_state = head
            states[n_states].node, states[n_states].lanes = neighbor, 0
            n_states += is_new
            states[head].lanes |= lanes
            for vector in range(VECTORS_PER_STATE):  # lanes that arrived earlier are masked later
                values[<Py_ssize_t> head * VECTORS_PER_STATE + vector] += sigma[vector]
    batch.sigma_sum += horizontal_sum(&sigma_sum)
    batch.n_states, batch.n_dag_arcs = n_states, n_dag_arcs


cdef inline int backward_pass(
    Batch* batch, const Bicomponent* graph, int64_t* work_done
) except -1 nogil:
    cdef Py_ssize_t start, stop = batch.n_states
    while stop:
        start = max(stop - STATES_PER_POLL, 0)
        accumulate_dependencies(batch, graph, start, stop)
        poll_states(work_done, batch.states[stop].first_dag_arc - batch.states[start].first_dag_arc)
        stop = start
    return 0


cdef inline vectorized accumulate_dependencies(
    Batch* batch, const Bicomponent* graph, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    """Turn some states' sigma into coefficients, last first, and add to their arcs' betweenness."""
    cdef const BatchDagArc* dag = batch.dag
    cdef const doubles* source_weights = <const doubles*> batch.source_weights
    cdef doubles* values = <doubles*> batch.values
    cdef Py_ssize_t i, dag_arc, vector
    cdef double* row_betweenness
    cdef const doubles* head_coefficient
    cdef doubles weighted_sigma[VECTORS_PER_STATE]
    cdef doubles coefficient[VECTORS_PER_STATE]
    cdef doubles sigma, active, contribution
    cdef double target_weight
    cdef BfsState state
    for i in reversed(range(start, stop)):
        state = batch.states[i]
        target_weight = graph.target_weights[state.node]
        row_betweenness = graph.betweenness + (graph.offsets[state.node] - graph.offsets[0])
        for vector in range(VECTORS_PER_STATE):
            sigma = values[i * VECTORS_PER_STATE + vector]
            active = mask(batch, state.lanes, vector)[0]
            weighted_sigma[vector] = sigma * active * source_weights[vector]
            coefficient[vector] = target_weight * active / (sigma + (1.0 - active))  # never 0 / 0
        for dag_arc in range(state.first_dag_arc, batch.states[i + 1].first_dag_arc):
            head_coefficient = values + <Py_ssize_t> dag[dag_arc].head_state * VECTORS_PER_STATE
            contribution = weighted_sigma[0] * head_coefficient[0]
            coefficient[0] += head_coefficient[0]
            for vector in range(1, VECTORS_PER_STATE):
                contribution += weighted_sigma[vector] * head_coefficient[vector]
                coefficient[vector] += head_coefficient[vector]
            row_betweenness[dag[dag_arc].row_index] += horizontal_sum(&contribution)
        for vector in range(VECTORS_PER_STATE):
            active = mask(batch, state.lanes, vector)[0]
            values[i * VECTORS_PER_STATE + vector] = coefficient[vector] * active


cdef inline int clear_values(Batch* batch, int64_t* work_done) except -1 nogil:
    cdef Py_ssize_t start, stop = batch.n_states
    while stop:
        start = max(stop - STATES_PER_POLL, 0)
        memset(batch.values + start * LANES, 0, (stop - start) * LANES * sizeof(double))
        poll_states(work_done, 0)
        stop = start
    return 0


cdef inline int poll_states(int64_t* work_done, Py_ssize_t n_dag_arcs) except -1 nogil:
    """Check for Ctrl-C after `STATES_PER_POLL` states with so many DAG arcs."""
    return poll_interrupt(work_done, LANES * (STATES_PER_POLL + n_dag_arcs))


cdef inline const doubles* mask(const Batch* batch, lanes_t lanes, int vector) noexcept nogil:
    """One of a state's vectors, with 1.0 in the given lanes and 0.0 in the others."""
    return <const doubles*> batch.nibble_masks[(lanes >> WIDTH * vector) & 15]


cdef inline double horizontal_sum(const doubles* vector) noexcept nogil:
    cdef const double* lanes = <const double*> vector
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]) if WIDTH == 4 else lanes[0]
