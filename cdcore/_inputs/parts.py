"""A graph as pickles of format version 1 hold it. They name this class by its path."""

import ast
import re
from collections.abc import Mapping
from typing import NamedTuple

from cdcore._core.graph_data import GraphData
from cdcore._core.validation import check_graph_data
from cdcore._utils.types import Integers, Names, Positions, Reals
from cdcore.graph_info import GraphInfo

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
ORIGIN = (  # not compiled, which would slow every start
    rf"(?P<format>.*?)(, the matrix (?P<variable>{QUOTED}))?"
    rf"(, edges from (?P<source>{QUOTED}) and (?P<target>{QUOTED}))?"
    rf"(, weights from (?P<weight>{QUOTED}))?"
)


class Parts(NamedTuple):
    """The fields of `GraphData` and `GraphInfo` in one tuple. ``origin`` is a sentence."""

    offsets: Integers
    neighbors: Positions
    weights: Reals | None
    loops: Reals | None
    nodes: Names | None
    attributes: Mapping[str, Names]
    symmetrized: bool
    mirrored: bool
    n_repeats: int
    ignored: tuple[str, ...]
    origin: str

    def migrate(self) -> GraphData:
        """Return the same graph in today's form."""
        match = re.fullmatch(ORIGIN, self.origin)
        found = match.groupdict() if match else {}
        info = GraphInfo(
            format=found.pop("format", self.origin) or None,
            ignored=self.ignored,
            n_repeats=self.n_repeats,
            mirrored=self.mirrored,
            symmetrized=self.symmetrized,
            **{field: ast.literal_eval(name) for field, name in found.items() if name},
        )
        return check_graph_data(GraphData(*self[:6], info))
