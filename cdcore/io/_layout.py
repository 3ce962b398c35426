"""Inferring a text table's layout from its first rows."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

SAMPLE_ROWS = 200  # rows from which the separator and the header are inferred
MAX_TITLE = 20  # rows
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?")


class Layout(NamedTuple):
    """What the caller says about a table. None leaves it to be inferred.

    ``has_words`` tells a part of a table that some names in the rest are no integers.
    """

    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    comments: str | None = None
    has_words: bool = False


def check_layout(layout: Layout) -> None:
    separator, comments = layout.separator, layout.comments or ""
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n\0'):
        raise ValueError(f"separator must be one ASCII character, not {separator!r}")
    if not comments.isascii() or set(comments) & set(f' \t\r\n\0"{separator or ""}'):
        raise ValueError(f"comments must be ASCII marks such as '#%', not {comments!r}")
    if layout.decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {layout.decimal!r}")


def find_first_row(
    rows: list[list[str]], is_known: Callable[[list[str]], bool]
) -> tuple[int, bool]:
    """Count the rows that may be a title, and say whether a header of known names follows."""
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    ends_in_numbers = bool(NUMBER.fullmatch(rows[-1][0]))
    shapes = Counter(re.sub(r"\d+", "0", row[0]) for row in rows)
    first = None
    for index, row in enumerate(rows[:MAX_TITLE]):
        # `node1 node2` above `node3 node7` is data.
        is_numbered = re.search(r"\d", row[0]) and shapes[re.sub(r"\d+", "0", row[0])] > 1
        if is_known(row) and not is_numbered and not any(map(NUMBER.fullmatch, row)):
            return index, True
        if first is None and (len(row) == width or not row[0]):
            first = index
        # A title is text that cannot be data: it has another width, or stands above numbers.
        if NUMBER.fullmatch(row[0]) or (len(row) == width and not ends_in_numbers):
            return index if first is None else first, False
    return first or 0, False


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
