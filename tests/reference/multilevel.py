"""The phases of Louvain and Leiden, from their definitions.

Every gain is the difference of two whole scores, so nothing here shares a formula with the kernels.
"""

from collections import defaultdict

from tests.reference.basics import TIE, degrees, modularity


def cpm(rows, labels, resolution, sizes=None):
    """Return the weight inside communities less the resolution for each pair, over all weight."""
    sizes = sizes or dict.fromkeys(rows, 1)
    total = sum(
        rows[u].get(v, 0) - resolution * sizes[u] * (sizes[v] - (u == v))
        for u in rows
        for v in rows
        if labels[u] == labels[v]
    )
    volume = sum(degrees(rows).values())
    return total / volume if volume else 0.0


QUALITY = {"modularity": modularity, "cpm": cpm}


def best_labels(rows, labels, node, candidates, quality):
    """Return the candidates that tie for the highest quality, or the node's own if that does."""
    scores = {
        label: quality(rows, [label if v == node else labels[v] for v in rows])
        for label in {labels[node], *candidates}
    }
    tied = [label for label, score in scores.items() if score > max(scores.values()) - TIE / 1e3]
    return [labels[node]] if labels[node] in tied else tied


def move_nodes(rows, labels, order, quality):
    """Move each node that has neighbors to the best of their communities, or to a new one."""
    labels = list(labels)
    for node in order:
        if candidates := [labels[neighbor] for neighbor in rows[node] if neighbor != node]:
            (labels[node],) = best_labels(
                rows, labels, node, [*candidates, max(labels) + 1], quality
            )
    return labels


def refine(rows, labels, order, quality):
    """Merge each node that is still alone into the best refined community inside its own."""
    refined = list(rows)
    for node in order:
        if refined.count(refined[node]) == 1:
            candidates = [refined[v] for v in rows[node] if labels[v] == labels[node]]
            (refined[node],) = best_labels(rows, refined, node, candidates, quality)
    return refined


def aggregate(rows, labels):
    """Return the rows of the graph with a node for each label."""
    coarse = {label: defaultdict(float) for label in sorted(set(labels))}
    for u, row in rows.items():
        for v, weight in row.items():
            coarse[labels[u]][labels[v]] += weight
    return coarse
