"""Printing results."""

import sys
from collections.abc import Mapping, Sequence
from textwrap import fill

from cdcore._utils.text_tables import Column, format_table
from cdcore._utils.text_tables import printable as printable

NOTE_WIDTH = 80


def print_json(record: Mapping[str, object]) -> None:
    """Print results for a script, on one line."""
    import json

    print(json.dumps(record))


def print_csv(text: str) -> None:
    """Print a table as a file would hold it: in UTF-8, whatever the terminal's encoding."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def print_facts(facts: Mapping[str, str]) -> None:
    """Print one named fact on each line."""
    width = max(map(len, facts))
    for name, value in facts.items():
        print(f"{name:<{width}}  {printable(value)}")


def wrapped(text: str) -> str:
    """Return a sentence as printable lines, with no name broken in two."""
    return fill(printable(text), NOTE_WIDTH, break_long_words=False, break_on_hyphens=False)


def print_notes(notes: Sequence[str]) -> None:
    """Print paragraphs on standard error, below the results."""
    sys.stdout.flush()
    for note in notes:
        print(f"\n{wrapped(note)}", file=sys.stderr)


def print_columns(title: str, columns: Sequence[Column]) -> None:
    """Print a table after an empty line, in blocks that fit the terminal."""
    from rich.console import Console
    from rich.text import Text

    console = Console()
    console.print(Text.assemble("\n", (title, "bold")) if title else "")
    console.print(format_table(columns, console.width), soft_wrap=True)


def print_table(title: str, columns: Mapping[str, Sequence[str]]) -> None:
    """Print columns of Rich markup, which must hold no text of the user's."""
    from rich.text import Text

    print_columns(
        title, [Column(name, [*map(Text.from_markup, cells)]) for name, cells in columns.items()]
    )
