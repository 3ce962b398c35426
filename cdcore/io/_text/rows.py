"""Rows of fields, in a format that fixes what each field means."""

import numpy as np

from cdcore._inputs.checks import check_weights
from cdcore._inputs.names import sort_names
from cdcore._kernels.factorize import number_integers
from cdcore._kernels.tokenizer import Fields
from cdcore._utils.types import Flags, Integers, Names, Positions, Reals
from cdcore.io._text.source import LineError, OpenQuoteError, quote, to_names


class Rows:
    """The rows of a text; empty ones only with ``blanks``. Fields are numbered through the text."""

    def __init__(
        self,
        text: str,
        separator: str,
        comments: str,
        lines_before: int = 0,
        *,
        blanks: bool = False,
    ) -> None:
        self.fields = Fields(text.encode(), separator.strip(" ").encode(), comments.encode())
        if self.fields.open_quote:
            line = lines_before + self.fields.open_quote
            raise OpenQuoteError(line, "a quote is not closed at the end of its field")
        self.starts, self.lines = self.fields.row_starts[:-1], self.fields.lines
        self.widths = np.diff(self.fields.row_starts)
        if lines_before:
            self.lines = self.lines + lines_before
        if not (blanks or self.widths.all()):
            self.keep(self.widths > 0)

    def __len__(self) -> int:
        return len(self.lines)

    def keep(self, rows: slice | Flags) -> None:
        """Forget the other rows."""
        self.starts, self.lines, self.widths = (
            self.starts[rows],
            self.lines[rows],
            self.widths[rows],
        )

    def row(self, index: int) -> list[str]:
        """Return the fields of a row."""
        start = self.starts[index]
        return self.fields.names(np.arange(start, start + self.widths[index]))

    def tails(self, first: int) -> tuple[Integers, Integers]:
        """Return the row and the number of each field, from a column on."""
        counts = np.maximum(self.widths - first, 0)
        rows = np.repeat(np.arange(len(self)), counts)
        return rows, np.arange(len(rows)) + (self.starts + first + counts - counts.cumsum())[rows]

    def require(self, is_valid: Flags, wanted: str) -> None:
        """Refuse the first row that is not valid. ``wanted`` says what it should hold."""
        if not is_valid.all():
            index = int(is_valid.argmin())
            raise LineError(self.lines[index], f"expected {wanted}, found {quote(self.row(index))}")

    def fault(self, field: int, wanted: str) -> LineError:
        """Return the error for a field."""
        found = self.fields.names(np.array([field]))[0]
        return LineError(self.line_of(field), f"expected {wanted}, found {quote(found)}")

    def line_of(self, field: int) -> int:
        """Return the line on which a field's row begins."""
        return int(self.lines[self.starts.searchsorted(field, "right") - 1])

    def positions(self, fields: Integers, n_nodes: int) -> Positions:
        """Read the numbers of nodes, which count from 1."""
        numbers = self.fields.integers(fields)
        numbers -= 1
        is_wrong = np.append(numbers.view(np.uint64) >= n_nodes, len(numbers) < len(fields))
        if is_wrong.any():
            raise self.fault(fields[is_wrong.argmax()], f"a node from 1 to {n_nodes}")
        return numbers.astype(np.int32)

    def node_names(self, fields: Integers) -> Names:
        """Read the names of nodes: integers if all are, or else strings."""
        if len(numbers := self.fields.integers(fields)) == len(fields):
            return numbers
        names, codes = self._factorize(fields)
        return names.take(codes)

    def number_nodes(self, fields: Integers) -> tuple[Names, Positions]:
        """Return the distinct `node_names` in sorted order, and the position of each field's."""
        if len(numbers := self.fields.integers(fields)) == len(fields):
            names, (positions,) = sort_names([numbers])
            return names, positions
        unsorted, codes = self._factorize(fields)
        names, (positions,) = sort_names([unsorted])
        return names, positions.take(codes)

    def _factorize(self, fields: Integers) -> tuple[Names, Positions]:
        """Decode each different field once. Return those names, and each field's index in them."""
        fields, codes = self._distinct(fields)
        texts = self.fields.names(fields)
        if "" in texts:
            raise LineError(
                self.line_of(fields[texts.index("")]), "a name is missing: its field is empty"
            )
        self._check_names(texts, fields)
        return to_names(texts), codes

    def _distinct(self, fields: Integers) -> tuple[Integers, Positions]:
        """Return the first of each set of equal fields, and each field's index among those."""
        firsts, codes = number_integers(self.fields.hashes(fields))
        if self.fields.are_equal(fields, fields[firsts].take(codes)):
            return fields[firsts], codes
        return fields, np.arange(len(fields), dtype=np.int32)  # two names have one hash

    def _check_names(self, names: list[str], fields: Integers) -> None:
        """Refuse names that this kind of text makes doubtful."""

    def reals(self, fields: Integers) -> Reals:
        """Read numbers, which have a decimal point."""
        values = self.fields.reals(fields, ord("."))
        if len(values) < len(fields):
            raise self.fault(fields[len(values)], "a weight")
        return values

    def weights(self, fields: Integers, signed: bool) -> Reals:
        """Read numbers that are finite and, unless ``signed``, not negative."""
        values = self.reals(fields)
        return check_weights(values, lambda i: f"line {self.line_of(fields[i])}: an edge", signed)
