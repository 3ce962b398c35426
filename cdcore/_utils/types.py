"""Names for the kinds of array and of input that the package passes around."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

type Positions = NDArray[np.int32]
"""Node positions or labels."""

type Integers = NDArray[np.int64]
type Reals = NDArray[np.float64]
type Flags = NDArray[np.bool_]
type Marks = NDArray[np.uint8]
"""Flags as the kernels take them."""

type Sides = NDArray[np.int8]
"""For each node of a bipartite graph, 0 or 1."""

type Range = tuple[int, int]
"""The first of some consecutive positions, and the one after the last."""

type Names = NDArray[Any]
"""Numbers, or any Python objects."""


class SupportsArray(Protocol):
    """Anything that NumPy can convert, such as a `Partition` or a Series."""

    def __array__(self) -> NDArray[Any]: ...


class SparseMatrix(Protocol):
    """A SciPy sparse array or matrix. Like the next ones, this names a type without its library."""

    def tocsr(self) -> Any: ...


class NetworkXGraph(Protocol):
    """A NetworkX graph of any kind."""

    def adjacency(self) -> Any: ...


class IGraph(Protocol):
    """An igraph graph."""

    def get_edgelist(self) -> Any: ...


class DataFrame(Protocol):
    """A pandas or Polars data frame."""

    @property
    def columns(self) -> Any: ...


type GraphSource = (
    SparseMatrix | NDArray[Any] | NetworkXGraph | IGraph | DataFrame | Iterable[Sequence[Any]]
)
"""What a `Graph` is made from: a matrix, another library's graph, or a table or list of edges."""


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """Make an array that cdcore owns read-only, and return it."""
    array.setflags(write=False)
    return array
