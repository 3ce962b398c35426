"""The dendrogram: the result of a hierarchical method."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cdcore._core.fragments import MODULARITY_TOLERANCE, best_of_two, group_components
from cdcore._kernels.merge_tree import first_invalid_merge, labels_after, modularity_gains
from cdcore._utils.options import check_integer, check_k, check_real
from cdcore._utils.pickling import FORMAT_VERSION, check_version
from cdcore._utils.types import Flags, Positions, Reals, frozen
from cdcore._utils.wording import count
from cdcore.graph import Graph, GraphLike, as_graph, csr_of
from cdcore.partition import Partition, make_partition


class Dendrogram:
    """A sequence of merges that leads from single nodes to one community.

    The hierarchical methods merge only within connected components. Above those merges, whole
    components are joined, always the two of least volume (summed degree), which loses the least
    modularity.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    merges : array_like of int, shape (n_merges, 2)
        Pairs of node positions, (kept, absorbed). Each node represents its community, and after
        the merge only the kept one does.
    resolution : float, default 1.0
        The resolution of the modularity by which `cut` compares its two candidates.
    distances : array_like of float, optional
        The height of each merge, ascending from 0 to at most 1. By default, the step's number.
    n_unordered : int, default 0
        The number of leading merges whose order has no meaning. They only assemble the communities
        at which a divisive method stopped, so no cut can fall among them.

    Attributes
    ----------
    graph : Graph
        The graph whose nodes are merged.
    merges : numpy.ndarray of shape (n_merges, 2)
        The (kept, absorbed) pairs within connected components. Read-only.
    distances : numpy.ndarray of shape (n_merges,) or None
        The height of each merge, if the method has heights. Read-only.

    See Also
    --------
    greedy_modularity, average_linkage, walktrap : Their results have a ``dendrogram``.
    girvan_newman, leading_eigenvector : So do theirs, as far as they divided the graph.

    Examples
    --------
    >>> from cdcore import greedy_modularity
    >>> tree = greedy_modularity([("a", "b", 3), ("b", "c", 1), ("c", "d", 2)]).dendrogram
    >>> tree.cut(2).to_dict()
    {'a': 0, 'b': 0, 'c': 1, 'd': 1}
    >>> tree.to_linkage()
    array([[0., 1., 1., 2.],
           [2., 3., 2., 2.],
           [4., 5., 3., 4.]])
    """

    def __init__(
        self,
        graph: GraphLike,
        merges: ArrayLike,
        resolution: float = 1.0,
        *,
        distances: ArrayLike | None = None,
        n_unordered: int = 0,
    ) -> None:
        self._graph = as_graph(graph)
        self._merges = _check_merges(merges, self._graph.n_nodes)
        n_merges = len(self._merges)
        self._resolution = check_real("resolution", resolution, 0)
        self._distances = None if distances is None else _check_distances(distances, n_merges)
        self._n_unordered = check_integer("n_unordered", n_unordered, 0, n_merges)

    @property
    def graph(self) -> Graph:
        """The graph whose nodes are merged."""
        return self._graph

    @property
    def merges(self) -> Positions:
        """The (kept, absorbed) pairs within connected components, as a read-only array."""
        return frozen(self._merges)

    @property
    def distances(self) -> Reals | None:
        """The height of each of `merges` as a read-only array, or None if the method has none."""
        return None if self._distances is None else frozen(self._distances)

    def cut(self, k: int) -> Partition:
        """Return the partition into exactly ``k`` communities.

        On a disconnected graph, tiny components could use up all ``k`` communities. So a second
        candidate is made, in which the components with under 1% of the volume are set aside while
        the rest is cut into ``k``. Each of them, largest first, then joins the community of least
        volume. The candidate with the higher modularity is returned.

        Parameters
        ----------
        k : int
            The number of communities, from 1 to the number of nodes.

        Returns
        -------
        Partition
            The communities, with this dendrogram as its ``dendrogram``.

        Raises
        ------
        ValueError
            If a divisive method stopped before it reached ``k`` communities.

        See Also
        --------
        to_linkage : The whole hierarchy, for SciPy.

        Examples
        --------
        >>> Dendrogram([(0, 1), (1, 2), (2, 3)], [(0, 1), (2, 3), (0, 2)]).cut(2).communities
        [{0, 1}, {2, 3}]
        """
        csr = csr_of(self._graph)
        k = check_k(k, csr.n_nodes)
        components = labels_after(self._merges, csr.n_nodes)
        labels = best_of_two(
            csr,
            components,
            k,
            lambda included: self._cut_among(included, components, k),
            self._resolution,
        )
        return make_partition(self._graph, labels, self)

    def to_linkage(self) -> Reals:
        """Return the merges as a SciPy linkage matrix.

        A height is the distance from `average_linkage`, and otherwise the step's number. The
        communities at which a divisive method stopped are assembled at height 0.

        Returns
        -------
        numpy.ndarray of shape (n_nodes - 1, 4)
            For each merge: its two clusters, its height, and the number of nodes in the result.
            Clusters below ``n_nodes`` are node positions, and row ``i`` forms cluster
            ``n_nodes + i``. The merges between connected components are included.

        See Also
        --------
        cut : The partition into a given number of communities.
        scipy.cluster.hierarchy.linkage : Defines the format.

        Examples
        --------
        >>> Dendrogram([(0, 1), (1, 2)], [(0, 1), (0, 2)], distances=[0.25, 0.5]).to_linkage()
        array([[0.  , 1.  , 0.25, 2.  ],
               [2.  , 3.  , 0.5 , 3.  ]])
        """
        n_nodes = self._graph.n_nodes
        components = labels_after(self._merges, n_nodes)
        merges = self._merges_among(np.ones(n_nodes, bool), components)
        if self._distances is None:
            heights = np.maximum(np.arange(1.0, n_nodes) - self._n_unordered, 0)
        else:
            heights = np.append(self._distances, np.ones(len(merges) - len(self._merges)))
        cluster, size = list(range(n_nodes)), [1] * n_nodes
        rows = []
        for step, (kept, absorbed) in enumerate(merges.tolist()):
            size[kept] += size[absorbed]
            rows.append((*sorted((cluster[kept], cluster[absorbed])), heights[step], size[kept]))
            cluster[kept] = n_nodes + step
        return np.array(rows, np.float64).reshape(-1, 4)

    def _cut_among(self, included: Flags, components: Positions, k: int) -> Positions:
        """Cut some whole components into ``k`` communities, and leave other nodes as singletons."""
        merges = self._merges_among(included, components)
        n_merges = len(merges) + 1 - k
        n_unordered = np.count_nonzero(included[self._merges[: self._n_unordered, 0]])
        if n_merges < n_unordered:
            raise ValueError(
                f"the method stopped before it reached {k} communities; run it with k={k}"
            )
        return labels_after(merges[:n_merges], len(included))

    def _merges_among(self, included: Flags, components: Positions) -> Positions:
        """Return the merges that join some whole components into one community."""
        within = self._merges[included[self._merges[:, 0]]]
        between = group_components(csr_of(self._graph), components, included)
        return np.concatenate((within, between))

    def __getstate__(self) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "graph": self._graph,
            "merges": self._merges,
            "resolution": self._resolution,
            "distances": self._distances,
            "n_unordered": self._n_unordered,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Version 1 has the same fields, each with a leading underscore.
        arguments = {name.removeprefix("_"): value for name, value in state.items()}
        check_version(arguments.pop("version", 1))
        Dendrogram.__init__(self, **arguments)

    def __repr__(self) -> str:
        return f"<Dendrogram: {count(self._graph.n_nodes, 'node')}>"


def make_dendrogram(graph: Graph, merges: Positions, resolution: float) -> Dendrogram:
    """Wrap a kernel's merges, which need no checks."""
    dendrogram = Dendrogram.__new__(Dendrogram)
    dendrogram._graph, dendrogram._merges, dendrogram._resolution = graph, merges, resolution
    dendrogram._distances, dendrogram._n_unordered = None, 0
    return dendrogram


def cut_at_max_modularity(dendrogram: Dendrogram, gains: Reals | None = None) -> Partition:
    """Return the partition of highest modularity; of several, the one with fewest merges.

    ``gains`` are the `modularity_gains`; by default, those of the graph without its direction.
    """
    graph, merges = dendrogram.graph, dendrogram.merges
    gain_after = (modularity_gains(csr_of(graph), merges) if gains is None else gains).cumsum()
    n_merges = int(np.argmax(gain_after >= gain_after.max() - MODULARITY_TOLERANCE))
    return make_partition(graph, labels_after(merges[:n_merges], graph.n_nodes), dendrogram)


def _check_merges(merges: ArrayLike, n_nodes: int) -> Positions:
    """Return a copy that the kernels can follow without checks."""
    given = np.asarray(merges)
    if not given.size:
        return np.empty((0, 2), np.int32)
    if given.dtype.kind not in "iu" or given.shape[1:] != (2,):
        raise ValueError(
            f"merges must be pairs of node positions, not {given.dtype} of shape {given.shape}"
        )
    pairs = np.array(given, np.int32, order="C")
    if given.dtype != np.int32:
        pairs[pairs != given] = -1  # too large for a position
    step = first_invalid_merge(pairs, n_nodes)
    if step is not None:
        raise ValueError(
            f"merges[{step}] is {given[step].tolist()}, but must be two different positions below "
            f"{n_nodes}, of nodes that no earlier merge absorbed"
        )
    return pairs


def _check_distances(distances: ArrayLike, n_merges: int) -> Reals:
    heights = np.array(distances, np.float64)
    if heights.shape != (n_merges,):
        raise ValueError(
            f"distances must have one value for each of {n_merges:,} merges, not the shape "
            f"{heights.shape}"
        )
    bounded = np.concatenate(([-1e-9], heights, [1]))  # 1 - similarity may round below 0
    if not (bounded[:-1] <= bounded[1:]).all():
        raise ValueError("distances must ascend from 0 to at most 1")
    return heights
