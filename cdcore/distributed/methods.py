"""The methods that run on a cluster.

Each is the single machine's own function, given a graph whose backend is the cluster.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from distributed import Client

import cdcore
from cdcore._utils.options import Seed, check_integer, check_seed
from cdcore.algorithms.multilevel.options import ObjectiveName
from cdcore.distributed.graph import ClusterGraph, Edges, read
from cdcore.partition import Partition
from cdcore.progress import ProgressOption


def lpa(
    edges: Edges | ClusterGraph,
    client: Client | None = None,
    *,
    seed: Seed = 0,
    progress: ProgressOption = False,
) -> Partition:
    """Run `cdcore.lpa` on a cluster, with the same result.

    Parameters
    ----------
    edges : dask.dataframe.DataFrame, path, list of paths or ClusterGraph
        Anything that `read` takes, or its result.
    client : dask.distributed.Client, optional
        By default, a cluster is started on this machine for this call. A graph from `read` has its
        client already.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        The communities, in the calling process.

    See Also
    --------
    cdcore.lpa : The method, and what its options do.
    read : Shuffle the edges once for several runs.

    Examples
    --------
    >>> cdcore.distributed.lpa("edges/*.parquet", client)  # doctest: +SKIP
    """
    return _run(cdcore.lpa, edges, client, progress, seed=check_seed(seed))


def dlpa(
    edges: Edges | ClusterGraph,
    client: Client | None = None,
    *,
    max_sweeps: int = 5,
    stable_ratio: float = 0.99,
    merge_threshold: float = 0.2,
    tolerance: float = 1e-4,
    progress: ProgressOption = False,
) -> Partition:
    """Run `cdcore.dlpa` on a cluster, with the same result.

    Parameters
    ----------
    edges : dask.dataframe.DataFrame, path, list of paths or ClusterGraph
        Anything that `read` takes, or its result.
    client : dask.distributed.Client, optional
        By default, a cluster is started on this machine for this call. A graph from `read` has its
        client already.
    max_sweeps : int, default 5
        The most sweeps over the nodes in one round.
    stable_ratio : float, default 0.99
        Sweeps stop sooner once more than this share of the nodes keep their label.
    merge_threshold : float, default 0.2
        The share of the weaker community's own modularity that a merge must gain.
    tolerance : float, default 1e-4
        Rounds stop once modularity, on the densities, gains less than this.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        The communities, in the calling process.

    Raises
    ------
    MemoryError
        If the graph of the communities does not fit one worker. They are merged there, since each
        merge depends on the last.

    See Also
    --------
    cdcore.dlpa : The method, and what its options do.
    read : Shuffle the edges once for several runs.

    Examples
    --------
    >>> cdcore.distributed.dlpa("edges/*.parquet", client)  # doctest: +SKIP
    """
    options = {
        "max_sweeps": max_sweeps,
        "stable_ratio": stable_ratio,
        "merge_threshold": merge_threshold,
        "tolerance": tolerance,
    }
    return _run(cdcore.dlpa, edges, client, progress, **options)


def louvain(
    edges: Edges | ClusterGraph,
    client: Client | None = None,
    *,
    directed: bool | None = None,
    resolution: float | None = None,
    objective: ObjectiveName = "modularity",
    max_size: int | None = None,
    seed: Seed = 0,
    progress: ProgressOption = False,
) -> Partition:
    """Run `cdcore.louvain` on a cluster, with the same result.

    Parameters
    ----------
    edges : dask.dataframe.DataFrame, path, list of paths or ClusterGraph
        Anything that `read` takes, or its result.
    client : dask.distributed.Client, optional
        By default, a cluster is started on this machine for this call. A graph from `read` has its
        client already.
    directed : bool, optional
        With True, each row is an arc from its source to its target. A graph from `read` has its
        direction already.
    resolution : float, optional
        Higher values give smaller communities. The default is 1 for modularity, and for CPM the
        mean weight for each pair of nodes that have edges.
    objective : {"modularity", "cpm"}, default "modularity"
        What to maximize.
    max_size : int, optional
        The most nodes in a community.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        The communities, in the calling process.

    See Also
    --------
    cdcore.louvain : The method, and what its options do.
    read : Shuffle the edges once for several runs.

    Examples
    --------
    >>> cdcore.distributed.louvain("edges/*.parquet", client)  # doctest: +SKIP
    """
    options = {"resolution": resolution, "objective": objective, "max_size": max_size}
    return _run(cdcore.louvain, edges, client, progress, directed, seed=check_seed(seed), **options)


def leiden(
    edges: Edges | ClusterGraph,
    client: Client | None = None,
    *,
    k: int | None = None,
    directed: bool | None = None,
    resolution: float | None = None,
    objective: ObjectiveName = "modularity",
    min_size: int = 1,
    max_size: int | None = None,
    iterations: int = 1,
    seed: Seed = 0,
    progress: ProgressOption = False,
) -> Partition:
    """Run `cdcore.leiden` on a cluster, with the same result.

    Parameters
    ----------
    edges : dask.dataframe.DataFrame, path, list of paths or ClusterGraph
        Anything that `read` takes, or its result.
    client : dask.distributed.Client, optional
        By default, a cluster is started on this machine for this call. A graph from `read` has its
        client already.
    k : int, optional
        The exact number of communities, at the cost of a few more runs.
    directed : bool, optional
        With True, each row is an arc from its source to its target. A graph from `read` has its
        direction already.
    resolution : float, optional
        Higher values give smaller communities. The default is 1 for modularity, and for CPM the
        mean weight for each pair of nodes that have edges.
    objective : {"modularity", "cpm"}, default "modularity"
        What to maximize.
    min_size : int, default 1
        The fewest nodes in a community. A smaller one joins a neighbor, unless it is a whole
        connected component.
    max_size : int, optional
        The most nodes in a community.
    iterations : int, default 1
        Each iteration starts from the last. With -1, they go on until one gains nothing.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        The communities, in the calling process.

    Raises
    ------
    MemoryError
        With ``k`` or ``min_size``, if the graph of the communities does not fit one worker; the
        calling process gets a copy too. If no resolution gives ``k`` communities of ``min_size``,
        one worker must hold the whole graph.

    See Also
    --------
    cdcore.leiden : The method, and what its options do.
    read : Shuffle the edges once for several runs.

    Examples
    --------
    >>> cdcore.distributed.leiden("edges/*.parquet", client)  # doctest: +SKIP
    """
    options = {
        "k": None if k is None else check_integer("k", k, 1),
        "resolution": resolution,
        "objective": objective,
        "min_size": min_size,
        "max_size": max_size,
        "iterations": iterations,
    }
    return _run(cdcore.leiden, edges, client, progress, directed, seed=check_seed(seed), **options)


def _run(
    method: Callable[..., Partition],
    edges: Edges | ClusterGraph,
    client: Client | None,
    progress: ProgressOption,
    directed: bool | None = None,
    /,
    **options: Any,
) -> Partition:
    # Refuse a bad option before any edge is read. No k would fit this empty graph.
    method([], **{name: value for name, value in options.items() if name != "k"})
    call = partial(method, progress=progress, **options)
    if not isinstance(edges, ClusterGraph):
        with read(edges, client, directed=directed, progress=progress) as graph:
            return call(graph)
    if client is not None and client is not edges.client:
        raise ValueError("the graph was read by another client; leave client= out")
    if directed not in (None, edges.is_directed):
        kind = "directed" if edges.is_directed else "undirected"
        raise ValueError(f"the graph was read as {kind}; pass directed={directed!r} to read")
    return call(edges)
