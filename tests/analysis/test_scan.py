import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import cdcore
from cdcore.analysis.scan import scan
from tests.graphs import BRIDGED


def test_the_table_equals_networkx_and_scikit_learn():
    network = nx.les_miserables_graph()
    found = scan(network, [4, 0.25, 1, 2, 0.5, 1])
    table, labels = found.to_frame(), [each.labels for each in found.partitions]
    assert table.resolution.tolist() == [0.25, 0.5, 1, 2, 4]
    for i, (row, partition) in enumerate(zip(table.itertuples(), found.partitions, strict=True)):
        beside = [labels[j] for j in (i - 1, i + 1) if 0 <= j < len(labels)]
        stability = np.mean([adjusted_rand_score(labels[i], each) for each in beside])
        modularity = nx.community.modularity(network, partition.communities)
        assert (row.resolution, row.communities) == (partition.resolution, len({*labels[i]}))
        assert (row.stability, row.modularity) == pytest.approx((stability, modularity))


def test_threads_do_not_change_the_result():
    graph, _ = cdcore.lfr(10_000, 0.6)
    assert scan(graph, threads=1).partitions == scan(graph, threads=7).partitions


def test_the_best_lies_beyond_the_resolution_limit():
    graph, truth = cdcore.lfr(10_000, 0.5)
    assert cdcore.ari(truth, scan(graph).best) > 0.99
    assert cdcore.ari(truth, cdcore.leiden(graph)) < 0.7


@pytest.mark.parametrize("resolutions", [[], [1, 1.0], [1, -1], [1, "2"], 1.0])
def test_bad_resolutions_are_named(resolutions):
    with pytest.raises((TypeError, ValueError), match="resolutions must"):
        scan(BRIDGED, resolutions)
