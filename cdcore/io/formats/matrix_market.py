"""Matrix Market. SciPy's reader takes ``1,5`` for 1 and drops extra fields, so this is our own."""

import re

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._inputs.checks import check_weight_name
from cdcore._inputs.edges import Records, between_sides
from cdcore._inputs.matrices import IF_RECTANGULAR, from_biadjacency, from_dense
from cdcore._inputs.rules import Rules
from cdcore._utils.types import Names, Reals
from cdcore.io._options import Options, check_declared
from cdcore.io._text.rows import Rows
from cdcore.io._text.source import LineError
from cdcore.io._text.truncation import check_last_number
from cdcore.io.formats._arcs import build_as_declared, from_arcs, from_records, with_reverses

BANNER = re.compile(
    r"\s*%%?MatrixMarket\s+matrix\s+(coordinate|array)\s+"
    r"(real|double|integer|unsigned-integer|pattern)\s+"
    r"(general|symmetric|hermitian|skew-symmetric)\b",  # a real Hermitian matrix is symmetric
    re.IGNORECASE,
)


def parse_matrix_market(text: str, options: Options) -> GraphData:
    """Return the graph in a Matrix Market file. Its nodes are named 1 to n."""
    check_weight_name(options.weight)
    if not (banner := BANNER.match(text)):
        raise LineError(1, "expected the banner of a matrix of real numbers, or of a pattern")
    layout, field, symmetry = (word.lower() for word in banner.groups())
    rows = Rows(text, " ", "%")
    shape = _read_sizes(rows, layout, symmetry, options.rules)
    has_values = layout == "array" or field != "pattern"
    width = (0 if layout == "array" else 2) + int(has_values)
    rows.require(rows.widths == width, f"{width} numbers, as the first line declares")

    values, rules = None, options.rules
    if has_values:
        fields = rows.starts + (width - 1)
        is_skew = symmetry == "skew-symmetric"
        values = (
            rows.reals(fields) if options.weight is None else rows.weights(fields, rules.signed)
        )
        is_held = rules.signed and (rules.directed or rules.bipartite)
        if is_skew and options.weight is not None and values.any() and not is_held:
            raise LineError(
                1,
                "a skew-symmetric matrix has negative weights, which cancel without direction; "
                "pass weight=None, or signed=True and directed=True",
            )
    if layout == "array" and values is not None:
        graph_data = _from_array(values, shape, symmetry, options)
    else:
        graph_data = _from_coordinates(rows, values, shape, symmetry, options)
    check_last_number(text, rows, None if has_values else shape[1])
    return graph_data


def _read_sizes(rows: Rows, layout: str, symmetry: str, rules: Rules) -> tuple[int, int]:
    """Take off the row of sizes, check it against the other rows, and return the matrix's shape."""
    sizes = rows.row(0) if len(rows) else []
    line = rows.lines[0] if len(rows) else 1
    n_sizes = 3 if layout == "coordinate" else 2
    if len(sizes) != n_sizes or not all(re.fullmatch(r"\d{1,19}", size) for size in sizes):
        raise LineError(line, "expected the sizes of the matrix")
    n_nodes, n_columns = int(sizes[0]), int(sizes[1])
    if n_nodes != n_columns and not (rules.bipartite and symmetry == "general"):
        cause = f"a graph's matrix is square, and this is {n_nodes} by {n_columns}"
        raise LineError(line, f"{cause}. {IF_RECTANGULAR}" if symmetry == "general" else cause)
    if layout == "coordinate":
        n_entries = int(sizes[2])
    elif symmetry == "general":
        n_entries = n_nodes * n_columns
    elif symmetry == "skew-symmetric":
        n_entries = n_nodes * (n_nodes - 1) // 2
    else:
        n_entries = n_nodes * (n_nodes + 1) // 2
    rows.keep(slice(1, None))
    if len(rows) != n_entries:
        raise LineError(line, f"{n_entries:,} entries are declared, but {len(rows):,} follow")
    check_declared(max(n_nodes, n_columns), n_entries)
    return n_nodes, n_columns


def _from_coordinates(
    rows: Rows, values: Reals | None, shape: tuple[int, int], symmetry: str, options: Options
) -> GraphData:
    rules, (names, other_side) = options.rules, _names(shape)
    source, target = (rows.positions(rows.starts + end, shape[end]) for end in (0, 1))
    if values is not None and options.weight is None:  # a stored zero is still no edge
        source, target, values = source[values != 0], target[values != 0], None
    is_skew = symmetry == "skew-symmetric" and values is not None
    if symmetry != "general":
        if not (rules.bipartite or is_skew):
            records = Records(names, source, target, values)
            return build_as_declared(from_records, records, False, None, rules)
        source, target, values = with_reverses(source, target, values, True, -1 if is_skew else 1)
    if rules.bipartite:
        records = between_sides((names, other_side), source, target)
        return records._replace(weights=values).build(rules)
    build = from_records if values is None else from_arcs
    graph_data = build(names, source, target, values, rules)
    if not rules.directed and len(graph_data.neighbors) > np.count_nonzero(source != target):
        return graph_data.with_info(symmetrized=True)
    return graph_data


def _from_array(
    values: Reals, shape: tuple[int, int], symmetry: str, options: Options
) -> GraphData:
    if symmetry == "general":
        matrix = values.reshape(shape, order="F")
    else:  # the lower triangle by columns is the upper one by rows
        is_skew = symmetry == "skew-symmetric"
        rows, columns = np.triu_indices(shape[0], 1 if is_skew else 0)
        matrix = np.zeros(shape)
        matrix[rows, columns] = -values if is_skew else values
        matrix[columns, rows] = values
    weighted, names = options.weight is not None, _names(shape)
    if options.rules.bipartite:
        return from_biadjacency(matrix, weighted, options.rules, names)
    return from_dense(matrix, weighted, options.rules, names[0])


def _names(shape: tuple[int, int]) -> tuple[Names, Names]:
    return np.arange(1, shape[0] + 1), np.arange(1, shape[1] + 1)
