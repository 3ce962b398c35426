"""Formats with a node and its neighbors on each line: adjacency lists, and Cytoscape's SIF."""

import re
from itertools import islice

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._inputs.checks import check_weight_name
from cdcore._inputs.edges import Records, between_sides
from cdcore._inputs.tables.column import NUMBER
from cdcore._utils.types import Integers, Names, Positions
from cdcore.io._options import Options
from cdcore.io._text.layout import SAMPLE_ROWS, check_layout, find_separator
from cdcore.io._text.source import LINE_END, LineError
from cdcore.io._text.table import CommentError, Table

HEAD_WITH_COLON = re.compile(r"(?m)^([^:\n]+):(?=\s|$)")
TWO_NAMES = re.compile(r"[^\s,;|][ \t,;|]++[^\s,;|]")
SYNTAX = re.compile(r"[-<>=]+|[\[{][^\]}]*|[^\[{]*[\]}]|\{.*\}|\[\d*\]")  # of some other notation


def parse_adjacency_list(text: str, options: Options) -> GraphData:
    """Return the graph in lines of ``node neighbor ...``, or ``node: neighbor, ...``."""
    check_layout(options.layout)
    comments = "#%" if options.layout.comments is None else options.layout.comments
    separator = options.layout.separator
    if separator is None and ":" in text:
        text = LINE_END.sub("\n", text)
        if HEAD_WITH_COLON.search(text) and "{" not in text:
            mark = "," if "," in text else " "
            text = HEAD_WITH_COLON.sub(rf"\1{mark}", text)
            return _parse(Table(text, options.layout._replace(separator=mark)), 1, options)
    separator = separator or _find_list_separator(text, comments)
    if separator == " " and options.layout.separator is None and "\xa0" in text:
        raise LineError(
            len(LINE_END.findall(text, 0, text.index("\xa0"))) + 1,
            "a no-break space could part two names or lie within one; replace it with a space, or "
            "pass separator=' ' to keep it",
        )
    return _parse(Table(text, options.layout._replace(separator=separator)), 1, options)


def _find_list_separator(text: str, comments: str) -> str:
    """Go by the first lines with several names. Any number may hold a node alone before those."""
    lines = (match.group().strip(" ") for match in re.finditer(r"[^\r\n]+", text))
    telling = (x for x in lines if TWO_NAMES.search(x) and x.lstrip()[0] not in comments)
    return find_separator("\n".join(islice(telling, SAMPLE_ROWS)), comments)


def parse_sif(text: str, options: Options) -> GraphData:
    """Return the graph in lines of ``node interaction node ...``. With tabs, names hold spaces."""
    has_tabs = re.search(r"\S *\t+ *\S", text)
    if not has_tabs:  # Cytoscape's default interaction is two words
        text = text.replace(" interacts with ", " interacts ")
    separator = options.layout.separator or ("\t" if has_tabs else " ")
    rows = Table(text, options.layout._replace(separator=separator), default_comments="#")
    if len(rows) and _is_sif_header(rows.row(0), options.layout.header):
        rows.keep(slice(1, None))
    rows.require(rows.widths != 2, "a node alone, or a node, an interaction and nodes")
    ignored = ("interaction",) if (rows.widths > 2).any() else ()
    return _parse(rows, 2, options).with_info(ignored=ignored)


def _is_sif_header(row: list[str], has_header: bool | None) -> bool:
    """SIF has no header, but a table that was saved under that name does."""
    if has_header is not None:
        return has_header
    return " ".join(row).lower() == "source interaction target"


def _parse(rows: Table, first_neighbor: int, options: Options) -> GraphData:
    """Join each row's first node to those from the column ``first_neighbor`` on."""
    check_weight_name(options.weight)
    row_of_neighbor, neighbors = rows.tails(first_neighbor)
    fields = np.concatenate((rows.starts, neighbors))
    names, positions = rows.number_nodes(fields)
    if names.dtype == object and first_neighbor == 1:
        _refuse_other_notations(rows, fields, names, positions)
    _check_comments(rows, first_neighbor, names)
    source, target = positions[row_of_neighbor], positions[len(rows) :]
    if not options.rules.bipartite:
        return Records(names, source, target, None).build(options.rules)

    # NetworkX gives the nodes of the second side empty lines too.
    is_first_side = ~np.isin(positions[: len(rows)], target)
    heads = np.concatenate((rows.starts[row_of_neighbor], rows.starts[is_first_side]))
    first, source = rows.number_nodes(heads)  # one side may have numbers, and the other words
    second, target = rows.number_nodes(neighbors)
    return between_sides((first, second), source[: len(target)], target).build(options.rules)


def _check_comments(rows: Table, first_neighbor: int, names: Names) -> None:
    """Refuse to drop, unasked, a line that could list the neighbors of a hashtag."""
    marked = list(rows.marked_lines())
    nodes = set(map(str, names.tolist())) if marked else set()
    has_hashtags = any(node[0] in rows.comments for node in nodes)
    for line, content in marked:
        head, *others = rows.split_line(content) or [""]
        neighbors = others[first_neighbor - 1 :]
        if others and not neighbors:  # no row of SIF has two fields
            continue
        is_above = len(rows) > 0 and line < rows.lines[0]
        if names.dtype != object and len(rows):  # among numbers, `#1 2` has been commented out
            is_note = is_above or not neighbors or not all(map(NUMBER.fullmatch, neighbors))
            could_be_data = not (is_note or NUMBER.fullmatch(head[1:]))
        else:
            could_be_data = not is_above or has_hashtags or not nodes.isdisjoint(neighbors)
        # NetworkX starts a file with `#` and the command that wrote it, and then the time.
        if could_be_data and not rows.text.startswith(f"{content}\n# GMT "):
            raise CommentError(line, content)


def _refuse_other_notations(
    rows: Table, fields: Integers, names: Names, positions: Positions
) -> None:
    """Refuse arrows, brackets and ``a:b,c``. The fields are the rows' first, then the others."""
    texts = list(map(str, names.tolist()))
    is_wrong = np.array([bool(SYNTAX.fullmatch(text)) for text in texts])[positions]
    has_colon = np.array([":" in text for text in texts])[positions]
    if (
        len(fields) > len(rows)
        and has_colon[: len(rows)].all()
        and not has_colon[len(rows) :].any()
    ):
        is_wrong |= has_colon
    if is_wrong.any():
        raise rows.fault(fields[is_wrong.argmax()], "a node")
