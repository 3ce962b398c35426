"""Telling a text table's title and header from its data."""

import re
from collections import Counter
from collections.abc import Callable, Container
from itertools import compress
from typing import NamedTuple

import numpy as np

from cdcore._inputs.tables.column import NUMBER, Kind, plain
from cdcore._inputs.tables.evidence import is_numbered
from cdcore._inputs.tables.weights import WEIGHT
from cdcore._utils.types import Flags
from cdcore.io._text.csv_writing import from_text
from cdcore.io._text.layout import MAX_TITLE, Layout
from cdcore.io._text.source import LINE_END, LineError, quote
from cdcore.io._text.table import Table

SHAPE_ROWS = 30  # show what the rows of data look like
WORDLESS = re.compile(r"\W*\d[\W\d]*")


class Header(NamedTuple):
    """The names of the columns, if any, and the last line that holds no data.

    ``is_known`` says that these are the usual names for this kind of table.
    """

    names: list[str] | None = None
    last_line: int = 0
    is_known: bool = False


class HeaderError(LineError):
    """A first row that could be a header or data."""


def open_table(
    text: str,
    layout: Layout,
    is_known: Callable[[list[str]], bool],
    nodes: Container[str] | None = None,
) -> Table:
    """Split a text into rows, and find its header.

    ``is_known`` recognizes the usual column names of this kind of table. Where the first column can
    hold only certain ``nodes``, they tell a header from data.
    """
    table = Table(text, layout)
    if layout.header is not False:
        set_header(table, _find_header(table, is_known, nodes))
    return table


def set_header(table: Table, header: Header) -> None:
    """Name the columns, and drop the title, the header and its repeats from the data."""
    table.header, table.lines_above = header.names, header.last_line
    table.keep(slice(int(table.lines.searchsorted(header.last_line, "right")), None))
    if (is_repeat := _find_repeats(table, header)) is not None:
        table.keep(~is_repeat)


def _find_header(
    table: Table, is_known: Callable[[list[str]], bool], nodes: Container[str] | None
) -> Header:
    """Find the header, or raise a `HeaderError` where the first row could be either."""
    if not len(table):
        return Header()
    rows = [table.row(index) for index in range(min(len(table), SHAPE_ROWS))]
    first, is_usual = _skip_title(rows, is_known)
    row, line = rows[first], int(table.lines[first])
    if is_usual or table.layout.header:
        is_pair = len(row) == 2 and not table.layout.header
        if is_pair and table.text.count(row[0]) > 1 and all(_recur_as_nodes(table, first, row)):
            raise ambiguous_header(line, row)
        return Header(row, line, is_usual)
    if _is_unknown_header(table, first, row, nodes):
        return Header(row, line)
    if commented := _commented_header(table, is_known):
        return commented
    # Digits without a word, such as `1;2` above `2 3`, are a faulty row and no title.
    has_title = first and not any(WORDLESS.fullmatch("".join(each)) for each in rows[:first])
    return Header(None, line - 1 if has_title and NUMBER.fullmatch(row[0]) else 0)


def _find_repeats(table: Table, header: Header) -> Flags | None:
    """Flag the rows that repeat the header, as files that were joined end to end do."""
    names = header.names or ["source", "target"]
    column, word = next(((i, name) for i, name in enumerate(names) if name), (0, ""))
    if not len(table) or NUMBER.fullmatch(names[0]):
        return None
    # Exports differ in the case of the first letter. One character is the quickest to look for.
    ending = word[1:] or word
    n_in_header = 1 if header.names and header.last_line else 0
    if ending[:1] not in table.text or table.text.count(ending) <= n_in_header:
        return None

    lowered = [name.lower() for name in names]
    rows = np.flatnonzero(table.widths > column)
    cells = table.fields.names(table.starts[rows] + column)
    spellings = {cell for cell in set(cells) if cell.lower() in lowered}
    is_repeat = np.zeros(len(table), bool)
    for index in compress(rows.tolist(), map(spellings.__contains__, cells)):
        row = [cell.lower() for cell in table.row(index)]
        if header.names and row == lowered:
            is_repeat[index] = True
        elif header.is_known and sorted(row) == sorted(lowered):
            cause = "this repeats the header in another order; join only files of one order"
            raise LineError(table.lines[index], cause)
        elif row == lowered and table.layout.header is None:
            raise ambiguous_header(int(table.lines[index]), table.row(index))
    if not header.is_known and len(names) == 2 and is_repeat.any():
        first = int(is_repeat.argmax())
        if any(_recur_as_nodes(table, -1, table.row(first))):  # so it is an edge between such nodes
            return None
    return is_repeat


def ambiguous_header(line: int, row: list[str]) -> HeaderError:
    return HeaderError(
        line, f"{quote(row)} could be a header or data; pass header=True or header=False"
    )


def _skip_title(rows: list[list[str]], is_known: Callable[[list[str]], bool]) -> tuple[int, bool]:
    """Count the rows that may be a title, and say whether a header of known names follows."""
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    ends_in_numbers = bool(NUMBER.fullmatch(rows[-1][0]))
    first = None
    for index, row in enumerate(rows[:MAX_TITLE]):
        if not any(map(NUMBER.fullmatch, row)) and is_known(row) and not _is_in_series(row, rows):
            return index, True
        if first is None and (len(row) == width or not row[0]):
            first = index
        # A title is text that cannot be data: it has another width, or stands above numbers.
        if NUMBER.fullmatch(row[0]) or (len(row) == width and not ends_in_numbers):
            return index if first is None else first, False
    return first or 0, False


def _is_in_series(row: list[str], rows: list[list[str]]) -> bool:
    """Recognize ``node1 node2`` above ``node3 node7`` as data."""
    shape = re.sub(r"\d+", "0", row[0])
    return "0" in shape and any(
        other != row and re.sub(r"\d+", "0", other[0]) == shape for other in rows
    )


def _is_unknown_header(
    table: Table, first: int, row: list[str], nodes: Container[str] | None
) -> bool:
    if first + 1 == len(table) or len(row) < 2:
        return False
    if not row[0]:  # above the row numbers that pandas and R write
        return True
    if any(map(NUMBER.fullmatch, row)):
        if nodes is None and _may_be_column_numbers(table, first, row):
            raise ambiguous_header(int(table.lines[first]), row)
        return False

    candidates = range(first + 1, min(len(table), first + SHAPE_ROWS))
    below = np.array([index for index in candidates if table.row(index) != row], np.int64)
    if nodes is not None:
        is_node = row[0] in nodes or from_text(row[0]) in nodes
        return not is_node and row[1] not in table.column(1, rows=below).head
    is_typed = [table.column(i, rows=below).kind is not Kind.TEXT for i in range(len(row))]
    if all(is_typed[:2]):
        return True
    if not any(_recur_as_nodes(table, first, row)):
        if any(is_typed):
            return True
    elif not any(is_typed[2:]):
        return False
    elif any(WEIGHT.fullmatch(plain(name)) for name in row[2:]):
        return True
    raise ambiguous_header(int(table.lines[first]), row)


def _may_be_column_numbers(table: Table, first: int, row: list[str]) -> bool:
    """Tell whether ``0,1,2`` or ``1,2`` could number columns that have no names, as in pandas."""
    if is_numbered(row) and table.separator == ",":
        return len(row) > 2 or not any(_recur_as_nodes(table, first, row))
    if not (is_numbered(row) or is_numbered(["0", *row])):
        return False
    below = np.arange(first + 1, min(len(table), first + SHAPE_ROWS))
    return not table.column(0, rows=below).has_numbers and not any(
        _recur_as_nodes(table, first, row)
    )


def _recur_as_nodes(table: Table, first: int, row: list[str]) -> list[bool]:
    """Tell for a row's first two words whether they are nodes in the other rows below."""
    if any(table.text.count(word) > 1 for word in row[:2]):
        starts = table.starts[first + 1 :][table.widths[first + 1 :] > 1]
        matches = np.array(
            [[table.fields.equal_to(starts + i, word.encode()) for i in (0, 1)] for word in row[:2]]
        )
        is_copy = matches[0, 0] & matches[1, 1]
        return [bool(each[:, ~is_copy].any()) for each in matches]
    return [False, False]


def _commented_header(table: Table, is_known: Callable[[list[str]], bool]) -> Header | None:
    """Find column names in a comment above the data, as SNAP and NumPy write them."""
    n_above = int(table.lines[0]) - 1
    if not n_above or not table.comments:
        return None
    above = LINE_END.split(table.text[: 1000 * (n_above + 1)], maxsplit=n_above)[:n_above]
    filled = [(number, line.strip()) for number, line in enumerate(above, 1) if line.strip()]
    if len(above) < n_above or not filled or filled[-1][1][0] not in table.comments:
        return None
    number, line = filled[-1]
    names = _names_in_comment(table, line)
    if names and is_known(names):
        return Header(names, number, True)
    if table.separator != " ":  # so prose does not split into names, and any comment may serve
        for _, earlier in filled[-MAX_TITLE:-1]:
            known = _names_in_comment(table, earlier)
            if known and earlier[0] in table.comments and is_known(known):
                return Header(known, number, True)
    if names is None:
        return None
    if line[1] != " " and all(table.column(i).kind is Kind.TEXT for i in range(len(names))):
        return None  # it may be a row that starts with a hashtag
    # Prose has blanks too, but seldom starts like `i j` or `gene1 gene2`.
    is_prose = table.separator == " " and "\t" not in line and names[0][:-1] != names[1][:-1]
    return None if is_prose else Header(names, number)


def _names_in_comment(table: Table, line: str) -> list[str] | None:
    """Return a comment's words, if there is one for each column and none is a number."""
    names = table.split_line(line.lstrip(table.comments).lstrip(" "))
    fits = len(names) == table.widths[0] and len(names) > 1
    return names if fits and not any(map(NUMBER.fullmatch, names)) else None
