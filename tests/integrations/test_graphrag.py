import pickle
from collections import Counter, defaultdict
from functools import partial
from inspect import signature

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cdcore
from cdcore.integrations.graphrag import HierarchicalCluster, hierarchical_leiden
from tests.graphs import graphs, public


def edges_of(graph):
    pairs = zip(graph.edges().tolist(), graph.edge_weights().tolist(), strict=True)
    return [(f"n{u}", f"n{v}", weight) for (u, v), weight in pairs]


def members_of(rows):
    members = defaultdict(set)
    for row in rows:
        members[row.cluster].add(row.node)
    return members


@given(graphs(), st.integers(1, 8), st.booleans())
def test_rows_form_a_hierarchy(graph, size, use_modularity):
    edges = edges_of(graph)
    options = {"max_cluster_size": size, "use_modularity": use_modularity, "seed": 0xDEADBEEF}
    rows = hierarchical_leiden(edges, resolution=1 if use_modularity else 0.2, **options)
    members, nodes = members_of(rows), sorted({end for edge in edges for end in edge[:2]})
    assert list(members) == list(range(len(members)))
    assert sorted(row.node for row in rows if row.level == 0) == nodes
    assert sorted(row.node for row in rows if row.is_final_cluster) == nodes
    latest = {}
    for row in rows:
        assert (row.parent_cluster, row.level) == latest.get(row.node, (None, 0))
        latest[row.node] = None if row.is_final_cluster else (row.cluster, row.level + 1)
        assert row.is_final_cluster or len(members[row.cluster]) >= size
        assert not row.level or members[row.cluster] < members[row.parent_cluster]


def test_each_cluster_is_split_as_if_it_were_alone():
    edges = edges_of(public("PGP")[0])
    rows = hierarchical_leiden(edges, max_cluster_size=100, seed=0)
    members, gaps = members_of(rows), []
    for parent in {row.parent_cluster for row in rows if row.level == 1}:
        part = cdcore.Graph([edge for edge in edges if {*edge[:2]} <= members[parent]])
        found = {row.node: row.cluster for row in rows if row.parent_cluster == parent}
        gaps.append(cdcore.modularity(part, found) - cdcore.leiden(part).modularity)
    assert abs(np.mean(gaps)) < 0.005


def test_beside_graspologic():
    native = pytest.importorskip("graspologic_native")
    defaults = [
        {name: each.default for name, each in signature(function).parameters.items()}
        for function in (hierarchical_leiden, native.hierarchical_leiden)
    ]
    assert list(defaults[0].items()) == list(defaults[1].items())
    edges = edges_of(public("PGP")[0])
    ours, theirs = (
        function(edges=edges, max_cluster_size=10, seed=0xDEADBEEF)
        for function in (hierarchical_leiden, native.hierarchical_leiden)
    )
    for name in "node", "cluster", "level", "parent_cluster", "is_final_cluster":
        assert type(getattr(ours[-1], name)) is type(getattr(theirs[-1], name))
    counts = [
        Counter(level for level, _ in {(r.level, r.cluster) for r in rows})
        for rows in (ours, theirs)
    ]
    for level in 1, 2:
        assert counts[0][level] == pytest.approx(counts[1][level], rel=0.15)
    tops = [{row.node: row.cluster for row in rows if not row.level} for rows in (ours, theirs)]
    assert cdcore.modularity(edges, tops[0]) > cdcore.modularity(edges, tops[1]) - 0.001


def test_starting_communities_may_lack_nodes_or_have_others():
    edges = [("a", "b", 2.0), ("b", "c", 1.0), ("c", "d", 2.0)]
    rows = hierarchical_leiden(edges, {"a": 7, "c": 7, "z": 1}, seed=0)
    assert list(members_of(rows).values()) == [{"a", "b"}, {"c", "d"}]


@pytest.mark.parametrize(
    "edges",
    [
        [(1, 10, 11), (2, 11, 12), (3, 12, 10), (4, 10, 13)],  # looks like id, source, target
        [("source", "target", 1.0), ("1", "1.0", 2.0), ("nan", "", 1.0)],
    ],
)
def test_an_edge_is_always_source_target_weight(edges):
    rows = hierarchical_leiden(edges, seed=0)
    assert {row.node for row in rows} == {end for edge in edges for end in edge[:2]}


@pytest.mark.parametrize("edge", [("b", "c"), ("b", "c", 1.0, "knows")])
def test_an_edge_of_another_length_is_refused(edge):
    with pytest.raises(ValueError, match=r"must be \(source, target, weight\), not \('b'"):
        hierarchical_leiden([("a", "b", 1.0), edge])


def test_no_resolution_is_the_default_of_leiden():
    edges = edges_of(public("football")[0])
    run = partial(hierarchical_leiden, edges, use_modularity=False, max_cluster_size=5, seed=0)
    density = cdcore.leiden(edges, objective="cpm").resolution
    assert run(resolution=None) == run(resolution=density) != run()


def test_direction_is_ignored_and_signs_are_refused():
    edges = edges_of(public("karate")[0])
    turned = [(v, u, w) if i % 2 else (u, v, w) for i, (u, v, w) in enumerate(edges)]
    assert hierarchical_leiden(turned, seed=0) == hierarchical_leiden(edges, seed=0)
    with pytest.raises(ValueError, match="weight -1"):
        hierarchical_leiden([*edges, ("a", "b", -1.0)])


def test_rows_pickle():
    rows = hierarchical_leiden(edges_of(public("karate")[0]), max_cluster_size=5, seed=0)
    assert pickle.loads(pickle.dumps(rows)) == rows != rows[::-1]
    assert len(set(rows)) == len(rows)


def test_rows_are_named_tuples():
    (row, _) = hierarchical_leiden([("a", "b", 1.0)])
    assert row == HierarchicalCluster("a", 0, 0, None, True) == ("a", 0, 0, None, True)
    assert [type(field) for field in row] == [str, int, int, type(None), bool]
    assert b"_kernels" not in pickle.dumps(row)


def test_rows_pickled_by_the_first_release_load():
    stored = (
        b"(lp0\nccdcore._kernels.memberships\nHierarchicalCluster\np1\n"
        b"(Va\np2\nI3\nI1\nI0\nI01\ntp3\nRp4\na."
    )
    (row,) = pickle.loads(stored)
    assert type(row) is HierarchicalCluster
    assert row == ("a", 3, 1, 0, True)


@pytest.mark.parametrize("use_modularity", [True, False])
@pytest.mark.parametrize("starting_communities", [None, {}, {"a": 0}])
@pytest.mark.parametrize("container", [list, tuple, iter])
def test_no_edges_give_no_rows(container, starting_communities, use_modularity):
    rows = hierarchical_leiden(container([]), starting_communities, use_modularity=use_modularity)
    assert rows == []


@pytest.mark.parametrize("edges", [[("a", "a", 1.0), ("b", "b", 1.0)], [("a", "b", 0.0)]])
def test_nodes_that_nothing_joins_stay_alone(edges):
    rows = hierarchical_leiden(edges, max_cluster_size=1)
    assert rows == [("a", 0, 0, None, True), ("b", 1, 0, None, True)]


@pytest.mark.parametrize(("heavy", "light"), [(1, 5e-324), (1e200, 1e-200)])
def test_no_weight_vanishes_when_a_cluster_is_split(heavy, light):
    ends = np.argwhere(np.tri(200, k=-1) * np.random.default_rng(0).random((200, 200)) > 0.95)
    edges = [(u, v, light if i % 10 else heavy) for i, (u, v) in enumerate(ends.tolist())]
    rows = hierarchical_leiden(edges, max_cluster_size=10, seed=0)
    assert sorted(row.node for row in rows if row.is_final_cluster) == sorted({*ends.ravel()})
