"""The subgraph that some of a graph's nodes induce."""

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._inputs.attributes import NodeAttributes
from cdcore._utils.types import Positions


def induced_subgraph(data: GraphData, kept: Positions) -> GraphData:
    """Keep the nodes at some ascending positions, and the edges between them.

    Only the rows of those nodes are read, so the subgraphs of all communities take O(m) time.
    """
    starts = data.offsets[kept]
    lengths = data.offsets[kept + 1] - starts
    row_offsets = np.append(0, lengths.cumsum())
    arcs = np.arange(row_offsets[-1]) + np.repeat(starts - row_offsets[:-1], lengths)

    number_of = np.zeros(data.n_nodes, np.int32)  # from 1, so that most of it is never touched
    number_of[kept] = np.arange(1, len(kept) + 1)
    neighbors = number_of[data.neighbors[arcs]]
    inside = np.flatnonzero(neighbors)
    arcs = arcs[inside]
    return data._replace(
        offsets=inside.searchsorted(row_offsets).astype(np.int64),
        neighbors=neighbors[inside] - np.int32(1),
        weights=None if data.weights is None else data.weights[arcs],
        out_weights=None if data.out_weights is None else data.out_weights[arcs],
        loops=data.loops[kept] if data.loops is not None and data.loops[kept].any() else None,
        nodes=kept.astype(np.int64) if data.nodes is None else data.nodes[kept],
        attributes=NodeAttributes(data.n_nodes, data.attributes).take(kept),
        sides=None if data.sides is None else data.sides[kept],
    )
