"""Scores of a partition: on its graph, or against another partition.

Labels may be a `Partition`, an array of any type in node order, a dict from node to label, or a
list of sets of nodes. Where both sides carry node names they are aligned by name, and different
sets of nodes are an error.
"""

import numpy as np

from cdcore._inputs.labels import LabelsLike, align, label_codes, split_labels
from cdcore._inputs.names import sort_names
from cdcore._kernels.numbering import number_by_first_node
from cdcore._options import check_real
from cdcore._types import Positions, Reals
from cdcore.graph import GraphLike, as_graph

# A dict or a list of sets has no order of its own, so beside an array its names must be these.
POSITIONS = "the positions of the other labels"


def modularity(graph: GraphLike, labels: LabelsLike, *, resolution: float = 1.0) -> float:
    """Return the share of the weight inside communities, less the share expected at random.

    ``Q = sum(w_c / m - resolution * (K_c / 2m)**2)`` over the communities, with ``w_c`` the weight
    inside and ``K_c`` the summed degree. It is 0 on a graph without edges.

    Examples
    --------
    >>> modularity([(0, 1), (2, 3)], ["a", "a", "b", "b"])
    0.5
    """
    resolution = check_real("resolution", resolution, 0)
    graph = as_graph(graph)
    return graph._csr.modularity(label_codes(labels, graph.nodes, "the graph"), resolution)


def conductance(graph: GraphLike, labels: LabelsLike) -> Reals:
    """Return, for each community, the weight that leaves it over ``min(K_c, 2m - K_c)``.

    Lower is better, and a community that no edge leaves scores 0. The values follow the sorted
    labels.

    Examples
    --------
    >>> conductance([(0, 1), (1, 2), (2, 3), (4, 5)], [0, 0, 1, 1, 2, 2]).round(3)
    array([0.333, 0.333, 0.   ])
    """
    graph = as_graph(graph)
    codes = label_codes(labels, graph.nodes, "the graph")
    leaving, inside = graph._csr.label_weights(codes, int(codes.max(initial=-1)) + 1)
    # Summing the others directly stays accurate where one community has nearly all the weight.
    outside = inside.sum() - inside
    if len(inside):
        outside[inside.argmax()] = np.delete(inside, inside.argmax()).sum()
    result: Reals = np.zeros_like(leaving)
    np.divide(leaving, np.minimum(inside, outside), out=result, where=leaving > 0)
    return result


def nmi(truth: LabelsLike, found: LabelsLike) -> float:
    """Return the normalised mutual information, ``2 I / (H1 + H2)``, from 0 to 1.

    It favours many small communities; `ami` does not.

    Examples
    --------
    >>> nmi(["a", "a", "b", "b"], [1, 1, 0, 0])
    1.0
    """
    return _score("normalized_mutual_info_score", truth, found)


def ami(truth: LabelsLike, found: LabelsLike) -> float:
    """Return the mutual information adjusted for chance: 1 if equal, about 0 if unrelated."""
    from scipy.special import entr
    from sklearn.metrics import mutual_info_score

    from cdcore._chance import expected_mutual_information

    codes = _paired_codes(truth, found)
    if np.array_equal(number_by_first_node(codes[0])[0], number_by_first_node(codes[1])[0]):
        return 1.0  # also where chance could do no worse, and the formula is 0 / 0
    sizes = [np.bincount(each) for each in codes]
    entropy = sum(entr(each / each.sum()).sum() for each in sizes) / 2
    expected = expected_mutual_information(*sizes)
    return float((mutual_info_score(*codes) - expected) / (entropy - expected))


def ari(truth: LabelsLike, found: LabelsLike) -> float:
    """Return the Rand index adjusted for chance: 1 if equal, about 0 if unrelated."""
    return _score("adjusted_rand_score", truth, found)


def accuracy(truth: LabelsLike, found: LabelsLike) -> float:
    """Return the share of nodes matched under the best one-to-one pairing of communities.

    Examples
    --------
    >>> round(accuracy([0, 0, 0, 1, 1, 1], [0, 0, 1, 2, 2, 2]), 3)
    0.833
    """
    from cdcore._matching import heaviest_matching  # imports SciPy's graph routines

    rows, columns = _paired_codes(truth, found)
    return heaviest_matching(rows, columns) / len(rows) if len(rows) else 1.0


def _score(name: str, truth: LabelsLike, found: LabelsLike) -> float:
    import sklearn.metrics  # takes a second, so only when needed

    return float(getattr(sklearn.metrics, name)(*_paired_codes(truth, found)))


def _paired_codes(truth: LabelsLike, found: LabelsLike) -> tuple[Positions, Positions]:
    """Return both sides' labels as small integers, in one order of the nodes."""
    (true_nodes, true_labels), (found_nodes, found_labels) = map(split_labels, (truth, found))
    if true_nodes is not None and found_nodes is not None:
        found_labels = align(found_nodes, found_labels, true_nodes, "the truth")
    elif true_nodes is not None and not hasattr(truth, "__array__"):
        true_labels = align(true_nodes, true_labels, np.arange(len(found_labels)), POSITIONS)
    elif found_nodes is not None and not hasattr(found, "__array__"):
        found_labels = align(found_nodes, found_labels, np.arange(len(true_labels)), POSITIONS)
    if len(true_labels) != len(found_labels):
        raise ValueError(
            f"truth has {len(true_labels):,} labels, but found has {len(found_labels):,}"
        )
    return sort_names([true_labels])[1][0], sort_names([found_labels])[1][0]
