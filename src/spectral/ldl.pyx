"""Left-looking sparse L D L' factorization of diag(diagonal) - A, for an adjacency matrix A.

The matrix may be indefinite. There is no pivoting, so that one pattern serves every diagonal.

A supernode is a run of columns with the same rows below it. Its updates to a later column are added
up densely and scattered once (the "sup-col" method of Ng and Peyton 1993).
"""

from libc.float cimport DBL_EPSILON
from libc.math cimport fabs
from libc.stdint cimport int64_t

from csr cimport Csr, arc_t, node_t, csr_of, weight_of
from runtime cimport poll_interrupt
from simd cimport WIDTH, doubles, vectorized

import numpy as np

cdef enum:
    END_OF_LIST = -1


def factorize(graph, pattern, const double[::1] diagonal):
    """Return the multipliers and inverse pivots of `LdlFactors`, for an `EliminationPattern`."""
    cdef Csr csr = csr_of(graph)
    cdef const node_t[::1] order = pattern.order, step_of = pattern.step_of, rows = pattern.rows
    cdef const arc_t[::1] offsets = pattern.offsets
    cdef double[::1] multipliers = np.empty(rows.shape[0])
    cdef double[::1] pivots = np.empty(csr.n_nodes), column = np.zeros(csr.n_nodes)
    cdef double[::1] update = np.zeros(csr.n_nodes)
    cdef node_t[::1] widths = np.zeros(csr.n_nodes, np.int32)  # of each supernode, so far
    # A supernode goes by its first column. That waits in the list of the next node that it updates,
    # at its `cursor`.
    cdef node_t[::1] first = np.full(csr.n_nodes, END_OF_LIST, np.int32), next = first.copy()
    cdef arc_t[::1] cursor = np.array(offsets)
    cdef double min_pivot = DBL_EPSILON * np.abs(diagonal).max(), pivot
    cdef node_t step, node, earlier, member, supernode = 0
    cdef arc_t arc, entry, length
    cdef int64_t work_done = 0
    with nogil:
        for step in range(csr.n_nodes):
            node = order[step]
            column[node] = -diagonal[node]  # the column is negated, as the multipliers are
            for arc in range(csr.offsets[node], csr.offsets[node + 1]):
                if step_of[csr.neighbors[arc]] > step:
                    column[csr.neighbors[arc]] = weight_of(&csr, arc)

            while first[node] != END_OF_LIST:
                earlier = first[node]
                first[node] = next[earlier]
                length = offsets[earlier + 1] - cursor[earlier]
                for member in range(earlier, earlier + widths[earlier]):
                    entry = offsets[member + 1] - length
                    add_column(&update[0], pivots[member], &multipliers[entry], length)
                for entry in range(length):
                    column[rows[cursor[earlier] + entry]] += update[entry]
                    update[entry] = 0
                poll_interrupt(&work_done, length * widths[earlier])
                cursor[earlier] += 1
                if cursor[earlier] < offsets[earlier + 1]:
                    push(&first[rows[cursor[earlier]]], &next[0], earlier)

            # Replacing a zero pivot changes the matrix no more than rounding does.
            pivot = pivots[step] = -column[node] if fabs(column[node]) > min_pivot else min_pivot
            for entry in range(offsets[step], offsets[step + 1]):
                multipliers[entry] = column[rows[entry]] / pivot
                column[rows[entry]] = 0
            length = offsets[step + 1] - offsets[step]
            if not (step and offsets[step] - offsets[step - 1] == length + 1
                    and rows[offsets[step - 1]] == node):
                supernode = step
                if length:
                    push(&first[rows[offsets[step]]], &next[0], step)
            widths[supernode] += 1
    return np.asarray(multipliers), 1 / np.asarray(pivots)


cdef vectorized add_column(
    double* update, double pivot, const double* multipliers, arc_t length
) noexcept nogil:
    """Add a column's update to the column of its first row."""
    cdef double factor = multipliers[0] * pivot
    cdef arc_t i, n_registers = length // WIDTH
    for i in range(n_registers):
        (<doubles*> update)[i] += factor * (<const doubles*> multipliers)[i]
    for i in range(n_registers * WIDTH, length):
        update[i] += factor * multipliers[i]


cdef inline void push(node_t* first, node_t* next, node_t step) noexcept nogil:
    next[step] = first[0]
    first[0] = step
