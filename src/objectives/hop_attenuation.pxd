# Label propagation with hop attenuation and node preference (Leung, Hui, Lio and Crowcroft 2009).
#
# Node v scores label l by the sum of s_u * f_u * w_uv over its neighbors u with that label. The
# hop score s_u falls each time that the label is passed on, and f_u is the fixed preference for u.

from libc.stdint cimport int64_t

from csr cimport node_t, value_if
from overlay cimport entry, view_t
from visit cimport FULL_SCORE, Visit


cdef struct HopState:
    int64_t tally    # of the label with this number
    double strength  # s * f of the node with this number, so that an arc costs one load


cdef inline double strength_of(const view_t* states, node_t node) noexcept nogil:
    return (<HopState*> entry(states, node, sizeof(HopState))).strength


cdef inline bint prepare_scores(
    const view_t* states, Visit* visit, double loop, double* edge_strengths
) noexcept nogil:
    """Weigh the visit's edges by their strengths. Return False if the self-loop outweighs them."""
    cdef double strength, total = 0, own_strength = 2 * loop * strength_of(states, visit.node)
    cdef Py_ssize_t i
    for i in range(visit.n_neighbors):
        strength = strength_of(states, visit.neighbors[i])
        if visit.weights:
            strength *= visit.weights[i]
        edge_strengths[i] = strength
        total += strength
    if total <= own_strength:
        return False
    visit.weights, visit.total_weight = edge_strengths, total
    visit.unit = FULL_SCORE / (total + own_strength)
    visit.stay_score = <int64_t> (own_strength * visit.unit)
    return True


cdef inline double strength_after_move(
    const view_t* states, const Visit* visit, node_t label, const double* preferences,
    double attenuation,
) noexcept nogil:
    """The node takes the best hop score among the label's neighbors, less the attenuation."""
    cdef double score, best = 0
    cdef Py_ssize_t i
    for i in range(visit.n_neighbors):
        score = strength_of(states, visit.neighbors[i]) / preferences[visit.neighbors[i]]
        best = max(best, value_if(score, visit.neighbor_labels[i] == label))
    best -= attenuation
    return best * preferences[visit.node] if best > 1e-9 else 0  # rounding may leave a trace
