"""The two sides of a bipartite graph."""

from itertools import chain, repeat

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._core.validation import find_edge_within_side
from cdcore._inputs.checks import check_node_count, name_edge
from cdcore._inputs.names import MissingNameError, sort_names
from cdcore._utils.types import Names, Sides

SIDE_ATTRIBUTES = ("bipartite", "type")  # as NetworkX and igraph mark the sides


def name_by_side(first: Names, second: Names) -> tuple[Names, Sides]:
    """Return the names ``(0, id)`` and then ``(1, id)``, and the side of each."""
    sizes = len(first), len(second)
    check_node_count(sum(sizes))
    pairs = chain(zip(repeat(0), first.tolist()), zip(repeat(1), second.tolist()))
    return np.fromiter(pairs, object, sum(sizes)), np.repeat(np.array([0, 1], np.int8), sizes)


def has_side(name: object) -> bool:
    """Recognize ``(0, id)`` and ``(1, id)``."""
    return isinstance(name, tuple) and len(name) == 2 and name[0] in (0, 1)


def sides_in_names(names: Names) -> Sides:
    """Return the sides of names that each have one."""
    return np.array([side for side, _ in names.tolist()], np.int8)


def with_sides(data: GraphData, sides: Sides) -> GraphData:
    """Return the graph with these sides, if every edge joins the two."""
    if ends := find_edge_within_side(data, sides):
        raise ValueError(
            f"{name_edge(data.nodes, *ends)} lies within side {sides[ends[0]]}, and so the graph "
            "is not bipartite: mend it, or pass bipartite=False"
        )
    return data._replace(sides=sides)


def settle_sides(data: GraphData, bipartite: bool | None) -> GraphData:
    """Drop a graph's sides, or find them in its nodes' attributes, as the option asks."""
    if bipartite is False:
        return data._replace(sides=None)
    if not bipartite or data.sides is not None:
        return data
    if not data.n_nodes:
        return data._replace(sides=np.zeros(0, np.int8))
    key = next((key for key in SIDE_ATTRIBUTES if key in data.attributes), None)
    if key is None:
        raise ValueError(
            "bipartite=True needs the side of each node: give the nodes an attribute 'bipartite' "
            "or 'type' that is 0 or 1, or pass a table of edges, whose two columns are the sides"
        )
    return with_sides(data, _sides_in(data.attributes[key], key))


def _sides_in(values: Names, key: str) -> Sides:
    """Read 0 and 1, or any two other values in their sorted order."""
    try:
        kinds, (codes,) = sort_names([values])
    except MissingNameError:
        raise ValueError(f"some nodes lack the attribute {key!r}, which gives the sides") from None
    if len(kinds) > 2:
        raise ValueError(
            f"the attribute {key!r} must have one value for each side, but has {len(kinds):,}"
        )
    return np.ones(len(codes), np.int8) if kinds.tolist() == [1] else codes.astype(np.int8)
