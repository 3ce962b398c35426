"""Writing CSV files whose cells stay text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from cdcore._utils.saving import save
from cdcore._utils.types import Names

# A spreadsheet would run a cell that starts like this. An apostrophe in front keeps it text, and
# counting those already there makes the step reversible.
FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


def as_text(value: object) -> object:
    """Keep a spreadsheet from taking a name for a formula."""
    if isinstance(value, int | float):
        return value
    return f"'{value}" if FORMULA.match(str(value)) else value


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def format_csv(
    header: Sequence[str], rows: Iterable[Iterable[object]], separator: str = ","
) -> str:
    """Return the text of a table."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerow(header)
    # Quoting all text keeps a name whole, whatever separator or comment mark it holds.
    csv.writer(
        text, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n"
    ).writerows(rows)
    return text.getvalue()


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a table."""
    save(path, format_csv(header, rows).encode())


def format_integers(header: Sequence[str], first: Names, second: Names, separator: str) -> str:
    """Format two columns of integers, which need no quotes, more quickly."""
    cells = [0] * (2 * len(first))
    cells[::2], cells[1::2] = first.tolist(), second.tolist()
    rows = f"%d{separator}%d\n" * len(first) % tuple(cells)
    return f"{separator.join(header)}\n{rows}"
