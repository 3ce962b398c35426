"""What NetworkX's dispatcher looks for: the functions, and which calls they can answer."""

from collections.abc import Iterable
from functools import cache
from inspect import Signature, signature
from numbers import Real
from typing import Any

from cdcore.integrations.networkx.communities import (
    asyn_lpa_communities,
    fast_label_propagation_communities,
    greedy_modularity_communities,
    leiden_communities,
    leiden_partitions,
    louvain_communities,
    louvain_partitions,
    modularity,
)
from cdcore.integrations.networkx.paths import (
    edge_betweenness_centrality,
    edge_betweenness_partition,
    girvan_newman,
)

__all__ = [
    "asyn_lpa_communities",
    "edge_betweenness_centrality",
    "edge_betweenness_partition",
    "fast_label_propagation_communities",
    "girvan_newman",
    "greedy_modularity_communities",
    "leiden_communities",
    "leiden_partitions",
    "louvain_communities",
    "louvain_partitions",
    "modularity",
]

IGNORE_DIRECTION = {"fast_label_propagation_communities", "girvan_newman"}
REMOVE_EDGES = {"edge_betweenness_partition", "girvan_newman"}


def can_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
    """Return True, or why NetworkX itself must answer. Weights are checked as they are read."""
    try:
        call = _signature(name).bind(*args, **kwargs).arguments
    except TypeError as error:
        return str(error)
    resolution = call.get("resolution", 1)
    if call["G"].is_directed() and name not in IGNORE_DIRECTION:
        return "the direction of edges matters"
    if call["G"].is_multigraph() and name in REMOVE_EDGES:
        return "parallel edges are removed one at a time"
    if callable(call.get("weight")) or call.get("most_valuable_edge") is not None:
        return "it has a callback"
    if not (isinstance(resolution, Real) and 0 <= float(resolution) <= 1e100):
        return "the resolution is not a number from 0 to 1e100"
    return True


@cache
def _signature(name: str) -> Signature:
    return signature(globals()[name])


def convert_from_nx(graph: Any, **_: object) -> Any:
    """Leave the graph as it is, and keep it out of NetworkX's cache of conversions.

    Each call reads the edges anew. A cached copy would miss ``G[u][v]["weight"] = 2``.
    """
    (getattr(graph, "__networkx_cache__", None) or {}).get("backends", {}).pop("cdcore", None)
    return graph


def convert_to_nx(result: Any, **_: object) -> Any:
    """Return a result as it is: all are of NetworkX's own types."""
    return result


def on_start_tests(items: Iterable[Any]) -> None:
    """Mark the tests in NetworkX's own suite that cannot hold for any other implementation."""
    import pytest

    from cdcore.integrations.networkx.pinned import PINNED

    for item in items:
        if reason := PINNED.get(f"{item.path.name}::{item.originalname}"):
            item.add_marker(pytest.mark.xfail(reason=reason, raises=AssertionError))
