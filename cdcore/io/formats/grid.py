"""An adjacency matrix as a text table, with the nodes' names above it and beside it."""

import re

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._inputs.checks import are_weights, check_weight_name, check_weights
from cdcore._inputs.matrices import from_dense
from cdcore._inputs.tables.column import NUMBER, plain
from cdcore._inputs.tables.cross import (
    TOTALS,
    from_cross_table,
    holds_labels,
    is_cross_table,
    may_be_cross_table,
    without_totals,
)
from cdcore._inputs.tables.evidence import is_numbered
from cdcore._utils.types import Names, Reals
from cdcore.io._options import Options
from cdcore.io._text.header import ambiguous_header
from cdcore.io._text.layout import MAX_TITLE
from cdcore.io._text.source import LineError, quote, to_names
from cdcore.io._text.table import Table

HEAD_CHARACTERS = 1_000_000  # within which the header must end
WHOLE_NUMBER = re.compile(r"-?\d+(\.0)?")


def parse_if_grid(text: str, options: Options) -> GraphData | None:
    """Return the graph in a table that is plainly a matrix, or None for any other."""
    graph_data = _parse_labeled_grid(text, options)
    if graph_data or not may_be_cross_table(options.selection, options.rules):
        return graph_data
    table = _without_title(Table(text, options.layout))
    if len(table) < 2 or (width := int(table.widths.max())) < 3:
        return None
    names = [""] * (width - int(table.widths[0])) + table.row(0)
    below = np.arange(1, len(table))
    if is_cross_table([table.column(index, name, below) for index, name in enumerate(names)]):
        return _parse_cross_table(table, options)
    return None


def _without_title(table: Table) -> Table:
    table.keep(slice(int((table.widths[:MAX_TITLE] > 1).argmax()) if len(table) else 0, None))
    return table


def _parse_cross_table(table: Table, options: Options) -> GraphData:
    """Read a table whose rows are one side and whose columns the other, with or without names."""
    header = None
    if len(table) and _has_header(table, options.layout.header):
        header = table.row(0)
        table.keep(slice(1, None))
    width = max(int(table.widths.max(initial=0)), len(header or ()))
    if header is None:
        first = int(len(table) > 0 and not _are_numbers(table.row(0)[:1]))
    else:
        first = int(len(header) < width or not header[0] or holds_labels(table.column(0)))
    n_columns = width - first
    if header is None:
        column_ids = np.arange(1, n_columns + 1)
    else:
        table.require(table.widths <= len(header) + first, f"{len(header):,} numbers at most")
        column_ids = to_names(header[-n_columns:])
    table.require((table.widths == width) | table.empty_cells(width - 1), f"{width:,} fields")
    row_ids = table.node_names(table.starts) if first else np.arange(1, len(table) + 1)
    cells = _read_cells(table, np.arange(len(table)), first, n_columns, options)
    cells, *kept = without_totals(cells, row_ids, column_ids)  # and the other ids may be numbers
    row_ids, column_ids = (to_names([*map(str, ids)]) for ids in kept)
    return from_cross_table(cells, row_ids, column_ids, options.weight, options.rules)


def _has_header(table: Table, asked: bool | None) -> bool:
    """Tell whether the first row of a cross table names its columns."""
    corner, *cells = table.row(0)
    if asked is not None:
        return asked
    if not corner or not _are_numbers([cell for cell in cells if cell]):
        return True
    if _are_numbers([corner]) or len(set(cells)) < len(cells) or len(table) == 1:
        return False
    if _are_numbers(table.row(1)[:1]):  # a word above labels that are numbers
        return True
    raise ambiguous_header(int(table.lines[0]), table.row(0))


def parse_grid(text: str, options: Options) -> GraphData:
    """Return the graph in a square table. Where their names differ, rows and columns pair up."""
    if graph_data := _parse_labeled_grid(text, options):
        return graph_data
    if options.rules.bipartite:
        return _parse_cross_table(_without_title(Table(text, options.layout)), options)
    table, names = Table(text, options.layout), None
    n_rows, width = len(table), int(table.widths.max(initial=0))
    has_header = options.layout.header
    if has_header is None and n_rows > 1:
        _check_no_empty_diagonal(table, 0)
        has_header = width == n_rows - 1 or not _are_numbers(table.row(0))
    if has_header and n_rows:
        names = table.row(0)
        table.keep(slice(1, None))
    has_row_names = width == len(table) + 1 or (len(table) > 0 and _is_name(table.row(0)[0]))
    first = 1 if has_row_names else 0  # the first column of numbers
    n_fields = len(table) + first
    ends_in_gaps = (table.widths < n_fields) & table.empty_cells(max(n_fields - 1, 0))
    table.require(
        (table.widths == n_fields) | ends_in_gaps,
        f"{len(table):,} numbers, one for each row (or else bipartite=True)",
    )
    if has_row_names:
        column_names, names = names, table.fields.names(table.starts)
        if column_names is not None and len(column_names) >= len(names):
            _check_same_order(table, names, column_names[-len(names) :])
    if names is not None and len(set(names)) != len(table):
        raise ValueError("each node of a matrix needs a name of its own")
    nodes = np.arange(1, len(table) + 1) if names is None else to_names(names)
    return _entries(table, np.arange(len(table)), first, nodes, options)


def _check_no_empty_diagonal(table: Table, index: int) -> None:
    """Refuse to take a row for names if it could be the weights beside an empty diagonal.

    Those of a symmetric matrix recur in the first column, just as names would. Ascending whole
    numbers beside an empty corner are names, as pandas writes them.
    """
    corner, *cells = table.row(index)
    if corner not in ("", "NA") or not _are_numbers(cells):
        return
    is_index = all(map(WHOLE_NUMBER.fullmatch, cells)) and cells == sorted(set(cells), key=float)
    if not corner and is_index:
        return
    if table.row(index + 1)[1:2] in ([], [corner]):
        raise LineError(
            table.lines[index],
            f"{quote(table.row(index))} could be names or weights; pass format='matrix', with "
            "header=True or header=False",
        )


def _check_same_order(table: Table, row_names: list[str], column_names: list[str]) -> None:
    """Refuse to pair rows and columns by position where a name that both have says otherwise."""
    if _are_numbers(row_names):  # they may only count the rows
        return
    known = set(column_names)
    for line, row, column in zip(table.lines, row_names, column_names, strict=True):
        if row != column and row in known:
            raise LineError(
                line,
                f"the row {quote(row)} is in the place of the column {quote(column)}; give the "
                "rows and the columns the same names, or the same order",
            )


def _is_name(cell: str) -> bool:
    return cell[:1].isalpha() and cell.lower() not in ("na", "nan", "inf", "true", "false")


def _are_numbers(texts: list[str]) -> bool:
    return all(map(NUMBER.fullmatch, texts))


def _parse_labeled_grid(text: str, options: Options) -> GraphData | None:
    """Return the graph in a table whose header lists its first column, or None for any other."""
    if options.layout.header is False:
        return None
    if _is_too_long(text):
        return None  # which spares a long list of edges from being split twice
    table = Table(text, options.layout)
    header_row = _find_header_row(table)
    if header_row is None or not _has_numbers(table, header_row + 1):
        return None
    if options.layout.header is None:
        _check_no_empty_diagonal(table, header_row)
    n_nodes = len(table) - header_row - 1
    names = table.row(header_row)[-n_nodes:]
    table.keep(slice(header_row + 1, None))
    row_names = table.fields.names(table.starts)

    wanted = f"a name and {n_nodes:,} numbers"
    table.require(table.widths <= n_nodes + 1, wanted)
    if (table.widths[:-1] > n_nodes).all() and not table.empty_cells(n_nodes)[-1]:
        table.require(table.widths > n_nodes, wanted)  # the last row may have been cut
    if names[-1] == row_names[-1] and plain(names[-1]) in TOTALS:  # as in a pivot table
        table.keep(slice(-1))
        names, row_names, table.widths = names[:-1], row_names[:-1], table.widths.clip(max=n_nodes)
    positions = {name: position for position, name in enumerate(names)}
    return _entries(table, np.array([positions[x] for x in row_names]), 1, to_names(names), options)


def _is_too_long(text: str) -> bool:
    """Tell whether a text has far more lines than its first lines could have columns."""
    head = text[:HEAD_CHARACTERS]
    first_lines = re.split(r"[\r\n]", head, maxsplit=4 * MAX_TITLE)[:-1]
    max_lines = 4 * (max(map(len, first_lines), default=0) + MAX_TITLE)
    return any(x.count("\n") > max_lines or x.count("\r") > 2 * max_lines for x in (head, text))


def _find_header_row(table: Table) -> int | None:
    """Return the row, below any title, that lists the same names as the first column under it."""
    for index in range(min(MAX_TITLE, len(table) - 2)):
        n_nodes, header = len(table) - index - 1, table.row(index)
        if len(header) not in (n_nodes, n_nodes + 1):
            if len(header) > 2 or NUMBER.fullmatch(header[0]):  # so it is no title
                return None
        elif not _lists_first_column(table, index):
            if len(header) > 2 or index:
                return None
        elif len(set(header[-n_nodes:])) == n_nodes:
            return index
        elif not header[0]:
            raise LineError(table.lines[index], "two nodes of this matrix have the same name")
    return None


def _lists_first_column(table: Table, index: int) -> bool:
    header, row_names = table.row(index), table.fields.names(table.starts[index + 1 :])
    names = header[-len(row_names) :]
    if len(header) > len(names):  # a corner that is a number or a node would begin an edge
        fits = not NUMBER.fullmatch(header[0]) and header[0] not in row_names
    else:
        fits = bool((table.widths[index + 1 :] == len(names) + 1).all())
    return fits and not _may_be_numbered_edges(names) and sorted(names) == sorted(row_names)


def _has_numbers(table: Table, first_row: int) -> bool:
    """Tell the cells of a matrix from rows of words that happen to start like the first row."""
    rows = range(first_row, min(len(table), first_row + 3))
    cells = [cell for index in rows for cell in table.row(index)[1:] if cell]
    return not cells or not all(map(str.isalpha, cells))


def _may_be_numbered_edges(names: list[str]) -> bool:
    """Recognize pandas' numbers, which are the same for the rows and columns of a few edges."""
    return len(names) in (2, 3) and is_numbered(names)


def _entries(table: Table, nodes: Names, first: int, names: Names, options: Options) -> GraphData:
    """Return the graph in a square table whose rows belong to these positions of the names."""
    matrix = _read_cells(table, nodes, first, len(table), options)
    if options.rules.bipartite:
        return from_cross_table(matrix, names, names, options.weight, options.rules)
    return from_dense(matrix, options.weight is not None, options.rules, names)


def _read_cells(table: Table, nodes: Names, first: int, n_columns: int, options: Options) -> Reals:
    """Read each row's numbers from a column on. An empty cell is 0."""
    check_weight_name(options.weight)
    matrix, offsets = np.zeros((len(table), n_columns)), np.arange(n_columns)
    for node, start, width in zip(nodes, table.starts + first, table.widths - first, strict=True):
        values = table.fields.reals(start + offsets[:width], ord(options.layout.decimal or "."))
        if len(values) < width or not are_weights(values, options.rules.signed):
            _read_irregular_cells(table, nodes, first, options, matrix)
            break
        matrix[node, :width] = values
    return matrix


def _read_irregular_cells(
    table: Table, nodes: Names, first: int, options: Options, matrix: Reals
) -> None:
    """Read a table with empty cells or decimal commas, or find its fault."""
    rows, fields = table.tails(first)
    texts = np.array(table.fields.names(fields), object)
    is_diagonal = fields - table.starts[rows] - first == nodes[rows]
    filled = (texts != "") & ~(is_diagonal & (texts == "NA"))  # as R marks the diagonal
    rows, fields = rows[filled], fields[filled]
    values = table.numbers(fields)
    if options.weight is not None:
        check_weights(
            values, lambda i: f"line {table.lines[rows[i]]}: an edge", options.rules.signed
        )
    matrix[nodes[rows], fields - table.starts[rows] - first] = values
