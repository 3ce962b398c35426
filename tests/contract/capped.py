"""Run everything under rising caps on memory, and print whatever ends in another way than it may.

Each call gets a forked process, in which BLAS has yet to allocate its own buffers.
"""

import os
import resource
import signal
import sys
import tempfile
import traceback
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

import cdcore
from tests.contract.algorithms import ALGORITHMS


def used():
    return int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()


def leave_room(n_bytes):
    """Cap the process, and return what fills the memory that it had freed but kept."""
    size, ballast = used(), []
    resource.setrlimit(resource.RLIMIT_AS, (size, resource.RLIM_INFINITY))
    with suppress(MemoryError):
        while True:
            ballast.append(np.empty(2000))
    del ballast[-2:]
    resource.setrlimit(resource.RLIMIT_AS, (size + n_bytes, resource.RLIM_INFINITY))
    return ballast


def count_failures(call, growth):
    room, n_failures = 50_000, 0
    while True:
        ballast = leave_room(int(room))
        try:
            call()
        except MemoryError:
            room, n_failures = room * growth, n_failures + 1
        else:
            return n_failures
        finally:
            resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)
            ballast.clear()


def check_apart(growth, name, call):
    if child := os.fork():
        if status := os.waitpid(child, 0)[1]:
            print(name, "ended with", os.waitstatus_to_exitcode(status), flush=True)
        return
    signal.alarm(120)  # so that a hang is reported
    try:
        assert count_failures(call, growth) or name == "girvan_newman"  # whose graph is tiny
    except BaseException:
        traceback.print_exc(-3)
        os._exit(1)
    os._exit(0)


def main(folder, growth="3"):
    """Each cap is ``growth`` times the last."""
    check = partial(check_apart, float(growth))
    graph, path = cdcore.lfr(28_000, 0.3)[0], Path(folder, "edges.txt")
    np.savetxt(path, graph.edges(), "%d")
    cdcore.read(path)
    for run in ALGORITHMS:
        check(run.name, partial(run, run.affordable(graph), 4, threads=2))
    check("Graph", partial(cdcore.Graph, graph.to_scipy(), threads=2))
    check("from_edges", partial(cdcore.Graph.from_edges, *graph.edges().T, threads=2))
    check("read", partial(cdcore.read, path))
    check("lfr", partial(cdcore.lfr, 28_000, 0.3))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder, *sys.argv[1:])
