from tests.reference.basics import TIE, degrees, sums_by_label


class TiedLabelsError(Exception):
    """Two labels tie, and the definition leaves the choice to chance."""


def lhlc_sweep(rows, labels, scores, order, attenuation, preference):
    """Visit the nodes once, changing ``labels`` and ``scores`` in place."""
    degree = degrees(rows)
    for node in order:
        strength = {u: degree[u] ** preference * weight for u, weight in rows[node].items()}
        votes = sums_by_label({u: scores[u] * value for u, value in strength.items()}, labels)
        margin = TIE * sum(strength.values())
        best = [label for label, vote in votes.items() if vote >= max(votes.values()) - margin]
        if max(votes.values(), default=0) <= margin or labels[node] in best:
            continue
        if len(best) > 1:
            raise TiedLabelsError
        holders = [u for u in rows[node] if labels[u] == best[0]]
        scores[node] = max(max(scores[u] for u in holders) - attenuation, 0)
        labels[node] = best[0]
