"""Cross tables: a row for each node of one side, and a column for each node of the other."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cdcore._core.graph_data import GraphData
from cdcore._inputs.checks import check_weight_name
from cdcore._inputs.matrices import from_biadjacency
from cdcore._inputs.names import as_names, check_distinct, is_missing
from cdcore._inputs.rules import Rules
from cdcore._inputs.tables.choice import Selection
from cdcore._inputs.tables.column import Column, Kind, plain
from cdcore._inputs.tables.evidence import MAX_UNNAMED, ROW_LABELS
from cdcore._inputs.tables.weights import STRENGTH, WEIGHT
from cdcore._utils.types import Names

EMPTY = ("none", "0", "0.0", "false")  # cells, as text in lower case
MIN_EMPTY_SHARE = 1 / 4
TOTALS = ("total", "totals", "grandtotal")  # as pivot tables name their margins


def holds_labels(column: Column) -> bool:
    """Tell whether a first column labels the rows: words, or integers in ascending order."""
    if column.kind is Kind.INTEGER:
        return column.is_unique and column.numbers == sorted(column.numbers)
    return column.kind in (Kind.TEXT, Kind.TIME)


def names_edge_columns(names: Sequence[object]) -> bool:
    """Tell whether a short header has a name that marks a list of edges."""
    if len(names) > MAX_UNNAMED:  # in a table of words, any may occur
        return False
    words = set(map(plain, names))
    pattern = rf"{WEIGHT.pattern}|{STRENGTH.pattern}" if len(names) == 3 else WEIGHT.pattern
    return {"source", "target"} <= words or any(re.fullmatch(pattern, word) for word in words)


def is_cross_table(columns: Sequence[Column]) -> bool:
    """Recognize numbers that cannot be the ends of edges, beside any labels of the rows.

    Either a quarter of them are 0 or empty, or words without a heading label the rows.
    """
    if len(columns) < 3 or names_edge_columns([each.name for each in columns]):
        return False
    first, *cells = columns[:MAX_UNNAMED]
    if holds_labels(first) and not first.is_unique:
        return False
    if not all(each.numbers or each.kind is Kind.FLAG or not any(each.head) for each in cells):
        return False
    if first.kind is Kind.TEXT and ROW_LABELS.fullmatch(plain(first.name)) and len(cells) > 2:
        return True
    if not holds_labels(first):
        cells.insert(0, first)
    shares = [np.mean([str(cell).lower() in EMPTY for cell in each.head] or 0) for each in cells]
    # In a narrow table, the columns that could be the nodes or the weights must be sparse too.
    n_suspects = len(columns) if len(columns) == 3 else 2 - holds_labels(first)
    suspects = shares[:n_suspects] if len(columns) <= MAX_UNNAMED else []
    return bool(min([np.mean(shares), *suspects]) >= MIN_EMPTY_SHARE)


def may_be_cross_table(selection: Selection, rules: Rules) -> bool:
    """Tell whether the options ask for two sides, and name no column of a list of edges."""
    return (
        bool(rules.bipartite)
        and selection[:2] == (None, None)
        and selection.weight in (None, "weight")
    )


def without_totals(
    cells: NDArray[Any], row_ids: Names, column_ids: Names
) -> tuple[NDArray[Any], Names, Names]:
    """Drop a last row and column that are named as totals, or one such that sums the others."""
    if not cells.size:
        return cells, row_ids, column_ids
    # pandas calls its margins All.
    in_row, in_column = (plain(ids[-1]) in (*TOTALS, "all") for ids in (row_ids, column_ids))
    if in_row and (in_column or np.allclose(cells[-1], cells[:-1].sum(axis=0))):
        cells, row_ids = cells[:-1], row_ids[:-1]
    if in_column and (in_row or np.allclose(cells[:, -1], cells[:, :-1].sum(axis=1))):
        cells, column_ids = cells[:, :-1], column_ids[:-1]
    return cells, row_ids, column_ids


def from_cross_table(
    cells: NDArray[Any], row_ids: Names, column_ids: Names, weight: object, rules: Rules
) -> GraphData:
    """Build the bipartite graph of a table's cells. A gap is no edge, and totals are no nodes."""
    check_weight_name(weight)
    if cells.dtype.kind == "f":
        cells = np.where(np.isnan(cells), 0, cells)
    cells, row_ids, column_ids = without_totals(cells, row_ids, column_ids)
    for ids, what in (row_ids, "the table's rows"), (column_ids, "the table's columns"):
        check_distinct(ids, what)
    return from_biadjacency(cells, weight is not None, rules, (row_ids, column_ids))


def from_cross_columns(
    columns: Sequence[Column], arrays: Sequence[Names], weight: object, rules: Rules
) -> GraphData:
    """Build the graph of a table that `is_cross_table`, given all the values in each column."""
    first = 1 if holds_labels(columns[0]) else 0
    row_ids = arrays[0] if first else np.arange(len(arrays[0]))
    cells = np.column_stack([_as_numbers(each) for each in arrays[first:]])
    column_ids = as_names([each.name for each in columns[first:]])
    return from_cross_table(cells, row_ids, column_ids, weight, rules)


def _as_numbers(values: Names) -> NDArray[Any]:
    if values.dtype != object:
        return values
    return np.array([0 if is_missing(each) else each for each in values.tolist()], np.float64)
