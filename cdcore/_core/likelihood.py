"""The likelihood of the LFR model, with a prior on the partition.

In that model (Prokhorenkova and Tikhonov 2019), an edge falls anywhere with probability ``mu``, and
otherwise inside a community. The prior is that of Zhang and Peixoto (2020). For B communities of n
nodes, of which one has inner weight ``m_c``, summed degree ``K_c`` and ``n_c`` nodes,

    S = m ln mu + sum(m_c ln(1 + (1 - mu) / mu * 2m / K_c))
        + sum(ln n_c!) - ln n! - ln C(n - 1, B - 1).

This is the logarithm of the odds against one community. A weight of 1 counts as one edge.
"""

import math
from typing import NamedTuple

import numpy as np

from cdcore._core.backend import Backend
from cdcore._core.objectives import NonlinearObjective
from cdcore._kernels.aggregate import sum_by_label
from cdcore._kernels.relabel import number_by_first_node
from cdcore._utils.types import Positions, Reals

MIN_MIXING, MAX_MIXING = 1e-6, 0.95  # at 0 no edge could be cut, and at 1 none would matter
MIXING_TOLERANCE, MAX_MIXING_STEPS = 1e-6, 50


class Likelihood(NonlinearObjective):
    """S at a fixed mixing and a fixed price for each community, less a constant.

    The node weights are the inner weight, the degree and the number of original nodes. The
    parameters are those of ``src/objectives/likelihood.pxd``.
    """

    __slots__ = ()

    community_struct = "LikelihoodCommunity"

    def quality(self, graph: Backend, labels: Positions, total_cut: float | None = None) -> float:
        assert self._parameters is not None
        labels, n_labels = number_by_first_node(labels)
        _, degrees, sizes = sum_by_label(self._node_weights, labels, n_labels).T
        inner = (degrees - graph.cut_weights(labels, n_labels)) / 2
        (scale, price, _), log_factorials = np.split(self._parameters, [3])
        terms = inner * np.log1p(scale / degrees) + log_factorials[sizes.astype(np.intp)] - price
        return float(terms.sum()) / (graph.volume / 2)


class Fit(NamedTuple):
    """A partition with labels from 0 on, its best mixing, and S at that mixing."""

    labels: Positions
    n_labels: int
    mixing: float
    score: float
    total_cut: float


class LfrModel:
    """The model of one graph, which has no self-loops and no isolated nodes."""

    def __init__(self, graph: Backend) -> None:
        self.graph, n_nodes = graph, graph.n_nodes
        self._node_weights = np.column_stack((np.zeros(n_nodes), graph.degrees, np.ones(n_nodes)))
        self._log_factorials = np.append(0, np.log(np.arange(1, n_nodes + 1)).cumsum())

    def fit(self, labels: Positions) -> Fit:
        """Score a partition, in one pass over the edges."""
        graph, log_factorial = self.graph, self._log_factorials
        labels, n_labels = number_by_first_node(labels)
        cuts, degrees = graph.cut_weights(labels, n_labels), np.bincount(labels, graph.degrees)
        inner, volume_ratios = np.maximum(degrees - cuts, 0) / 2, graph.volume / degrees - 1
        total_cut = float(cuts.sum())
        mixing = _best_mixing(inner, volume_ratios, total_cut / 2)
        likelihood = total_cut / 2 * math.log(mixing)
        likelihood += (inner * np.log1p((1 - mixing) * volume_ratios)).sum()
        n = graph.n_nodes
        log_choices = (
            log_factorial[n - 1] - log_factorial[n_labels - 1] - log_factorial[n - n_labels]
        )
        prior = log_factorial[np.bincount(labels)].sum() - log_factorial[n] - log_choices
        return Fit(labels, n_labels, mixing, float(likelihood + prior), total_cut)

    def objective(self, fit: Fit) -> Likelihood:
        """Return what moves are to raise, at the mixing and the number of communities of a fit."""
        n, mixing = self.graph.n_nodes, fit.mixing
        price = math.log(max(n / fit.n_labels - 1, 1))  # the slope of ln C(n - 1, B - 1)
        scale = self.graph.volume * (1 - mixing) / mixing
        parameters = np.concatenate(((scale, price, math.log(n)), self._log_factorials))
        return Likelihood(self._node_weights, parameters)


def _best_mixing(inner: Reals, volume_ratios: Reals, cut: float) -> float:
    """Maximize ``cut ln mu + sum(inner ln(1 + (1 - mu) volume_ratios))``, by the EM algorithm.

    A community's volume ratio is the volume outside it over its own.
    """
    total = cut + float(inner.sum())
    mixing = min(max(cut / total, MIN_MIXING), MAX_MIXING)
    for _ in range(MAX_MIXING_STEPS):
        by_chance = mixing * float((inner / (1 + (1 - mixing) * volume_ratios)).sum())
        last, mixing = mixing, min(max((cut + by_chance) / total, MIN_MIXING), MAX_MIXING)
        if abs(mixing - last) < MIXING_TOLERANCE:
            break
    return float(np.float32(mixing))  # without rounding noise
