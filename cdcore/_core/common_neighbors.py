"""Structural similarity and neighborhood density of each arc, from sums over common neighbors."""

import numpy as np

from cdcore._core.csr import Csr
from cdcore._kernels.common_neighbors import find_densities, find_similarities
from cdcore._kernels.subgraph import weighted_degrees
from cdcore._utils.runner import Runner, Team
from cdcore._utils.types import Reals

MIN_DENSE_NODES = 400  # below this, matrix products do not pay for importing BLAS
WORK_PER_ARC = 4  # at the least, in arcs of a plain pass


def arc_similarities(graph: Csr, runner: Runner) -> Reals:
    """Return the structural similarity of each arc."""
    if _is_dense(graph):
        from cdcore._core.dense_common_neighbors import DenseCommonNeighbors  # imports BLAS

        return DenseCommonNeighbors(graph, runner).find_similarities()
    runner.report("similarity", 0, 1)
    return find_similarities(graph, team_for(graph, runner))[0]


def arc_densities(graph: Csr, runner: Runner) -> Reals:
    """Return the neighborhood density that each arc would have at weight 1."""
    if _is_dense(graph):
        from cdcore._core.dense_common_neighbors import DenseCommonNeighbors  # imports BLAS

        products = DenseCommonNeighbors(graph, runner)
        products.find_similarities()
        return products.find_densities()
    runner.report("similarity", 0, 1)
    similarities, reverse_arcs = find_similarities(graph, team_for(graph, runner))
    runner.report("density", 0, 1)
    return find_densities(graph, similarities, reverse_arcs, team_for(graph, runner))


def with_similarity_weights(graph: Csr, runner: Runner) -> Csr:
    """Return the graph with structural similarities as its weights."""
    loops = None if graph.loops is None else np.sign(graph.loops)
    return graph.with_weights(arc_similarities(graph, runner), loops)


def with_density_weights(graph: Csr, runner: Runner) -> Csr:
    """Return the graph with neighborhood densities as its weights."""
    densities = arc_densities(graph, runner)
    if graph.weights is not None:
        densities *= graph.weights
    degrees = weighted_degrees(graph.offsets, densities, runner.team(graph.work))
    return Csr(graph.offsets, graph.neighbors, densities, None, degrees, is_sorted=graph.is_sorted)


def team_for(graph: Csr, runner: Runner) -> Team:
    """Return the threads for a pass over all common neighbors."""
    return runner.team(WORK_PER_ARC * graph.n_arcs)


def _is_dense(graph: Csr) -> bool:
    """Tell whether matrix products are quicker. They break even near a mean degree of n/3 + 100."""
    n_nodes = graph.n_nodes
    return n_nodes >= MIN_DENSE_NODES and graph.n_arcs >= n_nodes * (n_nodes / 3 + 100)
