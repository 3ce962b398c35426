"""The best one-to-one pairing of the communities of two partitions."""

import numpy as np
from scipy.sparse import coo_array, csr_array, eye_array, hstack
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from cdcore._types import Integers, Positions

SMALL = 2000  # cells


def heaviest_matching(first: Positions, second: Positions) -> int:
    """Count the nodes whose two labels are paired, under the pairing that makes it most."""
    table = coo_array((np.ones(len(first), np.int64), (first, second))).tocsr().tocoo()
    rows, columns, counts = table.row, table.col, table.data
    matched = 0

    # SciPy's solver takes rows times columns. A cell that outweighs its best rival in its row and
    # that in its column together is safe to pair at once, which settles most of a large table.
    while len(counts) > SMALL:
        safe = np.flatnonzero(counts >= _best_rival(rows, counts) + _best_rival(columns, counts))
        for line in rows, columns:
            safe = safe[np.unique(line[safe], return_index=True)[1]]
        matched += int(counts[safe].sum())
        left = ~(np.isin(rows, rows[safe]) | np.isin(columns, columns[safe]))
        rows, columns, counts = rows[left], columns[left], counts[left]
        if left.mean() > 0.99:
            break
    return matched + (_solve(rows, columns, counts) if len(counts) else 0)


def _best_rival(lines: Positions, counts: Integers) -> Integers:
    """Return, for each cell, the largest other count in its line, or 0."""
    order = np.lexsort((-counts, lines))
    ranked = np.append(counts[order], 0)
    is_first = np.diff(lines[order], prepend=-1, append=-1) != 0
    firsts = np.flatnonzero(is_first[:-1])
    rivals = np.empty_like(counts)
    rivals[order] = ranked[firsts][is_first[:-1].cumsum() - 1]
    rivals[order[firsts]] = np.where(is_first[firsts + 1], 0, ranked[firsts + 1])
    return rivals


def _solve(rows: Positions, columns: Positions, counts: Integers) -> int:
    short, long = sorted(
        (np.unique(x, return_inverse=True)[1] for x in (rows, columns)), key=np.max
    )
    # The solver pairs every row, so each gets a spare column; adding 1 keeps the two comparable.
    table = csr_array((counts + 1.0, (short.astype(np.int32), long.astype(np.int32))))
    choices = hstack((table, eye_array(table.shape[0])), format="csr")
    pairs = min_weight_full_bipartite_matching(choices, maximize=True)
    return int((choices[pairs] - 1).sum())
