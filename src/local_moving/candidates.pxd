# The best community for one node, under an objective that scores each (`scored_t`).
#
# Such a score costs more than a penalty, so the distinct communities around the node are listed
# first. Only those to which its edges weigh more than 0 in all are candidates.
#
# With noise from a Gumbel distribution of scale T, the highest score is a draw with probability
# proportional to exp(score / T). That makes the visit a heat-bath step.

from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memset

from best_label cimport NEW_LABEL, state_at, tie_break_hash
from csr cimport node_t
from objective cimport community_size, copy_without_node, score, scored_t
from overlay cimport entry, view_t
from rng cimport hash_of
from runtime cimport scratch
from visit cimport NOISE_SIZE, Visit

cdef extern from *:
    const double TIE "1e-9"  # scores within this share of the node's weight are equal


cdef struct Candidate:
    node_t label
    int64_t tally


cdef struct Candidates:
    Candidate* others  # room for one for each neighbor, and a spare one
    Py_ssize_t n_others
    int64_t own_tally


cdef inline Candidates new_candidates(list memory, Py_ssize_t max_degree) except *:
    return Candidates(<Candidate*> scratch(memory, max_degree, sizeof(Candidate)), 0, 0)


cdef inline void add_candidate(
    const Visit* visit, Candidates* candidates, node_t label, int64_t tally
) noexcept nogil:
    """List a label if it is another's and its tally is positive, without a branch."""
    candidates.others[candidates.n_others] = Candidate(label, tally)
    candidates.n_others += (tally > 0) & (label != visit.own_label)


cdef inline Candidates take_candidates(
    const Visit* visit, scored_t* states, Candidates candidates
) noexcept nogil:
    """List the candidates from the tally, and clear that."""
    cdef scored_t* state = state_at(visit.model, states, visit.own_label)
    cdef Py_ssize_t i
    candidates.own_tally = state.tally
    for i in range(visit.n_neighbors):
        state = state_at(visit.model, states, visit.neighbor_labels[i])
        add_candidate(visit, &candidates, visit.neighbor_labels[i], state.tally)
        state.tally = 0
    return candidates


cdef inline double noise_of(const Visit* visit, node_t label) noexcept nogil:
    return visit.noise[hash_of(visit.salt, label) % NOISE_SIZE] if visit.noise else 0.0


cdef inline node_t best_candidate(
    Visit* visit, Candidates candidates, const view_t* states, const scored_t* rule
) noexcept nogil:
    """The best label, or the node's own unless that is clearly beaten."""
    cdef size_t size = community_size(visit.model, rule)
    cdef double per_tally = 1 / visit.unit, tie = TIE * visit.model.full_score * per_tally
    cdef scored_t spare
    cdef const scored_t* community = <const scored_t*> entry(states, visit.own_label, size)
    visit.weight_left = visit.weight_joined = candidates.own_tally * per_tally
    copy_without_node(visit, community, visit.weight_left, &spare)
    cdef bint has_company = spare.weight > 0
    cdef double staying = score(visit, &spare, visit.weight_left, -INFINITY)
    staying += noise_of(visit, visit.own_label)

    cdef node_t label, best_label = visit.own_label
    cdef double value, noise, weight, best = staying
    cdef uint32_t best_hash = 0xFFFFFFFFU  # the node's own label wins a tie
    cdef Py_ssize_t i
    for i in range(candidates.n_others):
        label, weight = candidates.others[i].label, candidates.others[i].tally * per_tally
        community, noise = <const scored_t*> entry(states, label, size), noise_of(visit, label)
        value = score(visit, community, weight, best - tie - noise) + noise
        if value > best - tie and (value > best + tie or tie_break_hash(visit, label) > best_hash):
            best, best_label, best_hash = value, label, tie_break_hash(visit, label)
            visit.weight_joined = weight

    if visit.may_leave and has_company:
        memset(&spare, 0, size)
        value = score(visit, &spare, 0, best)
        if value > best + tie:
            best, best_label, visit.weight_joined = value, NEW_LABEL, 0
    visit.gain = (best - staying) * visit.unit
    return best_label
