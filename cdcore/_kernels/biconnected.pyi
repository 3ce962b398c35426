from cdcore._core.csr import Csr
from cdcore._utils.types import Flags, Integers, Positions, Reals

class Decomposition:
    starts: Integers
    offsets: Integers
    neighbors: Positions
    edge_of_arc: Integers
    target_weights: Reals
    source_weights: Reals
    nodes: Positions
    lowest_nodes: Positions

class BiconnectedComponents:
    edge_of_arc: Integers
    is_removed: Flags
    def __init__(self, graph: Csr, is_source: Flags, keep_whole: bool = ...) -> None: ...
    def decompose(self, roots: Positions) -> Decomposition: ...
