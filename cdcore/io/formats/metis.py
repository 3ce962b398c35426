"""METIS graphs: a line of sizes, then a line of neighbors for each node."""

import re
from collections import Counter

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._inputs.checks import check_weight_name, check_weights
from cdcore._inputs.libraries import with_edge_attributes
from cdcore._inputs.rules import Rules
from cdcore._utils.types import Positions, Reals
from cdcore.io._options import Options
from cdcore.io._text.rows import Rows
from cdcore.io._text.source import LineError, quote


def parse_metis(text: str, options: Options) -> GraphData:
    """Return the graph in the text of a METIS file. Its nodes are named 1 to n."""
    check_weight_name(options.weight)
    rows = Rows(text, " ", "%#", blanks=True)
    used = np.flatnonzero(rows.widths)
    if not len(used):
        raise ValueError("the line with the numbers of nodes and edges is missing")
    first, sizes_line = used[0] + 1, rows.lines[used[0]]
    n_nodes, n_edges, n_leading, stride = _parse_sizes(rows.row(used.item(0)), sizes_line)

    # A blank line is an isolated node, except past the last node.
    if len(rows) - first < n_nodes:
        cause = f"{n_nodes:,} nodes are declared, but {len(rows) - first:,} follow"
        raise LineError(sizes_line, cause)
    if used[-1] >= first + n_nodes:
        raise LineError(rows.lines[used[-1]], f"only {n_nodes:,} nodes were declared")
    rows.keep(slice(first, first + n_nodes))
    is_whole = (rows.widths >= n_leading) & ((rows.widths - n_leading) % stride == 0)
    rows.require(is_whole, "each weight that the first line declares")

    row_of_field, fields = rows.tails(n_leading)
    source = row_of_field[::stride].astype(np.int32)
    target = rows.positions(fields[::stride].copy(), n_nodes)
    weights = None
    if stride == 2 and options.weight is not None:
        weights = rows.reals(fields[1::2].copy())
        check_weights(
            weights,
            lambda i: f"line {rows.lines[source[i]]}: the edge to {target[i] + 1}",
            options.rules.signed,
        )
    _check_edge_count(n_edges, source, target, sizes_line)
    graph_data = Rules(signed=options.rules.signed).build(
        n_nodes, source, target, weights, np.arange(1, n_nodes + 1)
    )
    if graph_data.info.symmetrized or len(graph_data.neighbors) > len(source):
        arc = _first_one_way(source, target, np.ones(len(source)) if weights is None else weights)
        cause = f"node {target[arc] + 1} does not list the same edge back"
        raise LineError(rows.lines[source[arc]], cause)
    graph_data = graph_data.with_direction(options.rules.directed)
    keys = ["weight"] if stride == 2 else []
    return with_edge_attributes(graph_data, None if weights is None else "weight", keys)


def _first_one_way(source: Positions, target: Positions, weights: Reals) -> int:
    arcs = list(zip(source.tolist(), target.tolist(), weights.tolist(), strict=True))
    counts = Counter(arcs)
    return next(i for i, (u, v, w) in enumerate(arcs) if counts[u, v, w] != counts[v, u, w])


def _parse_sizes(words: list[str], line: int) -> tuple[int, int, int, int]:
    """Return the numbers of nodes, of edges, of leading fields, and of fields for a neighbor."""
    if not re.fullmatch(r"\d{1,19} \d{1,19}( [01]{1,3}( \d{1,9})?)?", " ".join(words)):
        raise LineError(line, f"expected 'nodes edges [format [weights]]', found {quote(words)}")
    flags = words[2] if len(words) > 2 else "0"
    has_size, has_node_weights, has_edge_weights = map(int, flags.zfill(3))
    n_node_weights = int(words[3]) if len(words) > 3 else 1
    n_leading = has_size + has_node_weights * n_node_weights
    return int(words[0]), int(words[1]), n_leading, 1 + has_edge_weights


def _check_edge_count(n_edges: int, source: Positions, target: Positions, line: int) -> None:
    """Catch a damaged file, or another format. Writers differ on how a self-loop is listed."""
    n_loops = int(np.count_nonzero(source == target))
    if not len(source) - n_loops <= 2 * n_edges <= len(source) + n_loops:
        raise LineError(
            line,
            f"{n_edges:,} edges are declared, which is {2 * n_edges:,} neighbors, but "
            f"{len(source):,} are listed",
        )
