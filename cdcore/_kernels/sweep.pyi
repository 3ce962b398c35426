import numpy as np
from numpy.typing import NDArray

from cdcore._core.csr import Csr
from cdcore._core.objectives import Constraints, Objective
from cdcore._utils.runner import Team
from cdcore._utils.types import Marks, Positions, Reals

GAIN_UNIT: float
MOVE: np.dtype[np.void]

class Mover:
    graph: Csr
    labels: Positions
    has_objective: bool
    def __init__(
        self,
        graph: Csr,
        labels: Positions,
        order: Positions,
        seed: int | None,
        objective: Objective | None = ...,
        constraints: Constraints | None = ...,
        may_leave: bool = ...,
        temperature: float = ...,
        preferences: Reals | None = ...,
        attenuation: float = ...,
    ) -> None: ...
    def set_graph(self, graph: Csr, start: int, stop: int) -> None: ...
    def sweep_in_place(
        self, bounds: Positions, number: int, active: Marks, activate: bool
    ) -> tuple[int, int]: ...
    def sweep_in_sub_rounds(
        self,
        sub_rounds: Positions,
        number: int,
        active: Marks,
        activate: bool,
        team: Team,
        n_tasks: int,
        is_shared: bool,
    ) -> tuple[int, int]: ...
    def propose(
        self, blocks: Positions, number: int, active: Marks, activated: Marks | None
    ) -> tuple[NDArray[np.void], int]: ...
    def apply(self, moves: NDArray[np.void]) -> None: ...
