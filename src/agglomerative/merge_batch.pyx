"""One batch of merges: communities join their best eligible neighbors, as in Borůvka's algorithm.

The best neighbors are found in parallel, in O(m) time. The merges are then made in descending
order of gain, each only if it is still eligible at the sizes that earlier ones have left.
"""

from libc.stdint cimport uint8_t, uint64_t

from csr cimport Csr, arc_t, csr_of, loop_of, node_t, weight_of
from delta_q cimport Scale, expected_between, gain_exceeds, merge_gain, scale_for
from node_ranges cimport count_ranges, range_start
from parallel cimport Team, parallel_for, team_of
from runtime cimport data_of, scratch
from sort_keys cimport node_mask, node_of_key, sort_key

import math

import numpy as np

# The merges that gain least wait for a later batch, when their neighbors have taken shape. Making
# all at once costs up to 0.02 of ARI on sparse LFR graphs.
BATCH_SHARE = 0.7

cdef enum:
    # A community may follow a neighbor that has joined another, but only for so many hops. Along a
    # path of equal gains, one community would otherwise grow until it gains nothing.
    MAX_HOPS = 255


cdef struct Community:
    double degree      # on the `Scale`
    double modularity  # m * Q_c


cdef struct Batch:
    Csr csr
    double null_factor, threshold
    uint64_t mask
    Community* communities
    arc_t* best_arcs
    uint64_t* keys  # (gain, community) of each best arc, or 0 if no pair is eligible


def merge_batch(graph, double threshold, team):
    """Return a label for each node of a graph of communities. Eligibility is as in `cnm.pyx`."""
    cdef Team threads = team_of(team)
    cdef Csr csr = csr_of(graph)
    cdef Scale scale = scale_for(csr.volume, 1)
    keys, labels, memory = np.empty(csr.n_nodes, np.uint64), graph.singletons(), []
    cdef Batch batch = Batch(
        csr, scale.null_factor, threshold, node_mask(csr.n_nodes),
        <Community*> scratch(memory, csr.n_nodes, sizeof(Community)),
        <arc_t*> scratch(memory, csr.n_nodes, sizeof(arc_t)),
        <uint64_t*> data_of(keys, sizeof(uint64_t)),
    )
    cdef node_t node
    cdef double degree, expected
    with nogil:
        for node in range(csr.n_nodes):
            degree = csr.degrees[node] * scale.per_degree
            expected = expected_between(degree, degree, scale.null_factor) / 2
            batch.communities[node] = Community(degree, loop_of(&csr, node) - expected)
        parallel_for(&threads, find_best_arcs, &batch, count_ranges(&csr))
    descending = np.sort(keys[keys > 0])[::-1]
    chosen = descending[:math.ceil(BATCH_SHARE * len(descending))]
    join_in_order(&batch, chosen, labels)
    return labels


cdef inline double gain_of(const Batch* batch, arc_t arc, node_t i, node_t j) noexcept nogil:
    cdef const Community* communities = batch.communities
    return merge_gain(
        weight_of(&batch.csr, arc),
        expected_between(communities[i].degree, communities[j].degree, batch.null_factor),
    )


cdef inline bint is_eligible(const Batch* batch, double gain, node_t i, node_t j) noexcept nogil:
    cdef double weaker = min(batch.communities[i].modularity, batch.communities[j].modularity)
    return gain_exceeds(gain, batch.threshold * weaker)


cdef void find_best_arcs(void* context, Py_ssize_t task, int thread) noexcept nogil:
    cdef Batch batch = (<Batch*> context)[0]
    cdef const Csr* csr = &batch.csr
    cdef node_t node, neighbor
    cdef arc_t arc, best_arc
    cdef uint64_t key, best
    cdef double gain
    for node in range(range_start(csr, task), range_start(csr, task + 1)):
        best, best_arc = 0, 0
        for arc in range(csr.offsets[node], csr.offsets[node + 1]):
            neighbor = csr.neighbors[arc]
            gain = gain_of(&batch, arc, node, neighbor)
            key = sort_key(gain, neighbor, batch.mask)
            key &= 0 - <uint64_t> is_eligible(&batch, gain, node, neighbor)
            best_arc = arc if key > best else best_arc
            best = max(best, key)
        batch.best_arcs[node] = best_arc
        batch.keys[node] = (best | batch.mask) - node if best else 0


cdef join_in_order(Batch* batch, const uint64_t[:] keys, node_t[::1] labels):
    """A community that has absorbed another stays, so no chain of labels is longer than one.

    Only the best arc's weight is known, so a gain is a lower bound.
    """
    cdef Py_ssize_t i
    cdef node_t node, neighbor, target
    cdef arc_t arc
    cdef double gain
    cdef uint8_t[::1] has_grown = np.zeros(labels.shape[0], np.uint8)
    cdef uint8_t[::1] hops = np.zeros(labels.shape[0], np.uint8)
    with nogil:
        for i in range(keys.shape[0]):
            node = node_of_key(keys[i], batch.mask)
            arc = batch.best_arcs[node]
            neighbor = batch.csr.neighbors[arc]
            if has_grown[node] or hops[neighbor] == MAX_HOPS:
                continue
            target = labels[neighbor]
            gain = gain_of(batch, arc, node, target)
            if is_eligible(batch, gain, node, target):
                labels[node], hops[node], has_grown[target] = target, hops[neighbor] + 1, True
                batch.communities[target].degree += batch.communities[node].degree
                batch.communities[target].modularity += batch.communities[node].modularity + gain
