"""The one gate through which anything becomes a graph."""

import os
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._inputs.checks import check_weight_name
from cdcore._inputs.frames import from_frame
from cdcore._inputs.libraries import from_igraph, from_networkx
from cdcore._inputs.matrices import check_no_edge_array, from_dense, from_sparse
from cdcore._inputs.node_table import with_node_attributes
from cdcore._inputs.parts import Parts
from cdcore._inputs.recognition import check_not_lazy, is_frame, is_instance
from cdcore._inputs.rules import Rules
from cdcore._inputs.sides import settle_sides
from cdcore._inputs.tables.choice import Selection
from cdcore._inputs.tuples import from_tuples


def to_graph_data(
    data: Any, selection: Selection, rules: Rules, node_attributes: Any = None
) -> GraphData:
    """Recognize the kind of input, check it and convert it."""
    if (whole := _from_whole_graph(data, selection.weight, rules)) is not None:
        if (selection.source, selection.target) != (None, None):
            kind = type(data).__name__
            raise ValueError(f"source= and target= name columns of edges, which a {kind} lacks")
        graph_data, is_edge_list = whole, False
    elif is_frame(data):
        graph_data = from_frame(data, selection, rules)
        is_edge_list = graph_data.info.source is not None
    else:
        rows = _list_rows(data)
        if selection.source is None and _is_nested_square(rows):
            return to_graph_data(_as_matrix(rows), selection, rules, node_attributes)
        graph_data, is_edge_list = from_tuples(rows, selection, rules), True
    if not isinstance(data, GraphData):
        check_has_signs(graph_data, selection.weight, rules)
    graph_data = with_node_attributes(graph_data, node_attributes, may_add_nodes=is_edge_list)
    return settle_sides(graph_data, rules.bipartite)


def check_has_signs(data: GraphData, weight: object, rules: Rules) -> None:
    """Refuse ``signed=True`` where the signs may be in a column that was ignored."""
    info = data.info
    if rules.signed and weight == "weight" and info.weight is None and info.ignored:
        choices = " or ".join(f"weight={column!r}" for column in info.ignored)
        raise ValueError(
            f"signed=True needs weights, but no column was taken for them; pass {choices}"
        )


def _from_whole_graph(data: Any, weight: Any, rules: Rules) -> GraphData | None:
    """Convert what has a fixed set of nodes: a matrix or a graph. Return None for other input."""
    if isinstance(data, GraphData):
        return (data.without_weights() if weight is None else data).with_direction(rules.directed)
    if type(data) is list:
        return None
    if isinstance(data, Parts):
        return data.migrate()
    if is_instance(data, "scipy.sparse", "sparray", "spmatrix"):
        check_weight_name(weight)
        return from_sparse(data, weight is not None, rules)
    if isinstance(data, np.ndarray):
        check_weight_name(weight)
        array = np.ma.filled(data, 0).view(np.ndarray)
        if rules.bipartite:
            check_no_edge_array(array)
        return from_dense(array, weight is not None, rules)
    if is_instance(data, "networkx", "Graph"):
        return from_networkx(data, weight, rules)
    if is_instance(data, "igraph", "Graph"):
        return from_igraph(data, weight, rules)
    return None


def _list_rows(data: Any) -> list[Any]:
    if isinstance(data, str | bytes | os.PathLike):
        raise TypeError(f"{data!r} is not a graph; to load a file, use cdcore.read")
    if type(data).__module__.startswith("networkx") and "Multi" in type(data).__name__:
        raise TypeError("a multigraph's edge keys would pass for weights: pass the graph itself")
    if is_instance(data, "pandas", "Series") and data.index.nlevels == 2 and data.dtype.kind != "O":
        raise TypeError("a Series is no table of edges: pass series.reset_index(name='weight')")
    if is_instance(data, "cdcore.partition", "Partition"):
        raise TypeError("a Partition holds no edges: pass the graph first, and then the partition")
    check_not_lazy(data)
    # NetworkX's edge views are mappings too, but iterate over edges.
    if not isinstance(data, Iterable) or isinstance(data, dict):
        raise TypeError(
            f"cannot make a graph from {type(data).__name__}: pass an adjacency matrix, a NetworkX "
            "or igraph graph, a table of edges, or an iterable of (u, v) or (u, v, weight)"
        )
    return list(data)


def _as_matrix(rows: list[Any]) -> Any:
    if len(rows) in (2, 3):
        raise ValueError(
            "this nested list could be a matrix or a list of edges: pass np.array(data) for a "
            "matrix, or tuples or Graph.from_edges(*zip(*data)) for edges"
        )
    return np.array(rows)


def _is_nested_square(rows: list[Any]) -> bool:
    return (
        bool(rows)
        and all(isinstance(row, list | np.ndarray) and len(row) == len(rows) for row in rows)
        and all(isinstance(value, Real) for row in rows for value in row)
    )
