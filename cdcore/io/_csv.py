"""Writing CSV files safely."""

import csv
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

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


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a table. A file that is there stays whole until the new one is complete."""
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        _write(path, header, rows)
        return
    path = path.resolve()
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        draft.touch(exist_ok=False)
        if path.exists():
            shutil.copymode(path, draft)
        _write(draft, header, rows)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def _write(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        # Quoting all text keeps a name whole, whatever separator or comment mark it holds.
        file.write(",".join(header) + "\n")
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(rows)
