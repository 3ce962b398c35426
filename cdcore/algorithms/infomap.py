"""Infomap: the multilevel cycle of Leiden, under the map equation."""

from cdcore._core.isolated import drop_isolated
from cdcore._core.local_backend import LocalBackend
from cdcore._core.map_equation import MapEquation, flow_graph
from cdcore._kernels.relabel import number_by_first_node
from cdcore._modularity import score_modularity
from cdcore._utils.options import Seed, check_integer, check_seed
from cdcore._utils.types import Positions
from cdcore.algorithms.multilevel.cycle import QUALITY_TOLERANCE, SeedStream, run_leiden
from cdcore.algorithms.multilevel.level import Level, NodeOrder, fine_start
from cdcore.graph import GraphLike, as_graph, graph_data_of, open_backend
from cdcore.partition import Partition, scored_partition
from cdcore.progress import ProgressOption

MAX_GROUPS_PER_COMMUNITY = 3  # where more merge, as on roads, a second iteration pays


def infomap(
    graph: GraphLike,
    *,
    trials: int = 1,
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Partition:
    """Find the communities that give the shortest description of a random walk.

    It minimizes the two-level map equation; see `codelength`. A random walk lingers in these
    communities, and on a directed graph it follows the arcs. If no division shortens the code, each
    connected component is one community. A sweep takes O(m) time, and the memory is O(n + m).

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    trials : int, default 1
        The number of runs, of which the best is kept.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        Connected communities. Its ``quality`` is their code length in bits, so lower is better.

    See Also
    --------
    codelength : The map equation of any partition.
    detect : The method to start with.

    References
    ----------
    Rosvall and Bergstrom (2008), "Maps of random walks on complex networks reveal community
    structure", PNAS 105, 1118.

    Examples
    --------
    >>> found = infomap([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)])
    >>> found.communities, round(found.quality, 4)
    ([{0, 1, 2}, {3, 4, 5}], 2.3207)
    """
    trials = check_integer("trials", trials, 1)
    graph, seeds = as_graph(graph, threads), SeedStream(check_seed(seed))
    with open_backend(graph, threads, progress) as backend:
        csr, equation = flow_graph(backend.csr, graph_data_of(graph))
        flows = LocalBackend(csr, backend.runner)
        linked, subset = drop_isolated(flows)
        level = Level(linked, MapEquation(subset.restrict(equation.node_weights)))

        best = linked.connected_components()
        best_quality = level.quality(best)
        for n_done in range(trials if linked.n_arcs else 0):
            backend.runner.report("trials", n_done, trials)
            labels, quality = _run_trial(level, seeds)
            if quality > best_quality + QUALITY_TOLERANCE:
                best, best_quality = labels, quality

        labels = subset.expand(best)
        scores = score_modularity(graph, backend, labels), equation.codelength(flows, labels)
        return scored_partition(graph.nodes, labels, *scores)


def _run_trial(level: Level[LocalBackend], seeds: SeedStream) -> tuple[Positions, float]:
    """Move nodes, run Leiden on the aggregate graph, and move the nodes again."""
    order = NodeOrder.shuffled(level.graph, seeds.draw())
    start = fine_start(level.graph, order, seeds.draw())
    groups, n_groups = number_by_first_node(level.move_nodes(start, order, seeds.draw()))
    coarse = level.aggregate(groups, n_groups)
    merged = run_leiden(coarse, None, seeds).labels
    if n_groups > MAX_GROUPS_PER_COMMUNITY * number_by_first_node(merged)[1]:
        merged = run_leiden(coarse, merged, seeds).labels
    moved = level.move_nodes(merged.take(groups), order, seeds.draw())
    labels, _ = level.split_into_components(moved)
    return labels, level.quality(labels)
