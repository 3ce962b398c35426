"""Label propagation: every node starts alone, and takes labels from its neighbors.

Nodes are visited in a seeded random order. A node keeps its label when that ties for best; other
ties are broken at random. A sweep takes O(m) time.
"""

from functools import partial

import numpy as np

from cdcore._core.backend import Backend, MoverFactory
from cdcore._core.common_neighbors import with_similarity_weights
from cdcore._core.isolated import drop_isolated
from cdcore._core.local_backend import LocalBackend
from cdcore._core.objectives import Modularity
from cdcore._kernels.merge_tree import labels_after
from cdcore._kernels.pairing import best_pairs
from cdcore._kernels.relabel import number_by_first_node
from cdcore._kernels.sweep import Mover
from cdcore._utils.options import Seed, check_integer, check_real, check_seed
from cdcore._utils.types import Positions, Reals
from cdcore.algorithms.greedy import merge_greedily
from cdcore.algorithms.local_moving.schedule import Schedule
from cdcore.algorithms.local_moving.sweeps import LocalMoving
from cdcore.algorithms.multilevel.level import NodeOrder
from cdcore.graph import AnyGraphLike, GraphLike, as_any_graph, as_graph, open_backend
from cdcore.partition import Partition, make_partition
from cdcore.progress import ProgressOption

MAX_PAIRWISE_ROUNDS = 8


def lpa(
    graph: AnyGraphLike,
    *,
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Partition:
    """Find communities by giving each node the label with the most weight among its neighbors.

    Only nodes with a changed neighbor are revisited, until every node holds a most frequent
    label, or for at most 1,000 sweeps; only a long chain of ever heavier edges needs more. A label
    that ends up disconnected is split into its components. A sweep takes O(m) time, and the memory
    is O(n + m).

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        Connected communities.

    See Also
    --------
    lpam : Label propagation that raises modularity.
    dlpa : Label propagation that stays accurate where communities are faint.

    References
    ----------
    Raghavan, Albert and Kumara (2007), "Near linear time algorithm to detect community structures
    in large-scale networks", Physical Review E 76, 036106.

    Traag and Šubelj (2023), "Large network community detection by fast label propagation",
    Scientific Reports 13, 2701.

    Examples
    --------
    >>> lpa([(0, 1), (0, 2), (1, 2), (3, 4)]).communities
    [{0, 1, 2}, {3, 4}]
    """
    graph, seed = as_any_graph(graph, threads), check_seed(seed)
    with open_backend(graph, threads, progress) as backend:
        linked, subset = drop_isolated(backend)
        schedule, order = _random_order(linked, seed)
        make_mover = partial(Mover, order=order, seed=seed)
        moving = LocalMoving(linked, make_mover, linked.singletons(), schedule)
        labels, cut = linked.split_into_components(moving.until_inactive())
        return make_partition(graph, subset.expand(labels), backend=backend, total_cut=cut)


def lpam(
    graph: GraphLike,
    *,
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Partition:
    """Find communities by moving each node to the label that raises modularity most.

    Of its neighbors' labels and its own, node ``v`` takes the ``l`` that maximizes
    ``N_vl - k_v K_l / 2m``, with ``v`` left out of ``K_l``, until no such move gains. ``N_vl`` is
    the weight from ``v`` to the label, ``k_v`` its degree, and ``K_l`` the label's summed degree. A
    sweep takes O(m) time, and the memory is O(n + m).

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        Communities that no move of a node to a neighbor's label improves.

    See Also
    --------
    lpam_plus : The same, with merges that leave its local maxima.
    louvain : The same moves, on several levels.

    References
    ----------
    Barber and Clark (2009), "Detecting network communities by propagating labels under
    constraints", Physical Review E 80, 026129.

    Examples
    --------
    >>> lpam([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)]).communities
    [{0, 1, 2}, {3, 4, 5}]
    """
    graph, seed = as_graph(graph, threads), check_seed(seed)
    with open_backend(graph, threads, progress) as backend:
        linked, subset = drop_isolated(backend)
        schedule, order = _random_order(linked, seed)
        labels = _run_lpam(linked, Modularity(linked.degrees).mover(order, seed), schedule)
        return make_partition(graph, subset.expand(labels), backend=backend)


def lpam_plus(
    graph: GraphLike,
    *,
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Partition:
    """Find communities by alternating `lpam` with merges of many pairs of communities at once.

    A pair merges if that raises modularity and neither side has a better partner. A community takes
    one partner in each round. A hub would need a round for each group that it absorbs, so from the
    ninth round on, merging goes on greedily while it gains. A sweep or a round of pairwise merges
    takes O(m) time, and the memory is O(n + m).

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        Communities that no move to a neighbor's label improves, and no merge of two.

    See Also
    --------
    lpam : The moves alone.
    greedy_modularity : The merges alone, one at a time.

    References
    ----------
    Liu and Murata (2010), "Advanced modularity-specialized label propagation algorithm for
    detecting communities in networks", Physica A 389, 1493.

    Examples
    --------
    >>> lpam_plus([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)]).communities
    [{0, 1, 2}, {3, 4, 5}]
    """
    graph, seed = as_graph(graph, threads), check_seed(seed)
    with open_backend(graph, threads, progress) as backend:
        linked, subset = drop_isolated(backend)
        schedule, order = _random_order(linked, seed)
        make_mover = Modularity(linked.degrees).mover(order, seed)
        labels = _run_lpam(linked, make_mover, schedule)
        for round_ in range(linked.n_nodes):  # each round leaves fewer communities
            merged = _merge_communities(linked, labels, pairwise=round_ < MAX_PAIRWISE_ROUNDS)
            if merged is None:
                break
            labels = LocalMoving(linked, make_mover, merged, schedule).until_local_optimum()
        return make_partition(graph, subset.expand(labels), backend=backend)


def lhlc(
    graph: GraphLike,
    *,
    attenuation: float = 0.1,
    preference: float = 0.1,
    max_sweeps: int = 100,
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Partition:
    """Find communities by label propagation in which a label weakens as it travels.

    Node ``v`` takes the label that maximizes the sum of ``score_u * k_u**preference * w_uv`` over
    the neighbors ``u`` that hold it. Scores start at 1. A sweep takes O(m) time, and the memory is
    O(n + m).

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    attenuation : float, default 0.1
        A node that changes label takes the best score among its neighbors with that label, less
        this, and never below 0.
    preference : float, default 0.1
        Above 0, neighbors of high degree count for more; below 0, for less.
    max_sweeps : int, default 100
        The method stops after so many sweeps, or when no label changes.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        The communities.

    See Also
    --------
    lpa : The same without hop attenuation and node preference.

    References
    ----------
    Leung, Hui, Liò and Crowcroft (2009), "Towards real-time community detection in large
    networks", Physical Review E 79, 066107.

    Examples
    --------
    >>> lhlc([(0, 1), (0, 2), (1, 2), (3, 4)]).communities
    [{0, 1, 2}, {3, 4}]
    """
    attenuation = check_real("attenuation", attenuation, 0, 1)
    preference = check_real("preference", preference, -100, 100)
    max_sweeps = check_integer("max_sweeps", max_sweeps, 1)
    graph, seed = as_graph(graph, threads), check_seed(seed)
    with open_backend(graph, threads, progress) as backend:
        linked, subset = drop_isolated(backend)
        schedule, order = _random_order(linked, seed)
        make_mover = partial(
            Mover,
            order=order,
            seed=seed,
            preferences=_scaled_powers(linked.degrees, preference),
            attenuation=attenuation,
        )
        moving = LocalMoving(linked, make_mover, linked.singletons(), schedule)
        labels = moving.until_inactive(max_sweeps)
        return make_partition(graph, subset.expand(labels), backend=backend)


def mlpa(
    graph: GraphLike,
    *,
    max_sweeps: int = 5,
    stable_ratio: float = 0.99,
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Partition:
    """Find communities by `lpam`'s rule, with `structural_similarity` as the edge weights.

    This is a reconstruction of the method of Huang, Zhong, Sun and Mao, from its description in the
    paper on `dlpa`. The similarities take at most O(m sqrt(m)) time and a sweep O(m), and the
    memory is O(n + m).

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    max_sweeps : int, default 5
        The method stops after so many sweeps.
    stable_ratio : float, default 0.99
        It stops sooner once more than this share of the nodes keep their label in a sweep. Nodes
        without neighbors are not counted.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        The communities. Its ``modularity`` is on the graph's own weights.

    See Also
    --------
    dlpa : Its successor, which also merges communities.
    structural_similarity : The weights that it works on.

    Examples
    --------
    >>> mlpa([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)]).communities
    [{0, 1, 2}, {3, 4, 5}]
    """
    max_sweeps = check_integer("max_sweeps", max_sweeps, 1)
    stable_ratio = check_real("stable_ratio", stable_ratio, 0, 1)
    graph, seed = as_graph(graph, threads), check_seed(seed)
    with open_backend(graph, threads, progress) as backend:
        linked, subset = drop_isolated(backend)
        similar = LocalBackend(with_similarity_weights(linked.csr, linked.runner), linked.runner)
        schedule, order = _random_order(similar, seed)
        make_mover = Modularity(similar.degrees).mover(order, seed)
        moving = LocalMoving(similar, make_mover, similar.singletons(), schedule)
        labels = moving.until_mostly_stable(max_sweeps, stable_ratio)
        return make_partition(graph, subset.expand(labels), backend=backend)


def _random_order(graph: Backend, seed: int) -> tuple[Schedule, Positions]:
    """Return the blocks, and a random order of the nodes in each."""
    bounds, nodes = NodeOrder.shuffled(graph, seed, low_degree_first=False)
    return Schedule(bounds, seed), nodes


def _run_lpam(graph: Backend, make_mover: MoverFactory, schedule: Schedule) -> Positions:
    moving = LocalMoving(graph, make_mover, graph.singletons(), schedule)
    moving.until_inactive()
    return moving.until_local_optimum()


def _merge_communities(
    graph: LocalBackend, labels: Positions, *, pairwise: bool
) -> Positions | None:
    """Merge the best pairs of communities, or else all that gain. Return None if none does."""
    labels, n_labels = number_by_first_node(labels)
    communities = graph.aggregate(labels, n_labels).csr
    pairs = best_pairs(communities)
    if len(pairs) == 0:
        return None
    if pairwise:
        return labels_after(pairs, n_labels).take(labels)
    return merge_greedily(communities, graph.runner).take(labels)


def _scaled_powers(degrees: Reals, exponent: float) -> Reals:
    """Raise the degrees to a power, so scaled that no product with a weight leaves the range."""
    is_linked = degrees > 0
    if not is_linked.any():
        return np.ones(len(degrees))
    logs = exponent * np.log(np.where(is_linked, degrees, degrees.max()))
    powers: Reals = np.exp(np.maximum(logs - logs.max(), -500) + 500)
    return powers
