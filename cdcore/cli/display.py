"""Printing results."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal


def printable(text: str) -> str:
    """Spell out control characters, so that a name in a file cannot steer the terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def print_json(record: Mapping[str, object]) -> None:
    """Print results for a script, on one line."""
    import json

    print(json.dumps(record))


def print_facts(facts: Mapping[str, str]) -> None:
    """Print one named fact on each line."""
    width = max(map(len, facts))
    for name, value in facts.items():
        print(f"{name:<{width}}  {printable(value)}")


def print_table(
    title: str,
    columns: Mapping[str, Sequence[str]],
    *,
    first_justify: Literal["left", "right"] = "right",
) -> None:
    """Print columns of Rich markup. Those that do not fit go below, beside the first again."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(highlight=False)
    widths = {
        name: max(Text.from_markup(line).cell_len for line in (*name.split("\n"), *cells))
        for name, cells in columns.items()
    }
    console.print(f"\n[bold]{title}" if title else "")
    for names in _groups_that_fit(widths, console.width):
        gap = 2 if sum(widths[name] + 2 for name in names) <= console.width else 1
        table = Table(box=None, padding=(0, 0, 0, gap), pad_edge=False)
        for name in names:
            justify = first_justify if name == names[0] else "right"
            table.add_column(name, justify=justify, no_wrap=True)
        for row in zip(*(columns[name] for name in names), strict=True):
            table.add_row(*row)
        console.print(table)


def _groups_that_fit(widths: Mapping[str, int], room: int) -> Iterator[list[str]]:
    first, *others = widths
    group = [first]
    for name in others:
        if len(group) > 1 and sum(widths[each] + 1 for each in group) + widths[name] > room:
            yield group
            group = [first]
        group.append(name)
    yield group
