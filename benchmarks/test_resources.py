"""Memory, the wait after Ctrl-C, and the command as a whole."""

import pickle
import signal
import subprocess
import sys
import time
import tracemalloc

import numpy as np
import pytest

import cdcore
from benchmarks.graphs import LFR, load
from cdcore.algorithms import METHODS

BYTES_PER_EDGE = {"dlpa": "64", "greedy_modularity": ""}


def test_graph_memory(measure):
    matrix = load("LFR-1M")[0].to_scipy()
    tracemalloc.start()
    graph = cdcore.Graph(matrix)
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    per_node = (size - 8 * graph.n_edges) / graph.n_nodes
    measure("Graph memory", "LFR-1M", f"8 B/edge + {per_node:.1f} B/node", "8 + about 16")


PEAK = """
import ctypes, pickle, re, sys, cdcore
def status(field):
    return int(re.search(field + r":\\s+(\\d+)", open("/proc/self/status").read())[1]) * 1024
method = getattr(cdcore, sys.argv[1])
graph = pickle.load(sys.stdin.buffer)
ctypes.CDLL(None).malloc_trim(0)
open("/proc/self/clear_refs", "w").write("5")  # resets the peak
before = status("VmRSS")
method(graph)
print((status("VmHWM") - before) / graph.n_edges)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("method", METHODS)
def test_peak_memory(measure, method):
    data = pickle.dumps(load("LFR-1M")[0])
    peak = float(subprocess.check_output([sys.executable, "-c", PEAK, method], input=data))
    measure(
        f"peak memory: {method}", "LFR-1M", f"{peak:.0f} B/edge", BYTES_PER_EDGE.get(method, "48")
    )


@pytest.mark.skipif(sys.platform == "win32", reason="needs interval timers")
@pytest.mark.parametrize("name", [*METHODS, "lfr", "Graph"])
def test_wait_for_ctrl_c(measure, name):
    """Signals arrive every 10 ms; the longest gap between their handlers is the longest wait."""
    graph, _ = load("LFR-1M")
    arguments = {"lfr": LFR["LFR-1M"], "Graph": (graph.to_scipy(),)}.get(name, (graph,))
    heard = [time.perf_counter()]
    previous = signal.signal(signal.SIGALRM, lambda *_: heard.append(time.perf_counter()))
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    getattr(cdcore, name)(*arguments)
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, previous)
    wait = np.diff([*heard, time.perf_counter()]).max()
    measure(f"Ctrl-C: {name}", "LFR-1M", f"{wait:.3f} s", "0.2")


@pytest.mark.parametrize(("arguments", "target"), [("benchmark", "30"), ("--help", "0.3")])
def test_command(measure, arguments, target):
    start = time.perf_counter()
    subprocess.check_output([sys.executable, "-m", "cdcore", arguments])
    measure(f"cdcore {arguments}", "", f"{time.perf_counter() - start:.2f} s", target)
