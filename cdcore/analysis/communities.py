"""What is in each community, and how the communities and their nodes are linked."""

from itertools import pairwise
from typing import Any

import numpy as np
import scipy  # loads scipy.sparse only when that is used

from cdcore._core.csr import Csr
from cdcore._inputs.labels import LabelsLike, align
from cdcore._inputs.names import sort_names
from cdcore._kernels.aggregate import aggregate
from cdcore._kernels.node_order import sort_blocks
from cdcore._kernels.subgraph import take_rows
from cdcore._modularity import null_model_degrees
from cdcore._utils.options import check_integer
from cdcore._utils.runner import Runner
from cdcore._utils.types import Integers, Names, Positions, Reals
from cdcore.graph import Graph, GraphLike, as_graph, graph_data_of, open_backend
from cdcore.metrics.quality import conductance
from cdcore.partition import parse_ids

type Matrix = scipy.sparse.csr_array[np.float64]


def describe(
    graph: GraphLike, labels: LabelsLike, *, top: int = 5, threads: int | None = None
) -> Any:
    """Build a table with a row for each community. This needs pandas.

    It takes O(m + n log n) time. Negative weights are refused.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    labels : labels
        Any form that `Partition` takes, or a `Partition`.
    top : int, default 5
        The most nodes to name for each community.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.

    Returns
    -------
    pandas.DataFrame
        The index has the sorted labels, or a `Partition`'s ids, and the columns are:

        - ``size``: the number of nodes.
        - ``inner_weight``: the weight of the edges inside, self-loops included.
        - ``density``: that weight without self-loops, for each pair of nodes that an edge could
          join, given any direction and sides. It is 0 where there is no such pair.
        - ``conductance``: as `conductance` gives it.
        - ``modularity``: the community's term in `modularity`, so the column adds up to that.
        - ``top_members``: a list of the nodes with the most weight inside, ties by position.

    See Also
    --------
    community_graph : The links between the communities.
    memberships : The links of each node.

    Examples
    --------
    >>> edges = [("a", "b"), ("a", "c"), ("b", "c"), ("c", "d"), ("d", "e")]
    >>> describe(edges, [0, 0, 0, 1, 1], top=2).round(2)  # doctest: +NORMALIZE_WHITESPACE
               size  inner_weight  density  conductance  modularity top_members
    community
    0             3           3.0      1.0         0.33        0.11      [a, b]
    1             2           1.0      1.0         0.33        0.11      [d, e]
    """
    import pandas as pd

    names, columns = describe_columns(as_graph(graph, threads), labels, top, threads)
    return pd.DataFrame(columns, pd.Index(names, name="community", tupleize_cols=False))


def describe_columns(
    graph: Graph, labels: LabelsLike, top: int, threads: int | None
) -> tuple[Names, dict[str, Any]]:
    """Return the index and the columns of `describe`, without pandas."""
    top, graph = check_integer("top", top, 0), as_graph(graph)  # which refuses negative weights
    names, codes = _name_communities(graph, labels)
    arcs = _as_arcs(_symmetric_matrix(graph))
    inner_degrees = Csr(*take_rows(arcs, arcs.singletons(), codes, codes), None).degrees

    sizes, inner_weights = np.bincount(codes), np.bincount(codes, inner_degrees) / 2
    loops, n_pairs = graph_data_of(graph).loops, _count_pairs(graph, codes, sizes)
    linking = inner_weights if loops is None else inner_weights - np.bincount(codes, loops)
    columns = {
        "size": sizes,
        "inner_weight": inner_weights,
        "density": np.where(n_pairs > 0, np.maximum(linking, 0) / np.maximum(n_pairs, 1), 0),
        "conductance": conductance(graph, codes),
        "modularity": inner_weights / (arcs.volume / 2 or 1) - _expected_shares(graph, codes),
        "top_members": _top_members(graph.nodes, codes, sizes, inner_degrees, top),
    }
    return names, columns


def community_graph(graph: GraphLike, labels: LabelsLike, *, threads: int | None = None) -> Graph:
    """Build the graph with a node for each community.

    An edge has the summed weight between two communities, and a self-loop that inside one. It takes
    O(n + m) time. Negative weights are refused.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    labels : labels
        Any form that `Partition` takes, or a `Partition`.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.

    Returns
    -------
    Graph
        Its nodes are the sorted labels, or a `Partition`'s ids, and have the attribute ``size``. It
        is directed if the given graph is, and has no sides.

    See Also
    --------
    describe : A table of the communities.

    Examples
    --------
    >>> linked = community_graph([(0, 1), (0, 2), (1, 2), (1, 3), (2, 3)], ["x", "x", "x", "y"])
    >>> linked.nodes[linked.edges()].tolist()
    [['x', 'x'], ['x', 'y']]
    >>> linked.edge_weights()
    array([3., 2.])
    """
    graph = as_graph(graph, threads)
    names, codes = _name_communities(graph, labels)
    matrix = graph.to_scipy() if graph.is_directed else _symmetric_matrix(graph)
    sums = _sum_blocks(_as_arcs(matrix), codes, codes, (len(names), len(names)), threads).tocoo()
    rows, columns, weights = sums.row, sums.col, sums.data
    if not graph.is_directed:  # every edge was counted from both ends
        weights = weights * (np.sign(columns - rows) + 1) / 2  # weight 0 is no edge
    linked = Graph.from_edges(
        rows,
        columns,
        weights,
        nodes=np.arange(len(names)),
        directed=graph.is_directed,
        repeats="sum",
        threads=threads,
    )
    attributes = {"size": np.bincount(codes)}
    return Graph(graph_data_of(linked)._replace(nodes=names, attributes=attributes))


def memberships(
    graph: GraphLike, labels: LabelsLike, *, threads: int | None = None
) -> scipy.sparse.csr_array[np.float64]:
    """Return the share of each node's weight that goes to each community.

    This shows which nodes lie between communities. Arcs count in both directions, and a self-loop
    twice, as in `Graph.degrees`. It takes O(n + m) time. Negative weights are refused.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    labels : labels
        Any form that `Partition` takes, or a `Partition`.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.

    Returns
    -------
    scipy.sparse.csr_array
        A row for each node, and a column for each community, in the order of `describe`. A row adds
        up to 1, or is empty if its node has no edges.

    See Also
    --------
    consensus : How surely each node belongs to its community.

    Examples
    --------
    >>> memberships([(0, 1), (1, 2), (2, 3)], [0, 0, 1, 1]).toarray()
    array([[1. , 0. ],
           [0.5, 0.5],
           [0.5, 0.5],
           [0. , 1. ]])
    """
    graph = as_graph(graph, threads)
    names, codes = _name_communities(graph, labels)
    arcs = _as_arcs(_symmetric_matrix(graph))
    shares = _sum_blocks(arcs, arcs.singletons(), codes, (graph.n_nodes, len(names)), threads)
    shares.data /= np.repeat(arcs.degrees, np.diff(shares.indptr))
    return shares


def _name_communities(graph: Graph, labels: LabelsLike) -> tuple[Names, Positions]:
    """Return the sorted labels or a partition's ids, and the place of each node's among them."""
    given = parse_ids(labels)
    names, (codes,) = sort_names([align(given, graph.nodes, "the graph")])
    return names, codes


def _symmetric_matrix(graph: Graph) -> Matrix:
    """Return the adjacency matrix whose rows add up to the degrees."""
    matrix, loops = graph.to_scipy(), graph_data_of(graph).loops
    if graph.is_directed:
        return matrix + matrix.T
    return matrix if loops is None else matrix + scipy.sparse.diags_array(loops).tocsr()


def _as_arcs(matrix: Matrix) -> Csr:
    """Return a square matrix as the kernels take it, with its diagonal among the arcs."""
    indices = matrix.indices.astype(np.int32, copy=False)
    return Csr(matrix.indptr.astype(np.int64), indices, matrix.data, None)


def _sum_blocks(
    arcs: Csr,
    row_labels: Positions,
    column_labels: Positions,
    shape: tuple[int, int],
    threads: int | None,
) -> Matrix:
    """Add up the rows of a square matrix by one set of labels, and its columns by another."""
    n_rows = shape[0]
    # Aggregation finds the weight inside a label by subtraction, which can leave rounding errors.
    # Numbering the columns after the rows puts no arc inside one.
    with Runner(threads) as runner:
        offsets, columns, sums, _, _ = aggregate(
            arcs, column_labels + n_rows, sum(shape), runner.team(arcs.work), row_labels
        )
    return scipy.sparse.csr_array((sums.copy(), columns - n_rows, offsets[: n_rows + 1]), shape)


def _count_pairs(graph: Graph, codes: Positions, sizes: Integers) -> Reals:
    """Count the edges or arcs between distinct nodes that each community could have."""
    if graph.sides is None:
        n_pairs = sizes * (sizes - 1) / 2
    else:
        on_side_1 = np.bincount(codes, graph.sides)
        n_pairs = on_side_1 * (sizes - on_side_1)
    return 2 * n_pairs if graph.is_directed else n_pairs


def _expected_shares(graph: Graph, codes: Positions) -> Reals:
    """Return the share of the weight that modularity's null model expects in each community."""
    with open_backend(graph, threads=1) as backend:
        _, degrees = null_model_degrees(graph, backend)
    # One column, or one for each end of an arc.
    shares = [np.bincount(codes, each) / (each.sum() or 1) for each in np.atleast_2d(degrees.T)]
    expected: Reals = shares[0] * shares[-1]
    return expected


def _top_members(
    nodes: Names, codes: Positions, sizes: Integers, scores: Reals, top: int
) -> list[list[Any]]:
    # NumPy has a radix sort for types of up to 16 bits.
    grouped = np.argsort(codes.astype(np.min_scalar_type(len(sizes))), stable=True)
    bounds = np.cumulative_sum(sizes, dtype=np.int32, include_initial=True)
    ranked = nodes[grouped[sort_blocks(bounds, scores[grouped])]]
    return [ranked[start:stop][:top].tolist() for start, stop in pairwise(bounds.tolist())]
