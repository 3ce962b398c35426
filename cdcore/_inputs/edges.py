"""Edge records: numbering their ends, and merging them into a graph."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._inputs.checks import (
    check_node_count,
    check_weights,
    name_edge,
)
from cdcore._inputs.names import MissingNameError, as_names, check_unmasked, locate, sort_names
from cdcore._inputs.rules import Rules
from cdcore._inputs.sides import has_side, name_by_side, sides_in_names
from cdcore._inputs.spelling import check_types
from cdcore._utils.types import Names, Positions, Reals, Sides


class Records(NamedTuple):
    """Checked edge records, whose ends are positions among the ``names``."""

    names: Names
    source: Positions
    target: Positions
    weights: Reals | None
    sides: Sides | None = None
    isolated: Positions | None = None  # the sources of rows without a target

    def with_weights(self, weights: Any, signed: bool) -> Self:
        """Check a weight for each record, and return the records with those."""
        if weights is None:
            return self
        checked = check_weights(
            weights, lambda i: name_edge(self.names, self.source[i], self.target[i]), signed
        )
        return self._replace(weights=checked)

    def build(self, rules: Rules) -> GraphData:
        """Build the graph."""
        if rules.bipartite and self.sides is None:
            return self.split_sides().build(rules)
        data = rules.build(len(self.names), self.source, self.target, self.weights, self.names)
        return data if self.sides is None else data._replace(sides=self.sides)

    def split_sides(self) -> Records:
        """Make the sources and any ``isolated`` nodes one side, and the targets the other."""
        is_source, is_target = np.zeros((2, len(self.names)), bool)
        is_source[self.source] = is_target[self.target] = True
        if self.isolated is not None:
            is_source[self.isolated] = True
        ids = self.names[is_source], self.names[is_target]
        for each in ids:
            _check_one_type(each)
        source = (is_source.cumsum(dtype=np.int32) - np.int32(1))[self.source]
        target = (is_target.cumsum(dtype=np.int32) - np.int32(1))[self.target]
        return between_sides(ids, source, target)._replace(weights=self.weights)


def between_sides(ids: tuple[Names, Names], source: Positions, target: Positions) -> Records:
    """Return records without weights, given the ends as positions among their own side's ids."""
    names, sides = name_by_side(*ids)
    return Records(names, source, target + np.int32(len(ids[0])), None, sides)


def from_arrays(
    source: Iterable[Any],
    target: Iterable[Any],
    weights: Any,
    nodes: Iterable[Any] | None,
    rules: Rules,
) -> GraphData:
    """Build a graph from the names at the two ends of each edge."""
    for column in source, target, weights:
        if isinstance(column, str | bytes):
            raise TypeError(
                f"from_edges takes the values of a column, not its name {column!r}; for a table, "
                "use Graph(table, source=..., target=...)"
            )
        if isinstance(column, set | frozenset | Mapping):
            raise TypeError(
                "source, target and weights are paired by position, so each must be a list or an "
                f"array, not a {type(column).__name__}"
            )
    if nodes is None or not rules.bipartite:
        return number_records(source, target, weights, rules, nodes).build(rules)
    records = number_records(source, target, weights, rules).split_sides()
    names = as_names(nodes).copy()
    if not all(map(has_side, names.tolist())):
        raise ValueError("with bipartite=True, each of `nodes` must be (0, id) or (1, id)")
    positions = locate(records.names, names, "`nodes`")
    ends = positions[records.source], positions[records.target]
    return Records(names, *ends, records.weights, sides_in_names(names)).build(rules)


def number_records(
    source: Iterable[Any],
    target: Iterable[Any],
    weights: Any,
    rules: Rules,
    nodes: Iterable[Any] | None = None,
    *,
    isolated: Names | None = None,
    refuse_empty: bool = False,
) -> Records:
    """Check the names at the two ends of each edge, and any weights.

    ``nodes`` gives all names and their order. Otherwise they are sorted, with any ``isolated``.
    """
    ends = [as_names(source), as_names(target)]
    if hasattr(weights, "__array__"):
        check_unmasked(weights)
        weights = np.asarray(weights)
    elif weights is not None:
        weights = list(weights)
    lengths = [len(column) for column in (*ends, weights) if column is not None]
    if len(set(lengths)) > 1:
        raise ValueError(f"source, target and any weights must be equally long, not {lengths}")

    lone: list[Positions] = []
    if nodes is None:
        for column in ends:
            _check_not_rounded(column)
        more = [] if isolated is None or not len(isolated) else [isolated]
        names, (sources, targets, *lone) = sort_names(ends + more)
        if not rules.bipartite:  # whose sides are checked apart
            _check_one_type(names)
        if refuse_empty and names.dtype == object and "" in names.tolist():
            raise MissingNameError(
                "a value is missing: a node's name is empty; drop or mend its row"
            )
    else:
        if hasattr(nodes, "__len__"):
            check_node_count(len(nodes))  # type: ignore[arg-type]
        names = as_names(nodes).copy()
        sources, targets = (locate(column, names, "`nodes`") for column in ends)
    return Records(names, sources, targets, None, None, *lone).with_weights(weights, rules.signed)


def _check_one_type(names: Names) -> None:
    """Refuse one name in two types, among names that are sorted by type."""
    if names.dtype == object and len(names) and type(names[0]) is not type(names[-1]):
        check_types(names.tolist())


def _check_not_rounded(column: Names) -> None:
    """Refuse floats too large to hold every integer: distinct ids may have become one."""
    if column.dtype.kind != "f":
        return
    is_rounded = np.abs(column) >= 2.0 ** (np.finfo(column.dtype).nmant + 1)
    if is_rounded.any():
        raise ValueError(
            f"the node {column[is_rounded.argmax()]} is too large for {column.dtype}, which "
            "rounds such ids; load that column as integers or as text"
        )
