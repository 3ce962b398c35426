"""What the caller says about a file, and the limits on what a file may say about itself."""

from typing import NamedTuple

from cdcore._inputs.rules import Rules
from cdcore._inputs.tables.choice import ColumnKey, Selection
from cdcore.io._text.layout import Layout

MAX_DEPTH = 100  # of nested lists, elements or structs
SPARE_NODES = 10_000_000
NODES_PER_ENTRY = 10


class Options(NamedTuple):
    """The options of `read`."""

    weight: str | None
    rules: Rules
    encoding: str
    layout: Layout
    source: ColumnKey | None
    target: ColumnKey | None
    variable: str | None

    @property
    def selection(self) -> Selection:
        """The columns that the caller names."""
        return Selection(self.source, self.target, self.weight)


def check_declared(n_nodes: int, n_entries: int) -> None:
    """Refuse a number of nodes that is out of all proportion to what a file holds."""
    limit = SPARE_NODES + NODES_PER_ENTRY * n_entries
    if n_nodes > limit:
        raise ValueError(
            f"it declares {n_nodes:,} nodes, but the limit is {limit:,} for a file of its size"
        )
