"""The objectives of directed, bipartite and signed graphs, from dense matrices."""

import numpy as np


def arcs(graph):
    """Return the matrix whose entries are arcs. An undirected edge is two, and a loop as well."""
    matrix = graph.to_scipy().toarray()
    if graph.is_directed:
        return matrix
    if graph.is_bipartite:
        return matrix * (graph.sides[:, None] < graph.sides)
    return matrix + np.diag(np.diag(matrix))


def modularity(graph, labels, resolution=1.0):
    matrix = arcs(graph)
    expected = sum(
        sign * np.outer(part.sum(axis=1), part.sum(axis=0)) / part.sum()
        for sign in (1, -1)
        if (part := np.maximum(sign * matrix, 0)).any()
    )
    inside = (matrix - resolution * expected)[np.equal.outer(labels, labels)]
    return inside.sum() / (np.abs(matrix).sum() or 1)


def cpm(graph, labels, resolution):
    is_pair = np.equal.outer(labels, labels) & ~np.eye(len(labels), dtype=bool)
    total = (graph.to_scipy().toarray() - resolution)[is_pair].sum()
    return total if graph.is_directed else total / 2
