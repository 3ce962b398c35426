"""Graphs for tests: small fixed ones, random ones, and the public data."""

import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st

import cdcore

DATA = Path(os.environ.get("CDCORE_DATA", Path(__file__).parents[2] / "shared" / "data"))

TRIANGLES = [(0, 1), (0, 2), (1, 2), (3, 4), (3, 5), (4, 5)]
BRIDGED = [*TRIANGLES, (2, 3)]
HALVES = [{0, 1, 2}, {3, 4, 5}]

# For each public graph, its file and where its known communities are.
PUBLIC = {
    "karate": ("karate/karate.edges", "karate/karate.clusters"),
    "dolphins": ("dolphins/dolphins.edges", "dolphins/dolphins.clusters"),
    "polbooks": ("polbooks/polbooks.gml", "value"),
    "football": ("football/football.gml", "value"),
    "jazz": ("jazz/jazz.graph", None),
    "celegans": ("celegans/celegans_metabolic.graph", None),
    "email-Eu-core": (
        "email-Eu-core/email-Eu-core.txt",
        "email-Eu-core/email-Eu-core-department-labels.txt",
    ),
    "polblogs": ("polblogs/polblogs.gml.gz", "value"),
    "cora": ("cora/cora.gml.gz", "gt"),
    "power": ("power/power.graph", None),
    "ego-facebook": ("ego-facebook/facebook_combined.txt.gz", None),
    "PGP": ("PGPgiantcompo/PGPgiantcompo.graph", None),
    "as-22july06": ("as-22july06/as-22july06.gml.gz", None),
    "astro-ph": ("astro-ph/astro-ph.graph.gz", None),
    "cond-mat-2003": ("cond-mat-2003/cond-mat-2003.graph.gz", None),
    "dblp-2960": ("dblp-2960/edges.csv", None),
    "com-dblp": ("com-dblp/dblp.csv.gz", None),
    "original LFR": ("lfr/n10000_k15_mu0.3/network.dat.gz", "lfr/n10000_k15_mu0.3/community.dat"),
}

# The highest modularity that VieClus 1.3.1 found without weights, in 1 s (the first six) or 10 s.
BEST_KNOWN = {
    "karate": 0.419790, "dolphins": 0.528519, "polbooks": 0.527237, "football": 0.604570,
    "jazz": 0.445144, "celegans": 0.451815, "power": 0.940955, "PGP": 0.886651,
    "astro-ph": 0.744299, "as-22july06": 0.677795,
}  # fmt: skip


def path_in(folder, name):
    """Return a file's path. Without the folder the test is skipped; without the file it fails."""
    if not folder.is_dir():
        pytest.skip(f"{folder} is absent; set CDCORE_DATA to the folder of public graphs")
    if not (folder / name).exists():
        pytest.fail(f"{name} is missing from {folder}")
    return folder / name


def data_path(name):
    return path_in(DATA, name)


def stored_path(name):
    """Return the path of a file that release 0.1.0 wrote."""
    return path_in(DATA.parent / "stored", f"5241310/{name}")


def public(name):
    """Return a public graph, and its known communities or None."""
    file, truth = PUBLIC[name]
    graph = cdcore.read(data_path(file), directed=False)
    if truth is None or truth in graph.node_attributes:
        return graph, graph.node_attributes.get(truth)
    return graph, cdcore.read_labels(data_path(truth), graph)


def next_day(graph, seed):
    """Replace a hundredth of the nodes, and move a hundredth of the edges."""
    random, edges = np.random.default_rng(seed), graph.nodes[graph.edges()]
    gone = random.choice(graph.nodes, graph.n_nodes // 100, replace=False)
    edges[np.isin(edges, gone)] += 10**6 * 2**seed
    moved = random.integers(len(edges), size=len(edges) // 100)
    edges[moved, 1] = random.permutation(edges[moved, 1])
    return cdcore.Graph.from_edges(*edges.T)


def cycle(n):
    return [(i, (i + 1) % n) for i in range(n)]


def star(n_leaves):
    return [(0, leaf) for leaf in range(1, n_leaves + 1)]


def with_nodes(edges, n_nodes):
    columns = list(zip(*edges, strict=True)) or [(), ()]
    return cdcore.Graph.from_edges(*columns, nodes=range(n_nodes))


def reweighted(graph, weights):
    return cdcore.Graph.from_edges(*graph.edges().T, weights, nodes=range(graph.n_nodes))


def random_graph(seed, n_nodes, degree, weights, loops=False):
    """Return a graph with loose groups. ``weights`` is None, "integer" or "real"."""
    random = np.random.default_rng(seed)
    groups = random.integers(1 + n_nodes // 8, size=n_nodes)
    odds = np.where(groups[:, None] == groups, 0.1 * degree, 0.3 * degree / n_nodes)
    source, target = np.nonzero(np.triu(random.random(odds.shape) < odds, 0 if loops else 1))
    values = {
        None: None,
        "integer": random.integers(1, 4, len(source)),
        "real": random.lognormal(size=len(source)),
    }
    return cdcore.Graph.from_edges(source, target, values[weights], nodes=range(n_nodes))


def fewer(times):
    """Decorate a costly property test, so that it gets a part of the profile's examples."""
    return settings(max_examples=settings().max_examples // times)


def graphs(weights=(None, "integer", "real"), max_nodes=40):
    """Small graphs, often disconnected, half of them with self-loops."""
    return st.builds(
        random_graph,
        st.integers(0, 2**32),
        st.sampled_from(range(max_nodes, 0, -1)),
        st.sampled_from([6, 9, 4, 2]),
        st.sampled_from(weights),
        st.booleans(),
    )
