"""Reaching k communities of a least size where no resolution gives that many.

Whether k connected ones exist is NP-hard to decide. Cutting a depth-first spanning tree finds them
on any forest, and on most graphs while there are nodes to spare. Any that are still missing are
made of the others' spare nodes, and may be disconnected.
"""

import numpy as np

from cdcore._core.csr import Csr
from cdcore._kernels.spanning_forest import cut_spanning_forest
from cdcore._utils.types import Positions


def partition_by_tree(graph: Csr, guide: Positions, k: int, min_size: int) -> Positions:
    """Return k or more groups of ``min_size`` or more nodes, and perhaps some smaller ones.

    The tree stays inside a community of the ``guide`` for as long as it can. It takes nodes of low
    degree first, which would otherwise end up as leaves.
    """
    sources, targets, _ = graph.positive_arcs()
    n_neighbors = np.bincount(sources, minlength=graph.n_nodes)
    order = np.lexsort((n_neighbors[targets], guide[sources] != guide[targets], sources))
    offsets, roots = np.append(0, n_neighbors.cumsum()), n_neighbors.argsort(stable=True)
    labels, postorder = cut_spanning_forest(
        offsets, targets[order], roots.astype(np.int32), min_size
    )

    n_missing = k - np.count_nonzero(np.bincount(labels) >= min_size)
    if n_missing > 0:
        spare = _spare_nodes(labels, postorder, min_size)[: n_missing * min_size]
        labels[spare] = spare[::min_size].repeat(min_size)
    return labels


def _spare_nodes(subtrees: Positions, postorder: Positions, min_size: int) -> Positions:
    """Return the subtrees that are too small, and then the nodes that the others can do without.

    Each subtree's are in postorder, so that it stays connected however many are taken.
    """
    sizes = np.bincount(subtrees)
    nodes = postorder[subtrees[postorder].argsort(stable=True)]
    is_in_small = sizes[subtrees[nodes]] < min_size
    n_later = sizes.cumsum()[subtrees[nodes]] - np.arange(len(nodes)) - 1  # in the same subtree
    return np.concatenate((nodes[is_in_small], nodes[n_later >= min_size]))
