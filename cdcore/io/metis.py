"""METIS graphs: a line of sizes, then a line of neighbours for each node."""

import re
from collections import Counter

import numpy as np

from cdcore._inputs.edges import fold
from cdcore._inputs.parts import Parts, check_weight_name, check_weights
from cdcore._kernels.fields import Fields
from cdcore._types import Integers, Positions, Reals
from cdcore.io._options import Options
from cdcore.io._text import LineError, quote


def parse_metis(text: str, options: Options) -> Parts:
    """Return the graph in the text of a METIS file. Its nodes are named 1 to n."""
    check_weight_name(options.weight)
    fields = Fields(text.encode(), b"", b"%#")
    if fields.open_quote:
        raise LineError(fields.open_quote, "expected numbers, found a quote")
    used = np.flatnonzero(np.diff(fields.row_starts))
    if not len(used):
        raise ValueError("the line with the numbers of nodes and edges is missing")
    starts, lines = fields.row_starts[used[0] :], fields.lines[used[0] :]
    n_nodes, n_edges, n_leading, stride = _parse_sizes(
        fields.names(np.arange(starts[0], starts[1])), lines[0]
    )

    # A blank line is an isolated node, except past the last node.
    if len(lines) - 1 < n_nodes:
        raise LineError(lines[0], f"{n_nodes:,} nodes are declared, but {len(lines) - 1:,} follow")
    if used[-1] - used[0] > n_nodes:
        raise LineError(fields.lines[used[-1]], f"only {n_nodes:,} nodes were declared")
    starts, lines = starts[1 : n_nodes + 2], lines[1:]
    degrees, leftover = np.divmod(np.diff(starts) - n_leading, stride)
    wrong = (degrees < 0) | (leftover != 0)
    if wrong.any():
        raise LineError(lines[wrong.argmax()], "a weight that the first line declares is missing")

    source = np.repeat(np.arange(n_nodes, dtype=np.int32), degrees)
    first_arcs = degrees.cumsum() - degrees
    places = (starts[:-1] + n_leading - stride * first_arcs)[source] + stride * np.arange(
        len(source)
    )

    def fault(arc: int, offset: int, wanted: str) -> LineError:
        found = fields.names(places[arc : arc + 1] + offset)[0]
        return LineError(lines[source[arc]], f"expected {wanted}, found {quote(found)}")

    target = fields.integers(places)
    in_range = np.append((target >= 1) & (target <= n_nodes), len(target) == len(places))
    if not in_range.all():
        raise fault(int(in_range.argmin()), 0, f"a node from 1 to {n_nodes}")
    weights = None
    if stride == 2 and options.weight is not None:
        weights = fields.reals(places + 1, ord("."))
        if len(weights) < len(places):
            raise fault(len(weights), 1, "a weight")
        check_weights(weights, lambda i: f"line {lines[source[i]]}: the edge to {target[i]}")

    _check_edge_count(n_edges, source + 1, target, int(fields.lines[used[0]]))
    nodes = np.arange(1, n_nodes + 1)
    parts = fold(n_nodes, source, (target - 1).astype(np.int32), weights, "auto", nodes)
    if parts.folded or len(parts.neighbors) > len(source):
        arc = _first_one_way(
            source + 1, target, np.ones(len(source)) if weights is None else weights
        )
        raise LineError(lines[source[arc]], f"node {target[arc]} does not list the same edge back")
    return parts


def _first_one_way(source: Positions, target: Integers, weights: Reals) -> int:
    arcs = list(zip(source.tolist(), target.tolist(), weights.tolist(), strict=True))
    counts = Counter(arcs)
    return next(i for i, (u, v, w) in enumerate(arcs) if counts[u, v, w] != counts[v, u, w])


def _parse_sizes(words: list[str], line: int) -> tuple[int, int, int, int]:
    """Return the numbers of nodes, of edges, of fields before the neighbours, and for each one."""
    if not re.fullmatch(r"\d{1,19} \d{1,19}( [01]{1,3}( \d{1,9})?)?", " ".join(words)):
        raise LineError(line, f"expected 'nodes edges [format [weights]]', found {quote(words)}")
    has_size, has_node_weights, has_edge_weights = map(int, [*words, "0"][2].zfill(3))
    n_node_weights = int(words[3]) if len(words) > 3 else 1
    n_leading = has_size + has_node_weights * n_node_weights
    return int(words[0]), int(words[1]), n_leading, 1 + has_edge_weights


def _check_edge_count(n_edges: int, source: Positions, target: Integers, line: int) -> None:
    """Catch a damaged file, or another format. Writers differ on how a self-loop is listed."""
    n_loops = int(np.count_nonzero(source == target))
    if not len(source) - n_loops <= 2 * n_edges <= len(source) + n_loops:
        raise LineError(
            line,
            f"{n_edges:,} edges are declared, which is {2 * n_edges:,} neighbours, but "
            f"{len(source):,} are listed",
        )
