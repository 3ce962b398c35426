# The change in modularity, dQ, when two communities merge.
#
# With w the weight between communities i and j, K their degrees and 2m the graph's volume,
#
#     m * dQ = w - resolution * K_i * K_j / 2m
#
# The kernels call this the gain, and its second term the expected weight. They compare gains as
# sort keys (`sort_keys.pxd`), so gains that agree to about nine digits tie.

from libc.math cimport fabs, frexp, ldexp
from libc.stdint cimport uint64_t

from sort_keys cimport sort_key


# Degrees are divided by about the square root of the volume, so that K_i * K_j / 2m can be formed
# without underflow. A power of two changes no rounding.
cdef struct Scale:
    double per_degree
    double null_factor  # resolution / 2m, for degrees on this scale


cdef inline Scale scale_for(double volume, double resolution) noexcept nogil:
    cdef int exponent
    frexp(volume, &exponent)
    cdef double unit = ldexp(1, exponent // 2)
    return Scale(1 / unit, resolution * unit * unit / volume if volume else 0)


cdef inline double expected_between(
    double degree, double other_degree, double null_factor
) noexcept nogil:
    """The null model's term, where `null_factor` is resolution / 2m."""
    return degree * null_factor * other_degree


cdef inline double merge_gain(double weight, double expected_weight) noexcept nogil:
    """m * dQ. It is exactly 0 if the two weights differ only by rounding."""
    cdef double gain = weight - expected_weight
    return gain if fabs(gain) > 1e-10 * weight else 0.0


cdef inline bint gain_exceeds(double gain, double limit) noexcept nogil:
    """Whether a gain is positive, and above a limit by more than rounding."""
    return gain * (1 - 1e-9) > max(limit, 0.0)


cdef inline bint has_positive_gain(uint64_t key, uint64_t mask) noexcept nogil:
    return key > sort_key(0.0, 0, mask)
