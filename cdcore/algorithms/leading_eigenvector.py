"""Newman's leading eigenvector method: repeated bisection by the modularity matrix."""

import heapq
from collections.abc import Iterator

import numpy as np

from cdcore._core.components import connected_components, subgraph
from cdcore._core.csr import Csr
from cdcore._core.fragments import MODULARITY_TOLERANCE
from cdcore._core.scaling import unit_weights
from cdcore._utils.options import check_k
from cdcore._utils.runner import Runner
from cdcore._utils.types import Flags
from cdcore.algorithms.divisive import Split, dendrogram_of_splits, splits_for_cut
from cdcore.algorithms.spectral.bisection import Bisection, Community, bisect
from cdcore.graph import GraphLike, as_graph, csr_of
from cdcore.partition import Partition, make_partition
from cdcore.progress import ProgressOption


def leading_eigenvector(
    graph: GraphLike,
    k: int | None = None,
    *,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Partition:
    """Find communities by repeatedly splitting one in two, along its leading eigenvector.

    This is Newman's method, without the fine-tuning by single moves that his paper adds. It starts
    from the connected components. A community is split by the signs in the leading eigenvector of
    its generalized modularity matrix, and the split that raises modularity most is made first.
    Where the leading eigenvalue is repeated, node positions choose the vector in a fixed way, so
    there is no seed. A community need not be connected.

    A split takes tens or hundreds of passes over the community's edges, by LOBPCG or, where
    eigenvalues cluster, by inverse iteration. The memory is O(n + m). On very sparse graphs, such
    as roads, each split may take off only a few nodes, and the time is then quadratic.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    k : int, optional
        The number of communities; see `Dendrogram.cut` for disconnected graphs. Splits that lower
        modularity are made if that many are needed. By default, the method stops when no split
        raises modularity.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        The communities. Its ``dendrogram`` holds the splits that were made, so it can be cut into
        fewer communities.

    See Also
    --------
    spectral_modularity : Clusters several eigenvectors of the same matrix at once.
    leiden : Usually reaches a much higher modularity.

    References
    ----------
    Newman, "Finding community structure in networks using the eigenvectors of matrices", Physical
    Review E 74, 036104 (2006).

    Examples
    --------
    >>> edges = [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)]
    >>> leading_eigenvector(edges).communities
    [{0, 1, 2}, {3, 4, 5}]
    """
    graph = as_graph(graph, threads)
    if k is not None:
        k = check_k(k, graph.n_nodes)
    csr = unit_weights(csr_of(graph))
    with Runner(threads, progress) as runner:
        division = _RecursiveBisection(csr, runner)
        if k is None:
            splits = list(division.gainful_splits())
        else:
            splits = splits_for_cut(csr, k, division.all_splits())
    dendrogram = dendrogram_of_splits(graph, splits, division.labels)
    return make_partition(graph, division.labels, dendrogram) if k is None else dendrogram.cut(k)


class _RecursiveBisection:
    """The communities so far, each labeled by its first node, and a queue of their bisections."""

    def __init__(self, graph: Csr, runner: Runner) -> None:
        self.graph, self.runner = graph, runner
        self.labels = connected_components(graph)
        self._queue: list[tuple[float, int, Bisection]] = []
        self._n_splits = 0

    def gainful_splits(self) -> Iterator[Split]:
        """Make the splits that raise modularity, the best first."""
        self._enqueue_components(~self._is_too_light())
        while self._queue and self._queue[0][2].gain > MODULARITY_TOLERANCE:
            yield self._split_best()

    def all_splits(self) -> Iterator[Split]:
        """Go on from the gainful splits, down to single nodes."""
        is_passed_over = self._is_too_light()
        yield from self.gainful_splits()
        self._enqueue_components(is_passed_over)
        while self._queue:
            yield self._split_best()

    def _is_too_light(self) -> Flags:
        """Flag the nodes of components in which any cut outweighs what the null model expects.

        A graph may have a great many of those, and they need no eigenvector.
        """
        graph = self.graph
        lightest_edge = 1 if graph.weights is None else graph.weights.min(initial=np.inf)
        volumes = np.bincount(self.labels, graph.degrees)[self.labels]
        is_light: Flags = volumes * volumes / 4 <= lightest_edge * graph.volume
        return is_light

    def _enqueue_components(self, is_included: Flags) -> None:
        nodes = self.graph.singletons()[is_included & (np.diff(self.graph.offsets) > 0)]
        nodes = nodes[np.argsort(self.labels[nodes], kind="stable")]
        edges = self.graph.without_loops()
        for members in np.split(nodes, np.flatnonzero(np.diff(self.labels[nodes])) + 1):
            self.runner.report("splitting", self._n_splits)
            self._enqueue(Community(members, subgraph(edges, members)))

    def _enqueue(self, community: Community) -> None:
        if len(community.nodes) > 1:
            bisection = bisect(self.graph, community, self.runner)
            # Gains that differ only by rounding tie, and then the first node decides.
            entry = -round(bisection.gain, 12), int(community.nodes[0]), bisection
            heapq.heappush(self._queue, entry)

    def _split_best(self) -> Split:
        first, second = heapq.heappop(self._queue)[2].halves()
        self.labels[second.nodes] = second.nodes[0]
        self._n_splits += 1
        self.runner.report("splitting", self._n_splits)
        self._enqueue(first)
        self._enqueue(second)
        return int(first.nodes[0]), int(second.nodes[0])
