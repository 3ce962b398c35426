"""What the verbs say about a graph and its communities."""

from typing import TYPE_CHECKING, Any

import cdcore
from cdcore._wording import count

if TYPE_CHECKING:
    from cdcore._types import Names


def describe(graph: "cdcore.Graph") -> dict[str, str]:
    """Say how a file was understood."""
    words = [graph._summary()]
    if not graph.is_weighted:
        words.append("unweighted")
    if graph._parts.n_repeats:
        words.append(f"{count(graph._parts.n_repeats, 'repeated edge')} merged")
    origin = graph._parts.origin
    if ignored := graph._parts.ignored:
        more = [f"{len(ignored) - 4:,} more"] * (len(ignored) > 4)
        origin += f", ignoring {' and '.join([*map(repr, ignored[:4]), *more])}"
    return {"Read as": origin, "Graph": ", ".join(words)}


def graph_record(graph: "cdcore.Graph") -> dict[str, Any]:
    """Say the same for a script."""
    return {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "weighted": graph.is_weighted,
        "folded": graph._parts.folded,
        "read_as": describe(graph)["Read as"],
    }


def score_against(truth: "Names | None", found: "cdcore.Partition") -> dict[str, float]:
    """Return a partition's modularity, and its agreement with any known communities."""
    scores = {"Modularity": found.modularity}
    if truth is not None:
        measures = {"NMI": cdcore.nmi, "ARI": cdcore.ari, "Accuracy": cdcore.accuracy}
        scores |= {name: measure(truth, found) for name, measure in measures.items()}
    return scores
