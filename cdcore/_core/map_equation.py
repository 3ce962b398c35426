"""The flow of a random walk on a graph, and the length of its two-level code."""

import math

import numpy as np

from cdcore._core.backend import Backend
from cdcore._core.csr import Csr
from cdcore._core.graph_data import GraphData
from cdcore._core.objectives import NonlinearObjective
from cdcore._core.scaling import sum_rows
from cdcore._kernels.aggregate import sum_by_label
from cdcore._kernels.build_csr import reverse_values
from cdcore._utils.types import Positions, Reals

TELEPORTATION = 0.15
FLOW_TOLERANCE = 1e-8  # summed over the nodes
MAX_POWER_ITERATIONS = 200  # each multiplies the error by at most 0.85
MIN_FLOW = 2.0**-400


class MapEquation(NonlinearObjective):
    """Minus the code length, in nats and without the entropy of the nodes' own flows.

    The graph's weights are the flows in both directions, added. The node weights are the flow
    inside a node, the flow out of it and the flow into it; the last two include the first.
    """

    __slots__ = ()

    community_struct = "MapCommunity"

    def quality(self, graph: Backend, labels: Positions, total_cut: float | None = None) -> float:
        if not graph.volume:
            return 0.0
        n_labels, total = int(labels.max()) + 1, graph.volume / 2
        _, out_flows, in_flows = sum_by_label(self._node_weights, labels, n_labels).T / total
        crossing = graph.cut_weights(labels, n_labels) / total
        exits = np.clip((crossing + (out_flows - in_flows)) / 2, 0, crossing)
        index = _entropy(crossing - exits) - _entropy(exits.sum(keepdims=True))
        return -(index + _entropy(exits) - _entropy(exits + in_flows))

    def codelength(self, graph: Backend, labels: Positions) -> float:
        """Return the bits for each step of the walk, on the graph of the original nodes."""
        visits = self._node_weights[:, 2] / (graph.volume / 2 or 1)
        return max(_entropy(visits) - self.quality(graph, labels), 0.0) / math.log(2)


def _entropy(shares: Reals) -> float:
    positive = shares[shares > 0]
    return -float((positive * np.log(positive)).sum())


def flow_graph(graph: Csr, data: GraphData) -> tuple[Csr, MapEquation]:
    """Return the graph of the flows, and the map equation on it. ``data`` has any directions."""
    if data.out_weights is not None and graph.volume:
        return _directed_flows(data, data.out_weights)
    loops = np.zeros(graph.n_nodes)
    if graph.loops is not None:  # a self-loop is one way to go, where an edge is two
        loops = graph.loops / 2
        graph = graph.with_weights(graph.weights, loops)
    return graph, MapEquation(np.column_stack((loops, graph.degrees / 2, graph.degrees / 2)))


def _directed_flows(data: GraphData, weights: Reals) -> tuple[Csr, MapEquation]:
    """Follow PageRank with teleportation to arcs, and record only the steps along arcs."""
    from scipy.sparse import csr_array

    loops = np.zeros(data.n_nodes) if data.loops is None else data.loops
    top = max(weights.max(initial=0), loops.max())
    weights, loops = (
        np.where(each > 0, np.maximum(each / top, MIN_FLOW), 0) for each in (weights, loops)
    )
    out_degrees = sum_rows(data.offsets, weights, loops)
    incoming = reverse_values(data.offsets, data.neighbors, weights)
    steps = csr_array((incoming, data.neighbors, data.offsets), (data.n_nodes,) * 2, copy=True)
    steps.eliminate_zeros()  # of the arcs that lead only the other way
    inverse_degrees = np.divide(1, out_degrees, np.zeros(data.n_nodes), where=out_degrees > 0)

    ranks = targets = out_degrees / out_degrees.sum()
    for _ in range(MAX_POWER_ITERATIONS):
        rates = ranks * inverse_degrees
        followed = (1 - TELEPORTATION) * (steps @ rates + loops * rates)
        last, ranks = ranks, followed + (1 - followed.sum()) * targets
        if np.abs(ranks - last).sum() < FLOW_TOLERANCE:
            break

    rates = ranks * inverse_degrees
    out_flows = weights * rates.repeat(np.diff(data.offsets))
    in_flows, inner = incoming * rates.take(data.neighbors), loops * rates
    sums = [sum_rows(data.offsets, each, inner) for each in (out_flows, in_flows)]
    flows = Csr(data.offsets, data.neighbors, out_flows + in_flows, inner, is_sorted=True)
    return flows, MapEquation(np.column_stack((inner, *sums)))
