"""Walktrap and the leading eigenvector beside igraph's, each from its own graph object."""

import igraph
import pytest

import cdcore
from benchmarks.graphs import as_igraph, load

LFR = ["LFR-10k", "LFR-10k, mu 0.6"]
REAL = ["email-Eu-core", "polblogs", "ego-facebook"]
SPARSE = ["PGP", "as-22july06", "astro-ph", "cond-mat-2003"]  # igraph finds no eigenvector on these
OTHER = ["15 neighbors", "small grid", "tree"]


def rows(names, target, is_slow=False):
    marks = [pytest.mark.slow] if is_slow else []
    return [pytest.param(name, target, id=name, marks=marks) for name in names]


def race_with(race, method, name, peer, target):
    graph, (theirs, weights) = load(name)[0], as_igraph(name)
    calls = lambda: method(graph), "igraph", lambda: peer(theirs, weights=weights).membership

    def quality(labels):
        return f"Q {cdcore.modularity(graph, labels):.4f}"

    race(method.__name__, name, *calls, target=target, quality=quality)


@pytest.mark.parametrize(
    ("name", "target"),
    [
        *rows(["karate", "football"], 1),
        *rows(REAL, 10),
        *rows([*LFR, *SPARSE, *OTHER], 10, is_slow=True),
    ],
)
def test_walktrap(race, name, target):
    def peer(graph, weights):
        return graph.community_walktrap(weights).as_clustering()

    race_with(race, cdcore.walktrap, name, peer, target)


@pytest.mark.parametrize(
    ("name", "target"), [*rows([*LFR, *REAL], 5), *rows(OTHER, 5, is_slow=True)]
)
def test_leading_eigenvector(race, name, target):
    peer = igraph.Graph.community_leading_eigenvector
    race_with(race, cdcore.leading_eigenvector, name, peer, target)
