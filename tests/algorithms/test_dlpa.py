import networkx as nx
import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

import cdcore
from cdcore.algorithms.dlpa import MIN_LARGE_WORK
from cdcore.algorithms.local_moving.schedule import Schedule, block_bounds
from cdcore.graph import csr_of
from tests.graphs import graphs, public
from tests.reference import dlpa as reference
from tests.reference.basics import adjacency

OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "max_sweeps": st.just(1),
        "stable_ratio": st.just(0.5),
        "merge_threshold": st.sampled_from([0, 0.05, 1]),
        "tolerance": st.just(1.0),
    },
)


@given(graph=graphs(), options=OPTIONS)
def test_equals_the_five_steps(schedule, graph, options):
    blocks = Schedule(block_bounds(csr_of(graph)), seed=0)

    def sub_rounds(sweep):
        return [
            [range(*block) for block in each] for each in blocks.sub_rounds(csr_of(graph), sweep)
        ]

    try:
        expected = reference.dlpa(adjacency(graph), sub_rounds, **options)
    except reference.TiedMergeError:
        reject()
    assert cdcore.dlpa(graph, threads=2, **options) == cdcore.Partition(graph, expected)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("karate", 0.707),
        ("polbooks", 0.508),
        ("football", 0.927),
        ("email-Eu-core", 0.610),
        ("cora", 0.437),
        ("original LFR", 1.0),
    ],
)
def test_nmi_on_public_graphs(name, expected):
    graph, truth = public(name)
    assert cdcore.nmi(truth, cdcore.dlpa(graph)) >= expected - 0.005


@pytest.mark.parametrize(
    ("mu", "expected"), [(0.3, 1.0), (0.5, 1.0), (0.6, 0.997), (0.7, 0.973), (0.75, 0.671)]
)
def test_beats_the_methods_of_its_paper_on_lfr(mu, expected):
    graph, truth = cdcore.lfr(10_000, mu)
    found = cdcore.dlpa(graph)
    assert cdcore.ari(truth, found) >= expected - 0.05 * mu
    for other in (cdcore.lhlc, cdcore.mlpa, cdcore.lpam, cdcore.lpam_plus):
        theirs = other(graph)
        assert cdcore.ari(truth, found) >= cdcore.ari(truth, theirs) - 0.002
        assert cdcore.nmi(truth, found) >= cdcore.nmi(truth, theirs) - 0.002


@pytest.mark.parametrize(("mu", "degree"), [(0.3, 8), (0.5, 8), (0.6, 12), (0.75, 20)])
def test_the_short_cuts_of_a_large_graph_lose_no_accuracy(monkeypatch, mu, degree):
    graph, truth = cdcore.lfr(30_000, mu, average_degree=degree)
    assert csr_of(graph).work >= MIN_LARGE_WORK
    found = cdcore.ari(truth, cdcore.dlpa(graph))
    monkeypatch.setattr("cdcore.algorithms.dlpa.MIN_LARGE_WORK", np.inf)
    assert found >= cdcore.ari(truth, cdcore.dlpa(graph)) - 0.01


def test_equal_gains_along_a_path_do_not_make_a_few_huge_communities():
    path = cdcore.Graph.from_edges(np.arange(1_000_000), np.arange(1, 1_000_001))
    assert cdcore.dlpa(path).n_communities > 1000


def test_only_a_threshold_of_0_meets_the_resolution_limit():
    ring = nx.ring_of_cliques(2000, 4)
    assert cdcore.dlpa(ring).n_communities == 2000
    assert cdcore.dlpa(ring, merge_threshold=0).n_communities < 1000


@pytest.mark.parametrize(
    "options",
    [
        {"max_sweeps": 0},
        {"stable_ratio": 1.5},
        {"merge_threshold": -0.1},
        {"merge_threshold": np.inf},
        {"tolerance": -1},
        {"tolerance": np.nan},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        cdcore.dlpa([(0, 1)], **options)
