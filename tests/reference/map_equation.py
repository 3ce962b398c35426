"""The two-level map equation, from a dense matrix of flows."""

import numpy as np


def flows(graph):
    """Return the flow along each arc. PageRank is solved for, not iterated."""
    weights = graph.to_scipy().toarray()
    if graph.is_directed:
        degrees = weights.sum(axis=1)
        steps = weights / np.where(degrees > 0, degrees, 1)[:, None]
        ranks = np.linalg.solve(np.eye(len(steps)) - 0.85 * steps.T, degrees)
        weights = ranks[:, None] * steps
    return weights / (weights.sum() or 1)


def weighted_entropy(rates):
    return -sum(rate * np.log2(rate / sum(rates)) for rate in rates if rate > 0)


def codelength(flow, labels):
    communities = [np.equal(labels, label) for label in set(labels)]
    length = weighted_entropy([flow[~inside][:, inside].sum() for inside in communities])
    for inside in communities:
        length += weighted_entropy([flow[inside][:, ~inside].sum(), *flow[:, inside].sum(axis=0)])
    return length
