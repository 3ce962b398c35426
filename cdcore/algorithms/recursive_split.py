"""Splitting large communities again, each as a graph of its own."""

from functools import partial
from typing import NamedTuple

import numpy as np

from cdcore._core.components import subgraph
from cdcore._core.csr import Csr
from cdcore._core.graph_data import GraphData
from cdcore._inputs.labels import LabelsLike
from cdcore._utils.types import Integers, Positions
from cdcore.algorithms.multilevel.methods import leiden
from cdcore.algorithms.multilevel.options import MAX_RESOLUTION, ObjectiveName
from cdcore.graph import Graph, csr_of, kinds_of, to_internal_scale


class Split(NamedTuple):
    """The nodes that got a new community at one level, sorted by that community."""

    nodes: Integers
    communities: Integers  # numbered on from those of the level before


def split_until_small(
    graph: Graph,
    size: int,
    *,
    initial: LabelsLike | None,
    resolution: float | None,
    objective: ObjectiveName,
    iterations: int,
    seed: int,
) -> list[Split]:
    """Run Leiden, and again inside each community of ``size`` or more nodes that it can split.

    The subgraphs would lose any direction, signs or sides, so the graph must have none. A default
    resolution is that of the whole graph, at every level.
    """
    assert not kinds_of(graph)
    optimize = partial(leiden, objective=objective, iterations=iterations, seed=seed)
    top = optimize(graph, resolution=resolution, initial=initial)
    labels, resolution = top.labels, top.resolution
    assert resolution is not None
    csr, nodes = csr_of(graph), np.arange(graph.n_nodes)
    is_new = np.ones(graph.n_nodes, bool)
    levels: list[Split] = []
    while is_new.any():
        first_number = int(levels[-1].communities[-1]) + 1 if levels else 0
        levels.append(_sort_by_community(nodes[is_new], labels[is_new], first_number))

        # One run splits all the large communities, on the disjoint union of their subgraphs.
        is_large = is_new & (np.bincount(labels)[labels] >= size)
        csr = subgraph(csr, csr.singletons()[is_large], labels)
        nodes, parents = nodes[is_large], labels[is_large]
        if objective == "cpm":
            union = GraphData(csr.offsets, csr.neighbors, csr.weights, csr.loops)
            union_resolution = min(to_internal_scale(graph, resolution), MAX_RESOLUTION)
        else:
            union, n_parents = _equalize_volumes(csr, parents)
            union_resolution = resolution * n_parents
        labels = optimize(Graph(union), resolution=union_resolution).labels
        is_new = np.bincount(labels)[labels] < np.bincount(parents)[parents]
    return levels


def _sort_by_community(nodes: Integers, labels: Positions, first_number: int) -> Split:
    """Sort nodes by label, and number the labels consecutively."""
    keys = np.sort(labels.astype(np.int64) << 32 | nodes)  # quicker than a stable argsort
    sorted_labels, sorted_nodes = keys >> 32, keys & 0xFFFFFFFF
    starts_community = np.diff(sorted_labels, prepend=sorted_labels[0]) > 0
    return Split(sorted_nodes, first_number + starts_community.cumsum())


def _equalize_volumes(graph: Csr, parts: Positions) -> tuple[GraphData, int]:
    """Scale each disjoint part to a volume of 1, and count the parts that have edges.

    With the resolution multiplied by that count, each part's null model is the one it has alone.
    """
    volumes = np.bincount(parts, graph.degrees)
    factors = 1 / np.where(volumes > 0, volumes, 1)[parts]
    weights = np.repeat(factors, np.diff(graph.offsets))
    if graph.weights is not None:
        weights *= graph.weights
    loops = None if graph.loops is None else graph.loops * factors
    scaled = GraphData(graph.offsets, graph.neighbors, weights, loops)
    return scaled, int(np.count_nonzero(volumes))
