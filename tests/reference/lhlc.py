from tests.reference.basics import TIE, degrees, sums_by_label


class TiedLabelsError(Exception):
    """Two labels tie, and the definition leaves the choice to chance."""


def lhlc(rows, order, attenuation, preference, max_sweeps=100):
    """Each sweep visits, in ``order``, the nodes whose neighbors have changed."""
    degree = degrees(rows)
    labels, scores, due = list(rows), [1.0] * len(rows), set(rows)
    for _ in range(max_sweeps):
        for node in [node for node in order if node in due]:
            due.remove(node)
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
            due |= {u for u in rows[node] if labels[u] != labels[node]}
    return labels
