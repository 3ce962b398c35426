"""Label propagation, DLPA, Louvain and Leiden on a Dask cluster, for graphs beyond one machine."""

try:
    import distributed as _  # noqa: F401
except ImportError:
    raise ImportError('a cluster needs Dask: pip install "cdcore[dask]"') from None

from cdcore.distributed.graph import ClusterGraph, read
from cdcore.distributed.methods import dlpa, leiden, louvain, lpa

__all__ = ["ClusterGraph", "dlpa", "leiden", "louvain", "lpa", "read"]
