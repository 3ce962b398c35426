"""The steps that read a graph's edges, wherever those are.

The drivers of label propagation, DLPA, Louvain and Leiden hold only arrays with an entry for each
node, and leave the edges to a `Backend`. `LocalBackend` has them in memory and uses threads.
`cdcore.distributed` has them in shards on a cluster. Both give the same labels.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self

import numpy as np

from cdcore._core.csr import Csr, NodeArrays
from cdcore._kernels.sweep import Mover
from cdcore._utils.runner import Runner, Team
from cdcore._utils.types import Flags, Marks, Positions, Reals

type MoverFactory = Callable[[Csr, Positions], Mover]
"""Makes a mover from a graph and its labels. It can be pickled."""

type Refiner = Callable[[Csr, Positions, int, Positions, Team], Positions]
"""Refines a graph's labels, given their number and the order of the nodes. It can be pickled."""

type SweepResult = tuple[int, int]
"""The number of moves in a sweep, and their gain in the objective in units of `GAIN_UNIT`."""


class Sweeper(ABC):
    """The labels of one local moving phase, and the means to run a sweep on them.

    A sweep visits the ``active`` nodes, and clears their flags. With ``activate``, it flags the
    nodes that its moves affect. ``number`` counts the sweeps, and seeds their ties.
    """

    @property
    @abstractmethod
    def labels(self) -> Positions:
        """The labels after the last sweep."""

    @abstractmethod
    def sweep_in_place(
        self, bounds: Positions, number: int, active: Marks, activate: bool
    ) -> SweepResult:
        """Sweep the blocks between the ``bounds`` one after another."""

    @abstractmethod
    def sweep_in_sub_rounds(
        self, sub_rounds: Positions, number: int, active: Marks, activate: bool
    ) -> SweepResult:
        """Sweep the (start, stop) blocks of each sub-round at once."""


class Backend(NodeArrays, ABC):
    """A graph, and the `Runner` of the call that works on it.

    Labels lie between 0 and the number of nodes. The call's first backend is a context manager,
    which ends the call's threads and tasks.
    """

    __slots__ = ("runner",)

    def __init__(self, graph: NodeArrays, runner: Runner) -> None:
        self.n_nodes, self.volume, self.runner = graph.n_nodes, graph.volume, runner
        self.offsets, self.loops, self.degrees = graph.offsets, graph.loops, graph.degrees

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self.runner.__exit__(kind)

    @property
    def team(self) -> Team:
        """The threads of this process that a pass over the graph pays for."""
        return self.runner.team(self.work)

    # The phases of Louvain and Leiden.

    @abstractmethod
    def sweeper(self, make_mover: MoverFactory, labels: Positions) -> Sweeper:
        """Prepare sweeps that start from some labels."""

    @abstractmethod
    def refine(
        self, refiner: Refiner, labels: Positions, n_labels: int, order: Positions
    ) -> Positions:
        """Return each node's refined community. Nodes are visited in the given order."""

    @abstractmethod
    def aggregate(self, labels: Positions, n_labels: int) -> Self:
        """Return the graph with a node for each label, whose self-loop is the weight inside."""

    # The edges between labels.

    @abstractmethod
    def cut_weights(self, labels: Positions, n_labels: int) -> Reals:
        """Return the weight of the edges that leave each label."""

    @abstractmethod
    def total_cut(self, labels: Positions) -> float:
        """Return the sum of the `cut_weights`, in which each edge counts twice."""

    @abstractmethod
    def cut_within_groups(self, labels: Positions, parents: list[Positions]) -> Reals:
        """Return, for each level of a hierarchy, the part of `total_cut` inside its groups."""

    @abstractmethod
    def boundary(self, labels: Positions, candidates: Marks | None = None) -> Marks:
        """Flag the nodes, or only the ``candidates``, that have a neighbor with another label."""

    @abstractmethod
    def split_into_components(self, labels: Positions) -> tuple[Positions, float]:
        """Label each connected component of a label by its first node.

        Also return the `total_cut`, which takes the same pass over the edges.
        """

    def connected_components(self) -> Positions:
        """Label each node by the first node of its component."""
        return self.split_into_components(np.zeros(self.n_nodes, np.int32))[0]

    # Graphs that are derived from this one.

    @abstractmethod
    def with_density_weights(self) -> Self:
        """Return the same edges with their neighborhood densities as weights."""

    @abstractmethod
    def without_loops(self) -> Self:
        """Return the same edges, less the self-loops."""

    @abstractmethod
    def keep_nodes(self, kept: Flags) -> Self:
        """Return the graph of the flagged nodes, renumbered. The others must have no neighbors."""

    # Moving a computation to the edges. The calls can be pickled.

    @abstractmethod
    def run_locally[Result](self, call: Callable[[Csr, Runner], Result]) -> Result:
        """Make a call that needs all the edges in one process."""

    @abstractmethod
    def delegate[Result](self, call: Callable[[Backend], Result]) -> Result:
        """Make a call that works on any backend, in whichever process it takes fewest messages."""
