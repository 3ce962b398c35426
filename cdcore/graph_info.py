"""The record that `Graph.info` returns."""

from typing import NamedTuple

from cdcore._utils.pickling import versioned


@versioned
class GraphInfo(NamedTuple):
    """How the input of a `Graph` was understood.

    `Graph.info` returns this named tuple, and the commands print it.

    Attributes
    ----------
    format : str or None
        The kind of file, such as ``"GML"``. None for input that was in memory.
    source, target : str or None
        The columns that held the nodes, if the input was a table.
    weight : str or None
        The column or edge attribute that held the weights, if any.
    ignored : tuple of str
        The columns or edge attributes that were not used.
    variable : str or None
        The matrix that was taken from a MATLAB file.
    n_repeats : int
        The number of records that named an edge or an arc again, and were merged.
    mirrored : bool
        Whether every edge was listed in both directions, and was counted once. For a directed
        graph, that holds for the methods that symmetrize it.
    symmetrized : bool
        Whether directions were dropped: those that the input declared, or those of a matrix that
        is not symmetric, or of rows that list some pair both ways but are not ``mirrored``.

    See Also
    --------
    Graph : Build a graph from data in memory.
    read : Build a graph from a file.

    Examples
    --------
    >>> from cdcore import Graph
    >>> Graph([("a", "b"), ("b", "c"), ("a", "b")]).info.n_repeats
    1
    """

    format: str | None = None
    source: str | None = None
    target: str | None = None
    weight: str | None = None
    ignored: tuple[str, ...] = ()
    variable: str | None = None
    n_repeats: int = 0
    mirrored: bool = False
    symmetrized: bool = False
