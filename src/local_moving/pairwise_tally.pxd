# The tally of a few neighbors' labels, by comparing all pairs with vector instructions.
#
# That is O(degree ** 2), but quicker than a hash table up to some dozens of neighbors: adding to
# a table makes each load wait for the stores before it, in case that they share a label.
#
# An entry is compared only with those from its own chunk on. So a label's first entry gets its
# whole sum, and later ones no more than that. The arrays need `CHUNK` spare entries.

from libc.stdint cimport int32_t, int64_t

cdef extern from *:
    """
    #if defined(__GNUC__)
    typedef int32_t cdcore_ints __attribute__((vector_size(16), aligned(4), may_alias));
    typedef int64_t cdcore_longs __attribute__((vector_size(16), aligned(8), may_alias));
    #define cdcore_match(lanes, value) ((lanes) == (value))
    /* The baseline has no comparison of 64 bits, so both halves hold the same value. */
    #define cdcore_match_longs(lanes, value) ((cdcore_longs) ((cdcore_ints) (lanes) == (value)))
    #else
    typedef int32_t cdcore_ints;
    typedef int64_t cdcore_longs;
    #define cdcore_match(lanes, value) (-((lanes) == (value)))
    #define cdcore_match_longs(lanes, value) (-(int64_t) ((int32_t) (lanes) == (value)))
    #endif
    static const cdcore_ints cdcore_no_ints = {0};
    static const cdcore_longs cdcore_no_longs = {0};
    """
    # Vectors or, for a compiler without those, single numbers.
    ctypedef int32_t ints "cdcore_ints"
    ctypedef int64_t longs "cdcore_longs"
    const ints NO_INTS "cdcore_no_ints"
    const longs NO_LONGS "cdcore_no_longs"
    # All bits set in the lanes that equal the value, and none in the others.
    ints match "cdcore_match"(ints lanes, int32_t value) noexcept nogil
    longs match_longs "cdcore_match_longs"(longs lanes, int32_t value) noexcept nogil

cdef enum:
    CHUNK = 8


cdef inline void count_matches(
    const int32_t* labels, Py_ssize_t n_labels, int32_t* counts
) noexcept nogil:
    cdef Py_ssize_t i, start = 0
    cdef ints first, second, first_count, second_count
    while start < n_labels:
        first, second = (<const ints*> (labels + start))[0], (<const ints*> (labels + start))[1]
        first_count = second_count = NO_INTS
        for i in range(start, n_labels):
            first_count -= match(first, labels[i])
            second_count -= match(second, labels[i])
        (<ints*> (counts + start))[0], (<ints*> (counts + start))[1] = first_count, second_count
        start += 2 * sizeof(ints) // sizeof(int32_t)


cdef inline void sum_matches(
    const int32_t* labels, const int64_t* amounts, Py_ssize_t n_labels, int64_t* sums
) noexcept nogil:
    """Like `count_matches`, with each entry counting as its amount."""
    cdef Py_ssize_t i, start = 0
    cdef longs a, b, c, d, sum_a, sum_b, sum_c, sum_d
    cdef longs* chunk
    for i in range(n_labels):
        sums[i] = labels[i] * 0x100000001LL  # until its chunk is summed
    while start < n_labels:
        chunk = <longs*> (sums + start)
        a, b, c, d = chunk[0], chunk[1], chunk[2], chunk[3]
        sum_a = sum_b = sum_c = sum_d = NO_LONGS
        for i in range(start, n_labels):
            sum_a += match_longs(a, labels[i]) & amounts[i]
            sum_b += match_longs(b, labels[i]) & amounts[i]
            sum_c += match_longs(c, labels[i]) & amounts[i]
            sum_d += match_longs(d, labels[i]) & amounts[i]
        chunk[0], chunk[1], chunk[2], chunk[3] = sum_a, sum_b, sum_c, sum_d
        start += 4 * sizeof(longs) // sizeof(int64_t)
