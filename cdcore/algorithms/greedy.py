"""Greedy modularity (Clauset, Newman and Moore): agglomeration by the largest gain."""

from cdcore._core.csr import Csr
from cdcore._core.local_backend import LocalBackend
from cdcore._kernels.cnm import ClausetNewmanMoore
from cdcore._kernels.merge_batch import merge_batch
from cdcore._kernels.merge_tree import labels_after
from cdcore._kernels.relabel import number_by_first_node
from cdcore._utils.options import check_k, check_real
from cdcore._utils.runner import Runner
from cdcore._utils.types import Positions
from cdcore.dendrogram import make_dendrogram
from cdcore.graph import GraphLike, as_graph, csr_of
from cdcore.partition import Partition, make_partition
from cdcore.progress import ProgressOption

MERGES_PER_REPORT = 4096
MIN_MERGED_SHARE = 0.05  # of the communities; a smaller batch does not pay for aggregating


def greedy_modularity(
    graph: GraphLike,
    k: int | None = None,
    *,
    resolution: float = 1.0,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Partition:
    """Find communities by repeatedly merging the adjacent pair that raises modularity most.

    This is the algorithm of Clauset, Newman and Moore (CNM). Gains that agree to nine digits tie,
    and node positions then decide in a fixed way, so there is no seed.

    Each merge depends on the last, so merging runs on one thread. A merge takes time linear in the
    two communities' numbers of neighbors; where one has far more, in the smaller number times a
    logarithm. The paper's bound is O(m h log n) time for a dendrogram of depth h, and the memory is
    O(n + m).

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    k : int, optional
        The number of communities; see `Dendrogram.cut` for disconnected graphs. By default, the
        dendrogram is cut where modularity is highest.
    resolution : float, default 1.0
        Modularity's resolution. Above 1 gives smaller communities, and below 1 larger ones.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        The communities. Its ``dendrogram`` holds all the merges, whatever ``k`` is.

    See Also
    --------
    leiden : Usually reaches a higher modularity.
    Dendrogram : The hierarchy, and how it is cut.

    References
    ----------
    Clauset, Newman and Moore, "Finding community structure in very large networks", Physical
    Review E 70, 066111 (2004).

    Examples
    --------
    >>> found = greedy_modularity([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)])
    >>> found.communities
    [{0, 1, 2}, {3, 4, 5}]
    >>> found.dendrogram.cut(3).sizes
    array([3, 2, 1])
    """
    resolution = check_real("resolution", resolution, 0, 1e100)
    graph = as_graph(graph, threads)
    if k is not None:
        check_k(k, graph.n_nodes)
    with Runner(threads, progress) as runner:
        csr = csr_of(graph)
        cnm = ClausetNewmanMoore(csr, runner.team(csr.work), resolution)
        merges_to_peak = _merge_all(cnm, runner, positive_only=True)
        all_merges = _merge_all(cnm, runner, positive_only=False)
    dendrogram = make_dendrogram(graph, all_merges, resolution)
    if k is not None:
        return dendrogram.cut(k)
    return make_partition(graph, labels_after(merges_to_peak, graph.n_nodes), dendrogram)


def merge_greedily(graph: Csr, runner: Runner, threshold: float = 0.0) -> Positions:
    """Return each node's label once no pair has dQ > 0 and dQ > threshold * min(Q_a, Q_b)."""
    cnm = ClausetNewmanMoore(graph, runner.team(graph.work), resolution=1.0, threshold=threshold)
    return labels_after(_merge_all(cnm, runner, positive_only=True), graph.n_nodes)


def merge_in_batches(graph: Csr, runner: Runner, threshold: float) -> Positions:
    """Do as `merge_greedily`, but make most merges in batches, which run on threads."""
    communities, labels = LocalBackend(graph, runner), graph.singletons()
    while True:
        batch = merge_batch(communities.csr, threshold, communities.team)
        parents, n_parents = number_by_first_node(batch)
        if n_parents >= (1 - MIN_MERGED_SHARE) * communities.n_nodes:
            return merge_greedily(communities.csr, runner, threshold).take(labels)
        communities, labels = communities.aggregate(parents, n_parents), parents.take(labels)


def _merge_all(cnm: ClausetNewmanMoore, runner: Runner, *, positive_only: bool) -> Positions:
    """Merge as far as possible, and return all the (kept, absorbed) pairs so far."""
    has_more = True
    while has_more:
        has_more = cnm.advance(MERGES_PER_REPORT, positive_only)
        runner.report("merging", cnm.n_merges, len(cnm.merges))
    return cnm.merges[: cnm.n_merges]
