# The weight of a node's edges inside its label, or out of it.

from csr cimport Csr, arc_t, node_t, value_if


cdef inline double weight_by_label(
    const Csr* csr, const node_t* labels, node_t node, bint is_inside
) noexcept nogil:
    cdef node_t label = labels[node], count = 0
    cdef double weight = 0
    cdef arc_t arc
    if csr.weights == NULL:  # integers add up sooner
        for arc in range(csr.offsets[node], csr.offsets[node + 1]):
            count += (labels[csr.neighbors[arc]] == label) == is_inside
        return count
    for arc in range(csr.offsets[node], csr.offsets[node + 1]):
        weight += value_if(csr.weights[arc], (labels[csr.neighbors[arc]] == label) == is_inside)
    return weight
