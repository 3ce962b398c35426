# The objectives, as fused types.
#
# Each has a header with a struct and a few inline functions. The struct is a community's state. It
# begins with these fields:
#
#   tally    the weight from the visited node, as a score; 0 between visits. It lies beside the
#            sums, so that one cache line serves both.
#   weight   a sum over the members, which is 0 only if there are none.
#
# Every field is an int64, so moves commute, can be undone exactly, and can be added atomically.
# `configure` chooses the fixed-point scales, and `add_node` adds a node's weights to the sums.
#
# There are two ways to score a community.
#
# `penalized_t`, the quicker: the tally less a `penalty` between 0 and 2 * FULL_SCORE, on a graph
# without negative edges. `set_factors` may leave two numbers about the visited node for that.
#
# `scored_t`: any `score` for joining it, in the units of the weights, given the weight of the edges
# to it. A score that is at most `to_beat` need not be exact. Those that are also `nonlinear_t` have
# a field `inner` for the weight inside, which begins as the first node weight.
#
# Kernels are compiled once for each struct, so the tests on types below cost nothing at run time.

from libc.stdint cimport int64_t
from libc.string cimport memcpy

cimport cpm
cimport directed
cimport likelihood
cimport map_equation
cimport modularity
cimport product
from cpm cimport CpmCommunity
from csr cimport node_t
from directed cimport DirectedCommunity
from likelihood cimport LikelihoodCommunity
from map_equation cimport MapCommunity
from modularity cimport ModularityCommunity
from null_model cimport NullModel
from product cimport ProductCommunity
from visit cimport Visit

ctypedef fused penalized_t:
    ModularityCommunity
    CpmCommunity
    DirectedCommunity

ctypedef fused nonlinear_t:
    LikelihoodCommunity
    MapCommunity

ctypedef fused scored_t:
    ProductCommunity
    nonlinear_t

ctypedef fused community_t:
    penalized_t
    scored_t


cdef inline size_t community_size(const NullModel* model, const community_t* rule) noexcept nogil:
    """The distance between two communities in an array. `rule` only gives a type."""
    if community_t is ProductCommunity:
        return product.community_size(model)
    else:
        return sizeof(community_t)


cdef inline void configure(NullModel* model, const community_t* rule) noexcept nogil:
    if community_t is ModularityCommunity:
        modularity.configure(model)
    elif community_t is CpmCommunity:
        cpm.configure(model)
    elif community_t is DirectedCommunity:
        directed.configure(model)
    elif community_t is ProductCommunity:
        product.configure(model)
    elif community_t is LikelihoodCommunity:
        likelihood.configure(model)
    elif community_t is MapCommunity:
        map_equation.configure(model)


cdef inline void add_node(
    const NullModel* model, community_t* community, node_t node, int sign
) noexcept nogil:
    """Add a node's weights to a community's sums or, with sign -1, remove them."""
    if community_t is ModularityCommunity:
        modularity.add_node(model, community, node, sign)
    elif community_t is CpmCommunity:
        cpm.add_node(model, community, node, sign)
    elif community_t is DirectedCommunity:
        directed.add_node(model, community, node, sign)
    elif community_t is ProductCommunity:
        product.add_node(model, community, node, sign)
    elif community_t is LikelihoodCommunity:
        likelihood.add_node(model, community, node, sign)
    elif community_t is MapCommunity:
        map_equation.add_node(model, community, node, sign)


cdef inline void add_member(
    const NullModel* model, community_t* community, node_t node, double weight, int sign
) noexcept nogil:
    """Like `add_node`, given also the weight of the node's edges to the other members."""
    add_node(model, community, node, sign)
    if community_t in nonlinear_t:
        community.inner += sign * <int64_t> (weight * model.weight_scale)


cdef inline void copy_without_node(
    const Visit* visit, const community_t* own, double weight, community_t* others
) noexcept nogil:
    memcpy(others, own, community_size(visit.model, own))
    add_member(visit.model, others, visit.node, weight, -1)


cdef inline int64_t penalty(const Visit* visit, const penalized_t* community) noexcept nogil:
    """The weight that the null model expects from the visited node to a community, as a score."""
    if penalized_t is ModularityCommunity:
        return modularity.penalty(visit, community)
    elif penalized_t is CpmCommunity:
        return cpm.penalty(visit, community)
    elif penalized_t is DirectedCommunity:
        return directed.penalty(visit, community)


cdef inline double score(
    const Visit* visit, const scored_t* community, double weight, double to_beat
) noexcept nogil:
    """What the objective gains if the visited node joins a community that does not have it."""
    if scored_t is ProductCommunity:
        return product.score(visit, community, weight)
    elif scored_t is LikelihoodCommunity:
        return likelihood.score(visit, community, weight, to_beat)
    elif scored_t is MapCommunity:
        return map_equation.score(visit, community, weight, to_beat)


cdef inline void prepare_scores(
    const NullModel* model, Visit* visit, double degree, const community_t* own
) noexcept nogil:
    """Fill in how a visit scores communities. The node pays no penalty for itself in `own`."""
    cdef community_t others
    visit.model, visit.unit = model, model.full_score / degree
    if community_t is CpmCommunity:
        cpm.set_factors(model, visit)
    elif community_t is DirectedCommunity:
        directed.set_factors(model, visit)
    elif community_t is LikelihoodCommunity:
        likelihood.set_factors(model, visit)
    if community_t in penalized_t:
        copy_without_node(visit, own, 0, &others)
        visit.stay_score = -penalty(visit, &others)
