"""A graph that the tests of several adapters use."""

import numpy as np


def groups_by_direction():
    """All pairs are joined, and every arc between the halves points the same way."""
    low, high = np.triu_indices(30, 1)
    is_turned = (low // 15 == high // 15) & ((low + high) % 2 == 1)
    matrix = np.zeros((30, 30))
    matrix[np.where(is_turned, high, low), np.where(is_turned, low, high)] = 1
    return matrix
