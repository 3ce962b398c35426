"""Arcs in a file, which give the graph that their adjacency matrix gives from memory."""

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._inputs.rules import Rules
from cdcore._utils.types import Names, Positions, Reals


def from_arcs(
    nodes: Names, source: Positions, target: Positions, weights: Reals | None, rules: Rules
) -> GraphData:
    """Build a graph in which parallel arcs add up, and a matrix of ones is unweighted.

    The arcs must be checked. Small files would take longer to import `scipy.sparse` than to read.
    """
    if weights is not None and ((weights == 0) | (weights == 1)).all():
        if not weights.all():
            source, target = source[weights > 0], target[weights > 0]
        weights = None
    if weights is None and _has_parallel_arcs(len(nodes), source, target):
        weights = np.ones(len(source))
    return rules.build(len(nodes), source, target, weights, nodes)


def _has_parallel_arcs(n_nodes: int, source: Positions, target: Positions) -> bool:
    cells = source * np.int64(n_nodes) + target
    cells.sort()
    return bool((cells[1:] == cells[:-1]).any())
