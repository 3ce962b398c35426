"""The result of every algorithm."""

import copy
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

import cdcore  # for the hints that name Dendrogram, whose module imports this one
from cdcore._core.backend import Backend
from cdcore._core.levels import Hierarchy
from cdcore._inputs.ids import continue_ids
from cdcore._inputs.labels import (
    Labeling,
    LabelsLike,
    align,
    group_nodes,
    label_codes,
    parse_labels,
)
from cdcore._inputs.libraries import igraph_names
from cdcore._inputs.names import NameIndex, spell_names
from cdcore._kernels.relabel import number_by_size
from cdcore._modularity import modularity_for
from cdcore._utils.extras import import_extra
from cdcore._utils.pickling import FORMAT_VERSION, check_version
from cdcore._utils.types import Integers, Names, Positions, frozen
from cdcore._utils.wording import count
from cdcore.graph import AnyGraphLike, BaseGraph, as_any_graph, open_backend

VERSION_1_FIELDS = "nodes", "labels", "sizes", "modularity", "dendrogram", "resolution", "levels"


class Partition:
    """A community for each node of a graph.

    Communities are numbered from 0 by descending size, and on a tie by their first node, so equal
    groupings have equal labels. ``np.asarray(partition)`` and iteration give the labels, and
    ``partition[node]`` one node's community. After `match`, that is its id.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    labels : array-like, dict, list of sets or Partition
        A label of any type for each of ``graph.nodes``, a dict or Series from node to label, a list
        of sets of nodes, a table as `to_frame` makes it, or another partition of the same nodes.

    See Also
    --------
    read_labels : Read labels from a file.
    write : Save a partition.

    Examples
    --------
    >>> found = Partition([("a", "b"), ("c", "d"), ("d", "e")], ["x", "x", "y", "y", "y"])
    >>> found
    <Partition: 2 communities of 5 nodes, modularity 0.4444>
    >>> found.to_dict()
    {'a': 1, 'b': 1, 'c': 0, 'd': 0, 'e': 0}
    """

    __slots__ = (
        "_dendrogram",
        "_ids",
        "_index",
        "_labels",
        "_levels",
        "_modularity",
        "_n_updates",
        "_next_id",
        "_nodes",
        "_quality",
        "_resolution",
        "_sizes",
    )

    _modularity: float | None  # None until it is asked for, if a dendrogram holds the graph

    def __init__(self, graph: AnyGraphLike, labels: LabelsLike) -> None:
        graph = as_any_graph(graph, signed=True)
        self._fill(graph.nodes, label_codes(labels, graph.nodes, "the graph"))
        self._modularity = _modularity(graph, self._labels)

    def _fill(self, nodes: Names, labels: Positions) -> None:
        self._nodes = nodes
        labels, sizes = number_by_size(labels)
        self._labels, self._sizes = frozen(labels), frozen(sizes)
        self._dendrogram: cdcore.Dendrogram | None = None
        self._resolution: float | None = None
        self._quality: float | None = None
        self._ids: Integers | None = None  # unless they are the labels
        self._next_id, self._n_updates = len(sizes), 0
        self._index = NameIndex(nodes)
        self._modularity = None
        self._levels: tuple[Partition, ...] | Hierarchy = ()

    @property
    def labels(self) -> Positions:
        """The community of each node, as a read-only int32 array aligned with `nodes`."""
        return self._labels

    @property
    def ids(self) -> Integers:
        """The id of each community, which is its label unless this is the result of `match`."""
        return frozen(np.arange(self.n_communities)) if self._ids is None else self._ids

    @property
    def nodes(self) -> Names:
        """The graph's node names."""
        return self._nodes

    @property
    def n_communities(self) -> int:
        """The number of communities."""
        return len(self._sizes)

    @property
    def sizes(self) -> Integers:
        """The number of nodes in each community, in descending order."""
        return self._sizes

    @property
    def modularity(self) -> float:
        """Modularity at resolution 1, with the graph's weights, direction, signs and sides."""
        if self._modularity is None:
            assert self._dendrogram is not None
            self._modularity = _modularity(self._dendrogram.graph, self._labels)
        return self._modularity

    @property
    def quality(self) -> float | None:
        """The value of the objective that a multilevel method or `detect` optimized, or None."""
        return self._quality

    @property
    def dendrogram(self) -> cdcore.Dendrogram | None:
        """The hierarchy that this partition was cut from, if the method builds one."""
        return self._dendrogram

    @property
    def resolution(self) -> float | None:
        """The resolution at which `louvain`, `leiden` or `detect` found this, or else None."""
        return self._resolution

    @property
    def levels(self) -> tuple[Partition, ...]:
        """Nested partitions from the finest to this one. Only multilevel methods give several."""
        levels = self._levels
        if isinstance(levels, Hierarchy):
            finer = [
                scored_partition(self._nodes, labels, modularity, resolution=self._resolution)
                for labels, modularity in levels.finer_levels(self._labels)
            ]
            self._levels = levels = tuple(reversed(finer))
        return (*levels, self)

    @property
    def communities(self) -> list[set[Any]]:
        """The node names in each community, as a new list of sets."""
        return group_nodes(self.nodes, self._labels, set)

    def match(self, previous: LabelsLike) -> Partition:
        """Give each community the id of the earlier one that it continues, or a new id.

        Pairs of communities are matched one to one, those that share most nodes first. A pair must
        share a third of the smaller one's nodes. New ids are above all that `match` has seen, so a
        chain of matched partitions never uses an id again.

        Parameters
        ----------
        previous : labels
            An earlier `Partition`, or integer ids in any form that `Partition` takes. If they name
            their nodes, some may be gone and others may be new.

        Returns
        -------
        Partition
            The same communities and `labels`, with other `ids`. `to_dict`, `to_series`, `to_frame`,
            ``partition[node]`` and `write` show those.

        Examples
        --------
        >>> today = Partition([("a", "b"), ("c", "d"), ("d", "e")], [0, 0, 1, 1, 1])
        >>> today.match({"a": 7, "b": 7, "z": 9}).to_dict()
        {'a': 7, 'b': 7, 'c': 10, 'd': 10, 'e': 10}
        """
        next_id = previous._next_id if isinstance(previous, Partition) else 0
        ids = continue_ids(self._labels, self._nodes, parse_ids(previous), next_id)
        matched = copy.copy(self)
        matched._ids, matched._next_id = frozen(ids), max(next_id, int(ids.max(initial=-1)) + 1)
        return matched

    def to_dict(self) -> dict[Any, int]:
        """Map the nodes to their communities.

        Returns
        -------
        dict
            The community of each node name.
        """
        return dict(zip(self.nodes.tolist(), ids_by_node(self).tolist(), strict=True))

    def to_series(self) -> Any:
        """Build a column of the communities, which pandas aligns by the nodes' names.

        Returns
        -------
        pandas.Series
            Named ``community``, with the index ``node``.
        """
        import pandas as pd

        index = pd.Index(self.nodes, name="node", tupleize_cols=False)
        return pd.Series(ids_by_node(self), index, name="community", copy=True)

    def to_frame(self) -> Any:
        """Build a table of the nodes and their communities.

        Returns
        -------
        pandas.DataFrame
            The columns ``node`` and ``community``.
        """
        import pandas as pd

        return pd.DataFrame({"node": self.nodes, "community": ids_by_node(self)})

    def to_parquet(self, path: str | os.PathLike[str]) -> None:
        """Write the columns ``node`` and ``community``. Names that are not all numbers become text.

        An existing file is replaced only once the new one is whole.

        Parameters
        ----------
        path : str or path
            The file to write.
        """
        from cdcore._utils.saving import save

        arrow, parquet = (import_extra(name, "Parquet") for name in ("pyarrow", "pyarrow.parquet"))
        names = spell_names(self.nodes) if self.nodes.dtype == object else self.nodes
        content = arrow.BufferOutputStream()
        parquet.write_table(arrow.table({"node": names, "community": ids_by_node(self)}), content)
        save(Path(path), content.getvalue().to_pybytes())

    def to_igraph(self, graph: Any) -> Any:
        """Convert to igraph's type of result.

        Parameters
        ----------
        graph : igraph.Graph
            A graph with the same nodes, which are matched as `Graph` names them.

        Returns
        -------
        igraph.VertexClustering
            The same communities. Its modularity uses any ``weight`` attribute.
        """
        import igraph

        if not isinstance(graph, igraph.Graph):
            raise TypeError(f"to_igraph needs an igraph.Graph, not {type(graph).__name__}")
        labels = align(parse_labels(self), igraph_names(graph), "the igraph graph")
        options = {}
        if "weight" in graph.es.attributes():
            options["weights"] = [1 if each is None else each for each in graph.es["weight"]]
        return igraph.VertexClustering(graph, labels.tolist(), modularity_params=options)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._labels, dtype, copy=copy)

    def __getitem__(self, node: Any) -> int:
        """Return the id of a node's community."""
        label = self._labels.item(self._index.positions[node])
        return label if self._ids is None else self._ids.item(label)

    def __contains__(self, node: object) -> bool:
        return node in self._index.positions

    def __iter__(self) -> Iterator[int]:
        labels: list[int] = self._labels.tolist()
        return iter(labels)

    def __len__(self) -> int:
        return len(self._labels)

    def __eq__(self, other: object) -> bool:
        """Compare the nodes, their order and their labels."""
        if not isinstance(other, Partition):
            return NotImplemented
        return np.array_equal(self._labels, other._labels) and np.array_equal(
            self.nodes, other.nodes
        )

    def __hash__(self) -> int:
        return hash(self._labels.tobytes())

    def __copy__(self) -> Self:
        """Share all fields. A copy through `__getstate__` would compute the levels."""
        other = object.__new__(type(self))
        _, fields = cast(tuple[None, dict[str, Any]], object.__getstate__(self))
        for name, value in fields.items():
            setattr(other, name, value)
        return other

    def __getstate__(self) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "nodes": self._nodes,
            "labels": self._labels,
            "modularity": self.modularity,
            "dendrogram": self._dendrogram,
            "resolution": self._resolution,
            "levels": self.levels[:-1],
            "quality": self._quality,
            "ids": self._ids,
            "next_id": self._next_id,
            "n_updates": self._n_updates,
        }

    def __setstate__(self, state: dict[str, Any] | tuple[Any, ...]) -> None:
        if isinstance(state, tuple):
            state = dict(zip(VERSION_1_FIELDS, state, strict=True), version=1)
        check_version(state["version"])
        nodes, labels = state["nodes"], state["labels"]
        if labels.shape != nodes.shape or not ((labels >= 0) & (labels < len(nodes))).all():
            raise ValueError("this pickle is damaged: the partition's labels do not fit its nodes")
        self._fill(frozen(nodes), np.ascontiguousarray(labels, np.int32))
        self._modularity, self._resolution = float(state["modularity"]), state["resolution"]
        self._dendrogram, self._levels = state["dendrogram"], state["levels"]
        self._quality, self._n_updates = state.get("quality"), state.get("n_updates", 0)
        if (ids := state.get("ids")) is not None:
            if ids.shape != self._sizes.shape:
                raise ValueError(
                    "this pickle is damaged: the partition's ids do not fit its labels"
                )
            self._ids, self._next_id = frozen(ids), state["next_id"]

    def __repr__(self) -> str:
        return (
            f"<Partition: {count(self.n_communities, 'community', 'communities')} of "
            f"{count(len(self), 'node')}, modularity {self.modularity:.4f}>"
        )


def ids_by_node(partition: Partition) -> Positions | Integers:
    """Return the id of each node's community."""
    return partition.labels if partition._ids is None else partition._ids.take(partition.labels)


def parse_ids(labels: LabelsLike) -> Labeling:
    """Recognize the form of some labels, and take a partition's ids for its labels."""
    if isinstance(labels, Partition):
        return Labeling(ids_by_node(labels), labels.nodes)
    return parse_labels(labels)


def count_updates(partition: Partition) -> int:
    """Return how many quick warm starts in a row have led to a partition."""
    return partition._n_updates


def partition_on(graph: BaseGraph, labels: LabelsLike) -> Partition:
    """Return communities in the order of a graph's nodes, with any ids from `match`."""
    if not isinstance(labels, Partition):
        return Partition(graph, labels)
    if labels.nodes is graph.nodes:
        return labels
    found = Partition(graph, labels)
    return found if labels._ids is None else found.match(labels)


def make_partition(
    graph: BaseGraph,
    labels: Positions,
    dendrogram: cdcore.Dendrogram | None = None,
    *,
    backend: Backend | None = None,
    total_cut: float | None = None,
) -> Partition:
    """Wrap a kernel's labels, which need no checks. Only a dendrogram keeps the graph alive.

    The graph's ``backend``, if the call has one, finds the modularity with the call's threads. If
    the labels' ``total_cut`` on that is known too, that takes no pass over the edges.
    """
    partition = Partition.__new__(Partition)
    partition._fill(graph.nodes, labels)
    partition._dendrogram = dendrogram
    if backend is not None:
        counted, modularity = modularity_for(graph, backend)
        known_cut = total_cut if counted is backend else None
        partition._modularity = modularity.quality(counted, partition.labels, known_cut)
    elif dendrogram is None:
        partition._modularity = _modularity(graph, partition.labels)
    return partition


def scored_partition(
    nodes: Names,
    labels: Positions,
    modularity: float,
    quality: float | None = None,
    resolution: float | None = None,
    hierarchy: Hierarchy | None = None,
    n_updates: int = 0,
) -> Partition:
    """Wrap a kernel's labels, whose scores are known."""
    partition = Partition.__new__(Partition)
    partition._fill(nodes, labels)
    partition._modularity, partition._quality = modularity, quality
    partition._resolution, partition._levels = resolution, hierarchy or ()
    partition._n_updates = n_updates
    return partition


def _modularity(graph: BaseGraph, labels: Positions) -> float:
    with open_backend(graph, threads=1) as backend:
        counted, modularity = modularity_for(graph, backend)
        return modularity.quality(counted, labels)
