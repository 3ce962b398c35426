# The 3 x 3 symmetric-definite eigenproblem of LOBPCG with one vector.

from libc.math cimport copysign, fabs, sqrt
from libc.string cimport memset

cdef enum:
    ORDER = 3
    MAX_JACOBI_SWEEPS = 12  # four or five reach rounding


cdef struct Square:
    double at[ORDER][ORDER]


cdef inline double lowest_pair(
    const Square* matrix, const Square* gram, double* vector
) noexcept nogil:
    """Solve matrix y = value gram y for the lowest value, with y' gram y = 1, and return that.

    Only the leading basis vectors that are numerically independent take part.
    """
    cdef Square basis, reduced
    cdef int i, j, lowest = 0, rank = orthonormalize(gram, &basis)
    memset(&reduced, 0, sizeof(Square))
    for i in range(rank):
        for j in range(i + 1):
            reduced.at[i][j] = reduced.at[j][i] = bilinear_form(matrix, basis.at[i], basis.at[j])
    diagonalize(&reduced, &basis, rank)
    for i in range(1, rank):
        if reduced.at[i][i] < reduced.at[lowest][lowest]:
            lowest = i
    for i in range(ORDER):
        vector[i] = basis.at[lowest][i]
    return reduced.at[lowest][lowest]


cdef inline double bilinear_form(
    const Square* matrix, const double* left, const double* right
) noexcept nogil:
    cdef double total = 0
    cdef int i, j
    for i in range(ORDER):
        for j in range(ORDER):
            total += left[i] * matrix.at[i][j] * right[j]
    return total


cdef inline int orthonormalize(const Square* gram, Square* basis) noexcept nogil:
    """Fill the rows of `basis` by Gram-Schmidt, up to the first dependent one. Count them."""
    cdef double overlap, squared_norm
    cdef int row, earlier, i
    for row in range(ORDER):
        for i in range(ORDER):
            basis.at[row][i] = i == row
        for earlier in range(row):
            overlap = bilinear_form(gram, basis.at[row], basis.at[earlier])
            for i in range(ORDER):
                basis.at[row][i] -= overlap * basis.at[earlier][i]
        squared_norm = bilinear_form(gram, basis.at[row], basis.at[row])
        if squared_norm <= 1e-10 * gram.at[row][row]:
            return row
        for i in range(ORDER):
            basis.at[row][i] /= sqrt(squared_norm)
    return ORDER


cdef inline void diagonalize(Square* matrix, Square* basis, int order) noexcept nogil:
    """Jacobi's eigenvalue method. Each rotation is also applied to the rows of `basis`."""
    cdef bint has_rotated
    cdef int _sweep, p, q
    for _sweep in range(MAX_JACOBI_SWEEPS):
        has_rotated = False
        for q in range(order):
            for p in range(q):
                if fabs(matrix.at[p][q]) > 1e-15 * fabs(matrix.at[q][q] - matrix.at[p][p]):
                    rotate(matrix, basis, order, p, q)
                    has_rotated = True
        if not has_rotated:
            return


cdef inline void rotate(Square* matrix, Square* basis, int order, int p, int q) noexcept nogil:
    """Apply the Jacobi rotation that makes entry (p, q) zero."""
    cdef double ratio = (matrix.at[q][q] - matrix.at[p][p]) / (2 * matrix.at[p][q])
    cdef double tangent = copysign(1, ratio) / (fabs(ratio) + sqrt(1 + ratio * ratio))
    cdef double cosine = 1 / sqrt(1 + tangent * tangent), sine = tangent * cosine
    cdef int i
    for i in range(order):
        rotate_pair(&matrix.at[i][p], &matrix.at[i][q], cosine, sine)
    for i in range(order):
        rotate_pair(&matrix.at[p][i], &matrix.at[q][i], cosine, sine)
    for i in range(ORDER):
        rotate_pair(&basis.at[p][i], &basis.at[q][i], cosine, sine)
    matrix.at[p][q] = matrix.at[q][p] = 0


cdef inline void rotate_pair(double* x, double* y, double cosine, double sine) noexcept nogil:
    x[0], y[0] = cosine * x[0] - sine * y[0], sine * x[0] + cosine * y[0]
