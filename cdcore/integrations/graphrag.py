"""Hierarchical Leiden, in place of ``graspologic_native.hierarchical_leiden``, as GraphRAG uses."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from cdcore._kernels.memberships import HierarchicalCluster, list_memberships
from cdcore._options import Seed, check_integer, check_seed
from cdcore.algorithms.hierarchy import split_until_small
from cdcore.graph import Graph

__all__ = ["HierarchicalCluster", "hierarchical_leiden"]


def hierarchical_leiden(
    edges: Iterable[tuple[Any, Any, float]],
    starting_communities: Mapping[Any, Hashable] | None = None,
    resolution: float = 1.0,
    randomness: float = 0.001,
    iterations: int = 1,
    use_modularity: bool = True,
    max_cluster_size: int = 1000,
    seed: Seed = None,
    max_local_moving_iterations: int | None = None,
) -> list[HierarchicalCluster]:
    """Run `cdcore.leiden`, and again inside each cluster of ``max_cluster_size`` or more nodes.

    Level 0 is the coarsest, and has a row for every node. A cluster that Leiden leaves whole is
    final, whatever its size. Cluster numbers run on through the levels.

    Nodes that ``starting_communities`` lacks start alone. Repeated edges follow `Graph`'s rules.
    ``randomness`` and ``max_local_moving_iterations`` tune another implementation, and are ignored.

    Examples
    --------
    >>> hierarchical_leiden([("a", "b", 2.0), ("b", "c", 1.0), ("c", "d", 2.0)], seed=0)[-1]
    HierarchicalCluster(node='d', cluster=1, level=0, parent_cluster=None, is_final_cluster=True)
    """
    graph = Graph(edges)
    if not graph.n_nodes:
        raise ValueError("there are no edges")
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
    return list_memberships(graph.nodes.tolist(), levels)
