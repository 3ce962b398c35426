"""Analyzing a partition and starting warm, each beside one cold run of Leiden."""

from functools import partial
from itertools import cycle

import numpy as np
import pytest

import cdcore
from benchmarks.graphs import load
from tests.graphs import next_day

N_SEEDS = 9


@pytest.mark.parametrize("name", ["LFR-100k", "com-dblp"])
@pytest.mark.parametrize("step", ["describe", "community_graph", "memberships", "match", "scan"])
def test_analysis(race, step, name):
    graph = load(name)[0]
    found = cdcore.leiden(graph)
    calls = {
        "describe": partial(cdcore.describe, graph, found),
        "community_graph": partial(cdcore.community_graph, graph, found),
        "memberships": partial(cdcore.memberships, graph, found),
        "match": partial(found.match, cdcore.leiden(graph, seed=1)),
        "scan": partial(cdcore.scan, graph, np.geomspace(0.1, 10, 20)),
    }
    target = 1 / 20 if step == "scan" else 1
    race(step, name, calls[step], "one leiden run", partial(cdcore.leiden, graph), target=target)


@pytest.mark.parametrize("name", ["PGP", "LFR-10k", "astro-ph", "LFR-100k", "com-dblp"])
def test_warm_start(race, side, name):
    """Quality is a mean over seeds: modularity, and the share of the nodes that keep their id."""
    graph = load(name)[0]
    yesterday = cdcore.Graph.from_edges(*graph.edges().T)
    today = next_day(yesterday, 0)
    starts = [cdcore.leiden(yesterday, seed=seed) for seed in range(N_SEEDS)]
    seeds = cycle(range(N_SEEDS))

    def warm(seed):
        return cdcore.leiden(today, initial=starts[seed], seed=seed)

    def cold(seed):
        return cdcore.leiden(today, seed=seed)

    def scores(seed):
        found = (warm if side == "cdcore" else cold)(seed).match(starts[seed])
        id_changes = (found.to_series() - starts[seed].to_series()).dropna()
        return found.modularity, id_changes.eq(0).mean()

    def quality(_):
        modularity, kept = np.mean([scores(seed) for seed in range(N_SEEDS)], axis=0)
        return f"Q {modularity:.4f}, {kept:.0%} keep their id"

    calls = lambda: warm(next(seeds)), "a cold start", lambda: cold(next(seeds))
    race("leiden, warm", name, *calls, target=2, quality=quality)
