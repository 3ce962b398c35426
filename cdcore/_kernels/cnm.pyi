from cdcore._core.csr import Csr
from cdcore._utils.runner import Team
from cdcore._utils.types import Positions

class ClausetNewmanMoore:
    merges: Positions
    n_merges: int
    def __init__(
        self,
        graph: Csr,
        team: Team,
        resolution: float,
        threshold: float = ...,
        min_hub_entries: int | None = ...,
        min_hub_ratio: int = ...,
    ) -> None: ...
    def advance(self, n_steps: int, positive_only: bool) -> bool: ...
