"""The graphs of other libraries as input. None of them is imported."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._inputs.attributes import NodeAttributes, as_column
from cdcore._inputs.checks import check_weight_name, check_weights, name_edge
from cdcore._inputs.matrices import from_sparse
from cdcore._inputs.names import as_names
from cdcore._inputs.rules import Rules
from cdcore._kernels.networkx_edges import adjacency_edges, fill_missing_weights
from cdcore._utils.types import Names, Positions

# Edge attributes, in lower case, that only identify an edge.
EDGE_IDENTIFIERS = {"id", "edge id", "key", "networkx_key", "_nx_multiedge_key", "_igraph_index"}


def from_networkx(graph: Any, weight: str | None, rules: Rules) -> GraphData:
    """Build a graph from any of NetworkX's four classes. A missing weight, or None, is 1."""
    other_keys: dict[Any, None] = {}
    names, source, target, weights = networkx_edges(graph, weight, other_keys)
    if weights is not None:
        fill_missing_weights(weights)
    elif len(source):
        check_weight_name(weight)
    graph_data = from_parallel_edges(names, source, target, weights, graph.is_directed(), rules)
    attributes = NodeAttributes.from_records([each for _, each in graph.nodes.data()])
    used = None if weights is None else weight
    return with_edge_attributes(graph_data._replace(attributes=attributes), used, other_keys)


def networkx_edges(
    graph: Any, weight: object, other_keys: dict[Any, None] | None = None
) -> tuple[Names, Positions, Positions, list[Any] | None]:
    """Return the nodes, and the ends and any weights of the edges, in NetworkX's order.

    The names of the edges' other attributes are added to ``other_keys``, if that is given.
    """
    adjacency, names = dict(graph.adjacency()), list(graph)
    nodes, positions = as_names(names), None
    if nodes.dtype == object or not np.array_equal(nodes, np.arange(len(nodes))):
        positions = dict(zip(names, range(len(names)), strict=True))
    rows = [adjacency[name] for name in names]
    directed, multigraph = graph.is_directed(), graph.is_multigraph()
    return nodes, *adjacency_edges(rows, positions, weight, directed, multigraph, other_keys)


def igraph_names(graph: Any) -> Names:
    """Return an igraph graph's own names, or those that NetworkX gave it, or else positions."""
    for key in "name", "_nx_name":
        if key in graph.vs.attributes() and len({*graph.vs[key]} - {None}) == graph.vcount():
            return as_column(graph.vs[key])
    return np.arange(graph.vcount())


def from_igraph(graph: Any, weight: str | None, rules: Rules) -> GraphData:
    """Build a graph from an igraph graph. Its nodes are named by ``name``, if that is distinct."""
    ends = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int32, 2 * graph.ecount())
    source, target = ends.reshape(-1, 2).T.copy()
    weights = None
    if weight in graph.es.attributes():
        weights = graph.es[weight]
        fill_missing_weights(weights)
    elif len(source):
        check_weight_name(weight)
    attributes = {key: as_column(graph.vs[key]) for key in graph.vs.attributes()}
    names = igraph_names(graph)
    graph_data = from_parallel_edges(names, source, target, weights, graph.is_directed(), rules)
    graph_data = graph_data._replace(attributes=attributes)
    used = None if weights is None else weight
    return with_edge_attributes(graph_data, used, graph.es.attributes())


def list_edge_attributes(graph: Any) -> tuple[list[int], list[int], dict[Any, dict[int, Any]]]:
    """Return the edges of a NetworkX or igraph graph, and each attribute's values by edge."""
    if hasattr(graph, "adjacency"):
        positions = {name: position for position, name in enumerate(graph)}
        edges = [(positions[u], positions[v], record) for u, v, record in graph.edges.data()]
    else:
        edges = [(edge.source, edge.target, edge.attributes()) for edge in graph.es]
    attributes: dict[Any, dict[int, Any]] = {}
    for index, (_, _, record) in enumerate(edges):
        for key, value in record.items():
            if value is not None:
                attributes.setdefault(key, {})[index] = value
    return [edge[0] for edge in edges], [edge[1] for edge in edges], attributes


def with_edge_attributes(
    graph_data: GraphData, weight: str | None, keys: Iterable[object]
) -> GraphData:
    """Record which of the edges' attributes held the weights, and that the others were ignored."""
    others = (str(key) for key in keys if key != weight)
    ignored = tuple(name for name in others if name.lower() not in EDGE_IDENTIFIERS)
    return graph_data.with_info(weight=weight, ignored=ignored)


def from_parallel_edges(
    nodes: Names,
    source: Positions,
    target: Positions,
    weights: Any,
    directed: bool,
    rules: Rules,
) -> GraphData:
    """Build a graph in which parallel edges add up, as they do in the library's own matrix."""
    if weights is not None:
        weights = check_weights(
            weights, lambda i: name_edge(nodes, source[i], target[i]), rules.signed
        )
    if not directed:
        edges = Rules("sum", signed=rules.signed).build(len(nodes), source, target, weights, nodes)
        return edges.with_info(symmetrized=False).with_direction(rules.directed)

    from scipy.sparse import coo_array

    data = np.ones(len(source)) if weights is None else weights
    matrix = coo_array((data, (source, target)), shape=(len(nodes), len(nodes)))
    rules = rules.declaring(directed=True)._replace(bipartite=None)
    return from_sparse(matrix, True, rules, nodes).with_info(symmetrized=not rules.directed)
