"""NetworkX's functions for modularity and label propagation, with NetworkX's meanings.

The installed NetworkX's defaults override those here, which serve for the parameters that it lacks.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, pairwise
from typing import Any

import networkx as nx
import numpy as np

import cdcore
from cdcore._kernels.merge_tree import labels_after, modularity_gains
from cdcore._utils.types import Positions
from cdcore.graph import Graph, csr_of
from cdcore.integrations.networkx.conversion import Edges, read_edges
from cdcore.integrations.networkx.host import call_networkx, draw_seed

Sets = list[set[Any]]


def louvain_partitions(
    G: Any, weight: Any = "weight", resolution: float = 1, threshold: float = 1e-7, seed: Any = None
) -> Iterator[Sets]:
    """Yield each level of `cdcore.louvain`."""
    edges = read_edges(G, weight, allow_zeros=True)
    return (
        edges.communities(level) for level in _louvain_levels(edges, resolution, threshold, seed)
    )


def louvain_communities(
    G: Any,
    weight: Any = "weight",
    resolution: float = 1,
    threshold: float = 1e-7,
    max_level: int | None = None,
    seed: Any = None,
) -> Sets:
    """Return the last level of `cdcore.louvain`."""
    edges = read_edges(G, weight, allow_zeros=True)
    return edges.communities(
        _last_level(_louvain_levels(edges, resolution, threshold, seed), max_level)
    )


def _louvain_levels(
    edges: Edges, resolution: float, threshold: float, seed: Any
) -> list[Positions]:
    """Stop at the first level that gains no more than ``threshold``."""
    graph, resolution = Graph(edges.to_graph_data()), float(resolution)
    found = cdcore.louvain(graph, resolution=resolution, seed=draw_seed(seed))
    levels = [level.labels for level in found.levels]
    starts = [csr_of(graph).singletons(), *levels[:-1]]
    scores = (cdcore.modularity(graph, labels, resolution=resolution) for labels in starts)
    for count, (before, after) in enumerate(pairwise(scores), 1):
        if after - before <= threshold:
            return levels[:count]
    return levels


def leiden_partitions(
    G: Any,
    weight: Any = "weight",
    resolution: float = 1,
    seed: Any = None,
    *,
    metric: str = "modularity",
    theta: float = 0.01,
) -> Iterator[Sets]:
    """Yield each level of `cdcore.leiden`. Its refinement is greedy, so ``theta`` plays no part."""
    edges = read_edges(G, weight, allow_zeros=True)
    return (edges.communities(level) for level in _leiden_levels(edges, resolution, seed, metric))


def leiden_communities(
    G: Any,
    weight: Any = "weight",
    resolution: float = 1,
    max_level: int | None = None,
    seed: Any = None,
    *,
    metric: str = "modularity",
    theta: float = 0.01,
) -> Sets:
    """Return the last level of `cdcore.leiden`."""
    edges = read_edges(G, weight, allow_zeros=True)
    return edges.communities(
        _last_level(_leiden_levels(edges, resolution, seed, metric), max_level)
    )


def _leiden_levels(edges: Edges, resolution: float, seed: Any, metric: Any) -> list[Positions]:
    if metric not in ("cpm", "modularity"):
        raise nx.NetworkXError(f"metric must be 'cpm' or 'modularity', not {metric!r}")
    found = cdcore.leiden(
        Graph(edges.to_graph_data()),
        resolution=float(resolution),
        objective=metric,
        seed=draw_seed(seed),
    )
    return [level.labels for level in found.levels]


def _last_level(levels: list[Positions], max_level: int | None) -> Positions:
    if max_level is not None and max_level <= 0:
        raise ValueError("max_level argument must be a positive integer or None")
    return levels[:max_level][-1]


def greedy_modularity_communities(
    G: Any, weight: Any = None, resolution: float = 1, cutoff: int = 1, best_n: int | None = None
) -> Any:
    """Cut `cdcore.greedy_modularity` before its first loss, within ``cutoff`` and ``best_n``."""
    edges, n_nodes = read_edges(G, weight), len(G)
    max_count = n_nodes if best_n is None else best_n
    if not len(edges.source) or not 1 <= cutoff <= max_count <= n_nodes or best_n == 1:
        function = nx.community.greedy_modularity_communities
        return call_networkx(function, G, weight, resolution, cutoff, best_n)
    labels = _cut_greedy_dendrogram(
        Graph(edges.to_graph_data()), float(resolution), cutoff, int(max_count)
    )
    found = edges.communities(labels)
    with suppress(TypeError):  # NetworkX keeps each community in the place of its highest node
        position = {node: index for index, node in enumerate(edges.nodes)}
        found = sorted(found, key=lambda nodes: position[max(nodes)])
    found.sort(key=len, reverse=True)
    # Where there are more connected components than best_n, NetworkX joins the largest.
    n_joined = max(len(found) - int(max_count), 0) + 1
    return [frozenset().union(*found[:n_joined]), *map(frozenset, found[n_joined:])]


def _cut_greedy_dendrogram(
    graph: Graph, resolution: float, min_count: int, max_count: int
) -> Positions:
    """Merge down to ``max_count`` communities, and on to ``min_count`` while no merge loses."""
    dendrogram = cdcore.greedy_modularity(graph, resolution=resolution).dendrogram
    assert dendrogram is not None
    merges = dendrogram.merges
    gains = modularity_gains(csr_of(graph), merges, resolution)[1:]
    merged_weights = modularity_gains(csr_of(graph), merges, 0)[1:]
    is_loss = gains < -1e-10 * merged_weights  # a smaller loss is rounding
    n_required = max(graph.n_nodes - max_count, 0)
    n_optional = int(np.append(is_loss[n_required:], True).argmax())
    n_merges = min(n_required + n_optional, int(graph.n_nodes - min_count))
    return labels_after(merges[:n_merges], graph.n_nodes)


def asyn_lpa_communities(G: Any, weight: Any = None, seed: Any = None) -> Iterator[set[Any]]:
    """Yield the communities of `cdcore.lpa`. Without ``weight``, parallel edges count once."""
    return _propagate(G, weight, seed, count_repeats=weight is not None)


def fast_label_propagation_communities(
    G: Any, *, weight: Any = None, seed: Any = None
) -> Iterator[set[Any]]:
    """Yield the communities of `cdcore.lpa`."""
    return _propagate(G, weight, seed, count_repeats=True)


def _propagate(G: Any, weight: Any, seed: Any, *, count_repeats: bool) -> Iterator[set[Any]]:
    edges = read_edges(G, weight)._replace(is_directed=False)  # an arc votes at both of its ends
    graph_data = edges.to_graph_data("sum" if count_repeats else "auto")
    if graph_data.loops is not None and not G.is_directed():
        # NetworkX counts a self-loop once among a node's neighbors, and cdcore twice.
        graph_data = graph_data._replace(loops=graph_data.loops / 2)
    labels = cdcore.lpa(Graph(graph_data), seed=draw_seed(seed)).labels
    return (community for community in edges.communities(labels))


def modularity(
    G: Any, communities: Iterable[Any], weight: Any = "weight", resolution: float = 1
) -> Any:
    """Score a partition."""
    edges = read_edges(G, weight, allow_zeros=True)
    groups = list(communities)
    sizes = [len(group) for group in groups]
    numbers = np.repeat(np.arange(len(groups)), sizes).tolist()
    label_of = dict(zip(chain.from_iterable(groups), numbers, strict=True))
    labels = np.array([label_of.get(node, -1) for node in edges.nodes], np.int32)
    if not len(edges.source) or sum(sizes) != len(labels) or labels.min() < 0:
        return call_networkx(nx.community.modularity, G, groups, weight, resolution)
    return cdcore.modularity(Graph(edges.to_graph_data()), labels, resolution=float(resolution))
