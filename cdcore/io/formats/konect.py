"""KONECT's edge lists, whose first line says what kind of network follows."""

import re

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._inputs.checks import check_weight_name
from cdcore._inputs.edges import number_records
from cdcore._inputs.libraries import with_edge_attributes
from cdcore._inputs.rules import Rules
from cdcore._utils.types import Positions, Reals
from cdcore.io._options import Options
from cdcore.io._text.rows import Rows
from cdcore.io._text.source import LineError
from cdcore.io._text.truncation import check_last_number
from cdcore.io.formats import KONECT_KIND
from cdcore.io.formats._arcs import build_as_declared, from_arcs, from_multi_edges, from_records

# The optional second line: the numbers of rows, and of nodes in the first and the second column.
SIZES = re.compile(r"[^\r\n]*\s+%[ \t]*(\d{1,19})[ \t]+\d{1,19}[ \t]+(\d{1,19})[ \t]*(?:[\r\n]|$)")
MULTIGRAPHS = ("positive", "multiposweighted", "multiweighted", "multisigned")


def parse_konect(text: str, options: Options) -> GraphData:
    """Return the graph in rows of ``node node [weight [time]]``."""
    check_weight_name(options.weight)
    header = re.match(KONECT_KIND, text)
    if header is None:
        raise ValueError("line 1: expected the kind of network, as in '% sym unweighted'")
    structure, kind = header.groups()
    rows = Rows(text, " ", "%")
    rows.require((rows.widths >= 2) & (rows.widths <= 4), "two nodes, a weight and a time at most")
    source, target = (
        rows.positions(rows.starts + column, 2**31 - 1).astype(np.int64) + 1 for column in (0, 1)
    )
    if sizes := SIZES.match(text, header.end()):
        _check_complete(text, rows, int(sizes[1]), int(sizes[2]))
    if structure == "bip":  # each side counts from 1
        target = -target
    records = number_records(source, target, None, Rules())

    is_weighted = options.weight is not None and kind != "unweighted"
    has_third = rows.widths > 2
    thirds = np.ones(len(rows))
    if kind == "dynamic":
        thirds[has_third] = rows.reals(rows.starts[has_third] + 2)
        rows.require(np.abs(thirds) == 1, "+1 to add an edge or -1 to remove one")
        sources, targets, counts = _remaining_edges(
            records.source, records.target, thirds, structure != "sym"
        )
        records = records._replace(
            source=sources, target=targets, weights=counts if is_weighted else None
        )
    elif is_weighted:
        thirds[has_third] = rows.weights(rows.starts[has_third] + 2, options.rules.signed)
        records = records._replace(weights=thirds)

    build = from_records
    if kind in MULTIGRAPHS and structure == "sym":
        build = from_multi_edges
    elif kind in MULTIGRAPHS and not is_weighted:
        build = from_arcs
    is_directed = None if structure == "bip" else structure == "asym"
    graph_data = build_as_declared(build, records, is_directed, None, options.rules)
    if structure == "bip":
        graph_data = graph_data._replace(sides=(records.names < 0).astype(np.int8))
    weight = "weight" if is_weighted and has_third.any() else None
    columns = ("weight", "time")[: rows.widths.max(initial=2) - 2]
    return with_edge_attributes(graph_data, weight, columns)


def _check_complete(text: str, rows: Rows, n_rows: int, n_targets: int) -> None:
    if len(rows) < n_rows:
        raise LineError(
            2,
            f"{n_rows:,} edges are declared, but {len(rows):,} follow; the file is cut short or, "
            "if rows were removed on purpose, this line must go too",
        )
    if len(rows) and rows.widths[-1] < 4:  # a time is not used, so it may be cut
        check_last_number(text, rows, n_targets if rows.widths.max() == 2 else None)


def _remaining_edges(
    source: Positions, target: Positions, changes: Reals, directed: bool
) -> tuple[Positions, Positions, Reals]:
    """Return the pairs that were added more often than removed, and how much more often."""
    if not directed:
        source, target = np.minimum(source, target), np.maximum(source, target)
    pairs = source.astype(np.int64) << 32 | target
    _, firsts, pair_of_row = np.unique(pairs, return_index=True, return_inverse=True)
    counts = np.bincount(pair_of_row, changes).astype(np.float64)
    remaining = firsts[counts > 0]
    return source[remaining], target[remaining], counts[counts > 0]
