"""How the communities of two partitions overlap, as seen from each node."""

import numpy as np

from cdcore._kernels.relabel import intersect
from cdcore._utils.types import Integers, Positions


def community_sizes(labels: Positions) -> Integers:
    """Count, for each node, the nodes that share its label."""
    return np.bincount(labels).take(labels)


def overlap_sizes(one: Positions, other: Positions) -> Integers:
    """Count, for each node, the nodes that share both its labels."""
    return community_sizes(intersect(one, other)[0])
