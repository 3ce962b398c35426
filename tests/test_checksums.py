"""Each method's labels, pinned by checksum, so that no change alters a result unnoticed.

A change that means to alter labels says so in the changelog, and pastes the table that
``python -m tests.test_checksums`` prints.
"""

import zlib
from functools import cache

import numpy as np
import pytest

import cdcore
from cdcore.algorithms.registry import REGISTRY
from tests.graphs import reweighted

CALLS = {name: (name, {}) for name in REGISTRY} | {
    "leiden cpm": ("leiden", {"objective": "cpm", "resolution": 0.05}),
    "leiden resolution": ("leiden", {"resolution": 3, "iterations": 2, "seed": 7}),
    "leiden effort": ("leiden", {"effort": 2}),
    "leiden warm": ("leiden", {"initial": lambda n: np.arange(n) // 9, "fixed": [0, 1, 50]}),
    "louvain cpm": ("louvain", {"objective": "cpm", "resolution": 0.05}),
    "louvain max_size": ("louvain", {"max_size": 25}),
    "louvain warm": ("louvain", {"initial": lambda n: np.arange(n) % 7}),
    "dlpa threshold 0": ("dlpa", {"merge_threshold": 0}),
}
SPECTRAL = "ratio_cut", "normalized_cut", "spectral_modularity"
SMALL_ONLY = "girvan_newman", "walktrap", "leading_eigenvector", "leiden effort", *SPECTRAL

CHECKSUMS = {
    "detect": "ffa69719 ffa69719 60470d25 154a6063",
    "leiden": "f3e605e9 a47fd569 0d633224 2c46048e",
    "louvain": "bf0571fd 370b657c 546ff9e9 b70653f8",
    "infomap": "27103a23 451071db 994d541a f755b29c",
    "dlpa": "2b39ca64 26167ffd 994d541a deb46ecd",
    "lpa": "5cd9ac86 2c996f1b baf9a0c2 fe5b77e1",
    "lpam": "b0722e9b 58b11120 96485a94 ec238b41",
    "lpam_plus": "3286b68b 8ee639df 6514ee83 c4c3af27",
    "lhlc": "4fabbf0c 4f7d75c3 162671f7 dc758766",
    "mlpa": "68c31615 c69cc0d5 d9db7900 4c49c23b",
    "greedy_modularity": "3af32668 763ba337 e2d3280b 3a515918",
    "girvan_newman": "e448fccd 53f061c1",
    "average_linkage": "a117a378 52ca343c 22d3cd05 e0f52170",
    "walktrap": "52f52103 fe61fe14",
    "leading_eigenvector": "ef78bd90 94936317",
    "ratio_cut": "11306c8e 776a4f63",
    "normalized_cut": "b7da59f2 232f7ee7",
    "spectral_modularity": "208a0b48 42cbffec",
    "leiden cpm": "815cfd8d dec1788a 5b60cafa 80a9a277",
    "leiden resolution": "096ec30f b15f06f3 6a2d57ae 91993182",
    "leiden effort": "65530a2a 822c2070",
    "leiden warm": "e515a143 b3137022 42391f0f 4d6bd46e",
    "louvain cpm": "0a11a8f6 e8425788 4ace133d 45063c88",
    "louvain max_size": "afdb7d9e d54b6233 4e3def43 b19ccd87",
    "louvain warm": "7af4215e ebe1689f 8d4a84b1 e14ab274",
    "dlpa threshold 0": "39886b4c 95752738 c4eee4e0 c2a0fd6a",
}


@cache
def graph_named(name):
    """Return a small graph, or one large enough for sub-rounds; perhaps weighted, with loops."""
    n_nodes, mu, degree = (300, 0.3, 8) if "small" in name else (30_000, 0.55, 20)
    graph, truth = cdcore.lfr(n_nodes, mu, average_degree=degree, max_degree=3 * degree)
    if "weighted" in name:
        loops = np.repeat(np.arange(0, n_nodes, 17)[:, None], 2, axis=1)
        graph = cdcore.Graph.from_edges(*np.vstack((graph.edges(), loops)).T)
        graph = reweighted(graph, 0.5 + np.arange(graph.n_edges) * 7919 % 1009 / 400)
    return graph, int(truth.max()) + 1


def checksums(call):
    """Return the checksum of the labels, at all levels, on each graph."""
    method, options = CALLS[call]
    found = []
    for name in "small", "small weighted", "large", "large weighted":
        if "large" in name and call in SMALL_ONLY:
            continue
        graph, k = graph_named(name)
        given = {key: x(graph.n_nodes) if callable(x) else x for key, x in options.items()}
        result = getattr(cdcore, method)(graph, *([k] if method in SPECTRAL else []), **given)
        labels = np.concatenate([level.labels for level in result.levels]).astype("<i4")
        found.append(f"{zlib.crc32(labels):08x}")
    return " ".join(found)


@pytest.mark.parametrize("call", CALLS)
def test_the_labels_have_not_changed(call):
    assert checksums(call) == CHECKSUMS[call]


if __name__ == "__main__":
    print(*(f'    "{call}": "{checksums(call)}",' for call in CALLS), sep="\n")
