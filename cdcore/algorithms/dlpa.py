"""Neighborhood-density label propagation."""

from functools import partial

import numpy as np

from cdcore._core.csr import Csr
from cdcore._core.isolated import drop_isolated
from cdcore._core.local_backend import LocalBackend
from cdcore._core.objectives import Modularity
from cdcore._kernels.node_order import sort_blocks
from cdcore._kernels.relabel import number_by_first_node
from cdcore._utils.options import check_integer, check_real
from cdcore._utils.runner import Runner
from cdcore._utils.types import Positions
from cdcore.algorithms.greedy import merge_greedily, merge_in_batches
from cdcore.algorithms.local_moving.schedule import Schedule, block_bounds
from cdcore.algorithms.local_moving.sweeps import LocalMoving
from cdcore.graph import AnyGraphLike, as_any_graph, open_backend
from cdcore.partition import Partition, make_partition
from cdcore.progress import ProgressOption

MAX_ROUNDS = 100
MIN_LARGE_WORK = 250_000  # arcs and nodes; changing this changes results


def dlpa(
    graph: AnyGraphLike,
    *,
    max_sweeps: int = 5,
    stable_ratio: float = 0.99,
    merge_threshold: float = 0.2,
    tolerance: float = 1e-4,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Partition:
    """Find communities by label propagation and greedy merging on neighborhood densities.

    Edges are weighted by `neighborhood_density`. Each round moves nodes by `lpam`'s rule, those
    with the highest summed density first. It then merges the pair of communities with the largest
    gain in modularity ``dQ``, among the pairs with ``dQ > 0`` and
    ``dQ > merge_threshold * min(Q_a, Q_b)``, until there is none. ``Q_c`` is a community's own term
    in modularity. Ties go by node position, so there is no seed.

    This is a reconstruction from the paper's prose. The paper merges only small communities and
    gives no formula for that, so the condition above and its default are cdcore's. The densities
    cost, for each edge, the smaller degree of its ends, so at most O(m sqrt(m)) in all. A sweep
    takes O(m) time, merging is as in `greedy_modularity`, and the memory is O(n + m).

    From about 120,000 edges on, a round's later sweeps visit only the nodes whose neighbors
    moved, most merges are made in parallel batches, and a round in which no more than
    ``1 - stable_ratio`` of the nodes move is the last and makes no merges.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    max_sweeps : int, default 5
        The most sweeps over the nodes in one round.
    stable_ratio : float, default 0.99
        Sweeps stop sooner once more than this share of the nodes keep their label.
    merge_threshold : float, default 0.2
        The share of the weaker community's own modularity that a merge must gain. Higher values
        keep more communities apart. 0 merges every pair that gains, which suits nearest-neighbor
        graphs but joins small communities in large graphs (modularity's resolution limit).
    tolerance : float, default 1e-4
        Rounds stop once modularity, on the densities, gains less than this.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        The communities. Its ``modularity`` is on the graph's own weights, not on the densities.

    See Also
    --------
    neighborhood_density : The weights that DLPA works on.
    lpam_plus : Propagation and merging on the graph's own weights.
    detect : The method to start with.

    References
    ----------
    Liu Haoxia and Peng Shanglian (2015), doi:10.11925/infotech.1003-3513.2015.04.08.

    Examples
    --------
    >>> dlpa([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)]).communities
    [{0, 1, 2}, {3, 4, 5}]
    """
    max_sweeps = check_integer("max_sweeps", max_sweeps, 1)
    stable_ratio = check_real("stable_ratio", stable_ratio, 0, 1)
    merge_threshold = check_real("merge_threshold", merge_threshold, 0)
    tolerance = check_real("tolerance", tolerance, 0)
    graph = as_any_graph(graph, threads)
    with open_backend(graph, threads, progress) as backend:
        dense, subset = drop_isolated(backend.with_density_weights())
        objective, schedule = Modularity(dense.degrees), Schedule(block_bounds(dense), seed=0)
        make_mover = objective.mover(sort_blocks(schedule.bounds, dense.degrees), seed=None)
        is_large = dense.work >= MIN_LARGE_WORK
        merge = partial(_merge, threshold=merge_threshold, in_batches=is_large)
        # If no node moves, no pair becomes eligible. A few moves do not pay for aggregating.
        max_final_moves = (1 - stable_ratio) * dense.n_nodes if is_large else 0
        labels = dense.singletons()
        quality = objective.quality_from_cut(labels, dense.volume, dense.volume)  # all arcs are cut

        for round_ in range(MAX_ROUNDS):
            before, moving = labels, LocalMoving(dense, make_mover, labels, schedule)
            labels = moving.until_mostly_stable(max_sweeps, stable_ratio, use_active_set=is_large)
            if round_ > 0 and np.count_nonzero(labels != before) <= max_final_moves:
                break
            labels, n_labels = number_by_first_node(labels)

            last_quality = quality
            merged, quality = dense.aggregate(labels, n_labels).run_locally(merge)
            labels, _ = number_by_first_node(merged.take(labels))
            if quality - last_quality < tolerance:
                break
        return make_partition(graph, subset.expand(labels), backend=backend)


def _merge(
    communities: Csr, runner: Runner, threshold: float, in_batches: bool
) -> tuple[Positions, float]:
    """Return each community's label after merging, and the modularity of those."""
    merge = merge_in_batches if in_batches else merge_greedily
    merged = merge(communities, runner, threshold)
    quality = Modularity(communities.degrees).quality(LocalBackend(communities, runner), merged)
    return merged, quality
