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
from cdcore.algorithms import CLASSIC, METHODS

BYTES_PER_EDGE = {"dlpa": "64", "detect": "64", "greedy_modularity": ""}
SCALABLE = [name for name in METHODS if name not in CLASSIC]


def test_graph_memory(measure):
    matrix = load("LFR-1M")[0].to_scipy()
    tracemalloc.start()
    graph = cdcore.Graph(matrix)
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    per_node = (size - 8 * graph.n_edges) / graph.n_nodes
    measure("Graph memory", "LFR-1M", f"8 B/edge + {per_node:.1f} B/node", "8 + about 16")


PEAK = """
import ctypes, pickle, re, sys, time, cdcore
def status(field):
    return int(re.search(field + r":\\s+(\\d+)", open("/proc/self/status").read())[1]) * 1024
method = getattr(cdcore, sys.argv[1])
graph = pickle.load(sys.stdin.buffer)
ctypes.CDLL(None).malloc_trim(0)
open("/proc/self/clear_refs", "w").write("5")  # resets the peak
before, start = status("VmRSS"), time.perf_counter()
method(graph)
print(time.perf_counter() - start, (status("VmHWM") - before) / graph.n_edges)
"""


def time_and_peak(method, graph):
    output = subprocess.check_output(
        [sys.executable, "-c", PEAK, method], input=pickle.dumps(graph)
    )
    return map(float, output.split())


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("method", SCALABLE)
def test_peak_memory(measure, method):
    _, peak = time_and_peak(method, load("LFR-1M")[0])
    target = BYTES_PER_EDGE.get(method, "48")
    measure(f"peak memory: {method}", "LFR-1M", f"{peak:.0f} B/edge", target)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("n_nodes", [100_000, 1_000_000, 10_000_000])
def test_scale(measure, n_nodes):
    graph, _ = cdcore.lfr(n_nodes, 0.4)
    for method in "louvain", "leiden":
        seconds, peak = time_and_peak(method, graph)
        figure = f"{seconds:.3g} s, {seconds / graph.n_edges * 1e9:.0f} ns and {peak:.0f} B an edge"
        measure(f"scale: {method}", f"LFR, {graph.n_edges:,} edges", figure, "48 B")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    "graph", ["cdcore.lfr(10**6, 0.4)[0]", "cdcore.Graph(kronsum(*[eye_array(1000, k=1)] * 2))"]
)
def test_normalized_cut_on_a_million_nodes(measure, graph):
    program = f"""
import re, time, cdcore
from scipy.sparse import eye_array, kronsum
graph, start = {graph}, time.perf_counter()
cdcore.normalized_cut(graph, 20)
peak = int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]) * 1024
print(f"{{time.perf_counter() - start:.0f}} s, {{peak / 1e9:.2f}} GB for the process", end="")
"""
    figure = subprocess.check_output([sys.executable, "-c", program], text=True)
    measure("normalized_cut, k = 20", "LFR-1M" if "lfr" in graph else "grid of 1M", figure, "2 GB")


@pytest.mark.skipif(sys.platform == "win32", reason="needs interval timers")
@pytest.mark.parametrize("name", [*SCALABLE, "lfr", "Graph", "edge_betweenness", "normalized_cut"])
def test_wait_for_ctrl_c(measure, name):
    """Signals arrive every 10 ms; the longest gap between their handlers is the longest wait."""
    graph, _ = load("LFR-1M")
    arguments = {"lfr": LFR["LFR-1M"], "Graph": (graph.to_scipy(),)}.get(name, (graph,))
    options = {"edge_betweenness": {"samples": 32}, "normalized_cut": {"k": 4}}.get(name, {})
    function = getattr(cdcore, name)
    heard = [time.perf_counter()]
    previous = signal.signal(signal.SIGALRM, lambda *_: heard.append(time.perf_counter()))
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    function(*arguments, **options)
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, previous)
    wait = np.diff([*heard, time.perf_counter()]).max()
    measure(f"Ctrl-C: {name}", "LFR-1M", f"{wait:.3f} s", "0.2")


@pytest.mark.parametrize(("arguments", "target"), [("benchmark", "30"), ("--help", "0.3")])
def test_command(measure, arguments, target):
    start = time.perf_counter()
    subprocess.check_output([sys.executable, "-m", "cdcore", arguments])
    measure(f"cdcore {arguments}", "", f"{time.perf_counter() - start:.2f} s", target)
