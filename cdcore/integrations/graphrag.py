"""Hierarchical Leiden, in place of ``graspologic_native.hierarchical_leiden``, as GraphRAG uses."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from cdcore._kernels.named_tuples import extend_untracked
from cdcore._kernels.transpose import take_column
from cdcore._utils.options import Seed, check_integer, check_seed
from cdcore._utils.pickling import versioned
from cdcore._utils.types import Names
from cdcore.algorithms.recursive_split import Split, split_until_small
from cdcore.graph import Graph

__all__ = ["HierarchicalCluster", "hierarchical_leiden"]


@versioned
class HierarchicalCluster(NamedTuple):
    """A node's cluster at one level of the hierarchy.

    Attributes
    ----------
    node : hashable
        The node's name.
    cluster : int
        The cluster. No two levels share a number.
    level : int
        The depth in the hierarchy; level 0 is the coarsest.
    parent_cluster : int or None
        The node's cluster one level up, or None at level 0.
    is_final_cluster : bool
        Whether this is the node's deepest row.

    See Also
    --------
    hierarchical_leiden : Returns a list of these.

    Examples
    --------
    >>> rows = hierarchical_leiden([("a", "b", 1.0)])
    >>> {row.node: row.cluster for row in rows if row.is_final_cluster}
    {'a': 0, 'b': 0}
    """

    node: Any
    cluster: int
    level: int
    parent_cluster: int | None
    is_final_cluster: bool


def hierarchical_leiden(
    edges: Iterable[tuple[Any, Any, float]],
    starting_communities: Mapping[Any, Hashable] | None = None,
    resolution: float | None = 1.0,
    randomness: float = 0.001,
    iterations: int = 1,
    use_modularity: bool = True,
    max_cluster_size: int = 1000,
    seed: Seed = None,
    max_local_moving_iterations: int | None = None,
) -> list[HierarchicalCluster]:
    """Run Leiden, and again inside each cluster that is too large.

    Parameters
    ----------
    edges : iterable of (node, node, float)
        Each edge as ``(source, target, weight)``. Repeated edges are merged as in `cdcore.Graph`.
        Direction is ignored, and no weight may be negative.
    starting_communities : mapping, optional
        A community for each node, to start level 0 from. Nodes that it lacks start alone.
    resolution : float or None, default 1.0
        Higher values give smaller clusters. None takes the default of `cdcore.leiden`, which for
        the constant Potts model depends on the graph.
    randomness : float, default 0.001
        Ignored, since cdcore's refinement is greedy.
    iterations : int, default 1
        The number of Leiden's iterations at each level.
    use_modularity : bool, default True
        Whether to optimize modularity, or else the constant Potts model.
    max_cluster_size : int, default 1000
        A cluster of this many nodes or more is split again as a graph of its own. One that Leiden
        leaves whole is final, whatever its size.
    seed : int, numpy.random.Generator, RandomState or None, default None
        Fixes every random choice. None draws a fresh seed.
    max_local_moving_iterations : int, optional
        Ignored.

    Returns
    -------
    list of HierarchicalCluster
        The rows, by level and then by cluster. Level 0 has one for every node, so the list is
        empty if ``edges`` is.

    See Also
    --------
    cdcore.leiden : One partition, with more options.

    References
    ----------
    .. [1] D. Edge et al., "From Local to Global: A Graph RAG Approach to Query-Focused
       Summarization", arXiv:2404.16130, 2024.

    Examples
    --------
    >>> hierarchical_leiden([("a", "b", 2.0), ("b", "c", 1.0), ("c", "d", 2.0)], seed=0)[-1]
    HierarchicalCluster(node='d', cluster=1, level=0, parent_cluster=None, is_final_cluster=True)
    """
    graph = _build_graph(list(edges))
    initial = None
    if starting_communities is not None:
        numbers: dict[Hashable, int] = {}
        labels = [starting_communities.get(node, object()) for node in graph.nodes.tolist()]
        initial = [numbers.setdefault(label, len(numbers)) for label in labels]
    levels = split_until_small(
        graph,
        check_integer("max_cluster_size", max_cluster_size, 1),
        initial=initial,
        resolution=resolution,
        objective="modularity" if use_modularity else "cpm",
        iterations=iterations,
        seed=check_seed(seed),
    )
    return _list_rows(graph.nodes, levels)


def _build_graph(edges: list[Any]) -> Graph:
    """Read the edges by position: `Graph` would look for evidence of what each column holds."""
    if set(map(len, edges)) - {3}:
        example = next(edge for edge in edges if len(edge) != 3)
        raise ValueError(f"each edge must be (source, target, weight), not {example!r}")
    sources, targets, weights = (take_column(edges, index) for index in range(3))
    return Graph.from_edges(sources, targets, weights)


def _list_rows(names: Names, levels: list[Split]) -> list[HierarchicalCluster]:
    final_depth = np.zeros(len(names), np.int32)
    for depth, level in enumerate(levels):
        final_depth[level.nodes] = depth

    rows: list[HierarchicalCluster] = []
    parents = np.full(len(names), None)
    for depth, (nodes, communities) in enumerate(levels):
        # The rows of a cluster share one Python integer.
        first, last = communities[0], communities[-1]
        clusters = np.arange(first, last + 1).astype(object)[communities - first]
        records = zip(
            names[nodes].tolist(),
            clusters.tolist(),
            repeat(depth),
            parents[nodes].tolist(),
            (final_depth[nodes] == depth).tolist(),
        )
        extend_untracked(rows, HierarchicalCluster, records)
        parents[nodes] = clusters
    return rows
