from cdcore._inputs.triangle import Rows
from cdcore._types import Integers, Positions, Reals

def is_in_order(source: Positions, target: Positions) -> bool: ...
def lay_out(counts: Integers) -> Integers: ...
def count_records(source: Positions, target: Positions, by_low: bool, counts: Integers) -> None: ...
def place_records(
    source: Positions,
    target: Positions,
    weights: Reals | None,
    by_low: bool,
    places: Integers,
    triangle: Rows,
) -> None: ...
def count_columns(triangle: Rows, start: int, stop: int, counts: Integers) -> None: ...
def transpose(triangle: Rows, start: int, stop: int, places: Integers, result: Rows) -> None: ...
def count_pairs(
    triangle: Rows, first: int, last: int, counts: Integers
) -> tuple[int, int, int]: ...
def mirror(
    triangle: Rows,
    first: int,
    last: int,
    places: Integers,
    neighbors: Positions,
    weights: Reals | None,
    one_way: bool,
) -> None: ...
