from cdcore._core.csr import Csr
from cdcore._utils.runner import Team
from cdcore._utils.types import Positions

def merge_batch(graph: Csr, threshold: float, team: Team) -> Positions: ...
