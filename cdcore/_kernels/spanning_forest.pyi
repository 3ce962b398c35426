from cdcore._utils.types import Integers, Positions

def cut_spanning_forest(
    offsets: Integers, neighbors: Positions, roots: Positions, min_size: int
) -> tuple[Positions, Positions]: ...
