"""Inferring a text table's layout from its first rows."""

import re
from collections import Counter
from itertools import islice
from typing import NamedTuple

SAMPLE_ROWS = 200  # rows from which the separator and the header are inferred
MAX_TITLE = 20  # rows
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?")


def plain(name: str) -> str:
    """Reduce a column's name to its letters and digits, in lower case."""
    return re.sub(r"[\W_]", "", name.lower())


class Layout(NamedTuple):
    """What the caller says about a table. None leaves it to be inferred."""

    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    comments: str | None = None


def check_layout(layout: Layout) -> None:
    separator, comments = layout.separator, layout.comments or ""
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n\0'):
        raise ValueError(f"separator must be one ASCII character, not {separator!r}")
    if not comments.isascii() or set(comments) & set(f' \t\r\n\0"{separator or ""}'):
        raise ValueError(f"comments must be ASCII marks such as '#%', not {comments!r}")
    if layout.decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {layout.decimal!r}")


def is_numeric(row: list[str]) -> bool:
    return all(map(NUMBER.fullmatch, row))


def count_title_rows(rows: list[list[str]]) -> int:
    """Count the leading rows that are a caption, and neither data nor a header."""
    usual_width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    for index, row in enumerate(rows[:MAX_TITLE][:-1]):
        if any(map(NUMBER.fullmatch, row[:2])) or len(row) == usual_width:
            return index
        # Split at blanks, a caption may have any width; but above numbers it cannot be data.
        if len(row) > 1 and not (row[0] and is_numeric(rows[-1])):
            return index
    return len(rows[:MAX_TITLE]) - 1


def find_separator(text: str, comments: str) -> str:
    """Return the separator that divides the first rows: a character, or " " for blanks."""
    lines = (match.group().strip(" ") for match in re.finditer(r"[^\r\n]+", text))
    data = (line for line in lines if line.strip(",;|\t") and line.lstrip()[:1] not in comments)
    sample = [re.sub(r'"[^"]*"', "0", line[:10_000]) for line in islice(data, SAMPLE_ROWS)]

    def count(pattern: str) -> int:
        return sum(bool(re.search(pattern, line)) for line in sample)

    # Numbers alone may be parted by any mix of spaces and tabs.
    numbers = r"^\s*\d+([ \t]+[-+.,\deE]+)+\s*$"
    if count(numbers) > len(sample) / 2 and count(rf"(?={numbers})(\t|.* |.*\t\t)"):
        return " "
    # On a tie the rarer character wins: the other is then within names, or a decimal comma.
    counts = {mark: count(rf"[{mark}].*\S") for mark in "\t;,|"}
    counts[","] -= count(r"^[^\s,]+ +[^\s,]+ +\d+,\d+$")
    separator = max(counts, key=counts.__getitem__)
    return separator if counts[separator] >= len(sample) / 2 else " "
