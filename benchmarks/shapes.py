"""Graphs of shapes that no method was tuned on. Each takes about how many edges it is to have."""

import numpy as np

import cdcore


def _graph(source, target, weights=None):
    return cdcore.Graph.from_edges(source, target, weights)


def star(size):
    return _graph(np.zeros(size, int), np.arange(1, size + 1))


def power_law(size):
    """One hub has ``size`` edges, and as many again follow Zipf's law."""
    random, leaves = np.random.default_rng(0), np.arange(1, size + 1)
    popular = (size ** random.random(size)).astype(int)
    return _graph(np.tile(leaves, 2), np.concatenate((0 * leaves, popular)))


def path(size):
    return _graph(np.arange(size), np.arange(1, size + 1))


def grid(size):
    nodes = np.arange(round((size / 2) ** 0.5) ** 2).reshape(round((size / 2) ** 0.5), -1)
    return _graph(np.append(nodes[1:], nodes[:, 1:]), np.append(nodes[:-1], nodes[:, :-1]))


def dense(size):
    """A Gaussian kernel on 3,000 points for a size of a million, so 4.5 times as many edges."""
    random = np.random.default_rng(0)
    n_nodes = round(3 * size**0.5)
    points = random.normal(size=(n_nodes, 2)) + 3 * random.integers(2, size=(n_nodes, 2))
    matrix = np.exp(-((points[:, None] - points) ** 2).sum(axis=2) / 4)
    return cdcore.Graph(matrix - np.eye(n_nodes))


def bipartite(size):
    random, side = np.random.default_rng(0), size // 10
    return _graph(random.integers(side, size=size), side + random.integers(side // 4, size=size))


def components(size):
    """A tenth as many components, of up to six nodes each."""
    ends = np.random.default_rng(0).integers(6, size=(2, size)) + np.arange(size) // 10 * 6
    return _graph(*ends[:, ends[0] != ends[1]])


def no_communities(size):
    return _graph(*np.random.default_rng(0).integers(size // 5, size=(2, size)))


def string_ids(size):
    n_nodes = max(size // 5, 60)
    edges = cdcore.lfr(n_nodes, 0.3, average_degree=10, max_degree=20, max_community=30)[0].edges()
    names = np.array([f"user-{each:x}@example.org" for each in range(n_nodes)], object)
    return _graph(*names[edges].T)


SHAPES = {
    each.__name__.replace("_", " "): each
    for each in (
        star, power_law, path, grid, dense, bipartite, components, no_communities, string_ids
    )
}  # fmt: skip
