"""From the options of `louvain` and `leiden` to a first level and a start."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from cdcore._core.backend import Backend
from cdcore._core.isolated import NodeSubset, drop_isolated
from cdcore._core.objectives import ConstantPotts, Constraints, LinearObjective, ProductModel
from cdcore._inputs.labels import LabelsLike, select_nodes, start_codes
from cdcore._inputs.names import NameIndex, sort_names
from cdcore._modularity import modularity_for
from cdcore._utils.options import check_integer, check_k, check_real
from cdcore._utils.types import Flags, Names, Positions
from cdcore.algorithms.multilevel.level import Level
from cdcore.graph import BaseGraph, to_directed_scale, to_internal_scale

type ObjectiveName = Literal["modularity", "cpm"]

MAX_RESOLUTION = 1e100  # on the internal scale


class Problem(NamedTuple):
    """What is to be optimized, and how the result is reported.

    ``level`` has the ``subset`` of the graph's nodes, and ``start`` is connected. ``whole`` has all
    nodes, and modularity at resolution 1. ``resolution`` is in the caller's units, and
    ``quality_unit`` converts the level's quality to those.
    """

    level: Level[Backend]
    subset: NodeSubset
    start: Positions | None
    whole: tuple[Backend, LinearObjective]
    resolution: float | None
    quality_unit: float = 1.0
    start_cut: float | None = None  # the start's `total_cut`, if it is known


def make_problem(
    graph: BaseGraph,
    backend: Backend,
    objective: ObjectiveName,
    resolution: float | None,
    initial: LabelsLike | None = None,
    fixed: Iterable[Any] | None = None,
    max_size: int | None = None,
    *,
    keep_isolated: bool = False,
) -> Problem:
    """Check the options, and return what is to be optimized."""
    if max_size is not None:
        max_size = min(check_integer("max_size", max_size, 1), graph.n_nodes)
    if fixed is not None and initial is None:
        raise ValueError("fixed nodes keep their starting community, so give `initial` too")
    is_fixed = None if fixed is None else _parse_fixed(graph, fixed)

    kept = np.ones(graph.n_nodes, bool) if keep_isolated else is_fixed

    whole = backend, maximized = modularity_for(graph, backend)
    quality_unit = 1.0
    if objective == "modularity":
        backend, subset = drop_isolated(backend, keep=kept)
        maximized = maximized.restrict(subset)
        if resolution is None:
            resolution = 1.0
        else:
            resolution = check_real("resolution", resolution, 0, MAX_RESOLUTION)
            maximized = maximized.with_resolution(resolution)
    elif objective == "cpm":
        # A self-loop adds the same to any partition, but would set the scale of the tolerances.
        backend, subset = drop_isolated(backend.without_loops(), keep=kept)
        maximized, resolution, quality_unit = _constant_potts(graph, backend, resolution)
    else:
        raise ValueError(f"objective must be 'modularity' or 'cpm', not {objective!r}")

    constraints = Constraints(
        None if is_fixed is None else subset.restrict(is_fixed),
        None if max_size is None else np.ones(backend.n_nodes),
        max_size,
    )
    level = Level(backend, maximized, constraints)
    start, cut = (None, None) if initial is None else _start(graph, level, subset, initial)
    return Problem(level, subset, start, whole, resolution, quality_unit, cut)


def check_sizes(graph: BaseGraph, k: int | None, min_size: int) -> tuple[int | None, int]:
    """Check a number of communities, and their least size."""
    min_size = check_integer("min_size", min_size, 1)
    if k is not None:
        k = check_k(k, graph.n_nodes)
        if k * min_size > graph.n_nodes:
            raise ValueError(
                f"k={k} communities of min_size={min_size} need more than the graph's "
                f"{graph.n_nodes:,} nodes"
            )
    return k, min_size


def _constant_potts(
    graph: BaseGraph, backend: Backend, resolution: float | None
) -> tuple[LinearObjective, float, float]:
    """Return CPM, its resolution in the caller's units, and half the volume in those."""
    to_scale = partial(to_directed_scale if graph.is_directed else to_internal_scale, graph)
    arcs_per_pair = 2 if graph.is_directed else 1  # which A + A^T adds up
    net_weight = backend.total_cut(backend.singletons()) if graph.is_signed else backend.volume
    if resolution is None:
        n_linked = int(np.count_nonzero(backend.degrees))
        density = max(net_weight, 0) / max(n_linked * (n_linked - 1), 1)
        resolution = density / arcs_per_pair / to_scale(1.0)
    else:
        resolution = check_real("resolution", resolution, 0, 1e308)
        density = min(arcs_per_pair * to_scale(resolution), MAX_RESOLUTION)

    n_nodes, half_volume = backend.n_nodes, backend.volume / 2 / to_scale(1.0)
    if not graph.is_signed:
        return ConstantPotts(np.ones(n_nodes), density), resolution, half_volume
    net_share = net_weight / (backend.volume or 1)
    signed = ProductModel(np.ones((n_nodes, 2)), density, net_share, self_pairs=n_nodes)
    return signed, resolution, half_volume


def parse_start(graph: BaseGraph, initial: LabelsLike) -> Positions:
    """Return a label for each node, and name the option in any error."""
    try:
        return start_codes(initial, graph.nodes)
    except (TypeError, ValueError) as error:
        raise type(error)(f"initial: {error}") from None


def _start(
    graph: BaseGraph, level: Level[Backend], subset: NodeSubset, initial: LabelsLike
) -> tuple[Positions, float | None]:
    """Return the initial communities, split to be connected and within the largest size.

    Also return the weight of the arcs between them, if that is known.
    """
    start = parse_start(graph, initial)
    if level.graph.n_nodes < graph.n_nodes:  # a label must be below the number of nodes
        start = sort_names([subset.restrict(start)])[1][0]
    start, cut = level.split_into_components(start)

    is_fixed, _, max_size = level.constraints
    if max_size is None:
        return start, cut
    becomes_singleton = np.bincount(start)[start] > max_size
    if is_fixed is not None:
        _check_fixed_nodes_fit(subset.restrict(graph.nodes), start, is_fixed, max_size)
        start = _label_by_fixed_node(start, is_fixed)
        becomes_singleton &= ~is_fixed
    return np.where(becomes_singleton, level.graph.singletons(), start), None


def _parse_fixed(graph: BaseGraph, fixed: Iterable[Any]) -> Flags:
    is_fixed = np.zeros(graph.n_nodes, bool)
    is_fixed[select_nodes(fixed, NameIndex(graph.nodes), "fixed")] = True
    return is_fixed


def _check_fixed_nodes_fit(nodes: Names, start: Positions, is_fixed: Flags, max_size: int) -> None:
    is_crowded = is_fixed & (np.bincount(start, is_fixed)[start] > max_size)
    if is_crowded.any():
        node = nodes.item(is_crowded.argmax())
        raise ValueError(
            f"more than max_size={max_size} fixed nodes start in the community of node {node!r}"
        )


def _label_by_fixed_node(labels: Positions, is_fixed: Flags) -> Positions:
    """Label each community by one of its fixed nodes, if it has any."""
    new_labels = np.arange(len(labels), dtype=np.int32)
    new_labels[labels[is_fixed]] = np.flatnonzero(is_fixed)
    return new_labels[labels]
