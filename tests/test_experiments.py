import math
import pickle
import pickletools
import sys
from functools import partial
from types import SimpleNamespace

import igraph
import networkx as nx
import pandas as pd
import pytest

import cdcore
from cdcore._utils.runner import Runner
from cdcore.algorithms import CLASSIC, METHODS
from cdcore.experiments import Benchmark, Failure, Run, default_methods
from tests.graphs import stored_path

small = partial(cdcore.benchmark, 300, 0.2, runs=1, average_degree=10)


@pytest.fixture(scope="module")
def result():
    return cdcore.benchmark([300, 500], [0.2, 0.6], runs=3, average_degree=10)


def test_each_run_can_be_repeated_from_its_row(result):
    assert len(result.runs) == 2 * 2 * 3 * len(default_methods(cdcore.Graph([])))
    run = next(run for run in reversed(result.runs) if run.method == "lpam")
    graph, truth = cdcore.lfr(run.nodes, run.mu, average_degree=10, seed=run.seed)
    found = cdcore.lpam(graph, seed=run.seed)
    assert (run[4], run[5], run[8]) == tuple(
        f(truth, found) for f in (cdcore.nmi, cdcore.ari, cdcore.ami)
    )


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
    assert [run.communities for run in runs] == [len(set(truth))] * len(CLASSIC)


def test_slow_methods_are_left_out_only_on_large_graphs():
    medium, large = (SimpleNamespace(n_nodes=m // 10, n_edges=m) for m in (100_000, 10_000_000))
    assert {method.name for method in default_methods(medium)} == {*METHODS} - {*CLASSIC}
    assert "greedy_modularity" not in [method.name for method in default_methods(large)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": "nope"}, "no method 'nope'"),
        ({"methods": {"a": "nope"}}, "no method 'nope'"),
        ({"methods": {}}, "methods is empty"),
        ({"methods": [3]}, "a name or a function, not 3"),
        ({"methods": {1: "lpa"}}, "name must be a string"),
        ({"methods": {" ": "lpa"}}, "blank"),
        ({"methods": ["lpa", {"lpa": len}]}, "two methods are named 'lpa'"),
        ({"threads": 0}, "threads"),
        ({"runs": 0}, "runs"),
        ({"mu": []}, "mu is empty"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cdcore.benchmark(**options)


def alone(graph):
    return range(graph.n_nodes)


class Callable:
    def __call__(self, graph):
        return graph.nodes % 2


def imitation(graph):
    return graph.nodes % 3


imitation.__name__ = "lpa"


@pytest.mark.parametrize(
    ("methods", "names"),
    [
        (alone, ["alone"]),
        ([alone, "lpa", alone, cdcore.lpa], ["alone", "lpa"]),
        ([lambda g: g.nodes, lambda g: g.nodes % 2], ["lambda", "lambda_2"]),
        ([imitation, "lpa"], ["lpa_2", "lpa"]),
        ([Callable(), partial(alone)], ["Callable", "alone"]),
        (["dlpa", partial(cdcore.dlpa, merge_threshold=0)], ["dlpa", "dlpa(merge_threshold=0)"]),
        ({"ours": "lpa", "mine": alone}, ["ours", "mine"]),
        (iter([alone, {"alone": "lpa"}, "dlpa"]), ["alone_2", "alone", "dlpa"]),
    ],
)
def test_each_method_gets_a_name_of_its_own(methods, names):
    assert [run.method for run in small(methods=methods).runs] == names


def test_labels_in_any_form_score_alike():
    methods = {
        "renamed": "dlpa",
        "partition": lambda g: cdcore.dlpa(g),
        "list": lambda g: [f"c{label}" for label in cdcore.dlpa(g).labels],
        "dict": lambda g: dict(reversed(cdcore.dlpa(g).to_dict().items())),
        "series": lambda g: pd.Series(cdcore.dlpa(g).to_dict())[::-1],
        "generator of sets": lambda g: (each for each in cdcore.dlpa(g).communities),
        "igraph": lambda g: igraph.VertexClustering(igraph.Graph(300), cdcore.dlpa(g).labels),
    }
    runs = small(methods=methods).runs
    assert len(runs) == len(methods)
    assert len({(run.nmi, run.ari, run.ami, run.communities) for run in runs}) == 1


def test_a_peer_stands_beside_ours():
    def peer(graph):
        return nx.community.asyn_lpa_communities(nx.Graph(graph.edges().tolist()), seed=0)

    assert small(methods=[peer]).summary("ari")[300, 0.2, "peer"].mean > 0.8


def test_our_functions_get_the_options_that_their_names_get():
    by_name, by_function = small(methods={"a": "ratio_cut", "b": cdcore.ratio_cut}).runs
    assert (by_name.ari, by_name.communities) == (by_function.ari, by_function.communities)


def test_threads_reach_the_calls_inside_a_function():
    runs = small(methods=lambda g: g.nodes % Runner().threads, threads=7).runs
    assert runs[0].communities == 7


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda g: 1 / 0, "ZeroDivisionError: division by zero"),
        (lambda g: sys.exit(3), "SystemExit: 3"),
        (lambda g: None, "of type NoneType"),
        (lambda g: [0, 1], "2 labels for the 300 nodes"),
        (lambda g: [{0, 1}], "does not label the nodes"),
        (lambda g: [math.nan] * 300, "does not label the nodes"),
        (lambda g: ({}[node] for node in range(300)), "KeyError: 0"),
    ],
)
def test_a_failure_is_named_and_the_rest_is_kept(function, cause):
    with pytest.warns(cdcore.MethodFailedWarning, match=f"mine failed on 1 of 1 graph.*{cause}"):
        result = small(methods={"mine": function, "lpa": "lpa"})
    assert [run.method for run in result.runs] == ["lpa"]
    assert result.failures[0][:4] == (300, 0.2, "mine", result.runs[0].seed)
    assert repr(result) == "<Benchmark: 1 run, and 1 failure of mine>"


def test_a_function_that_failed_once_gets_the_other_graphs():
    results = iter([None, range(300), range(300)])
    with pytest.warns(cdcore.MethodFailedWarning, match="failed on 1 of 3 graphs"):
        assert len(small(methods=lambda g: next(results), runs=3).runs) == 2


def test_ctrl_c_stops_the_experiment():
    def interrupted(graph):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        small(methods=[interrupted, "lpa"])


def test_runs_and_their_names_survive_the_csv(result, tmp_path):
    names = [
        "=1+1",
        "'=a",
        "-x",
        "@a",
        "\tb",
        'a,"b";c',
        " a\r\nb ",
        "#1",
        "007",
        "method",
        "NA",
        "é\x1b",
    ]
    renamed = Benchmark(tuple(result.runs[0]._replace(method=name) for name in names))
    for original in (result, Benchmark(()), renamed):
        original.to_csv(tmp_path / "runs.csv")
        assert Benchmark.from_csv(tmp_path / "runs.csv") == original
    assert not pd.read_csv(tmp_path / "runs.csv").method.str.match(r"[-=+@\t]", na=False).any()


HEADER = "nodes,mu,method,seed,nmi,ari,seconds,communities"
ROW = '300,0.2,"lpa",2968811710,1.0,-0.5,2e-05,6'


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}\n{ROW}\n",
        f"{HEADER},ami\n{ROW},\n{HEADER},ami\n",
        f",{HEADER},note\n0,{ROW},fine\n,,,,,,,,,\n",
        "\ufeffMy runs;;;;;;;\r\nMethod;Nodes;Mu;Seed;NMI;ARI;Seconds;Communities\r\n"
        "lpa;300;0,2;2968811710;1;-0,5;2,00E-05;6,00\r\n",
    ],
)
def test_a_csv_without_ami_loads_however_it_was_saved(write, tmp_path, text):
    loaded = Benchmark.from_csv(write(text))
    assert loaded.runs == (Run(300, 0.2, "lpa", 2968811710, 1.0, -0.5, 2e-05, 6),)
    assert loaded.summary("ari") == {(300, 0.2, "lpa"): (-0.5, 0)}
    with pytest.raises(ValueError, match="stored without ami"):
        loaded.summary("ami")
    loaded.to_csv(tmp_path / "again.csv")
    assert Benchmark.from_csv(tmp_path / "again.csv") == loaded


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("nodes,", "", "needs a header with nodes"),
        (HEADER, f"{HEADER},mu", "mu more than once"),
        ("2968811710", "2.97E+09", "line 2: seed must be a whole number"),
        ("300", "10.000", "line 2: nodes must be a whole number"),
        ("1.0", "956", "line 2: nmi must be a number from 0 to 1, not '956'"),
        ("2e-05", '"1,234"', "line 2: numbers hold both"),
        (",6", "", "line 2: communities is empty"),
        (",6", ",6,7", "line 2: it has 9 fields"),
    ],
)
def test_a_damaged_csv_is_refused_with_the_cause(write, old, new, message):
    with pytest.raises(ValueError, match=f"runs.csv.*{message}"):
        Benchmark.from_csv(write(f"{HEADER}\n{ROW}\n".replace(old, new), "runs.csv"))


def test_a_pickle_is_versioned_and_names_only_benchmark(result, monkeypatch):
    original = Benchmark(result.runs, (Failure(300, 0.2, "mine", 1, "KeyError"),))
    data = pickle.dumps(original, 2)
    assert pickle.loads(data) == original
    named = [name for code, name, _ in pickletools.genops(data) if code.name == "GLOBAL"]
    assert named == ["cdcore.experiments Benchmark"]
    monkeypatch.setattr("cdcore.experiments.FORMAT_VERSION", 99)
    with pytest.raises(ValueError, match="format version 99"):
        pickle.loads(pickle.dumps(original))


def test_the_pickle_of_the_first_release_loads():
    loaded = pickle.loads(stored_path("benchmark.pickle").read_bytes())
    assert loaded.runs[0][:6] == (300, 0.2, "lpa", 2968811710, 1.0, 1.0)
    assert (math.isnan(loaded.runs[0].ami), loaded.failures) == (True, ())
    assert loaded.summary("communities") == {(300, 0.2, "lpa"): (6, 0)}
