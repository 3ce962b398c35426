"""Files with a row for each node: its name and its label."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cdcore._inputs.names import as_names, spell_names
from cdcore._inputs.spelling import missing_marks
from cdcore._inputs.tables.column import plain
from cdcore._utils.types import Flags, Integers, Names
from cdcore._utils.wording import count
from cdcore.graph import AnyGraphLike, as_any_graph
from cdcore.io._text.csv_writing import from_text
from cdcore.io._text.header import open_table
from cdcore.io._text.layout import Layout
from cdcore.io._text.source import LineError, composed, decode, naming_errors, quote, read_bytes
from cdcore.io._text.table import Table
from cdcore.io.formats import PARQUET, suffix_of
from cdcore.io.formats.parquet import ParquetTable

NODE = re.compile(r"(node|vertex)(id|name)?|id|name")
JSON_SHAPE = 'expected {"communities": [[node, ...], ...]}'

# The best first: in a node table from Gephi, `Label` is only the node's display name.
LABELS = (
    r"(community|cluster|class|group|modularityclass|membership|partition|truth)(id)?",
    r"gt|category|department",
    r"label|value",
)


class LabelRows(NamedTuple):
    """The names and the labels in a file, and a function that says where each pair stands."""

    names: list[str]
    labels: Names
    locate: Callable[[int], str]


def read_labels(
    path: str | os.PathLike[str],
    graph: AnyGraphLike,
    *,
    encoding: str = "utf-8",
    header: bool | None = None,
    separator: str | None = None,
    comments: str | None = None,
) -> Names:
    r"""Read ``node label`` rows, and return the labels in the order of ``graph.nodes``.

    Each node of the graph needs exactly one label, and a node that the graph lacks is an error.

    Parameters
    ----------
    path : str or path-like
        A text table, or a Parquet or JSON file as `write` makes them.
    graph : graph-like
        The graph whose nodes the file names.
    encoding : str, default "utf-8"
        The text's encoding.
    header : bool, optional
        Whether the first row names the columns. Inferred by default.
    separator : str, optional
        The character between fields, or ``" "`` for any blanks. Inferred by default.
    comments : str, optional
        The characters that start a comment line. By default ``#`` and ``%``.

    Returns
    -------
    numpy.ndarray
        The label of each node: integers if all are, or else strings.

    Raises
    ------
    ValueError
        If the file is broken or ambiguous, or its nodes are not those of the graph.

    See Also
    --------
    read : Read a graph.
    write : Write communities.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "teams.csv")
    ...     _ = path.write_text("node,community\nbob,red\nann,blue\n")
    ...     read_labels(path, [("ann", "bob")]).tolist()
    ['blue', 'red']
    """
    nodes = as_any_graph(graph, signed=True).nodes
    labels, rows = _read(Path(path), nodes, encoding, Layout(header, separator, None, comments))
    if rows.min(initial=0) < 0:
        missing = count(int(np.count_nonzero(rows < 0)), "node")
        with naming_errors(Path(path)):
            example = quote(nodes.item(int(rows.argmin())))
            raise ValueError(f"no label for {missing}, such as {example}")
    return labels[rows]


def read_some_labels(path: Path, nodes: Names, encoding: str, layout: Layout) -> Names:
    """Read labels as `read_labels` does, with None for a node that has none."""
    labels, rows = _read(path, nodes, encoding, layout)
    with_gap: Names = np.append(labels.astype(object), np.array(None))
    return with_gap[rows]


def read_earlier_labels(path: Path, nodes: Names, encoding: str, layout: Layout) -> dict[Any, Any]:
    """Read the labels of an earlier graph, by node. One that is gone is named by its text."""
    gone: list[str] = []
    labels, rows = _read(path, nodes, encoding, layout, gone)
    values = labels.tolist()
    named = zip((*nodes.tolist(), *gone), rows.tolist(), strict=True)
    return {node: values[row] for node, row in named if row >= 0}


def _read(
    path: Path, nodes: Names, encoding: str, layout: Layout, gone: list[str] | None = None
) -> tuple[Names, Integers]:
    """Return the labels in a file, and the row of each node's among them, or -1.

    Given a list for those that are ``gone``, other names go there, and their rows after the nodes'.
    """
    positions = {name: position for position, name in enumerate(spell_names(nodes, composed))}
    with naming_errors(path):
        data, suffix = read_bytes(path), suffix_of(path)
        if suffix in PARQUET:
            listed = _from_parquet(data)
        elif suffix == ".json":
            listed = _from_json(decode(data, encoding))
        else:
            table = open_table(decode(data, encoding), layout, _is_known_header, positions)
            listed = _from_table(table, positions)
        if gone is not None:
            gone += [text for text in dict.fromkeys(listed.names) if text not in positions]
            positions |= {text: len(nodes) + number for number, text in enumerate(gone)}
        return listed.labels, _rows_of_nodes(listed, positions)


def _from_parquet(data: bytes) -> LabelRows:
    table = ParquetTable(data)
    columns = _named_columns(table.header) or ((0, 1) if len(table.header) == 2 else None)
    if columns is None:
        raise ValueError(f"expected the columns 'node' and 'community', found {table.header}")
    names, labels = table.columns([*columns])
    texts = [composed(str(name)) for name in names.tolist()]
    return LabelRows(texts, as_names(labels), lambda row: f"row {row + 1}")


def _from_json(text: str) -> LabelRows:
    try:
        record = json.loads(text)
        groups = record["communities"]
        ids = record.get("ids", range(len(groups)))
        if not all(isinstance(each, list) for each in (groups, *groups)):
            raise ValueError(JSON_SHAPE)
        if len(ids) != len(groups):
            raise ValueError(f"there are {len(ids)} ids for {len(groups)} communities")
        labels = [label for label, nodes in zip(ids, groups, strict=True) for _ in nodes]
        names = [composed(str(node)) for nodes in groups for node in nodes]
    except json.JSONDecodeError as error:
        raise LineError(error.lineno, error.msg) from None
    except KeyError, TypeError, RecursionError:
        raise ValueError(JSON_SHAPE) from None
    return LabelRows(names, as_names(labels), lambda row: f"community {labels[row]}")


def _from_table(table: Table, nodes: dict[str, int]) -> LabelRows:
    node_column, label_column = _columns(table)
    table.keep(~_is_unlabeled(table, label_column))
    table.check_widths(max(node_column, label_column) + 1, "a node and its label")
    names = table.fields.names(table.starts + node_column)
    if not all(name in nodes for name in names):
        names = [from_text(name) if from_text(name) in nodes else name for name in names]
    if 0 < len(names) < len(nodes):
        table.check_comments()
    return LabelRows(names, table.names(label_column)[0], lambda row: f"line {table.lines[row]}")


def _is_unlabeled(table: Table, column: int) -> Flags:
    """Flag the rows whose label is empty, or is a mark such as NA among numbers."""
    is_unlabeled = table.empty_cells(column)
    rows = np.flatnonzero((table.widths > column) & ~is_unlabeled)
    if len(table.fields.integers(table.starts[rows] + column)) < len(rows):
        cells = table.fields.names(table.starts[rows] + column)
        marks = missing_marks(list(dict.fromkeys(cells)))
        is_unlabeled[rows] = [cell in marks for cell in cells]
    return is_unlabeled


def _named_columns(row: list[str]) -> tuple[int, int] | None:
    names = [plain(name) for name in row]
    nodes = [i for i, name in enumerate(names) if NODE.fullmatch(name)]
    labels = _label_columns(names)
    if not (nodes and labels):
        # Of two columns, one name shows what the other holds.
        return (1, 0) if len(row) == 2 and (nodes == [1] or labels == [0]) else None
    if "community" in names:
        labels = [names.index("community")]
    if len(labels) > 1:
        raise ValueError(
            f"the labels could be in any of {quote([row[i] for i in labels])}; name one 'community'"
        )
    return names.index("node") if "node" in names else nodes[0], labels[0]


def _label_columns(names: list[str]) -> list[int]:
    """Return the columns whose names match the first of the `LABELS` patterns that any matches."""
    for pattern in LABELS:
        if found := [i for i, name in enumerate(names) if re.fullmatch(pattern, name)]:
            return found
    return []


def _is_known_header(row: list[str]) -> bool:
    names = [plain(name) for name in row]
    return any(map(NODE.fullmatch, names)) and bool(_label_columns(names))


def _columns(table: Table) -> tuple[int, int]:
    """Find the columns of the nodes and of the labels."""
    columns = _named_columns(table.header or [])
    if columns is None:
        has_row_numbers = table.header is not None and len(table.header) > 2 and not table.header[0]
        skipped = 1 if has_row_numbers else 0
        columns = skipped, skipped + 1
        extra = table.widths > skipped + 2
        if extra.any():  # overlapping communities, or columns among which we cannot choose
            index = int(extra.argmax())
            raise LineError(
                table.lines[index],
                f"expected a node and one label, found {quote(table.row(index))}; a header with "
                "the columns 'node' and 'community' picks two",
            )
    return columns


def _rows_of_nodes(listed: LabelRows, positions: dict[str, int]) -> Integers:
    """Return the row of each node, or -1."""
    texts, labels, locate = listed
    found = as_names([positions.get(text, -1) for text in texts])
    if found.min(initial=0) < 0:
        index = int(found.argmin())
        raise ValueError(f"{locate(index)}: the graph has no node {quote(texts[index])}")
    rows = np.full(len(positions), -1)
    rows[found[::-1]] = np.arange(len(found))[::-1]
    conflicts = labels[rows[found]] != labels
    if conflicts.any():
        index = int(conflicts.argmax())
        raise ValueError(f"{locate(index)}: node {quote(texts[index])} already has another label")
    return rows
