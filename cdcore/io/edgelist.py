"""Edge lists: a row for each edge, with its two ends and perhaps a weight."""

import re

from cdcore._inputs.edges import from_arrays
from cdcore._inputs.parts import Parts, Repeats, check_weights
from cdcore.io._layout import NUMBER, SAMPLE_ROWS, Layout, plain
from cdcore.io._table import Table
from cdcore.io._text import LineError, quote

SOURCE = re.compile(r"(source|src|from|start|origin)(node)?(id|name)?|(node|vertex|id)(id)?[1a]")
TARGET = re.compile(
    r"(target|dst|dest|destination|to|end)(node)?(id|name)?|(node|vertex|id)(id)?[2b]"
)
WEIGHTS = (r"(edge)?weight.*", "w", "value", "strength", "count", "freq(uency)?", "similarity")

# NetworkX's write_edgelist ends each line with a dict of the edge's attributes.
ATTRIBUTES = re.compile(r"\{(?:'[^\r\n]*)?\}[ \t]*(?=[\r\n]|\Z)")


def parse_edge_list(text: str, weight: str | None, repeats: Repeats, layout: Layout) -> Parts:
    """Return the graph in the text of an edge list."""
    if "{" in text and ATTRIBUTES.search(text, 0, 10_000):
        text, weight = _extract_attribute(text, weight), weight and "weight"
    table = Table(text, layout, lambda row: _named_ends(row) is not None)
    if not len(table):
        return from_arrays([], [], None, None, repeats)
    _refuse_other_shapes(table)

    source, target = _named_ends(table.header or []) or _first_columns(table)
    table.check_widths(max(source, target) + 1, "two nodes")
    column = None if weight is None else _weight_column(table, weight, target)
    weights = None
    if column is not None:
        table.check_widths(column + 1, "two nodes and a weight")
        weights = table.numbers(column)
        check_weights(
            weights,
            lambda i: f"line {table.lines[i]}: edge {table.row(i)[source], table.row(i)[target]}",
        )
    sources, targets = table.names(source, target)
    return from_arrays(sources, targets, weights, None, repeats)


def _named_ends(row: list[str]) -> tuple[int, int] | None:
    """Find the columns of the two ends by their usual names."""
    sources = [i for i, name in enumerate(row) if SOURCE.fullmatch(plain(name))]
    targets = [i for i, name in enumerate(row) if TARGET.fullmatch(plain(name))]
    if not (sources and targets):
        return None
    # In `Start,End,Source,Target` the first two are times.
    return (
        max(sources, key=lambda i: plain(row[i]) == "source"),
        max(targets, key=lambda i: plain(row[i]) == "target"),
    )


def _first_columns(table: Table) -> tuple[int, int]:
    """Take the first two columns that are neither row numbers nor weights."""
    header = table.header or []
    others = [i for i, name in enumerate(header) if plain(name) not in ("", "weight")]
    if len(others) > 1:
        return others[0], others[1]
    if "weight" in map(plain, header):
        raise ValueError(f"expected two columns of nodes, but the header is {quote(header)}")
    return 0, 1


def _weight_column(table: Table, weight: str, target: int) -> int | None:
    names = [plain(name) for name in table.header or []]
    if plain(weight) in names:
        return names.index(plain(weight))
    if weight != "weight":
        raise ValueError(f"there is no column {weight!r}; the header is {quote(table.header)}")
    ends = _named_ends(names) or _first_columns(table)
    for pattern in WEIGHTS:
        for column, name in enumerate(names):
            if re.fullmatch(pattern, name) and column not in ends:
                return column
    if _named_ends(names):
        return None  # a header that we understand would have named a weight
    third = table.sample(target + 1)
    is_numeric = any(NUMBER.fullmatch(each) or plain(each) in ("nan", "inf") for each in third)
    return target + 1 if is_numeric else None


def _refuse_other_shapes(table: Table) -> None:
    """Refuse the tables whose first two columns could be mistaken for edges."""
    if _is_matrix(table):
        raise ValueError("this is an adjacency matrix, not a list of edges")
    if table.header:
        return
    first = table.row(0)
    uneven = table.widths != table.widths[0]
    if uneven.any():
        index = int(uneven.argmax()) if len(first) > 1 else 0
        expected = f"{len(first)} fields as on line {table.lines[0]}" if index else "two nodes"
        raise LineError(table.lines[index], f"expected {expected}, found {quote(table.row(index))}")


def _is_matrix(table: Table) -> bool:
    size = len(table)
    if table.header:
        labelled = size > 1 and table.header[1 : SAMPLE_ROWS + 1] == table.sample(0)
        return labelled and table.header != ["", "0", "1"]  # two rows of edges, from pandas
    if size < 4 or (table.widths != size).any() or not all(map(NUMBER.fullmatch, table.row(0))):
        return False
    # Four edges may have a weight and a time each; a matrix has one value on its diagonal.
    return size > 4 or len({table.row(i)[i] for i in range(size)}) == 1


def _extract_attribute(text: str, weight: str | None) -> str:
    """Replace each dict of attributes by its weight, or by nothing if no edge has one."""
    entry = re.compile(rf"'{re.escape(weight or '')}': (?:np\.\w+\()?([^,)}}]+)")
    if not entry.search(text):
        return ATTRIBUTES.sub("", text)

    def weight_in(attributes: re.Match[str]) -> str:
        found = entry.search(attributes.group())
        return found.group(1) if found else "1"

    return ATTRIBUTES.sub(weight_in, text)
