from cdcore._types import Integers, Positions, Reals

class Triangle:
    n_pairs: int
    n_records: int
    n_two_way: int
    n_balanced: int
    def __init__(
        self, n_nodes: int, source: Positions, target: Positions, weights: Reals | None
    ) -> None: ...
    def mirror(
        self, keep_weights: bool, one_way: bool
    ) -> tuple[Integers, Positions, Reals | None]: ...
