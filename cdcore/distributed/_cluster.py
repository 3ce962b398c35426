"""Handing tasks to Dask, and letting go of their results.

Every task is a pure function of its arguments, and nothing is scattered, so Dask can compute
again whatever a lost worker held.
"""

import os
import pickle
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from operator import getitem
from typing import Any, NamedTuple, Self
from uuid import uuid4
from weakref import WeakValueDictionary

import dask
import numpy as np
from dask.highlevelgraph import HighLevelGraph, MaterializedLayer
from dask.sizeof import sizeof
from dask.task_spec import Task, TaskRef
from dask.utils import parse_bytes
from distributed import Client, Future, KilledWorker, LocalCluster
from distributed.client import FutureCancelledError

NO_WORKERS_TIMEOUT = 60  # seconds
POLL_INTERVAL = 0.002  # seconds
POLLS_PER_WORKER_CHECK = 500
BYTES_PER_ARGUMENT = 128  # a bound on what a key or a Parcel adds to a pickled task

_ENVIRONMENT_LOCK = threading.Lock()


@contextmanager
def local_client() -> Iterator[Client]:
    """Start a cluster that listens on loopback only, and stop it afterwards."""
    # Even without a dashboard, the scheduler would take its port for a health check.
    options = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with _restoring_environment():
        cluster = LocalCluster(host="127.0.0.1", dashboard_address=None, scheduler_kwargs=options)
    with cluster, Client(cluster, set_as_default=False) as client:
        yield client


@contextmanager
def _restoring_environment() -> Iterator[None]:
    """Undo the variables, such as ``OMP_NUM_THREADS=1``, that Dask sets here to spawn a worker."""
    configured = dask.config.get("distributed.nanny.pre-spawn-environ")
    names = [*configured, "PYTHONHASHSEED", "DASK_PARENT", "__DASK_PARENT_PID"]
    with _ENVIRONMENT_LOCK:
        before = {name: os.environ.get(name) for name in names}
        try:
            yield
        finally:
            for name, value in before.items():
                if value is None:
                    os.environ.pop(name, None)
                else:
                    os.environ[name] = value


class _Planned(NamedTuple):
    """A task that has not been submitted yet."""

    task: Task
    home: int | None
    n_bytes: int


class Cluster:
    """The tasks of one call. Leaving it as a context manager releases all their results.

    A task's ``home`` is a number that stands for one worker for as long as that lives. Tasks go to
    their shard's home, so that the shard does not travel.

    Labels travel inside the task graph, so that the scheduler can send them again. Dask warns of a
    large graph, and only its process-wide configuration could silence that. So tasks are submitted
    in batches below its threshold, and an argument that is too large goes in pieces.
    """

    def __init__(self, client: Client, homes: dict[int, str] | None = None) -> None:
        self.client, self.homes = client, dict(homes or {})
        self._planned: list[_Planned] = []
        self._futures: WeakValueDictionary[int, Future[Any]] = WeakValueDictionary()
        self._token, self._numbers = uuid4().hex, count()
        self._is_closed = False
        threshold = dask.config.get("distributed.admin.large-graph-warning-threshold")
        self._batch_bytes = max(parse_bytes(threshold) // 2, 2**12)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the results of all tasks."""
        self._is_closed = True
        # A traceback keeps the futures of its frames alive, so counting references would not do.
        for future in list(self._futures.values()):
            future.release()

    def plan(
        self, function: Callable[..., Any], *arguments: Any, home: int | None = None
    ) -> TaskRef:
        """Note a task for the next `start`. A reference or a future stands for its result."""
        packed: list[TaskRef | Parcel] = []
        data_bytes = 0
        for argument in arguments:
            if isinstance(argument, TaskRef):
                packed.append(argument)
                continue
            parcel = Parcel(argument)
            size = parcel.pickled_size()
            if data_bytes + size > self._batch_bytes:
                packed.append(self._plan_in_pieces(argument, home))
            else:
                packed.append(parcel)
                data_bytes += size
        return self._add_task(function, packed, home, data_bytes)

    def _plan_in_pieces(self, value: object, home: int | None) -> TaskRef:
        """Note tasks that each carry a piece of a value's pickle, and one that joins them."""
        data = np.frombuffer(pickle.dumps(value, 5), np.uint8)
        home = 0 if home is None else home  # pieces that arrive at one worker need not move again
        pieces = [
            self._add_task(_identity, [Parcel(piece)], home, len(piece))
            for piece in np.array_split(data, len(data) // self._batch_bytes + 1)
        ]
        return self._add_task(_join_pieces, pieces, home, 0)

    def _add_task(
        self, function: Callable[..., Any], arguments: list[Any], home: int | None, data_bytes: int
    ) -> TaskRef:
        key = f"cdcore_{function.__name__.strip('_')}-{self._token}{next(self._numbers):08x}"
        n_bytes = data_bytes + BYTES_PER_ARGUMENT * (len(arguments) + 2)
        self._planned.append(_Planned(Task(key, _call, function, *arguments), home, n_bytes))
        return TaskRef(key)

    def share(self, value: object) -> TaskRef:
        """Note a value that several tasks take, so that it is sent once."""
        return self.plan(_identity, value)

    def pick(self, results: TaskRef, index: int) -> TaskRef:
        """Note a part of a task's result, which can travel without the rest."""
        return self.plan(getitem, results, index)

    def send(self, result: TaskRef, home: int) -> TaskRef:
        """Note that a result is to be kept at a home."""
        return self.plan(_identity, result, home=home)

    def start(self, wanted: Iterable[TaskRef]) -> list[TaskRef]:
        """Submit the planned tasks, and keep the results of some on the workers."""
        wanted = list(wanted)
        keys = [each.key for each in wanted]
        planned, self._planned = self._planned, []
        homes = {each.home for each in planned if each.home is not None}
        addresses = dict(zip(homes, self.addresses(homes), strict=True))
        batches = _split_into_batches(planned, self._batch_bytes)
        if len(batches) == 1:
            return self._submit(batches[0], keys, addresses)

        # Dask forgets a result that nothing needs yet, so futures hold what later batches take.
        needed = set(keys)
        for batch in batches:
            inputs = set().union(*(each.task.dependencies for each in batch))
            needed |= inputs - {each.task.key for each in batch}
        futures: dict[Any, TaskRef] = {}
        for batch in batches:
            kept = [each.task.key for each in batch if each.task.key in needed]
            futures.update(zip(kept, self._submit(batch, kept, addresses), strict=True))
        return [futures.get(each.key, each) for each in wanted]

    def _submit(
        self, batch: list[_Planned], keys: list[Any], addresses: dict[int, str]
    ) -> list[TaskRef]:
        """Send tasks to the scheduler, and return futures for some keys."""
        workers = {each.task.key: [addresses[each.home]] for each in batch if each.home is not None}
        annotations = {"workers": workers.get, "allow_other_workers": True}
        layer = MaterializedLayer({each.task.key: each.task for each in batch}, annotations)
        graph = HighLevelGraph({"cdcore": layer}, {"cdcore": set()})
        return self.own(self.client.get(graph, keys, sync=False))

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
        for n_polls in count(1):
            while waiting and waiting[-1].done():
                waiting.pop()
            if not waiting:
                break
            time.sleep(POLL_INTERVAL)
            if n_polls % POLLS_PER_WORKER_CHECK == 0:
                self._wait_for_workers()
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
        homes, threads = list(homes), self._wait_for_workers()
        self.homes = {home: worker for home, worker in self.homes.items() if worker in threads}
        load = Counter(self.homes.values())
        for home in sorted(set(homes) - set(self.homes)):
            self.homes[home] = worker = min(threads, key=lambda each: load[each] / threads[each])
            load[worker] += 1
        return [self.homes[home] for home in homes]

    def _wait_for_workers(self) -> dict[str, int]:
        """Return the number of threads of each worker, once there is any."""
        deadline = time.monotonic() + NO_WORKERS_TIMEOUT
        pending: list[TaskRef] = []
        while self.client.status == "running" and time.monotonic() < deadline:
            if threads := self.client.nthreads():
                return dict(threads)
            if not pending:  # an adaptive cluster starts a worker only while a task waits for one
                pending = self.own([self.client.submit(_nothing, None, pure=False)])
            time.sleep(0.1)
        if self.client.status != "running":
            raise ConnectionError("the client is no longer connected to its scheduler")
        raise TimeoutError(f"the cluster has had no workers for {NO_WORKERS_TIMEOUT} seconds")


def _split_into_batches(tasks: list[_Planned], max_bytes: int) -> list[list[_Planned]]:
    """Split tasks into at least one batch, keeping their order, in which inputs come first."""
    batches: list[list[_Planned]] = [[]]
    n_bytes = 0
    for task in tasks:
        if batches[-1] and n_bytes + task.n_bytes > max_bytes:
            batches.append([])
            n_bytes = 0
        batches[-1].append(task)
        n_bytes += task.n_bytes
    return batches


class Parcel:
    """An argument or a result, whose arrays arrive aligned and in memory of their own.

    Dask would leave them at odd places in the buffer of a whole message, which kernels cannot use.
    """

    def __init__(self, value: Any) -> None:
        self.value = value

    def pickled_size(self) -> int:
        """Return the number of bytes that the value takes in a message."""
        _, frames = self.__reduce__()
        return sum(map(len, frames))

    def __reduce__(self) -> tuple[Any, ...]:
        buffers: list[pickle.PickleBuffer] = []
        data = pickle.dumps(self.value, 5, buffer_callback=buffers.append)
        return _unpack, (data, *(np.frombuffer(each.raw(), np.uint8) for each in buffers))

    def __sizeof__(self) -> int:
        return int(sizeof(self.value))


def _unpack(data: bytes, *buffers: Any) -> Parcel:
    return Parcel(pickle.loads(data, buffers=[each.copy() for each in buffers]))


def _join_pieces(*pieces: Any) -> Any:
    return pickle.loads(b"".join(pieces))


def _call(function: Callable[..., Any], *arguments: Any) -> Parcel:
    return Parcel(function(*(x.value if isinstance(x, Parcel) else x for x in arguments)))


def _identity(value: Any) -> Any:
    return value


def _nothing(_: object) -> None:
    return None
