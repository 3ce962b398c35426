from cdcore._kernels.biconnected import Decomposition
from cdcore._utils.types import Integers, Reals
from cdcore.algorithms.brandes import DirectedComponents

SOURCES_PER_BATCH: int

class BrandesWorkspace:
    def __init__(
        self, n_nodes: int, n_arcs: int, tolerance: float | None, is_directed: bool
    ) -> None: ...
    def betweenness(
        self,
        decomposition: Decomposition | DirectedComponents,
        sources: Integers,
        lengths: Reals | None,
    ) -> tuple[int, Reals]: ...
    def affected_sources(self, decomposition: Decomposition, arc: int) -> Integers | None: ...

def remove_edge(decomposition: Decomposition, arc: int) -> None: ...
