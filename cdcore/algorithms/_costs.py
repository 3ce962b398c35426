"""Rough running times, to tell seconds from minutes before a method starts."""

import numpy as np

from cdcore.algorithms import SPECTRAL
from cdcore.graph import Graph


def estimate_seconds(method: str, graph: Graph, k: int | None) -> float:
    """Return a method's time on two cores, fitted to LFR graphs, or 0 if it follows the edges."""
    n, m = graph.n_nodes, graph.n_edges
    if method == "girvan_newman":
        return 2.5e-10 * n * m * m
    if method == "average_linkage":
        return 3e-8 * float((np.diff(graph._csr.offsets) ** 2.0).sum())
    if method in SPECTRAL and k:
        return 2e-9 * n * k * k + 6e-8 * m * (k + 8)
    return 1e-9 * m**1.5 if method in ("greedy_modularity", "lpam_plus") else 0.0
