"""NetworkX's functions on shortest paths. A weight is a length, and only equal lengths tie."""

from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np

from cdcore._utils.runner import Runner
from cdcore._utils.types import Integers, Positions
from cdcore.algorithms.betweenness import betweenness_from_sources
from cdcore.algorithms.brandes import EdgeLengths
from cdcore.algorithms.girvan_newman import GirvanNewmanState
from cdcore.graph import Graph
from cdcore.integrations.networkx.conversion import Edges, read_edges
from cdcore.integrations.networkx.host import VERSION, call_networkx


class _SimpleGraph:
    """A NetworkX graph with its parallel edges merged, for searches of shortest paths.

    Attributes
    ----------
    graph
        The merged graph, without weights.
    rows
        For each NetworkX edge, its row in ``graph.edges()``.
    is_shortest
        For each NetworkX edge, whether no parallel edge is shorter.
    lengths, tie_ranks
        For each merged edge other than a self-loop, its length and its position in ``G.edges``.
    """

    def __init__(self, edges: Edges) -> None:
        self.graph = Graph(edges._replace(weights=None).to_graph_data("auto"))
        pair_keys = edges.source.astype(np.int64) * len(edges.nodes) + edges.target
        _, first_edges, self.rows = np.unique(pair_keys, return_index=True, return_inverse=True)
        is_not_loop = edges.source[first_edges] != edges.target[first_edges]
        self.tie_ranks: Integers = first_edges[is_not_loop]
        self.lengths, self.is_shortest = None, np.ones(len(pair_keys), bool)
        if edges.weights is not None:  # of parallel edges, paths take only the shortest
            shortest = np.full(len(first_edges), np.inf)
            np.minimum.at(shortest, self.rows, edges.weights)
            self.lengths = EdgeLengths(shortest[is_not_loop], tolerance=0.0)
            self.is_shortest = edges.weights == shortest[self.rows]

    def splits(self) -> Iterator[Positions]:
        """Yield the components, and again whenever the removal of edges has split one."""
        with Runner() as runner:
            state = GirvanNewmanState(self.graph, runner, self.lengths, self.tie_ranks)
            yield state.components()
            while state.n_removed < state.n_edges:
                if state.remove_top_edge() is not None:
                    yield state.components()


def edge_betweenness_centrality(
    G: Any, k: int | None = None, normalized: bool = True, weight: Any = None, seed: Any = None
) -> Any:
    """Return `cdcore.edge_betweenness` by edge. ``k`` samples the nodes that NetworkX would."""
    edges, n_nodes = read_edges(G, weight), len(G)
    if n_nodes < 2 or (k is not None and not 0 < k <= n_nodes):
        return call_networkx(nx.edge_betweenness_centrality, G, k, normalized, weight, seed)
    is_source = np.full(n_nodes, k is None)
    if k is not None:
        is_source[nx.utils.create_py_random_state(seed).sample(list(range(n_nodes)), k)] = True
    simple = _SimpleGraph(edges)
    with Runner() as runner:
        betweenness = betweenness_from_sources(simple.graph, is_source, simple.lengths, runner)
    if normalized:
        betweenness *= 1 / (n_nodes * (n_nodes - 1))
    elif not edges.is_directed:  # each pair was counted from both of its ends
        betweenness *= 1 / 2
    if k is not None and VERSION >= (3, 6):  # earlier versions do not extrapolate from the sample
        betweenness *= n_nodes / k
    # Parallel edges that are equally short share their pair's betweenness.
    shares = simple.is_shortest / np.bincount(simple.rows, simple.is_shortest)[simple.rows]
    return dict(zip(G.edges, (betweenness[simple.rows] * shares).tolist(), strict=True))


def girvan_newman(G: Any, most_valuable_edge: None = None) -> Any:
    """Yield the components after each split of `cdcore.girvan_newman`.

    NetworkX's function ignores weights and direction.
    """
    edges = read_edges(G.to_undirected() if G.is_directed() else G, None)
    if not len(edges.source):
        return call_networkx(nx.community.girvan_newman, G)
    splits = _SimpleGraph(edges).splits()
    next(splits)  # the components before any removal
    return (tuple(edges.communities(labels)) for labels in splits)


def edge_betweenness_partition(G: Any, number_of_sets: int, *, weight: Any = None) -> Any:
    """Return the first components that number at least ``number_of_sets``."""
    if not 1 < number_of_sets < len(G):
        return call_networkx(nx.community.edge_betweenness_partition, G, number_of_sets)
    edges = read_edges(G, weight)
    splits = _SimpleGraph(edges).splits()
    return edges.communities(
        next(labels for labels in splits if len(np.unique(labels)) >= number_of_sets)
    )
