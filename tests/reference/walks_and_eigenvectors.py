"""Walktrap and the leading eigenvector method, as their papers define them, on dense matrices."""

import numpy as np
from scipy.sparse.csgraph import connected_components


def adjacency_of(graph):
    """A self-loop counts twice, as it does in a degree."""
    matrix = graph.to_scipy().toarray()
    return matrix + np.diag(matrix.diagonal())


def walk_vectors(graph, steps):
    """Return each node's row of P^t D^-1/2. Their Euclidean distances are Walktrap's."""
    matrix = adjacency_of(graph)
    edges = matrix - np.diag(matrix.diagonal())
    n_neighbors = np.count_nonzero(edges, axis=1)
    matrix += np.diag(np.where(n_neighbors, edges.sum(axis=1) / np.maximum(n_neighbors, 1), 1))
    degrees = matrix.sum(axis=1)
    return np.linalg.matrix_power(matrix / degrees[:, None], steps) / np.sqrt(degrees)


def variance_rises(graph, vectors, labels):
    """Return what merging would add to the variance, for each ordered pair of adjacent labels."""
    rises = {}
    for a, b in {(a, b) for a, b in labels[graph.edges()].tolist() if a != b}:
        one, other = vectors[labels == a], vectors[labels == b]
        squared_distance = ((one.mean(axis=0) - other.mean(axis=0)) ** 2).sum()
        rises[a, b] = rises[b, a] = squared_distance / (1 / len(one) + 1 / len(other))
    return rises


def generalized_modularity_matrix(graph, nodes):
    matrix = adjacency_of(graph)
    degrees = matrix.sum(axis=1)
    block = (matrix - np.outer(degrees, degrees) / degrees.sum())[np.ix_(nodes, nodes)]
    return block - np.diag(block.sum(axis=1))


def leading_eigenvector(graph):
    """Return the communities, or None if a repeated eigenvalue or a zero entry leaves a choice."""
    n_components, labels = connected_components(graph.to_scipy())
    waiting = [np.flatnonzero(labels == label) for label in range(n_components)]
    communities = set()
    while waiting:
        nodes = waiting.pop()
        if len(nodes) > 1:
            matrix = generalized_modularity_matrix(graph, nodes)
            values, vectors = np.linalg.eigh(matrix)
            if values[-1] > 1e-9:
                gap = 1 - values[-2] / values[-1]
                if gap * np.abs(vectors[:, -1]).min() < 1e-5:
                    return None
                signs = np.sign(vectors[:, -1])
                if signs @ matrix @ signs > 1e-9:
                    waiting += nodes[signs > 0], nodes[signs < 0]
                    continue
        communities.add(frozenset(nodes.tolist()))
    return communities
