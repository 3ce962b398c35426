"""Building a graph's CSR arrays from edge records whose nodes are already numbered."""

from typing import Literal

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._core.upper_triangle import UpperTriangle
from cdcore._utils.runner import Runner
from cdcore._utils.types import Names, Positions, Reals
from cdcore.graph_info import GraphInfo

type Repeats = Literal["auto", "sum"]
"""How duplicate edges are merged. `Graph` describes the two rules."""


def build_graph_data(
    n_nodes: int,
    source: Positions,
    target: Positions,
    weights: Reals | None,
    repeats: Repeats,
    nodes: Names | None,
    *,
    directed: bool = False,
    signed: bool = False,
) -> GraphData:
    """Symmetrize edge records and merge their duplicates, in O(n + m) time.

    The caller has checked that the positions are in range, and the weights finite and, unless
    ``signed``, not negative. If ``directed``, the result also has the weight in each direction.
    """
    if weights is not None and not weights.all():
        kept = weights != 0
        source, target, weights = source[kept], target[kept], weights[kept]
    sums_duplicates = weights is not None or repeats == "sum"
    with Runner() as runner:
        triangle = UpperTriangle(n_nodes, source, target, weights, runner)
        n_repeats = triangle.n_records - triangle.n_pairs

        loops = None
        if triangle.n_records < len(source):
            is_loop = source == target
            loop_weights = None if weights is None else weights[is_loop]
            loops = np.bincount(source[is_loop], loop_weights, n_nodes).astype(np.float64)
            n_looped = np.unique(source[is_loop]).size if signed else np.count_nonzero(loops)
            n_repeats += len(source) - triangle.n_records - int(n_looped)
            if not sums_duplicates:
                loops = np.sign(loops)

        n_repeated_arcs = n_repeats - triangle.n_two_way
        n_symmetric_pairs = triangle.n_two_way if weights is None else triangle.n_balanced
        mirrored = repeats == "auto" and n_symmetric_pairs == triangle.n_pairs
        if mirrored:
            n_repeats -= triangle.n_pairs
        keep_weights = weights is not None or (sums_duplicates and n_repeats > 0)
        offsets, neighbors, sums, out_weights = triangle.symmetrize(
            keep_weights, mirrored, directed
        )
    if weights is not None and n_repeats:
        check_sums(sums, loops)
    if out_weights is None:
        symmetrized = triangle.n_two_way > 0 and not mirrored
        info = GraphInfo(n_repeats=n_repeats, mirrored=mirrored, symmetrized=symmetrized)
    else:
        info = GraphInfo(n_repeats=n_repeated_arcs, mirrored=mirrored)
        if n_repeated_arcs and not sums_duplicates:
            out_weights = np.sign(out_weights)
    graph_data = GraphData(offsets, neighbors, sums, loops, nodes, {}, info, out_weights)
    return graph_data.without_zeros() if signed else graph_data


def check_sums(*groups: Reals | None) -> None:
    """Refuse summed weights that have overflowed."""
    for sums in groups:
        if sums is not None and not np.isfinite(sums).all():
            raise ValueError("the weights of a repeated edge add up to more than a float can hold")
