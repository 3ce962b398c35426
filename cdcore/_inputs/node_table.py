"""The ``node_attributes`` that a caller passes beside the edges, matched by node name."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._inputs.attributes import NodeAttributes
from cdcore._inputs.names import as_names, check_distinct, flag_missing, locate, sort_names
from cdcore._inputs.recognition import check_not_lazy
from cdcore._inputs.sides import has_side, sides_in_names
from cdcore._inputs.spelling import check_types
from cdcore._inputs.tables.column import plain
from cdcore._utils.types import Names

NAME_COLUMNS = ("node", "nodeid", "vertex", "id", "name")  # the best first

Attributes = dict[Any, tuple[Names, Names]]
"""For each attribute, some node names and their values."""


def with_node_attributes(data: GraphData, table: Any, *, may_add_nodes: bool) -> GraphData:
    """Attach a frame or dict of attributes. A list of edges gains the nodes that have no edge."""
    if table is None:
        return data
    check_not_lazy(table)
    nodes = np.arange(data.n_nodes) if data.nodes is None else data.nodes
    known = set(nodes.tolist())
    if isinstance(table, Mapping):
        listed, attributes = _from_dict(table, known)
    elif hasattr(table, "columns"):
        listed, attributes = _from_frame(table, known)
    else:
        raise TypeError(f"node_attributes must be a frame or a dict, not {type(table).__name__}")

    if unknown := [name for name in listed if name not in known]:
        if not may_add_nodes or (known and known.isdisjoint(listed)):
            raise ValueError(f"node_attributes names {unknown[0]!r}, which is not in the graph")
        data = _with_isolated(data, nodes, as_names(unknown))
        nodes = np.asarray(data.nodes)
        check_types(nodes.tolist())

    columns = dict(NodeAttributes(len(nodes), data.attributes).columns)
    placed, positions = None, np.empty(0, np.int32)
    for key, (names, values) in attributes.items():
        if names is not placed:  # the columns of a frame share their names
            check_distinct(names, "node_attributes")
            placed, positions = names, locate(names, nodes, "the graph")
        columns[key] = _spread(values, positions, len(nodes))
    return data._replace(attributes=NodeAttributes(len(nodes), columns))


def _from_dict(table: Mapping[Any, Any], nodes: set[Any]) -> tuple[list[Any], Attributes]:
    """Read ``{attribute: {node: value}}`` or ``{node: {attribute: value}}``."""
    for key, values in table.items():
        if not hasattr(values, "items"):
            raise TypeError(
                f"node_attributes[{key!r}] must be a dict or a Series, so that its values are "
                f"matched by name, not {type(values).__name__}"
            )
    rows = {key: dict(values.items()) for key, values in table.items()}
    inner = dict.fromkeys(key for values in rows.values() for key in values)
    # An attribute may share its name with a node, so the larger share of nodes decides.
    outer_share, inner_share = (len(nodes & {*keys}) / (len(keys) or 1) for keys in (rows, inner))
    if outer_share == inner_share > 0:
        raise ValueError("either level of keys in node_attributes could be nodes; pass a frame")
    if outer_share > inner_share:
        by_attribute: dict[Any, dict[Any, Any]] = {key: {} for key in inner}
        for node, values in rows.items():
            for key, value in values.items():
                by_attribute[key][node] = value
        listed, rows = list(rows), by_attribute
    else:
        listed = list(inner)
    return listed, {key: (as_names(each), as_names(each.values())) for key, each in rows.items()}


def _from_frame(frame: Any, nodes: set[Any]) -> tuple[list[Any], Attributes]:
    """Find the nodes in an index that has labels, in a column named for them, or by the values."""
    columns = {key: as_names(frame[key].to_numpy()) for key in frame.columns}
    index = as_names(frame.index.to_numpy()) if hasattr(frame, "index") else None
    candidates = _holding_nodes(columns, nodes)
    may_be_names = index is not None and not nodes.isdisjoint(index.tolist())
    may_count_rows = may_be_names and frame.index.dtype.kind in "iu" and frame.index.name is None
    if index is None or not may_be_names or (may_count_rows and candidates):
        names = columns.pop(_name_column(columns, candidates))
    else:
        names = index
    return names.tolist(), {key: (names, values) for key, values in columns.items()}


def _holding_nodes(columns: dict[Any, Names], nodes: set[Any]) -> list[Any]:
    """List the columns of distinct values of which most are nodes, or which have most nodes."""
    found = []
    for key, values in columns.items():
        if values.dtype == object and not all(x.__hash__ for x in values.tolist()):
            continue
        distinct = set(values.tolist())
        is_mostly_nodes = 2 * len(distinct & nodes) > min(len(distinct), len(nodes))
        if is_mostly_nodes and (len(distinct) == len(values) or plain(key) in NAME_COLUMNS):
            found.append(key)
    return found


def _name_column(columns: dict[Any, Names], candidates: list[Any]) -> Any:
    for name in NAME_COLUMNS:
        for key in candidates:
            if plain(key) == name:
                return key
    if len(candidates) == 1 and columns[candidates[0]].dtype == object:
        return candidates[0]
    raise ValueError(
        f"cannot tell where node_attributes has the names of the nodes; its columns are "
        f"{list(columns)}. Name that column 'node', or make it the index and give that a name"
    )


def _spread(values: Names, positions: Names, n_nodes: int) -> Names:
    """Put values in their nodes' places, with None for a gap."""
    is_whole = len(values) == n_nodes and values.dtype != object and not (values != values).any()
    if is_whole:
        column = np.empty(n_nodes, values.dtype)
        column[positions] = values
        return column
    column = np.full(n_nodes, None, object)
    is_present = ~flag_missing(values)
    column[positions[is_present]] = values[is_present]
    return column


def _with_isolated(data: GraphData, nodes: Names, added: Names) -> GraphData:
    """Return the graph with more nodes, all in sorted order."""
    if data.sides is not None and not all(map(has_side, added.tolist())):
        raise ValueError("in a bipartite table, node_attributes must name (0, id) or (1, id)")
    names, (positions, _) = sort_names([nodes, added])
    source, target = positions[data.arc_sources()], positions[data.neighbors]
    order = (source.astype(np.int64) << 32 | target).argsort(kind="stable")
    loops = None
    if data.loops is not None:
        loops = np.zeros(len(names))
        loops[positions] = data.loops
    return data._replace(
        offsets=np.append(0, np.bincount(source, minlength=len(names)).cumsum()),
        neighbors=target[order],
        weights=None if data.weights is None else data.weights[order],
        loops=loops,
        nodes=names,
        out_weights=None if data.out_weights is None else data.out_weights[order],
        sides=None if data.sides is None else sides_in_names(names),
    )
