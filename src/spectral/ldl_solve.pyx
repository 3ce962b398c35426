"""Solving with sparse factors L D L', for a panel of vectors, in time linear in the size of L."""

cimport cython
from libc.stdint cimport int64_t

from csr cimport arc_t, node_t
from multivector cimport Row, axpy, pack, scale, set_zero, unpack
from runtime cimport data_of, poll_interrupt
from simd cimport vectorized

cdef enum:
    NODES_PER_POLL = 1024  # between checks for Ctrl-C


@cython.final
cdef class LdlFactors:
    """Exact or approximate factors, with one column for each step of the elimination `order`.

    `multipliers` are the entries of -L below its unit diagonal, and `rows` the nodes that they
    belong to. `inverse_pivots` is the diagonal of D^-1.
    """

    cdef const node_t[::1] order, rows
    cdef const arc_t[::1] offsets
    cdef const double[::1] multipliers, inverse_pivots

    def __init__(self, order, offsets, rows, multipliers, inverse_pivots):
        self.order, self.offsets, self.rows = order, offsets, rows
        self.multipliers, self.inverse_pivots = multipliers, inverse_pivots

    def solve(
        self,
        const double[:, :] source,
        double[:, :] target,
        const double[::1] row_scales,
        update,
        scratch_panel,
    ):
        """Set target = R (L D L' + w v v')^-1 R source, with R = diag(row_scales).

        `update` is the `ShermanMorrison` form of w v v'. L D L' is nearly singular, so the multiple
        of v in the source is solved for separately: its huge solution would otherwise cancel.
        """
        cdef node_t node, n_nodes = self.order.shape[0]
        cdef const double[::1] vector = update.vector, solution = update.solution
        cdef double quadratic_form = update.quadratic_form
        cdef Row* panel = <Row*> data_of(scratch_panel, 1)
        cdef Row coefficient
        with nogil:
            pack(panel, source, row_scales)
            set_zero(&coefficient)
            for node in range(n_nodes):
                axpy(&coefficient, solution[node], panel + node)
            for node in range(n_nodes):
                axpy(panel + node, -vector[node], &coefficient)

            self.solve_triangular(panel)

            # Add the multiple of `solution` that gives the result its known product with v.
            scale(&coefficient, quadratic_form)
            for node in range(n_nodes):
                axpy(&coefficient, -vector[node], panel + node)
            for node in range(n_nodes):
                axpy(panel + node, solution[node], &coefficient)
            unpack(panel, target, row_scales)

    cdef int solve_triangular(self, Row* panel) except -1 nogil:
        """Multiply a panel by the inverse of L D L', in place."""
        cdef node_t stop, start = 0, n_nodes = self.order.shape[0]
        cdef int64_t work_done = 0
        while start < n_nodes:
            stop = start + min(NODES_PER_POLL, n_nodes - start)
            forward_substitution(self, panel, start, stop)
            poll_interrupt(&work_done, self.offsets[stop] - self.offsets[start])
            start = stop
        while start > 0:
            start, stop = max(start - NODES_PER_POLL, 0), start
            back_substitution(self, panel, start, stop)
            poll_interrupt(&work_done, self.offsets[stop] - self.offsets[start])
        return 0


cdef vectorized forward_substitution(
    LdlFactors self, Row* panel, node_t start, node_t stop
) noexcept nogil:
    """Solve with a range of the columns of L."""
    cdef node_t step
    cdef arc_t entry
    cdef Row row
    for step in range(start, stop):
        row = panel[self.order[step]]
        for entry in range(self.offsets[step], self.offsets[step + 1]):
            axpy(panel + self.rows[entry], self.multipliers[entry], &row)


cdef vectorized back_substitution(
    LdlFactors self, Row* panel, node_t start, node_t stop
) noexcept nogil:
    """Solve with a range of the rows of D L'."""
    cdef node_t step
    cdef arc_t entry
    cdef Row row
    for step in reversed(range(start, stop)):
        row = panel[self.order[step]]
        scale(&row, self.inverse_pivots[step])
        for entry in range(self.offsets[step], self.offsets[step + 1]):
            axpy(&row, self.multipliers[entry], panel + self.rows[entry])
        panel[self.order[step]] = row
