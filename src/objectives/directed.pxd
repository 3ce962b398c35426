# Directed modularity (Leicht and Newman 2008), on the graph A + A^T.
#
# Node v scores community c by w(v, c) - resolution * (out_v * In_c + in_v * Out_c) / m, where Out_c
# and In_c sum the out- and in-degrees in c without v. Those degrees are the node weights. Barber's
# bipartite modularity is the case in which every edge points from one side to the other.

from libc.stdint cimport int64_t

from csr cimport node_t
from null_model cimport NullModel
from visit cimport FULL_SCORE, Visit


cdef struct DirectedCommunity:
    int64_t tally
    int64_t weight     # resolution * Out_c / m, as a score
    int64_t in_weight  # the same of In_c


cdef inline void configure(NullModel* model) noexcept nogil:
    model.full_score = FULL_SCORE / max(model.resolution, 1.0)  # so that no penalty overflows
    if model.volume:
        model.weight_scale = model.full_score * model.resolution / (model.volume / 2)


cdef inline void add_node(
    const NullModel* model, DirectedCommunity* community, node_t node, int sign
) noexcept nogil:
    cdef const double* degrees = model.node_weights + 2 * <size_t> node
    community.weight += sign * max(<int64_t> (degrees[0] * model.weight_scale), 1)
    community.in_weight += sign * <int64_t> (degrees[1] * model.weight_scale)


cdef inline void set_factors(const NullModel* model, Visit* visit) noexcept nogil:
    """The shares of the node's weight that enter it and leave it."""
    cdef const double* degrees = model.node_weights + 2 * <size_t> visit.node
    visit.factors[0] = degrees[1] / (degrees[0] + degrees[1])
    visit.factors[1] = 1 - visit.factors[0]


cdef inline int64_t penalty(const Visit* visit, const DirectedCommunity* community) noexcept nogil:
    return <int64_t> (visit.factors[0] * community.weight + visit.factors[1] * community.in_weight)
