"""What the scikit-learn estimators share: turning ``X`` into a graph."""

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
from cdcore._utils.options import check_integer
from cdcore._utils.pickling import FORMAT_VERSION, check_version
from cdcore._utils.runner import available_threads
from cdcore.integrations._affinity import average_with_transpose

MAX_TREE_FEATURES = 15  # up to here scikit-learn would use a tree too, and SciPy's is quicker
AFFINITIES = "nearest_neighbors", "precomputed", "precomputed_nearest_neighbors", "rbf"


class GraphClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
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
        >>> from cdcore.integrations.sklearn import Leiden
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
