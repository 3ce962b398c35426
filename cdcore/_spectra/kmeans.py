"""scikit-learn's k-means, from starts that make it repeatable and stable."""

import warnings
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn import config_context
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from cdcore._runner import Runner
from cdcore._types import Positions, Reals

# Held to one thread: its sums depend on their number, and GNU OpenMP hangs in a forked child.
OPENMP = ThreadpoolController().select(user_api="openmp")

MAX_RESTARTS = 30
# Work is counted in points times centres, and more in many dimensions.
CHEAP = 1_000_000  # for all restarts together
THREADED = 100_000  # smaller runs spend their time in Python
WAVE = 2  # restarts between looks at the results
CONFIRMED = 3  # times that a given start's result is found again, before the restarts end


def cluster_rows(
    points: Reals,
    centres: list[Reals],
    random: np.random.Generator,
    runner: Runner,
    *,
    thorough: bool = False,
) -> Positions:
    """Return the best clusters from some sets of k starting centres, and from random restarts.

    There are as many restarts as are cheap, and few if they confirm the first start. ``thorough``
    allows more, and runs each until no point moves. No cluster is empty.
    """
    k = len(centres[0])
    if k in (1, len(points)):
        return np.arange(len(points), dtype=np.int32) % k
    work = len(points) * (k + 16) * (1 + points.shape[1] // 16)
    n_restarts = min(CHEAP // work, MAX_RESTARTS) * (3 if thorough else 1)
    seeds = random.integers(2**32, size=n_restarts)
    starts = [*({"init": each} for each in centres), *({"random_state": seed} for seed in seeds)]

    def fit(_: object, options: dict[str, Any]) -> KMeans:
        with (
            OPENMP.limit(limits=1),
            config_context(assume_finite=True, skip_parameter_validation=True),
        ):
            return KMeans(k, n_init=1, tol=0 if thorough else 1e-4, **options).fit(points)

    models: list[KMeans] = []
    threads = range(runner.threads if work > THREADED else 1)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # too few clusters
        for first in range(0, len(starts), WAVE):
            models += runner.map(fit, threads, starts[first : first + WAVE])
            runner.report("k-means", len(models), len(starts))
            inertias = np.array([model.inertia_ for model in models])
            best = int(np.argmax(inertias <= inertias.min() * (1 + 1e-9)))
            alike = inertias <= inertias.min() * (1 + 1e-3)
            if not thorough and alike[0] and alike.sum() > CONFIRMED:
                break
    return _fill_empty(models[best].labels_, k)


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


def centres_of(points: Reals, labels: Positions) -> Reals:
    """Return the mean point of each label. Every label must occur."""
    shares = 1 / np.bincount(labels)[labels]
    return np.asarray(csr_array((shares, (labels, np.arange(len(labels))))) @ points)


def _fill_empty(labels: Positions, k: int) -> Positions:
    """Where points coincide, give each empty cluster a point of the largest."""
    sizes = np.bincount(labels, minlength=k)
    for empty in np.flatnonzero(sizes == 0):
        largest = sizes.argmax()
        labels[np.argmax(labels == largest)] = empty
        sizes[largest] -= 1
    return labels
