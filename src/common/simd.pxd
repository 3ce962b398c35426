# Arithmetic on several numbers at once, one in each lane.
#
# `doubles` is a vector of four numbers, or a single number for a compiler that has no vectors. A
# function that returns `vectorized` is void. Where the system can choose at load time, it is also
# built for AVX2. Lanes never mix and nothing is fused, so both builds give the same bits.

cdef extern from *:
    """
    #if defined(__GNUC__)
    typedef double cdcore_doubles __attribute__((vector_size(32), aligned(8), may_alias));
    #else
    typedef double cdcore_doubles;
    #endif
    #define cdcore_zeros ((cdcore_doubles) {0})
    #define cdcore_width ((int) (sizeof(cdcore_doubles) / sizeof(double)))

    #if defined(__x86_64__) && defined(__GLIBC__) && defined(__GNUC__) && !defined(__clang__)
    #define cdcore_vectorized __attribute__((target_clones("avx2", "default"))) void
    #else
    #define cdcore_vectorized void
    #endif
    """
    ctypedef double doubles "cdcore_doubles"
    ctypedef void vectorized "cdcore_vectorized"
    const doubles ZEROS "cdcore_zeros"
    enum: WIDTH "cdcore_width"  # lanes in `doubles`
