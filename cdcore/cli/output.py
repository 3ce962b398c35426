"""Where a verb's table goes: to the file that ``--output`` names, or with ``-`` to the screen."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from pathlib import Path

from cdcore.cli.display import print_csv
from cdcore.cli.options import check_output
from cdcore.io.formats import suffix_of


class Output:
    """The ``--output`` of one run, which may be None."""

    def __init__(self, path: Path | None, as_json: bool) -> None:
        self.is_piped = path == Path("-")
        self.file = None if self.is_piped else path
        self.is_wanted = path is not None
        if self.is_piped and as_json:
            raise ValueError("-o - and --json would both print to standard output; drop one")

    @property
    def separator(self) -> str:
        """The character between the table's fields."""
        from cdcore.io.writing import SEPARATORS

        return "," if self.file is None else SEPARATORS[suffix_of(self.file)]

    def check_table(self, *inputs: Path | None) -> None:
        """Refuse, before any work is done, a file that is an input or is not CSV or TSV."""
        from cdcore.io.writing import SEPARATORS

        check_output(self.file, *inputs)
        if self.file is not None and suffix_of(self.file) not in SEPARATORS:
            raise ValueError(f"cannot write {self.file}: name a .csv or .tsv file, or -")

    def write_rows(self, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
        """Write a table, if one is wanted. A spreadsheet will take none of it for a formula."""
        from cdcore.io._text.csv_writing import as_text, format_csv

        if self.is_wanted:
            self.write(format_csv(header, (map(as_text, row) for row in rows), self.separator))

    def write(self, text: str) -> None:
        """Save or print the text of a table."""
        from cdcore._utils.saving import save

        if self.file is None:
            print_csv(text)
        else:
            save(self.file, text.encode())

    def reporting(self) -> AbstractContextManager[object]:
        """Send what is printed to standard error, if standard output holds the table."""
        return redirect_stdout(sys.stderr) if self.is_piped else nullcontext()
