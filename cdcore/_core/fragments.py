"""Reaching a given number of communities on a disconnected graph.

A fragment is a connected component with under 1% of the graph's volume (its summed degree).
Throughout, a component or community is labeled by one of its nodes.
"""

import heapq
from collections.abc import Callable

import numpy as np

from cdcore._core.csr import Csr, NodeArrays
from cdcore._core.objectives import modularity_of
from cdcore._utils.types import Flags, Integers, Positions

# Volumes are in fixed point, as shares of the graph's, so that rounding errors cannot break a tie.
TOTAL_VOLUME = 2**40
FRAGMENT_VOLUME_LIMIT = TOTAL_VOLUME // 100

MODULARITY_TOLERANCE = 1e-12  # within which two partitions tie


def find_fragments(graph: NodeArrays, components: Positions) -> Flags:
    """Flag the nodes of the fragments."""
    return _volumes(graph, components)[components] < FRAGMENT_VOLUME_LIMIT


def best_of_two(
    graph: Csr,
    components: Positions,
    k: int,
    cluster: Callable[[Flags], Positions],
    resolution: float = 1.0,
) -> Positions:
    """Find ``k`` communities with and without the fragments, and return those of higher modularity.

    ``cluster`` divides the flagged nodes, which are whole components, into ``k`` communities.
    Fragments that it was not given are attached to its communities afterwards.
    """
    labels = cluster(np.ones(graph.n_nodes, bool))
    in_fragment = find_fragments(graph, components)
    if not in_fragment.any() or np.count_nonzero(~in_fragment) < k:
        return labels
    alternative = _attach_fragments(graph, cluster(~in_fragment), components, in_fragment)
    to_beat = modularity_of(graph, labels, resolution) + MODULARITY_TOLERANCE
    return alternative if modularity_of(graph, alternative, resolution) > to_beat else labels


def group_components(graph: Csr, components: Positions, included: Flags) -> Positions:
    """Return (kept, absorbed) merges of the included components, always the two of least volume."""
    heap = _volume_label_pairs(graph, components, included)
    heapq.heapify(heap)
    merges = []
    while len(heap) > 1:
        absorbed_volume, absorbed = heapq.heappop(heap)
        kept_volume, kept = heap[0]
        heapq.heapreplace(heap, (kept_volume + absorbed_volume, kept))
        merges.append((kept, absorbed))
    return np.array(merges, np.int32).reshape(-1, 2)


def _attach_fragments(
    graph: Csr, labels: Positions, components: Positions, in_fragment: Flags
) -> Positions:
    """Add each fragment, largest first, to the community that then has the least volume."""
    heap = _volume_label_pairs(graph, labels, ~in_fragment)
    heapq.heapify(heap)
    community_of_fragment = components.copy()
    fragments = _volume_label_pairs(graph, components, in_fragment)
    for fragment_volume, fragment in sorted(fragments, reverse=True):
        community_volume, community = heap[0]
        heapq.heapreplace(heap, (community_volume + fragment_volume, community))
        community_of_fragment[fragment] = community
    return np.where(in_fragment, community_of_fragment[components], labels)


def _volumes(graph: NodeArrays, labels: Positions) -> Integers:
    shares = np.bincount(labels, graph.degrees, graph.n_nodes) / (graph.volume or 1)
    return np.rint(shares * TOTAL_VOLUME).astype(np.int64)


def _volume_label_pairs(graph: Csr, labels: Positions, included: Flags) -> list[tuple[int, int]]:
    """List the (volume, label) of each label among the included nodes."""
    distinct = np.flatnonzero(included & (labels == graph.singletons()))
    return list(zip(_volumes(graph, labels)[distinct].tolist(), distinct.tolist(), strict=True))
