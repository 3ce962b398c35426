"""Warm starts, ids and scores, on a graph that changes from day to day."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cdcore
from cdcore.algorithms.multilevel.methods import MAX_UPDATES
from tests.graphs import BRIDGED, HALVES, data_path, next_day

warm_methods = pytest.mark.parametrize("method", [cdcore.detect, cdcore.leiden, cdcore.louvain])


@warm_methods
def test_a_warm_start_follows_a_changed_graph(method):
    graph, _ = cdcore.lfr(5000, 0.4)
    before, graph = method(graph), next_day(graph, 0)
    after = method(graph, initial=before).match(before)
    assert after.modularity > method(graph).modularity - 0.002
    assert (after.to_series() - before.to_series()).dropna().eq(0).mean() > 0.9


def test_warm_starts_in_a_row_still_split_a_community():
    """Two halves of a community drift apart, in a graph so large that a warm start is quick."""
    graph, _ = cdcore.lfr(4000, 0.2)
    found = cdcore.leiden(graph)
    members = np.flatnonzero(found.labels == 0)
    half = np.isin(np.arange(4000), members[::2]) * 1 + np.isin(np.arange(4000), members[1::2]) * 2
    edges = graph.edges()
    graph = cdcore.Graph.from_edges(*edges[half[edges].sum(axis=1) != 3].T, nodes=range(4000))
    for day in range(MAX_UPDATES + 1):
        graph = next_day(graph, day)
        found = pickle.loads(pickle.dumps(cdcore.leiden(graph, initial=found)))
    assert found.modularity > cdcore.leiden(graph).modularity - 0.002


@warm_methods
def test_initial_may_lack_nodes_and_name_others(method):
    assert method(BRIDGED, initial={0: "a", 1: "a", 4: None, 99: "b"}).communities == HALVES
    with pytest.raises(ValueError, match="initial: the labels share no node"):
        method(BRIDGED, initial={"0": 0, "1": 0})
    with pytest.raises(ValueError, match="5 labels for the 6 nodes"):
        method(BRIDGED, initial=[0] * 5)


@given(seed=st.integers(0, 2**32))
def test_match_pairs_the_largest_overlaps_first(seed):
    random = np.random.default_rng(seed)
    today = cdcore.Partition(np.eye(60), random.integers(5, size=60))
    labels = np.where(random.random(60) < 0.6, today.labels * 3 % 4, random.integers(7, size=60))
    earlier = pd.Series(labels * 10, pd.Index(np.arange(5, 65), name="node"))
    matched = today.match(earlier)
    assert matched == today
    assert len(set(matched.ids)) == today.n_communities

    table = pd.crosstab(today.to_series(), earlier.rename("id"))
    kept = {label: each for label, each in enumerate(matched.ids) if each <= earlier.max()}
    for (label, old_id), overlap in table.stack().items():
        is_enough = 3 * overlap >= min(today.sizes[label], (earlier == old_id).sum())
        rivals = [table.at[x, y] for x, y in kept.items() if x == label or y == old_id]
        assert is_enough if kept.get(label) == old_id else not is_enough or max(rivals) >= overlap


def test_an_id_is_never_used_again():
    first = cdcore.Partition([("a", "b"), ("c", "d")], [0, 0, 1, 1])
    second = cdcore.Partition([("a", "b")], [0, 0]).match(first)
    second = pickle.loads(pickle.dumps(second))
    third = cdcore.Partition([("a", "b"), ("e", "f")], [0, 0, 1, 1]).match(second)
    assert third.ids.tolist() == [0, 2]
    assert first.match([-1, -1, 4, 4]).ids.tolist() == [5, 4]
    with pytest.raises(ValueError, match="must be integers, not 'x'"):
        first.match({"a": "x"})


@pytest.mark.parametrize("suffix", [".csv", ".json", ".parquet", ".graphml"])
def test_ids_are_what_is_shown_and_written(tmp_path, suffix):
    found = cdcore.leiden(BRIDGED).match({0: 8, 1: 8, 5: 3.0, 2: np.nan})
    expected = [8, 8, 8, 3, 3, 3]
    assert [found[node] for node in range(6)] == list(found.to_dict().values()) == expected
    assert found.to_series().tolist() == found.to_frame()["community"].tolist() == expected
    assert cdcore.describe(BRIDGED, found).index.tolist() == [3, 8]

    path = tmp_path / f"found{suffix}"
    cdcore.write(path, BRIDGED, found)
    if suffix == ".graphml":
        assert cdcore.read(path).node_attributes["community"].tolist() == expected
    else:
        assert cdcore.read_labels(path, BRIDGED).tolist() == expected


def test_a_partition_behaves_as_a_series():
    found = cdcore.leiden([("a", "b"), ("b", "c"), ("d", "e")])
    frame = pd.DataFrame({"node": found.nodes})
    frame["community"] = found
    assert frame["community"].tolist() == list(found) == [0, 0, 0, 1, 1]
    assert (found["e"], "e" in found, 0 in found) == (1, True, False)
    with pytest.raises(KeyError, match="z"):
        found["z"]


@pytest.mark.parametrize("score", [cdcore.nmi, cdcore.ami, cdcore.ari, cdcore.accuracy])
def test_scores_on_the_shared_nodes(score):
    one = dict(zip("abcdef", [0, 0, 1, 1, 2, 2], strict=True))
    other = dict(zip("gfedcb", "zxxyxy", strict=True))
    assert score(one, other, shared_nodes=True) == score([0, 1, 1, 2, 2], list("yxyxx"))
    with pytest.raises(ValueError, match="is not in"):
        score(one, other)


def test_school_classes_keep_their_ids():
    graphs = [cdcore.read(data_path(f"school/day_{n}.gexf.gz"), weight="duration") for n in (1, 2)]
    first = cdcore.detect(graphs[0])
    days = first, cdcore.detect(graphs[1], initial=first).match(first)
    ids = [
        found.to_series().groupby(graph.node_attributes["classname"]).agg(lambda x: x.mode()[0])
        for graph, found in zip(graphs, days, strict=True)
    ]
    assert ids[0].drop("Teachers").to_dict() == ids[1].drop("Teachers").to_dict()
