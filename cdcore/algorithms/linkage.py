"""Average linkage (UPGMA): agglomeration by the Jaccard similarity of neighborhoods."""

from contextlib import closing

import numpy as np

from cdcore._core.components import connected_components
from cdcore._core.csr import Csr
from cdcore._core.scaling import rounded
from cdcore._kernels.merge_tree import labels_after
from cdcore._kernels.nn_chain import BYTES_PER_PAIR, NearestNeighborChain
from cdcore._utils.memory import total_memory
from cdcore._utils.options import check_flag, check_k
from cdcore._utils.runner import Runner
from cdcore._utils.types import Positions, Reals
from cdcore.dendrogram import Dendrogram, cut_at_max_modularity
from cdcore.graph import Graph, GraphLike, as_graph, csr_of
from cdcore.partition import Partition
from cdcore.progress import ProgressOption

MERGES_PER_REPORT = 1024
MAX_UNCHECKED_PAIRS = 1 << 22  # so many fit in any machine's memory


def average_linkage(
    graph: GraphLike,
    k: int | None = None,
    *,
    closed: bool = False,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Partition:
    """Find communities by repeatedly merging the two whose nodes are most similar on average.

    This is average-linkage clustering (UPGMA). The similarity of two nodes is the Jaccard index of
    their neighborhoods; with weights, the sum of the minima over the sum of the maxima. Self-loops
    are ignored. The result is exact. Of pairs that tie, the one that SciPy's ``linkage`` would
    reach first is merged.

    The nearest-neighbor chain algorithm runs on one thread. Only the pairs of nodes that share a
    neighbor are stored. With p paths of two edges, about the sum of the squared degrees, the time
    is at most O(p + n^2) and the memory O(n + p).

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    k : int, optional
        The number of communities; see `Dendrogram.cut` for disconnected graphs. By default, the
        dendrogram is cut where modularity is highest.
    closed : bool, default False
        Use closed neighborhoods: count a node as its own neighbor, with the mean weight of its
        edges. Otherwise, adjacent nodes that share no neighbor have similarity 0.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        The communities. Each height in its ``dendrogram`` is 1 minus the mean similarity.

    Raises
    ------
    MemoryError
        Before starting, if the pairs that share a neighbor could fill the memory.

    See Also
    --------
    greedy_modularity : Agglomeration by modularity, whose memory is linear in the edges.
    Dendrogram : The hierarchy, and how it is cut.

    References
    ----------
    Murtagh, "A survey of recent advances in hierarchical clustering algorithms", The Computer
    Journal 26, 354 (1983).

    Examples
    --------
    >>> edges = [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)]
    >>> found = average_linkage(edges, closed=True)
    >>> found.communities
    [{0, 1, 2}, {3, 4, 5}]
    >>> found.dendrogram.to_linkage()[:, 2].round(2)
    array([0.  , 0.  , 0.25, 0.25, 0.89])
    """
    graph = as_graph(graph, threads)
    if k is not None:
        check_k(k, graph.n_nodes)
    csr = csr_of(graph).without_loops()
    if check_flag("closed", closed):
        self_weights = csr.degrees / np.maximum(np.diff(csr.offsets), 1)
    else:
        self_weights = np.zeros(csr.n_nodes)
    with (
        Runner(threads, progress) as runner,
        closing(NearestNeighborChain(csr, self_weights)) as chain,
    ):
        _check_memory(graph, chain)
        has_more = True
        while has_more:
            has_more = chain.advance(MERGES_PER_REPORT)
            runner.report("merging", chain.n_merges, graph.n_nodes)

    merges, distances = _sorted_merges(chain, csr)
    dendrogram = Dendrogram(graph, merges, distances=distances)
    return cut_at_max_modularity(dendrogram) if k is None else dendrogram.cut(k)


def _sorted_merges(chain: NearestNeighborChain, graph: Csr) -> tuple[Positions, Reals]:
    """Return all merges within connected components, by ascending distance, and the distances."""
    similarities = chain.similarities[: chain.n_merges]
    order = np.argsort(-rounded(similarities), kind="stable")
    merges = chain.merges[order]
    if len(merges) < graph.n_nodes - 1:
        merges = np.concatenate((merges, _bipartite_merges(merges, connected_components(graph))))
    distances = np.ones(len(merges))
    # The order ignores rounding errors, which must not make a distance fall.
    distances[: len(order)] = np.maximum.accumulate(1 - similarities[order])
    return merges, distances


def _bipartite_merges(merges: Positions, components: Positions) -> Positions:
    """Return the merge of each bipartite component's two sides, whose similarity is 0."""
    labels = labels_after(merges, len(components))
    clusters = np.flatnonzero(labels == np.arange(len(labels))).astype(np.int32)
    first_in_component = labels[components[clusters]]
    is_second_side = clusters != first_in_component
    pairs: Positions = np.column_stack((first_in_component, clusters))[is_second_side]
    return pairs


def _check_memory(graph: Graph, chain: NearestNeighborChain) -> None:
    """Raise if the pairs that share a neighbor do not fit. Cheap bounds are tried first."""
    if graph.n_nodes**2 <= 2 * MAX_UNCHECKED_PAIRS:
        return
    degrees = np.diff(csr_of(graph).offsets).astype(np.float64)
    upper_bound = min(float((degrees * (degrees + 1)).sum()), graph.n_nodes**2) / 2
    if upper_bound <= MAX_UNCHECKED_PAIRS:
        return
    hub = int(degrees.argmax())
    lower_bound = degrees[hub] * (degrees[hub] - 1) / 2
    memory = total_memory()
    limit = memory // BYTES_PER_PAIR
    if lower_bound > limit or (upper_bound > limit and chain.count_pairs(limit) > limit):
        raise MemoryError(
            f"average_linkage keeps each pair of nodes that share a neighbor, and this graph has "
            f"more than the {limit:,} that fit in {memory / 1e9:.3g} GB of memory: node "
            f"{graph.nodes[[hub]].tolist()[0]!r} alone has {degrees[hub]:,.0f} neighbors. "
            f"Remove the hubs, or choose another method"
        )
