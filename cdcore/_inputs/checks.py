"""The checks that all kinds of input share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cdcore._utils.types import Names, Reals

MAX_NODES = 2**31 - 1
WITHOUT_WEIGHTS = "mend it, or pass weight=None for no weights"
IF_NEGATIVE = (
    "build the graph with signed=True if such edges push nodes apart; or else " + WITHOUT_WEIGHTS
)

HEAD_ROWS = 100  # the first rows of a table, which show what each column holds


def check_weight_name(weight: object) -> None:
    """For edges of which none has the attribute: refuse a name that was asked for on purpose."""
    if weight not in (None, "weight"):
        raise ValueError(f"no edge has the attribute {weight!r}")


def check_node_count(n_nodes: int) -> None:
    """Refuse a graph whose positions would not fit 32 bits."""
    if n_nodes > MAX_NODES:
        raise ValueError(f"the graph has {n_nodes:,} nodes; the limit is {MAX_NODES:,}")


def name_edge(nodes: Names | None, source: int, target: int) -> str:
    """Describe an edge, given by positions, in the user's terms."""
    ends = [int(source), int(target)] if nodes is None else nodes[[source, target]].tolist()
    return f"edge {tuple(ends)!r}"


def check_weights(values: Any, describe: Callable[[int], str], signed: bool) -> Reals:
    """Return weights as float64. Each must be finite and, unless ``signed``, not negative."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "cmM":
        raise ValueError(f"weights must be real numbers, not {values.dtype}")
    try:
        weights = np.ascontiguousarray(values, np.float64)
    except TypeError, ValueError, OverflowError:
        index = next((i for i, value in enumerate(values) if not _is_number(value)), 0)
        value = np.fromiter(values, object, index + 1)[index]
        cause = f"{describe(index)} has weight {value!r}, which is not a number"
        raise ValueError(f"{cause}: {WITHOUT_WEIGHTS}") from None
    if weights.ndim != 1:
        raise ValueError(f"each edge needs one weight, but the weights have shape {weights.shape}")
    if not are_weights(weights, signed):
        index = int(np.argmin(np.isfinite(weights) & (signed | (weights >= 0))))
        cause = f"{describe(index)} has weight {weights[index]}; it must be finite"
        if not signed:
            cause += " and not negative"
        if np.isfinite(weights[index]):
            raise ValueError(f"{cause}: {IF_NEGATIVE}")
        # A matrix with NaN is refused even without weights.
        raise ValueError(cause if np.isnan(weights[index]) else f"{cause}: {WITHOUT_WEIGHTS}")
    return weights


def are_weights(values: Reals, signed: bool) -> bool:
    """Tell whether all values are finite and, unless ``signed``, not negative."""
    if not len(values):
        return True
    low = values.min()
    return bool((low > -np.inf if signed else low >= 0) and values.max() < np.inf)


def _is_number(value: Any) -> bool:
    try:
        float(value)
    except TypeError, ValueError, OverflowError:
        return False
    return True
