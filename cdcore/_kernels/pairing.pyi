from cdcore._csr import Csr
from cdcore._types import Positions

def best_pairs(graph: Csr) -> Positions: ...
