"""A graph that stays on a cluster between calls."""

import math
from collections.abc import Mapping
from contextlib import ExitStack
from typing import NoReturn, Self, cast

import numpy as np
from distributed import Client

from cdcore._core.backend import Backend
from cdcore._core.building import Repeats
from cdcore._core.kinds import DirectedDegrees
from cdcore._core.scaling import rescale
from cdcore._inputs.recognition import is_instance
from cdcore._inputs.rules import Rules
from cdcore._inputs.tables.choice import ColumnKey
from cdcore._utils.runner import Runner
from cdcore._utils.types import DataFrame, Names, Reals, frozen
from cdcore.distributed._backend import ShardedBackend
from cdcore.distributed._cluster import Cluster, local_client
from cdcore.distributed._listing import Paths, list_files
from cdcore.distributed._sharded import ShardedCsr
from cdcore.distributed._shuffle import Shuffled, shuffle
from cdcore.distributed._sources import read_files, read_table
from cdcore.graph import BaseGraph
from cdcore.graph_info import GraphInfo
from cdcore.io._options import Options
from cdcore.io._text.layout import Layout, check_layout
from cdcore.progress import ProgressOption

# The shared readers' errors advise these, which `read` here does not take.
LOCAL_OPTIONS = ("signed=True", "bipartite=True", "format='matrix'")
ONLY_ON_ONE_MACHINE = "Signed graphs, bipartite graphs and matrices need one machine, not a cluster"

type Edges = DataFrame | Paths
"""A Dask DataFrame of edges, or the paths, patterns or folders of Parquet or CSV files."""


class ClusterGraph(BaseGraph):
    """A graph whose edges stay on the workers until it is closed, as a ``with`` block does.

    It has a `Graph`'s nodes and counts, and serves the methods of `cdcore.distributed`,
    `cdcore.modularity`, `cdcore.conductance` and `cdcore.read_labels`. It cannot list its edges.

    Parameters
    ----------
    shuffled, info, cluster, resources : object
        For `read`, which is the way to get a graph.

    See Also
    --------
    read : Shuffle edges into a graph.

    Examples
    --------
    >>> with cdcore.distributed.read("edges/", client) as graph:  # doctest: +SKIP
    ...     found = cdcore.distributed.leiden(graph)
    """

    __slots__ = ("_cluster", "_directed", "_info", "_resources", "_weight_range")

    _csr: ShardedCsr

    def __init__(
        self, shuffled: Shuffled, info: GraphInfo, cluster: Cluster, resources: ExitStack
    ) -> None:
        self._csr, self._nodes = shuffled.csr, frozen(shuffled.nodes)
        self._weight_range, self._directed = shuffled.weight_range, shuffled.directed
        self._info = info._replace(
            n_repeats=shuffled.n_repeats,
            mirrored=shuffled.mirrored,
            symmetrized=shuffled.symmetrized,
        )
        self._cluster, self._resources = cluster, resources

    @property
    def client(self) -> Client:
        """The client of the cluster that holds the edges."""
        return self._cluster.client

    @property
    def node_attributes(self) -> Mapping[str, Names]:
        """Empty, since a list of edges has none."""
        return {}

    @property
    def info(self) -> GraphInfo:
        """How the input was understood: the columns used and ignored, and what was merged."""
        return self._info

    @property
    def is_weighted(self) -> bool:
        """Whether any edge has a weight other than 1."""
        limits = self._weight_range if self._directed is None else self._directed.weight_range
        return limits not in ((1, 1), (math.inf, 0))

    @property
    def is_directed(self) -> bool:
        """Whether the edges are arcs, each from one node to another."""
        return self._directed is not None

    @property
    def degrees(self) -> Reals:
        """The summed weight of each node's edges, in and out. A self-loop counts twice."""
        if self._directed is not None:
            degrees = self._directed.degrees
            return _on_own_scale(degrees.total(), degrees.top, degrees.scaled_top)
        high = self._weight_range[1] or 1.0
        return _on_own_scale(self._csr.degrees, high, self._to_internal_scale(high))

    def _count_links(self) -> int:
        return super()._count_links() if self._directed is None else self._directed.n_arcs

    def _directed_degrees(self) -> DirectedDegrees:
        assert self._directed is not None
        return self._directed.degrees

    def _directed_backend(self, backend: Backend) -> ShardedBackend:
        assert self._directed is not None
        assert isinstance(backend, ShardedBackend)
        return backend.with_csr(self._directed.csr)

    def close(self) -> None:
        """Free the edges, and stop the cluster if `read` started it."""
        self._resources.close()

    def _to_internal_scale(self, weight: float) -> float:
        low, high = self._weight_range
        top = rescale(np.array([high]), None, low, high)[0]
        if top is not None and top[0] == high:
            return weight
        return weight / (high or 1.0) * (1.0 if top is None else float(top[0]))

    def _backend(self, runner: Runner) -> ShardedBackend:
        self._cluster.check_open()
        # The call has tasks of its own, whose results go when it ends.
        return ShardedBackend(self._csr, Cluster(self.client, self._cluster.homes), runner)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a graph on a Dask cluster cannot be pickled")


def _on_own_scale(values: Reals, top: float, scaled_top: float) -> Reals:
    """Convert from the internal scale, on which the caller's weight ``top`` is ``scaled_top``."""
    return values.copy() if top == scaled_top else values / scaled_top * top


def read(
    edges: Edges,
    client: Client | None = None,
    *,
    weight: ColumnKey | None = "weight",
    source: ColumnKey | None = None,
    target: ColumnKey | None = None,
    directed: bool | None = None,
    repeats: Repeats = "auto",
    encoding: str = "utf-8",
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    comments: str | None = None,
    progress: ProgressOption = False,
) -> ClusterGraph:
    """Shuffle edges into shards on a cluster, for several runs or with options for reading.

    The result is the graph that `cdcore.read` or `cdcore.Graph` would make of the same rows, and
    the options are theirs.

    Parameters
    ----------
    edges : dask.dataframe.DataFrame, path or list of paths
        A table; or a path, pattern or folder of Parquet or CSV files, or a list of those. Every
        worker must find the files under the same names.
    client : dask.distributed.Client, optional
        By default, a cluster is started on this machine, and stops when the graph is closed.
    weight : str, int or None, default "weight"
        The column that holds the weights. The default also finds the usual other names of such a
        column. None ignores weights.
    source, target : str or int, optional
        The columns that hold each edge's ends, by name or by number from 1.
    directed : bool, optional
        Whether each row is an arc from its source to its target. By default it is not.
    repeats : {"auto", "sum"}, default "auto"
        How repeated edges are merged, as in `cdcore.Graph`.
    encoding : str, default "utf-8"
        The encoding of text files.
    header : bool, optional
        Whether a text file's first row names the columns.
    separator : str, optional
        The character between fields, or ``" "`` for any blanks.
    decimal : {".", ","}, optional
        The decimal mark of the weights.
    comments : str, optional
        The characters that start a comment line. This and the last three are inferred by default.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    ClusterGraph
        The graph. Close it, or use it in a ``with`` block, to free the edges.

    See Also
    --------
    cdcore.read : Read a file on one machine.

    Examples
    --------
    >>> with cdcore.distributed.read("edges/", client, weight="amount") as graph:  # doctest: +SKIP
    ...     coarse = cdcore.distributed.leiden(graph)
    ...     fine = cdcore.distributed.leiden(graph, resolution=5)
    """
    rules = Rules(repeats, directed).checked()
    layout = Layout(header, separator, decimal, comments)
    check_layout(layout)
    weight = None if weight is None else str(weight)
    options = Options(weight, rules, encoding, layout, source, target, None)
    files = (
        None
        if is_instance(edges, "dask.dataframe", "DataFrame")
        else list_files(cast("Paths", edges))
    )
    if client is not None and not isinstance(client, Client):
        raise TypeError(f"client must be a dask.distributed.Client or None, not {client!r}")

    with ExitStack() as resources, Runner(progress=progress) as runner:
        cluster = resources.enter_context(
            Cluster(client or resources.enter_context(local_client()))
        )
        try:
            if files is None:
                batches, info = read_table(cluster, edges, options, runner)
            else:
                batches, info = read_files(cluster, files, options, runner)
        except ValueError as error:
            if any(option in str(error) for option in LOCAL_OPTIONS):
                raise ValueError(f"{error}. {ONLY_ON_ONE_MACHINE}") from None
            raise
        shuffled = shuffle(cluster, batches, rules, runner)
        return ClusterGraph(shuffled, info, cluster, resources.pop_all())
