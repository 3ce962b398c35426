"""A call leaves the program that hosts it as it was, and holds on to nothing."""

import gc
import signal
import subprocess
import sys
import threading
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import cdcore
from cdcore._utils import blas
from cdcore._utils.runner import Runner
from cdcore.algorithms.spectral import dense
from cdcore.graph import csr_of
from tests.contract.algorithms import every_algorithm, every_method
from tests.graphs import BRIDGED


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def process_state():
    return threadpool_info(), list(warnings.filters), np.geterr(), signal.getsignal(signal.SIGINT)


def test_overlapping_calls_and_their_errors_change_no_setting():
    graph = cdcore.lfr(300, 0.3)[0]

    def fail(update):
        raise KeyboardInterrupt

    def call(number):
        with suppress(KeyboardInterrupt):
            cdcore.normalized_cut(graph, 5, progress=fail if number % 3 else False)

    call(0)  # imports may add filters
    with threadpool_limits(3, "blas"), ThreadPoolExecutor(4) as pool:
        before = process_state()
        list(pool.map(call, range(24)))
        assert process_state() == before


def test_what_the_host_changes_during_a_call_stays():
    def change(update):
        threadpool_limits(3, "blas")
        warnings.filterwarnings("ignore", "the host's own")

    with threadpool_limits(2, "blas"):
        cdcore.normalized_cut(BRIDGED, 2, progress=change)
        assert blas_threads() == {3}
    with warnings.catch_warnings(record=True) as shown:
        warnings.warn("the host's own", stacklevel=1)
    assert not shown


def test_a_limit_for_each_thread_is_lifted_by_that_thread(monkeypatch):
    class Library:
        settings = threading.local()

        def get_num_threads(self):
            return getattr(self.settings, "n_threads", 4)

        def set_num_threads(self, n_threads):
            self.settings.n_threads = n_threads

    library, barrier = Library(), threading.Barrier(2, timeout=60)
    monkeypatch.setattr(blas, "_libraries", lambda: [library])

    def call(_):
        with blas.serial_blas():
            barrier.wait()
            inside = library.get_num_threads()
        return inside, library.get_num_threads()

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(call, "ab")) == [(1, 4), (1, 4)]


@every_algorithm
def test_the_warnings_filters_are_never_swapped(run, monkeypatch):
    def call():
        found = run(BRIDGED)
        if run.is_method:
            cdcore.metrics.score_against([0, 0, 1, 1, 2, 2], found)

    call()
    with monkeypatch.context() as patch:
        patch.setattr(warnings, "catch_warnings", lambda **_: pytest.fail("it is not thread-safe"))
        call()


@every_method
def test_a_result_lets_its_graph_go(run):
    graph = run.affordable(cdcore.lfr(1000, 0.5)[0])
    found, matrix = run(graph), graph.to_scipy()
    parts = (
        weakref.ref(graph),
        weakref.ref(csr_of(graph).neighbors),
        weakref.ref(csr_of(graph).offsets),
    )
    del graph
    gc.collect()
    assert all((part() is None) == (found.dendrogram is None) for part in parts)
    for level in found.levels:
        assert level.modularity == pytest.approx(cdcore.modularity(matrix, level.labels), abs=1e-12)


@pytest.mark.parametrize("limit", ["MAX_THREAD_SIZE", "MAX_INLINE_SIZE"])
@pytest.mark.parametrize("program", [dense.CHILD_PROGRAM, "raise SystemExit(1)"], ids=["", "fails"])
def test_a_long_dense_solve_gives_the_same_result_anywhere(monkeypatch, limit, program):
    call = partial(np.linalg.eigh, np.diag([3.0, 1, 2]))
    monkeypatch.setattr(dense, "CHILD_PROGRAM", program)
    with Runner() as runner:
        values, _ = dense.run_interruptibly(call, getattr(dense, limit) + 1, runner)
    assert values.tolist() == [1, 2, 3]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_the_process_can_exit_after_ctrl_c_in_a_long_dense_solve():
    program = """
import functools, signal, time
from cdcore._utils.runner import Runner
from cdcore.algorithms.spectral.dense import run_interruptibly
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.3)
try:
    with Runner() as runner:
        run_interruptibly(functools.partial(time.sleep, 600), 6000, runner)
except KeyboardInterrupt:
    raise SystemExit(130)
"""
    assert subprocess.run([sys.executable, "-c", program], timeout=300).returncode == 130
