"""The refinement phase of Leiden (Traag, Waltman and van Eck 2019).

Each community is split into singletons. Every node that is still alone then joins the neighboring
refined community, inside its own community, where the objective gains most. Refined communities
only grow, and along edges, so each is connected. Unlike the paper's, this choice is greedy, and
there is no test for being well connected.

Communities do not affect one another, so any thread can take any of them. The time is O(m).
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from best_label cimport set_tie_break, state_at, take_best_label, tally_neighbors
from candidates cimport Candidates, best_candidate, new_candidates, take_candidates
from csr cimport Csr, arc_t, csr_of, node_t, nodes_of, prefetch, prefetch_row
from label_groups cimport LabelGroups, group_by_label
from null_model cimport NullModel, null_model_of
from objective cimport (
    add_member, add_node, community_size, community_t, configure, nonlinear_t, prepare_scores,
    scored_t,
)
from overlay cimport Replica
from parallel cimport Team, parallel_for, team_of
from rng cimport hash_of
from runtime cimport scratch
from visit cimport Visit

import numpy as np

cdef enum:
    PREFETCH_DISTANCE = 4  # in visits


# A node's rank is its index in `groups.members`. Its local index is that less its community's
# start, and a refined community is named by the local index of its first node. So one read tells
# whether a neighbor is inside, and a community's state stays in the cache.

cdef struct Workspace:  # one thread's own, for the community in hand
    # These go by local index.
    void* communities  # a `community_t` for each refined community
    node_t* refined_labels
    uint8_t* has_company
    # These hold the visited node's edges inside the community.
    node_t* neighbors
    double* weights
    node_t* neighbor_labels
    Candidates candidates


cdef struct Refinement:
    Csr csr
    NullModel model
    LabelGroups groups
    node_t* ranks
    uint64_t key
    Workspace* workspaces
    node_t* result
    # `refine_community`, as compiled for the objective.
    void (*refine_community)(const Refinement*, Workspace*, node_t, void*) noexcept nogil


ctypedef void (*refine_community_t)(const Refinement*, Workspace*, node_t, void*) noexcept nogil


def refine(graph, labels, node_t n_labels, order, team, objective, uint64_t seed):
    """Return a label for each node's refined community. Nodes are visited in the given order."""
    # Indexing a fused function by a type's name picks the version that was compiled for it.
    return refine_with[objective.community_struct](
        graph, labels, n_labels, order, team, objective, seed, None
    )


def refine_with(
    graph, labels, node_t n_labels, order, team, objective, uint64_t seed,
    community_t[::1] type_selector,
):
    cdef Team threads = team_of(team)
    cdef Refinement job
    result, memory = np.empty_like(labels), []
    job.csr, job.key, job.result = csr_of(graph), hash_of(seed, 3), nodes_of(result)
    job.model = null_model_of(objective, job.csr.volume)
    job.groups = group_by_label(memory, &job.csr, nodes_of(labels), n_labels, nodes_of(order))
    job.ranks = <node_t*> scratch(memory, job.csr.n_nodes, sizeof(node_t))
    job.refine_community = <refine_community_t> refine_community[community_t]
    cdef community_t* rule = NULL
    add_workspaces(&job, memory, n_labels, threads.size, community_size(&job.model, rule))
    cdef double total_inner  # stays that of the singletons, so that communities are independent
    if community_t in nonlinear_t:
        total_inner, job.model.total_inner = objective.node_weights[:, 0].sum(), &total_inner
    cdef node_t rank
    with nogil:
        configure(&job.model, rule)
        for rank in range(job.csr.n_nodes):
            job.ranks[job.groups.members[rank]] = rank
        parallel_for(&threads, refine_task, &job, job.groups.n_tasks)
    return result


cdef add_workspaces(
    Refinement* job, list memory, node_t n_labels, int n_threads, size_t state_size
):
    cdef node_t label, size = 0
    for label in range(n_labels):
        size = max(size, job.groups.starts[label + 1] - job.groups.starts[label])
    job.workspaces = <Workspace*> scratch(memory, n_threads, sizeof(Workspace))
    cdef int thread
    for thread in range(n_threads):
        job.workspaces[thread] = Workspace(
            scratch(memory, size, state_size),
            <node_t*> scratch(memory, size, sizeof(node_t)),
            <uint8_t*> scratch(memory, size, sizeof(uint8_t)),
            <node_t*> scratch(memory, size, sizeof(node_t)),
            <double*> scratch(memory, size, sizeof(double)),
            <node_t*> scratch(memory, size, sizeof(node_t)),
            new_candidates(memory, size),
        )


cdef void refine_task(void* context, Py_ssize_t task, int thread) noexcept nogil:
    cdef const Refinement* job = <Refinement*> context
    cdef Workspace* workspace = &job.workspaces[thread]
    cdef node_t label
    for label in range(job.groups.task_starts[task], job.groups.task_starts[task + 1]):
        job.refine_community(job, workspace, label, workspace.communities)


cdef void refine_community(
    const Refinement* job, Workspace* workspace, node_t label, community_t* communities
) noexcept nogil:
    cdef node_t index, start = job.groups.starts[label], size = job.groups.starts[label + 1] - start
    cdef const node_t* members = job.groups.members + start
    memset(communities, 0, size * community_size(&job.model, communities))
    for index in range(size):
        add_node(&job.model, state_at(&job.model, communities, index), members[index], 1)
        workspace.refined_labels[index], workspace.has_company[index] = index, False
    if size > 1:
        for index in range(size):
            if start + index + 2 * PREFETCH_DISTANCE < job.csr.n_nodes:
                prefetch(job.csr.offsets + members[index + 2 * PREFETCH_DISTANCE])
                prefetch_row(&job.csr, members[index + PREFETCH_DISTANCE])
            if not workspace.has_company[index]:
                merge_singleton(job, workspace, start, size, index, communities)
    for index in range(size):
        job.result[members[index]] = start + workspace.refined_labels[index]


cdef inline void merge_singleton(
    const Refinement* job, Workspace* workspace, node_t start, node_t size, node_t index,
    community_t* communities,
) noexcept nogil:
    """Move a node that is alone into the best refined community next to it, if that gains."""
    cdef Visit visit
    visit.node, visit.own_label = job.groups.members[start + index], index
    visit.n_neighbors = list_inner_edges(job, workspace, visit.node, start, size)
    if not visit.n_neighbors or not job.csr.degrees[visit.node]:
        return
    visit.neighbors = workspace.neighbors
    visit.weights = workspace.weights if job.csr.weights else NULL
    visit.labels, visit.neighbor_labels = workspace.refined_labels, workspace.neighbor_labels
    visit.may_leave, visit.noise, visit.weight_joined = False, NULL, 0
    set_tie_break(&visit, True, hash_of(job.key, visit.node))
    cdef const NullModel* model = &job.model
    prepare_scores(model, &visit, job.csr.degrees[visit.node], state_at(model, communities, index))
    tally_neighbors(&visit, communities)
    cdef Replica view = Replica(<size_t> communities, 0, size)
    cdef node_t best
    if community_t in scored_t:
        best = best_candidate(
            &visit, take_candidates(&visit, communities, workspace.candidates), &view, communities
        )
    else:
        best = take_best_label(&visit, communities)
    if best != index:  # no node has this node's label any more, so its sums can stay
        workspace.refined_labels[index], workspace.has_company[best] = best, True
        add_member(model, state_at(model, communities, best), visit.node, visit.weight_joined, 1)


cdef inline Py_ssize_t list_inner_edges(
    const Refinement* job, Workspace* workspace, node_t node, node_t start, uint32_t size
) noexcept nogil:
    """Copy a node's edges inside its community, without a branch, and return their number."""
    cdef const Csr* csr = &job.csr
    cdef const node_t* ranks = job.ranks
    cdef Py_ssize_t n_inner = 0
    cdef uint32_t index  # unsigned, so that one comparison tests both ends of the range
    cdef arc_t arc
    for arc in range(csr.offsets[node], csr.offsets[node + 1]):
        index = workspace.neighbors[n_inner] = ranks[csr.neighbors[arc]] - start
        if csr.weights:
            workspace.weights[n_inner] = csr.weights[arc]
        n_inner += index < size
    return n_inner
