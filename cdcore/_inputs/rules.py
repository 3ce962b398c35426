"""The options that say what kind of graph an input is, and how its edges are merged."""

from typing import NamedTuple, Self

import numpy as np

from cdcore._core.building import Repeats, build_graph_data
from cdcore._core.graph_data import GraphData
from cdcore._utils.types import Names, Positions, Reals


class Rules(NamedTuple):
    """Four options of `Graph`. None leaves a matter to what the input declares."""

    repeats: Repeats = "auto"
    directed: bool | None = None
    signed: bool = False
    bipartite: bool | None = None

    def checked(self) -> Self:
        """Refuse an unknown value of an option."""
        if self.repeats not in ("auto", "sum"):
            raise ValueError(f"repeats must be 'auto' or 'sum', not {self.repeats!r}")
        if self[1:] == (None, False, None):
            return self
        flags = {}
        for name, value in zip(self._fields[1:], self[1:], strict=True):
            if value is not None and not isinstance(value, bool | np.bool_):
                raise TypeError(f"{name} must be True or False, not {value!r}")
            flags[name] = None if value is None else bool(value)
        return self._replace(**flags)  # type: ignore[arg-type]

    def declaring(self, *, directed: bool) -> Self:
        """Return the rules for an input that says whether it is directed."""
        return self._replace(directed=directed) if self.directed is None else self

    def build(
        self,
        n_nodes: int,
        source: Positions,
        target: Positions,
        weights: Reals | None,
        nodes: Names | None,
    ) -> GraphData:
        """Build the graph of checked edge records."""
        directed = bool(self.directed)
        return build_graph_data(
            n_nodes,
            source,
            target,
            weights,
            self.repeats,
            nodes,
            directed=directed,
            signed=self.signed,
        )
