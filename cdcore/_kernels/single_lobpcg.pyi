from cdcore._utils.runner import Team
from cdcore._utils.types import Reals
from cdcore.algorithms.spectral.matrices import GraphMatrix

def lowest_eigenpair(
    matrix: GraphMatrix,
    tolerance: float,
    max_iterations: int,
    team: Team,
    start: Reals | None = ...,
) -> tuple[float, Reals, bool]: ...
