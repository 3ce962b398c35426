import numpy as np
from numpy.typing import NDArray

from cdcore._csr import Csr
from cdcore._types import Integers, Positions, Reals

def number_by_first_node(labels: Positions) -> tuple[Positions, int]: ...
def number_by_size(labels: Positions) -> tuple[Positions, Integers]: ...
def find_pieces(
    graph: Csr,
    labels: Positions,
    doubtful: NDArray[np.uint8],
    low: int,
    high: int,
    pieces: Positions,
) -> None: ...
def label_weights(graph: Csr, labels: Positions, n_labels: int) -> Reals: ...
def labels_after(merges: Positions, n_nodes: int) -> Positions: ...
