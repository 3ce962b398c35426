"""The classic methods' definitions, on dense matrices."""

import igraph
import numpy as np


def girvan_newman(graph):
    """Return the components' labels for each number of components."""
    edges, weights = graph.edges().tolist(), graph.edge_weights().tolist()
    labels_by_count = {}
    while True:
        remaining = igraph.Graph(graph.n_nodes, edges)
        labels = remaining.connected_components().membership
        labels_by_count[len(set(labels))] = labels
        if len(set(labels)) == graph.n_nodes:
            return labels_by_count
        scores = np.divide(remaining.edge_betweenness(), weights)
        top = np.argmax(scores >= scores.max() * (1 - 1e-9))
        del edges[top], weights[top]


def jaccard(graph, closed):
    """Return the weighted Jaccard similarity of every two open or closed neighborhoods."""
    rows = graph.to_scipy().toarray().astype(float)
    np.fill_diagonal(rows, 0)
    if closed:
        np.fill_diagonal(rows, rows.sum(axis=1) / np.maximum(np.count_nonzero(rows, axis=1), 1))
    minima, maxima = (pick(rows[:, None], rows).sum(axis=2) for pick in (np.minimum, np.maximum))
    return minima / np.where(maxima > 0, maxima, 1)


def spectral_matrix(graph, method):
    """Return the modularity matrix, the normalized Laplacian or the Laplacian."""
    adjacency = graph.to_scipy().toarray().astype(float)
    adjacency += np.diag(adjacency.diagonal())
    degrees = adjacency.sum(axis=1)
    if method == "spectral_modularity":
        return adjacency - np.outer(degrees, degrees) / (degrees.sum() or 1)
    roots = np.sqrt(np.where(degrees > 0, degrees, 1)) if method == "normalized_cut" else 1
    return (np.diag(degrees) - adjacency) / np.outer(roots, roots)
