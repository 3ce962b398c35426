"""The recommended method: the most likely partition, where the evidence and the model allow."""

from typing import NamedTuple

import numpy as np

from cdcore._core.backend import Backend
from cdcore._core.components import subgraph
from cdcore._core.csr import Csr
from cdcore._core.graph_data import GraphData
from cdcore._core.local_backend import LocalBackend
from cdcore._modularity import modularity_for
from cdcore._utils.options import Seed, check_seed
from cdcore._utils.runner import Runner
from cdcore._utils.types import Positions
from cdcore.algorithms.likelihood_search import LikelihoodSearch, is_division_without_weights
from cdcore.algorithms.model_checks import as_evidence, has_telling_directions
from cdcore.algorithms.monte_carlo import has_communities
from cdcore.algorithms.multilevel.cycle import SeedStream, run_leiden
from cdcore.algorithms.multilevel.options import make_problem
from cdcore.graph import Graph, GraphLike, as_graph, csr_of, graph_data_of, open_backend
from cdcore.partition import Partition, scored_partition
from cdcore.progress import ProgressOption

MAX_TINY_COMPONENT = 5  # nodes; too few to divide, and many such would sway the fit
MIN_TESTABLE_EDGES = 200
SIGNIFICANCE_LEVEL = 0.005
MAX_SPARSE_DENSITY = 0.1  # of the pairs; weights on more are similarities, not counts of edges


class Detection(NamedTuple):
    """Communities, the resolution that suits them, and the value of the objective."""

    labels: Positions
    resolution: float
    quality: float


def detect(
    graph: GraphLike,
    *,
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Partition:
    """Find communities, with nothing to tune. This is the recommended method.

    It looks for the most likely partition under the LFR model, with a price on each community, so
    it finds small and large ones side by side. Where that model does not fit, as on roads and
    nearest-neighbour graphs, or the graph is too small to show anything under it, the result is
    that of `leiden`. If a graph of 200 edges or more is no more modular than random ones, each
    connected component is one community.

    Self-loops take no part. The likelihood ignores direction and sides, and a signed graph goes
    straight to `leiden`. The cost is that of 3 to 20 `leiden` runs.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed. It does not sway which of the three
        answers is given.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        Connected communities. Its ``resolution`` is the one at which modularity fits them best, or
        1 if they are not from the likelihood. Its ``quality`` is their log odds against one
        community for each component, or `leiden`'s modularity, or 0 if there are no communities.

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
    with open_backend(graph, threads, progress) as backend:
        labels, resolution, quality = find_communities(graph, seed, backend.runner)
        counted, modularity = modularity_for(graph, backend)
        score = modularity.quality(counted, labels)
        return scored_partition(graph.nodes, labels, score, quality, resolution)


def find_communities(graph: Graph, seed: int, runner: Runner) -> Detection:
    """Choose between the likelihood, modularity, and one community for each component."""
    data = graph_data_of(graph)
    if data.loops is not None:  # they are inside any community, so ever smaller ones would fit
        graph = Graph(data._replace(loops=None))
    backend = LocalBackend(csr_of(graph), runner)
    if graph.is_signed or not backend.volume:
        return _by_modularity(graph, backend, seed)

    components, _ = backend.split_into_components(np.zeros(graph.n_nodes, np.int32))
    nodes = backend.singletons()[np.bincount(components).take(components) > MAX_TINY_COMPONENT]
    if not len(nodes):
        return _by_modularity(graph, backend, seed)
    core = LocalBackend(subgraph(backend.csr, nodes), runner)
    undivided = nodes.searchsorted(components.take(nodes)).astype(np.int32)
    is_testable = core.n_arcs >= 2 * MIN_TESTABLE_EDGES
    evidence = LocalBackend(as_evidence(core.csr), runner)
    found = LikelihoodSearch(evidence, undivided).run(seed, is_thorough=is_testable)

    # Uneven weights can make a division likely by chance, but edges alone cannot.
    is_proven = found is not None and (
        core.csr.weights is None or is_division_without_weights(core, found.labels, undivided)
    )
    may_be_noise = is_testable and not is_proven and not has_telling_directions(data)
    sides = None if graph.sides is None else graph.sides.take(nodes)
    if may_be_noise and not has_communities(core.csr, 0, runner, SIGNIFICANCE_LEVEL, sides):
        return Detection(components, 1.0, 0.0)
    is_similarity_matrix = not is_proven and core.n_arcs > MAX_SPARSE_DENSITY * len(nodes) ** 2
    if found is None or found.is_spatial or is_similarity_matrix:
        return _by_modularity(graph, backend, seed)
    components.put(nodes, nodes.take(found.labels))  # labels that no tiny component has
    return Detection(components, found.resolution, found.log_odds)


def _by_modularity(graph: Graph, backend: Backend, seed: int) -> Detection:
    level, subset, *_ = make_problem(graph, backend, "modularity", None, None, None, None)
    found = run_leiden(level, None, SeedStream(seed))
    return Detection(subset.expand(found.labels), 1.0, level.quality(found.labels, found.total_cut))


def fit_partition(graph: Csr, seed: int, runner: Runner) -> tuple[Detection, float]:
    """Do as `find_communities` on a graph without names."""
    data = GraphData(graph.offsets, graph.neighbors, graph.weights, graph.loops)
    found = find_communities(Graph(data), seed, runner)
    return found, found.resolution
