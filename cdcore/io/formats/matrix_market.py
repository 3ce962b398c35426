"""Matrix Market. SciPy's reader takes ``1,5`` for 1 and drops extra fields, so this is our own."""

import re

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._inputs.checks import check_weight_name
from cdcore._inputs.matrices import from_dense
from cdcore._utils.types import Reals
from cdcore.io._options import Options, check_declared
from cdcore.io._text.rows import Rows
from cdcore.io._text.source import LineError
from cdcore.io._text.truncation import check_last_number
from cdcore.io.formats._arcs import from_arcs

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
    n_nodes = _read_sizes(rows, layout, symmetry)
    has_values = layout == "array" or field != "pattern"
    width = (0 if layout == "array" else 2) + int(has_values)
    rows.require(rows.widths == width, f"{width} numbers, as the first line declares")

    values = None
    if has_values:
        fields = rows.starts + (width - 1)
        values = rows.reals(fields) if options.weight is None else rows.weights(fields)
        if symmetry == "skew-symmetric" and options.weight is not None and values.any():
            raise LineError(1, "a skew-symmetric matrix has negative weights; pass weight=None")
    if layout == "array" and values is not None:
        graph_data = _from_array(values, n_nodes, symmetry, options)
    else:
        graph_data = _from_coordinates(rows, values, n_nodes, symmetry, options)
    check_last_number(text, rows, None if has_values else n_nodes)
    return graph_data


def _read_sizes(rows: Rows, layout: str, symmetry: str) -> int:
    """Take off the row of sizes, check it against the other rows, and return the matrix's order."""
    sizes = rows.row(0) if len(rows) else []
    line = rows.lines[0] if len(rows) else 1
    n_sizes = 3 if layout == "coordinate" else 2
    if len(sizes) != n_sizes or not all(re.fullmatch(r"\d{1,19}", size) for size in sizes):
        raise LineError(line, "expected the sizes of the matrix")
    n_nodes, n_columns = int(sizes[0]), int(sizes[1])
    if n_nodes != n_columns:
        raise LineError(line, f"a graph's matrix is square, and this is {n_nodes} by {n_columns}")
    if layout == "coordinate":
        n_entries = int(sizes[2])
    elif symmetry == "general":
        n_entries = n_nodes**2
    elif symmetry == "skew-symmetric":
        n_entries = n_nodes * (n_nodes - 1) // 2
    else:
        n_entries = n_nodes * (n_nodes + 1) // 2
    rows.keep(slice(1, None))
    if len(rows) != n_entries:
        raise LineError(line, f"{n_entries:,} entries are declared, but {len(rows):,} follow")
    check_declared(n_nodes, n_entries)
    return n_nodes


def _from_coordinates(
    rows: Rows, values: Reals | None, n_nodes: int, symmetry: str, options: Options
) -> GraphData:
    names = np.arange(1, n_nodes + 1)
    source, target = (rows.positions(rows.starts + end, n_nodes) for end in (0, 1))
    if values is not None and options.weight is None:  # a stored zero is still no edge
        source, target, values = source[values != 0], target[values != 0], None
    if symmetry == "general" and values is not None:
        graph_data = from_arcs(names, source, target, values, options.rules)
    else:
        graph_data = options.rules.build(n_nodes, source, target, values, names)
    if symmetry == "general" and len(graph_data.neighbors) > np.count_nonzero(source != target):
        return graph_data.with_info(symmetrized=True)
    return graph_data


def _from_array(values: Reals, n_nodes: int, symmetry: str, options: Options) -> GraphData:
    if symmetry == "general":
        matrix = values.reshape(n_nodes, n_nodes)
    else:  # the lower triangle by columns is the upper one by rows
        rows, columns = np.triu_indices(n_nodes, 1 if symmetry == "skew-symmetric" else 0)
        matrix = np.zeros((n_nodes, n_nodes))
        matrix[rows, columns] = matrix[columns, rows] = values
    names = np.arange(1, n_nodes + 1)
    return from_dense(matrix, options.weight is not None, options.rules, names)
