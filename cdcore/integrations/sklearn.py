"""scikit-learn estimators, for features or for an adjacency matrix."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from scipy.sparse import csr_array, csr_matrix, diags_array, issparse
from scipy.spatial import KDTree
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.validation import validate_data

import cdcore
from cdcore._options import Seed, check_integer
from cdcore._runner import available_threads
from cdcore._spectra.solver import SolverName
from cdcore.algorithms import SPECTRAL
from cdcore.algorithms.multilevel import Objective

__all__ = ["DLPA", "Leiden", "Louvain", "SpectralClustering"]

TREE_FEATURES = 15  # up to here scikit-learn would use a tree too, and SciPy's is quicker
AFFINITIES = "nearest_neighbors", "precomputed", "precomputed_nearest_neighbors", "rbf"
SOLVERS: dict[str | None, SolverName] = {
    None: "auto", "amg": "auto", "lobpcg": "auto", "arpack": "eigsh",
}  # fmt: skip


class _GraphClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Builds the graph for a method."""

    affinity: str
    n_neighbors: int
    metric: str
    gamma: float
    n_jobs: int | None
    _keeps_diagonal = True

    def fit(self, X: Any, y: None = None) -> Self:
        """Cluster the rows of ``X``: features, or whatever ``affinity`` names. ``y`` is ignored."""
        if self.affinity not in AFFINITIES:
            raise ValueError(f"affinity must be one of {AFFINITIES}, not {self.affinity!r}")
        X = validate_data(self, X, accept_sparse="csr", ensure_min_samples=2)
        threads = None if self.n_jobs is None else effective_n_jobs(self.n_jobs)
        self.affinity_matrix_ = matrix = self._affinities(X, threads)
        if matrix.diagonal().any() and not (self._keeps_diagonal and matrix is X):
            matrix = csr_array(matrix, dtype=np.float64)
            matrix = matrix - diags_array(matrix.diagonal())
        self.partition_ = self._find(cdcore.Graph(matrix, threads=threads), threads)
        self.labels_ = np.array(self.partition_)
        return self

    def _affinities(self, X: Any, threads: int | None) -> Any:
        if self.affinity == "precomputed":
            return X
        if self.affinity == "rbf":
            return rbf_kernel(X, gamma=self.gamma)
        nearest = self._nearest(X, available_threads() if threads is None else threads)
        return (nearest + nearest.T) / 2

    def _nearest(self, X: Any, threads: int) -> Any:
        n_samples = X.shape[0]
        count = min(check_integer("n_neighbors", self.n_neighbors, 1), n_samples)
        metric = self.metric if self.affinity == "nearest_neighbors" else "precomputed"
        if metric in ("minkowski", "euclidean") and not issparse(X) and X.shape[1] <= TREE_FEATURES:
            columns = KDTree(X).query(X, count, workers=threads)[1].ravel()
            if columns.max() == n_samples:  # the tree's mark for no neighbour
                raise ValueError("X holds values so large that distances overflow; rescale it")
            offsets = np.arange(n_samples + 1) * count
            return csr_matrix((np.ones(len(columns)), columns, offsets), (n_samples, n_samples))
        search = NearestNeighbors(n_neighbors=count, metric=metric, n_jobs=threads)
        return search.fit(X).kneighbors_graph(X)

    def _find(self, graph: cdcore.Graph, threads: int | None) -> cdcore.Partition:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        is_square = "precomputed" in self.affinity or self.metric == "precomputed"
        tags.input_tags.pairwise = tags.input_tags.positive_only = is_square
        return tags


class Leiden(_GraphClustering):
    """Clustering by `cdcore.leiden`.

    Parameters
    ----------
    resolution, objective, max_size, iterations, effort
        As in `cdcore.leiden`.
    affinity
        ``"nearest_neighbors"`` joins each sample to its ``n_neighbors`` nearest by ``metric``,
        itself included; an edge weighs 1 if both ends choose it, and otherwise 0.5.
        ``"precomputed_nearest_neighbors"`` does so from a matrix of distances. ``"rbf"`` is the
        Gaussian kernel with ``gamma``. With ``"precomputed"``, ``X`` is the adjacency matrix.
    random_state
        The seed.
    n_jobs
        The number of threads; by default, one for each core.

    Attributes
    ----------
    labels_ : numpy.ndarray
        Each sample's cluster, numbered from the largest.
    partition_ : cdcore.Partition
    affinity_matrix_ : array or sparse matrix

    Examples
    --------
    >>> Leiden(n_neighbors=3).fit_predict([[0], [1], [2], [10], [11], [12]]).tolist()
    [0, 0, 0, 1, 1, 1]
    """

    def __init__(
        self,
        resolution: float = 1.0,
        *,
        objective: Objective = "modularity",
        max_size: int | None = None,
        iterations: int = 1,
        effort: int = 1,
        affinity: str = "nearest_neighbors",
        n_neighbors: int = 10,
        metric: str = "minkowski",
        gamma: float = 1.0,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.resolution, self.objective, self.max_size = resolution, objective, max_size
        self.iterations, self.effort, self.random_state = iterations, effort, random_state
        self.affinity, self.n_neighbors, self.metric = affinity, n_neighbors, metric
        self.gamma, self.n_jobs = gamma, n_jobs

    def _find(self, graph: cdcore.Graph, threads: int | None) -> cdcore.Partition:
        return cdcore.leiden(
            graph,
            resolution=self.resolution,
            objective=self.objective,
            max_size=self.max_size,
            iterations=self.iterations,
            effort=self.effort,
            seed=self.random_state,
            threads=threads,
        )


class Louvain(_GraphClustering):
    """Clustering by `cdcore.louvain`. The parameters and attributes are as in `Leiden`."""

    def __init__(
        self,
        resolution: float = 1.0,
        *,
        objective: Objective = "modularity",
        max_size: int | None = None,
        affinity: str = "nearest_neighbors",
        n_neighbors: int = 10,
        metric: str = "minkowski",
        gamma: float = 1.0,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.resolution, self.objective, self.max_size = resolution, objective, max_size
        self.affinity, self.n_neighbors, self.metric = affinity, n_neighbors, metric
        self.gamma, self.random_state, self.n_jobs = gamma, random_state, n_jobs

    def _find(self, graph: cdcore.Graph, threads: int | None) -> cdcore.Partition:
        return cdcore.louvain(
            graph,
            resolution=self.resolution,
            objective=self.objective,
            max_size=self.max_size,
            seed=self.random_state,
            threads=threads,
        )


class DLPA(_GraphClustering):
    """Clustering by `cdcore.dlpa`, whose ``tolerance`` is ``tol``. The rest is as in `Leiden`."""

    def __init__(
        self,
        *,
        max_sweeps: int = 5,
        stable_ratio: float = 0.99,
        tol: float = 1e-4,
        affinity: str = "nearest_neighbors",
        n_neighbors: int = 10,
        metric: str = "minkowski",
        gamma: float = 1.0,
        n_jobs: int | None = None,
    ) -> None:
        self.max_sweeps, self.stable_ratio, self.tol = max_sweeps, stable_ratio, tol
        self.affinity, self.n_neighbors, self.metric = affinity, n_neighbors, metric
        self.gamma, self.n_jobs = gamma, n_jobs

    def _find(self, graph: cdcore.Graph, threads: int | None) -> cdcore.Partition:
        return cdcore.dlpa(
            graph,
            max_sweeps=self.max_sweeps,
            stable_ratio=self.stable_ratio,
            tolerance=self.tol,
            threads=threads,
        )


class SpectralClustering(_GraphClustering):
    """Clustering by a spectral method. As in scikit-learn, the diagonal is ignored.

    Parameters
    ----------
    n_clusters
        None leaves the number to `cdcore.choose_k`.
    method
        ``"normalized_cut"``, ``"ratio_cut"`` or ``"spectral_modularity"``.
    eigen_solver
        ``"arpack"`` is ``solver="eigsh"``. None, ``"lobpcg"`` and ``"amg"`` are ``solver="auto"``.

    The other parameters and the attributes are as in `Leiden`.
    """

    _keeps_diagonal = False

    def __init__(
        self,
        n_clusters: int | None = 8,
        *,
        method: str = "normalized_cut",
        eigen_solver: str | None = None,
        affinity: str = "nearest_neighbors",
        n_neighbors: int = 10,
        metric: str = "minkowski",
        gamma: float = 1.0,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters, self.method, self.eigen_solver = n_clusters, method, eigen_solver
        self.affinity, self.n_neighbors, self.metric = affinity, n_neighbors, metric
        self.gamma, self.random_state, self.n_jobs = gamma, random_state, n_jobs

    def _find(self, graph: cdcore.Graph, threads: int | None) -> cdcore.Partition:
        if self.method not in SPECTRAL:
            raise ValueError(f"method must be one of {SPECTRAL}, not {self.method!r}")
        if self.eigen_solver not in SOLVERS:
            raise ValueError(f"eigen_solver must be one of {[*SOLVERS]}, not {self.eigen_solver!r}")
        if self.n_clusters is not None:
            check_integer("n_clusters", self.n_clusters, 1, graph.n_nodes)
        options = {"solver": SOLVERS[self.eigen_solver], "seed": self.random_state}
        found: cdcore.Partition = getattr(cdcore, self.method)(
            graph, self.n_clusters, threads=threads, **options
        )
        return found
