"""k-means with restarts: from a pivoted QR factorization, and then from k-means++."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from cdcore._utils.runner import Runner
from cdcore._utils.types import Integers, Positions, Reals
from cdcore.algorithms.spectral.dense import row_blocks, run_interruptibly
from cdcore.algorithms.spectral.lloyd import Clustering, kmeans_plus_plus, lloyd

TOLERANCE = 1e-4  # for the centers' squared shifts, as a share of the points' variance
MAX_RESTARTS = 30
# Work is counted in points times centers, with a surcharge for many dimensions.
MAX_RESTART_WORK = 1_000_000  # for all restarts together
MIN_THREADED_WORK = 100_000  # smaller runs spend their time in Python
RUNS_PER_BATCH = 2  # fixed, so that the threads do not decide when the restarts end
CONFIRMATIONS = 3  # restarts that must match the first start's inertia to end the search early


def kmeans(
    points: Reals,
    initial_centers: list[Reals],
    random: np.random.Generator,
    runner: Runner,
    *,
    thorough: bool = False,
) -> Positions:
    """Return the labels of lowest inertia, over the given sets of k centers and random restarts.

    There are as many restarts as are cheap, and few if they confirm the first start. ``thorough``
    allows three times as many, and runs each until no point moves. No cluster is empty.
    """
    k = len(initial_centers[0])
    if k == 1:
        return np.zeros(len(points), np.int32)
    if k == len(points):
        return np.arange(k, dtype=np.int32)
    work = len(points) * (k + 16) * (1 + points.shape[1] // 16)
    n_restarts = min(MAX_RESTART_WORK // work, MAX_RESTARTS) * (3 if thorough else 1)
    seeds = random.integers(2**32, size=n_restarts).tolist()
    mean = points.mean(axis=0)
    points = np.subtract(points, mean, order="C")  # distances round less near the origin
    tolerance = 0.0 if thorough else TOLERANCE * float(np.vdot(points, points)) / points.size

    def fit(_: object, start: Reals | int) -> Clustering:
        centers = kmeans_plus_plus(points, k, start) if isinstance(start, int) else start - mean
        return lloyd(points, centers, tolerance, runner)

    starts = [*initial_centers, *seeds]
    threads = range(runner.threads if work > MIN_THREADED_WORK else 1)
    runs: list[Clustering] = []
    for first in range(0, len(starts), RUNS_PER_BATCH):
        runs += runner.map(fit, threads, starts[first : first + RUNS_PER_BATCH])
        runner.report("k-means", len(runs), len(starts))
        inertias = np.array([run.inertia for run in runs])
        is_near_best = inertias <= inertias.min() * (1 + 1e-3)
        if not thorough and is_near_best[0] and is_near_best[1:].sum() >= CONFIRMATIONS:
            break
    # Among runs that differ only by rounding, the first wins.
    best = int(np.argmax(inertias <= inertias.min() * (1 + 1e-9)))
    return _fill_empty_clusters(runs[best].labels, k)


def pivoted_qr_labels(vectors: Reals, runner: Runner) -> Positions:
    """Cluster the rows of k orthonormal columns directly (Damle, Minden and Ying 2019).

    Column-pivoted QR of the transpose picks k rows that are nearly orthogonal. Their polar factor
    rotates them onto the axes, and each row is labeled by its largest coordinate.
    """
    k = vectors.shape[1]
    rows = vectors.astype(np.float32)
    pivots = _qr_pivots(rows)
    svd = partial(np.linalg.svd, rows[pivots].T)
    left, _, right = run_interruptibly(svd, 4 * k // 3, runner)
    rotation = np.vstack([left[block] @ right for block in row_blocks(k, k * k, k)])
    labels = np.empty(len(rows), np.int32)
    for block in row_blocks(len(rows), k * k, len(rows)):
        labels[block] = np.abs(rows[block] @ rotation).argmax(axis=1)
    labels[pivots] = np.arange(k)  # so that no cluster is empty
    return labels


def centroids(points: Reals, labels: Positions) -> Reals:
    """Return the mean point of each label. Every label must occur."""
    shares = 1 / np.bincount(labels)[labels]
    return np.asarray(csr_array((shares, (labels, np.arange(len(labels))))) @ points)


def _qr_pivots(rows: NDArray[np.float32]) -> Integers:
    """Pick each time the row that is farthest from the span of those picked before.

    This Gram-Schmidt computes only the pivots, and is several times faster than LAPACK's factors.
    """
    k = rows.shape[1]
    squared_distances = np.einsum("ij,ij->i", rows, rows)
    basis, pivots = np.zeros((k, k), np.float32), np.empty(k, np.int64)
    for step in range(k):
        pivot = pivots[step] = squared_distances.argmax()
        direction = rows[pivot] - (basis[:step] @ rows[pivot]) @ basis[:step]
        basis[step] = direction / np.linalg.norm(direction)
        squared_distances -= (rows @ basis[step]) ** 2
        squared_distances[pivot] = -np.inf
    return pivots


def _fill_empty_clusters(labels: Positions, k: int) -> Positions:
    """Give each empty cluster a point of the largest. They occur only where points coincide."""
    sizes = np.bincount(labels, minlength=k)
    for empty in np.flatnonzero(sizes == 0):
        largest = sizes.argmax()
        labels[np.argmax(labels == largest)] = empty
        sizes[largest] -= 1
    return labels
