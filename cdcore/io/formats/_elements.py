"""What GML, GraphML and GEXF share: nodes with ids and attributes, and edges between the ids."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._inputs.attributes import NodeAttributes
from cdcore._inputs.checks import check_weight_name, check_weights, name_edge
from cdcore._inputs.edges import Records
from cdcore._inputs.libraries import with_edge_attributes
from cdcore._utils.types import Flags, Names, Positions, Reals
from cdcore.io._options import Options
from cdcore.io._text.source import LineError, composed, quote, to_names
from cdcore.io.formats._arcs import build_as_declared, from_arcs, from_multi_edges, from_records


class Nodes(NamedTuple):
    """A document's nodes. They are named by their labels if each has its own, or else by id."""

    ids: list[str]
    labels: Sequence[str]
    attributes: NodeAttributes


class Edges(NamedTuple):
    """A document's edges, between the ids of nodes."""

    sources: list[str]
    targets: list[str]
    keys: Collection[str]  # the names of their attributes
    weight_key: str | None
    weights: Sequence[str | None]  # of each edge, if there is a ``weight_key``
    directed: bool | None  # by default; None if the document does not say
    directions: Sequence[bool | None]  # of each edge, which may overrule the default
    multigraph: bool  # whether a repeated edge is a parallel edge, even without weights


def choose_weight_key(
    keys: Collection[str], asked: str | None, is_text: Callable[[str], bool] | None = None
) -> str | None:
    """Return the edge attribute that holds the weights, if any does.

    Its name is the one asked for or, failing that, the same in another letter case. Formats that
    pass ``is_text`` also take ``value`` for the default, unless that attribute is text.
    """
    if asked is None:
        return None
    matches = _keys_named(keys, asked)
    if not matches and asked == "weight" and is_text is not None:
        matches = [key for key in _keys_named(keys, "value") if not is_text(key)]
    if len(matches) > 1:
        raise ValueError(
            f"the weights could be any of {quote(matches)}; name one, as in weight={matches[0]!r}"
        )
    return matches[0] if matches else None


def _keys_named(keys: Collection[str], name: str) -> list[str]:
    return [name] if name in keys else [key for key in keys if key.lower() == name.lower()]


def from_elements(
    nodes: Nodes, edges: Edges, line_of: Callable[[str, int], int], options: Options
) -> GraphData:
    """Return a document's graph. ``line_of`` takes ``"node"`` or ``"edge"``, and an index."""
    positions: dict[str, int] = {}
    for index, name in enumerate(nodes.ids):
        if positions.setdefault(name, index) != index:
            raise LineError(line_of("node", index), f"id {quote(name)} is used twice")
    source = _locate(edges.sources, positions, line_of)
    target = _locate(edges.targets, positions, line_of)
    names = _names(nodes)

    weights: Reals | None = None
    if edges.weight_key is not None:
        weights = check_weights(
            [text or 1 for text in edges.weights],
            lambda i: f"line {line_of('edge', i)}: {name_edge(names, source[i], target[i])}",
            options.rules.signed,
        )
    elif edges.sources:
        check_weight_name(options.weight)

    declared, is_edge = _declared_direction(edges)
    is_directed = options.rules.directed if declared is None else declared
    build = from_records
    if is_directed and (edges.multigraph or weights is not None):
        build = from_arcs
    elif edges.multigraph:
        build = from_multi_edges
    records = Records(names, source, target, weights)
    graph_data = build_as_declared(build, records, declared, is_edge, options.rules)
    graph_data = graph_data._replace(attributes=nodes.attributes)
    graph_data = with_edge_attributes(graph_data, edges.weight_key, edges.keys)
    return graph_data if declared else graph_data.with_info(symmetrized=False)


def _declared_direction(edges: Edges) -> tuple[bool | None, Flags | None]:
    """Tell whether a document is directed, and flag any undirected edges among its arcs."""
    directions = set(edges.directions) or {edges.directed}
    if directions == {None}:
        return None, None
    if True not in directions:
        return False, None
    if len(directions) == 1:
        return True, None
    return True, ~np.array(edges.directions, bool)


def _names(nodes: Nodes) -> Names:
    labels = [composed(label) for label in nodes.labels if label]
    if len(set(labels)) == len(nodes.ids):
        return to_names(labels)
    ids = [composed(name) for name in nodes.ids]
    if len(set(ids)) == len(ids):
        return to_names(ids)
    return to_names(nodes.ids)  # some differ only in how their accents are spelled


def _locate(
    ids: list[str], positions: dict[str, int], line_of: Callable[[str, int], int]
) -> Positions:
    try:
        return np.fromiter(map(positions.__getitem__, ids), np.int32, len(ids))
    except KeyError as error:
        line = line_of("edge", ids.index(error.args[0]))
        raise LineError(line, f"no node has the id {quote(error.args[0])}") from None
