"""The likelihood that `detect` maximizes, from its definition."""

from math import comb, factorial, log

from tests.reference.basics import degrees


def community_terms(rows, labels, mixing):
    degree = degrees(rows)
    volume, total = sum(degree.values()), 0
    for label in set(labels):
        members = [node for node in rows if labels[node] == label]
        inner = sum(rows[u].get(v, 0) for u in members for v in members) / 2
        odds = (1 - mixing) / mixing * volume / sum(degree[node] for node in members)
        total += inner * log(1 + odds) + log(factorial(len(members)))
    return total


def score(rows, labels, mixing):
    n, m = len(rows), sum(degrees(rows).values()) / 2
    prior = log(factorial(n)) + log(comb(n - 1, len(set(labels)) - 1))
    return m * log(mixing) + community_terms(rows, labels, mixing) - prior


def at_fixed_parameters(fit):
    """Return what moves raise: the terms at one mixing, less one price for each community."""
    price = log(max((len(fit.labels) - fit.n_labels) / fit.n_labels, 1))
    return lambda rows, labels: community_terms(rows, labels, fit.mixing) - price * len(set(labels))
