"""From files to labels on a Dask cluster: time, memory and traffic."""

import ctypes
import re
import subprocess
import sys
import time
import zlib
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import networkit as nk
import numpy as np
import psutil
import pyarrow as pa
import pytest
from distributed import Client, LocalCluster
from pyarrow import csv, parquet

import cdcore
from cdcore.algorithms import DISTRIBUTED

pytestmark = pytest.mark.slow

NETWORKIT = {
    "lpa": nk.community.PLP,
    "louvain": nk.community.PLM,
    "leiden": lambda graph: nk.community.ParallelLeiden(graph, iterations=2),
    "dlpa": nk.community.PLM,  # no library has DLPA
}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
LIMITS = {"dlpa": 5.5e9}  # for each worker; one must hold the graph of DLPA's communities


@contextmanager
def cluster(n_workers, memory_limit):
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(n_workers=n_workers, memory_limit=int(memory_limit), **options) as workers,
        Client(workers) as client,
    ):
        client.run(exec, "import cdcore.distributed, pyarrow.parquet")
        yield client


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Save an LFR graph's edges in a random order, and return the file."""
    folder = tmp_path_factory.mktemp("edges")

    def save(n_nodes, suffix, degree=20):
        path = folder / f"{n_nodes}-{degree}{suffix}"
        if not path.exists():
            shape = {"average_degree": degree, "max_degree": 5 * degree // 2}
            edges = cdcore.lfr(n_nodes, 0.4, max_community=5 * degree, **shape)[0].edges()
            order = np.random.default_rng(0).permutation(len(edges))
            table = pa.table({"source": edges[order, 0], "target": edges[order, 1]})
            if suffix == ".csv":
                csv.write_csv(table, path, csv.WriteOptions(include_header=False))
            else:
                parquet.write_table(table, path)
        return path

    return save


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize("name", DISTRIBUTED)
def test_two_workers(measure, files, name, suffix):
    path = files(1_000_000, suffix)

    def networkit():
        NETWORKIT[name](nk.graphio.EdgeListReader(",", 0).read(str(path))).run()

    with cluster(2, 8e9) as client:
        calls = [
            lambda: getattr(cdcore.distributed, name)(path, client),
            lambda: getattr(cdcore, name)(cdcore.read(path)),
            *[networkit] * (suffix == ".csv"),
        ]
        rounds = [[timed(call) for call in calls] for _ in range(3)]
    assert rounds[0][0][1] == rounds[0][1][1]
    ours, alone, *peer = np.median([[seconds for seconds, _ in each] for each in rounds], axis=0)
    figure = f"{ours:.1f} s, {ours / alone:.1f}x one machine's {alone:.1f} s"
    figure += "".join(f"; NetworKit {each:.1f} s" for each in peer)
    measure(f"two workers: {name}", f"LFR-1M{suffix}", figure, "4x, and before NetworKit")


def timed(call):
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def reset_peak():
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")


def peak():
    return int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) * 1024


ALONE = """
import re, sys, time, zlib, cdcore
start = time.perf_counter()
found = getattr(cdcore, sys.argv[1])(cdcore.read(sys.argv[2]))
peak = re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]
print(time.perf_counter() - start, int(peak) * 1024, zlib.crc32(found.labels))
"""


class Run(NamedTuple):
    seconds: float
    checksum: int
    peaks: list[int]
    caller: int
    moved: int
    spilled: int


def watch(name, path, n_workers, limit):
    """Run a method on a new cluster. All that crosses loopback counts as moved."""
    with cluster(n_workers, limit) as client:
        workers = set(client.nthreads())
        reset_peak()
        before, sent = peak(), psutil.net_io_counters(pernic=True)["lo"].bytes_sent
        seconds, found = timed(lambda: getattr(cdcore.distributed, name)(path, client))
        sent = psutil.net_io_counters(pernic=True)["lo"].bytes_sent - sent
        peaks = client.run(peak)
        metrics = client.run(lambda dask_worker: dask_worker.data.cumulative_metrics)
    assert set(peaks) == workers  # none was restarted
    spilled = sum(each.get(("disk-write", "bytes"), 0) for each in metrics.values())
    return Run(seconds, zlib.crc32(found.labels), [*peaks.values()], peak() - before, sent, spilled)


@linux_only
@pytest.mark.parametrize("name", DISTRIBUTED)
def test_small_workers(measure, files, name):
    path, limit = files(10_000_000, ".parquet"), LIMITS.get(name, 2.5e9)
    output = subprocess.check_output([sys.executable, "-c", ALONE, name, path])
    alone, need, checksum = map(float, output.split())
    run = watch(name, path, 3, limit)
    assert run.checksum == checksum
    assert limit < need
    figure = (
        f"{run.seconds:.0f} s; workers {', '.join(f'{each / 1e9:.2f}' for each in run.peaks)} of "
        f"{limit / 1e9} GB; caller +{run.caller / 1e9:.2f} GB; moved {run.moved / 1e9:.1f} GB; "
        f"spilled {run.spilled / 1e9:.1f} GB; alone {alone:.0f} s, {need / 1e9:.1f} GB"
    )
    measure(f"three workers: {name}", "100,000,000 edges", figure, "")


@linux_only
def test_model(measure, files):
    """Fit a worker's peak and the bytes moved to the nodes n, the edges m and the workers w."""
    cases = [
        (n, n * degree // 2, w, watch("leiden", files(n, ".parquet", degree), w, 8e9))
        for n, degree in [(1_000_000, 20), (1_000_000, 50), (3_000_000, 10)]
        for w in (2, 4)
    ]
    models = {
        "a worker's peak": ("1, n, m / w", [((1, n, m / w), max(x.peaks)) for n, m, w, x in cases]),
        "bytes moved": ("m, n w", [((m, n * w), x.moved) for n, m, w, x in cases]),
    }
    for name, (terms, points) in models.items():
        inputs, values = map(np.array, zip(*points, strict=True))
        factors = np.linalg.lstsq(inputs / values[:, None], np.ones(len(values)))[0]
        error = np.abs(inputs @ factors / values - 1).max()
        measure(f"model: {name}", terms, f"{factors.round().tolist()}, within {error:.0%}", "")
