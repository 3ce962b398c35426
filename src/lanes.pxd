# Loops over a fixed number of lanes, which the compiler turns into vector instructions.
#
# A function that returns `vectorised` is void. Where the system can choose at load time, it is also
# built for AVX2. Lanes never mix and nothing is fused, so both builds give the same bits.

cdef extern from *:
    """
    #if defined(__x86_64__) && defined(__GLIBC__) && defined(__GNUC__) && !defined(__clang__)
    #define cdcore_vectorised __attribute__((target_clones("avx2", "default"))) void
    #else
    #define cdcore_vectorised void
    #endif
    """
    ctypedef void vectorised "cdcore_vectorised"
