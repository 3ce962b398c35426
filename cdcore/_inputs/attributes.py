"""Node attributes, stored in memory that is proportional to the number of values."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from cdcore._inputs.names import as_names
from cdcore._utils.types import Names, Positions, frozen

# The values by node position, and the value of every other node. It is a plain tuple because
# pickles hold it.
type SparseColumn = tuple[dict[int, Any], Any]

# Up to this many attributes are all stored as arrays. Among more, only those are that at least one
# node in eight has: from there on, an array is smaller than a dict.
MAX_ALWAYS_DENSE = 64
MIN_DENSE_SHARE = 1 / 8


class NodeAttributes(Mapping[str, Names]):
    """A read-only array for each attribute. That of a sparse column is built at each lookup."""

    def __init__(self, n_nodes: int, columns: Mapping[str, Names | SparseColumn]) -> None:
        self.n_nodes = n_nodes
        self.columns: dict[str, Names | SparseColumn] = dict(
            columns.columns if isinstance(columns, NodeAttributes) else columns
        )

    @classmethod
    def from_records(
        cls, records: Sequence[Mapping[str, Any]], defaults: Mapping[str, Any] | None = None
    ) -> NodeAttributes:
        """Collect each node's attributes. A gap gets the attribute's default, or else None."""
        defaults = defaults or {}
        keys = dict.fromkeys(chain(defaults, chain.from_iterable(records))) if records else {}
        rare: dict[str, dict[int, Any]] = {}
        if len(keys) > MAX_ALWAYS_DENSE:
            counts = Counter(chain.from_iterable(records))
            rare = {key: {} for key in keys if counts[key] < MIN_DENSE_SHARE * len(records)}
            for position, record in enumerate(records):
                for key, value in record.items():
                    if key in rare:
                        rare[key][position] = value

        columns: dict[str, Names | SparseColumn] = {}
        for key in keys:
            default = defaults.get(key)
            if key in rare:
                columns[key] = rare[key], default
            else:
                columns[key] = as_column([record.get(key, default) for record in records])
        return cls(len(records), columns)

    def __getitem__(self, key: str) -> Names:
        column = self.columns[key]
        if not isinstance(column, tuple):
            return frozen(column)
        values, default = column
        choices = np.zeros(self.n_nodes, np.intp)
        choices[list(values)] = np.arange(1, len(values) + 1)
        return frozen(as_column([default, *values.values()])[choices])

    def __contains__(self, key: object) -> bool:
        return key in self.columns

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)

    def copy(self) -> dict[str, Names]:
        """Return a dict of all the arrays."""
        return dict(self)

    def take(self, positions: Positions) -> NodeAttributes:
        """Return the attributes of some nodes."""
        new_positions: dict[int, int] = {}
        if any(isinstance(column, tuple) for column in self.columns.values()):
            new_positions = {old: new for new, old in enumerate(positions.tolist())}
        columns: dict[str, Names | SparseColumn] = {}
        for key, column in self.columns.items():
            if isinstance(column, tuple):
                values, default = column
                kept = {new_positions[i]: x for i, x in values.items() if i in new_positions}
                columns[key] = kept, default
            else:
                columns[key] = column[positions]
        return NodeAttributes(len(positions), columns)

    def items_of(self, key: str) -> Iterable[tuple[int, Any]]:
        """List the positions of the nodes that have an attribute, each with its value."""
        column = self.columns[key]
        if isinstance(column, tuple) and column[1] is None:
            items: Iterable[tuple[int, Any]] = column[0].items()
        else:
            items = enumerate(self[key].tolist())
        return ((position, value) for position, value in items if value is not None)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)  # a pickle names only public classes

    def __repr__(self) -> str:
        return repr(self.columns)


def as_column(values: list[Any]) -> Names:
    """Return an array of integers, of floats or of objects, in which no value is converted."""
    if values and type(values[0]) is float and set(map(type, values)) == {float}:
        return np.array(values)
    return as_names(values)
