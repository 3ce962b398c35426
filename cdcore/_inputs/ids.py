"""Giving communities the ids of those that they continue."""

from numbers import Integral

import numpy as np

from cdcore._inputs.labels import Labeling, rows_of_nodes
from cdcore._inputs.names import flag_missing
from cdcore._utils.types import Flags, Integers, Names, Positions

MIN_OVERLAP = 1 / 3  # of the smaller community's nodes
MAX_ID = 2**62


def continue_ids(labels: Positions, nodes: Names, earlier: Labeling, next_id: int) -> Integers:
    """Return an id for each label. New ones are above all earlier ones, and at least ``next_id``.

    Pairs of a label and an earlier id are matched greedily, by the number of nodes that they share.
    """
    values, has_id = _as_ids(earlier.values)
    old_ids, old_labels, old_sizes = np.unique(
        values[has_id], return_inverse=True, return_counts=True
    )
    old_label_of_row = np.full(len(values) + 1, -1)  # the last is for nodes without a row
    old_label_of_row[:-1][has_id] = old_labels
    before = old_label_of_row.take(rows_of_nodes(earlier, nodes, "this partition"))

    sizes, is_shared = np.bincount(labels), before >= 0
    pairs = before[is_shared] * len(sizes) + labels[is_shared]
    pairs, overlaps = np.unique(pairs, return_counts=True)
    old, new = np.divmod(pairs, max(len(sizes), 1))
    candidates = np.flatnonzero(overlaps >= MIN_OVERLAP * np.minimum(sizes[new], old_sizes[old]))
    candidates = candidates[np.argsort(-overlaps[candidates], stable=True)]

    matches: dict[int, int] = {}
    taken: set[int] = set()
    for label, old_id in zip(
        new[candidates].tolist(), old_ids[old[candidates]].tolist(), strict=True
    ):
        if label not in matches and old_id not in taken:
            matches[label] = old_id
            taken.add(old_id)

    ids, is_new = np.empty(len(sizes), np.int64), np.ones(len(sizes), bool)
    ids[list(matches)], is_new[list(matches)] = list(matches.values()), False
    first_new = max(next_id, int(old_ids.max(initial=-1)) + 1)
    ids[is_new] = first_new + np.arange(np.count_nonzero(is_new))
    return ids


def _as_ids(values: Names) -> tuple[Integers, Flags]:
    """Return labels as integers, and flag those that are neither missing nor negative."""
    if values.dtype.kind == "i" and np.abs(values).max(initial=0) < MAX_ID:
        return values.astype(np.int64), values >= 0
    has_id = ~flag_missing(values)
    ids = np.zeros(len(values), np.int64)
    for value in set(values[has_id].tolist()):
        is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
        if not (is_whole and abs(value) < MAX_ID):
            raise ValueError(f"the earlier ids must be integers, not {value!r}")
    ids[has_id] = values[has_id]
    return ids, has_id & (ids >= 0)
