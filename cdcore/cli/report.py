"""What the verbs say about a graph and its communities."""

from typing import TYPE_CHECKING, Any

import cdcore
from cdcore._utils.wording import count

if TYPE_CHECKING:
    from cdcore.graph import BaseGraph

IGNORED_SHOWN = 4


def describe(graph: BaseGraph) -> dict[str, str]:
    """Say how a file was understood."""
    from cdcore.graph import kinds_of

    words = [count(graph.n_nodes, "node"), count(graph.n_edges, "edge"), *kinds_of(graph)]
    words.append("weighted" if graph.is_weighted else "unweighted")
    if graph.info.symmetrized:
        words.append("symmetrized from directed input")
    if graph.info.n_repeats:
        words.append(f"{count(graph.info.n_repeats, 'repeated edge')} merged")
    return {"Read as": _describe_reading(graph.info), "Graph": ", ".join(words)}


def _describe_reading(info: cdcore.GraphInfo) -> str:
    words = [info.format] if info.format else []
    if info.variable is not None:
        words.append(f"the matrix {info.variable!r}")
    if info.source is not None:
        words.append(f"edges from {info.source!r} and {info.target!r}")
    if info.weight is not None:
        words.append(f"weights from {info.weight!r}")
    if info.ignored:
        names = [repr(name) for name in info.ignored[:IGNORED_SHOWN]]
        if len(info.ignored) > IGNORED_SHOWN:
            names.append(f"{len(info.ignored) - IGNORED_SHOWN:,} more")
        words.append(f"ignoring {' and '.join(names)}")
    return ", ".join(words)


def graph_record(graph: BaseGraph) -> dict[str, Any]:
    """Say the same for a script."""
    return {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "weighted": graph.is_weighted,
        "directed": graph.is_directed,
        "signed": graph.is_signed,
        "bipartite": graph.is_bipartite,
        "folded": graph.info.symmetrized,
        "read_as": _describe_reading(graph.info),
        "info": graph.info._asdict(),
    }
