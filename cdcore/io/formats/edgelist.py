"""Edge lists: a row for each edge, with its two ends and perhaps a weight."""

import re
from collections.abc import Iterable
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._inputs.checks import HEAD_ROWS, check_weight_name, check_weights
from cdcore._inputs.edges import Records, between_sides
from cdcore._inputs.rules import Rules
from cdcore._inputs.spelling import check_padding
from cdcore._inputs.tables.choice import Choice, Selection, choose_columns, has_end_names
from cdcore._inputs.tables.column import plain
from cdcore._utils.types import Flags
from cdcore.io._options import Options
from cdcore.io._text.header import Header, HeaderError, open_table, set_header
from cdcore.io._text.layout import Layout
from cdcore.io._text.source import LineError, quote
from cdcore.io._text.table import Table

# NetworkX's write_edgelist ends each line with a dict of the edge's attributes.
ATTRIBUTES = re.compile(r"\{(?:'[^\r\n]*)?\}[ \t]*(?=[\r\n]|\Z)")
ATTRIBUTE_NAME = re.compile(r"(?:\{|, )'([^'\r\n]*)': ")
ATTRIBUTES_WITHIN = 10_000  # characters from the start


class EdgeListLayout(NamedTuple):
    """All that was inferred about an edge list, so that any part of it can be read alike."""

    syntax: Layout
    header: Header
    width: int  # of the first row
    choice: Choice
    attributes: tuple[str, ...] | None  # the keys in NetworkX's dicts, if the rows end in those

    @property
    def column_names(self) -> list[str]:
        """The header, or what stands for one."""
        return self.header.names or [f"column {index + 1}" for index in range(self.width)]

    def describe(self, weight: object) -> dict[str, Any]:
        """Say which columns or attributes were used, as fields of `GraphInfo`."""
        facts = self.choice.describe(self.column_names)
        if self.attributes is not None:
            facts["weight"] = weight if weight in self.attributes else None
            facts["ignored"] = tuple(name for name in self.attributes if name != weight)
        return facts


def parse_edge_list(text: str, options: Options) -> GraphData:
    """Return the graph in the text of an edge list."""
    table, layout = infer_layout(text, options)
    records = read_rows(table, layout, options.rules)
    del table  # which frees its memory
    graph_data = records.build(options.rules)
    return graph_data.with_info(**layout.describe(options.weight)) if layout.width else graph_data


def infer_layout(text: str, options: Options) -> tuple[Table, EdgeListLayout]:
    """Split a text into rows, and find its header and the columns of its edges."""
    selection, attributes = options.selection, None
    if ATTRIBUTES.search(text, 0, ATTRIBUTES_WITHIN):
        attributes = tuple(dict.fromkeys(ATTRIBUTE_NAME.findall(text, 0, ATTRIBUTES_WITHIN)))
        if options.weight not in (None, "weight") and f"'{options.weight}': " not in text:
            check_weight_name(options.weight)
        text = _extract_attribute(text, options.weight)
        selection = Selection(1, 2, None if options.weight is None else 3)

    try:
        table = _open_edge_list(text, options.layout, selection)
    except HeaderError as error:
        try:  # so that one message gives all that must be passed
            _choose(
                _open_edge_list(text, options.layout._replace(header=True), selection), selection
            )
        except ValueError as refusal:
            raise ValueError(f"{error}. With a header, {refusal}") from None
        raise
    table.check_comments()
    width = int(table.widths[0]) if len(table) else len(table.header or ())
    choice = _choose(table, selection) if width else Choice(0, 1, None, False)
    syntax = table.layout._replace(header=False, separator=table.separator)
    header = Header(table.header, table.lines_above, has_end_names(table.header or ()))
    return table, EdgeListLayout(syntax, header, width, choice, attributes)


def read_part(text: str, layout: EdgeListLayout, weight: object, *, is_first: bool) -> Records:
    """Return the edges in some whole lines of a text whose layout is known."""
    if layout.attributes is not None:
        text = _extract_attribute(text, weight)
    table = Table(text, layout.syntax)
    set_header(table, layout.header if is_first else layout.header._replace(last_line=0))
    table.check_comments()
    return read_rows(table, layout, Rules())


def read_rows(table: Table, layout: EdgeListLayout, rules: Rules) -> Records:
    """Return the edges in a table, as they are listed."""
    source, target, weight, ends_are_named = layout.choice
    lone_fields = np.empty(0, np.int64)
    if ends_are_named and (is_lone := _declares_node(table, layout.choice)).any():
        lone_fields = table.starts[is_lone] + source
        table.keep(~is_lone)
    _check_equal_widths(table, layout.width)
    table.check_widths(max(source, target) + 1, "two nodes")

    weights = None
    if weight is not None:
        table.check_widths(weight + 1, "two nodes and a weight")
        weights = table.numbers(table.starts + weight)
        check_weights(
            weights,
            lambda i: f"line {table.lines[i]}: edge {table.row(i)[source], table.row(i)[target]}",
            rules.signed,
        )
    if rules.bipartite:  # one side may have numbers, and the other words
        first, sources = table.number_nodes(np.concatenate((table.starts + source, lone_fields)))
        second, targets = table.number_nodes(table.starts + target)
        records = between_sides((first, second), sources[: len(table)], targets)
        return records._replace(weights=weights)
    fields = np.concatenate((table.starts + source, table.starts + target, lone_fields))
    names, positions = table.number_nodes(fields)
    sources, targets, _ = np.split(positions, [len(table), 2 * len(table)])
    if names.dtype == object:
        for ends in sources, targets:
            check_padding(names[ends[:HEAD_ROWS]], names)
    return Records(names, sources, targets, weights)


def _open_edge_list(text: str, layout: Layout, selection: Selection) -> Table:
    ends = selection.source, selection.target
    asked = {plain(end) for end in ends if isinstance(end, str) and not end.isdecimal()}
    if (
        not asked
        and selection.weight not in (None, "weight")
        and not str(selection.weight).isdecimal()
    ):
        asked = {plain(selection.weight)}

    def is_header(row: list[str]) -> bool:
        return asked <= set(map(plain, row)) if asked else has_end_names(row)

    def is_any_header(row: list[str]) -> bool:
        return is_header(row) or has_end_names(row)

    return open_table(text, layout, is_any_header if selection.source is None else is_header)


def _choose(table: Table, selection: Selection) -> Choice:
    if not table.header and table.widths[0] < 2:
        raise LineError(table.lines[0], f"expected two nodes, found {quote(table.row(0))}")
    if selection.source is None and len(table):
        _check_equal_widths(table, int(table.widths[0]))
    names: Iterable[str | None] = table.header or repeat(None, int(table.widths[0]))
    return choose_columns([table.column(i, name) for i, name in enumerate(names)], selection)


def _check_equal_widths(table: Table, width: int) -> None:
    """Refuse rows of different lengths, unless a header says what each field is."""
    if not table.header:
        table.require(table.widths == width, f"{width} fields as in the first row")


def _declares_node(table: Table, choice: Choice) -> Flags:
    """Flag the rows with a source, and neither a target nor a weight: Gephi's isolated nodes."""
    is_lone = table.empty_cells(choice.target)
    if is_lone.any():
        is_lone &= (table.widths > choice.source) & ~table.empty_cells(choice.source)
        if choice.weight is not None:
            is_lone &= (table.widths <= choice.weight) | table.empty_cells(choice.weight)
    return is_lone


def _extract_attribute(text: str, weight: object) -> str:
    """Replace each dict of attributes by its weight, which is 1 where that is absent or None."""
    if weight is None:
        return ATTRIBUTES.sub("", text)
    entry = re.compile(rf"'{re.escape(str(weight))}': (?:np\.\w+\(|Decimal\()?'?([^,)}}']*)")

    def weight_in(attributes: re.Match[str]) -> str:
        found = entry.search(attributes.group())
        if found is None or found.group().endswith(": None"):
            return "1"
        return found.group(1) or "''"  # an empty text keeps its quotes, so that it is refused

    return ATTRIBUTES.sub(weight_in, text)
