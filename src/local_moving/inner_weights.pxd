# The weight inside each community, for the objectives that need it (`nonlinear_t`).
#
# A move changes it by the node's edges to two communities. That is exact in place, but not where
# neighbors move at once, so it is counted again after each sweep in sub-rounds. During such a
# sweep, the total over all communities stays as it was.

from libc.stdint cimport int64_t

from atomics cimport fetch_add
from csr cimport Csr, node_t
from label_weights cimport weight_by_label
from node_ranges cimport count_ranges, range_start
from null_model cimport NullModel
from parallel cimport Team, parallel_for


cdef struct InnerWeights:
    const Csr* csr
    const NullModel* model
    const node_t* labels
    int64_t* first  # the field `inner` of the first community; NULL if there is no such field
    size_t stride   # from one community's to the next


cdef inline int count_inner_weights(InnerWeights* job, Team* threads) except -1 nogil:
    cdef node_t label
    for label in range(job.csr.n_nodes):
        job.first[label * job.stride] = 0
    parallel_for(threads, add_inner_weights, job, count_ranges(job.csr))
    cdef int64_t total = 0
    for label in range(job.csr.n_nodes):
        total += job.first[label * job.stride]
    job.model.total_inner[0] = total / job.model.weight_scale
    return 0


cdef inline void add_inner_weights(void* context, Py_ssize_t task, int thread) noexcept nogil:
    cdef InnerWeights job = (<InnerWeights*> context)[0]
    cdef Csr csr = job.csr[0]
    cdef node_t node
    cdef double inside
    for node in range(range_start(&csr, task), range_start(&csr, task + 1)):
        inside = weight_by_label(&csr, job.labels, node, True) / 2
        inside += job.model.node_weights[job.model.n_columns * node]
        fetch_add(
            job.first + job.labels[node] * job.stride, <int64_t> (inside * job.model.weight_scale)
        )
