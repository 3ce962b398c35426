"""Neighbourhood-density label propagation."""

from functools import partial

from cdcore._csr import Csr
from cdcore._kernels.moves import ModularityMover
from cdcore._kernels.numbering import number_by_first_node
from cdcore._kernels.ordering import sort_blocks
from cdcore._options import check_integer, check_real
from cdcore._runner import ProgressOption, Runner
from cdcore._types import Positions
from cdcore.algorithms._schedule import Schedule, block_bounds
from cdcore.algorithms._sweeps import start_sweeps
from cdcore.algorithms.greedy import merge_greedily
from cdcore.algorithms.similarity import weigh_by_density
from cdcore.graph import GraphLike, as_graph
from cdcore.partition import Partition

MAX_ROUNDS = 100


def dlpa(
    graph: GraphLike,
    *,
    max_sweeps: int = 5,
    stable_ratio: float = 0.99,
    tolerance: float = 1e-4,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Partition:
    """Find communities by label propagation and greedy merging on neighbourhood densities.

    Edges are weighted by `neighborhood_density`. Each round moves nodes by `lpam`'s rule, those
    with the highest summed density first, and then merges the pair of communities that gains most
    while one does. Ties go by node position, so there is no seed.

    This is a reconstruction from the paper's prose. The densities cost, for each edge, the smaller
    degree of its ends; a round costs O(edges) and the merging.

    Parameters
    ----------
    graph
        Anything that `Graph` takes.
    max_sweeps
        The most sweeps over the nodes in one round.
    stable_ratio
        Sweeps stop sooner once more than this share of the nodes keep their label.
    tolerance
        Rounds stop once modularity, on the densities, gains less than this.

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
    tolerance = check_real("tolerance", tolerance, 0)
    graph = as_graph(graph, threads)
    with Runner(threads, progress) as runner:
        dense = weigh_by_density(graph._csr, runner)
        bounds = block_bounds(dense)
        rule = partial(ModularityMover, order=sort_blocks(bounds, dense.degrees), seed=None)
        labels = dense.singletons()
        quality = -float(((dense.degrees / (dense.volume or 1)) ** 2).sum())

        for round_ in range(MAX_ROUNDS):
            sweeps = start_sweeps(dense, rule, labels, Schedule(bounds, 0), runner)
            moved = sweeps.until_mostly_stable(max_sweeps, stable_ratio)
            if round_ and (moved == labels).all():
                break  # so no merge can gain either
            labels, n_labels = number_by_first_node(moved)

            before = quality
            merged, quality = dense.contract(labels, n_labels, runner).run(_merge, runner)
            labels, _ = number_by_first_node(merged.take(labels))
            if quality - before < tolerance:
                break
    return Partition._of(graph, labels)


def _merge(communities: Csr, runner: Runner) -> tuple[Positions, float]:
    merged = merge_greedily(communities, runner)
    return merged, communities.modularity(merged)
