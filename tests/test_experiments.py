from types import SimpleNamespace

import pandas as pd
import pytest

import cdcore
from cdcore.algorithms import CLASSIC, METHODS
from cdcore.experiments import fast_methods


@pytest.fixture(scope="module")
def result():
    return cdcore.benchmark([300, 500], [0.2, 0.6], runs=3, average_degree=10)


def test_each_run_can_be_repeated_from_its_row(result):
    assert len(result.runs) == 2 * 2 * 3 * len(fast_methods(cdcore.Graph([])))
    run = next(run for run in reversed(result.runs) if run.method == "lpam")
    graph, truth = cdcore.lfr(run.nodes, run.mu, average_degree=10, seed=run.seed)
    found = cdcore.lpam(graph, seed=run.seed)
    assert (run.nmi, run.ari) == (cdcore.nmi(truth, found), cdcore.ari(truth, found))


def test_the_summary_and_the_csv_agree(result, tmp_path):
    result.to_csv(tmp_path / "runs.csv")
    frame = pd.read_csv(tmp_path / "runs.csv")
    pd.testing.assert_frame_equal(frame, result.to_frame())
    expected = frame.groupby(["nodes", "mu", "method"]).ari.agg(["mean", "std"])
    for key, spread in result.summary("ari").items():
        assert spread == pytest.approx(tuple(expected.loc[key]))


def test_the_classic_methods_are_given_the_true_k():
    runs = cdcore.benchmark(200, 0.3, methods=CLASSIC, runs=1, average_degree=10).runs
    _, truth = cdcore.lfr(200, 0.3, average_degree=10, seed=runs[0].seed)
    assert [run.communities for run in runs] == [len(set(truth))] * 5


def test_slow_methods_are_left_out_only_on_large_graphs():
    small, large = (SimpleNamespace(n_nodes=m // 10, n_edges=m) for m in (100_000, 10_000_000))
    assert fast_methods(small) == [name for name in METHODS if name not in CLASSIC]
    assert "greedy_modularity" not in fast_methods(large)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"methods": "nope"}, "no method 'nope'"), ({"runs": 0}, "runs"), ({"mu": []}, "mu is empty")],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        cdcore.benchmark(**options)
