"""The graph that every function works on."""

import copyreg
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cdcore._core.backend import Backend
from cdcore._core.building import Repeats
from cdcore._core.csr import Csr, NodeArrays
from cdcore._core.graph_data import GraphData
from cdcore._core.kinds import DirectedDegrees, add_transpose, degrees_by_sign
from cdcore._core.local_backend import LocalBackend
from cdcore._core.scaling import prepare_csr, sum_rows, top_weight
from cdcore._core.validation import check_graph_data
from cdcore._inputs import to_graph_data
from cdcore._inputs.attributes import NodeAttributes
from cdcore._inputs.edges import from_arrays
from cdcore._inputs.exporting import CsrArray, Listing, adjacency_matrix
from cdcore._inputs.labels import select_nodes
from cdcore._inputs.names import NameIndex
from cdcore._inputs.node_table import with_node_attributes
from cdcore._inputs.rules import Rules
from cdcore._inputs.subgraph import induced_subgraph
from cdcore._inputs.tables.choice import ColumnKey, Selection
from cdcore._utils.pickling import FORMAT_VERSION, check_version
from cdcore._utils.runner import Runner, with_threads
from cdcore._utils.types import GraphSource, Names, Positions, Reals, Sides, frozen
from cdcore._utils.wording import count
from cdcore.graph_info import GraphInfo
from cdcore.progress import ProgressOption


class BaseGraph(ABC):
    """What a graph tells of itself wherever its edges are: in memory, or on a cluster."""

    __slots__ = ("__weakref__", "_csr", "_nodes")

    _csr: NodeArrays
    _nodes: Names | None

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return self._csr.n_nodes

    @property
    def n_edges(self) -> int:
        """The number of edges, or of a directed graph's arcs, self-loops included."""
        n_loops = 0 if self._csr.loops is None else int(np.count_nonzero(self._csr.loops))
        return self._count_links() + n_loops

    @property
    def nodes(self) -> Names:
        """The name of the node at each position, as a read-only array."""
        if self._nodes is None:
            self._nodes = frozen(np.arange(self._csr.n_nodes))
        return self._nodes

    @property
    @abstractmethod
    def node_attributes(self) -> Mapping[str, Names]:
        """One array for each attribute of the nodes, with None where a node lacks it."""

    @property
    @abstractmethod
    def info(self) -> GraphInfo:
        """How the input was understood: the columns used and ignored, and what was merged."""

    @property
    @abstractmethod
    def is_weighted(self) -> bool:
        """Whether any edge has a weight other than 1."""

    @property
    @abstractmethod
    def is_directed(self) -> bool:
        """Whether the edges are arcs, each from one node to another."""

    @property
    def is_signed(self) -> bool:
        """Whether any weight is negative."""
        return False

    @property
    def is_bipartite(self) -> bool:
        """Whether the nodes have `sides`."""
        return self.sides is not None

    @property
    def sides(self) -> Sides | None:
        """For a bipartite graph, the side of each node as a read-only array of 0 and 1."""
        return None

    @property
    @abstractmethod
    def degrees(self) -> Reals:
        """The summed weight of each node's edges, in and out. A self-loop counts twice."""

    def _count_links(self) -> int:
        """Count the edges or arcs between distinct nodes."""
        return self._csr.n_arcs // 2

    @abstractmethod
    def _directed_degrees(self) -> DirectedDegrees:
        """Return a directed graph's degrees."""

    @abstractmethod
    def _directed_backend(self, backend: Backend) -> Backend:
        """Return a directed graph's A + A^T, for the same call as the backend."""

    @abstractmethod
    def _to_internal_scale(self, weight: float) -> float:
        """Convert a weight to the internal scale."""

    @abstractmethod
    def _backend(self, runner: Runner) -> Backend:
        """Return the backend of one call."""

    def __repr__(self) -> str:
        words = [count(self.n_nodes, "node"), count(self.n_edges, "edge"), *kinds_of(self)]
        if self.is_weighted:
            column = self.info.weight
            words.append("weighted" if column is None else f"weighted by {column!r}")
        if self.info.symmetrized:
            words.append("symmetrized from directed input")
        return f"<{type(self).__name__}: {', '.join(words)}>"


class Graph(BaseGraph):
    """An immutable graph, checked once and ready for every algorithm.

    A weight is a strength: it must be finite and, unless ``signed``, not negative. 0 is no edge.
    A self-loop of weight w adds 2w to its node's degree. Matrices and other libraries' graphs keep
    their node order; lists of edges sort their node names.

    A table is read only where its names or values show which columns hold what. Otherwise a
    `ValueError` gives the options that settle it. `info` tells how the input was understood.

    Parameters
    ----------
    data : graph-like
        A SciPy sparse matrix, a NumPy array, a NetworkX or igraph graph, a pandas or Polars table
        of edges, or an iterable of ``(u, v)`` or ``(u, v, weight)``.
    source, target : str or int, optional
        The columns of a table that hold each edge's ends, by name or by number from 1.
    weight : str, int or None, default "weight"
        The edge attribute or column that holds the weights. The default also finds the usual
        other names of such a column. None ignores weights.
    directed : bool, optional
        By default, a directed NetworkX or igraph graph keeps its direction, and tables and matrices
        have none. With True, an arc leads from source to target, or from row to column, and an edge
        of an undirected graph is two arcs. False symmetrizes any input.
    signed : bool, default False
        Whether to take negative weights, which push nodes apart.
    bipartite : bool, optional
        With True, a table's sources and targets, or a matrix's rows and columns, are two kinds of
        node, named ``(0, id)`` and ``(1, id)``. A graph's nodes keep their names, and have their
        side in the attribute ``bipartite`` or ``type``. False drops any sides.
    node_attributes : DataFrame or dict, optional
        Data about the nodes, matched by name: a frame with the names in its index or in a column
        ``node``, ``id`` or ``name``; ``{attribute: {node: value}}``; or ``{node: {attribute:
        value}}``. A list of edges gains the nodes that only this names, as isolated nodes.
    repeats : {"auto", "sum"}, default "auto"
        With ``"auto"``, repeated and mirrored pairs are one edge if there are no weights. With
        weights they add up, unless every edge is listed in both directions with equal weights, as
        in a symmetric matrix. With ``"sum"``, they always add up. Directed input is symmetrized by
        the same rule; in a directed graph, only arcs in the same direction are repeats. The
        parallel edges of a NetworkX or igraph graph always add up.
    threads : int, optional
        The most threads for building a large graph; by default, one for each core.

    See Also
    --------
    read : Build a graph from a file.
    Graph.from_edges : Build a graph from arrays of names.

    Examples
    --------
    >>> graph = Graph([("b", "a", 2.0), ("b", "c", 0.5)])
    >>> graph
    <Graph: 3 nodes, 2 edges, weighted>
    >>> graph.nodes[graph.edges()].tolist()
    [['a', 'b'], ['b', 'c']]
    """

    __slots__ = ("_data", "_index", "_is_signed", "_signed_degrees", "_with_transpose")

    _csr: Csr
    _data: GraphData
    _index: NameIndex | None  # this and the next two are computed when first needed
    _signed_degrees: Reals | None
    _with_transpose: tuple[Csr, DirectedDegrees] | None

    def __init__(
        self,
        data: AnyGraphLike,
        *,
        source: ColumnKey | None = None,
        target: ColumnKey | None = None,
        weight: ColumnKey | None = "weight",
        directed: bool | None = None,
        signed: bool = False,
        bipartite: bool | None = None,
        node_attributes: Any = None,
        repeats: Repeats = "auto",
        threads: int | None = None,
    ) -> None:
        rules = Rules(repeats, directed, signed, bipartite).checked()
        if isinstance(data, Graph):
            data = data._data
        elif isinstance(data, BaseGraph):
            raise TypeError(
                "the edges of this graph are on a Dask cluster, where only the methods in "
                "cdcore.distributed run"
            )
        selection = Selection(source, target, weight)
        convert = partial(to_graph_data, data, selection, rules, node_attributes)
        self._set_data(with_threads(threads, convert))

    def _set_data(self, data: GraphData) -> None:
        self._csr, self._data, self._is_signed = prepare_csr(data)
        self._index = self._signed_degrees = self._with_transpose = None
        self._nodes = None if data.nodes is None else frozen(data.nodes)

    @classmethod
    def from_edges(
        cls,
        source: Iterable[Any],
        target: Iterable[Any],
        weights: Iterable[float] | None = None,
        *,
        nodes: Iterable[Any] | None = None,
        directed: bool | None = None,
        signed: bool = False,
        bipartite: bool | None = None,
        node_attributes: Any = None,
        repeats: Repeats = "auto",
        threads: int | None = None,
    ) -> Graph:
        """Build a graph from the names at the two ends of each edge.

        Parameters
        ----------
        source, target : iterable
            The name at one end of each edge, and that at the other.
        weights : iterable of float, optional
            The weight of each edge.
        nodes : iterable, optional
            All the nodes in their order, isolated ones too. By default, the sorted names.
        directed, signed, bipartite : bool, optional
            The kind of graph, as in `Graph`.
        node_attributes : DataFrame or dict, optional
            Data about the nodes, as in `Graph`.
        repeats : {"auto", "sum"}, default "auto"
            How repeated edges are merged, as in `Graph`.
        threads : int, optional
            The most threads for building a large graph; by default, one for each core.

        Returns
        -------
        Graph
            The graph of those edges.

        Examples
        --------
        >>> Graph.from_edges([1, 2], [2, 100000])
        <Graph: 3 nodes, 2 edges>
        """
        rules = Rules(repeats, directed, signed, bipartite).checked()
        data = with_threads(threads, partial(from_arrays, source, target, weights, nodes, rules))
        return cls(with_node_attributes(data, node_attributes, may_add_nodes=nodes is None))

    @property
    def node_attributes(self) -> Mapping[str, Names]:
        """One array for each attribute of the nodes, with None where a node lacks it."""
        return self._attributes()

    @property
    def info(self) -> GraphInfo:
        """How the input was understood: the columns used and ignored, and what was merged."""
        return self._data.info

    @property
    def is_weighted(self) -> bool:
        """Whether any edge has a weight other than 1."""
        if self._data.out_weights is None:
            return self._data.weights is not None
        groups = self._data.out_weights, self._data.loops
        return any(each is not None and ((each != 0) & (each != 1)).any() for each in groups)

    @property
    def is_directed(self) -> bool:
        """Whether the edges are arcs, each from one node to another."""
        return self._data.out_weights is not None

    @property
    def is_signed(self) -> bool:
        """Whether any weight is negative."""
        return self._is_signed

    @property
    def sides(self) -> Sides | None:
        """For a bipartite graph, the side of each node as a read-only array of 0 and 1."""
        return None if self._data.sides is None else frozen(self._data.sides)

    @property
    def degrees(self) -> Reals:
        """The summed weight of each node's edges, in and out. A self-loop counts twice."""
        data, weights = self._data, self._data.own_weights
        if weights is None:
            return self._csr.degrees.copy()
        degrees = sum_rows(data.offsets, weights, None if data.loops is None else 2 * data.loops)
        if self.is_directed:
            degrees += np.bincount(data.neighbors, weights, self.n_nodes)
        return degrees

    def edges(self) -> Positions:
        """List the edges, self-loops included.

        Returns
        -------
        numpy.ndarray of shape (n_edges, 2)
            The positions of each edge's ends, in ascending order of rows. A directed graph has a
            row for each arc from u to v; any other has ``u <= v``.
        """
        looped = np.flatnonzero(self._data.loops if self._data.loops is not None else ())
        sources = values_by_edge(self, self._data.arc_sources(), looped)
        return np.column_stack((sources, values_by_edge(self, self._data.neighbors, looped)))

    def edge_weights(self) -> Reals:
        """List the weights of the edges.

        Returns
        -------
        numpy.ndarray of shape (n_edges,)
            The weight of each row of `edges`.
        """
        weights, loops = self._data.own_weights, self._data.loops
        if weights is None:
            return np.ones(self.n_edges)
        return values_by_edge(self, weights, () if loops is None else loops[loops != 0])

    def to_scipy(self) -> CsrArray:
        """Build the adjacency matrix.

        Returns
        -------
        scipy.sparse.csr_array
            A new matrix, with each self-loop's weight on the diagonal. It is symmetric unless the
            graph is directed: then arcs lead from rows to columns.
        """
        return adjacency_matrix(self._data)

    def to_networkx(self) -> Any:
        """Build the same graph in NetworkX, which must be installed.

        Returns
        -------
        networkx.Graph or networkx.DiGraph
            The nodes have their attributes, and any side as ``bipartite``. The edges of a weighted
            graph have ``weight``.
        """
        return self._listing().to_networkx()

    def to_igraph(self) -> Any:
        """Build the same graph in igraph, which must be installed.

        Returns
        -------
        igraph.Graph
            The vertices have their attributes, their ``name``, and any side as ``type``. The edges
            of a weighted graph have ``weight``.
        """
        return self._listing().to_igraph()

    def subgraph(self, nodes: Iterable[Any]) -> Graph:
        """Build the graph of some nodes and the edges between them.

        Parameters
        ----------
        nodes : iterable
            The names of the nodes, or a boolean for each node of this graph: an array in their
            order, or a Series that is indexed by name.

        Returns
        -------
        Graph
            A graph of the same kind. The nodes keep their order, names and attributes.

        Examples
        --------
        >>> Graph([("a", "b"), ("b", "c"), ("c", "d")]).subgraph({"a", "b", "d"})
        <Graph: 3 nodes, 1 edge>
        """
        if self._index is None:
            self._index = NameIndex(self.nodes)
        return Graph(induced_subgraph(self._data, select_nodes(nodes, self._index, "nodes")))

    def _listing(self) -> Listing:
        weights = self.edge_weights() if self.is_weighted else None
        attributes = self._attributes()
        return Listing(self.nodes, attributes, self.sides, self.edges(), weights, self.is_directed)

    def _count_links(self) -> int:
        if self._data.out_weights is None:
            return super()._count_links()
        return int(np.count_nonzero(self._data.out_weights))

    def _add_transpose(self) -> tuple[Csr, DirectedDegrees]:
        if self._with_transpose is None:
            self._with_transpose = add_transpose(self._data, self._is_signed)
        return self._with_transpose

    def _directed_degrees(self) -> DirectedDegrees:
        return self._add_transpose()[1]

    def _directed_backend(self, backend: Backend) -> LocalBackend:
        return LocalBackend(self._add_transpose()[0], backend.runner)

    def _to_internal_scale(self, weight: float) -> float:
        if self._data.weights is self._csr.weights:
            return weight
        return weight / top_weight(self._data) * top_weight(self._csr)

    def _backend(self, runner: Runner) -> LocalBackend:
        return LocalBackend(self._csr, runner)

    def _attributes(self) -> NodeAttributes:
        return NodeAttributes(self.n_nodes, self._data.attributes)

    def _compared(self) -> tuple[Any, ...]:
        data = self._data
        arrays = data.offsets, data.neighbors, data.own_weights, data.loops, data.sides
        return self.is_directed, *arrays, self.nodes

    def __eq__(self, other: object) -> bool:
        """Compare the nodes, their order and sides, and the edges with their weights."""
        if not isinstance(other, Graph):
            return NotImplemented
        pairs = zip(self._compared(), other._compared(), strict=True)
        return all(np.array_equal(np.asarray(ours), np.asarray(theirs)) for ours, theirs in pairs)

    def __hash__(self) -> int:
        return hash((self.n_nodes, self._csr.n_arcs))

    def __reduce__(self) -> tuple[Any, ...]:
        state = self._data._asdict() | {
            "attributes": self._attributes().columns,
            "info": self.info._asdict(),
            "version": FORMAT_VERSION,
        }
        return copyreg.__newobj__, (Graph,), state  # type: ignore[attr-defined]

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state.pop("version"))
        info = GraphInfo(**state.pop("info"))
        self._set_data(check_graph_data(GraphData(**state, info=info)))


type GraphLike = Graph | GraphSource | GraphData
"""A `Graph`, or anything that `Graph` takes."""

type AnyGraphLike = BaseGraph | GraphLike
"""The same, or a graph on a cluster."""


def as_graph(data: AnyGraphLike, threads: int | None = None, *, signed: bool = False) -> Graph:
    """Return a `Graph` as it is, and convert anything else.

    ``signed`` says that the caller can work on a `Graph` with negative weights.
    """
    if not isinstance(data, Graph):
        return Graph(data, threads=threads)
    if data.is_signed and not signed:
        raise ValueError(
            "this graph has negative weights, which this function cannot use; build a graph of its "
            "positive edges, or use detect, leiden, louvain, leiden_multiplex or modularity"
        )
    return data


def as_any_graph(
    data: AnyGraphLike, threads: int | None = None, *, signed: bool = False
) -> BaseGraph:
    """Do as `as_graph`, and return a graph on a cluster as it is."""
    if isinstance(data, BaseGraph) and not isinstance(data, Graph):
        return data
    return as_graph(data, threads, signed=signed)


# What follows is for the rest of cdcore. As methods, they would be public.


@overload
def open_backend(
    graph: Graph, threads: int | None, progress: ProgressOption = ...
) -> LocalBackend: ...
@overload
def open_backend(
    graph: BaseGraph, threads: int | None, progress: ProgressOption = ...
) -> Backend: ...
def open_backend(
    graph: BaseGraph, threads: int | None, progress: ProgressOption = False
) -> Backend:
    """Return the backend of one call, as a context manager."""
    return graph._backend(Runner(threads, progress))


def directed_backend(graph: BaseGraph, backend: Backend) -> tuple[Backend, Reals]:
    """Return a directed graph's A + A^T for the call that has opened ``backend``.

    Also return the out- and in-degrees on its scale, of shape (n, 2), which sum absolute weights.
    """
    return graph._directed_backend(backend), graph._directed_degrees().out_in


def to_directed_scale(graph: BaseGraph, weight: float) -> float:
    """Convert the weight of an arc to the scale of `directed_backend`."""
    degrees = graph._directed_degrees()
    if degrees.top == degrees.scaled_top:
        return weight
    return weight / degrees.top * degrees.scaled_top


def signed_degrees(graph: BaseGraph) -> Reals:
    """Return a signed graph's positive and absolute negative degrees, on the internal scale.

    A directed graph has the columns out+, in+, out-, in-, on the scale of `directed_backend`.
    """
    assert isinstance(graph, Graph)
    if graph._signed_degrees is None:
        if graph.is_directed:
            graph._signed_degrees = graph._directed_degrees().by_sign
        elif (csr := graph._csr).weights is not None:
            loops = None if csr.loops is None else 2 * csr.loops
            graph._signed_degrees = degrees_by_sign(csr.offsets, [csr.weights], loops)
    assert graph._signed_degrees is not None
    return graph._signed_degrees


def kinds_of(graph: BaseGraph) -> list[str]:
    """List which of the words directed, signed and bipartite describe a graph."""
    flags = {
        "directed": graph.is_directed,
        "signed": graph.is_signed,
        "bipartite": graph.is_bipartite,
    }
    return [word for word, holds in flags.items() if holds]


def csr_of(graph: Graph) -> Csr:
    """Return a graph's arrays as the kernels take them, with weights on the internal scale."""
    return graph._csr


def graph_data_of(graph: Graph) -> GraphData:
    """Return a graph's arrays with the caller's own weights, and its names and attributes."""
    return graph._data


def to_internal_scale(graph: BaseGraph, weight: float) -> float:
    """Convert a weight to the internal scale."""
    return graph._to_internal_scale(weight)


def values_by_edge[Value: np.generic](
    graph: Graph, of_arcs: NDArray[Value], of_loops: ArrayLike
) -> NDArray[Value]:
    """Arrange values of the arcs, and of the self-loops, in the order of `Graph.edges`."""
    data = graph._data
    sources = data.arc_sources()
    is_listed = sources < data.neighbors if data.out_weights is None else data.out_weights != 0
    if data.loops is None:
        return of_arcs[is_listed]
    looped = np.flatnonzero(data.loops)
    loop_rows = np.searchsorted(sources[is_listed], looped)
    if data.out_weights is not None:  # arcs to lower positions come before the self-loop
        is_lower = is_listed & (data.neighbors < sources)
        loop_rows += np.bincount(sources[is_lower], minlength=data.n_nodes)[looped]
    return np.insert(of_arcs[is_listed], loop_rows, of_loops)
