"""The forms that labels take, and matching them to a graph's nodes."""

from collections.abc import Callable, Iterable, Mapping, Set
from itertools import chain, islice
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from cdcore._inputs.libraries import igraph_names
from cdcore._inputs.names import (
    NameIndex,
    as_names,
    check_distinct,
    find_names,
    flag_missing,
    locate,
    sort_names,
)
from cdcore._inputs.recognition import check_not_lazy, is_frame, is_instance
from cdcore._utils.types import Names, Positions, SupportsArray

type LabelsLike = SupportsArray | Mapping[Any, Any] | Iterable[Any]
"""A `Partition`, a label for each node in order, a dict or Series by name, or sets of nodes."""

UNLABELED = -1  # the code of a node without a label


class Labeling(NamedTuple):
    """Labels as an array, with the node names that they carry, if any.

    A Series' default index, 0 to n - 1, may be node names or mere row numbers, so it is not kept
    as ``names``.
    """

    values: Names
    names: Names | None = None
    has_default_index: bool = False


def parse_labels(labels: Any) -> Labeling:
    """Recognize the form of some labels."""
    if is_instance(labels, "cdcore.partition", "Partition"):
        return Labeling(labels.labels, labels.nodes)
    if is_instance(labels, "igraph", "VertexClustering"):
        return Labeling(as_names(labels.membership), igraph_names(labels.graph))
    if isinstance(labels, Mapping):
        return Labeling(as_names(labels.values()), as_names(labels.keys()))
    check_not_lazy(labels)
    if is_frame(labels):
        if set(labels.columns) == {"node", "community"}:  # as `Partition.to_frame` has them
            values, names = (as_names(labels[key].to_numpy()) for key in ("community", "node"))
            return Labeling(values, names)
        labels = _only_column(labels)
    if is_instance(labels, "numpy.ma", "MaskedArray"):
        labels = np.where(np.ma.getmaskarray(labels), np.array(None), labels.data)

    if isinstance(labels, Real):
        raise TypeError(f"labels must give a label for each node, not the one number {labels!r}")
    values = as_names(labels)
    if is_series(labels):
        index = as_names(labels.index)
        if labels.index.name is None and np.array_equal(index, np.arange(len(index))):
            return Labeling(values, has_default_index=True)
        return Labeling(values, index)
    if values.dtype == object and len(values) and all(isinstance(x, Set | list) for x in values):
        numbers = np.repeat(np.arange(len(values)), [len(each) for each in values])
        return Labeling(numbers, as_names(chain.from_iterable(values)))
    if isinstance(labels, Set) and len(values):
        raise TypeError(
            f"cannot take labels from a {type(labels).__name__}: pass a dict from node to label, "
            "a list in the order of the nodes, or a list of sets of nodes"
        )
    return Labeling(values)


def is_series(labels: object) -> bool:
    """Recognize a Series of pandas, or of a library that imitates it, by its index."""
    return hasattr(getattr(labels, "index", None), "__array__")


def align(labeling: Labeling, nodes: Names, owner: str) -> Names:
    """Put labels in the order of ``nodes``: by name if they carry names, or else as they are."""
    values, names, has_default_index = labeling
    if names is not None and names is not nodes:
        rows: Positions = np.full(len(nodes), -1, np.int32)
        rows[locate(names, nodes, owner)] = np.arange(len(names))
        if len(names) != len(nodes) or rows.min(initial=0) < 0:
            locate(nodes, names, "the labels")  # names a node that is absent or occurs twice
        return values[rows]
    if len(values) != len(nodes):
        raise ValueError(
            f"there are {len(values):,} labels for the {len(nodes):,} nodes of {owner}"
        )
    if has_default_index:
        check_unambiguous(values, nodes)
    if names is None and _are_pairs_by_node(values, nodes):
        raise ValueError("these labels are (node, label) pairs: pass dict(labels)")
    return values


def _are_pairs_by_node(values: Names, nodes: Names) -> bool:
    if not len(values) or not all(isinstance(x, tuple) and len(x) == 2 for x in values):
        return False
    return {node for node, _ in values} == set(nodes.tolist())


def check_unambiguous(values: Names, names: Names) -> None:
    """Refuse to pair values with ``names`` by position, if those could also index the values.

    That is so when the names are 0 to n - 1 in another order, and the order matters.
    """
    if not _is_shuffled_range(names):
        return
    codes = _codes_with_gaps(values)
    if not np.array_equal(codes, codes[names.astype(np.intp)]):
        raise ValueError(
            "this Series could be matched to the nodes by its index or by position, and the two "
            "differ: pass series.to_dict() for the index, or series.to_numpy() for the position"
        )


def label_codes(labels: LabelsLike, nodes: Names, owner: str) -> Positions:
    """Return each node's label as its place among the sorted labels."""
    labeling = parse_labels(labels)
    if labeling.names is nodes and is_instance(labels, "cdcore.partition", "Partition"):
        return labeling.values
    return sort_names([align(labeling, nodes, owner)])[1][0]


def partial_label_codes(labels: LabelsLike, nodes: Names, owner: str) -> Positions:
    """Return codes as `label_codes` does, with `UNLABELED` where a label is missing or absent."""
    labeling = parse_labels(labels)
    values, names, has_default_index = labeling
    if has_default_index and len(values) < len(nodes):  # too few to go by position
        names = np.arange(len(values))
    if names is None and len(values):
        return _codes_with_gaps(align(labeling, nodes, owner))
    codes = np.full(len(nodes), UNLABELED, np.int32)
    if names is not None:
        check_distinct(names, "the labels")
        codes[locate(names, nodes, owner)] = _codes_with_gaps(values)
    return codes


def rows_of_nodes(labeling: Labeling, nodes: Names, owner: str) -> Positions:
    """Return the index of each node's label, or -1, for labels whose nodes may be partly others."""
    values, names, _ = labeling
    if names is None or names is nodes:
        align(labeling, nodes, owner)
        return np.arange(len(values), dtype=np.int32)
    rows = find_names(nodes, names, "the labels")
    if len(rows) and len(names) and rows.max() < 0:
        raise ValueError(
            f"the labels share no node with {owner}: they name {names.item(0)!r}, for example, "
            f"and it has {nodes.item(0)!r}"
        )
    return rows


def start_codes(labels: LabelsLike, nodes: Names) -> Positions:
    """Return labels below the number of nodes. One that has no label gets one of its own."""
    labeling = parse_labels(labels)
    rows = rows_of_nodes(labeling, nodes, "the graph")
    is_partition = is_instance(labels, "cdcore.partition", "Partition")
    given = labeling.values if is_partition else _codes_with_gaps(labeling.values)
    codes = np.append(given, np.int32(UNLABELED)).take(rows)
    unlabeled = np.flatnonzero(codes == UNLABELED)
    codes[unlabeled] = len(labeling.values) + np.arange(len(unlabeled))
    return sort_names([codes])[1][0]


def select_nodes(chosen: Any, index: NameIndex, option: str) -> Positions:
    """Return the ascending positions of the nodes that an option names, or flags with booleans."""
    if isinstance(chosen, str | bytes | dict) or not hasattr(chosen, "__iter__"):
        raise TypeError(f"{option} must be a list or set of nodes, not {type(chosen).__name__}")
    check_not_lazy(chosen)
    if is_frame(chosen) and len(chosen.columns) == 1:
        chosen = _only_column(chosen)
    names, nodes = as_names(chosen), index.nodes
    if len(names) and (names.dtype == bool or all(isinstance(x, bool | np.bool_) for x in names)):
        if len(names) != len(nodes):
            raise ValueError(f"{option} has {len(names):,} booleans for {len(nodes):,} nodes")
        flags = align(parse_labels(chosen), nodes, "the graph") if is_series(chosen) else names
        return np.flatnonzero(flags).astype(np.int32)
    positions = np.sort(index.locate(names))
    positions = positions[np.diff(positions, prepend=-1) > 0]
    if len(positions) < len(names) == len(nodes):
        raise ValueError(
            f"{option} has a value for each node, but no booleans: convert it with bool, or pass "
            "a set of nodes"
        )
    return positions


def group_nodes[Group](
    nodes: Names | list[Any], labels: Positions, kind: Callable[[Iterable[Any]], Group]
) -> list[Group]:
    """Return the nodes with each label from 0 on, as sets or lists."""
    if isinstance(nodes, list):
        nodes = np.fromiter(nodes, object, len(nodes))
    ordered = iter(nodes[labels.argsort(kind="stable")].tolist())
    return [kind(islice(ordered, size)) for size in np.bincount(labels).tolist()]


def _is_shuffled_range(names: Names) -> bool:
    if names.dtype == object and not all(isinstance(name, Real) for name in names):
        return False
    positions = np.arange(len(names))
    return not np.array_equal(names, positions) and np.array_equal(np.sort(names), positions)


def _only_column(frame: Any) -> Any:
    if len(frame.columns) != 1:
        raise ValueError(
            "a table of labels must have one column, or the two columns 'node' and 'community', "
            f"not {list(frame.columns)}: pass frame[label] in the order of the nodes, or "
            "dict(zip(frame[node], frame[label]))"
        )
    return frame[frame.columns[0]]


def _codes_with_gaps(values: Names) -> Positions:
    is_gap = flag_missing(values) if values.dtype == object else np.isnan(values)
    codes = np.full(len(values), UNLABELED, np.int32)
    codes[~is_gap] = sort_names([values[~is_gap]])[1][0]
    return codes
