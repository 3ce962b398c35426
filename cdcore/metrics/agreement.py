"""Scores of the agreement between two partitions."""

from typing import NamedTuple

import numpy as np

from cdcore._inputs.labels import (
    UNLABELED,
    Labeling,
    LabelsLike,
    align,
    check_unambiguous,
    is_series,
    parse_labels,
    partial_label_codes,
    rows_of_nodes,
)
from cdcore._inputs.names import sort_names
from cdcore._utils.types import Names, Positions
from cdcore.metrics._contingency import Contingency
from cdcore.partition import Partition


def nmi(truth: LabelsLike, found: LabelsLike, *, shared_nodes: bool = False) -> float:
    """Return the normalized mutual information of two partitions.

    It is ``2 I / (H1 + H2)``, for the mutual information ``I`` and the entropies ``H1`` and ``H2``.
    It favors many small communities; `ami` does not.

    Parameters
    ----------
    truth : labels
        A `Partition`, an array in node order, a dict or Series from node to label, a list of sets
        of nodes, or a data frame with the columns ``node`` and ``community``.
    found : labels
        The other partition, in any of those forms. If both name their nodes, they are aligned by
        name. The score is symmetric in the two.
    shared_nodes : bool, default False
        Whether to compare only the nodes that both name, as for a graph on two days.

    Returns
    -------
    float
        From 0 for independent partitions to 1 for equal ones.

    Raises
    ------
    ValueError
        If the two do not label the same nodes, unless ``shared_nodes``.

    See Also
    --------
    ami : The same, adjusted for chance.
    ari, accuracy : Other scores of agreement.

    References
    ----------
    .. [1] L. Danon, A. Díaz-Guilera, J. Duch and A. Arenas, "Comparing community structure
       identification", Journal of Statistical Mechanics, P09008 (2005).

    Examples
    --------
    >>> nmi(["a", "a", "b", "b"], [1, 1, 0, 0])
    1.0
    """
    return _tabulate(truth, found, shared_nodes).nmi()


def ami(truth: LabelsLike, found: LabelsLike, *, shared_nodes: bool = False) -> float:
    """Return the adjusted mutual information of two partitions.

    It is ``(I - E) / ((H1 + H2) / 2 - E)``, in the terms of `nmi`. ``E`` is the expected mutual
    information of random partitions with the same community sizes.

    Parameters
    ----------
    truth : labels
        A `Partition`, an array in node order, a dict or Series from node to label, a list of sets
        of nodes, or a data frame with the columns ``node`` and ``community``.
    found : labels
        The other partition, in any of those forms. If both name their nodes, they are aligned by
        name. The score is symmetric in the two.
    shared_nodes : bool, default False
        Whether to compare only the nodes that both name, as for a graph on two days.

    Returns
    -------
    float
        1 for equal partitions, and about 0 for unrelated ones. It can be negative.

    Raises
    ------
    ValueError
        If the two do not label the same nodes, unless ``shared_nodes``.

    See Also
    --------
    nmi : The same, without the adjustment.
    ari, accuracy : Other scores of agreement.

    References
    ----------
    .. [1] N. X. Vinh, J. Epps and J. Bailey, "Information theoretic measures for clusterings
       comparison: variants, properties, normalization and correction for chance", Journal of
       Machine Learning Research 11, 2837 (2010).

    Examples
    --------
    >>> round(ami([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2]), 3)
    0.299
    """
    return _tabulate(truth, found, shared_nodes).ami()


def ari(truth: LabelsLike, found: LabelsLike, *, shared_nodes: bool = False) -> float:
    """Return the adjusted Rand index of two partitions.

    The Rand index is the share of the pairs of nodes that are together in both partitions or apart
    in both. It is adjusted for its mean over random partitions with the same community sizes.

    Parameters
    ----------
    truth : labels
        A `Partition`, an array in node order, a dict or Series from node to label, a list of sets
        of nodes, or a data frame with the columns ``node`` and ``community``.
    found : labels
        The other partition, in any of those forms. If both name their nodes, they are aligned by
        name. The score is symmetric in the two.
    shared_nodes : bool, default False
        Whether to compare only the nodes that both name, as for a graph on two days.

    Returns
    -------
    float
        1 for equal partitions, and about 0 for unrelated ones. It can be negative.

    Raises
    ------
    ValueError
        If the two do not label the same nodes, unless ``shared_nodes``.

    See Also
    --------
    nmi, ami, accuracy : Other scores of agreement.

    References
    ----------
    .. [1] L. Hubert and P. Arabie, "Comparing partitions", Journal of Classification 2, 193 (1985).

    Examples
    --------
    >>> round(ari([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2]), 3)
    0.242
    """
    return _tabulate(truth, found, shared_nodes).ari()


def accuracy(truth: LabelsLike, found: LabelsLike, *, shared_nodes: bool = False) -> float:
    """Return the share of nodes that agree under the best one-to-one matching of communities.

    The matching solves a linear assignment problem on the contingency table. The nodes of a
    community without a partner count as wrong.

    Parameters
    ----------
    truth : labels
        A `Partition`, an array in node order, a dict or Series from node to label, a list of sets
        of nodes, or a data frame with the columns ``node`` and ``community``.
    found : labels
        The other partition, in any of those forms. If both name their nodes, they are aligned by
        name. The score is symmetric in the two.
    shared_nodes : bool, default False
        Whether to compare only the nodes that both name, as for a graph on two days.

    Returns
    -------
    float
        At most 1, which equal partitions reach.

    Raises
    ------
    ValueError
        If the two do not label the same nodes, unless ``shared_nodes``.

    See Also
    --------
    nmi, ami, ari : Other scores of agreement.

    References
    ----------
    .. [1] H. W. Kuhn, "The Hungarian method for the assignment problem", Naval Research Logistics
       Quarterly 2, 83 (1955).

    Examples
    --------
    >>> round(accuracy([0, 0, 0, 1, 1, 1], [0, 0, 1, 2, 2, 2]), 3)
    0.833
    """
    return _tabulate(truth, found, shared_nodes).accuracy()


class Scores(NamedTuple):
    """The result of `score_against`.

    Attributes
    ----------
    nmi, ari, ami, accuracy : float
        The values of the functions of those names, on the nodes that have a true label.
    n_unlabeled : int
        The number of other nodes.

    See Also
    --------
    score_against : Computes the scores.

    Examples
    --------
    >>> score_against([0, 0, None], Partition([(0, 1), (1, 2)], [0, 0, 1])).n_unlabeled
    1
    """

    nmi: float
    ari: float
    ami: float
    accuracy: float
    n_unlabeled: int


def score_against(truth: LabelsLike, found: Partition) -> Scores:
    """Score a partition on those of its nodes that have a true label.

    Parameters
    ----------
    truth : labels
        In any form. A node has no label if it holds None, NaN or NA, is masked, or is absent from
        a dict, a Series or a list of sets.
    found : Partition
        The communities to score.

    Returns
    -------
    Scores
        The values of `nmi`, `ari`, `ami` and `accuracy`, and the number of nodes left out.

    Raises
    ------
    ValueError
        If no node has a label, or ``truth`` names a node that ``found`` lacks.

    See Also
    --------
    nmi, ari, ami, accuracy : The same scores, where every node has a label.

    Examples
    --------
    >>> found = Partition([("a", "b"), ("c", "d")], [0, 0, 1, 1])
    >>> score_against({"a": "x", "b": "x", "c": "y"}, found)
    Scores(nmi=1.0, ari=1.0, ami=1.0, accuracy=1.0, n_unlabeled=1)
    """
    codes = partial_label_codes(truth, found.nodes, "the graph")
    is_labeled = codes != UNLABELED
    if not is_labeled.any():
        raise ValueError("no node has a true label, so there is nothing to score against")
    table = _tabulate(codes[is_labeled], found.labels[is_labeled])
    n_unlabeled = len(codes) - table.n_nodes
    return Scores(table.nmi(), table.ari(), table.ami(), table.accuracy(), n_unlabeled)


def _tabulate(truth: LabelsLike, found: LabelsLike, shared_nodes: bool = False) -> Contingency:
    """Align the two sides' nodes, and return their contingency table."""
    first, second = parse_labels(truth), parse_labels(found)
    if shared_nodes and first.names is not None and second.names is not None:
        rows = rows_of_nodes(second, first.names, "the truth")
        columns = first.values[rows >= 0], second.values[rows[rows >= 0]]
    elif first.names is not None and second.names is not None:
        columns = first.values, align(second, first.names, "the truth")
    elif len(first.values) != len(second.values):
        raise ValueError(
            f"truth has {len(first.values):,} labels, but found has {len(second.values):,}"
        )
    else:
        columns = _by_position(truth, first, second), _by_position(found, second, first)
    return Contingency(_dense_codes(columns[0]), _dense_codes(columns[1]))


def _dense_codes(labels: Names) -> Positions:
    """Renumber labels of any type as 0, 1, ..."""
    _, (codes,) = sort_names([labels])
    return codes


def _by_position(labels: LabelsLike, parsed: Labeling, other: Labeling) -> Names:
    """Return one side's labels in the order of the other's, where at most one side has names."""
    if parsed.names is None:
        return parsed.values
    if not hasattr(labels, "__array__"):
        # A dict or a list of sets has no order of its own, so its names must be the positions.
        return align(parsed, np.arange(len(other.values)), "the positions of the other labels")
    if is_series(labels) or other.has_default_index:
        check_unambiguous(other.values, parsed.names)
    return parsed.values
