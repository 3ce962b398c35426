"""Arcs in a file, and the direction that a file declares for its records."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._inputs.edges import Records
from cdcore._inputs.rules import Rules
from cdcore._utils.types import Flags, Names, Positions, Reals

type Builder = Callable[[Names, Positions, Positions, Reals | None, Rules], GraphData]


def build_as_declared(
    build: Builder, records: Records, is_directed: bool | None, is_edge: Flags | None, rules: Rules
) -> GraphData:
    """Build a graph with the direction that a file declares, unless the ``rules`` overrule it.

    ``is_directed`` is None if the file does not say. ``is_edge`` flags any undirected records among
    the others. In a directed graph, each undirected record is two arcs.
    """
    names, source, target, weights = records[:4]
    if is_directed is None and not rules.directed:
        return build(names, source, target, weights, rules)
    undirected = partial(build, names, source, target, weights, rules._replace(directed=False))
    if is_directed is False:
        return undirected().with_info(symmetrized=False).with_direction(rules.directed)
    if rules.directed is False:
        return undirected().with_info(symmetrized=True)
    rules = rules._replace(directed=True)
    if is_edge is None or not is_edge.any():
        return build(names, source, target, weights, rules)

    graph_data = build(names, *with_reverses(source, target, weights, is_edge), rules)
    symmetrized = undirected()  # in which each such record still counts once
    if len(symmetrized.neighbors) != len(graph_data.neighbors):  # some signs have canceled
        return graph_data
    return graph_data._replace(weights=symmetrized.weights)


def with_reverses(
    source: Positions, target: Positions, weights: Reals | None, chosen: Flags | bool, sign: int = 1
) -> tuple[Positions, Positions, Reals | None]:
    """Append the reverse of each chosen record that is no self-loop, with this sign."""
    chosen = chosen & (source != target)
    if weights is not None:
        weights = np.append(weights, sign * weights[chosen])
    return np.append(source, target[chosen]), np.append(target, source[chosen]), weights


def from_records(
    nodes: Names, source: Positions, target: Positions, weights: Reals | None, rules: Rules
) -> GraphData:
    """Build a graph by the rules for a list of edges."""
    return rules.build(len(nodes), source, target, weights, nodes)


def from_multi_edges(
    nodes: Names, source: Positions, target: Positions, weights: Reals | None, rules: Rules
) -> GraphData:
    """Build a graph in which parallel edges add up, whichever end each lists first."""
    graph_data = from_records(nodes, source, target, weights, rules._replace(repeats="sum"))
    return graph_data.with_info(symmetrized=False)


def from_arcs(
    nodes: Names, source: Positions, target: Positions, weights: Reals | None, rules: Rules
) -> GraphData:
    """Build a graph in which parallel arcs add up, and a matrix of ones is unweighted.

    The arcs must be checked. Small files would take longer to import `scipy.sparse` than to read.
    """
    if weights is not None and ((weights == 0) | (weights == 1)).all():
        if not weights.all():
            source, target = source[weights > 0], target[weights > 0]
        weights = None
    if weights is None and _has_parallel_arcs(len(nodes), source, target):
        weights = np.ones(len(source))
    return rules.build(len(nodes), source, target, weights, nodes)


def _has_parallel_arcs(n_nodes: int, source: Positions, target: Positions) -> bool:
    cells = source * np.int64(n_nodes) + target
    cells.sort()
    return bool((cells[1:] == cells[:-1]).any())
