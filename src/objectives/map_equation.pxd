# The two-level map equation (Rosvall and Bergstrom 2008), on the graph of the flows F + F^T.
#
# With f(x) = x ln x, the code length is, but for a constant,
#
#     f(q) + sum over the communities of f(exit + In) - f(exit) - f(enter).
#
# Out and In sum the flows out of and into a community's nodes, exit = Out - inner and
# enter = In - inner. q sums all exits. The node weights are the inner, out- and in-flow, and a
# score is a fall in the code length. All flows add up to half the graph's volume.

from libc.math cimport log
from libc.stdint cimport int64_t

from csr cimport node_t
from logarithms cimport log_upper_bound
from null_model cimport NullModel
from visit cimport FULL_SCORE, Visit


cdef struct MapCommunity:
    int64_t tally
    int64_t weight  # Out
    int64_t inner
    int64_t in_flow


cdef inline void configure(NullModel* model) noexcept nogil:
    model.full_score = FULL_SCORE
    model.weight_scale = FULL_SCORE / model.volume


cdef inline void add_node(
    const NullModel* model, MapCommunity* community, node_t node, int sign
) noexcept nogil:
    cdef const double* flows = model.node_weights + 3 * <size_t> node
    community.inner += sign * <int64_t> (flows[0] * model.weight_scale)
    community.weight += sign * max(<int64_t> (flows[1] * model.weight_scale), 1)
    community.in_flow += sign * max(<int64_t> (flows[2] * model.weight_scale), 1)


cdef inline double x_log_x(double x) noexcept nogil:
    return x * log(x) if x > 0 else 0


cdef inline double max_rise(double before, double after) noexcept nogil:
    """A bound on f(after) - f(before), which is their difference times 1 plus the mean logarithm.

    That mean is at most 1 - ln 2 below the logarithm of the midpoint.
    """
    cdef double change = after - before
    return change * (1 + log_upper_bound(max(before + after, 0.0) / 2)) - 0.367 * min(change, 0.0)


cdef inline double score(
    const Visit* visit, const MapCommunity* community, double weight, double to_beat
) noexcept nogil:
    cdef const NullModel* model = visit.model
    cdef const double* node = model.node_weights + 3 * <size_t> visit.node
    cdef double to_flow = model.volume / FULL_SCORE, added = weight + node[0]
    cdef double exit = max(community.weight - community.inner, 0) * to_flow
    cdef double enter = max(community.in_flow - community.inner, 0) * to_flow
    cdef double usage = exit + community.in_flow * to_flow
    cdef double new_exit = exit + node[1] - added, new_enter = enter + node[2] - added
    cdef double new_usage = usage + node[1] + node[2] - added
    cdef double exits = model.volume / 2 - model.total_inner[0] + visit.weight_left  # if alone

    cdef double bound = (
        max_rise(exit, new_exit) + max_rise(enter, new_enter) + max_rise(new_usage, usage)
        + max_rise(exits - weight, exits)
    )
    if bound <= to_beat:
        return bound
    cdef double exit_term = x_log_x(new_exit) - x_log_x(exit), enter_term = exit_term
    if enter != exit or new_enter != new_exit:
        enter_term = x_log_x(new_enter) - x_log_x(enter)
    cdef double index_term = x_log_x(exits) - x_log_x(exits - weight) if weight else 0.0
    return exit_term + enter_term + (x_log_x(usage) - x_log_x(new_usage)) + index_term
