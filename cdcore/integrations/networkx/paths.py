"""NetworkX's functions on shortest paths. A weight is a length, and only equal lengths tie."""

from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np

from cdcore._runner import Runner
from cdcore._types import Integers, Positions
from cdcore.algorithms.betweenness import Lengths, sum_flows
from cdcore.algorithms.divisive import Remains
from cdcore.graph import Graph
from cdcore.integrations.networkx.conversion import Edges, by_networkx, read_edges


class _Paths:
    """A graph without weights, and which of its rows of ``edges()`` each NetworkX edge is."""

    def __init__(self, edges: Edges) -> None:
        self.graph = Graph(edges._replace(weights=None).fold("auto"))
        codes = edges.source.astype(np.int64) * len(edges.nodes) + edges.target
        _, firsts, self.rows = np.unique(codes, return_index=True, return_inverse=True)
        is_link = edges.source[firsts] != edges.target[firsts]
        self.ranks: Integers = firsts[is_link]
        self.lengths, self.is_shortest = None, np.ones(len(codes), bool)
        if edges.weights is not None:  # of parallel edges, paths take only the shortest
            least = np.full(len(firsts), np.inf)
            np.minimum.at(least, self.rows, edges.weights)
            self.lengths = Lengths(least[is_link], 0.0)
            self.is_shortest = edges.weights == least[self.rows]

    def splits(self) -> Iterator[Positions]:
        """Yield the components, and again whenever the removal of edges has split one."""
        with Runner() as runner:
            remains = Remains(self.graph, runner, self.lengths, self.ranks)
            yield remains.components()
            while remains.n_removed < len(remains.ends):
                if remains.remove_top_edge() is not None:
                    yield remains.components()


def edge_betweenness_centrality(
    G: Any, k: int | None = None, normalized: bool = True, weight: Any = None, seed: Any = None
) -> Any:
    """Return `cdcore.edge_betweenness` by edge. ``k`` samples the nodes that NetworkX would."""
    edges, n_nodes = read_edges(G, weight), len(G)
    if n_nodes < 2 or (k is not None and not 0 < k <= n_nodes):
        return by_networkx(nx.edge_betweenness_centrality, G, k, normalized, weight, seed)
    sources = np.full(n_nodes, k is None)
    if k is not None:
        sources[nx.utils.create_py_random_state(seed).sample(list(range(n_nodes)), k)] = True
    paths = _Paths(edges)
    with Runner() as runner:
        flows = sum_flows(paths.graph, sources, paths.lengths, runner)
    flows *= (1 / (n_nodes - 1) if normalized else n_nodes / 2) / (k or n_nodes)
    shares = paths.is_shortest / np.bincount(paths.rows, paths.is_shortest)[paths.rows]
    return dict(zip(G.edges, (flows[paths.rows] * shares).tolist(), strict=True))


def girvan_newman(G: Any, most_valuable_edge: None = None) -> Any:
    """Yield the components after each split of `cdcore.girvan_newman`, which ignores weights."""
    edges = read_edges(G.to_undirected() if G.is_directed() else G, None)
    if not len(edges.source):
        return by_networkx(nx.community.girvan_newman, G)
    splits = _Paths(edges).splits()
    next(splits)
    return (tuple(edges.sets(labels)) for labels in splits)


def edge_betweenness_partition(G: Any, number_of_sets: int, *, weight: Any = None) -> Any:
    """Return the first components that number at least ``number_of_sets``."""
    if not 1 < number_of_sets < len(G):
        return by_networkx(nx.community.edge_betweenness_partition, G, number_of_sets)
    edges = read_edges(G, weight)
    splits = _Paths(edges).splits()
    return edges.sets(next(each for each in splits if len(np.unique(each)) >= number_of_sets))
