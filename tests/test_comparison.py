import pickle

import numpy as np
import pandas as pd
import pytest

import cdcore
from cdcore import compare
from cdcore.algorithms import METHODS
from tests.graphs import BRIDGED, HALVES, cycle


def test_each_row_is_what_the_method_gives_alone():
    graph, truth = cdcore.lfr(200, 0.4, average_degree=10)
    result = compare(graph, truth=truth, k=3, seed=5)
    assert tuple(result.partitions) == METHODS
    found = cdcore.ratio_cut(graph, 3, seed=5)
    assert result.partitions["ratio_cut"] == found
    assert result.partitions["lpam"] == cdcore.lpam(graph, seed=5)
    row = result.to_frame().set_index("method").loc["ratio_cut"].drop("seconds")
    scores = {
        name: getattr(cdcore, name)(truth, found) for name in ("nmi", "ari", "ami", "accuracy")
    }
    assert dict(row) == pytest.approx({"communities": 3, "modularity": found.modularity, **scores})
    lines = repr(result).splitlines()
    assert (len(lines), max(map(len, lines)) <= 80) == (1 + len(METHODS), True)


def test_only_the_spectral_methods_get_a_chosen_k():
    result = compare(BRIDGED, ["normalized_cut", "girvan_newman"])
    assert (result.chosen_k, result.partitions["normalized_cut"].communities) == (2, HALVES)
    assert compare(BRIDGED, "girvan_newman").chosen_k is None


@pytest.mark.parametrize(
    "truth",
    [
        ["a", "a", None, None, "b", "b"],
        np.array([1, 1, np.nan, np.nan, 2, 2]),
        {5: "b", 4: "b", 1: "a", 0: "a"},
        pd.Series({5: "b", 4: "b", 1: "a", 0: "a"}),
        iter([{0, 1}, {4, 5}]),
    ],
)
def test_nodes_without_a_true_label_are_left_out_and_counted(truth):
    result = compare(BRIDGED, ["dlpa", lambda g: [0, 0, 1, 0, 1, 1]], truth=truth)
    assert [scores["ari"] for scores in result.scores.values()] == [1, 1]
    assert result.n_unlabeled == 2
    assert "no label for 2 nodes" in repr(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"truth": [0, 1]}, "2 labels for the 6 nodes"),
        ({"truth": [None] * 6}, "no node has a true label"),
        ({"k": 7}, "k must be between 1 and 6"),
        ({"seed": -1}, "seed"),
        ({"threads": 0}, "threads"),
        ({"progress": "yes"}, "progress"),
    ],
)
def test_bad_options_are_refused_before_any_method_runs(options, message):
    graphs = []
    with pytest.raises((TypeError, ValueError), match=message):
        compare(cdcore.Graph(BRIDGED), graphs.append, **options)
    assert not graphs


def test_a_failure_is_named_and_the_rest_is_kept():
    with pytest.warns(cdcore.MethodFailedWarning, match="mine failed: ZeroDivisionError"):
        result = compare(BRIDGED, [{"mine": lambda g: 1 / 0}, "dlpa"])
    assert result.failures == {"mine": "ZeroDivisionError: division by zero"}
    assert result.partitions["dlpa"].communities == HALVES
    assert repr(result).endswith("mine failed: ZeroDivisionError: division by zero")
    assert pickle.loads(pickle.dumps(result)) == result


def test_an_error_in_a_progress_callable_stops_the_comparison():
    def stop(update):
        raise LookupError(update.stage)

    with pytest.raises(LookupError, match="dlpa"):
        compare(BRIDGED, "dlpa", progress=stop)


def test_slow_methods_are_left_out_by_default():
    result = compare(cycle(10_000), k=1)
    assert result.left_out == ("girvan_newman",)
    assert "could take minutes: girvan_newman" in repr(result)


def test_names_stay_text_and_columns_stay_aligned():
    heading, *rows = repr(compare(BRIDGED, {"[red]a\x1b\n": "dlpa", "方法": "dlpa"})).splitlines()
    assert rows[0].startswith(r"[red]a\x1b\n  ")
    assert len(heading) == len(rows[0]) == len(rows[1]) + 2  # each of the two signs is two wide


def test_a_signed_graph_goes_to_the_methods_that_take_one():
    edges = [(u, v, 1 if (u < 3) == (v < 3) else -1) for u, v in BRIDGED]
    graph = cdcore.Graph(edges, signed=True)
    result = compare(graph, truth=HALVES)
    assert list(result.scores) == ["detect", "leiden", "louvain"]
    assert [row["ari"] for row in result.scores.values()] == [1, 1, 1]
    assert list(compare(graph, {"mine": lambda graph: HALVES}).scores) == ["mine"]
    with pytest.warns(cdcore.MethodFailedWarning, match="ratio_cut failed.*negative weights"):
        assert list(compare(graph, ["ratio_cut", "leiden"]).scores) == ["leiden"]
