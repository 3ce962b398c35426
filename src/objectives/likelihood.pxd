# The likelihood of the LFR model (Prokhorenkova and Tikhonov 2019), with the prior on partitions of
# Zhang and Peixoto (2020). At a fixed mixing mu, a community adds
#
#     m_c * ln(1 + a / K_c) + ln n_c! - price,    where a = 2m * (1 - mu) / mu.
#
# It has inner weight m_c, summed degree K_c and n_c original nodes, and those three are the node
# weights. A weight of 1 counts as one edge.

from libc.math cimport log
from libc.stdint cimport int64_t

from csr cimport node_t
from logarithms cimport log_upper_bound
from null_model cimport NullModel
from visit cimport FULL_SCORE, Visit


cdef struct Parameters:
    double a, price, log_n
    double log_factorials[1]  # and so on, up to the number of original nodes


cdef struct LikelihoodCommunity:
    int64_t tally
    int64_t weight  # n_c
    int64_t inner   # m_c
    int64_t degree  # K_c


cdef inline void configure(NullModel* model) noexcept nogil:
    model.full_score = FULL_SCORE
    model.weight_scale = FULL_SCORE / model.volume


cdef inline void add_node(
    const NullModel* model, LikelihoodCommunity* community, node_t node, int sign
) noexcept nogil:
    cdef const double* weights = model.node_weights + 3 * <size_t> node
    community.inner += sign * <int64_t> (weights[0] * model.weight_scale)
    community.degree += sign * max(<int64_t> (weights[1] * model.weight_scale), 1)
    community.weight += sign * <int64_t> weights[2]


cdef inline void set_factors(const NullModel* model, Visit* visit) noexcept nogil:
    """The slope and the intercept of a bound on any score, as a function of the weight."""
    cdef const Parameters* fit = <const Parameters*> model.parameters
    cdef const double* node = model.node_weights + 3 * <size_t> visit.node
    visit.factors[0] = log_upper_bound(1 + fit.a / node[1])
    visit.factors[1] = node[0] * visit.factors[0] + node[2] * fit.log_n


cdef inline double score(
    const Visit* visit, const LikelihoodCommunity* community, double weight, double to_beat
) noexcept nogil:
    cdef double bound = visit.factors[0] * weight + visit.factors[1]
    if bound <= to_beat:
        return bound
    cdef const Parameters* fit = <const Parameters*> visit.model.parameters
    cdef const double* log_factorials = <const double*> &fit.log_factorials
    cdef const double* node = visit.model.node_weights + 3 * <size_t> visit.node
    cdef double to_weight = visit.model.volume / FULL_SCORE
    cdef double degree = community.degree * to_weight
    cdef double inner = min(max(community.inner * to_weight, 0.0), degree / 2)
    cdef double prior = (
        log_factorials[community.weight + <int64_t> node[2]] - log_factorials[community.weight]
        - (fit.price if community.weight == 0 else 0.0)
    )
    # The new edges count with ln(1 + odds), and the community's old ones lose -ln(1 - loss).
    cdef double odds = fit.a / (degree + node[1]), loss = odds * node[1] / (degree + fit.a)
    cdef double added = weight + node[0]
    bound = prior + added * log_upper_bound(1 + odds) - inner * loss
    if bound <= to_beat:
        return bound
    return prior + added * log(1 + odds) + (inner * log(max(1 - loss, 1e-300)) if inner else 0.0)
