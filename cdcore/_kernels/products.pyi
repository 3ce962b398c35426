from cdcore._spectra.matrix import Matrix
from cdcore._types import Reals

PANEL_WIDTH: int

class Multiplier:
    spare: object
    def __init__(self, matrix: Matrix) -> None: ...
    def apply(self, source: Reals, target: Reals, factors: Reals, probe: Reals | None) -> None: ...
