import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import cdcore
from cdcore._runner import Runner, available_threads, cut_evenly
from cdcore.algorithms import METHODS
from tests.graphs import BRIDGED, HALVES


def test_tasks_run_side_by_side_and_keep_their_order():
    barrier = threading.Barrier(3, timeout=60)

    def run(worker, task):
        barrier.wait()
        return worker, task

    with Runner(3) as runner:
        workers, tasks = zip(*runner.map(run, "abc", range(6)), strict=True)
    assert tasks == tuple(range(6))
    assert sorted(workers) == list("aabbcc")


def test_an_error_on_another_thread_reaches_the_caller():
    barrier = threading.Barrier(2, timeout=60)

    def run(worker, task):
        barrier.wait()
        if worker == "other":
            raise MemoryError

    with pytest.raises(MemoryError), Runner(2) as runner:
        runner.map(run, ["caller", "other"], range(2))


def test_no_thread_outlives_its_call(sub_rounds):
    before = set(threading.enumerate())
    cdcore.dlpa(cdcore.lfr(500, 0.3)[0], threads=4)
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize(
    ("value", "capped"), [("1", True), ("1,4", True), ("", False), ("x", False)]
)
def test_omp_num_threads_caps_the_default(monkeypatch, value, capped):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    cores = available_threads()
    monkeypatch.setenv("OMP_NUM_THREADS", value)
    assert available_threads() == (1 if capped else cores)


def test_ranges_cover_everything_around_a_heavy_item():
    assert cut_evenly(np.array([0, 0, 1, 100, 101, 101]), 4).tolist() == [0, 3, 5]


def test_the_bar_goes_to_standard_error(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    cdcore.dlpa(BRIDGED, progress=True)
    out, err = capsys.readouterr()
    assert not out
    assert "moving nodes" in err


@pytest.fixture(scope="module")
def large():
    return cdcore.lfr(200_000, 0.6)[0]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("name", [*METHODS, "edge_betweenness", "lfr"])
def test_ctrl_c_from_another_thread_ends_a_call(name, large):
    # With forced switches off, the other thread runs only if the call releases the GIL.
    arguments = (200_000, 0.6) if name == "lfr" else (large,)
    function, started, results = getattr(cdcore, name), threading.Event(), []

    def interrupt():
        started.wait()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    def call():
        started.set()
        results.append(function(*arguments))

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    threading.Thread(target=interrupt).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        sys.setswitchinterval(interval)
        signal.signal(signal.SIGINT, handler)
    assert not results
    assert cdcore.dlpa(BRIDGED).communities == HALVES


@pytest.mark.skipif(sys.platform != "linux", reason="needs an address-space limit")
def test_a_failed_allocation_is_a_memory_error():
    program = """
import resource, scipy.sparse, cdcore
from cdcore.algorithms import METHODS
methods = [getattr(cdcore, name) for name in METHODS]
for method in methods:
    method(cdcore.lfr(200, 0.3)[0])  # BLAS ends the process if it cannot get its own buffers
graph = cdcore.Graph(scipy.sparse.eye_array(5_000_000, k=1))
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 60_000_000, -1))
for method in methods:
    try:
        method(graph, threads=1)
    except MemoryError:
        print(method([(0, 1)]).n_communities)
"""
    settings = os.environ | {"MALLOC_MMAP_THRESHOLD_": "65536"}  # so that no freed memory is kept
    output = subprocess.check_output([sys.executable, "-c", program], text=True, env=settings)
    assert output.split() == ["1"] * len(METHODS)
