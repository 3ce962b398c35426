"""The eight promises in docs/api.md, in their order, for every algorithm."""

import multiprocessing
import os
import pickle
import random
import signal
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import cdcore
from cdcore.algorithms import METHODS, TAKE_K
from cdcore.algorithms.local_moving.schedule import block_bounds
from cdcore.graph import csr_of
from tests.contract.algorithms import (
    ALGORITHMS,
    assert_same,
    every_algorithm,
    every_method,
    for_each,
    methods_with_k,
    seeded,
    values,
)
from tests.graphs import BRIDGED, HALVES, TRIANGLES, cycle, fewer, graphs, reweighted, with_nodes

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and /proc")


@pytest.fixture(scope="module")
def large():
    graph, _ = cdcore.lfr(30_000, 0.5)
    assert len(block_bounds(csr_of(graph))) > 2
    return reweighted(graph, np.random.default_rng(0).uniform(0.5, 2, graph.n_edges))


def test_every_method_is_listed_for_the_command_line():
    methods = [each for each in ALGORITHMS if each.is_method]
    assert {each.name for each in methods} == {*METHODS}
    assert {each.name for each in methods if "k" in each.parameters} == {*TAKE_K}


@every_algorithm
def test_shared_options_agree(run):
    first, *others = run.parameters.values()
    assert first.name == "graph"
    positional = {"significance": "labels", "consensus": "method", "scan": "resolutions"}
    assert all(x.kind is x.KEYWORD_ONLY for x in others if x.name != positional.get(run.name, "k"))
    defaults = {"seed": 0, "threads": None, "progress": False, "resolution": 1, "solver": "auto"}
    if "objective" in run.parameters:  # on which the default depends
        defaults["resolution"] = None
    assert {"threads", "progress"} <= run.parameters.keys()
    assert all(x.default == defaults[x.name] for x in others if x.name in defaults)


# 1. The same input and seed give the same result.


@every_algorithm
def test_threads_agree_on_a_large_weighted_graph(run, large):
    assert_same(*(run(run.affordable(large), 20, threads=threads) for threads in (1, 2, 8)))


@every_algorithm
@fewer(2)
@given(graph=graphs())
def test_threads_agree_in_many_small_sub_rounds(sub_rounds, run, graph):
    assert_same(run(graph, None, threads=1), run(graph, None, threads=5))


def test_processes_and_string_hashes_agree():
    program = (
        "from tests.contract.algorithms import ALGORITHMS, values;"
        "edges = set(zip('abcdefghijkl', 'bcdefghijkla'));"
        "print([values(run(edges, None)).tolist() for run in ALGORITHMS])"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", program], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "123"
    }
    assert len(outputs) == 1


@for_each(lambda each: each.is_method and "seed" in each.parameters)
def test_the_seed_alone_decides(run):
    graph = cdcore.Graph(cycle(300) + [(i, (i + 2) % 300) for i in range(300)])
    assert run(graph, 12, seed=3) == run(graph, 12, seed=np.int64(3))
    assert run(graph, 12, seed=3) != run(graph, 12, seed=2**32 + 3)
    assert run(graph, 12, seed=None) != run(graph, 12, seed=None)
    first, second = np.random.default_rng(1), np.random.default_rng(1)
    assert run(graph, 12, seed=first) == run(graph, 12, seed=second)


@seeded
def test_global_generators_are_left_alone(run):
    before = pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002
    run(BRIDGED, seed=None)
    assert pickle.dumps((random.getstate(), np.random.get_state())) == before  # noqa: NPY002


# 2. Every node gets a label.


@every_method
@fewer(2)
@given(graph=graphs())
def test_labels_cover_the_nodes_and_descend_by_size(run, graph):
    found = run(graph, None)
    assert (found.labels.dtype, found.labels.shape) == (np.int32, (graph.n_nodes,))
    assert np.bincount(found.labels).tolist() == sorted(found.sizes, reverse=True)
    assert found.modularity == pytest.approx(cdcore.modularity(graph, found.to_dict()))


@for_each(lambda each: not each.is_method)
@pytest.mark.parametrize("n_nodes", [0, 3])
def test_the_other_algorithms_take_graphs_without_edges(run, n_nodes):
    if n_nodes == 0 and "k" in run.parameters:
        with pytest.raises(ValueError, match="the graph has no nodes"):
            run(np.zeros((0, 0)))
    else:
        assert np.isfinite(values(run(np.zeros((n_nodes, n_nodes))))).all()


# 3. Every loop ends.


@every_algorithm
@pytest.mark.parametrize("weight_of", [lambda i: 0.1, lambda i: 1 + i * 1e-16, lambda i: 1.5**i])
def test_near_ties_and_ever_heavier_chains_end(schedule, run, weight_of):
    edges = [(u, v, weight_of(u)) for u, v in cycle(60)]
    assert np.isfinite(values(run(edges))).all()


# By their definitions, the other four leave an outlier on its own.
@for_each(
    lambda each: (
        each.name in set(METHODS) - {"girvan_newman", "average_linkage", "ratio_cut", "walktrap"}
    )
)
@pytest.mark.parametrize("weight", [1e-20, 1e-100, 1e-315])
@pytest.mark.parametrize("side", [0, 1])
def test_a_far_outlier_joins_its_nearest_group(run, weight, side):
    random, groups = np.random.default_rng(0), np.arange(200) // 100
    matrix = np.zeros((201, 201))
    matrix[:-1, :-1] = np.where(groups[:, None] == groups, 1, 0.01)
    matrix *= (1 + random.random(matrix.shape)) * (random.random(matrix.shape) < 0.4)
    matrix[:-1, -1] = np.where(groups == side, weight, weight / 10_000)
    labels = run(np.triu(matrix, 1)).labels
    assert labels[-1] == labels[100 * side] != labels[100 * (1 - side)]


@every_method
def test_weights_of_any_range_work_together(run):
    found = run([(u, v, 1e-300 if u < 3 else 1e300) for u, v in TRIANGLES]).communities
    if run.name not in ("girvan_newman", "average_linkage", "spectral_modularity"):
        assert {0, 1, 2} in found
    else:  # to modularity as a whole, the light triangle is nothing, so its nodes may go anywhere
        assert any({3, 4, 5} <= each for each in found)


# 4. Given k, there are exactly k communities.


@methods_with_k
@given(graph=graphs(), data=st.data())
def test_k_gives_exactly_k_communities(run, graph, data):
    k = data.draw(st.integers(1, graph.n_nodes))
    assert getattr(cdcore, run.name)(graph, k).n_communities == k


@for_each(lambda each: "k" in each.parameters)
def test_k_out_of_range_is_refused(run):
    for k in 0, 7:
        with pytest.raises(ValueError, match="k must be between 1 and 6"):
            getattr(cdcore, run.name)(BRIDGED, k)


@methods_with_k
def test_an_isolated_node_does_not_use_up_k(run):
    labels = getattr(cdcore, run.name)(with_nodes(TRIANGLES, 7), 2).labels
    assert len({*labels[:3]}) == len({*labels[3:6]}) == 1
    assert labels[0] != labels[3]


# 5. Input is never modified, and malformed input is an error.


@every_algorithm
def test_memory_mapped_input(run, tmp_path):
    graph = reweighted(cdcore.Graph(BRIDGED), [2, 2, 2, 1, 3, 3, 3])
    matrix = graph.to_scipy()
    for name in "data", "indices", "indptr":
        np.save(tmp_path / name, getattr(matrix, name))
        setattr(matrix, name, np.load(tmp_path / f"{name}.npy", "r"))
    before = pickle.dumps(graph)
    assert_same(run(matrix), run(graph))
    assert pickle.dumps(graph) == before


@every_algorithm
@pytest.mark.parametrize(("part", "value"), [("indices", 6), ("indices", -1), ("indptr", 99)])
def test_a_malformed_matrix_is_an_error(run, part, value):
    matrix = cdcore.Graph(BRIDGED).to_scipy()
    getattr(matrix, part)[2] = value
    with pytest.raises(ValueError, match="malformed matrix"):
        run(matrix)


# 6. Threads, Ctrl-C, fork and pickle.


@every_algorithm
def test_threads_may_call_at_once(run):
    graph = run.affordable(cdcore.lfr(3000, 0.5)[0])
    with ThreadPoolExecutor(4) as pool:
        assert_same(run(graph, None), *pool.map(run, [graph] * 6, [None] * 6))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@every_algorithm
def test_the_gil_is_released_and_ctrl_c_is_heard(run, large):
    assert_interrupted(lambda: run(large, 20))
    assert cdcore.dlpa(BRIDGED).communities == HALVES


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_ends_the_generator():
    assert_interrupted(lambda: cdcore.lfr(200_000, 0.6))


def assert_interrupted(call):
    # With forced switches off, the other thread runs only if the call releases the GIL.
    started, results = threading.Event(), []

    def interrupt():
        started.wait()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    threading.Thread(target=interrupt).start()
    try:
        with suppress(KeyboardInterrupt):
            started.set()
            results.extend(call() for _ in range(20))  # the other thread may be slow to wake
    finally:
        sys.setswitchinterval(interval)
        signal.signal(signal.SIGINT, handler)
    assert len(results) < 20


@every_algorithm
def test_an_interrupt_between_steps_leaves_the_library_working(run, large):
    def interrupt(update):
        raise KeyboardInterrupt

    expected = run(TRIANGLES)
    with pytest.raises(KeyboardInterrupt):
        run(large, 4, threads=2, progress=interrupt)
    assert_same(run(TRIANGLES), expected)


@linux_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@every_algorithm
def test_a_forked_child_can_use_threads(sub_rounds, run):
    graph = run.affordable(cdcore.lfr(300, 0.3)[0])
    expected = run(graph, 5, threads=2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_same(pool.apply_async(run, (graph, 5), {"threads": 2}).get(60), expected)


@every_algorithm
def test_results_pickle(run):
    found = run([(str(u), str(v)) for u, v in BRIDGED])
    copy = pickle.loads(pickle.dumps(found))
    assert_same(copy, found)
    if run.is_method:
        assert (copy, copy.modularity, copy.levels) == (found, found.modularity, found.levels)
        assert not copy.labels.flags.writeable


# 7. Memory follows the edges, and a failed allocation is a MemoryError.


# Girvan-Newman's thousands of steps trace slowly, and Walktrap's docstring states such an array.
@for_each(lambda each: each.name not in ("girvan_newman", "walktrap"))
def test_no_array_has_a_cell_for_each_pair_of_nodes(run):
    graph = cdcore.lfr(4000, 0.2, average_degree=6, max_degree=12)[0]
    run(BRIDGED)
    tracemalloc.start()
    run(graph, threads=1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < graph.n_nodes**2


@linux_only
@pytest.mark.capped
def test_a_failed_allocation_is_a_memory_error():
    command = [sys.executable, "-m", "tests.contract.capped"]
    result = subprocess.run(command, text=True, capture_output=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


# 8. An error names its cause, and nothing else is printed.


@seeded
@pytest.mark.parametrize(("seed", "error"), [(-1, ValueError), (0.5, TypeError), ("a", TypeError)])
def test_a_bad_seed_is_named(run, seed, error):
    with pytest.raises(error, match="seed must be"):
        run(BRIDGED, seed=seed)


@every_algorithm
def test_any_bad_option_is_named(run):
    for name in run.parameters.keys() - {"graph"}:
        for value in "nonsense", -1000, np.nan:
            with pytest.raises((TypeError, ValueError), match=name):
                call_with(run, name, value)


def call_with(run, name, value):
    options = {"k": 2} if "k" in run.parameters else {}
    return getattr(cdcore, run.name)(BRIDGED, **options | {name: value})


@every_algorithm
@pytest.mark.parametrize("data", ["graph.csv", 5, {0: [1]}, scipy.sparse.eye_array(2, 5)], ids=type)
def test_what_is_no_graph_is_named(run, data):
    with pytest.raises((TypeError, ValueError), match=r"not a graph|cannot make a graph|square"):
        run(data)


@every_algorithm
def test_progress_goes_only_where_it_is_asked_for(run, capsys):
    updates = []
    assert_same(run(BRIDGED, progress=updates.append), run(BRIDGED))
    assert updates or not run.is_method
    assert all(update.total is None or update.done <= update.total for update in updates)
    assert capsys.readouterr() == ("", "")
