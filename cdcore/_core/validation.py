"""Checking a graph's arrays that come from outside, as from a pickle. Kernels trust them."""

from typing import Any

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._kernels.build_csr import reverse_values
from cdcore._kernels.check_csr import copy_columns, symmetrize
from cdcore._utils.types import Sides


def check_graph_data(data: GraphData) -> GraphData:
    """Return the data, if it is a graph in CSR form, and raise otherwise."""
    fault = _find_fault(data)
    if fault:
        raise ValueError(f"this pickle is damaged: the graph's {fault}")
    return data


def _find_fault(data: GraphData) -> str | None:
    offsets, neighbors, weights, loops = data.offsets, data.neighbors, data.weights, data.loops
    n_nodes, n_arcs = np.size(offsets) - 1, np.size(neighbors)
    if not (_is_vector(offsets, np.int64, n_nodes + 1) and _is_vector(neighbors, np.int32, n_arcs)):
        return "offsets or neighbors have the wrong type"
    if n_nodes < 0 or offsets[0] or offsets[-1] != n_arcs or (offsets[1:] < offsets[:-1]).any():
        return "offsets do not ascend from 0 to the number of arcs"
    if not all(x is None or _are_weights(x, n_arcs) for x in (weights, data.out_weights)):
        return "weights are not a number for each arc"
    if loops is not None and not _are_weights(loops, n_nodes):
        return "self-loops are not a weight for each node"
    if not all(_fits_nodes(each, n_nodes) for each in (data.nodes, *data.attributes.values())):
        return "names or attributes are not one for each node"
    in_range, ascending, n_loops = copy_columns(
        offsets, neighbors, np.empty_like(neighbors), 0, n_nodes
    )
    if not (in_range and ascending) or n_loops:
        return "rows are not ascending positions of other nodes"
    if not symmetrize(offsets, neighbors, None, 0, 0, 0, n_nodes):
        return "rows are not symmetric"
    if not _has_no_empty_edges(data):
        return "weights leave an edge with none"
    if data.sides is not None and not _are_sides(data, data.sides):
        return "sides are not 0 at one end of each edge and 1 at the other"
    return None


def _has_no_empty_edges(data: GraphData) -> bool:
    if data.out_weights is None:
        return data.weights is None or bool(data.weights.all())
    incoming = reverse_values(data.offsets, data.neighbors, data.out_weights)
    has_arc = (data.out_weights != 0) | (incoming != 0)
    if data.weights is None:
        return bool(has_arc.all() and data.out_weights.min(initial=0) >= 0)
    has_negative_arc = (data.out_weights < 0) | (incoming < 0)
    return bool((has_arc & ((data.weights > 0) | has_negative_arc)).all())


def _are_sides(data: GraphData, sides: Any) -> bool:
    if not (_is_vector(sides, np.int8, data.n_nodes) and np.isin(sides, (0, 1)).all()):
        return False
    return find_edge_within_side(data, sides) is None


def find_edge_within_side(data: GraphData, sides: Sides) -> tuple[int, int] | None:
    """Return the ends of an edge or a self-loop that does not join the two sides, if any."""
    if data.loops is not None:
        node = int((data.loops != 0).argmax())
        return node, node
    is_within = np.repeat(sides, np.diff(data.offsets)) == sides[data.neighbors]
    if not is_within.any():
        return None
    arc = is_within.argmax()
    return int(data.offsets.searchsorted(arc, "right")) - 1, int(data.neighbors[arc])


def _fits_nodes(column: Any, n_nodes: int) -> bool:
    if isinstance(column, tuple):  # a sparse attribute: values by position, and a default
        return all(0 <= position < n_nodes for position in column[0])
    return column is None or len(column) == n_nodes


def _is_vector(array: Any, dtype: type[np.generic], length: int) -> bool:
    return isinstance(array, np.ndarray) and array.dtype == dtype and array.shape == (length,)


def _are_weights(array: Any, length: int) -> bool:
    return _is_vector(array, np.float64, length) and bool(np.isfinite(array).all())
