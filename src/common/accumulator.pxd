# A sparse accumulator, for building one row of a sparse matrix.
#
# It is a dense array with one total for each label, and a list of the labels touched. Whoever reads
# the totals sets them back to zero in the same loop.

from libc.stdint cimport int64_t
from libc.string cimport memcpy

from csr cimport node_t


cdef inline Py_ssize_t accumulate(
    double* totals, node_t* touched, Py_ssize_t n_touched, node_t label, double weight
) noexcept nogil:
    """Add a weight to a label, and return the new length of `touched`.

    No branch predictor can tell whether a label is new, so the label is always stored, and the
    length advances only if it was. `touched` therefore needs one spare place. A label whose
    weights of both signs add up to exactly 0 is listed again by the next one.
    """
    cdef int64_t bits  # quicker to compare than the number
    memcpy(&bits, &totals[label], sizeof(double))
    touched[n_touched] = label
    n_touched += bits == 0
    totals[label] += weight
    return n_touched
