"""The forms that labels take, and matching them to a graph's nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Set
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard, TypeVar

import numpy as np

from cdcore._inputs import is_instance
from cdcore._inputs.names import as_names, locate, sort_names
from cdcore._types import Names, Positions

if TYPE_CHECKING:
    from cdcore.partition import Partition

Group = TypeVar("Group")

LabelsLike: TypeAlias = "Partition | Mapping[Any, Any] | Iterable[Any]"
"""A label of any type for each node in order, a dict by node name, or a list of sets of nodes."""


def split_labels(labels: Any) -> tuple[Names | None, Names]:
    """Return the node names that labels carry, if any, and the labels as an array."""
    if _is_partition(labels):
        return labels.nodes, labels.labels
    if isinstance(labels, Mapping):
        return as_names(labels.keys()), as_names(labels.values())
    values = as_names(labels)
    if is_instance(labels, "pandas", "Series"):
        index = as_names(labels.index)
        return None if np.array_equal(index, np.arange(len(index))) else index, values
    if values.dtype == object and len(values) and all(isinstance(x, Set | list) for x in values):
        numbers = np.repeat(np.arange(len(values)), [len(each) for each in values])
        return as_names(chain.from_iterable(values)), numbers
    return None, values


def align(names: Names | None, values: Names, nodes: Names, owner: str) -> Names:
    """Put labels in the order of ``nodes``: by name if they carry names, or else as they are."""
    if names is not None and names is not nodes:
        locate(names, nodes, owner)
        return values[locate(nodes, names, "the labels")]
    if len(values) != len(nodes):
        raise ValueError(
            f"there are {len(values):,} labels for the {len(nodes):,} nodes of {owner}"
        )
    return values


def label_codes(labels: LabelsLike, nodes: Names, owner: str) -> Positions:
    """Return each node's label as its place among the sorted labels."""
    if _is_partition(labels) and labels.nodes is nodes:
        return labels.labels
    return sort_names([align(*split_labels(labels), nodes, owner)])[1][0]


def group_nodes(
    nodes: Names | list[Any], labels: Positions, kind: Callable[[Iterable[Any]], Group]
) -> list[Group]:
    """Return the nodes with each label from 0 on, as sets or lists."""
    if isinstance(nodes, list):
        nodes = np.fromiter(nodes, object, len(nodes))
    ordered = iter(nodes[labels.argsort(kind="stable")].tolist())
    return [kind(islice(ordered, size)) for size in np.bincount(labels).tolist()]


def _is_partition(labels: object) -> TypeGuard[Partition]:
    return is_instance(labels, "cdcore.partition", "Partition")
