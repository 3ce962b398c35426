"""scikit-learn estimators, for features or for an adjacency matrix."""

from typing import Any

import cdcore
from cdcore._utils.options import Seed, check_integer
from cdcore.algorithms import SPECTRAL
from cdcore.algorithms.multilevel.options import ObjectiveName
from cdcore.algorithms.spectral.solver import SolverName
from cdcore.integrations._estimator import GraphClustering

__all__ = ["DLPA", "Leiden", "Louvain", "SpectralClustering"]

SOLVERS: dict[str | None, SolverName] = {
    None: "auto", "amg": "auto", "lobpcg": "auto", "arpack": "eigsh",
}  # fmt: skip


class Leiden(GraphClustering):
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


class Louvain(GraphClustering):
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


class DLPA(GraphClustering):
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


class SpectralClustering(GraphClustering):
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
