from cdcore._csr import Csr
from cdcore._spectra.matrix import RankOne
from cdcore._types import Positions, Reals

class Factors:
    def __init__(self, graph: Csr, order: Positions, slack: Reals, key: int) -> None: ...
    def solve(
        self, source: Reals, target: Reals, roots: Reals, term: RankOne, spare: object
    ) -> None: ...
