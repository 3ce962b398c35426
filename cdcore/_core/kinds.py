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


def add_transpose(data: GraphData, is_signed: bool) -> tuple[Csr, DirectedDegrees]:
    """Return A + A^T of a directed graph, in which a self-loop keeps its weight."""
    assert data.out_weights is not None
    offsets, neighbors = data.offsets, data.neighbors
    limits = magnitude_range(data.out_weights, data.loops)
    outgoing, loops = rescale_keeping_signs(data.out_weights, data.loops, limits)
    scaled_top = rescale_keeping_signs(np.array(limits[1:]), None, limits)[0].item()
    incoming = reverse_values(offsets, neighbors, outgoing)
    sums = outgoing + incoming

    weights: Reals | None = sums
    by_sign = None
    if is_signed:
        by_sign = degrees_by_sign(offsets, [outgoing, incoming], loops)
        out_in = by_sign[:, :2] + by_sign[:, 2:]
    else:
        out_in = np.column_stack([sum_rows(offsets, each, loops) for each in (outgoing, incoming)])
        low, high = weight_range(sums, loops)
        if low >= high:
            unit = high or 1.0
            weights, loops = None, None if loops is None else np.sign(loops)
            out_in, scaled_top = out_in / unit, scaled_top / unit
    csr = Csr(offsets, neighbors, weights, loops, out_in[:, 0] + out_in[:, 1], is_sorted=True)
    return csr, DirectedDegrees(frozen(out_in), by_sign, limits[1] or 1.0, scaled_top or 1.0)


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
