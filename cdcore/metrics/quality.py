"""Scores of a partition on its graph."""

import numpy as np

from cdcore._core.local_backend import LocalBackend
from cdcore._core.map_equation import flow_graph
from cdcore._inputs.labels import LabelsLike, label_codes
from cdcore._modularity import score_modularity
from cdcore._utils.options import check_real
from cdcore._utils.runner import Runner
from cdcore._utils.types import Reals
from cdcore.graph import (
    AnyGraphLike,
    GraphLike,
    as_any_graph,
    as_graph,
    csr_of,
    graph_data_of,
    open_backend,
)


def modularity(graph: AnyGraphLike, labels: LabelsLike, *, resolution: float = 1.0) -> float:
    """Return the share of the weight inside communities, less the share expected at random.

    ``Q = sum(w_c / m - resolution * (K_c / 2m)**2)`` over the communities, with ``w_c`` the weight
    inside and ``K_c`` the summed degree. It is 0 on a graph without edges.

    On a directed graph, the expected share is ``Out_c * In_c / m**2``, from the summed out- and
    in-degrees. A bipartite graph is scored as if every edge led from side 0 to side 1. On a signed
    graph, ``Q`` is that of the positive edges less that of the negative, each weighted by its share
    of the absolute weight.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    labels : labels
        Any form that `Partition` takes, or a `Partition`.
    resolution : float, default 1.0
        The factor of the expected share. Higher values favor smaller communities.

    Returns
    -------
    float
        The modularity. At resolution 1 it lies between -1 and 1.

    See Also
    --------
    conductance : A score for each community.
    leiden : A method that maximizes this.

    References
    ----------
    Newman and Girvan (2004), "Finding and evaluating community structure in networks", Physical
    Review E 69, 026113.

    Leicht and Newman (2008), "Community structure in directed networks", Physical Review Letters
    100, 118703.

    Barber (2007), "Modularity and community detection in bipartite networks", Physical Review E 76,
    066102.

    Gómez, Jensen and Arenas (2009), "Analysis of community structure in networks of correlated
    data", Physical Review E 80, 016114.

    Examples
    --------
    >>> modularity([(0, 1), (2, 3)], ["a", "a", "b", "b"])
    0.5
    """
    resolution = check_real("resolution", resolution, 0)
    graph = as_any_graph(graph, signed=True)
    codes = label_codes(labels, graph.nodes, "the graph")
    with open_backend(graph, threads=1) as backend:
        return score_modularity(graph, backend, codes, resolution)


def codelength(graph: GraphLike, labels: LabelsLike) -> float:
    """Return the two-level map equation: the bits for each step that describe a random walk.

    The code has a codebook for each community, and one more for moves between them. It is short
    where the walk lingers in the communities. On a directed graph the flow is PageRank's: with
    probability 0.15 the walk jumps to a random arc, and such jumps are not coded. A self-loop is
    one step, in an undirected graph too.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    labels : labels
        Any form that `Partition` takes, or a `Partition`.

    Returns
    -------
    float
        The code length in bits, or 0 on a graph without edges. Lower is better.

    See Also
    --------
    infomap : A method that minimizes this.
    modularity : Another score for the whole partition.

    References
    ----------
    Rosvall and Bergstrom (2008), "Maps of random walks on complex networks reveal community
    structure", PNAS 105, 1118.

    Lambiotte and Rosvall (2012), "Ranking and clustering of nodes in networks with smart
    teleportation", Physical Review E 85, 056107.

    Examples
    --------
    >>> codelength([(0, 1), (2, 3)], [0, 0, 0, 0]), codelength([(0, 1), (2, 3)], [0, 0, 1, 1])
    (2.0, 1.0)
    """
    graph = as_graph(graph)
    codes = label_codes(labels, graph.nodes, "the graph")
    flows, equation = flow_graph(csr_of(graph), graph_data_of(graph))
    return equation.codelength(LocalBackend(flows, Runner(1)), codes)


def conductance(graph: AnyGraphLike, labels: LabelsLike) -> Reals:
    """Return, for each community, the weight that leaves it over ``min(K_c, 2m - K_c)``.

    Lower is better, and a community that no edge leaves scores 0.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    labels : labels
        Any form that `Partition` takes, or a `Partition`.

    Returns
    -------
    numpy.ndarray
        A value between 0 and 1 for each community, in the order of the sorted labels.

    See Also
    --------
    modularity : One score for the whole partition.

    Examples
    --------
    >>> conductance([(0, 1), (1, 2), (2, 3), (4, 5)], [0, 0, 1, 1, 2, 2]).round(3)
    array([0.333, 0.333, 0.   ])
    """
    graph = as_any_graph(graph)
    codes = label_codes(labels, graph.nodes, "the graph")
    n_labels = int(codes.max(initial=-1)) + 1
    with open_backend(graph, threads=1) as backend:
        cuts = backend.cut_weights(codes, n_labels)
        volumes = np.bincount(codes, backend.degrees, n_labels)
    # Summing the others directly stays accurate where one community has nearly all the weight.
    other_volumes = volumes.sum() - volumes
    if len(volumes):
        other_volumes[volumes.argmax()] = np.delete(volumes, volumes.argmax()).sum()
    result: Reals = np.zeros_like(cuts)
    np.divide(cuts, np.minimum(volumes, other_volumes), out=result, where=cuts > 0)
    return result
