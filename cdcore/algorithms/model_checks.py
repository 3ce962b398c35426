"""What `detect` asks of a graph before it trusts the LFR model on it."""

import numpy as np

from cdcore._core.common_neighbors import arc_similarities
from cdcore._core.csr import Csr
from cdcore._core.graph_data import GraphData
from cdcore._core.local_backend import LocalBackend
from cdcore._core.scaling import rounded
from cdcore._utils.types import Positions

MAX_EDGE_COUNT = 2.0  # in typical edges; with more, one heavy edge would make a community
CAP_TOLERANCE = 1.02
MIN_EDGE_COUNT = 2.0**-100  # so that no degree is 0
MAX_SPARSE_DENSITY = 0.1
MIN_SPATIAL_CONCENTRATION = 2.5
MAX_SPATIAL_NEIGHBORS = 14  # about as many as a cell has in three dimensions
MIN_SPATIAL_TRIANGLES = 0.4
MAX_RANDOM_IMBALANCE = 1.5  # between out- and in-degrees, over that from random directions


def as_edge_counts(graph: Csr) -> Csr:
    """Scale the weights so that 1 counts as one observed edge, and cap the heaviest.

    The unit is the variance of a pair's weight over its mean, which on a sparse graph is
    ``sum(w**2) / sum(w)``. A sum of weights then varies as much as a Poisson count does, so uneven
    weights count as fewer edges, and the edges of a dense graph as more.
    """
    if graph.weights is None:
        if not is_dense(graph):
            return graph
        return graph.with_weights(np.full(graph.n_arcs, 1 / (1 - graph.n_arcs / graph.n_nodes**2)))
    weights = graph.weights / graph.weights.max()
    is_full = is_nearly_complete(graph)
    if is_full:  # the heaviest edges are the communities' own, so only the very top is capped
        top = float(np.partition(weights, -graph.n_nodes)[-graph.n_nodes])
        np.minimum(weights, max(top, MIN_EDGE_COUNT), out=weights)
    cap = 1.0
    while True:
        total = float(weights.sum())
        mean = total / graph.n_nodes**2
        unit = float(np.einsum("i,i", weights, weights)) / total - mean
        limit = mean + MAX_EDGE_COUNT * unit
        if is_full or cap <= CAP_TOLERANCE * limit:
            break
        np.minimum(weights, cap := limit, out=weights)
    weights /= unit
    return graph.with_weights(rounded(np.maximum(weights, MIN_EDGE_COUNT, out=weights)))


def is_nearly_complete(graph: Csr) -> bool:
    """Tell whether most pairs have an edge, so that only the weights can show anything."""
    return 2 * graph.n_arcs > graph.n_nodes**2


def is_dense(graph: Csr) -> bool:
    """Tell whether so many pairs have an edge that weights may be similarities, not counts."""
    return graph.n_arcs > MAX_SPARSE_DENSITY * graph.n_nodes**2


def are_spatial(graph: LocalBackend, labels: Positions, n_labels: int) -> bool:
    """Tell whether communities are like regions on a map, whose borders could lie anywhere.

    The model expects the edges between communities to fall at random. Those of regions go to a few
    neighbors. So do those of communities that form groups, but then they close few triangles.
    """
    same, by_chance = _same_neighbor_probabilities(graph.aggregate(labels, n_labels).csr)
    if same <= MIN_SPATIAL_CONCENTRATION * by_chance:
        return False
    return same > 1 / MAX_SPATIAL_NEIGHBORS or _do_cut_edges_close_triangles(graph, labels)


def _same_neighbor_probabilities(communities: Csr) -> tuple[float, float]:
    """Return how often two edges out of a community reach the same one, and how often by chance."""
    assert communities.weights is not None
    weights, n_nodes = communities.weights, communities.n_nodes
    rows = communities.arc_sources()
    cuts = np.bincount(rows, weights, n_nodes)
    same_pairs = np.bincount(rows, weights * np.maximum(weights - 1, 0), n_nodes)
    shares = communities.degrees / communities.volume
    has_pairs = cuts > 1.5
    cuts, own_shares = cuts[has_pairs], shares[has_pairs]
    same = (same_pairs[has_pairs] / (cuts - 1)).sum()
    by_chance = (cuts * ((shares**2).sum() - own_shares**2) / (1 - own_shares) ** 2).sum()
    return float(same / (cuts.sum() or 1)), float(by_chance / (cuts.sum() or 1))


def _do_cut_edges_close_triangles(graph: LocalBackend, labels: Positions) -> bool:
    """Compare the mean number of triangles on a cut edge with that on any edge."""
    plain = graph.csr.with_weights(None)
    triangles, norms = arc_similarities(plain, graph.runner), np.sqrt(plain.degrees + 1)
    triangles *= norms.take(plain.neighbors)
    triangles *= norms.repeat(np.diff(plain.offsets))
    triangles = np.rint(triangles - 2, out=triangles)  # both ends are in both neighborhoods
    counted = LocalBackend(plain.with_weights(triangles), graph.runner)
    cut_share = LocalBackend(plain, graph.runner).total_cut(labels) / plain.volume
    return counted.total_cut(labels) > MIN_SPATIAL_TRIANGLES * cut_share * counted.volume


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
