"""Scores of a partition: on its graph, or against another partition.

Labels may be a `Partition`, an array of any type in node order, a dict or Series from node to
label, or a list of sets of nodes. Where both sides carry node names they are aligned by name, and
different sets of nodes are an error. So is a Series that could be matched by its index or by
position, with different results.
"""

from cdcore.metrics.agreement import Scores, accuracy, ami, ari, nmi, score_against
from cdcore.metrics.quality import codelength, conductance, modularity

__all__ = [
    "Scores",
    "accuracy",
    "ami",
    "ari",
    "codelength",
    "conductance",
    "modularity",
    "nmi",
    "score_against",
]
