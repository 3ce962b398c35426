"""What the divisive methods share: how far to split for ``k`` communities, and the dendrogram."""

from collections.abc import Iterator

import numpy as np

from cdcore._core.components import connected_components
from cdcore._core.csr import Csr
from cdcore._core.fragments import find_fragments
from cdcore._utils.types import Positions
from cdcore.dendrogram import Dendrogram
from cdcore.graph import Graph

type Split = tuple[int, int]
"""The first nodes of a community's two parts, in ascending order."""


def splits_for_cut(graph: Csr, k: int, splits: Iterator[Split]) -> list[Split]:
    """Take a method's splits of the connected components, until they allow a cut into ``k``."""
    components = connected_components(graph)
    is_root = components == graph.singletons()
    # `Dendrogram.cut` may set fragments aside, so the major components alone must also reach k.
    is_major = ~find_fragments(graph, components)
    n_needed = k - int(is_root.sum())
    n_major_needed = min(k, int(is_major.sum())) - int((is_major & is_root).sum())
    taken: list[Split] = []
    while len(taken) < n_needed or n_major_needed > 0:
        taken.append(next(splits))
        n_major_needed -= int(is_major[taken[-1][0]])
    return taken


def dendrogram_of_splits(graph: Graph, splits: list[Split], labels: Positions) -> Dendrogram:
    """Read the splits backwards, as merges that begin from the communities that they left.

    ``labels`` gives the first node of each node's community.
    """
    nodes = np.arange(graph.n_nodes, dtype=np.int32)
    within_communities = np.column_stack((labels, nodes))[labels != nodes]
    merges = np.concatenate((within_communities, np.array(splits[::-1], np.int32).reshape(-1, 2)))
    return Dendrogram(graph, merges, n_unordered=len(within_communities))
