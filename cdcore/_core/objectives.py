"""The quality functions that local moving, refinement and aggregation optimize.

Each class here, in `likelihood` or in `map_equation` has a header in ``src/objectives/``, which
scores one move.
"""

from abc import ABC, abstractmethod
from functools import partial
from typing import ClassVar, NamedTuple, Self

import numpy as np

from cdcore._core.backend import Backend, MoverFactory, Refiner
from cdcore._core.csr import Csr, NodeArrays
from cdcore._core.isolated import NodeSubset
from cdcore._core.local_backend import LocalBackend
from cdcore._kernels.aggregate import sum_by_label, sum_of_squares_by_label
from cdcore._kernels.refine import refine
from cdcore._kernels.sweep import Mover
from cdcore._utils.runner import Runner
from cdcore._utils.types import Flags, Positions, Reals


class Constraints(NamedTuple):
    """The nodes that may not move, and the largest sum of ``node_sizes`` in a community."""

    is_fixed: Flags | None = None
    node_sizes: Reals | None = None
    max_size: int | None = None

    def aggregate(self, labels: Positions, n_labels: int) -> Constraints:
        """Return the same constraints on the graph with a node for each label."""
        if self.is_fixed is None and self.node_sizes is None:
            return self
        is_fixed, sizes, max_size = self
        if is_fixed is not None:
            is_fixed = np.bincount(labels, is_fixed, n_labels) > 0
        if sizes is not None:
            sizes = sum_by_label(sizes, labels, n_labels)
        return Constraints(is_fixed, sizes, max_size)


class Objective(ABC):
    """A quality function on one graph. It is immutable, and holds no edges.

    ``node_weights`` has shape (n,) or (n, r). The objective sees a community through the sum of its
    nodes' rows, so it is the same on an aggregate graph. Any edge weights in it must be on the
    internal scale, as the ``degrees`` are; see `cdcore.graph.to_internal_scale`.
    """

    __slots__ = ("_node_weights", "_resolution")

    community_struct: ClassVar[str]
    """The name of the struct in the objective's header."""

    def __init__(self, node_weights: Reals, resolution: float = 1.0) -> None:
        self._node_weights = np.ascontiguousarray(node_weights, np.float64)
        self._resolution = resolution

    @property
    def node_weights(self) -> Reals:
        """A row for each node."""
        return self._node_weights

    @property
    def resolution(self) -> float:
        """The factor of the null model."""
        return self._resolution

    @property
    def parameters(self) -> Reals | None:
        """Any further numbers that the objective's header reads."""
        return None

    @property
    def is_signed(self) -> bool:
        """Whether the graph has negative edges."""
        return False

    @abstractmethod
    def quality(self, graph: Backend, labels: Positions, total_cut: float | None = None) -> float:
        """Return the objective's value as a share of the weight, or 0 on a graph without any."""

    def mover(
        self,
        order: Positions,
        seed: int | None,
        constraints: Constraints | None = None,
        *,
        may_leave: bool = False,
        temperature: float = 0,
    ) -> MoverFactory:
        """Return the rule for local moving. With ``may_leave``, a node can start a community."""
        return partial(
            Mover,
            order=order,
            seed=seed,
            objective=self,
            constraints=constraints,
            may_leave=may_leave,
            temperature=temperature,
        )

    def refiner(self, seed: int) -> Refiner:
        """Return the rule for Leiden's refinement."""
        return partial(refine, objective=self, seed=seed)

    @abstractmethod
    def aggregate(self, labels: Positions, coarse: NodeArrays) -> Self:
        """Return the same objective on ``coarse``, the graph with a node for each label."""


class NonlinearObjective(Objective):
    """An objective that also sees the weight inside a community, which is the first node weight."""

    __slots__ = ("_parameters",)

    def __init__(self, node_weights: Reals, parameters: Reals | None = None) -> None:
        super().__init__(node_weights)
        self._parameters = parameters

    @property
    def parameters(self) -> Reals | None:
        return self._parameters

    def aggregate(self, labels: Positions, coarse: NodeArrays) -> Self:
        node_weights = sum_by_label(self._node_weights, labels, coarse.n_nodes)
        node_weights[:, 0] = coarse.loops
        return type(self)(node_weights, self._parameters)


class LinearObjective(Objective):
    """The share of the weight inside communities, less the resolution times the expected share."""

    __slots__ = ()

    @property
    def net_share(self) -> float:
        """The positive weight less the negative, as a share of their sum."""
        return 1.0

    @abstractmethod
    def expected_share(self, labels: Positions, volume: float) -> float:
        """Return the share of the weight that the null model expects inside the communities."""

    def quality(self, graph: Backend, labels: Positions, total_cut: float | None = None) -> float:
        if total_cut is None:
            total_cut = graph.total_cut(labels)
        return self.quality_from_cut(labels, total_cut, graph.volume)

    def quality_from_cut(self, labels: Positions, total_cut: float, volume: float) -> float:
        """Return `quality`, given the weight of the arcs between the communities."""
        if not volume:
            return 0.0
        inside = self.net_share - total_cut / volume
        return inside - self._resolution * self.expected_share(labels, volume)

    def aggregate(self, labels: Positions, coarse: NodeArrays) -> Self:
        return self._with(
            sum_by_label(self._node_weights, labels, coarse.n_nodes), self._resolution
        )

    def restrict(self, subset: NodeSubset) -> Self:
        """Return the objective on some of the nodes."""
        if subset.flags is None:
            return self
        return self._with(subset.restrict(self._node_weights), self._resolution)

    def with_resolution(self, resolution: float) -> Self:
        """Return the objective at another resolution."""
        return self._with(self._node_weights, resolution)

    def _with(self, node_weights: Reals, resolution: float) -> Self:
        return type(self)(node_weights, resolution)


class Modularity(LinearObjective):
    """The null model is the configuration model. The node weights are the degrees."""

    __slots__ = ()

    community_struct = "ModularityCommunity"

    def expected_share(self, labels: Positions, volume: float) -> float:
        return sum_of_squares_by_label(self._node_weights, labels, volume)

    def aggregate(self, labels: Positions, coarse: NodeArrays) -> Self:
        return type(self)(coarse.degrees, self._resolution)  # the graph has summed them already


class ConstantPotts(LinearObjective):
    """CPM: the null model expects weight 1 on each pair. The node weights count original nodes."""

    __slots__ = ()

    community_struct = "CpmCommunity"

    def expected_share(self, labels: Positions, volume: float) -> float:
        sizes = self._node_weights
        return (sum_of_squares_by_label(sizes, labels, 1.0) - float(sizes.sum())) / volume


class DirectedModularity(LinearObjective):
    """Modularity of arcs, on the graph A + Aᵀ. The node weights are the out- and in-degrees."""

    __slots__ = ()

    community_struct = "DirectedCommunity"

    def expected_share(self, labels: Positions, volume: float) -> float:
        out_shares, in_shares = _community_sums(self._node_weights, labels).T / (volume / 2)
        return float((out_shares * in_shares).sum())


class ProductModel(LinearObjective):
    """A null model that expects the weight x · y between two nodes, where edges may be negative.

    The node weights are the columns of x and then those of y. The product must be symmetric.
    ``net_share`` is below 1 only if there are negative edges. ``self_pairs`` is the part of the
    products that is not to count, as that of each original node with itself.
    """

    __slots__ = ("_net_share", "_self_pairs")

    community_struct = "ProductCommunity"

    def __init__(
        self, node_weights: Reals, resolution: float, net_share: float, self_pairs: float = 0.0
    ) -> None:
        super().__init__(node_weights, resolution)
        self._net_share, self._self_pairs = net_share, self_pairs

    @property
    def net_share(self) -> float:
        return self._net_share

    @property
    def is_signed(self) -> bool:
        return self._net_share < 1

    def expected_share(self, labels: Positions, volume: float) -> float:
        weights, factors = np.hsplit(_community_sums(self._node_weights, labels), 2)
        return (float((weights * factors).sum()) - self._self_pairs) / volume

    def _with(self, node_weights: Reals, resolution: float) -> Self:
        return type(self)(node_weights, resolution, self._net_share, self._self_pairs)


def modularity_of(graph: Csr, labels: Positions, resolution: float = 1.0) -> float:
    """Score labels that lie between 0 and the number of nodes, on the calling thread."""
    return Modularity(graph.degrees, resolution).quality(LocalBackend(graph, Runner(1)), labels)


def _community_sums(node_weights: Reals, labels: Positions) -> Reals:
    return sum_by_label(node_weights, labels, int(labels.max(initial=0)) + 1)
