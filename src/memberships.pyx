"""The rows of a hierarchical clustering. A million tuples would keep the garbage collector busy."""

cimport cython
from libc.stdint cimport int64_t

from runtime cimport share_interpreter


@cython.final
@cython.no_gc
cdef class HierarchicalCluster:
    """A node's cluster at one level. `is_final_cluster` marks the node's last row."""

    cdef readonly object node, cluster, level, parent_cluster
    cdef readonly bint is_final_cluster

    def __init__(self, node, cluster, level, parent_cluster, is_final_cluster):
        self.node, self.cluster, self.level = node, cluster, level
        self.parent_cluster, self.is_final_cluster = parent_cluster, is_final_cluster

    cdef tuple fields(self):
        return self.node, self.cluster, self.level, self.parent_cluster, self.is_final_cluster

    def __eq__(self, other):
        if not isinstance(other, HierarchicalCluster):
            return NotImplemented
        return self.fields() == (<HierarchicalCluster> other).fields()

    def __hash__(self):
        return hash(self.fields())

    def __reduce__(self):
        return HierarchicalCluster, self.fields()

    def __repr__(self):
        return (
            "HierarchicalCluster(node={!r}, cluster={}, level={}, parent_cluster={}, "
            "is_final_cluster={})"
        ).format(*self.fields())


def list_memberships(list names, levels):
    """Turn each level's node positions and their ascending clusters into rows."""
    cdef list rows = [], latest = [None] * len(names)
    cdef const int64_t[::1] nodes, clusters
    cdef HierarchicalCluster row, above
    cdef Py_ssize_t i
    for level, (nodes, clusters) in enumerate(levels):
        for i in range(nodes.shape[0]):
            if not i or clusters[i] != clusters[i - 1]:
                cluster = <object> clusters[i]
            above = latest[nodes[i]]
            row = latest[nodes[i]] = HierarchicalCluster.__new__(HierarchicalCluster)
            row.node, row.cluster, row.level = names[nodes[i]], cluster, level
            row.is_final_cluster = True
            if above is not None:
                row.parent_cluster, above.is_final_cluster = above.cluster, False
            rows.append(row)
            share_interpreter(i)
    return rows
