"""Girvan-Newman: divisive clustering by removing the edges of highest betweenness."""

from collections.abc import Iterator

import numpy as np

from cdcore._core.components import component_roots, connected_components
from cdcore._core.local_backend import LocalBackend
from cdcore._core.scaling import rescale_keeping_signs
from cdcore._kernels.biconnected import Decomposition
from cdcore._kernels.brandes import remove_edge
from cdcore._kernels.max_tree import MaxTree
from cdcore._kernels.merge_tree import modularity_gains
from cdcore._utils.options import check_k
from cdcore._utils.runner import Runner
from cdcore._utils.types import Integers, Positions, Reals
from cdcore.algorithms.brandes import (
    DirectedComponents,
    EdgeLengths,
    ParallelBrandes,
    WeakComponents,
    biconnected_components,
)
from cdcore.algorithms.divisive import Split, dendrogram_of_splits, splits_for_cut
from cdcore.dendrogram import Dendrogram, cut_at_max_modularity
from cdcore.graph import (
    Graph,
    GraphLike,
    as_graph,
    csr_of,
    directed_backend,
    graph_data_of,
    open_backend,
)
from cdcore.partition import Partition
from cdcore.progress import ProgressOption


def girvan_newman(
    graph: GraphLike,
    k: int | None = None,
    *,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Partition:
    """Find communities by repeatedly removing the edge of highest betweenness.

    The communities are the connected components that remain. Betweenness is updated exactly after
    every removal. Shortest paths ignore weights, and an edge's betweenness is then divided by its
    weight, as in Newman (2004). Scores that agree to nine digits tie, and the first such edge in
    ``graph.edges()`` is removed. In a directed graph, paths follow the arcs, which are removed one
    at a time, and the communities are the weakly connected components.

    A removal takes at most O(n m) time in the size of its component, which makes O(n m^2) in all,
    so give ``k`` on all but small graphs. The memory is O(n + m).

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    k : int, optional
        Stop at this number of communities; see `Dendrogram.cut` for disconnected graphs. By
        default every edge is removed, and the dendrogram is cut where modularity is highest.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        The communities. Its ``dendrogram`` can be cut into any number of communities up to ``k``.

    See Also
    --------
    edge_betweenness : The betweenness of each edge, before any removal.
    greedy_modularity : A much faster hierarchical method.
    Dendrogram : The hierarchy, and how it is cut.

    References
    ----------
    Girvan and Newman, "Community structure in social and biological networks", PNAS 99, 7821
    (2002).

    Newman, "Analysis of weighted networks", Physical Review E 70, 056131 (2004).

    Examples
    --------
    >>> found = girvan_newman([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)])
    >>> found.communities
    [{0, 1, 2}, {3, 4, 5}]
    >>> found.dendrogram.cut(3).communities
    [{3, 4, 5}, {1, 2}, {0}]
    """
    graph = as_graph(graph, threads)
    if k is not None:
        k = check_k(k, graph.n_nodes)
    with Runner(threads, progress) as runner:
        make_state = DirectedGirvanNewmanState if graph.is_directed else GirvanNewmanState
        state = make_state(graph, runner)
        splits = _splits(state, state.n_edges if k is None else None, runner)
        taken = splits_for_cut(csr_of(graph), graph.n_nodes if k is None else k, splits)
        dendrogram = dendrogram_of_splits(graph, taken, state.components())
    if k is not None:
        return dendrogram.cut(k)
    return cut_at_max_modularity(dendrogram, _directed_gains(dendrogram))


def _directed_gains(dendrogram: Dendrogram) -> Reals | None:
    """Return each merge's gain in directed modularity, or None if the graph is undirected."""
    graph = dendrogram.graph
    if not graph.is_directed:
        return None
    with open_backend(graph, threads=1) as backend:
        both_ways, out_in = directed_backend(graph, backend)
    assert isinstance(both_ways, LocalBackend)
    return modularity_gains(both_ways.csr, dendrogram.merges, out_in=out_in)


def _splits(
    state: GirvanNewmanState | DirectedGirvanNewmanState, n_removals: int | None, runner: Runner
) -> Iterator[Split]:
    """Remove edges, and yield the split whenever a component falls apart."""
    while True:
        split = state.remove_top_edge()
        runner.report("removing edges", state.n_removed, n_removals)
        if split is not None:
            yield int(split.min()), int(split.max())


class GirvanNewmanState:
    """The edges that remain, and their betweenness.

    A removal changes betweenness only in the edge's biconnected component, unless the edge is a
    bridge. Only the sources whose shortest paths used the edge are run again. After a bridge, or
    with edge lengths, the connected component is decomposed and scored afresh. That waits for the
    next removal, which may never be asked for.

    Parameters
    ----------
    graph, runner
        The graph, which is not changed, and the threads to use.
    lengths
        The edges' lengths; by default 1.
    tie_ranks
        A rank for each edge but the self-loops. Of edges that tie, the lowest rank is removed
        first. By default, the order of ``graph.edges()``.
    """

    def __init__(
        self,
        graph: Graph,
        runner: Runner,
        lengths: EdgeLengths | None = None,
        tie_ranks: Integers | None = None,
    ) -> None:
        csr, edges = csr_of(graph), graph.edges()
        self._edges = edges[edges[:, 0] != edges[:, 1]]
        self.n_edges, self.n_removed = len(self._edges), 0
        self._n_nodes, self._has_lengths = csr.n_nodes, lengths is not None
        self._bicomponents = biconnected_components(csr, np.ones(csr.n_nodes, bool), lengths)
        edge_of_arc = self._bicomponents.edge_of_arc
        if tie_ranks is not None:  # the max tree prefers the lowest edge, so renumber them by rank
            order = tie_ranks.argsort()
            self._edges = self._edges[order]
            edge_of_arc[:] = order.argsort()[edge_of_arc]
            if lengths is not None:
                lengths = lengths._replace(values=lengths.values[order])
        weights = np.ones(self.n_edges)
        if csr.weights is not None:
            weights[edge_of_arc] = csr.weights
        self._scores = MaxTree(weights)
        # For each edge, the latest `Decomposition` that holds it, and one of its arcs there.
        self._decomposition_of_edge = np.empty(self.n_edges, object)
        self._arc_of_edge = np.empty(self.n_edges, np.int64)
        self._unscored: Decomposition | None = self._bicomponents.decompose(component_roots(csr))
        self._brandes = ParallelBrandes(self._unscored, runner, lengths)

    def remove_top_edge(self) -> Positions | None:
        """Remove the edge that scores highest. At a bridge, return each part's lowest node."""
        if self._unscored is not None:
            self._score_afresh(self._unscored)
            self._unscored = None
        edge = self._scores.argmax()
        self._scores.remove(edge)
        self._bicomponents.is_removed[edge] = True
        self.n_removed += 1

        decomposition, arc = self._decomposition_of_edge[edge], self._arc_of_edge.item(edge)
        self._decomposition_of_edge[edge] = None  # so that it is freed with its last edge
        sources = self._brandes.affected_sources(decomposition, arc)
        if sources is None:  # a bridge
            self._unscored = self._bicomponents.decompose(self._edges[edge])
            return self._unscored.lowest_nodes
        if self._has_lengths:
            self._unscored = self._bicomponents.decompose(self._edges[edge, :1])
            return None
        # Scores count each pair from both ends, and the sources hold one end of each that changes.
        self._add_betweenness(decomposition, sources, factor=-2)
        remove_edge(decomposition, arc)
        self._add_betweenness(decomposition, sources, factor=2)
        return None

    def components(self) -> Positions:
        """Label each node by the lowest node of its connected component."""
        return _components_of(self._edges[~self._bicomponents.is_removed], self._n_nodes)

    def _score_afresh(self, decomposition: Decomposition) -> None:
        edges = decomposition.edge_of_arc
        self._decomposition_of_edge[edges] = decomposition
        self._arc_of_edge[edges] = np.arange(len(edges))
        self._scores.reset(edges)
        stage = "shortest paths" if self.n_removed == 0 else None
        self._add_betweenness(decomposition, None, factor=1, stage=stage)

    def _add_betweenness(
        self,
        decomposition: Decomposition,
        sources: Integers | None,
        factor: float,
        stage: str | None = None,
    ) -> None:
        def add(arcs: slice, betweenness: Reals) -> None:
            self._scores.add(decomposition.edge_of_arc[arcs], betweenness, factor)

        self._brandes.run(decomposition, sources, add, stage)


class DirectedGirvanNewmanState:
    """The arcs that remain. After a removal, their weakly connected component is scored afresh."""

    def __init__(self, graph: Graph, runner: Runner) -> None:
        csr, edges, out_weights = csr_of(graph), graph.edges(), graph_data_of(graph).out_weights
        assert out_weights is not None
        self._arcs = edges[edges[:, 0] != edges[:, 1]]
        self.n_edges, self.n_removed = len(self._arcs), 0
        self._n_nodes, self._remains = csr.n_nodes, np.ones(self.n_edges, bool)
        self._scores = MaxTree(rescale_keeping_signs(out_weights[out_weights != 0], None)[0])
        self._components = WeakComponents(csr, out_weights, np.ones(csr.n_nodes, bool))
        self._unscored = self._components.decompose(component_roots(csr))
        self._brandes = ParallelBrandes(self._unscored, runner)

    def remove_top_edge(self) -> Positions | None:
        """Remove the arc that scores highest. At a split, return each part's lowest node."""
        self._score_afresh(self._unscored)
        arc = self._scores.argmax()
        self._scores.remove(arc)
        self._components.remove(arc)
        self._remains[arc] = False
        self.n_removed += 1

        ends = self._arcs[arc]
        self._unscored = self._components.decompose(ends[:1])
        if ends[1] in self._unscored.nodes:
            return None
        self._unscored = self._components.decompose(ends)
        return self._unscored.lowest_nodes

    def components(self) -> Positions:
        """Label each node by the lowest node of its weakly connected component."""
        return _components_of(self._arcs[self._remains], self._n_nodes)

    def _score_afresh(self, components: DirectedComponents) -> None:
        def add(arcs: slice, betweenness: Reals) -> None:
            self._scores.add(components.edge_of_arc[arcs], betweenness, 1)

        self._scores.reset(components.edge_of_arc)
        self._brandes.run(components, None, add, "shortest paths" if self.n_removed == 0 else None)


def _components_of(edges: Positions, n_nodes: int) -> Positions:
    graph = Graph.from_edges(*edges.T, nodes=np.arange(n_nodes), threads=1)
    return connected_components(csr_of(graph))
