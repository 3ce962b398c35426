"""Shards against one machine, on small graphs that are treated as large ones."""

import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cdcore
from cdcore import distributed
from cdcore.algorithms import DISTRIBUTED, METHODS
from cdcore.distributed import _sharded
from cdcore.graph import csr_of, open_backend, to_internal_scale
from tests.graphs import BRIDGED, HALVES, cycle, fewer, graphs, star


def table_of(graph):
    table = pd.DataFrame(graph.edges(), columns=["source", "target"])
    return table.assign(weight=graph.edge_weights()) if graph.is_weighted else table


def frame(edges, n_parts=2):
    table = pd.DataFrame(edges).rename(columns={0: "source", 1: "target", 2: "weight"})
    return dd.from_pandas(table, npartitions=n_parts, sort=False)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in DISTRIBUTED),
        ("leiden", {"iterations": 2, "resolution": 2, "seed": 5}),
        ("leiden", {"objective": "cpm", "resolution": 0.4}),
        ("leiden", {"objective": "cpm"}),
        ("louvain", {"max_size": 4}),
        ("dlpa", {"max_sweeps": 1}),
        ("dlpa", {"merge_threshold": 0}),
    ],
)
@fewer(4)
@given(graph=graphs())
def test_shards_give_the_labels_of_one_machine(sub_rounds, instant, name, options, graph):
    table = table_of(graph)
    expected = getattr(cdcore, name)(table, **options)
    found = getattr(distributed, name)(frame(table, 3), instant(), **options)
    assert found.levels == expected.levels
    assert [x.modularity for x in found.levels] == pytest.approx(
        [x.modularity for x in expected.levels]
    )


@pytest.mark.parametrize("name", ["leiden", "louvain"])
@pytest.mark.parametrize("options", [{}, {"objective": "cpm"}, {"resolution": 2, "max_size": 6}])
@fewer(8)
@given(graph=graphs())
def test_arcs_give_the_labels_of_one_machine(sub_rounds, instant, name, options, graph):
    forward = table_of(graph)
    backward = forward.rename(columns={"source": "target", "target": "source"})
    table = pd.concat([forward[::2], backward[1::2], backward[::6]], ignore_index=True)
    expected = getattr(cdcore, name)(cdcore.Graph(table, directed=True), **options)
    found = getattr(distributed, name)(frame(table, 3), instant(), directed=True, **options)
    assert (found.levels, found.resolution) == (expected.levels, expected.resolution)
    assert found.quality == pytest.approx(expected.quality)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("k", "min_size"), [(2, 1), (9, 1), (None, 15), (10, 6)])
def test_sizes_are_met_as_on_one_machine(sub_rounds, instant, directed, k, min_size):
    table = table_of(cdcore.lfr(60, 0.3, average_degree=5, max_degree=10, seed=0)[0])
    options = {"k": k, "min_size": min_size}
    found = distributed.leiden(frame(table, 3), instant(), directed=directed, **options)
    assert found == cdcore.leiden(cdcore.Graph(table, directed=directed), **options)
    assert k in (None, found.n_communities)
    assert np.bincount(found.labels).min() >= min_size


def test_advice_that_a_cluster_cannot_follow_says_so(instant):
    with pytest.raises(ValueError, match=r"signed=True.* need one machine"):
        distributed.read(frame([(0, 1, 2.0), (1, 2, -1.0)]), instant())


@pytest.mark.parametrize("directed", [True, False])
def test_a_graph_keeps_the_direction_that_it_was_read_with(instant, directed):
    with distributed.read(frame(BRIDGED), instant(), directed=directed) as graph:
        assert distributed.leiden(graph, directed=directed) == distributed.leiden(graph)
        with pytest.raises(ValueError, match=f"pass directed={not directed} to read"):
            distributed.leiden(graph, directed=not directed)


@pytest.mark.parametrize("name", DISTRIBUTED)
def test_many_shards_and_a_hub(sub_rounds, instant, monkeypatch, name):
    monkeypatch.setattr(_sharded, "MIN_SHARDS", 9)
    monkeypatch.setattr("cdcore.distributed._sweeps.MAX_SEPARATE_DELTAS", 2)
    edges = [
        *map(tuple, cdcore.lfr(120, 0.3, average_degree=6, max_degree=15)[0].edges()),
        *star(150),
    ]
    assert getattr(distributed, name)(frame(edges), instant()) == getattr(cdcore, name)(edges)


@pytest.mark.parametrize("edges", [[(0, 1)], star(4), [(0, 1), (0, 2), (1, 2)]])
def test_labels_do_not_oscillate(schedule, instant, edges):
    assert distributed.lpa(frame(edges), instant()).n_communities == 1


WEIGHTS = st.sampled_from([0, 1, 1, 2, 0.5, 1e300, 1e-300])


@fewer(2)
@given(
    rows=st.lists(
        st.tuples(st.integers(0, 12), st.integers(0, 12), WEIGHTS), min_size=1, max_size=20
    ),
    mirrored=st.sampled_from([0, 15, 20]),
    weight=st.sampled_from(["weight", None]),
    repeats=st.sampled_from(["auto", "sum"]),
)
def test_records_are_merged_as_on_one_machine(sub_rounds, instant, rows, mirrored, weight, repeats):
    rows = rows + [(v, u, w) for u, v, w in rows[:mirrored]]
    expected = cdcore.Graph(rows, weight=weight, repeats=repeats)
    with distributed.read(frame(rows, 3), instant(), weight=weight, repeats=repeats) as graph:
        assert_same_graph(graph, expected)


def whole_graph(rows, _runner):
    return rows


def assert_same_graph(graph, expected):
    for name in "n_edges", "is_weighted":
        assert getattr(graph, name) == getattr(expected, name)
    assert graph.info.symmetrized == expected.info.symmetrized
    assert graph.info.mirrored == expected.info.mirrored
    assert graph.nodes.tolist() == expected.nodes.tolist()
    assert graph.info.n_repeats == expected.info.n_repeats
    assert to_internal_scale(graph, 0.3) == to_internal_scale(expected, 0.3)
    with open_backend(graph, None) as backend:
        whole = backend.run_locally(whole_graph)
    for name in "offsets", "neighbors", "weights", "loops", "degrees":
        np.testing.assert_array_equal(getattr(whole, name), getattr(csr_of(expected), name))


@pytest.mark.parametrize(
    "name_of",
    [lambda i: i * 10**15 - 7, lambda i: f"n{i}", lambda i: i / 2, lambda i: np.uint64(2**63 + i)],
)
def test_any_ids(instant, name_of):
    found = distributed.leiden(frame([(name_of(u), name_of(v)) for u, v in BRIDGED]), instant())
    assert found.communities == [{*map(name_of, half)} for half in HALVES]


@pytest.mark.parametrize("name", DISTRIBUTED)
def test_nothing_to_cluster(instant, name):
    method, table = getattr(distributed, name), frame([(*edge, 0) for edge in BRIDGED])
    assert method(table, instant()).labels.tolist() == list(range(6))
    assert len(method(table[table.weight > 0], instant())) == 0


def test_a_result_outlives_its_graph(sub_rounds, instant):
    with distributed.read(frame(BRIDGED), instant()) as graph:
        found = distributed.leiden(graph)
        assert cdcore.modularity(graph, found) == pytest.approx(5 / 14)
        assert cdcore.conductance(graph, found) == pytest.approx([1 / 7] * 2)
    assert pickle.loads(pickle.dumps(found)).modularity == pytest.approx(5 / 14)
    with pytest.raises(ValueError, match="has been closed"):
        distributed.leiden(graph)


@pytest.mark.parametrize(
    "use",
    [
        *(getattr(cdcore, name) for name in ("edge_betweenness", "structural_similarity", "Graph")),
        *(getattr(cdcore, name) for name in METHODS if name not in DISTRIBUTED),
        pickle.dumps,
    ],
)
def test_what_needs_the_edges_at_hand_is_refused(instant, use):
    with (
        distributed.read(frame(BRIDGED), instant()) as graph,
        pytest.raises(TypeError, match="on a Dask cluster"),
    ):
        use(graph)


@pytest.mark.parametrize(
    "options", [{}, {"effort": 2}, {"initial": np.arange(120) // 9, "fixed": [0, 1, 50]}]
)
def test_the_local_function_takes_a_graph_on_a_cluster(sub_rounds, instant, options):
    local = cdcore.lfr(120, 0.3, average_degree=6, max_degree=15)[0]
    with distributed.read(frame(local.edges()), instant()) as graph:
        assert cdcore.leiden(graph, **options) == cdcore.leiden(local, **options)


def test_bad_arguments_are_refused_before_any_work():
    with pytest.raises(ValueError, match="resolution must be"):
        distributed.leiden("absent.csv", resolution=-1)
    with pytest.raises(FileNotFoundError, match=r"absent-\*"):
        distributed.leiden("absent-*.csv")
    with pytest.raises(TypeError, match="Dask DataFrame or the paths"):
        distributed.leiden(BRIDGED)
    with pytest.raises(TypeError, match="client must be"):
        distributed.leiden(frame(BRIDGED), "tcp://127.0.0.1:1")


def test_a_contracted_graph_that_is_too_large_is_refused(sub_rounds, instant):
    client = instant()
    client.scheduler_info = lambda **_: {"workers": {"one": {"memory_limit": 10}}}
    with pytest.raises(MemoryError, match="its memory limit is 10 B"):
        distributed.dlpa(frame(cycle(99)), client)
