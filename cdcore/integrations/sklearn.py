"""scikit-learn estimators, for features or for an adjacency matrix."""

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
from cdcore._utils.options import Seed, check_integer
from cdcore._utils.pickling import FORMAT_VERSION, check_version
from cdcore._utils.runner import available_threads
from cdcore.algorithms import SPECTRAL
from cdcore.algorithms.multilevel.options import ObjectiveName
from cdcore.algorithms.spectral.solver import SolverName
from cdcore.integrations._affinity import average_with_transpose

__all__ = ["DLPA", "Leiden", "Louvain", "SpectralClustering"]

MAX_TREE_FEATURES = 15  # up to here scikit-learn would use a tree too, and SciPy's is quicker
AFFINITIES = "nearest_neighbors", "precomputed", "precomputed_nearest_neighbors", "rbf"
SOLVERS: dict[str | None, SolverName] = {
    None: "auto", "amg": "auto", "lobpcg": "auto", "arpack": "eigsh",
}  # fmt: skip


class _GraphClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """The base of the estimators: it turns ``X`` into a graph, which a subclass clusters."""

    affinity: str
    n_neighbors: int
    metric: str
    gamma: float
    n_jobs: int | None
    _keeps_diagonal = True

    def fit(self, X: Any, y: None = None) -> Self:
        """Build a graph of the samples, and cluster it.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features) or (n_samples, n_samples)
            What it holds depends on ``affinity``:

            - ``"nearest_neighbors"``: features. Each sample is joined to its nearest neighbors. An
              edge weighs 1 if both ends choose it, and otherwise 0.5.
            - ``"precomputed_nearest_neighbors"``: distances, which are joined in the same way.
            - ``"precomputed"``: the adjacency matrix. If it is not symmetric, it is averaged with
              its transpose, as in scikit-learn.
            - ``"rbf"``: features, all pairs of which are joined by a Gaussian kernel.
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted estimator.

        See Also
        --------
        fit_predict : Also returns ``labels_``.

        Examples
        --------
        >>> Leiden(affinity="precomputed").fit([[0, 1, 0], [1, 0, 0], [0, 0, 0]]).labels_.tolist()
        [0, 0, 1]
        """
        if self.affinity not in AFFINITIES:
            raise ValueError(f"affinity must be one of {AFFINITIES}, not {self.affinity!r}")
        X = validate_data(self, X, accept_sparse="csr", ensure_min_samples=2)
        threads = None if self.n_jobs is None else effective_n_jobs(self.n_jobs)
        self.affinity_matrix_ = self._affinities(X, threads)
        self.partition_ = self._cluster(self._build_graph(threads), threads)
        self.labels_ = np.array(self.partition_)
        return self

    def _build_graph(self, threads: int | None) -> cdcore.Graph:
        matrix = self.affinity_matrix_
        keeps_diagonal = self._keeps_diagonal and self.affinity == "precomputed"
        if not keeps_diagonal and matrix.diagonal().any():
            matrix = csr_array(matrix, dtype=np.float64)
            matrix = matrix - diags_array(matrix.diagonal())
        return average_with_transpose(matrix, use_weights=True, threads=threads)

    def _affinities(self, X: Any, threads: int | None) -> Any:
        if self.affinity == "precomputed":
            _check_affinities(X)
            return X
        if self.affinity == "rbf":
            return rbf_kernel(X, gamma=self.gamma)
        nearest = self._neighbor_graph(X, available_threads() if threads is None else threads)
        return (nearest + nearest.T) / 2

    def _neighbor_graph(self, X: Any, threads: int) -> Any:
        n_samples = X.shape[0]
        count = min(check_integer("n_neighbors", self.n_neighbors, 1), n_samples)
        metric = self.metric if self.affinity == "nearest_neighbors" else "precomputed"
        is_euclidean = metric in ("minkowski", "euclidean")
        if is_euclidean and not issparse(X) and X.shape[1] <= MAX_TREE_FEATURES:
            columns = KDTree(X).query(X, count, workers=threads)[1].ravel()
            if columns.max() == n_samples:  # SciPy's index for a missing neighbor
                raise ValueError("X holds values so large that distances overflow; rescale it")
            offsets = np.arange(n_samples + 1) * count
            return csr_matrix((np.ones(len(columns)), columns, offsets), (n_samples, n_samples))
        search = NearestNeighbors(n_neighbors=count, metric=metric, n_jobs=threads)
        return search.fit(X).kneighbors_graph(X)

    def _cluster(self, graph: cdcore.Graph, threads: int | None) -> cdcore.Partition:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        is_square = "precomputed" in self.affinity or self.metric == "precomputed"
        tags.input_tags.pairwise = tags.input_tags.positive_only = is_square
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "version": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        check_version(state.pop("version", 1))
        super().__setstate__(state)


def _check_affinities(matrix: Any) -> None:
    """Refuse the matrix of a bipartite or signed graph. `Graph` would name options that we lack."""
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"precomputed affinities must be square, not of shape {matrix.shape}; for two kinds of "
            "node, use cdcore.leiden(cdcore.Graph(X, bipartite=True))"
        )
    if (lowest := matrix.min()) < 0:
        raise ValueError(
            f"precomputed affinities cannot be negative, but X has the weight {lowest}; if that "
            "pushes samples apart, use cdcore.leiden(cdcore.Graph(X, signed=True))"
        )


class Leiden(_GraphClustering):
    """Clustering by the Leiden algorithm.

    Parameters
    ----------
    resolution : float, optional
        Higher values give more clusters. The default is 1 for modularity, and for CPM the mean
        weight for each pair of samples that have edges.
    n_clusters : int, optional
        The exact number of clusters; see ``k`` in `cdcore.leiden`.
    objective : {"modularity", "cpm"}, default "modularity"
        The quality function.
    max_size : int, optional
        The most samples in a cluster.
    iterations : int, default 1
        The number of iterations. -1 runs until nothing changes.
    effort : int, default 1
        Higher values search longer for a better partition; see `cdcore.leiden`.
    affinity : str, default "nearest_neighbors"
        How ``X`` becomes a graph: ``"nearest_neighbors"``, ``"precomputed_nearest_neighbors"``,
        ``"precomputed"`` or ``"rbf"``. See `fit`.
    n_neighbors : int, default 10
        The number of nearest neighbors of each sample, itself included.
    metric : str, default "minkowski"
        The distance between features, as in `sklearn.neighbors.NearestNeighbors`.
    gamma : float, default 1.0
        The coefficient of the ``"rbf"`` kernel.
    random_state : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    n_jobs : int, optional
        The number of threads, as in joblib; by default, one for each core.

    Attributes
    ----------
    labels_ : numpy.ndarray of shape (n_samples,)
        Each sample's cluster, numbered from the largest.
    partition_ : cdcore.Partition
        The full result.
    affinity_matrix_ : array or sparse matrix of shape (n_samples, n_samples)
        The matrix from which the graph was built.
    n_features_in_ : int
        The number of columns of ``X``.

    See Also
    --------
    cdcore.leiden : The same method, on a graph.
    Louvain : The method without refinement.

    References
    ----------
    .. [1] V. A. Traag, L. Waltman and N. J. van Eck, "From Louvain to Leiden: guaranteeing
       well-connected communities", Scientific Reports 9, 5233 (2019).

    Examples
    --------
    >>> Leiden(n_neighbors=3).fit_predict([[0], [1], [2], [10], [11], [12]]).tolist()
    [0, 0, 0, 1, 1, 1]
    """

    def __init__(
        self,
        resolution: float | None = None,
        *,
        n_clusters: int | None = None,
        objective: ObjectiveName = "modularity",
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
        self.gamma, self.n_jobs, self.n_clusters = gamma, n_jobs, n_clusters

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"n_clusters": None, **state})  # which version 1 did not have

    def _cluster(self, graph: cdcore.Graph, threads: int | None) -> cdcore.Partition:
        return cdcore.leiden(
            graph,
            self.n_clusters,
            resolution=self.resolution,
            objective=self.objective,
            max_size=self.max_size,
            iterations=self.iterations,
            effort=self.effort,
            seed=self.random_state,
            threads=threads,
        )


class Louvain(_GraphClustering):
    """Clustering by the Louvain algorithm.

    Parameters
    ----------
    resolution : float, optional
        Higher values give more clusters. The default is 1 for modularity, and for CPM the mean
        weight for each pair of samples that have edges.
    objective : {"modularity", "cpm"}, default "modularity"
        The quality function.
    max_size : int, optional
        The most samples in a cluster.
    affinity : str, default "nearest_neighbors"
        How ``X`` becomes a graph: ``"nearest_neighbors"``, ``"precomputed_nearest_neighbors"``,
        ``"precomputed"`` or ``"rbf"``. See `fit`.
    n_neighbors : int, default 10
        The number of nearest neighbors of each sample, itself included.
    metric : str, default "minkowski"
        The distance between features, as in `sklearn.neighbors.NearestNeighbors`.
    gamma : float, default 1.0
        The coefficient of the ``"rbf"`` kernel.
    random_state : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    n_jobs : int, optional
        The number of threads, as in joblib; by default, one for each core.

    Attributes
    ----------
    labels_ : numpy.ndarray of shape (n_samples,)
        Each sample's cluster, numbered from the largest.
    partition_ : cdcore.Partition
        The full result.
    affinity_matrix_ : array or sparse matrix of shape (n_samples, n_samples)
        The matrix from which the graph was built.
    n_features_in_ : int
        The number of columns of ``X``.

    See Also
    --------
    cdcore.louvain : The same method, on a graph.
    Leiden : Adds a refinement phase.

    References
    ----------
    .. [1] V. D. Blondel, J.-L. Guillaume, R. Lambiotte and E. Lefebvre, "Fast unfolding of
       communities in large networks", Journal of Statistical Mechanics, P10008 (2008).

    Examples
    --------
    >>> Louvain(n_neighbors=3).fit_predict([[0], [1], [2], [10], [11], [12]]).tolist()
    [0, 0, 0, 1, 1, 1]
    """

    def __init__(
        self,
        resolution: float | None = None,
        *,
        objective: ObjectiveName = "modularity",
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

    def _cluster(self, graph: cdcore.Graph, threads: int | None) -> cdcore.Partition:
        return cdcore.louvain(
            graph,
            resolution=self.resolution,
            objective=self.objective,
            max_size=self.max_size,
            seed=self.random_state,
            threads=threads,
        )


class DLPA(_GraphClustering):
    """Clustering by label propagation and greedy merging on neighborhood densities.

    Parameters
    ----------
    max_sweeps : int, default 5
        The most sweeps over the samples in one round.
    stable_ratio : float, default 0.99
        Sweeps stop sooner once more than this share of the samples keep their label.
    merge_threshold : float, default 0.2
        How strongly two clusters must be linked to merge; see `cdcore.dlpa`. With 0, every pair
        that raises modularity may merge, which gives fewer clusters.
    tol : float, default 1e-4
        Rounds stop once modularity, on the densities, gains less than this.
    affinity : str, default "nearest_neighbors"
        How ``X`` becomes a graph: ``"nearest_neighbors"``, ``"precomputed_nearest_neighbors"``,
        ``"precomputed"`` or ``"rbf"``. See `fit`.
    n_neighbors : int, default 10
        The number of nearest neighbors of each sample, itself included.
    metric : str, default "minkowski"
        The distance between features, as in `sklearn.neighbors.NearestNeighbors`.
    gamma : float, default 1.0
        The coefficient of the ``"rbf"`` kernel.
    n_jobs : int, optional
        The number of threads, as in joblib; by default, one for each core.

    Attributes
    ----------
    labels_ : numpy.ndarray of shape (n_samples,)
        Each sample's cluster, numbered from the largest.
    partition_ : cdcore.Partition
        The full result.
    affinity_matrix_ : array or sparse matrix of shape (n_samples, n_samples)
        The matrix from which the graph was built.
    n_features_in_ : int
        The number of columns of ``X``.

    See Also
    --------
    cdcore.dlpa : The same method, on a graph.
    Leiden : Has a resolution, to set the size of clusters.

    References
    ----------
    .. [1] Liu Haoxia and Peng Shanglian (2015), doi:10.11925/infotech.1003-3513.2015.04.08.

    Examples
    --------
    >>> DLPA(n_neighbors=3).fit_predict([[0], [1], [2], [10], [11], [12]]).tolist()
    [0, 0, 0, 1, 1, 1]
    """

    def __init__(
        self,
        *,
        max_sweeps: int = 5,
        stable_ratio: float = 0.99,
        merge_threshold: float = 0.2,
        tol: float = 1e-4,
        affinity: str = "nearest_neighbors",
        n_neighbors: int = 10,
        metric: str = "minkowski",
        gamma: float = 1.0,
        n_jobs: int | None = None,
    ) -> None:
        self.max_sweeps, self.stable_ratio = max_sweeps, stable_ratio
        self.merge_threshold, self.tol = merge_threshold, tol
        self.affinity, self.n_neighbors, self.metric = affinity, n_neighbors, metric
        self.gamma, self.n_jobs = gamma, n_jobs

    def _cluster(self, graph: cdcore.Graph, threads: int | None) -> cdcore.Partition:
        return cdcore.dlpa(
            graph,
            max_sweeps=self.max_sweeps,
            stable_ratio=self.stable_ratio,
            merge_threshold=self.merge_threshold,
            tolerance=self.tol,
            threads=threads,
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Format version 1 had no threshold, and merged every pair that gains.
        super().__setstate__({"merge_threshold": 0.0, **state})


class SpectralClustering(_GraphClustering):
    """Clustering by a spectral method. As in scikit-learn, the diagonal is ignored.

    Parameters
    ----------
    n_clusters : int or None, default 8
        The number of clusters. None leaves it to `cdcore.choose_k`.
    method : {"normalized_cut", "ratio_cut", "spectral_modularity"}, default "normalized_cut"
        The function of cdcore that is run.
    eigen_solver : {"arpack", "lobpcg", "amg"}, optional
        ``"arpack"`` is cdcore's ``solver="eigsh"``, and the others are ``solver="auto"``.
    affinity : str, default "nearest_neighbors"
        How ``X`` becomes a graph: ``"nearest_neighbors"``, ``"precomputed_nearest_neighbors"``,
        ``"precomputed"`` or ``"rbf"``. See `fit`.
    n_neighbors : int, default 10
        The number of nearest neighbors of each sample, itself included.
    metric : str, default "minkowski"
        The distance between features, as in `sklearn.neighbors.NearestNeighbors`.
    gamma : float, default 1.0
        The coefficient of the ``"rbf"`` kernel.
    random_state : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    n_jobs : int, optional
        The number of threads, as in joblib; by default, one for each core.

    Attributes
    ----------
    labels_ : numpy.ndarray of shape (n_samples,)
        Each sample's cluster, numbered from the largest.
    partition_ : cdcore.Partition
        The full result.
    affinity_matrix_ : array or sparse matrix of shape (n_samples, n_samples)
        The matrix from which the graph was built.
    n_features_in_ : int
        The number of columns of ``X``.

    See Also
    --------
    cdcore.normalized_cut : The default method, on a graph.
    sklearn.cluster.SpectralClustering : The estimator that this one replaces.

    References
    ----------
    .. [1] J. Shi and J. Malik, "Normalized cuts and image segmentation", IEEE Transactions on
       Pattern Analysis and Machine Intelligence 22, 888 (2000).

    Examples
    --------
    >>> SpectralClustering(2, n_neighbors=3).fit_predict([[0], [1], [2], [10], [11], [12]]).tolist()
    [0, 0, 0, 1, 1, 1]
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

    def _cluster(self, graph: cdcore.Graph, threads: int | None) -> cdcore.Partition:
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
