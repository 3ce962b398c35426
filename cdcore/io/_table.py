"""Reading the columns of a text table, as people save them."""

import re
from collections.abc import Callable, Container, Iterator
from itertools import islice

import numpy as np

from cdcore._kernels.fields import Fields
from cdcore._types import Integers, Names, Reals
from cdcore.io._csv import from_text
from cdcore.io._layout import (
    NUMBER,
    SAMPLE_ROWS,
    Layout,
    check_layout,
    find_first_row,
    find_separator,
)
from cdcore.io._rows import Rows
from cdcore.io._text import LINE_END, HeaderError, LineError, quote

WHOLE_NUMBER = re.compile(r"-?\d+(\.0+)?")
GROUPED = re.compile(r"[1-9]\d{0,2},\d{3}")  # a thousand, or one and a fraction


class Table(Rows):
    """The rows of a text that hold data, and the names of the columns if it has a header.

    ``is_known_header`` recognises the usual column names of this kind of table. Where the first
    column can hold only certain ``nodes``, they tell a header from data.
    """

    def __init__(
        self,
        text: str,
        layout: Layout,
        is_known_header: Callable[[list[str]], bool],
        nodes: Container[str] | None = None,
    ) -> None:
        check_layout(layout)
        self._text, self._layout, self._nodes = text, layout, nodes
        comments = "#%" if layout.comments is None else layout.comments
        self._separator = layout.separator or find_separator(text, comments)
        super().__init__(text, self._separator, comments)
        self.decimal = layout.decimal  # or the comma, once `numbers` has met it
        self.header: list[str] | None = None
        self._find_header(is_known_header)

    def cell(self, index: int, column: int) -> str:
        """Return one field of a row that has it."""
        return self.fields.names(self.starts[index : index + 1] + column)[0]

    def sample(self, column: int) -> list[str]:
        """Return a column's fields in the first rows that have it."""
        rows = np.flatnonzero(self.widths[:SAMPLE_ROWS] > column)
        return self.fields.names(self.starts[rows] + column)

    def check_widths(self, needed: int, wanted: str) -> None:
        """Refuse a row with fewer than ``needed`` fields, or more than the header names."""
        self.require(self.widths >= needed, wanted)
        if self.header:
            widest = max(len(self.header), needed)
            self.require(self.widths <= widest, f"only the columns {quote(self.header)}")

    def names(self, *columns: int) -> list[Names]:
        """Return columns of node names or labels: integers if all are, or else strings."""
        fields = np.concatenate([self.starts + column for column in columns])
        return np.split(self.node_names(fields, self._layout.has_words), len(columns))

    def numbers(self, fields: Integers) -> Reals:
        """Return some weights, written with either decimal mark."""
        marks = self._layout.decimal or ".,"
        values = self.fields.reals(fields, ord(marks[0]))
        if len(values) < len(fields) and len(marks) > 1:
            with_commas = self.fields.reals(fields, ord(","))
            if len(with_commas) == len(fields):
                self._check_not_grouped(fields, len(values))
                self.decimal = ","
            values = max(values, with_commas, key=len)
        if len(values) < len(fields):
            found = quote(self.fields.names(fields[len(values) :][:1])[0])
            raise LineError(
                self.line_of(fields[len(values)]), f"the weight {found} is not a number"
            )
        return values

    def _find_header(self, is_known: Callable[[list[str]], bool]) -> None:
        """Drop any title rows and the header from the data."""
        if not len(self) or self._layout.header is False:
            return
        rows = [self.row(index) for index in range(min(len(self), SAMPLE_ROWS))]
        first, is_header = find_first_row(rows, is_known)
        row, below = rows[first], rows[first + 1 :]
        if is_header or self._layout.header or self._is_unknown_header(first, row, below):
            self.header = row
            self.keep(slice(first + 1, None))
            self._drop_repeated_headers(row)
        elif NUMBER.fullmatch(row[0]):
            self.keep(slice(first, None))

    def _is_unknown_header(self, first: int, row: list[str], below: list[list[str]]) -> bool:
        if not below or len(row) < 2:
            return False
        if not row[0]:  # above the row numbers that pandas and R write
            return True
        if any(map(NUMBER.fullmatch, row)):
            return False
        if self._nodes is not None:
            is_node = row[0] in self._nodes or from_text(row[0]) in self._nodes
            return not is_node and all(other[1:2] != row[1:2] for other in below)
        numeric = [
            all(NUMBER.fullmatch(other[column]) for other in below if column < len(other))
            for column in range(min(len(row), len(below[0])))
        ]
        if not all(numeric[:2]):
            starts = self.starts[first + 1 :][self.widths[first + 1 :] > 1]
            later = self.fields.names(self._distinct(np.concatenate((starts, starts + 1)))[0])
            if row[0] in later or row[1] in later:
                return False
        if any(numeric):
            return True
        raise HeaderError(
            self.lines[first],
            f"{quote(row)} could be a header or data; pass header=True or header=False",
        )

    def _drop_repeated_headers(self, header: list[str]) -> None:
        """Files that were joined end to end each bring their header."""
        if header[0] and self._text.count(header[0]) > 1:
            firsts = self.fields.names(self.starts)
            kept = [name != header[0] or self.row(i) != header for i, name in enumerate(firsts)]
            self.keep(np.array(kept, bool))

    def _check_not_grouped(self, fields: Integers, first: int) -> None:
        texts = self.fields.names(fields[first:])
        if all(GROUPED.fullmatch(text) for text in texts if "," in text):
            raise LineError(
                self.line_of(fields[first]),
                f"the comma in {quote(texts[0])} could mark decimals or thousands; pass "
                "decimal=',' for decimals, or remove it",
            )

    def _check_names(self, names: list[str], fields: Integers) -> None:
        self.check_comments(names)
        for index, cause in islice(double_spellings(names), 1):
            raise LineError(self.line_of(fields[index]), cause)

    def check_comments(self, names: list[str]) -> None:
        """Refuse to drop, unasked, a row like ``#python,#cython`` from a table of names."""
        if self._layout.comments is not None:
            return
        marked_names = any(name.startswith(("#", "%")) for name in names)
        if not marked_names and "#" not in self._text and "%" not in self._text:
            return
        for number, line in enumerate(LINE_END.split(self._text), 1):
            if re.match(r"\s*[#%]\w", line) and (marked_names or number > self.lines[0]):
                fields = Fields(line.encode(), self._separator.strip(" ").encode(), b"")
                if fields.row_starts[-1] == self.widths[0]:
                    raise LineError(
                        number,
                        f"{quote(line)} could be a comment or data; pass comments='#%' to skip "
                        "such lines or comments='' to read them",
                    )


def double_spellings(names: list[str]) -> Iterator[tuple[int, str]]:
    """Find whole numbers spelt both ``1`` and ``1.0``, as when one column became floats."""
    if all(map(WHOLE_NUMBER.fullmatch, names)):
        distinct = set(names)
        for index, name in enumerate(names):
            if "." in name and (whole := name.partition(".")[0]) in distinct:
                yield index, f"{quote(name)} and {quote(whole)} both occur; spell each name one way"
