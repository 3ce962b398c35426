from cdcore._core.upper_triangle import TriangleRows
from cdcore._utils.types import Integers, Positions, Reals

def is_sorted(source: Positions, target: Positions) -> bool: ...
def counts_to_cursors(counts: Integers) -> Integers: ...
def count_records(source: Positions, target: Positions, by_low: bool, counts: Integers) -> None: ...
def scatter_records(
    source: Positions,
    target: Positions,
    weights: Reals | None,
    by_low: bool,
    cursors: Integers,
    triangle: TriangleRows,
) -> None: ...
def count_columns(triangle: TriangleRows, start: int, stop: int, counts: Integers) -> None: ...
def transpose(
    triangle: TriangleRows, result: TriangleRows, start: int, stop: int, cursors: Integers
) -> None: ...
def count_pairs(
    triangle: TriangleRows, first: int, last: int, counts: Integers
) -> tuple[int, int, int]: ...
def fill_arcs(
    triangle: TriangleRows,
    first: int,
    last: int,
    cursors: Integers,
    neighbors: Positions,
    weights: Reals | None,
    one_way: bool,
    out_weights: Reals | None,
) -> None: ...
def reverse_values(offsets: Integers, neighbors: Positions, values: Reals) -> Reals: ...
