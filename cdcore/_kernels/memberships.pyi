from typing import Any

from cdcore._types import Integers

class HierarchicalCluster:
    node: Any
    cluster: int
    level: int
    parent_cluster: int | None
    is_final_cluster: bool
    def __init__(
        self,
        node: Any,
        cluster: int,
        level: int,
        parent_cluster: int | None,
        is_final_cluster: bool,
    ) -> None: ...

def list_memberships(
    names: list[Any], levels: list[tuple[Integers, Integers]]
) -> list[HierarchicalCluster]: ...
