"""From a NetworkX graph, and back to NetworkX's types.

`NotImplementedError` hands a call on to the next backend, which is NetworkX itself by default.
"""

from typing import Any, NamedTuple

import numpy as np

from cdcore._core.building import Repeats, build_graph_data
from cdcore._core.graph_data import GraphData
from cdcore._inputs.labels import group_nodes
from cdcore._inputs.libraries import networkx_edges
from cdcore._kernels.relabel import number_by_first_node
from cdcore._utils.types import Positions, Reals


class Edges(NamedTuple):
    """A graph's own node objects, and its edges in the order of ``G.edges``."""

    nodes: list[Any]
    source: Positions
    target: Positions
    weights: Reals | None
    is_directed: bool

    def to_graph_data(self, repeats: Repeats = "sum") -> GraphData:
        """Return the graph on the node positions, with parallel edges merged."""
        nodes, source, target, weights, is_directed = self
        return build_graph_data(
            len(nodes), source, target, weights, repeats, None, directed=is_directed
        )

    def communities(self, labels: Positions) -> list[set[Any]]:
        """Return the nodes with each label, in the order of their first nodes."""
        return group_nodes(self.nodes, number_by_first_node(labels)[0], set)


def read_edges(graph: Any, weight: object, *, allow_zeros: bool = False) -> Edges:
    """Read a graph whose weights are positive, or with ``allow_zeros`` not all 0."""
    _, source, target, values = networkx_edges(graph, weight)
    weights = None if values is None else _as_weights(values, len(graph), allow_zeros)
    return Edges(list(graph), source, target, weights, graph.is_directed())


def _as_weights(values: list[Any], n_nodes: int, allow_zeros: bool) -> Reals:
    """Convert weights to floats, or decline those on which NetworkX's arithmetic would differ."""
    kinds = set(map(type, values))
    if not all(issubclass(kind, int | float | np.integer | np.floating) for kind in kinds):
        raise NotImplementedError("cdcore takes only integers and floats as weights")
    has_integers = any(issubclass(kind, int | np.integer) for kind in kinds)
    if has_integers and max(values) >= 2**53 / n_nodes:
        raise NotImplementedError("cdcore cannot add up such large integers exactly")
    weights = np.fromiter(values, np.float64, len(values))
    is_low_enough = 0 < weights.max() < 1e150
    is_high_enough = weights.min() >= 0 if allow_zeros else weights.min() > 0
    if not (is_low_enough and is_high_enough):
        raise NotImplementedError("cdcore takes only positive, finite weights")
    return weights
