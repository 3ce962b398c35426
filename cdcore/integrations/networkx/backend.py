"""The interface that NetworkX's dispatcher calls.

With cdcore in its backend priority, NetworkX imports this module for any function at all, and asks
it for that function by name. So NumPy and the kernels load only once one of ours is called.
"""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from inspect import Parameter, signature
from numbers import Real
from typing import Any

import networkx as nx

from cdcore.integrations.networkx import FUNCTIONS
from cdcore.integrations.networkx.host import VERSION

# On a directed graph, NetworkX lets only successors vote, raises an error, and merges by directed
# modularity. Our methods would symmetrize it.
UNDIRECTED_ONLY = {
    "asyn_lpa_communities",
    "edge_betweenness_partition",
    "greedy_modularity_communities",
}
REMOVE_EDGES = {"edge_betweenness_partition", "girvan_newman"}


class _Function:
    """One of our functions, called with the signature that the installed NetworkX gives it.

    The order and the defaults of the parameters differ between versions: Louvain's ``seed`` moved
    in 3.3, and Leiden's default ``metric`` changed in 3.7.
    """

    def __init__(self, name: str) -> None:
        self.implementation = getattr(import_module(f"{__package__}.{FUNCTIONS[name]}"), name)
        self.supported = signature(self.implementation).parameters.keys()
        original = getattr(nx.community, name, None) or getattr(nx, name)
        parameters = signature(original).parameters.values()
        self.positional = [
            each.name for each in parameters if each.kind is Parameter.POSITIONAL_OR_KEYWORD
        ]
        self.defaults = {
            each.name: each.default
            for each in parameters
            if each.default is not Parameter.empty and each.name != "backend"
        }

    def bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        """Return all the arguments of a call by name. NetworkX rejects a malformed call itself."""
        return self.defaults | dict(zip(self.positional, args, strict=False)) | kwargs

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.implementation(**self.bind(args, kwargs))


_load_function = cache(_Function)


def __getattr__(name: str) -> Callable[..., Any]:
    if name in FUNCTIONS:
        return _load_function(name)
    raise AttributeError(name)


def can_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
    """Return True, or why NetworkX itself must answer. Weights are checked as they are read."""
    reason = _reason_to_decline(name, _load_function(name).bind(args, kwargs))
    if reason is None:
        return True
    if VERSION < (3, 3):  # these versions take any true value, even a reason, for a yes
        return False
    return reason


def _reason_to_decline(name: str, arguments: dict[str, Any]) -> str | None:
    if unknown := arguments.keys() - _load_function(name).supported:
        return f"cdcore does not know the arguments {sorted(unknown)}"
    if arguments["G"].is_directed() and name in UNDIRECTED_ONLY:
        return "cdcore runs this method only on undirected graphs"
    if arguments["G"].is_multigraph() and name in REMOVE_EDGES:
        return "parallel edges are removed one at a time"
    if callable(arguments.get("weight")) or arguments.get("most_valuable_edge") is not None:
        return "it has a callback"
    resolution = arguments.get("resolution", 1)
    if not (isinstance(resolution, Real) and 0 <= float(resolution) <= 1e100):
        return "the resolution is not a number from 0 to 1e100"
    return None


def convert_from_nx(graph: Any, **_: object) -> Any:
    """Leave the graph as it is, and keep it out of NetworkX's cache of conversions.

    Each call reads the edges anew. A cached copy would miss ``G[u][v]["weight"] = 2``.
    """
    graph_cache = getattr(graph, "__networkx_cache__", None)
    if graph_cache and "backends" in graph_cache:
        graph_cache["backends"].pop("cdcore", None)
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
