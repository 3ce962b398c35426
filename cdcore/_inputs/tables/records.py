"""Turning the chosen columns of a table into edge records."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cdcore._inputs.edges import Records, number_records
from cdcore._inputs.names import MissingNameError, flag_missing, is_missing
from cdcore._inputs.rules import Rules
from cdcore._inputs.spelling import check_padding, check_spellings
from cdcore._inputs.tables.choice import Choice
from cdcore._utils.types import Flags, Names


def number_rows(
    source: Names,
    target: Names,
    weights: Any = None,
    *,
    header: Sequence[str],
    choice: Choice,
    rules: Rules,
    is_whole: bool,
) -> Records:
    """Check the rows of a data frame or a Parquet file; unless ``is_whole``, of a part of one.

    Where names identify the two ends, a row with only a source is a node, as in Gephi.
    """
    try:
        records = number_records(*_as_one_type(source, target), None, rules, refuse_empty=True)
    except MissingNameError:
        is_lone = _flag_gaps(target)
        if not (choice.ends_are_named and _are_nodes(source, target, weights, is_lone, is_whole)):
            raise
        ends = _as_one_type(source[~is_lone], target[~is_lone])
        weights = None if weights is None else weights[~is_lone]
        records = number_records(*ends, None, rules, isolated=source[is_lone], refuse_empty=True)
    if records.names.dtype == object:
        is_header = _flag_repeated_header(records, header[choice.source], header[choice.target])
        if is_header is not None:
            records = _drop_rows_and_their_nodes(records, is_header)
            weights = None if weights is None else weights[~is_header]
        check_node_names(records.names, source, target)
    return records.with_weights(weights, rules.signed)


def check_node_names(names: Names, source: Any, target: Any) -> None:
    """Refuse two spellings of one node among the sorted, distinct names of two columns."""
    if names.dtype != object:
        return
    listed = names.tolist()
    if listed and isinstance(listed[0], str) and isinstance(listed[-1], str):  # sorted by type
        check_spellings(listed)
    for column in source, target:
        check_padding(column, names)


def _flag_repeated_header(records: Records, source_name: str, target_name: str) -> Flags | None:
    """Flag the rows that repeat the header, as a frame that was read from joined files has.

    Such a row is an edge if either word is a node in another row too, or looks like the nodes.
    """
    names, target_words = records.names.tolist(), _header_spellings(target_name)
    if target_words.isdisjoint(names) or source_name.isdecimal():
        return None
    source_words = _header_spellings(source_name)
    is_source = np.array([name in source_words for name in names])
    is_target = np.array([name in target_words for name in names])
    is_word = is_source | is_target
    is_header: Flags = is_source[records.source] & is_target[records.target]
    has_word = is_word[records.source] | is_word[records.target]
    if not is_header.any() or is_header.all() or not np.array_equal(is_header, has_word):
        return None
    if len(source_name) == 1 and any(str(x).isalpha() for x in records.names[~is_word]):
        return None
    return is_header


def _header_spellings(name: str) -> set[str]:
    cases = name, name.lower(), name.title(), name.upper()
    return {mark + each for each in cases for mark in ("", "\ufeff")}


def _drop_rows_and_their_nodes(records: Records, is_dropped: Flags) -> Records:
    is_kept = np.ones(len(records.names), bool)
    is_kept[records.source[is_dropped]] = is_kept[records.target[is_dropped]] = False
    positions = is_kept.cumsum(dtype=np.int32) - np.int32(1)
    source, target = positions[records.source[~is_dropped]], positions[records.target[~is_dropped]]
    isolated = None if records.isolated is None else positions[records.isolated]
    return Records(records.names[is_kept], source, target, None, isolated=isolated)


def _flag_gaps(values: Names) -> Flags:
    return np.array([is_missing(value) or value == "" for value in values.tolist()], bool)


def _as_one_type(source: Names, target: Names) -> tuple[Names, Names]:
    """Beside a column of integers, restore those that a gap has turned into floats."""

    def restored(column: Names, other: Names) -> Names:
        if column.dtype.kind != "f" or other.dtype.kind not in "iu":
            return column
        are_exact = (np.abs(column) < 2**53) & (column == np.rint(column))
        return column.astype(np.int64) if are_exact.all() else column

    return restored(source, target), restored(target, source)


def _are_nodes(source: Names, target: Names, weights: Any, is_lone: Flags, is_whole: bool) -> bool:
    """Tell rows that declare a node from edges that have lost their target."""
    if not is_lone.any() or _flag_gaps(source).any():
        return False
    if weights is not None and not _flag_gaps(weights[is_lone]).all():
        return False
    if target.dtype.kind == "f" and not (is_whole and source.dtype.kind in "iu"):
        return False
    # NaN or None may be an empty cell, a failed lookup, or the name `NA` after `pandas.read_csv`.
    # Only a source without any edge needs a row of its own.
    is_null = flag_missing(target)
    linked = {*source[~is_lone].tolist(), *target[~is_lone].tolist()}
    return linked.isdisjoint(source[is_null].tolist())
