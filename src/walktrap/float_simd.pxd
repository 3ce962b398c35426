# The single-precision counterpart of `doubles` in `simd.pxd`: eight numbers at once, or else one.

cdef extern from *:
    """
    #if defined(__GNUC__)
    typedef float cdcore_floats __attribute__((vector_size(32), aligned(4), may_alias));
    #else
    typedef float cdcore_floats;
    #endif
    #define cdcore_float_zeros ((cdcore_floats) {0})
    #define cdcore_float_width ((int) (sizeof(cdcore_floats) / sizeof(float)))
    """
    ctypedef float floats "cdcore_floats"
    const floats FLOAT_ZEROS "cdcore_float_zeros"
    enum: FLOAT_WIDTH "cdcore_float_width"  # lanes in `floats`
