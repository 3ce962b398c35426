"""The recommended method: the most likely partition, where the evidence and the model allow."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from cdcore._core.backend import Backend
from cdcore._core.components import subgraph
from cdcore._core.csr import Csr
from cdcore._core.local_backend import LocalBackend
from cdcore._core.objectives import Constraints, Modularity
from cdcore._core.overlaps import community_sizes
from cdcore._inputs.labels import LabelsLike
from cdcore._inputs.names import sort_names
from cdcore._kernels.relabel import number_by_first_node
from cdcore._modularity import score_modularity
from cdcore._utils.options import Seed, check_seed
from cdcore._utils.runner import Runner
from cdcore._utils.types import Positions, Sides
from cdcore.algorithms.likelihood_search import Candidate, LikelihoodSearch
from cdcore.algorithms.model_checks import (
    as_edge_counts,
    has_telling_directions,
    is_dense,
    is_nearly_complete,
)
from cdcore.algorithms.monte_carlo import has_communities
from cdcore.algorithms.multilevel.cycle import SeedStream, run_leiden
from cdcore.algorithms.multilevel.level import Level, NodeOrder
from cdcore.algorithms.multilevel.methods import as_partition
from cdcore.algorithms.multilevel.options import check_sizes, make_problem, parse_start
from cdcore.algorithms.multilevel.sizes import resize
from cdcore.graph import Graph, GraphLike, as_graph, csr_of, graph_data_of, open_backend
from cdcore.partition import Partition, scored_partition
from cdcore.progress import ProgressOption

MAX_TINY_COMPONENT = 5  # nodes; too few to divide, and many such would sway the fit
MIN_TESTABLE_EDGES = 200
MAX_OUTLIER_WEIGHT = 0.01  # of the median edge's, for all of a node's edges
MAX_CHANCE_LOG_ODDS = 1.0  # for each node; ten times what heavy-tailed noise has reached


class Verdict(Enum):
    """Why the likelihood gives no division."""

    NO_COMMUNITIES = auto()
    USE_MODULARITY = auto()


class SearchResult(NamedTuple):
    """A search, its best division, and whether that beats chance without a further test."""

    search: LikelihoodSearch
    found: Candidate | None
    is_proven: bool
    uses_weights: bool


class Detection(NamedTuple):
    """Communities, the resolution that suits them, and the value of the objective."""

    labels: Positions
    resolution: float
    quality: float


def detect(
    graph: GraphLike,
    k: int | None = None,
    *,
    initial: LabelsLike | None = None,
    min_size: int = 1,
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Partition:
    """Find communities, with nothing to tune. This is the recommended method.

    It looks for the most likely partition under the LFR model, in which an edge either stays inside
    a community or falls anywhere. A prior penalizes each further community, so it finds small and
    large ones side by side. Where that model does not fit, as on roads and nearest-neighbor graphs,
    or where the graph has no likely division and is too small to test, the result is that of
    `leiden`. If a graph of 200 edges or more is no more modular than random ones, each connected
    component is one community.

    Self-loops take no part. The likelihood ignores direction and sides, and a signed graph goes
    straight to `leiden`. A sweep takes O(m) time, a call as long as 3 to 20 `leiden` runs, and the
    memory is O(n + m).

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    k : int, optional
        The exact number of communities. Those that were found are merged or split to reach it, as
        in `leiden`.
    initial : labels, optional
        Labels to start from, such as an earlier result on a graph that has changed. If they name
        their nodes, some may be gone, and a node without a label starts alone.
    min_size : int, default 1
        The fewest nodes in a community. A smaller one joins a neighbor, unless it is a whole
        connected component of the positive edges. Together with ``k``, both are met whenever their
        product is at most the number of nodes. If no resolution gives enough such communities, they
        are cut from a spanning tree, and as a last resort some are not connected.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed. Only a last polish and `leiden` use it.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        The communities, which are connected unless ``k`` forces otherwise. Its ``resolution`` is
        the one at which modularity fits them best, or 1 if they are not from the likelihood. Its
        ``quality`` is their log odds against one community for each component, or `leiden`'s
        modularity, or 0 if there are no communities. If ``k`` or ``min_size`` changed them, both
        are as from `leiden`.

    See Also
    --------
    leiden : Communities at a resolution of your choice.
    significance : The test against random graphs.
    compare : Run several methods on one graph.

    References
    ----------
    Prokhorenkova and Tikhonov (2019), "Community detection through likelihood optimization: in
    search of a sound model", The World Wide Web Conference, 1498.

    Zhang and Peixoto (2020), "Statistical inference of assortative community structures", Physical
    Review Research 2, 043271.

    Examples
    --------
    >>> found = detect([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)])
    >>> found.communities
    [{0, 1, 2}, {3, 4, 5}]
    >>> import networkx as nx
    >>> detect(nx.gnm_random_graph(1000, 8000, seed=0)).n_communities
    1
    """
    graph, seed = as_graph(graph, threads, signed=True), check_seed(seed)
    k, min_size = check_sizes(graph, k, min_size)
    start = None if initial is None else parse_start(graph, initial)
    with open_backend(graph, threads, progress) as backend:
        labels, resolution, quality = find_communities(graph, seed, backend.runner, start)
        if k is not None or min_size > 1:
            problem = make_problem(graph, backend, "modularity", resolution, keep_isolated=True)
            problem, outcome = resize(problem, labels, k, min_size, SeedStream(seed))
            if not np.array_equal(
                number_by_first_node(labels)[0], number_by_first_node(outcome.labels)[0]
            ):
                return as_partition(graph.nodes, problem, outcome)
        score = score_modularity(graph, backend, labels)
        return scored_partition(graph.nodes, labels, score, quality, resolution)


def find_communities(
    graph: Graph, seed: int, runner: Runner, start: Positions | None = None
) -> Detection:
    """Choose between the likelihood, modularity, and one community for each component."""
    data = graph_data_of(graph)
    if data.loops is not None:  # they are inside any community, so ever smaller ones would fit
        graph = Graph(data._replace(loops=None))
    backend = LocalBackend(csr_of(graph), runner)
    if graph.is_signed or not backend.volume:
        return _by_modularity(graph, backend, seed, start)

    components = backend.connected_components()
    nodes = backend.singletons()[community_sizes(components) > MAX_TINY_COMPONENT]
    if not len(nodes):
        return _by_modularity(graph, backend, seed, start)
    core = LocalBackend(subgraph(backend.csr, nodes), runner)
    undivided = nodes.searchsorted(components.take(nodes)).astype(np.int32)
    sides = None if graph.sides is None else graph.sides.take(nodes)
    core_start = None if start is None else sort_names([start.take(nodes)])[1][0]
    verdict = _select_model(core, undivided, core_start, sides, has_telling_directions(data), seed)
    if verdict is Verdict.NO_COMMUNITIES:
        return Detection(components, 1.0, 0.0)
    if verdict is Verdict.USE_MODULARITY:
        return _by_modularity(graph, backend, seed, start)
    components.put(nodes, nodes.take(verdict.labels))  # labels that no tiny component has
    return verdict._replace(labels=components)


def _select_model(
    graph: LocalBackend,
    components: Positions,
    start: Positions | None,
    sides: Sides | None,
    direction_matters: bool,
    seed: int,
) -> Detection | Verdict:
    """Return the likelihood's division of a graph without tiny components, or why there is none."""

    def is_significant(csr: Csr) -> bool:
        return has_communities(csr, 0, graph.runner, sides)

    search, found, is_proven, uses_weights = _search_likelihood(graph, components, start, seed)
    if not is_proven:
        if not _is_testable(graph) or direction_matters:  # the test ignores direction
            return Verdict.USE_MODULARITY
        if not is_significant(graph.csr):
            return Verdict.NO_COMMUNITIES

    if found is None:
        found = search.find_weak_communities(components)
    elif (
        _is_testable(graph)
        and found.may_hide_more
        and (not is_proven or is_significant(subgraph(graph.csr, graph.singletons(), found.labels)))
    ):
        found = search.find_weak_communities(found.labels)
    elif uses_weights and is_dense(graph.csr) and not found.is_clear:  # a matrix of similarities
        return Verdict.USE_MODULARITY
    if found.is_spatial:
        return Verdict.USE_MODULARITY

    if (labels := _place_outliers(graph, found.labels)) is not None:
        found = search.evaluate(labels)
    return Detection(found.labels, found.resolution, found.log_odds)


def _search_likelihood(
    graph: LocalBackend, components: Positions, start: Positions | None, seed: int
) -> SearchResult:
    """Search on the weights, and on the edges alone if the weights prove nothing.

    Uneven weights can make a weak division by chance, or hide one that the edges alone show.
    """

    def search_on(csr: Csr) -> tuple[LikelihoodSearch, Candidate | None]:
        counts = LocalBackend(as_edge_counts(csr), graph.runner)
        search = LikelihoodSearch(counts, components, start)
        return search, search.run(seed, is_thorough=_is_testable(graph))

    is_weighted = graph.csr.weights is not None
    by_chance = MAX_CHANCE_LOG_ODDS * graph.n_nodes if is_weighted or is_dense(graph.csr) else 0
    search, found = search_on(graph.csr)
    log_odds = found.log_odds if found else 0
    is_proven = log_odds > by_chance
    if is_weighted and not is_proven and not is_nearly_complete(graph.csr):
        plain_search, plain = search_on(graph.csr.with_weights(None))
        if plain and plain.log_odds > log_odds:
            return SearchResult(plain_search, plain, is_proven=True, uses_weights=False)
    return SearchResult(search, found, is_proven, uses_weights=is_weighted)


def _is_testable(graph: Backend) -> bool:
    """Tell whether a graph has enough edges for a test against random ones."""
    return graph.n_arcs >= 2 * MIN_TESTABLE_EDGES


def _place_outliers(graph: LocalBackend, labels: Positions) -> Positions | None:
    """Move the nodes of hardly any weight by their edges, since the prior alone has placed them.

    Return None if there are none.
    """
    weights = graph.csr.weights
    if weights is None or graph.degrees.min() >= MAX_OUTLIER_WEIGHT * weights.max():
        return None
    is_outlier = graph.degrees < MAX_OUTLIER_WEIGHT * np.median(weights)
    if not is_outlier.any():
        return None
    level = Level(graph, Modularity(graph.degrees), Constraints(is_fixed=~is_outlier))
    moved = level.move_nodes(labels, NodeOrder.shuffled(graph, 0), 0, is_outlier.view(np.uint8))
    return graph.split_into_components(moved)[0]


def _by_modularity(graph: Graph, backend: Backend, seed: int, start: Positions | None) -> Detection:
    level, subset, start, *_ = make_problem(graph, backend, "modularity", None, start)
    found = run_leiden(level, start, SeedStream(seed))
    quality = level.quality(found.labels, found.total_cut)
    return Detection(subset.expand(found.labels), 1.0, round(quality, 12))  # a clique has exactly 0
