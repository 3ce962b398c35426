"""Cutting a depth-first spanning forest into subtrees of a least size."""

from libc.stdint cimport int64_t

from csr cimport arc_t, node_t, nodes_of
from runtime cimport poll_interrupt, scratch

import numpy as np


cdef struct TreeNode:
    node_t parent
    node_t size  # of its subtree, less what has been cut off; 0 until the search reaches it
    node_t n_tried  # of its neighbors


def cut_spanning_forest(
    const arc_t[::1] offsets, const node_t[::1] neighbors, const node_t[::1] roots, node_t min_size
):
    """Return the top node of each node's subtree, and the nodes in postorder. O(n + m) time.

    The search tries the `roots`, which are all nodes, and each row's neighbors in the given order.
    A subtree is cut off as soon as it has `min_size` nodes, which gives the most that the forest
    allows. What is left around a root may be smaller.
    """
    cdef node_t i, node, neighbor, n_finished = 0, n_nodes = roots.shape[0]
    cdef list memory = []
    result = np.empty(n_nodes, np.int32), np.empty(n_nodes, np.int32)
    cdef node_t* tops = nodes_of(result[0])
    cdef node_t* postorder = nodes_of(result[1])
    cdef TreeNode* tree = <TreeNode*> scratch(memory, n_nodes, sizeof(TreeNode))
    cdef int64_t work_done = 0
    with nogil:
        for i in range(n_nodes):
            node = roots[i]
            if tree[node].size:
                continue
            tree[node] = TreeNode(-1, 1, 0)
            while node >= 0:
                if offsets[node] + tree[node].n_tried < offsets[node + 1]:
                    neighbor = neighbors[offsets[node] + tree[node].n_tried]
                    tree[node].n_tried += 1
                    if not tree[neighbor].size:
                        tree[neighbor], node = TreeNode(node, 1, 0), neighbor
                else:
                    postorder[n_finished] = node
                    n_finished += 1
                    if not is_top(&tree[node], min_size):
                        tree[tree[node].parent].size += tree[node].size
                    node = tree[node].parent
                poll_interrupt(&work_done, 1)
        for i in reversed(range(n_nodes)):
            node = postorder[i]
            tops[node] = node if is_top(&tree[node], min_size) else tops[tree[node].parent]
    return result


cdef inline bint is_top(const TreeNode* node, node_t min_size) noexcept nogil:
    return node.parent < 0 or node.size >= min_size
