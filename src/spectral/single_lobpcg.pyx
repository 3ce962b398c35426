"""LOBPCG (Knyazev 2001) with one vector and Jacobi's preconditioner, for bisection.

The matrix is M = diag(diagonal) - A + w v v', and M 1 = 0. The search is for the lowest eigenpair
orthogonal to 1. Each iteration applies Rayleigh-Ritz to three vectors: the estimate x, its
preconditioned residual z, and the last step p. That takes O(n + m) time, and 44 n bytes.
"""

from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport int64_t
from libc.string cimport memset

from csr cimport Csr, arc_t, csr_of, doubles_of, node_t, weight_of
from node_ranges cimport count_ranges, range_start
from parallel cimport Team, parallel_for, task_t, team_of
from rng cimport hash_of
from runtime cimport scratch
from small_eigenproblem cimport ORDER, Square, lowest_pair

import numpy as np

cdef double ROUNDING_LEVEL = 1e-13  # the smallest residual asked for, relative to the matrix's norm
cdef double DAMPING = 0.1  # the preconditioner's least pivot, as a share of the eigenvalue


# One node's entries of x and p, and of M times each of the three vectors.
cdef struct Entries:
    double x, p, Mx, Mp, Mz


# Dot products over a range of nodes. r is the residual M x - value x, and 1 is spelled `one`.
cdef struct Sums:
    double xx, xp, pp, xr, pr, pMp, rr, z_one, zv  # from `update_rows`
    double zx, zp, zz, zr, zMp, zMz                # from `multiply_rows`


cdef struct State:
    Csr csr
    const double* diagonal
    const double* rank_one_vector
    double rank_one_weight
    Entries* entries
    float* z  # any direction will do, so its rounding costs no accuracy, and spares the cache
    double z_mean  # which is taken off wherever z is read
    double value
    double pivot_shift
    double step[ORDER]  # the next x, as multiples of x, z and p
    Sums* range_sums
    Sums sums


def lowest_eigenpair(matrix, double tolerance, int max_iterations, team, start=None):
    """Return the eigenvalue, the unit vector, and whether they have converged.

    The scales of the `GraphMatrix` must be 1. A converged residual is at most `tolerance` times the
    eigenvalue, or at the level of rounding. The `start` is by default a fixed hash, and sums are in
    a fixed order, so the result does not depend on the threads.
    """
    cdef Team threads = team_of(team)
    cdef list memory = []
    cdef State state = new_state(matrix, memory)
    cdef bint has_converged
    cdef node_t node
    cdef const double* first_vector = doubles_of(start)
    with nogil:
        start_from(&state, &threads, first_vector)
        has_converged = iterate(&state, &threads, tolerance, max_iterations)
    vector = np.empty(state.csr.n_nodes)
    cdef double* x = doubles_of(vector)
    for node in range(state.csr.n_nodes):
        x[node] = state.entries[node].x
    return state.value, vector, has_converged


cdef State new_state(matrix, list memory) except *:
    cdef State state
    state.csr = csr_of(matrix.graph)
    state.diagonal = doubles_of(matrix.diagonal)
    state.rank_one_vector = doubles_of(matrix.rank_one_vector)
    state.rank_one_weight = matrix.rank_one_weight
    state.entries = <Entries*> scratch(memory, state.csr.n_nodes, sizeof(Entries))
    state.z = <float*> scratch(memory, state.csr.n_nodes, sizeof(float))
    state.range_sums = <Sums*> scratch(memory, count_ranges(&state.csr), sizeof(Sums))
    return state


cdef bint iterate(State* state, Team* team, double tolerance, int max_iterations) except -1 nogil:
    cdef double least_diagonal = INFINITY, norm = 0
    cdef node_t node
    for node in range(state.csr.n_nodes):
        least_diagonal = min(least_diagonal, state.diagonal[node])
        norm = max(norm, state.rank_one_vector[node])  # a degree, so the norm to a small factor

    cdef double scale
    cdef int _iteration
    for _iteration in range(max_iterations):
        # The preconditioner is the diagonal of M - value I, raised until it is positive.
        scale = max(fabs(state.value), ROUNDING_LEVEL * norm / tolerance)
        state.pivot_shift = DAMPING * scale - min(least_diagonal, state.value)
        run_pass(state, team, update_rows)
        if sqrt(state.sums.rr) <= tolerance * scale:
            return True
        state.z_mean = state.sums.z_one / state.csr.n_nodes
        run_pass(state, team, multiply_rows)
        rayleigh_ritz(state)
    return False


cdef int start_from(State* state, Team* team, const double* start) except -1 nogil:
    """Set z to a start or at random, and make a step that takes x from 0 to z at unit length."""
    cdef double total = 0
    cdef node_t node
    state.value = state.sums.zv = 0
    for node in range(state.csr.n_nodes):
        state.z[node] = start[node] if start else <int64_t> hash_of(0, node) * 2.0 ** -63
        total += state.z[node]
        state.sums.zv += state.z[node] * state.rank_one_vector[node]
    state.z_mean = total / state.csr.n_nodes
    run_pass(state, team, multiply_rows)
    state.value = state.sums.zMz / state.sums.zz
    state.step = [0, 1 / sqrt(state.sums.zz), 0]
    return 0


cdef void rayleigh_ritz(State* state) noexcept nogil:
    """Find the best step. M - value I is projected in place of M, so that no digits cancel."""
    cdef const Sums* s = &state.sums
    cdef double value = state.value, z_p = s.zMp - value * s.zp
    cdef Square gram, projected
    gram.at = [[s.xx, s.zx, s.xp], [s.zx, s.zz, s.zp], [s.xp, s.zp, s.pp]]
    projected.at = [
        [s.xr, s.zr, s.pr], [s.zr, s.zMz - value * s.zz, z_p], [s.pr, z_p, s.pMp - value * s.pp]
    ]
    state.value += lowest_pair(&projected, &gram, state.step)


cdef int run_pass(State* state, Team* team, task_t task) except -1 nogil:
    """Run a task on each range of nodes, and add up the ranges' sums in order."""
    cdef Py_ssize_t index, field, n_ranges = count_ranges(&state.csr)
    parallel_for(team, task, state, n_ranges)
    state.sums = state.range_sums[0]
    for index in range(1, n_ranges):
        for field in range(<Py_ssize_t> (sizeof(Sums) // sizeof(double))):
            (<double*> &state.sums)[field] += (<double*> &state.range_sums[index])[field]
    return 0


cdef void update_rows(void* context, Py_ssize_t task, int thread) noexcept nogil:
    """Take the step, and set z to the new residual over the pivots."""
    cdef State state = (<State*> context)[0]  # a copy, which stores to the rows cannot change
    cdef Sums sums
    memset(&sums, 0, sizeof(Sums))
    cdef Entries* row
    cdef double r
    cdef float z
    cdef node_t node
    for node in range(range_start(&state.csr, task), range_start(&state.csr, task + 1)):
        row = &state.entries[node]
        row.p = state.step[1] * (state.z[node] - state.z_mean) + state.step[2] * row.p
        row.Mp = state.step[1] * row.Mz + state.step[2] * row.Mp
        row.x = state.step[0] * row.x + row.p
        row.Mx = state.step[0] * row.Mx + row.Mp
        r = row.Mx - state.value * row.x
        z = state.z[node] = <float> (r / (state.diagonal[node] + state.pivot_shift))
        sums.xx += row.x * row.x
        sums.xp += row.x * row.p
        sums.pp += row.p * row.p
        sums.xr += row.x * r
        sums.pr += row.p * r
        sums.pMp += row.p * row.Mp
        sums.rr += r * r
        sums.z_one += z
        sums.zv += z * state.rank_one_vector[node]
    state.range_sums[task] = sums


cdef void multiply_rows(void* context, Py_ssize_t task, int thread) noexcept nogil:
    """Multiply z by M, to which its mean makes no difference."""
    cdef State state = (<State*> context)[0]
    cdef Sums sums = state.range_sums[task]
    cdef double z, rank_one_factor = state.rank_one_weight * state.sums.zv
    cdef Entries* row
    cdef node_t node
    for node in range(range_start(&state.csr, task), range_start(&state.csr, task + 1)):
        row = &state.entries[node]
        row.Mz = (
            state.diagonal[node] * state.z[node]
            + rank_one_factor * state.rank_one_vector[node]
            - sum_over_neighbors(&state.csr, state.z, node)
        )
        z = state.z[node] - state.z_mean
        sums.zx += z * row.x
        sums.zp += z * row.p
        sums.zz += z * z
        sums.zr += z * (row.Mx - state.value * row.x)
        sums.zMp += z * row.Mp
        sums.zMz += z * row.Mz
    state.range_sums[task] = sums


cdef inline double sum_over_neighbors(const Csr* csr, const float* z, node_t node) noexcept nogil:
    """One entry of A z. Two sums halve the chain of additions that wait for each other."""
    cdef arc_t arc = csr.offsets[node], stop = csr.offsets[node + 1]
    cdef double even = 0, odd = 0
    while arc + 1 < stop:
        even += weight_of(csr, arc) * z[csr.neighbors[arc]]
        odd += weight_of(csr, arc + 1) * z[csr.neighbors[arc + 1]]
        arc += 2
    if arc < stop:
        even += weight_of(csr, arc) * z[csr.neighbors[arc]]
    return even + odd
