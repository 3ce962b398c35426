"""The subgraph that some of a graph's nodes induce."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._inputs.attributes import NodeAttributes
from cdcore._inputs.names import as_names, locate
from cdcore._utils.types import Flags, Names


def induced_subgraph(data: GraphData, chosen: Iterable[Any]) -> GraphData:
    """Keep the nodes that are named or flagged, and the edges between them."""
    nodes = np.arange(data.n_nodes) if data.nodes is None else data.nodes
    is_kept = _flag_nodes(chosen, nodes)
    kept = np.flatnonzero(is_kept).astype(np.int32)
    data = data.keep_arcs(np.repeat(is_kept, np.diff(data.offsets)) & is_kept[data.neighbors])
    return data._replace(
        offsets=data.offsets[np.append(is_kept, True)],
        neighbors=(is_kept.cumsum(dtype=np.int32) - np.int32(1))[data.neighbors],
        loops=data.loops[kept] if data.loops is not None and data.loops[kept].any() else None,
        nodes=nodes[kept],
        attributes=NodeAttributes(len(nodes), data.attributes).take(kept),
        sides=None if data.sides is None else data.sides[kept],
    )


def _flag_nodes(chosen: Iterable[Any], nodes: Names) -> Flags:
    if isinstance(chosen, str | bytes) or not isinstance(chosen, Iterable):
        raise TypeError(f"nodes must be a collection of names, not {chosen!r}")
    names = as_names(chosen)
    if len(names) and all(isinstance(name, bool | np.bool_) for name in names):
        if len(names) != len(nodes):
            raise ValueError(f"{len(names):,} booleans cannot flag {len(nodes):,} nodes")
        return names.astype(bool)
    is_kept = np.zeros(len(nodes), bool)
    is_kept[locate(names, nodes, "the graph")] = True
    return is_kept
