"""Turning node names into positions."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from cdcore._inputs.checks import check_node_count
from cdcore._kernels.factorize import identities, mark_integers, number_integers, number_names
from cdcore._utils.types import Flags, Names, Positions

MAX_CACHED_NAMES = 1 << 15  # a dict of more misses the processor's cache
MAX_FEW_SHARE = 1 / 8  # of the nodes
NEVER_MISSING = {str, int, tuple}
KERNEL_INTEGERS = np.dtype(np.int64), np.dtype(np.int32)


class MissingNameError(ValueError):
    """None, NaN or the like, where a name or a label should be."""


def as_names(values: Iterable[Any]) -> Names:
    """Return a flat array of numbers or of objects, in which no name is converted to another.

    NumPy alone would make ``[1, "a"]`` two strings, and ``[(0, 0), (0, 1)]`` a matrix.
    """
    if hasattr(values, "__array__"):
        check_unmasked(values)
        array = np.asarray(values)
        if array.ndim != 1:
            raise ValueError(f"expected a flat array, but its shape is {array.shape}")
        if array.dtype.kind in "mM":  # as objects, some would turn into bare integers
            return np.fromiter(array, object, len(array))
        return array if array.dtype.kind in "biufO" else array.astype(object)
    items = values if isinstance(values, list | tuple) else list(values)
    if _are_integers(items[:1]) and _are_integers(items):
        with suppress(OverflowError):
            return np.fromiter(items, np.int64, len(items))
    return np.fromiter(items, object, len(items))


def check_unmasked(values: Any) -> None:
    """Refuse the gaps of a masked array, which `numpy.asarray` would fill with stale values."""
    if isinstance(values, np.ndarray) and hasattr(values, "mask") and values.mask.any():
        row = int(values.mask.argmax())
        raise MissingNameError(f"a value is missing: row {row} is masked")


def _are_integers(items: Sequence[Any]) -> bool:
    return all(kind is int or issubclass(kind, np.integer) for kind in set(map(type, items)))


def sort_names(columns: Sequence[Names]) -> tuple[Names, list[Positions]]:
    """Return the distinct names in the columns, sorted, and each column as positions in them."""
    if _are_integer_columns(columns):
        return _sort_integers(columns)
    numbers, codes = _number_columns(columns)
    names = _sorted(numbers)
    positions = np.empty(len(names), np.int32)
    positions[number_names(names, numbers)] = np.arange(len(names))
    return as_names(names), [positions.take(each) for each in codes]


def _are_integer_columns(columns: Sequence[Names]) -> bool:
    return np.result_type(*columns).kind in "iu" and all(map(len, columns))


def _number_columns(columns: Sequence[Names]) -> tuple[dict[Any, int], list[Positions]]:
    """Return a number for each distinct name, and each column as those numbers."""
    numbers: dict[Any, int] = {}
    codes = [_number(column, numbers) for column in columns]
    if not set(map(type, numbers)) <= NEVER_MISSING:
        _check_none_missing(numbers, codes)
    return numbers, codes


def _check_none_missing(numbers: dict[Any, int], codes: list[Positions]) -> None:
    for name, code in numbers.items():
        if is_missing(name):
            row = min(np.flatnonzero(each == code).min(initial=len(each)) for each in codes)
            raise MissingNameError(f"a value is missing: row {row} holds {name}; drop or mend it")


def locate(names: Names, nodes: Names, what: str) -> Positions:
    """Return the position of each name among distinct nodes, which ``what`` describes."""
    found = find_names(names, nodes, what)
    if found.min(initial=0) < 0:
        raise ValueError(f"node {names.item(int(found.argmin()))!r} is not in {what}")
    return found


def check_distinct(nodes: Names, what: str) -> None:
    """Refuse a node that occurs twice in ``what``."""
    find_names(nodes[:1], nodes, what)


def find_names(names: Names, nodes: Names, what: str) -> Positions:
    """Do as `locate`, but return -1 for a name that is not among the nodes."""
    number = _sort_integers if _are_integer_columns([nodes, names]) else _number_columns
    distinct, (of_nodes, of_names) = number([nodes, names])
    positions = np.full(len(distinct), -1, np.int32)
    positions[of_nodes] = np.arange(len(nodes))
    repeated = positions[of_nodes] != np.arange(len(nodes))
    if repeated.any():
        raise ValueError(f"node {nodes.item(int(repeated.argmax()))!r} occurs twice in {what}")
    return positions.take(of_names)


class NameIndex:
    """Finds a few names among a graph's nodes, without a pass over all of those at each call."""

    def __init__(self, nodes: Names) -> None:
        self.nodes = nodes

    @cached_property
    def positions(self) -> dict[Any, int]:
        """The position of each node."""
        return dict(zip(self.nodes.tolist(), range(len(self.nodes)), strict=True))

    def locate(self, names: Names) -> Positions:
        """Return the position of each name, all of which must be nodes."""
        nodes = self.nodes
        if len(names) < MAX_FEW_SHARE * len(nodes):
            if _are_integer_columns([nodes, names]):  # such nodes are usually sorted
                found = nodes.searchsorted(names)
                if np.array_equal(nodes.take(found, mode="clip"), names):
                    return np.minimum(found, len(nodes) - 1).astype(np.int32)
            with suppress(KeyError, TypeError):  # the general way then names the fault
                return np.array([self.positions[name] for name in names.tolist()], np.int32)
        return locate(names, nodes, "the graph")


def spell_names(names: Names, normalize: Callable[[str], str] = str) -> list[str]:
    """Return distinct names as a file shows them."""
    texts = list(map(normalize, map(str, names.tolist())))
    if names.dtype == object and len(set(texts)) < len(texts):
        raise ValueError("a file cannot tell apart the graph's nodes: two are spelled the same")
    return texts


def _sort_integers(columns: Sequence[Names]) -> tuple[Names, list[Positions]]:
    low = min(int(column.min()) for column in columns)
    high = max(int(column.max()) for column in columns)
    size = sum(map(len, columns))
    if low < 0 or high > 4 * size + 1024:  # too sparse for a table
        joined = np.concatenate(columns, dtype=np.int64, casting="unsafe")
        firsts, codes = number_integers(joined)
        distinct = joined[firsts].astype(np.result_type(*columns))
        names, positions = np.unique(distinct, return_inverse=True)
        ends = np.cumsum([len(column) for column in columns[:-1]], dtype=np.int64)
        return names, np.split(positions.astype(np.int32).take(codes), ends)
    present = np.zeros(high + 1, bool)
    for column in columns:
        is_ready = column.flags.aligned and column.dtype in KERNEL_INTEGERS
        mark_integers(column if is_ready else column.astype(np.int64), present)
    (names,) = present.nonzero()
    check_node_count(len(names))
    if len(names) == high + 1:
        return names, [np.ascontiguousarray(column, np.int32) for column in columns]
    position_of = present.cumsum(dtype=np.int32) - np.int32(1)
    return names, [position_of[column] for column in columns]


def _number(column: Names, numbers: dict[Any, int]) -> Positions:
    try:
        if column.dtype == object and len(column) > MAX_CACHED_NAMES:
            # A repeated name is often one object, and addresses are quicker to hash.
            firsts, copies = number_integers(identities(np.ascontiguousarray(column)))
            return number_names(column[firsts].tolist(), numbers).take(copies)
        return number_names(column.tolist(), numbers)
    except TypeError as error:
        raise TypeError(f"node names and labels must be hashable: {error}") from None


def is_missing(name: Any) -> bool:
    """Recognize None, NaN, and pandas' NA, whose comparisons are neither true nor false."""
    if isinstance(name, np.ndarray):
        return name is np.ma.masked
    equal = name == name
    return name is None or not (equal is True or equal is np.True_)


def flag_missing(values: Names) -> Flags:
    """Apply `is_missing` to each value."""
    listed = values.tolist()
    if set(map(type, listed)) <= NEVER_MISSING:
        return np.zeros(len(listed), bool)
    return np.fromiter(map(is_missing, listed), bool, len(listed))


def _sorted(names: Iterable[Any]) -> list[Any]:
    """Sort names; failing that, by type and within each type; failing that, as they came."""

    def kind(name: Any) -> str:
        return type(name).__name__

    if frozenset not in set(map(type, names)):  # sets compare by inclusion, which is no order
        with suppress(TypeError):
            return sorted(names)
    result = []
    for _, members in groupby(sorted(names, key=kind), key=kind):
        group = list(members)
        with suppress(TypeError):
            group = sorted(group, key=_sorted if isinstance(group[0], frozenset) else None)
        result += group
    return result
