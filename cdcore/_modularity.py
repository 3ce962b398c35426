"""The modularity that suits each kind of graph: plain, directed, bipartite or signed."""

import numpy as np

from cdcore._core.backend import Backend
from cdcore._core.objectives import DirectedModularity, LinearObjective, Modularity, ProductModel
from cdcore._utils.types import Positions, Reals
from cdcore.graph import BaseGraph, directed_backend, signed_degrees


def modularity_for(
    graph: BaseGraph, backend: Backend, resolution: float = 1.0
) -> tuple[Backend, LinearObjective]:
    """Return the edges that modularity counts, and the objective. ``backend`` is the graph's."""
    backend, degrees = null_model_degrees(graph, backend)
    if graph.is_signed:
        columns = np.hstack((degrees, null_model_factors(graph, degrees)))
        return backend, ProductModel(columns, resolution, net_share(graph))
    if degrees.ndim == 2:
        return backend, DirectedModularity(degrees, resolution)
    return backend, Modularity(degrees, resolution)


def score_modularity(
    graph: BaseGraph, backend: Backend, labels: Positions, resolution: float = 1.0
) -> float:
    """Return the modularity of labels that lie between 0 and the number of nodes."""
    counted, objective = modularity_for(graph, backend, resolution)
    return objective.quality(counted, labels)


def null_model_degrees(graph: BaseGraph, backend: Backend) -> tuple[Backend, Reals]:
    """Return the edges that modularity counts, and the degrees that its null model keeps.

    With direction there are two columns, out and in. With sides, every edge leads from side 0 to
    side 1. With signs, the columns for the positive edges precede those for the negative.
    """
    degrees = backend.degrees
    if graph.is_directed:
        backend, degrees = directed_backend(graph, backend)
    if graph.is_signed:
        degrees = signed_degrees(graph)
    if graph.sides is not None and not graph.is_directed:
        by_sign = degrees.T if graph.is_signed else [degrees]
        degrees = np.column_stack([x * (graph.sides == side) for x in by_sign for side in (0, 1)])
    return backend, degrees


def null_model_factors(graph: BaseGraph, degrees: Reals) -> Reals:
    """Return the columns y for which ``degrees[u] @ y[v]`` is the expected weight between two."""
    n_signs = 2 if graph.is_signed else 1
    by_sign = degrees.reshape(graph.n_nodes, n_signs, -1)
    totals = by_sign.sum(axis=0)
    shares = by_sign / np.where(totals > 0, totals, 1)
    signs = np.array([1.0, -1.0])[:n_signs, None]
    factors: Reals = shares[:, :, ::-1] * signs  # an out-degree meets an in-degree
    return factors.reshape(graph.n_nodes, -1)


def net_share(graph: BaseGraph) -> float:
    """Return the positive weight less the negative, as a share of their sum."""
    if not graph.is_signed:
        return 1.0
    positive, negative = (float(each.sum()) for each in np.hsplit(signed_degrees(graph), 2))
    return (positive - negative) / (positive + negative)
