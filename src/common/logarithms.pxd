# A cheap bound on the natural logarithm, to rule out a candidate before its exact score is known.

from libc.stdint cimport int64_t
from libc.string cimport memcpy


cdef inline double log_upper_bound(double value) noexcept nogil:
    """At most 0.06 above the logarithm of a positive number.

    A float's bits, read as an integer, interpolate the binary logarithm between powers of two.
    """
    cdef int64_t bits
    memcpy(&bits, &value, sizeof(double))
    return (bits - (1023LL << 52)) * (0.6931471805599453 / 4503599627370496.0) + 0.0597
