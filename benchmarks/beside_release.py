"""Time this checkout beside another version, which is installed in a second environment.

    python -m benchmarks.beside_release OTHER/bin/python --methods leiden lpa --threads 1 2

The two take turns, so that both meet the same noise, and each turn has another seed. A cell is the
other version's median time over ours, our time, and our mean modularity less the other's.
"""

import argparse
import inspect
import json
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np

import cdcore
from benchmarks.graphs import load

SERVER = Path(__file__).with_name("timing_server.py")
METHODS = "louvain", "leiden", "lpa", "dlpa"
GRAPHS = (
    "karate", "football", "LFR-10k", "LFR-100k", "astro-ph", "ego-facebook", "com-dblp",
    "road-luxembourg", "15 neighbors", "geometric", "preferential attachment", "forest fire",
)  # fmt: skip


def ask(server, *request):
    print(json.dumps(request), file=server.stdin, flush=True)
    return json.loads(server.stdout.readline())


def race(servers, path, method, threads, n_turns):
    takes_seed = "seed" in inspect.signature(getattr(cdcore, method)).parameters
    turns = []
    for seed in range(n_turns + 1):
        options = {"threads": threads} | ({"seed": seed} if takes_seed else {})
        turns.append([ask(server, str(path), method, options) for server in servers])
    seconds, modularity = np.array(turns[1:]).T  # the first turn warms up
    ours, theirs = np.median(seconds, axis=1)
    gap = (modularity[0] - modularity[1]).mean()
    return f"{theirs / ours:5.2f}x {ours * 1000:8.3f} ms {gap:+z.4f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("python", help="the interpreter of the other environment")
    parser.add_argument("--methods", nargs="+", default=METHODS)
    parser.add_argument("--graphs", nargs="+", default=GRAPHS)
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--turns", type=int, default=7)
    options = parser.parse_args()

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        servers = [
            stack.enter_context(subprocess.Popen([python, SERVER], **pipes))
            for python in (sys.executable, options.python)
        ]
        print(f"{'Graph':24} Threads", *(f"{method:26}" for method in options.methods), sep="  ")
        for name in options.graphs:
            graph, path = load(name)[0], folder / f"{name}.npz"
            np.savez(path, n_nodes=graph.n_nodes, edges=graph.edges(), weights=graph.edge_weights())
            for threads in options.threads:
                cells = [race(servers, path, x, threads, options.turns) for x in options.methods]
                print(f"{name:24} {threads:7}", *cells, sep="  ", flush=True)


if __name__ == "__main__":
    main()
