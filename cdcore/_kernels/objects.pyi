from typing import Any

from cdcore._types import Flags, Integers, Names, Positions

def number_names(names: list[Any], numbers: dict[Any, int]) -> Positions: ...
def mark_integers(names: Names, present: Flags) -> None: ...
def number_integers(names: Integers) -> tuple[Integers, Positions]: ...
def adjacency_edges(
    rows: list[Any],
    positions: dict[Any, int] | None,
    weight: object,
    directed: bool,
    multigraph: bool,
) -> tuple[Positions, Positions, list[Any] | None]: ...
