# One visit to a node: its edges, its label, and how the labels around it are scored.
#
# A label's score is the share of the node's weight that goes to it, less any penalty from a null
# model. Scores are 64-bit fixed-point numbers, so their sums do not depend on the order of the
# terms.

from libc.stdint cimport int64_t, uint32_t

from csr cimport node_t
from null_model cimport NullModel

cdef extern from *:
    const double FULL_SCORE "2305843009213693952.0"  # 2 ** 61, for all of a node's weight

cdef enum:
    NOISE_SIZE = 1024


cdef struct Visit:
    node_t node
    node_t own_label
    Py_ssize_t n_neighbors
    const node_t* neighbors
    const double* weights     # of the edges to them; NULL when each weighs 1
    double total_weight       # of those edges
    const node_t* labels      # of all nodes
    node_t* neighbor_labels   # scratch space, one entry for each neighbor

    # The objective sets these.
    const NullModel* model
    double unit               # the score of an edge of weight 1
    int64_t stay_score        # of the node's own label, apart from its edges to that
    double factors[2]         # whatever its penalty needs to know about the node

    bint may_leave            # whether a new label, with score 0, is a candidate
    const double* noise       # `NOISE_SIZE` values to add to the scores at random, or NULL

    # Results.
    double gain               # the best score, less that of the node's own label
    double weight_left, weight_joined  # of its edges to those two; only under a `scored_t`

    # The tie-break hash of a label is (label * multiplier) ^ salt. It can be inverted, because
    # multiplier * inverse is 1 modulo 2 ** 32.
    uint32_t multiplier, inverse, salt
