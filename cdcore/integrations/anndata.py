"""Leiden on an ``AnnData``, in place of ``scanpy.tl.leiden``. scanpy itself is not needed."""

import re
from collections.abc import Sequence
from enum import Enum
from typing import Any

import numpy as np
from scipy.sparse import csr_array, triu

import cdcore
from cdcore._core.csr import Csr
from cdcore._core.objectives import modularity_of
from cdcore._utils.options import Seed
from cdcore._utils.types import Flags, Positions
from cdcore.algorithms.multilevel.options import ObjectiveName
from cdcore.graph import csr_of, graph_data_of
from cdcore.integrations._affinity import average_with_transpose

__all__ = ["leiden"]

FLAVORS = "leidenalg", "igraph", "networkit"

# By the name of leidenalg's class, or by igraph's `objective_function`.
OBJECTIVES: dict[str, ObjectiveName] = {
    "rbconfigurationvertexpartition": "modularity",
    "modularityvertexpartition": "modularity",
    "modularity": "modularity",
    "cpmvertexpartition": "cpm",
    "cpm": "cpm",
}


class _Default(Enum):
    """Marks an argument that was left out, where None has a meaning of its own."""

    UNSET = "unset"


_RandomState = int | np.integer | np.random.Generator | np.random.RandomState | _Default | None


def leiden(
    adata: Any,
    resolution: float | None = 1,
    *,
    restrict_to: tuple[str, Sequence[str]] | None = None,
    random_state: _RandomState = _Default.UNSET,
    rng: Any = _Default.UNSET,
    key_added: str | None = None,
    out: Any = False,
    adjacency: Any = None,
    use: Any = None,
    neighbors_key: str | None = None,
    obsp: str | None = None,
    directed: bool | None = None,
    use_weights: bool = True,
    n_iterations: int = -1,
    partition_type: type | None = None,
    copy: bool = False,
    flavor: str | None = None,
    objective_function: str = "modularity",
    initial_membership: Sequence[int] | None = None,
    max_comm_size: int = 0,
    n_jobs: int | None = None,
    threads: int | None = None,
) -> Any:
    """Cluster cells on their neighborhood graph, with the arguments of ``scanpy.tl.leiden``.

    The clusters go to ``adata.obs[key]`` as a Categorical of strings, ``"0"`` being the largest.
    ``adata.uns[key]`` gets the ``"params"``, and the ``"modularity"`` as ``flavor`` defines it.
    As in scanpy, each entry of the matrix is an edge: mutual neighbors have two, and a diagonal
    entry is one self-loop.

    Parameters
    ----------
    adata : anndata.AnnData
        The cells, usually after ``scanpy.pp.neighbors``.
    resolution : float or None, default 1
        Higher values give more clusters. None is 1.
    restrict_to : (str, sequence of str), optional
        A column of ``adata.obs`` and some of its categories. Only those cells are clustered, and
        the others keep their category.
    random_state : int, numpy.random.RandomState or None, default 0
        The seed, which is recorded in ``"params"``. None takes fresh entropy.
    rng : int, numpy.random.Generator or None, optional
        In place of ``random_state``, whatever `numpy.random.default_rng` takes. It is not recorded.
    key_added : str, optional
        The key; by default ``"leiden"``, or with ``restrict_to`` ``"leiden_R"``.
    out : bool, str or accessor, default False
        True returns the clusters and writes nothing. ``"obs.name"`` or ``A.obs["name"]`` gives the
        key, and needs a version of anndata that has ``anndata.acc``.
    adjacency : sparse matrix or array, optional
        The graph. By default it is the connectivities of ``scanpy.pp.neighbors``.
    use : str or accessor, optional
        The graph, as ``"obsp.name"`` or ``A.obsp["name"]``. It needs ``anndata.acc`` too.
    neighbors_key : str, optional
        The ``key_added`` of the run of ``scanpy.pp.neighbors`` whose graph is used.
    obsp : str, optional
        The graph's key in ``adata.obsp``.
    directed : bool, optional
        Whether each entry is an arc from its row to its column, in clustering and in the reported
        modularity. CPM then charges ``resolution`` for each ordered pair. By default it is true
        for leidenalg's flavor, and NetworKit's cannot be directed.
    use_weights : bool, default True
        With False, each entry that is not 0 counts as 1.
    n_iterations : int, default -1
        The number of Leiden's iterations. A negative number runs until nothing changes.
    partition_type : type, optional
        The class of leidenalg for modularity, RB configuration or CPM.
    copy : bool, default False
        Whether to change and return a copy of ``adata``.
    flavor : {"leidenalg", "igraph", "networkit"}, optional
        Whose conventions to follow; by default leidenalg's. NetworKit's reads only the entries
        above the diagonal. None of these packages is needed.
    objective_function : {"modularity", "CPM"}, default "modularity"
        The objective, where no ``partition_type`` is given.
    initial_membership : sequence of int, optional
        A cluster for each cell, to start from.
    max_comm_size : int, default 0
        The most cells in a cluster. 0 sets no limit.
    n_jobs : int, optional
        The name in scanpy for ``threads``, in which a negative number means all cores.
    threads : int, optional
        The number of threads; by default, one for each core. It never changes the result.

    Returns
    -------
    anndata.AnnData, pandas.Categorical or None
        The copy with ``copy=True``, the clusters with ``out=True``, and otherwise None.

    See Also
    --------
    cdcore.leiden : The same method, on any graph.

    References
    ----------
    .. [1] V. A. Traag, L. Waltman and N. J. van Eck, "From Louvain to Leiden: guaranteeing
       well-connected communities", Scientific Reports 9, 5233 (2019).

    Examples
    --------
    >>> from anndata import AnnData
    >>> cells = AnnData(np.zeros((6, 1)))
    >>> cells.obsp["connectivities"] = csr_array(np.kron(np.eye(2), 1 - np.eye(3)))
    >>> leiden(cells)
    >>> cells.obs["leiden"].tolist(), cells.uns["leiden"]["modularity"]
    (['0', '0', '0', '1', '1', '1'], 0.5)
    """
    flavor = "leidenalg" if flavor is None else flavor
    if flavor not in FLAVORS:
        raise ValueError(f"flavor must be one of {FLAVORS}, not {flavor!r}")
    is_directed = flavor == "leidenalg" if directed is None else directed
    if is_directed and flavor == "networkit":
        raise ValueError("flavor='networkit' cannot be used with directed=True")
    if not n_iterations:
        raise ValueError("n_iterations must be positive, or negative to run until stable")
    if copy and out is True:
        raise ValueError("copy=True cannot be used with out=True")
    name = objective_function if partition_type is None else partition_type.__name__
    if name.lower() not in OBJECTIVES:
        raise ValueError(f"cdcore optimizes modularity and CPM, but not {name}")
    objective = OBJECTIVES[name.lower()]
    key = _output_key(key_added, out, is_restricted=restrict_to is not None)
    seed, seed_params = _choose_seed(random_state, rng)
    if threads is None and n_jobs is not None and n_jobs > 0:
        threads = n_jobs

    matrix = _choose_matrix(adata, adjacency, use, obsp, neighbors_key)
    if restrict_to is not None:
        chosen = _chosen_cells(adata, *restrict_to)
        matrix = matrix[chosen][:, chosen]
    if flavor == "networkit":
        matrix = triu(matrix, 1, "csr")
    graph = _build_graph(matrix, use_weights, is_directed, threads)

    gamma = 1 if resolution is None else resolution
    labels = cdcore.leiden(
        graph,
        # Our edges weigh half of scanpy's. If directed, its CPM also charges each pair twice.
        resolution=gamma / 2 if objective == "cpm" and not is_directed else gamma,
        objective=objective,
        initial=None if initial_membership is None else np.asarray(initial_membership),
        max_size=max_comm_size or None,
        iterations=max(n_iterations, -1),
        seed=seed,
        threads=threads,
    ).labels

    if restrict_to is None:
        clusters = _name_clusters(labels)
    else:
        clusters = _name_subclusters(adata, *restrict_to, chosen, labels)
    if out is True:
        return clusters
    adata = adata.copy() if copy else adata
    adata.obs[key] = clusters
    adata.uns[key] = {
        "params": {"resolution": resolution, **seed_params, "n_iterations": n_iterations},
        # leidenalg's score ignores weights, and only igraph's uses the resolution.
        "modularity": _modularity(
            graph,
            matrix,
            labels,
            resolution=gamma if flavor == "igraph" else 1,
            use_weights=use_weights and flavor != "leidenalg",
            is_directed=is_directed,
        ),
    }
    return adata if copy else None


def _output_key(key_added: str | None, out: Any, *, is_restricted: bool) -> str:
    if not isinstance(out, bool):
        if key_added is not None:
            raise TypeError("give out or key_added, not both")
        from anndata.acc import A

        column: Any = A.resolve(out) if isinstance(out, str) else out
        if getattr(column, "acc", None) != A.obs or not isinstance(column.idx, str):
            raise TypeError(f"out must name a column of adata.obs, not {out!r}")
        return column.idx
    if key_added is not None and key_added != "leiden":
        return key_added
    return "leiden_R" if is_restricted else "leiden"


def _choose_seed(random_state: _RandomState, rng: Any) -> tuple[Seed, dict[str, Seed]]:
    """Return the seed, and what scanpy records of it among the parameters."""
    if rng is not _Default.UNSET:
        if random_state is not _Default.UNSET:
            raise TypeError("give rng or random_state, not both")
        return np.random.default_rng(rng), {}
    if random_state is _Default.UNSET:
        random_state = 0
    if isinstance(random_state, int | np.integer):  # leidenalg takes negative seeds too
        return int(random_state) % 2**64, {"random_state": random_state}
    return random_state, {"random_state": random_state}


def _choose_matrix(
    adata: Any, adjacency: Any, use: Any, obsp: str | None, neighbors_key: str | None
) -> Any:
    """Return the graph that the arguments name, as a CSR matrix or an array."""
    if use is not None:
        if adjacency is not None or obsp is not None or neighbors_key is not None:
            raise TypeError("use cannot be combined with adjacency, obsp or neighbors_key")
        obsp = _obsp_key(use)
    if adjacency is not None:
        matrix = adjacency
    elif obsp is None:
        matrix = _connectivities(adata, neighbors_key or "neighbors")
    elif neighbors_key is None:
        matrix = adata.obsp[obsp]
    else:
        raise ValueError("give obsp or neighbors_key, not both")
    if matrix.shape != (adata.n_obs, adata.n_obs):
        raise ValueError(f"the graph has the shape {matrix.shape}, for {adata.n_obs:,} cells")
    return matrix.tocsr() if hasattr(matrix, "tocsr") else np.asanyarray(matrix)


def _obsp_key(use: Any) -> str:
    from anndata.acc import A, GraphAcc

    accessor = A.resolve(use, vec=False) if isinstance(use, str) else use
    if not isinstance(accessor, GraphAcc) or accessor.dim != "obs":
        raise TypeError(f"use must name a graph in adata.obsp, not {use!r}")
    return str(accessor.k)


def _connectivities(adata: Any, neighbors_key: str) -> Any:
    """Return the graph of a run of ``scanpy.pp.neighbors``."""
    neighbors = adata.uns.get(neighbors_key, {})
    default = "connectivities" if neighbors_key == "neighbors" else None
    key = neighbors.get("connectivities_key", default)
    if key in adata.obsp:
        return adata.obsp[key]
    if key in neighbors:  # where old files keep it
        return neighbors[key]
    raise ValueError(
        f"adata has no graph for neighbors_key={neighbors_key!r}: run scanpy.pp.neighbors first"
    )


def _chosen_cells(adata: Any, key: str, categories: Sequence[str]) -> Flags:
    for category in categories:
        if not isinstance(category, str) or category not in adata.obs[key].cat.categories:
            raise ValueError(f"{category!r} is not a string that names a category of {key!r}")
    return np.asarray(adata.obs[key].isin(list(categories)))


def _build_graph(
    matrix: Any, use_weights: bool, is_directed: bool, threads: int | None
) -> cdcore.Graph:
    """Return scanpy's graph: an arc for each entry, or else an edge, at half its weight."""
    if is_directed:
        weight = "weight" if use_weights else None
        graph = cdcore.Graph(matrix, weight=weight, directed=True, threads=threads)
        data = graph_data_of(graph)
        if np.any(data.out_weights != (1 if data.weights is None else data.weights)):
            return graph
        # A symmetric matrix has the same optima without direction, and takes a third less time.
        data = data._replace(out_weights=None)
    else:
        graph = average_with_transpose(matrix, use_weights=use_weights, threads=threads)
        data = graph_data_of(graph)
    loops = None if data.loops is None else data.loops / 2
    return cdcore.Graph(data._replace(loops=loops), threads=threads)


def _modularity(
    graph: cdcore.Graph,
    matrix: Any,
    labels: Positions,
    resolution: float,
    use_weights: bool,
    is_directed: bool,
) -> float:
    """Score the graph with an edge for each entry; if directed, by Leicht and Newman's formula."""
    is_symmetric = not (graph.is_directed or graph.info.symmetrized)
    if is_symmetric:  # direction changes nothing, and the kernel is quicker
        rows = csr_of(graph)
        if not use_weights:
            loops = None if rows.loops is None else (rows.loops > 0) / 2
            rows = Csr(rows.offsets, rows.neighbors, None, loops)
        return modularity_of(rows, labels, resolution)

    # One pass over the entries is quicker than building another graph without weights.
    matrix = csr_array(matrix)
    weights = (matrix.data if use_weights else matrix.data != 0).astype(np.float64)
    weights /= weights.sum()
    sources, targets = np.repeat(labels, np.diff(matrix.indptr)), labels.take(matrix.indices)
    n_clusters = labels.max() + 1
    outgoing, incoming = (np.bincount(ends, weights, n_clusters) for ends in (sources, targets))
    if not is_directed:
        outgoing = incoming = (outgoing + incoming) / 2
    return float(weights[sources == targets].sum() - resolution * (outgoing * incoming).sum())


def _name_clusters(labels: Positions) -> Any:
    import pandas as pd

    return pd.Categorical.from_codes(labels, [str(i) for i in range(labels.max(initial=-1) + 1)])


def _name_subclusters(
    adata: Any, key: str, categories: Sequence[str], chosen: Flags, labels: Positions
) -> Any:
    """Name the chosen cells like ``"1-2,0"``, and the others by their category."""
    import pandas as pd

    names = np.asarray(adata.obs[key], object).astype(str).astype(object)
    prefix = "-".join(categories)
    names[chosen] = [f"{prefix},{label}" for label in labels.tolist()]
    return pd.Categorical(names, sorted(set(names), key=_natural_sort_key))


def _natural_sort_key(name: str) -> list[str | int]:
    """Sort "2" before "10"."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]
