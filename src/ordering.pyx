"""The order in which blocks, and the nodes of a block, are visited."""

from libc.stdint cimport uint64_t

from gain cimport name_in, name_mask, rank_of
from hashing cimport below, hash_of
from rows cimport node_t
from runtime cimport check_signals

import numpy as np


def shuffle_blocks(const node_t[::1] bounds, uint64_t seed):
    """The integers from 0 to `bounds[-1]`, shuffled between each bound and the next."""
    result = np.empty(bounds[bounds.shape[0] - 1], np.int32)
    cdef node_t[::1] order = result
    cdef uint64_t key = hash_of(seed, 1)
    cdef Py_ssize_t block, start, i, j
    with nogil:
        for block in range(bounds.shape[0] - 1):
            start = bounds[block]
            for i in range(start, bounds[block + 1]):
                j = start + below(hash_of(key, i), i - start + 1)
                order[i] = order[j]
                order[j] = <node_t> i
    return result


def deal_blocks(Py_ssize_t n_blocks, uint64_t seed, uint64_t sweep):
    """The blocks in the order of a hash of the seed, the sweep and the block."""
    return shuffle_blocks(np.array([0, n_blocks], np.int32), hash_of(hash_of(seed, 2), sweep))


def sort_blocks(const node_t[::1] bounds, const double[::1] values):
    """Node positions by descending value between each bound and the next, ties by position."""
    cdef node_t node, n_nodes = bounds[bounds.shape[0] - 1]
    cdef uint64_t mask = name_mask(n_nodes)
    cdef Py_ssize_t block
    keys_array, result = np.empty(n_nodes, np.uint64), np.empty(n_nodes, np.int32)
    cdef uint64_t[::1] keys = keys_array
    cdef node_t[::1] order = result
    with nogil:
        for node in range(n_nodes):
            keys[node] = ~rank_of(values[node], node, mask)
    for block in range(bounds.shape[0] - 1):
        keys_array[bounds[block]:bounds[block + 1]].sort()
        check_signals()
    with nogil:
        for node in range(n_nodes):
            order[node] = name_in(~keys[node], mask)
    return result
