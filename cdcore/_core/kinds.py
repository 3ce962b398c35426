"""What the objectives need of a directed or signed graph, beyond its symmetric rows."""

from typing import NamedTuple

import numpy as np

from cdcore._core.csr import Csr
from cdcore._core.graph_data import GraphData
from cdcore._core.scaling import magnitude_range, rescale_keeping_signs, sum_rows, weight_range
from cdcore._kernels.build_csr import reverse_values
from cdcore._utils.types import Integers, Reals, frozen


class DirectedDegrees(NamedTuple):
    """The degrees of a directed graph, on the internal scale of its A + A^T.

    ``out_in`` has the shape (n, 2), and sums absolute weights. ``by_sign`` has the columns out+,
    in+, out-, in-, and is None without negative weights. The caller's weight ``top`` is
    ``scaled_top`` on this scale.
    """

    out_in: Reals
    by_sign: Reals | None
    top: float
    scaled_top: float

    def total(self) -> Reals:
        """Return each node's degree in A + A^T."""
        return self.out_in[:, 0] + self.out_in[:, 1]


def add_transpose(data: GraphData, is_signed: bool) -> tuple[Csr, DirectedDegrees]:
    """Return A + A^T of a directed graph, in which a self-loop keeps its weight."""
    assert data.out_weights is not None
    offsets, neighbors = data.offsets, data.neighbors
    limits = magnitude_range(data.out_weights, data.loops)
    outgoing, loops = rescale_keeping_signs(data.out_weights, data.loops, limits)
    incoming = reverse_values(offsets, neighbors, outgoing)

    if is_signed:
        by_sign = degrees_by_sign(offsets, [outgoing, incoming], loops)
        out_in = by_sign[:, :2] + by_sign[:, 2:]
    else:
        out_in = np.column_stack([sum_rows(offsets, each, loops) for each in (outgoing, incoming)])
        by_sign = None
    sums = np.add(outgoing, incoming, out=incoming)
    unit = None if is_signed else common_weight(sums, loops)
    degrees, loops = directed_degrees(out_in, loops, limits, unit)
    weights = sums if unit is None else None
    csr = Csr(offsets, neighbors, weights, loops, degrees.total(), is_sorted=True)
    return csr, degrees._replace(by_sign=by_sign)


def common_weight(weights: Reals, loops: Reals | None) -> float | None:
    """Return the weight that every edge and self-loop has, or None if they differ."""
    low, high = weight_range(weights, loops)
    return (high or 1.0) if low >= high else None


def directed_degrees(
    out_in: Reals, loops: Reals | None, limits: tuple[float, float], unit: float | None
) -> tuple[DirectedDegrees, Reals | None]:
    """Return the degrees and self-loops, divided by any `common_weight` of A + A^T.

    They have been rescaled by the ``limits``, which are the `magnitude_range` of the arcs.
    """
    top = limits[1] or 1.0
    scaled_top = rescale_keeping_signs(np.array([top]), None, limits)[0].item()
    if unit is not None:
        out_in, scaled_top = out_in / unit, scaled_top / unit
        loops = None if loops is None else np.sign(loops)
    return DirectedDegrees(frozen(out_in), None, top, scaled_top), loops


def degrees_by_sign(offsets: Integers, groups: list[Reals], of_nodes: Reals | None) -> Reals:
    """Sum the positive values in each row of each group, and then the absolute negative ones."""
    columns = [
        sum_rows(
            offsets,
            np.maximum(sign * values, 0),
            None if of_nodes is None else np.maximum(sign * of_nodes, 0),
        )
        for sign in (1, -1)
        for values in groups
    ]
    return frozen(np.column_stack(columns))
