"""An adjacency matrix as a text table, with the nodes' names above it and beside it."""

import re

import numpy as np

from cdcore._inputs.matrices import from_dense
from cdcore._inputs.parts import Parts, check_weight_name, check_weights
from cdcore._types import Names, Reals
from cdcore.io._layout import MAX_TITLE
from cdcore.io._options import Options
from cdcore.io._table import Table
from cdcore.io._text import LineError, to_names


def parse_grid(text: str, options: Options) -> Parts:
    """Return the graph in a square table. Without names, its nodes are 1 to n."""
    if parts := parse_labelled_grid(text, options):
        return parts
    table = _as_table(text, options)
    table.require(table.widths == len(table), f"{len(table):,} numbers, one for each row")
    return _entries(table, np.arange(len(table)), 0, np.arange(1, len(table) + 1), options)


def parse_labelled_grid(text: str, options: Options) -> Parts | None:
    """Return the graph in a table whose header lists its first column, or None for any other."""
    longest = max(
        map(len, re.split(r"[\r\n]", text[:1_000_000], maxsplit=4 * MAX_TITLE)[:-1]), default=0
    )
    if max(text.count("\n"), text.count("\r") // 2) > 4 * (longest + MAX_TITLE):
        return None  # which spares a long list of edges from being split twice
    table = _as_table(text, options)
    for above in range(min(MAX_TITLE, len(table) - 2)):
        n_nodes = len(table) - above - 1
        if table.widths[above] not in (n_nodes, n_nodes + 1):
            continue
        header = table.row(above)
        names, beside = header[-n_nodes:], table.fields.names(table.starts[above + 1 :])
        is_list = names in (["0", "1"], ["0", "1", "2"])  # as pandas numbers a few plain edges
        is_data = header[0] in beside and len(header) > n_nodes
        is_bare = len(header) == n_nodes and table.widths.max() <= n_nodes
        if sorted(names) != sorted(beside) or is_list or is_data or is_bare:
            continue
        places = {name: place for place, name in enumerate(names)}
        if len(places) < n_nodes:
            if header[0]:
                continue
            raise LineError(table.lines[above], "two nodes of this matrix have the same name")
        table.keep(slice(above + 1, None))
        table.require(table.widths <= n_nodes + 1, f"a name and {n_nodes:,} numbers")
        return _entries(table, np.array([places[x] for x in beside]), 1, to_names(names), options)
    return None


def _as_table(text: str, options: Options) -> Table:
    return Table(text, options.layout._replace(header=False), lambda _: False)


def _entries(table: Table, nodes: Names, first: int, names: Names, options: Options) -> Parts:
    """Read each row's numbers from a column on. An empty cell is 0."""
    check_weight_name(options.weight)
    n_nodes, offsets = len(table), np.arange(len(table))
    matrix = np.zeros((n_nodes, n_nodes))
    for node, start, width in zip(nodes, table.starts + first, table.widths - first, strict=True):
        values = table.fields.reals(start + offsets[:width], ord(options.layout.decimal or "."))
        if len(values) < width or not (
            values.min(initial=0) >= 0 and values.max(initial=0) < np.inf
        ):
            matrix = _awkward_entries(table, nodes, first)
            break
        matrix[node, :width] = values
    parts = from_dense(matrix, options.weight is not None, options.repeats, names)
    return parts._replace(origin="an adjacency matrix")


def _awkward_entries(table: Table, nodes: Names, first: int) -> Reals:
    """Read a table with empty cells or decimal commas, or find its fault."""
    rows, fields = table.tails(first)
    filled = np.array([text != "" for text in table.fields.names(fields)])
    rows, fields = rows[filled], fields[filled]
    matrix = np.zeros((len(table), len(table)))
    matrix[nodes[rows], fields - table.starts[rows] - first] = check_weights(
        table.numbers(fields), lambda i: f"line {table.lines[rows[i]]}: an edge"
    )
    return matrix
