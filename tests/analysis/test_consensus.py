import pickle
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

import cdcore
from cdcore.analysis.consensus import consensus
from tests.graphs import BRIDGED, HALVES, public


def replay(partitions):
    """Return a method that gives some partitions in turn."""
    remaining = iter(partitions)
    return lambda graph, seed: next(remaining)


def test_the_majority_wins_though_no_run_has_it():
    runs = ["aabbbbccc", "aaabbcccc", "aaabbbbcc", "baabbbccc", "aaabbbcca"]
    found = consensus(nx.path_graph(9), replay(map(list, runs)), runs=5)
    assert found.communities == [{0, 1, 2}, {3, 4, 5}, {6, 7, 8}]


def test_stability_is_the_mean_jaccard_index():
    graph = cdcore.Graph(nx.les_miserables_graph())
    runs = [cdcore.lpa(graph, seed=seed) for seed in range(8)]
    found = consensus(graph, replay(runs), runs=8)
    for node, stability in enumerate(found.stability):
        own = found.labels == found.labels[node]
        others = [run.labels == run.labels[node] for run in runs]
        assert stability == pytest.approx(np.mean([sum(own & x) / sum(own | x) for x in others]))
    assert found.stability.min() < 0.8


@pytest.mark.parametrize("name", ["dolphins", "polbooks", "football", "celegans", "cora", "power"])
def test_two_results_agree_better_than_two_runs_of_leiden(name):
    graph, _ = public(name)

    def agreement(method, n_seeds):
        found = [method(graph, seed=seed) for seed in range(n_seeds)]
        return np.mean([cdcore.ari(*pair) for pair in combinations(found, 2)])

    assert agreement(consensus, 4) > agreement(cdcore.leiden, 12)


def test_a_result_is_a_partition_and_pickles():
    found = consensus(BRIDGED, runs=3)
    copy = pickle.loads(pickle.dumps(found))
    assert copy == cdcore.Partition(BRIDGED, HALVES)
    assert copy.stability.tolist() == [1] * 6
    assert cdcore.modularity(BRIDGED, copy) == copy.modularity


def test_a_method_without_a_seed_is_refused():
    with pytest.raises(TypeError, match="so that the runs differ"):
        consensus(BRIDGED, cdcore.dlpa)
