"""The partition that many runs of a method agree on."""

import inspect
from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from cdcore._core.overlaps import community_sizes, overlap_sizes
from cdcore._inputs.labels import LabelsLike, label_codes
from cdcore._utils.options import Seed, check_integer, check_seed
from cdcore._utils.runner import Runner, with_threads
from cdcore._utils.types import Positions, Reals, frozen
from cdcore.algorithms.multilevel.methods import leiden
from cdcore.graph import GraphLike, as_graph
from cdcore.metrics.agreement import ari
from cdcore.partition import Partition
from cdcore.progress import ProgressOption

MAX_MEDOID_CANDIDATES = 10  # runs; each is compared with each
MAX_VOTES = 5


class Consensus(Partition):
    """The result of `consensus`: a `Partition` that also has each node's `stability`.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    labels : labels
        Any form that `Partition` takes.
    stability : numpy.ndarray
        For each node, from 0 to 1, how well the runs agree with its community.

    See Also
    --------
    consensus : The function that returns this.

    Examples
    --------
    >>> Consensus([(0, 1), (1, 2)], [0, 0, 1], np.array([1, 0.5, 1])).stability
    array([1. , 0.5, 1. ])
    """

    __slots__ = ("_stability",)

    def __init__(self, graph: GraphLike, labels: LabelsLike, stability: Reals) -> None:
        super().__init__(graph, labels)
        self._stability = frozen(np.array(stability, np.float64))

    @property
    def stability(self) -> Reals:
        """For each node, the mean Jaccard index of its community here and its community in a run.

        It is 1 if it had this very community in every run, and near 0 if it seldom had one like it.
        """
        return self._stability

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"stability": self._stability}

    def __setstate__(self, state: Any) -> None:
        super().__setstate__(state)
        self._stability = frozen(state["stability"])


def consensus(
    graph: GraphLike,
    method: Callable[..., LabelsLike] = leiden,
    *,
    runs: int = 20,
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Consensus:
    """Run a method with many seeds, and give each node the community that most runs vote for.

    Among the first ten runs, the start is the one with the highest mean `ari` with the rest. Each
    community of each run is matched to the one of the start that it overlaps most, and each node
    takes its most frequent match. That repeats from the result, up to five times. A community need
    not be connected.

    The time is that of the runs and O(runs * n) more, and the memory is O(runs * n + m).

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    method : callable, default `leiden`
        It is called as ``method(graph, seed=integer)``, and returns labels in any form. Use
        `functools.partial` for other options.
    runs : int, default 20
        The number of runs.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Consensus
        A `Partition`, with each node's ``stability`` from 0 to 1.

    See Also
    --------
    scan : Stability across resolutions.
    significance : Whether the communities are stronger than chance.

    Examples
    --------
    >>> found = consensus([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)])
    >>> found.communities
    [{0, 1, 2}, {3, 4, 5}]
    >>> found.stability
    array([1., 1., 1., 1., 1., 1.])
    """
    _check_method(method)
    runs, graph = check_integer("runs", runs, 2), as_graph(graph, threads, signed=True)
    seeds = np.random.default_rng(check_seed(seed)).integers(2**31, size=runs).tolist()
    found = []
    with Runner(threads, progress) as runner:
        for n_done, each in enumerate(seeds):
            runner.report("running", n_done, runs)
            result = with_threads(threads, partial(method, graph, seed=each))
            found.append(label_codes(result, graph.nodes, "the graph"))

    labels = _medoid(found[:MAX_MEDOID_CANDIDATES])
    for _ in range(MAX_VOTES):
        before, labels = labels, _vote(found, labels)
        if np.array_equal(labels, before):
            break
    return Consensus(graph, labels, np.mean([_jaccard(each, labels) for each in found], axis=0))


def _check_method(method: Callable[..., LabelsLike]) -> None:
    if not callable(method):
        raise TypeError(f"method must be a function such as cdcore.leiden, not {method!r}")
    try:
        inspect.signature(method).bind(None, seed=0)
    except TypeError as error:
        raise TypeError(
            f"consensus calls method(graph, seed=...), so that the runs differ, but: {error}"
        ) from None


def _medoid(partitions: list[Positions]) -> Positions:
    """Return the partition with the highest summed ARI to the others."""
    scores = np.zeros(len(partitions))
    for one, other in combinations(range(len(partitions)), 2):
        scores[[one, other]] += ari(partitions[one], partitions[other])
    return partitions[scores.argmax()]


def _vote(partitions: list[Positions], labels: Positions) -> Positions:
    """Match the partitions to some labels, and return each node's most frequent match."""
    matches = np.column_stack([_match(each, labels) for each in partitions])
    is_contested = (matches != labels[:, None]).any(axis=1)
    labels = labels.copy()
    labels[is_contested] = _modes(matches[is_contested])
    return labels


def _modes(rows: Positions) -> Positions:
    """Return each row's most frequent value, the lowest on a tie. SciPy's is slow to import."""
    rows, columns = np.sort(rows, axis=1), np.arange(rows.shape[1])
    run_starts = np.maximum.accumulate((np.diff(rows, prepend=-1) != 0) * columns, axis=1)
    longest = (columns - run_starts).argmax(axis=1, keepdims=True)
    return np.take_along_axis(rows, longest, axis=1)[:, 0]


def _match(partition: Positions, labels: Positions) -> Positions:
    """Return, for each node, the most frequent label in its community; on a tie, the highest."""
    keys = np.zeros(len(labels), np.int64)
    np.maximum.at(keys, partition, overlap_sizes(partition, labels) << 32 | labels)
    return (keys & 0xFFFFFFFF).astype(np.int32).take(partition)


def _jaccard(one: Positions, other: Positions) -> Reals:
    overlaps = overlap_sizes(one, other)
    return overlaps / (community_sizes(one) + community_sizes(other) - overlaps)
