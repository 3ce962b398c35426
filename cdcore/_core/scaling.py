"""Giving the kernels weights that they can multiply safely."""

import math

import numpy as np

from cdcore._core.csr import Csr
from cdcore._core.graph_data import GraphData
from cdcore._kernels.build_csr import magnitude_extremes
from cdcore._kernels.subgraph import weighted_degrees
from cdcore._utils.runner import CALLING_THREAD
from cdcore._utils.types import Integers, Reals

# Kernels get weights between these powers of two. Their ratio is wider than any that a float can
# hold, yet the product of two degrees and the inverse of one stay finite.
LOWEST, HIGHEST = -900, 200


def rounded(values: Reals) -> Reals:
    """Keep eleven digits, so that values which differ only by rounding errors are equal."""
    fractions, exponents = np.frexp(values)
    result: Reals = np.ldexp(np.rint(fractions * 2.0**36), exponents - 36)
    return result


def top_weight(rows: Csr | GraphData) -> float:
    """Return the largest absolute weight of an edge or a self-loop, or 1 without weights."""
    if rows.weights is None:
        return 1.0
    low, high = weight_range(rows.weights, rows.loops)
    return max(-low, high) or 1.0


def unit_weights(graph: Csr) -> Csr:
    """Scale the largest weight to 1, so that even among equal eigenvalues no scale matters.

    It stays higher where the lowest would vanish.
    """
    if graph.weights is None:
        return graph
    low, high = weight_range(graph.weights, graph.loops)
    unit = min(high, low * 2.0**800)
    loops = None if graph.loops is None else rounded(graph.loops / unit)
    return graph.with_weights(rounded(graph.weights / unit), loops)


def prepare_csr(graph_data: GraphData) -> tuple[Csr, GraphData, bool]:
    """Return the kernels' graph, the data without weights that are all 1, and if any is negative.

    No community depends on the scale of the weights, so the kernels get none if all are equal, and
    get them rescaled if a product of a few could overflow or vanish.
    """
    offsets, neighbors, weights, loops = graph_data[:4]
    out_weights = graph_data.out_weights
    if weights is None:
        return Csr(offsets, neighbors, None, loops, is_sorted=True), graph_data, False
    low, high = weight_range(weights, loops)
    if low < 0 or (out_weights is not None and out_weights.min(initial=0) < 0):
        weights, loops = rescale_keeping_signs(weights, loops)
        degrees = sum_rows(offsets, np.abs(weights), None if loops is None else 2 * np.abs(loops))
        return Csr(offsets, neighbors, weights, loops, degrees, is_sorted=True), graph_data, True
    if low >= high and high in (0, 1):
        graph_data = graph_data._replace(weights=None)
    csr = Csr(offsets, neighbors, *rescale(weights, loops, low, high), is_sorted=True)
    return csr, graph_data, False


def weight_range(weights: Reals, loops: Reals | None) -> tuple[float, float]:
    """Return the lowest and the highest weight of an edge or a self-loop."""
    groups = [weights] if loops is None else [weights, loops[loops != 0]]
    low = min(float(each.min(initial=math.inf)) for each in groups)
    return low, max(float(each.max(initial=0)) for each in groups)


def rescale(
    weights: Reals, loops: Reals | None, low: float, high: float
) -> tuple[Reals | None, Reals | None]:
    """Return some of a graph's weights and loops for the kernels, given the range of them all."""

    def rescaled(values: Reals) -> Reals:
        with np.errstate(under="ignore"):
            exact = np.ldexp(values, HIGHEST - math.frexp(high)[1])
        return np.maximum(exact, 2.0**LOWEST)

    if low >= high:
        return None, None if loops is None else np.sign(loops)
    if not _is_safe(low, high):
        return rescaled(weights), None if loops is None else rescaled(loops) * np.sign(loops)
    return weights, loops


def _is_safe(low: float, high: float) -> bool:
    """Tell whether the kernels can take weights in this range as they are."""
    return low >= 2.0**-200 and high <= 2.0**50


def magnitude_range(weights: Reals, loops: Reals | None) -> tuple[float, float]:
    """Return the lowest and the highest absolute weight other than 0."""
    groups = [weights] if loops is None else [weights, loops]
    lows, highs = zip(*map(magnitude_extremes, groups), strict=True)
    return min(lows), max(highs)


def rescale_keeping_signs(
    weights: Reals, loops: Reals | None, limits: tuple[float, float] | None = None
) -> tuple[Reals, Reals | None]:
    """Do as `rescale` to weights that may be 0 or negative, given or not the `magnitude_range`."""
    low, high = limits or magnitude_range(weights, loops)
    if low == high == 1 or (low < high and _is_safe(low, high)):
        return weights, loops

    def rescaled(values: Reals) -> Reals:
        magnitudes, _ = rescale(np.abs(values), None, low, high)
        return np.sign(values) if magnitudes is None else magnitudes * np.sign(values)

    return rescaled(weights), None if loops is None else rescaled(loops)


def sum_rows(offsets: Integers, values: Reals, of_nodes: Reals | None = None) -> Reals:
    """Return the sum of each row's values, plus any value of the node itself."""
    sums = weighted_degrees(offsets, values, CALLING_THREAD)
    return sums if of_nodes is None else sums + of_nodes
