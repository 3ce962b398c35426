# Modularity (Newman and Girvan 2004), with a resolution.
#
# Node v scores community c by w(v, c) - resolution * k_v * K_c / 2m, where K_c sums the degrees in
# c without v. Divided by k_v, the penalty is the same for every node, so a community stores it as
# is.

from libc.stdint cimport int64_t

from csr cimport node_t
from null_model cimport NullModel
from visit cimport FULL_SCORE, Visit


cdef struct ModularityCommunity:
    int64_t tally
    int64_t weight  # resolution * K_c / 2m, as a score


cdef inline void configure(NullModel* model) noexcept nogil:
    model.full_score = FULL_SCORE / max(model.resolution, 1.0)  # so that no penalty overflows
    if model.volume:
        model.weight_scale = model.full_score * model.resolution / model.volume


cdef inline void add_node(
    const NullModel* model, ModularityCommunity* community, node_t node, int sign
) noexcept nogil:
    community.weight += sign * max(<int64_t> (model.node_weights[node] * model.weight_scale), 1)


cdef inline int64_t penalty(
    const Visit* visit, const ModularityCommunity* community
) noexcept nogil:
    return community.weight
