"""The two loops over Python objects that stand between a user's data and a graph."""

cimport cython

from rows cimport node_t
from runtime cimport share_interpreter

import numpy as np


def number_names(list names, dict numbers):
    """Return the number of each name, adding new names to `numbers` as they occur."""
    result = np.empty(len(names), np.int32)
    cdef node_t[::1] codes = result
    cdef Py_ssize_t i
    for i, name in zip(range(codes.shape[0]), names):
        number = numbers.get(name)
        if number is None:
            number = numbers[name] = len(numbers)
        codes[i] = number
        share_interpreter(i)
    return result


def adjacency_edges(list rows, dict positions, weight, bint directed, bint multigraph):
    """List the edges of NetworkX's adjacency dicts: one {neighbour: attributes} for each node.

    Returns sources, targets, and the weights as they are stored, or None if no edge has one.
    """
    cdef EdgeList edges = EdgeList(weight, sum(map(len, rows)))
    cdef node_t source, target
    for source, row in enumerate(rows):
        for neighbor, attributes in row.items():
            target = positions[neighbor]
            if target < source and not directed:
                continue
            if multigraph:
                for parallel in attributes.values():
                    edges.append(source, target, parallel)
            else:
                edges.append(source, target, attributes)
    ends = np.asarray(edges.ends)[:, :edges.size]
    return ends[0], ends[1], edges.weights


@cython.final
cdef class EdgeList:
    cdef node_t[:, ::1] ends
    cdef Py_ssize_t size
    cdef object weight
    cdef list weights

    def __init__(self, weight, Py_ssize_t room):
        self.weight = weight
        self.ends = np.empty((2, room + 1), np.int32)

    cdef inline int append(self, node_t source, node_t target, attributes) except -1:
        if self.size == self.ends.shape[1]:
            self.ends = np.tile(self.ends, 2)
        self.ends[0, self.size], self.ends[1, self.size] = source, target
        if self.weight is not None and self.weight in attributes:
            if self.weights is None:
                self.weights = [1] * self.size
            self.weights.append(attributes[self.weight])
        elif self.weights is not None:
            self.weights.append(1)
        self.size += 1
        return share_interpreter(self.size)
