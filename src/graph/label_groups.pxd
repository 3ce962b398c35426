# The nodes sorted by label, and the labels cut into ranges of similar work for a parallel loop.

from csr cimport Csr, arc_t, node_t, row_length
from node_ranges cimport TASK_WORK
from runtime cimport scratch

cdef enum:
    WORK_PER_NODE = 8  # reaching a node out of storage order costs as much as reading so many arcs


cdef struct LabelGroups:
    node_t* members      # label l has those from `starts[l]` up to `starts[l + 1]`
    node_t* starts
    arc_t* arcs_before   # for each label, and one past the last
    Py_ssize_t n_tasks
    node_t* task_starts  # the first label of each task, and then the number of labels


cdef inline LabelGroups group_by_label(
    list memory, const Csr* csr, const node_t* labels, node_t n_labels, const node_t* order
) except *:
    """A counting sort. A label's members follow `order`, or their positions if that is NULL."""
    cdef node_t* members = <node_t*> scratch(memory, csr.n_nodes, sizeof(node_t))
    cdef node_t* starts = <node_t*> scratch(memory, <size_t> n_labels + 1, sizeof(node_t))
    cdef arc_t* arcs = <arc_t*> scratch(memory, n_labels, sizeof(arc_t))
    cdef arc_t work = csr.offsets[csr.n_nodes] + <arc_t> WORK_PER_NODE * csr.n_nodes
    cdef node_t* task_starts = <node_t*> scratch(memory, work // TASK_WORK + 1, sizeof(node_t))
    cdef Py_ssize_t i, node, label, n_tasks = 0
    with nogil:
        # Counts sit two places on, so that the fill below leaves each start where it belongs.
        for node in range(csr.n_nodes):
            label = labels[node]
            starts[label + 2] += 1
            arcs[label + 1] += row_length(csr, node)
        work = 0
        for label in range(n_labels):
            work += arcs[label + 1] + <arc_t> WORK_PER_NODE * starts[label + 2]
            if work >= TASK_WORK or label + 1 == n_labels:
                n_tasks += 1
                task_starts[n_tasks], work = label + 1, 0
            starts[label + 2] += starts[label + 1]
            arcs[label + 1] += arcs[label]
        for i in range(csr.n_nodes):
            node = order[i] if order else i
            label = labels[node]
            members[starts[label + 1]] = node
            starts[label + 1] += 1
    return LabelGroups(members, starts, arcs, n_tasks, task_starts)
