"""The expected mutual information of two random partitions, under the permutation model."""

import numpy as np
from scipy.special import gammaln

from cdcore._utils.types import Integers


def expected_mutual_information(first: Integers, second: Integers) -> float:
    """Return the mean over all partitions with these community sizes (Vinh, Epps, Bailey 2010).

    The overlap of two communities of sizes a and b has a hypergeometric distribution.

    scikit-learn sums over all pairs of communities, which takes minutes for thousands of them and
    cannot be interrupted. Here pairs of equal sizes share one term.
    """
    n = int(first.sum())
    # A negative index reads the infinite half, which gives an impossible overlap no probability.
    log_factorial = np.append(gammaln(np.arange(n + 1) + 1.0), np.full(n, np.inf))

    # Each size b on the second side, with each overlap from 1 to b, by ascending overlap.
    sizes, counts = np.unique(second, return_counts=True)
    overlaps = np.arange(sizes.sum()) - np.repeat(sizes.cumsum() - sizes, sizes) + 1
    order = overlaps.argsort(kind="stable")
    overlaps, b = overlaps[order], np.repeat(sizes, sizes)[order]
    rest = b - overlaps
    # The factors that do not depend on a are computed once.
    log_ways = log_factorial[b] - log_factorial[overlaps] - log_factorial[rest]
    log_ways += log_factorial[n - b] - log_factorial[n]
    shares, log_ratios = np.repeat(counts, sizes)[order] * overlaps / n, np.log(overlaps * n / b)

    total = 0.0
    first_sizes, first_counts = np.unique(first, return_counts=True)
    for a, count in zip(first_sizes.tolist(), first_counts.tolist(), strict=True):
        fits = slice(overlaps.searchsorted(a, "right"))
        log_inside = log_factorial[a] - log_factorial[a - overlaps[fits]]
        log_outside = log_factorial[n - a] - log_factorial[n - a - rest[fits]]
        probabilities = np.exp(log_ways[fits] + log_outside + log_inside)
        information = shares[fits] * (log_ratios[fits] - np.log(a))
        total += count * float((probabilities * information).sum())
    return total
