"""What `detect` asks of a graph before it trusts the LFR model on it."""

import numpy as np

from cdcore._core.csr import Csr
from cdcore._core.graph_data import GraphData
from cdcore._core.scaling import rounded
from cdcore._utils.types import Reals

MAX_EDGE_EVIDENCE = 2.0  # in typical edges; with more, one heavy edge would make a community
CAP_TOLERANCE = 1.02
MIN_EVIDENCE = 2.0**-100  # so that no degree is 0
# Communities are spatial if they have in effect fewer neighbours than this, and ...
MAX_SPATIAL_NEIGHBORS = 20
MIN_SPATIAL_CONCENTRATION = 2.5  # ... so many times fewer than by chance
MAX_RANDOM_IMBALANCE = 1.5  # between out- and in-degrees, over that from random directions


def as_evidence(graph: Csr) -> Csr:
    """Scale the weights so that 1 counts as one observed edge, and cap the heaviest.

    The unit is ``sum(w**2) / sum(w)``. A sum of such weights then varies as much as a Poisson count
    does, so uneven weights count as fewer edges.
    """
    if graph.weights is None:
        return graph
    weights = graph.weights / graph.weights.max()
    cap = 1.0
    while cap > CAP_TOLERANCE * MAX_EDGE_EVIDENCE * (unit := _typical_weight(weights)):
        cap = MAX_EDGE_EVIDENCE * unit
        np.minimum(weights, cap, out=weights)
    weights /= unit
    return graph.with_weights(rounded(np.maximum(weights, MIN_EVIDENCE, out=weights)))


def _typical_weight(weights: Reals) -> float:
    return float(np.einsum("i,i", weights, weights) / weights.sum())


def is_spatial(communities: Csr) -> bool:
    """Tell whether communities border on only a few others, as regions on a map do.

    The model expects the edges between them to fall at random. This compares the probability that
    two edges out of one community reach the same other one with that probability by chance.
    """
    assert communities.weights is not None
    weights, n_nodes = communities.weights, communities.n_nodes
    rows = np.repeat(communities.singletons(), np.diff(communities.offsets))
    cuts = np.bincount(rows, weights, n_nodes)
    same_pairs = np.bincount(rows, weights * np.maximum(weights - 1, 0), n_nodes)
    has_pairs = cuts > 1.5
    shares = communities.degrees / communities.volume
    own, own_shares = cuts[has_pairs], shares[has_pairs]
    same = (same_pairs[has_pairs] / (own - 1)).sum()
    by_chance = (own * ((shares * shares).sum() - own_shares**2) / (1 - own_shares) ** 2).sum()
    return bool(
        same > max(MIN_SPATIAL_CONCENTRATION * by_chance, own.sum() / MAX_SPATIAL_NEIGHBORS)
    )


def has_telling_directions(graph: GraphData) -> bool:
    """Tell whether out- and in-degrees differ by more than random directions would make them.

    Directed modularity differs from that of the undirected graph only through those differences.
    """
    if graph.out_weights is None:
        return False
    weights = graph.out_weights / (graph.out_weights.max(initial=0) or 1)
    imbalances = np.bincount(graph.arc_sources(), weights, graph.n_nodes) - np.bincount(
        graph.neighbors, weights, graph.n_nodes
    )
    return bool((imbalances**2).sum() > MAX_RANDOM_IMBALANCE * 2 * (weights**2).sum())
