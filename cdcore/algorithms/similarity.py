"""How much the neighborhoods of an edge's two ends overlap."""

from cdcore._core.common_neighbors import arc_densities, arc_similarities
from cdcore._utils.runner import Runner
from cdcore._utils.types import Reals
from cdcore.graph import GraphLike, as_graph, csr_of, graph_data_of, values_by_edge
from cdcore.progress import ProgressOption


def structural_similarity(
    graph: GraphLike, *, threads: int | None = None, progress: ProgressOption = False
) -> Reals:
    """Return the cosine similarity of the closed neighborhoods of each edge's ends.

    Without weights this is ``|G(u) & G(v)| / sqrt(|G(u)| |G(v)|)``, where ``G(u)`` is ``u`` and
    its neighbors. With weights, a node's weight to itself is the mean weight of its edges.
    Self-loops take no part, and have similarity 1. An edge costs the smaller degree of its ends.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    numpy.ndarray
        One value in (0, 1] for each row of ``graph.edges()``.

    See Also
    --------
    neighborhood_density : Sums of these similarities around each edge.
    mlpa : Label propagation with these as weights.

    References
    ----------
    Xu, Yuruk, Feng and Schweiger (2007), "SCAN: a structural clustering algorithm for networks",
    Proceedings of KDD 2007, 824.

    Examples
    --------
    >>> structural_similarity([(0, 1), (0, 2), (1, 2), (2, 3)]).round(3)
    array([1.   , 0.866, 0.866, 0.707])
    """
    graph = as_graph(graph, threads)
    with Runner(threads, progress) as runner:
        return values_by_edge(graph, arc_similarities(csr_of(graph), runner), 1.0)


def neighborhood_density(
    graph: GraphLike, *, threads: int | None = None, progress: ProgressOption = False
) -> Reals:
    """Return the edge weights on which DLPA works.

    ``D(u, v) = w(u, v) * sum(s(u, x) + s(x, v))`` over the nodes ``x`` in both closed
    neighborhoods, where ``s`` is `structural_similarity`. It is 0 on a self-loop.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    numpy.ndarray
        One value for each row of ``graph.edges()``.

    See Also
    --------
    structural_similarity : The terms of the sum.
    dlpa : The method that uses these weights.

    Examples
    --------
    >>> neighborhood_density([(0, 1), (0, 2), (1, 2), (2, 3)]).round(3)
    array([5.732, 5.598, 5.598, 3.414])
    """
    graph = as_graph(graph, threads)
    with Runner(threads, progress) as runner:
        densities = arc_densities(csr_of(graph), runner)
    weights = graph_data_of(graph).weights  # those of the symmetrized graph, if it is directed
    return values_by_edge(graph, densities if weights is None else densities * weights, 0.0)
