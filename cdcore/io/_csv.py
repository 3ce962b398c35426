"""Writing CSV files safely."""

import csv
import gzip
import io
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
    """Write a table, gzipped if its name ends in .gz. An old file stays until the new is whole."""
    text = io.StringIO()
    text.write(",".join(header) + "\n")
    # Quoting all text keeps a name whole, whatever separator or comment mark it holds.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerows(rows)
    data = text.getvalue().encode()
    try:
        _save(path, gzip.compress(data, 6) if path.suffix.lower() == ".gz" else data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def _save(path: Path, data: bytes) -> None:
    # Pipes, devices and their aliases, such as /dev/stdout, cannot be replaced.
    if path.parent in (Path("/dev"), Path("/dev/fd")) or (path.exists() and not path.is_file()):
        with path.open("ab") as stream:
            stream.write(data)
        return
    path = path.resolve()
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        draft.touch(exist_ok=False)
        if path.exists():
            shutil.copymode(path, draft)
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
