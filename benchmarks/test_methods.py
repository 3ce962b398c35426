"""Each method beside igraph. Both sides start from their own graph object."""

import igraph
import pytest

import cdcore
from benchmarks.graphs import OTHER, REAL, TINY, as_igraph, load

LFR = ["LFR-10k", "LFR-10k, mu 0.6", "LFR-100k"]
EVERY = [*LFR, *REAL, *OTHER, *TINY]

PEERS = {
    "igraph Leiden": lambda g, weights: g.community_leiden("modularity", weights, n_iterations=2),
    "igraph fast LPA": lambda g, weights: igraph.GraphBase.community_label_propagation(
        g, weights, variant="fast"
    ),
    "igraph LPA": lambda g, weights: g.community_label_propagation(weights),
    "igraph Louvain": lambda g, weights: g.community_multilevel(weights),
    "igraph fastgreedy": lambda g, weights: g.community_fastgreedy(weights),
}


def rows(method, peer, on_lfr, elsewhere, graphs=EVERY, slow=()):
    for graph in graphs:
        target = on_lfr if graph in LFR else elsewhere or (1 if graph == "football" else None)
        marks = [pytest.mark.slow] if graph in slow else []
        yield pytest.param(method, graph, peer, target, id=f"{method}-{graph}", marks=marks)


FEW = [*LFR, "ego-facebook", "PGP", "football"]


@pytest.mark.parametrize(
    ("method", "name", "peer", "target"),
    [
        *rows("dlpa", "igraph Leiden", 5, 2),
        *rows("lpa", "igraph fast LPA", 4, 4),
        *rows("lpam", "igraph LPA", 4, None, FEW),
        *rows("lhlc", "igraph LPA", 4, None, FEW),
        *rows("mlpa", "igraph LPA", 4, None, FEW),
        *rows(
            "lpam_plus", "igraph Louvain", 2, None, [*FEW, "as-22july06", "com-dblp"], ["com-dblp"]
        ),
        *rows("greedy_modularity", "igraph fastgreedy", 10, 10, slow=["LFR-100k", "com-dblp"]),
    ],
)
def test_method(race, method, name, peer, target):
    (graph, truth), (theirs, weights) = load(name), as_igraph(name)

    def quality(result):
        if isinstance(result, igraph.VertexDendrogram):
            result = result.as_clustering()
        labels = getattr(result, "membership", result)
        text = f"Q {cdcore.modularity(graph, labels):.3f}"
        return text if truth is None else f"{text}, NMI {cdcore.nmi(truth, labels):.3f}"

    ours = getattr(cdcore, method)
    calls = lambda: ours(graph), peer, lambda: PEERS[peer](theirs, weights)
    race(method, name, *calls, target=target, quality=quality)


@pytest.mark.parametrize("method", ["louvain", "leiden", "lpa", "lpam", "lhlc", "mlpa", "dlpa"])
def test_two_threads(race, method):
    graph, ours = load("LFR-1M")[0], getattr(cdcore, method)
    calls = lambda: ours(graph, threads=2), "one thread", lambda: ours(graph, threads=1)
    race(
        f"threads: {method}",
        "LFR-1M",
        *calls,
        target=1.6,
        quality=lambda r: f"Q {r.modularity:.6f}",
    )


@pytest.mark.parametrize("name", ["football", "LFR-100k"])
def test_modularity(race, name):
    (graph, truth), (theirs, _) = load(name), as_igraph(name)
    membership = truth.tolist()
    calls = lambda: cdcore.modularity(graph, truth), "igraph", lambda: theirs.modularity(membership)
    race("modularity", name, *calls, quality=lambda score: f"Q {score:.6f}")
