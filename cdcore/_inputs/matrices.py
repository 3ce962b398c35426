"""Adjacency matrices as input, sparse or dense."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cdcore._core.graph_data import GraphData
from cdcore._inputs.checks import check_node_count, check_weights, name_edge
from cdcore._inputs.edges import between_sides
from cdcore._inputs.rules import Rules
from cdcore._kernels.check_csr import copy_columns, symmetrize
from cdcore._utils.runner import Runner
from cdcore._utils.types import Integers, Names, Positions, Reals

MANY_EDGES = 6  # fewer values could pass for ids by chance
IF_RECTANGULAR = "If its rows and its columns are two kinds of node, pass bipartite=True"


def from_dense(
    array: NDArray[Any], weighted: bool, rules: Rules, nodes: Names | None = None
) -> GraphData:
    """Build a graph from a square array, or from any matrix of two sides."""
    if rules.bipartite:
        return from_biadjacency(array, weighted, rules)
    _check_shape(array.shape)
    _check_real(array)
    present = array != 0
    offsets = np.append(0, np.count_nonzero(present, axis=1)).cumsum()
    columns = np.broadcast_to(np.arange(len(array), dtype=np.int32), array.shape)[present]
    n_loops = int(np.count_nonzero(present.diagonal()))
    return _from_rows(offsets, columns, array[present], n_loops, weighted, rules, nodes)


def from_sparse(matrix: Any, weighted: bool, rules: Rules, nodes: Names | None = None) -> GraphData:
    """Build a graph from a SciPy sparse matrix or array of any format."""
    if rules.bipartite:
        return from_biadjacency(matrix, weighted, rules)
    _check_shape(matrix.shape)
    if matrix.format not in ("csr", "csc"):
        matrix = _to_csr(matrix)
    offsets = _check_offsets(matrix, matrix.shape[0])
    index_type = np.int32 if matrix.indices.dtype == np.int32 else np.int64
    indices = np.require(matrix.indices, index_type, ["C", "A"])
    columns = np.empty(offsets[-1], np.int32)
    checks = _by_rows(partial(copy_columns, offsets, indices, columns), offsets, 1)
    in_range, ascending, n_loops = zip(*checks, strict=True)
    if not all(in_range):
        index = next(each for each in indices if not 0 <= each < matrix.shape[0])
        raise ValueError(f"malformed matrix: index {index} is outside its shape {matrix.shape}")

    if not all(ascending) or matrix.format == "csc":
        copy = type(matrix)((matrix.data[: len(columns)], columns, offsets), shape=matrix.shape)
        copy = _widened(copy).tocsr()
        copy.sum_duplicates()
        return from_sparse(copy, weighted, rules, nodes)
    return _from_rows(
        offsets, columns, matrix.data[: len(columns)], sum(n_loops), weighted, rules, nodes
    )


def _from_rows(
    offsets: Integers,
    columns: Positions,
    data: NDArray[Any],
    n_loops: int,
    weighted: bool,
    rules: Rules,
    nodes: Names | None,
) -> GraphData:
    """Build a graph from ascending rows. It may keep ``offsets`` and ``columns``."""
    n_nodes = len(offsets) - 1

    def rows() -> Positions:
        return np.repeat(np.arange(n_nodes, dtype=np.int32), np.diff(offsets))

    weights = None
    if not (data == 1).all():
        if not data.all():  # stored zeros are no edges
            kept = data != 0
            n_loops = int(np.count_nonzero((rows() == columns) & kept))
            offsets = np.append(0, kept.cumsum())[offsets]
            return _from_rows(offsets, columns[kept], data[kept], n_loops, weighted, rules, nodes)
        if weighted or (data != data).any():  # NaN says neither that there is an edge nor that not
            weights = check_weights(
                data, lambda i: name_edge(nodes, rows()[i], columns[i]), rules.signed
            )

    averaged = None if weights is None else weights.copy()
    check = partial(symmetrize, offsets, columns, averaged, *_rounding(data.dtype, weights))
    symmetric = all(_by_rows(check, offsets, 0.6))  # later rows have more left of the diagonal
    if not symmetric or rules.repeats == "sum":
        graph_data = rules.build(n_nodes, rows(), columns, weights, nodes)
        return graph_data.with_info(symmetrized=not (symmetric or rules.directed), n_repeats=0)

    graph_data = GraphData(offsets, columns, averaged, None, nodes)
    if rules.directed:
        out_weights = np.ones(len(columns)) if weights is None else weights.copy()
        graph_data = graph_data._replace(out_weights=out_weights)
    if n_loops:
        graph_data = _take_out_loops(graph_data)
    return graph_data.without_zeros() if rules.signed else graph_data


def _take_out_loops(data: GraphData) -> GraphData:
    """Move the diagonal from the rows to ``loops``."""
    is_loop = data.arc_sources() == data.neighbors
    loops = np.zeros(data.n_nodes)
    loops[data.neighbors[is_loop]] = 1 if data.weights is None else data.weights[is_loop]
    return data.keep_arcs(~is_loop)._replace(loops=loops)


def from_biadjacency(
    matrix: Any, weighted: bool, rules: Rules, ids: tuple[Names, Names] | None = None
) -> GraphData:
    """Build a bipartite graph from a matrix, dense or sparse, whose rows are one side."""
    if matrix.ndim != 2:
        raise ValueError(f"a matrix has rows and columns, but this has the shape {matrix.shape}")
    _check_real(matrix)
    n_rows, n_columns = matrix.shape
    check_node_count(n_rows + n_columns)
    rows, columns, data = _entries(matrix)
    ids = ids or (np.arange(n_rows), np.arange(n_columns))
    records = between_sides(ids, rows.astype(np.int32), columns.astype(np.int32))
    if weighted or (data != data).any():
        records = records.with_weights(data, rules.signed)
    return records.build(rules)


def check_no_edge_array(array: NDArray[Any]) -> None:
    """Refuse, as a matrix of two sides, a long and narrow array whose values could be ids."""
    if array.ndim != 2 or min(array.shape) not in (2, 3) or max(array.shape) < MANY_EDGES:
        return
    is_tall = len(array) > 3
    ends = array.T[:2] if is_tall else array[:2]
    if array.dtype.kind not in "iuf" or 4 * np.count_nonzero(ends) <= 3 * ends.size:
        return
    if (ends == ends.round()).all() and all(len(np.unique(each)) > 2 for each in ends):
        raise ValueError(
            "this array could be a matrix or a list of edges: pass scipy.sparse.csr_array(array) "
            f"for a matrix, or use Graph.from_edges(*array{'.T' if is_tall else ''}) for edges"
        )


def _entries(matrix: Any) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Return the row, the column and the value of each entry other than 0."""
    if isinstance(matrix, np.ndarray):
        rows, columns = matrix.nonzero()
        return rows, columns, matrix[rows, columns]
    if matrix.format in ("csr", "csc"):
        _check_offsets(matrix, matrix.shape[0 if matrix.format == "csr" else 1])
    matrix = _to_csr(matrix)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return (
        np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr)),
        matrix.indices,
        matrix.data,
    )


def _by_rows[Result](
    kernel: Callable[[int, int], Result], offsets: Integers, power: float
) -> list[Result]:
    """Run a kernel on a range of rows for each thread, cut at a power of even shares."""
    n_rows = len(offsets) - 1
    with Runner() as runner:
        n_parts = runner.threads_for(int(offsets[-1]))
        if n_parts == 1:
            return [kernel(0, n_rows)]
        shares = (np.arange(n_parts) / n_parts) ** power * offsets[-1]
        ranges = list(pairwise([*offsets.searchsorted(shares.astype(np.int64)).tolist(), n_rows]))
        return runner.map(lambda _, rows: kernel(*rows), range(n_parts), ranges)


def _rounding(dtype: np.dtype[Any], weights: Reals | None) -> tuple[float, float]:
    """Return the relative and absolute gap that rounding can open between mirrored entries."""
    if weights is None or dtype.kind != "f":
        return 0.0, 0.0
    epsilon = max(float(np.finfo(dtype).eps), 2.0**-52)
    return epsilon**0.75, 2 * epsilon * float(max(weights.max(), -weights.min()))


def _check_real(matrix: Any) -> None:
    if matrix.dtype.kind not in "biuf":
        raise ValueError(f"an adjacency matrix must hold real numbers, not {matrix.dtype}")


def _check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        message = f"an adjacency matrix must be square, but its shape is {shape}"
        if len(shape) == 2 and shape[1] in (2, 3):
            message += "; if its rows are edges, use Graph.from_edges(*array.T)"
        elif len(shape) == 2 and shape[0] in (2, 3):
            message += "; if its columns are edges, use Graph.from_edges(*array)"
        if len(shape) == 2:
            message += f". {IF_RECTANGULAR}"
        raise ValueError(message)
    check_node_count(shape[0])


def _check_offsets(matrix: Any, n_rows: int) -> Integers:
    """Return a copy of a compressed matrix's offsets. SciPy itself does not check their order."""
    offsets = np.array(matrix.indptr, np.int64)
    if offsets.shape != (n_rows + 1,):
        raise ValueError(f"malformed matrix: indptr has {offsets.size} offsets for {matrix.shape}")
    if offsets[0] != 0 or (offsets[1:] < offsets[:-1]).any():
        raise ValueError("malformed matrix: indptr must start at 0 and never decrease")
    if offsets[-1] > min(len(matrix.indices), len(matrix.data)):
        raise ValueError("malformed matrix: indptr points past the end of indices or data")
    return offsets


def _to_csr(matrix: Any) -> Any:
    """Convert a matrix that may be malformed; SciPy's conversions trust their input."""
    if matrix.format == "bsr":
        _check_offsets(matrix, matrix.shape[0] // matrix.blocksize[0])
    if matrix.format == "lil" and [*map(len, matrix.rows)] != [*map(len, matrix.data)]:
        raise ValueError("malformed matrix: its rows and its data differ in length")
    try:
        copy = matrix.copy()  # the constructors check coordinates
        if copy.format in ("bsr", "csr", "csc"):
            copy.check_format()
    except ValueError as error:
        raise ValueError(f"malformed matrix: {error}") from None
    return _widened(copy).tocsr()


def _widened(matrix: Any) -> Any:
    """Give a matrix data of its own, in a type in which repeated entries cannot overflow."""
    if matrix.format in ("coo", "csr", "csc"):
        matrix.data = matrix.data.astype(np.float64 if matrix.dtype.kind in "iu" else matrix.dtype)
    return matrix
