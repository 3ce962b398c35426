"""Real worker processes, on loopback, and a graph that is large enough for sub-rounds."""

import json
import os
import signal
import sys

import dask.dataframe as dd
import numpy as np
import pandas as pd
import psutil
import pytest

import cdcore
from cdcore import distributed
from cdcore.algorithms import DISTRIBUTED
from cdcore.cli import main
from cdcore.distributed import _cluster, _sharded
from tests.distributed.conftest import wait_until
from tests.graphs import BRIDGED, HALVES


@pytest.fixture(scope="module")
def table():
    edges = cdcore.lfr(28_000, 0.3)[0].edges().astype(np.int64) * 1_000_003
    weights = np.random.default_rng(0).uniform(0.5, 2, len(edges))
    return pd.DataFrame({"source": edges[:, 0], "target": edges[:, 1], "weight": weights})


@pytest.fixture(scope="module")
def folder(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("edges")
    for index in range(3):
        table[index::3].to_parquet(folder / f"{index}.parquet")
    return folder


def held(client):
    """Return the keys in each worker's memory."""
    return client.run(lambda dask_worker: list(dask_worker.data))


def assert_freed(client):
    wait_until(lambda: not any(held(client).values()))
    # Releases reach the scheduler asynchronously, perhaps after the workers are empty.
    wait_until(
        lambda: not client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
    )


def test_no_worker_gets_the_whole_graph(client, folder):
    with distributed.read(folder, client) as graph:
        distributed.dlpa(graph)
        shards = {part.shard.key for part in graph._csr.parts}
        wait_until(lambda: {key for keys in held(client).values() for key in keys} == shards)
        assert all(0 < len(keys) < len(shards) for keys in held(client).values())
    assert_freed(client)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
@pytest.mark.parametrize(("name", "stage"), [("leiden", "moving nodes"), ("dlpa", "density")])
def test_a_killed_worker_changes_nothing(client, table, folder, name, stage):
    victims = [client.run(os.getpid).popitem()[1]]

    def kill(update):
        if victims and update[:2] == (stage, 1):
            os.kill(victims.pop(), signal.SIGKILL)

    assert getattr(distributed, name)(folder, client, progress=kill) == getattr(cdcore, name)(table)
    assert not victims
    client.wait_for_workers(3)
    assert_freed(client)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_file_that_changed_before_it_was_read_again_is_an_error(client, write):
    with distributed.read(write("1 2\n2 3\n"), client) as graph:
        distributed.lpa(graph)
        write("1 2\n2 4\n")
        wait_until(lambda: sum(map(len, held(client).values())) == 1)
        (holder,) = (worker for worker, keys in held(client).items() if keys)
        os.kill(client.run(os.getpid)[holder], signal.SIGKILL)
        with pytest.raises(RuntimeError, match=r"graph\.txt had to be read again"):
            distributed.lpa(graph)
    client.wait_for_workers(3)


def test_an_error_on_a_worker_reaches_the_caller(client, table):
    bad = dd.from_pandas(table[:100].assign(weight=[1] * 99 + [-1]), npartitions=2)
    with pytest.raises(ValueError, match=r"partition 1: edge \(\d+, \d+\) has weight -1") as caught:
        distributed.lpa(bad, client)
    assert_freed(client)
    assert caught.traceback


@pytest.mark.parametrize(
    "stage", ["reading", "shuffling", "moving nodes", "finishing on one worker"]
)
def test_cancelling_frees_the_cluster(client, folder, stage):
    def interrupt(update):
        if update.stage == stage:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        distributed.louvain(folder, client, progress=interrupt)
    assert_freed(client)
    assert caught.traceback  # which holds every frame, as a notebook would


def test_a_persisted_table_is_left_alone(client):
    table = client.persist(dd.from_pandas(pd.DataFrame(BRIDGED, columns=["u", "v"]), npartitions=2))
    assert distributed.leiden(table, client).communities == HALVES
    assert len(client.compute(table).result()) == 7


def test_the_command(client, table, folder, tmp_path, capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(["detect", *map(str, arguments), "--scheduler", client.scheduler.address])
        return stop.value.code, *capsys.readouterr()

    status, out, _ = run(*folder.iterdir(), "-o", tmp_path / "found.parquet", "--json")
    assert (status, json.loads(out)["graph"]["edges"]) == (0, len(table))
    assert pd.read_parquet(tmp_path / "found.parquet").equals(cdcore.leiden(table).to_frame())
    assert len(json.loads(run(folder, "-k", 3, "--min-size", 5, "--json")[1])["communities"]) == 3
    assert "is an input" in run(folder, "-o", folder / "1.parquet")[2]
    assert "give --method one of" in run(folder, "-m", "mlpa")[2]
    assert "--plot does not go" in run(folder, "--plot", tmp_path / "a.png")[2]


def test_a_cluster_of_its_own_listens_on_loopback_and_stops(write):
    def family():
        return {psutil.Process(), *psutil.Process().children(recursive=True)}

    before = family()
    with distributed.read(write("".join(f"{u} {v}\n" for u, v in BRIDGED))) as graph:
        assert distributed.leiden(graph).communities == HALVES
        sockets = [each for process in family() for each in process.net_connections()]
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
        workers = {*graph.client.run(os.getpid).values()}
    assert workers.isdisjoint(each.pid for each in before | family())


@pytest.mark.parametrize("n_workers", [3, 2, 1])
def test_any_workers_and_any_split_give_the_labels_of_one_machine(
    client, table, folder, tmp_path, monkeypatch, n_workers
):
    client.cluster.scale(n_workers)
    wait_until(lambda: len(client.nthreads()) == n_workers)
    if n_workers == 3:
        edges = folder
    elif n_workers == 2:
        monkeypatch.setattr(_sharded, "SHARD_WORK", 100_000)  # so contracted graphs have shards too
        edges = dd.from_pandas(table.sample(frac=1, random_state=0), npartitions=7, sort=False)
    else:
        table.to_csv(edges := tmp_path / "edges.csv", index=False)
    with distributed.read(edges, client) as graph:
        for name in DISTRIBUTED:
            assert getattr(distributed, name)(graph) == getattr(cdcore, name)(table)


def test_losing_every_worker_ends_the_call(client, folder, monkeypatch):
    monkeypatch.setattr(_cluster, "NO_WORKERS_TIMEOUT", 0.2)

    def stop_workers(update):
        if update.stage == "reading" and client.nthreads():
            client.cluster.scale(0)
            wait_until(lambda: not client.nthreads())

    with pytest.raises(TimeoutError, match="no workers"):
        distributed.lpa(folder, client, progress=stop_workers)
