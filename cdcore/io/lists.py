"""Formats with a node and its neighbours on each line: adjacency lists, and Cytoscape's SIF."""

import re

import numpy as np

from cdcore._inputs.edges import fold
from cdcore._inputs.names import sort_names
from cdcore._inputs.parts import Parts, check_weight_name
from cdcore.io._layout import check_layout, find_separator
from cdcore.io._options import Options
from cdcore.io._rows import Rows

HEAD_WITH_COLON = re.compile(r"(?m)(?:^|(?<=\r))([ \t]*[^\s:]+)[ \t]*:(?=\s|$)")


def parse_adjacency_list(text: str, options: Options) -> Parts:
    """Return the graph in lines of ``node neighbour ...``, or ``node: neighbour, ...``."""
    check_layout(options.layout)
    comments = "#%" if options.layout.comments is None else options.layout.comments
    separator = options.layout.separator
    if separator is None and ":" in text:
        text, n_colons = HEAD_WITH_COLON.subn(r"\1 ", text)
        if n_colons:
            text, separator = re.sub(r"[,;]", " ", text), " "
    # Many lines hold a node alone, and say nothing about the separator.
    telling = "\n".join(re.findall(r"[^\r\n]*?\S[ \t,;|]+[^\s,;|][^\r\n]*", text[:20_000]))
    return _parse(Rows(text, separator or find_separator(telling, comments), comments), 1, options)


def parse_sif(text: str, options: Options) -> Parts:
    """Return the graph in lines of ``node interaction node ...``. With tabs, names hold spaces."""
    has_tabs = re.search(r"\S *\t+ *\S", text)
    rows = Rows(text, options.layout.separator or ("\t" if has_tabs else " "), "")
    rows.require(rows.widths != 2, "a node alone, or a node, an interaction and nodes")
    return _parse(rows, 2, options)


def _parse(rows: Rows, first: int, options: Options) -> Parts:
    check_weight_name(options.weight)
    owners, fields = rows.tails(first)
    names, (positions,) = sort_names([rows.node_names(np.concatenate((rows.starts, fields)))])
    return fold(len(names), positions[owners], positions[len(rows) :], None, options.repeats, names)
