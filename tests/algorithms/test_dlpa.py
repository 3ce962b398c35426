import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

import cdcore
from cdcore.algorithms._schedule import block_bounds, sub_rounds
from tests.graphs import graphs, public
from tests.reference import dlpa as reference
from tests.reference.basics import adjacency

OPTIONS = st.sampled_from([{}, {}, {"max_sweeps": 1}, {"stable_ratio": 0.5}, {"tolerance": 1.0}])


@given(graph=graphs(), options=OPTIONS)
def test_equals_the_five_steps(schedule, graph, options):
    bounds = block_bounds(graph._csr)

    def deal(sweep):
        hands = sub_rounds(len(bounds) - 1, 0, sweep)
        return [[range(bounds[block], bounds[block + 1]) for block in hand] for hand in hands]

    try:
        expected = reference.dlpa(adjacency(graph), deal, **options)
    except reference.TiedMergeError:
        reject()
    assert cdcore.dlpa(graph, threads=2, **options) == cdcore.Partition(graph, expected)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("karate", 0.707),
        ("polbooks", 0.508),
        ("football", 0.909),
        ("email-Eu-core", 0.596),
        ("original LFR", 0.956),
    ],
)
def test_nmi_on_public_graphs(name, expected):
    graph, truth = public(name)
    assert cdcore.nmi(truth, cdcore.dlpa(graph)) >= expected - 0.01


@pytest.mark.parametrize(
    ("mu", "expected"), [(0.1, 1.0), (0.3, 0.997), (0.5, 0.950), (0.6, 0.901), (0.65, 0.872)]
)
def test_nmi_on_lfr(mu, expected):
    graph, truth = cdcore.lfr(10_000, mu)
    assert cdcore.nmi(truth, cdcore.dlpa(graph)) >= expected - 0.01


@pytest.mark.parametrize(
    "options", [{"max_sweeps": 0}, {"stable_ratio": 1.5}, {"tolerance": -1}, {"tolerance": np.nan}]
)
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        cdcore.dlpa([(0, 1)], **options)
