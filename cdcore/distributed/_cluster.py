"""Handing tasks to Dask, and letting go of their results.

Every task is a pure function of its arguments, and nothing is scattered, so Dask can compute
again whatever a lost worker held.
"""

from __future__ import annotations

import pickle
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from operator import getitem
from typing import Any, Self
from uuid import uuid4
from weakref import WeakValueDictionary

import dask
import numpy as np
from dask.highlevelgraph import HighLevelGraph, MaterializedLayer
from dask.sizeof import sizeof
from dask.task_spec import Task, TaskRef
from distributed import Client, Future, KilledWorker, LocalCluster
from distributed.client import FutureCancelledError

PATIENCE = 60  # seconds without any worker
NAP = 0.002  # seconds between looks at a result


@contextmanager
def local_client() -> Iterator[Client]:
    """Start a cluster that listens on loopback only, and stop it afterwards."""
    # Even without a dashboard, the scheduler would take its port for a health check.
    options = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(host="127.0.0.1", dashboard_address=None, scheduler_kwargs=options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


class Cluster:
    """The tasks of one call. Leaving it as a context manager releases all their results.

    A task's ``home`` is a number that stands for one worker for as long as that lives. Tasks go to
    their shard's home, so that the shard does not travel.
    """

    def __init__(self, client: Client, homes: dict[int, str] | None = None) -> None:
        self.client, self.homes = client, dict(homes or {})
        self._planned: dict[str, Task] = {}
        self._planned_homes: dict[str, int] = {}
        self._futures: WeakValueDictionary[int, Future[Any]] = WeakValueDictionary()
        self._token, self._numbers = uuid4().hex, count()
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closed = True
        # A traceback keeps the futures of its frames alive, so counting references would not do.
        for future in list(self._futures.values()):
            future.release()

    def plan(
        self, function: Callable[..., Any], *arguments: Any, home: int | None = None
    ) -> TaskRef:
        """Note a task for the next `start`. A reference or a future stands for its result."""
        key = f"cdcore_{function.__name__.strip('_')}-{self._token}{next(self._numbers):08x}"
        packed = [each if isinstance(each, TaskRef) else Parcel(each) for each in arguments]
        self._planned[key] = Task(key, _call, function, *packed)
        if home is not None:
            self._planned_homes[key] = home
        return TaskRef(key)

    def share(self, value: object) -> TaskRef:
        """Note a value that several tasks take, so that it is sent once."""
        return self.plan(_shared, value)

    def pick(self, results: TaskRef, index: int) -> TaskRef:
        """Note a part of a task's result, which can travel without the rest."""
        return self.plan(getitem, results, index)

    def send(self, result: TaskRef, home: int) -> TaskRef:
        """Note that a result is to be kept at a home."""
        return self.plan(_shared, result, home=home)

    def start(self, wanted: Iterable[TaskRef]) -> list[TaskRef]:
        """Submit the planned tasks, and keep the results of some on the workers."""
        keys = [each.key for each in wanted]
        planned, self._planned = self._planned, {}
        homes, self._planned_homes = self._planned_homes, {}
        addresses = self.addresses(homes.values())
        workers = {key: [address] for key, address in zip(homes, addresses, strict=True)}
        notes = {"workers": workers.get, "allow_other_workers": True}
        graph = HighLevelGraph({"cdcore": MaterializedLayer(planned, notes)}, {"cdcore": set()})
        # Labels travel in the graph on purpose: the scheduler can then send them again.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": 2**62}):
            futures: list[TaskRef] = self.own(self.client.get(graph, keys, sync=False))
        return futures

    def own(self, futures: list[Any]) -> list[Any]:
        """Release some futures together with the others."""
        self._futures.update({id(future): future for future in futures})
        return futures

    def fetch(self, wanted: Iterable[TaskRef]) -> list[Any]:
        """Submit the planned tasks, and return the results of some."""
        return self.gather(self.start(wanted))

    def gather(self, futures: list[TaskRef]) -> list[Any]:
        """Wait for results, and return them. A task's error is raised here."""
        # Waiting inside Dask would outlast all the workers, and make Ctrl-C print its tracebacks.
        waiting: list[Any] = list(futures)
        for n_naps in count(1):
            while waiting and waiting[-1].done():
                waiting.pop()
            if not waiting:
                break
            time.sleep(NAP)
            if n_naps % 500 == 0:
                self._threads()
        try:
            return [parcel.value for parcel in self.client.gather(futures)]
        except KilledWorker as error:
            raise RuntimeError(
                f"workers keep dying, perhaps for lack of memory: {error}"
            ) from error
        except FutureCancelledError as error:
            raise ConnectionError(f"the cluster dropped the job: {error.reason}") from error

    def wait(self, futures: list[TaskRef]) -> None:
        """Wait until results exist, and leave them on the workers."""
        self.fetch([self.plan(_nothing, future) for future in futures])

    def check_open(self) -> None:
        """Refuse to work with results that have been released."""
        if self._is_closed:
            raise ValueError("the graph has been closed; read it again")

    def addresses(self, homes: Iterable[int]) -> list[str]:
        """Return the worker of each home. A home without one goes to the least busy."""
        homes, threads = list(homes), self._threads()
        self.homes = {home: worker for home, worker in self.homes.items() if worker in threads}
        load = Counter(self.homes.values())
        for home in sorted(set(homes) - set(self.homes)):
            self.homes[home] = worker = min(threads, key=lambda each: load[each] / threads[each])
            load[worker] += 1
        return [self.homes[home] for home in homes]

    def _threads(self) -> dict[str, int]:
        """Return the number of threads of each worker, once there is any."""
        deadline = time.monotonic() + PATIENCE
        while self.client.status == "running" and time.monotonic() < deadline:
            if threads := self.client.nthreads():
                return dict(threads)
            time.sleep(0.1)
        if self.client.status != "running":
            raise ConnectionError("the client is no longer connected to its scheduler")
        raise TimeoutError(f"the cluster has had no workers for {PATIENCE} seconds")


class Parcel:
    """An argument or a result, whose arrays arrive aligned and in memory of their own.

    Dask would leave them at odd places in the buffer of a whole message, which kernels cannot use.
    """

    def __init__(self, value: Any) -> None:
        self.value = value

    def __reduce__(self) -> tuple[Any, ...]:
        buffers: list[pickle.PickleBuffer] = []
        data = pickle.dumps(self.value, 5, buffer_callback=buffers.append)
        return _unpack, (data, *(np.frombuffer(each.raw(), np.uint8) for each in buffers))

    def __sizeof__(self) -> int:
        return int(sizeof(self.value))


def _unpack(data: bytes, *buffers: Any) -> Parcel:
    return Parcel(pickle.loads(data, buffers=[each.copy() for each in buffers]))


def _call(function: Callable[..., Any], *arguments: Any) -> Parcel:
    return Parcel(function(*(x.value if isinstance(x, Parcel) else x for x in arguments)))


def _shared(value: Any) -> Any:
    return value


def _nothing(_: object) -> None:
    return None
