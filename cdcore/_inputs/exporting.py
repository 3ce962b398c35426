"""The way back: a graph as SciPy's, NetworkX's or igraph's, which `Graph` reads as the same."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._inputs.attributes import NodeAttributes
from cdcore._utils.types import Names, Positions, Reals, Sides

if TYPE_CHECKING:
    from scipy.sparse import csr_array

type CsrArray = csr_array[np.float64]  # evaluated lazily, so that no hint imports SciPy


def adjacency_matrix(data: GraphData) -> CsrArray:
    """Return a new matrix, with the self-loops on its diagonal."""
    from scipy.sparse import csr_array, diags_array

    offsets, neighbors, weights = data.offsets, data.neighbors, data.own_weights
    entries = np.ones(len(neighbors)) if weights is None else weights.copy()
    # scikit-learn refuses 64-bit indices, so they are used only where needed.
    index_type = np.int32 if len(neighbors) < 2**31 else np.int64
    matrix = csr_array(
        (entries, neighbors.astype(index_type), offsets.astype(index_type)),
        shape=(data.n_nodes, data.n_nodes),
    )
    if data.out_weights is not None:
        matrix.eliminate_zeros()
    return matrix if data.loops is None else matrix + diags_array(data.loops).tocsr()


class Listing(NamedTuple):
    """A graph as lists of nodes and of edges."""

    nodes: Names
    attributes: NodeAttributes
    sides: Sides | None
    edges: Positions
    weights: Reals | None
    is_directed: bool

    def to_networkx(self) -> Any:
        """Return a `networkx.Graph` or `networkx.DiGraph`."""
        networkx = import_module("networkx")
        graph = networkx.DiGraph() if self.is_directed else networkx.Graph()
        records: list[dict[str, Any]] = [{} for _ in self.nodes]
        for key in self.attributes:
            for position, value in self.attributes.items_of(key):
                records[position][key] = value
        if self.sides is not None:
            for record, side in zip(records, self.sides.tolist(), strict=True):
                record["bipartite"] = side
        graph.add_nodes_from(zip(self.nodes.tolist(), records, strict=True))
        ends = self.nodes[self.edges.T].tolist()
        if self.weights is None:
            graph.add_edges_from(zip(*ends, strict=True))
        else:
            graph.add_weighted_edges_from(zip(*ends, self.weights.tolist(), strict=True))
        return graph

    def to_igraph(self) -> Any:
        """Return an `igraph.Graph`."""
        igraph = import_module("igraph")
        graph = igraph.Graph(len(self.nodes), self.edges.tolist(), self.is_directed)
        columns = {str(key): values.tolist() for key, values in self.attributes.items()}
        own: dict[str, list[Any]] = {"name": self.nodes.tolist()}
        if self.sides is not None:
            own["type"] = self.sides.astype(bool).tolist()
        for key, values in own.items():
            if columns.get(key, values) != values:
                columns[f"original {key}"] = columns[key]
        for key, values in (columns | own).items():
            graph.vs[key] = values
        if self.weights is not None:
            graph.es["weight"] = self.weights.tolist()
        return graph
