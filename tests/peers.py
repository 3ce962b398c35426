"""Graphs of each kind as igraph and leidenalg take them, for tests and benchmarks."""

import igraph
import numpy as np


def igraph_copy(graph, weights=None):
    """Return the graph with the attribute ``weight``. Other weights drop the edges that get 0."""
    weights = graph.edge_weights() if weights is None else weights
    edges, attributes = graph.edges()[weights != 0], {"weight": weights[weights != 0].tolist()}
    return igraph.Graph(graph.n_nodes, edges.tolist(), graph.is_directed, edge_attrs=attributes)


def layers_by_sign(graph):
    """Return the positive and the negative edges, as two graphs with positive weights."""
    return [igraph_copy(graph, np.maximum(sign * graph.edge_weights(), 0)) for sign in (1, -1)]
