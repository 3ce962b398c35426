# Any null model that is a sum of products of node weights: modularity with signs or in layers.
#
# A node has r weights x and r factors y, in a row of 2r columns. Node v scores community c by
# w(v, c) - resolution * sum(y_vj * X_cj), where X_cj sums weight j in c without v. Edges and
# factors may be negative, but not the weights.

from libc.stdint cimport int64_t

from csr cimport node_t
from null_model cimport NullModel
from visit cimport FULL_SCORE, Visit

cdef enum:
    MAX_WEIGHTS = 1024


cdef struct ProductCommunity:
    int64_t tally
    int64_t weight              # the number of members
    int64_t sums[MAX_WEIGHTS]   # an array of communities has room for only r of these in each


cdef inline Py_ssize_t count_weights(const NullModel* model) noexcept nogil:
    return model.n_columns // 2


cdef inline size_t community_size(const NullModel* model) noexcept nogil:
    return (2 + count_weights(model)) * sizeof(int64_t)


cdef inline void configure(NullModel* model) noexcept nogil:
    cdef const double* weights = model.node_weights
    cdef double total = 0
    cdef Py_ssize_t j, node
    for node in range(model.n_nodes):
        for j in range(count_weights(model)):
            total += weights[model.n_columns * node + j]
    model.full_score, model.weight_scale = FULL_SCORE, FULL_SCORE / total if total else 0


cdef inline void add_node(
    const NullModel* model, ProductCommunity* community, node_t node, int sign
) noexcept nogil:
    cdef const double* weights = model.node_weights + model.n_columns * node
    cdef Py_ssize_t j
    community.weight += sign
    for j in range(count_weights(model)):
        community.sums[j] += sign * <int64_t> (weights[j] * model.weight_scale)


cdef inline double score(
    const Visit* visit, const ProductCommunity* community, double weight
) noexcept nogil:
    cdef const NullModel* model = visit.model
    cdef Py_ssize_t j, n_weights = count_weights(model)
    cdef const double* factors = model.node_weights + model.n_columns * visit.node + n_weights
    cdef double expected = 0
    for j in range(n_weights):
        expected += factors[j] * community.sums[j]
    return weight - expected / model.weight_scale * model.resolution
