# Random walks from a panel of 32 nodes of one component, at once.
#
# With transition matrix P and stationary distribution pi, the walks of t steps from i and j have
# the inner product sum_k P^t(i, k) P^t(j, k) / pi(k). Walks are reversible, so that is
# P^2t(i, j) / pi(j), and one walk of 2t steps gives a whole row of the Gram matrix.
#
# While the walks have reached little of the component, a step pushes probabilities out of the nodes
# reached. Later, a step pulls the ratios to pi into every node, which is quicker for each arc.

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memset

from csr cimport arc_t, node_t
from float_simd cimport FLOAT_WIDTH, FLOAT_ZEROS, floats
from runtime cimport poll_interrupt
from simd cimport vectorized

cdef enum:
    WALKS = 32  # in a panel, so that one node's entries fill a pair of cache lines
    REGISTERS = WALKS // FLOAT_WIDTH
    PUSH_COST = 3  # of an arc, as a multiple of pulling along it
    NODES_PER_SUM = 256  # whose mean is added up in single precision


cdef struct Lanes:
    floats registers[REGISTERS]


# Pointers into a cdcore.algorithms.walktrap.MarkovChain, which must outlive them.
cdef struct MarkovChain:
    const arc_t* offsets
    const node_t* neighbors
    const float* transitions  # the probability of each arc
    const float* stays        # and of each node's self-loop
    const float* stationary   # within each component


cdef struct Walks:
    MarkovChain chain
    node_t start, stop  # the component's nodes
    Lanes* current
    Lanes* next         # between walks, both panels are zero
    node_t* reached     # with one spare place
    uint8_t* is_reached
    node_t n_reached
    int64_t work_done


cdef inline float* lanes_at(const Walks* walks, node_t node) noexcept nogil:
    return <float*> &walks.current[node]


cdef inline void set_zero(Lanes* y) noexcept nogil:
    cdef int i
    for i in range(REGISTERS):
        y.registers[i] = FLOAT_ZEROS


cdef inline void axpy(Lanes* y, float a, const Lanes* x) noexcept nogil:
    """y += a x."""
    cdef int i
    for i in range(REGISTERS):
        y.registers[i] += a * x.registers[i]


cdef inline int64_t spread(
    Walks* walks, const node_t* sources, int n_sources, int64_t n_steps
) except -1 nogil:
    """Start the walks, and push for as long as that is quicker. Return the steps that remain."""
    cdef const arc_t* offsets = walks.chain.offsets
    cdef arc_t n_arcs = 0, max_arcs = (offsets[walks.stop] - offsets[walks.start]) // PUSH_COST
    cdef node_t lane, n_counted = 0
    walks.n_reached = n_sources
    for lane in range(n_sources):
        walks.reached[lane] = sources[lane]
        walks.is_reached[sources[lane]] = True
        lanes_at(walks, sources[lane])[lane] = 1
    while n_steps:
        while n_counted < walks.n_reached:
            n_arcs += offsets[walks.reached[n_counted] + 1] - offsets[walks.reached[n_counted]]
            n_counted += 1
        if n_arcs >= max_arcs:
            break
        push(walks)
        walks.current, walks.next = walks.next, walks.current
        poll_interrupt(&walks.work_done, n_arcs)
        n_steps -= 1
    divide_by_stationary(walks)
    return n_steps


cdef inline vectorized push(Walks* walks) noexcept nogil:
    """Move all probability from `current` to `next`, and list the nodes that it reaches."""
    cdef MarkovChain chain = walks.chain
    cdef Lanes* target = walks.next
    cdef node_t* reached = walks.reached
    cdef uint8_t* is_reached = walks.is_reached
    cdef node_t i, node, neighbor, n_reached = walks.n_reached
    cdef arc_t arc
    cdef Lanes here
    for i in range(walks.n_reached):
        node = reached[i]
        here = walks.current[node]
        set_zero(&walks.current[node])
        axpy(&target[node], chain.stays[node], &here)
        for arc in range(chain.offsets[node], chain.offsets[node + 1]):
            neighbor = chain.neighbors[arc]
            axpy(&target[neighbor], chain.transitions[arc], &here)
            reached[n_reached] = neighbor  # it stays only if it is new, which saves a branch
            n_reached += not is_reached[neighbor]
            is_reached[neighbor] = True
    walks.n_reached = n_reached


cdef inline vectorized divide_by_stationary(Walks* walks) noexcept nogil:
    cdef node_t i, node
    cdef Lanes ratios
    for i in range(walks.n_reached):
        node = walks.reached[i]
        set_zero(&ratios)
        axpy(&ratios, 1 / walks.chain.stationary[node], &walks.current[node])
        walks.current[node] = ratios


cdef inline int finish_densely(Walks* walks, int64_t n_steps) except -1 nogil:
    """Take the remaining steps over the whole component, with the ratios' mean of 1 taken off.

    On a dense graph the ratios all but equal 1, and single precision would keep nothing else. Each
    step also takes off whatever mean the last one's rounding left.
    """
    cdef const arc_t* offsets = walks.chain.offsets
    cdef double means[WALKS]
    cdef Lanes mean, part
    cdef node_t start, stop
    cdef int lane
    for lane in range(WALKS):
        (<float*> &mean)[lane] = 1
    subtract(walks, &mean)
    set_zero(&mean)
    while n_steps:
        memset(means, 0, sizeof(means))
        stop = walks.start
        while stop < walks.stop:
            start, stop = stop, stop + min(NODES_PER_SUM, walks.stop - stop)
            pull(walks, start, stop, &mean, &part)
            for lane in range(WALKS):
                means[lane] += (<float*> &part)[lane]
            poll_interrupt(&walks.work_done, 1 + offsets[stop] - offsets[start])
        for lane in range(WALKS):
            (<float*> &mean)[lane] = <float> means[lane]
        walks.current, walks.next = walks.next, walks.current
        n_steps -= 1
    return 0


cdef inline vectorized subtract(Walks* walks, const Lanes* constants) noexcept nogil:
    cdef node_t node
    for node in range(walks.start, walks.stop):
        axpy(&walks.current[node], -1, constants)


cdef inline vectorized pull(
    Walks* walks, node_t start, node_t stop, const Lanes* old_mean, Lanes* new_mean
) noexcept nogil:
    """Set some rows of `next` to P `current` - `old_mean`, and find their part of its mean."""
    cdef MarkovChain chain = walks.chain
    cdef const Lanes* source = walks.current
    cdef Lanes* target = walks.next
    cdef Lanes row, mean
    cdef node_t node
    cdef arc_t arc
    set_zero(&mean)
    for node in range(start, stop):
        set_zero(&row)
        axpy(&row, -1, old_mean)
        axpy(&row, chain.stays[node], &source[node])
        for arc in range(chain.offsets[node], chain.offsets[node + 1]):
            axpy(&row, chain.transitions[arc], &source[chain.neighbors[arc]])
        target[node] = row
        axpy(&mean, chain.stationary[node], &row)
    new_mean[0] = mean


cdef inline void reset(Walks* walks, bint is_dense) noexcept nogil:
    """Zero whatever the walks have written."""
    cdef node_t i
    for i in range(walks.n_reached):
        walks.is_reached[walks.reached[i]] = False
        set_zero(&walks.current[walks.reached[i]])
    if is_dense:
        memset(walks.current + walks.start, 0, (walks.stop - walks.start) * sizeof(Lanes))
        memset(walks.next + walks.start, 0, (walks.stop - walks.start) * sizeof(Lanes))
