"""scikit-learn's k-means, from starts that make it repeatable and stable."""

import warnings

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from cdcore._runner import Runner
from cdcore._spectra.native import serial_openmp
from cdcore._types import Positions, Reals

MAX_RESTARTS = 30
RESTART_BUDGET = 2_000_000  # for all restarts: points times centres, and more in many dimensions
THREADED = 20_000  # of the same work; smaller runs spend their time in Python


def cluster_rows(
    points: Reals, k: int, start: Positions | None, random: np.random.Generator, runner: Runner
) -> Positions:
    """Return exactly ``k`` clusters: the best from given labels and from random restarts.

    With ``start``, there are only as many restarts as are cheap.
    """
    if k in (1, len(points)):
        return np.arange(len(points), dtype=np.int32) % k
    work = len(points) * (k + 16) * (1 + points.shape[1] // 16)
    n_restarts = min(max(RESTART_BUDGET // work, 0 if start is not None else 4), MAX_RESTARTS)
    points = np.ascontiguousarray(points / np.abs(points).max())
    models = [
        KMeans(k, n_init=1, random_state=seed) for seed in random.integers(2**32, size=n_restarts)
    ]
    if start is not None:
        models.insert(0, KMeans(k, init=centres_of(points, start, k), n_init=1))

    def fit(_: object, model: KMeans) -> None:
        with serial_openmp():
            model.fit(points)

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # too few clusters
        runner.map(fit, range(runner.threads if work > THREADED else 1), models, "k-means")
    least = min(model.inertia_ for model in models)
    labels = next(model.labels_ for model in models if model.inertia_ <= least * (1 + 1e-9))
    return _fill_empty(labels, k)


def pivoted_start(vectors: Reals) -> Positions:
    """Label the rows of orthonormal columns by the nearest of as many well-spread rows.

    Those are the pivots of a QR factorisation (Damle, Minden and Ying 2019). Only their choice is
    computed, one product at a time, which is several times quicker than LAPACK's whole factors.
    """
    k = vectors.shape[1]
    rows = vectors.astype(np.float32)
    remaining = np.einsum("ij,ij->i", rows, rows)
    axes, pivots = np.zeros((k, k), np.float32), np.empty(k, np.int64)
    for step in range(k):
        pivot = pivots[step] = remaining.argmax()
        axis = rows[pivot] - (axes[:step] @ rows[pivot]) @ axes[:step]
        axes[step] = axis / np.linalg.norm(axis)
        remaining -= (rows @ axes[step]) ** 2
        remaining[pivot] = -np.inf
    left, _, right = np.linalg.svd(rows[pivots].T)
    labels: Positions = np.abs(rows @ (left @ right)).argmax(axis=1).astype(np.int32)
    labels[pivots] = np.arange(k)
    return labels


def centres_of(points: Reals, labels: Positions, k: int) -> Reals:
    """Return the mean point of each label. Every label must occur."""
    shares = 1 / np.bincount(labels)[labels]
    centres: Reals = (
        csr_array((shares, (labels, np.arange(len(labels)))), (k, len(labels))) @ points
    )
    return centres


def _fill_empty(labels: Positions, k: int) -> Positions:
    """Where points coincide, give each empty cluster a point of the largest."""
    sizes = np.bincount(labels, minlength=k)
    for empty in np.flatnonzero(sizes == 0):
        largest = sizes.argmax()
        labels[np.argmax(labels == largest)] = empty
        sizes[largest] -= 1
    return labels
