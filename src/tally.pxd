# The weight from a node, or a group of nodes, to each neighbouring label.
#
# A tally is a dense array with one slot for each label, and a list of the labels touched. Whoever
# reads the totals sets them back to zero in the same loop.

from libc.stdint cimport int64_t

from rows cimport node_t


# For choosing a label. Fixed-point sums are exact in any order, and quicker to accumulate.
cdef struct Score:
    int64_t total
    int64_t penalty  # the null model's term, beside the total so that one cache line serves both

# For building the rows of a contracted graph.
cdef struct Weight:
    double total

ctypedef fused slot_t:
    Score
    Weight

ctypedef fused amount_t:
    int64_t
    double


cdef inline Py_ssize_t tally_add(
    slot_t* slots, node_t* touched, Py_ssize_t n_touched, node_t label, amount_t amount
) noexcept nogil:
    """Add a positive amount to a label, and return the new length of `touched`.

    No predictor can tell whether a label is new, so the label is always stored, and the length
    advances only if it was. `touched` therefore needs one spare place.
    """
    touched[n_touched] = label
    n_touched += slots[label].total == 0
    if slot_t is Score:
        slots[label].total += <int64_t> amount
    else:
        slots[label].total += amount
    return n_touched
