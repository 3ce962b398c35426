"""Running a kernel over blocks of work: threads, progress and Ctrl-C.

There are two ways. `Runner.map` calls a kernel from several Python threads, which suits long tasks.
A kernel with many short loops takes a `Team` and runs them itself; see ``src/common/parallel.pxd``.
Either way the threads belong to one call, which therefore shares nothing with other calls and
leaves nothing for a fork to inherit.
"""

import math
import os
from collections import deque
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from itertools import pairwise
from threading import Thread
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from cdcore._kernels.thread_pool import ThreadPool
from cdcore._utils.cgroups import cpu_quota
from cdcore._utils.memory import THREAD_ROOM, has_room
from cdcore._utils.options import check_integer
from cdcore._utils.types import Integers
from cdcore.progress import Progress, ProgressOption

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

    from cdcore._utils.progress_bar import Bar


# Work is counted in arcs visited.
MIN_TASK = 1 << 18  # less would not pay for waking a thread
MIN_TEAM_SHARE = 1 << 14  # for each thread of a `Team`
MIN_THREADED_RUN = 1 << 14  # a whole method on a smaller graph spends its time in Python
MAX_TASK = 1 << 22  # more would keep Ctrl-C waiting


_threads: ContextVar[int | None] = ContextVar("threads", default=None)


class Team(NamedTuple):
    """The threads for a kernel's parallel loops: the calling one, and some workers of a pool."""

    pool: ThreadPool | None
    size: int


CALLING_THREAD = Team(None, 1)


def with_threads[Result](threads: int | None, call: Callable[[], Result]) -> Result:
    """Make a call in which each `Runner` has so many threads by default."""
    if threads is None:
        return call()
    token = _threads.set(check_integer("threads", threads, 1))
    try:
        return call()
    finally:
        _threads.reset(token)


def available_threads() -> int:
    """Count the cores that this process may use, capped by a CPU quota and ``OMP_NUM_THREADS``."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cores = math.ceil(min(cores or 1, cpu_quota()))
    cap = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(cores, int(cap)) if cap.isdecimal() and int(cap) else cores


class Runner:
    """The threads and the progress display of one call. Use it as a context manager."""

    _pool: ThreadPoolExecutor | None = None
    _team_pool: ThreadPool | None = None
    _team_workers: tuple[Thread, ...] = ()
    _bar: Bar | None = None
    _is_closed = False

    def __init__(self, threads: int | None = None, progress: ProgressOption = False) -> None:
        self._threads = _threads.get() if threads is None else check_integer("threads", threads, 1)
        if not (progress is False or callable(progress) or progress in (True, False, None)):
            raise TypeError(f"progress must be True, False or a callable, not {progress!r}")
        self._listener = progress if callable(progress) else None
        if progress and not self._listener:
            from cdcore._utils.progress_bar import Bar  # Rich is slow to import

            self._listener = self._bar = Bar()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._is_closed = True
        if self._team_pool:
            self._team_pool.close()
            for worker in self._team_workers:
                worker.join()
        if self._pool:
            # After Ctrl-C, a thread finishes its task unwatched; the task keeps its arrays alive.
            self._pool.shutdown(wait=kind is None)
        if self._bar:
            self._bar.close()

    @property
    def threads(self) -> int:
        """The most threads that this call may use."""
        if self._threads is None:
            self._threads = available_threads()
        return self._threads

    def threads_for(self, work: int) -> int:
        """Return the number of threads that so much work can keep busy."""
        return 1 if work < 2 * MIN_TASK else min(self.threads, work // MIN_TASK)

    def team(self, work: int) -> Team:
        """Return as many threads as a kernel with so much work pays for, and start any new ones."""
        # Only a large job pays for the first workers. Later ones find them waiting.
        if work < (2 * MIN_TEAM_SHARE if self._team_pool else MIN_TASK) or self.threads == 1:
            return CALLING_THREAD
        size = min(self.threads, work // MIN_TEAM_SHARE)
        if self._team_pool is None:
            self._team_pool = ThreadPool(self.threads, self.threads <= available_threads())
        while (number := len(self._team_workers) + 1) < size and has_room(THREAD_ROOM):
            worker = Thread(target=self._team_pool.serve, args=[number], name="cdcore", daemon=True)
            worker.start()
            self._team_workers += (worker,)
        return Team(self._team_pool, min(size, number))

    def check_open(self) -> None:
        """End a long task on another thread once its call has ended, as by Ctrl-C."""
        if self._is_closed:
            raise RuntimeError("the call that this task belongs to has ended")

    def report(self, stage: str, done: int, total: int | None = None) -> None:
        """Pass an update to whoever asked for progress."""
        if self._listener:
            self._listener(Progress(stage, done, total))

    def split(self, work_before: Integers) -> list[tuple[int, int]]:
        """Cut items into ranges of similar work, given the work before each item and in all.

        The cuts depend on the number of threads, so a result must not depend on them.
        """
        total = int(work_before[-1])
        if total < 2 * MIN_TASK:
            return [(0, len(work_before) - 1)]
        n_tasks = max(min(4 * self.threads, total // MIN_TASK), total // MAX_TASK)
        return list(pairwise(cut_evenly(work_before, n_tasks).tolist()))

    def workers[Worker](self, make: Callable[[], Worker], n_tasks: int) -> list[Worker]:
        """Make the private state of each thread that so many tasks can keep busy."""
        return [make() for _ in range(1 if n_tasks == 1 else min(n_tasks, self.threads))]

    def serial_runners(self, work: int) -> list[Runner]:
        """Return workers for independent runs of a method on a graph, which take a thread each.

        Such a run stops at its next report once this call has ended.
        """
        n_threads = 1 if work < MIN_THREADED_RUN else self.threads
        return [Runner(1, lambda _: self.check_open()) for _ in range(n_threads)]

    def map[Worker, Task, Result](
        self,
        run: Callable[[Worker, Task], Result],
        workers: Sequence[Worker],
        tasks: Sequence[Task],
        stage: str | None = None,
    ) -> list[Result]:
        """Run each task with whichever worker is free, and return the results in task order.

        The calling thread is the first worker. Between its tasks it reports progress, and the
        interpreter raises any Ctrl-C.
        """
        if len(tasks) == 1:
            return [run(workers[0], tasks[0])]
        results: list[Result] = []
        self.collect(run, workers, tasks, results.append, stage)
        return results

    def collect[Worker, Task, Result](
        self,
        run: Callable[[Worker, Task], Result],
        workers: Sequence[Worker],
        tasks: Sequence[Task],
        take: Callable[[Result], object],
        stage: str | None = None,
    ) -> None:
        """Run as `map` does, but pass each result to ``take``, in order, on the calling thread."""
        if len(tasks) == 1 and not (stage and self._listener):
            take(run(workers[0], tasks[0]))
            return
        waiting = deque(enumerate(tasks))
        results: dict[int, Result] = {}
        n_taken = 0

        def hand_over() -> None:
            nonlocal n_taken
            while n_taken in results:
                take(results.pop(n_taken))
                n_taken += 1
            if stage:
                self.report(stage, n_taken, len(tasks))

        def drain(worker: Worker, between: Callable[[], None]) -> None:
            while True:
                try:
                    index, task = waiting.popleft()
                except IndexError:
                    return
                results[index] = run(worker, task)
                between()

        helpers = workers[1 : len(tasks)]
        if helpers and not has_room(THREAD_ROOM * len(helpers)):
            helpers = []
        try:
            others = [self._executor().submit(drain, each, lambda: None) for each in helpers]
            drain(workers[0], hand_over)
            for other in others:
                other.result()
        finally:
            waiting.clear()
        if others:
            hand_over()

    def aside[Result](self, call: Callable[[], Result]) -> Result:
        """Run a long call that ignores Ctrl-C on another thread, and wait for it."""
        return self._executor().submit(call).result() if has_room(THREAD_ROOM) else call()

    def _executor(self) -> ThreadPoolExecutor:
        if self._pool is None:
            from concurrent.futures import ThreadPoolExecutor

            self._pool = ThreadPoolExecutor(max(self.threads - 1, 1), thread_name_prefix="cdcore")
        return self._pool


def cut_evenly(work_before: Integers, n_parts: int) -> Integers:
    """Return the bounds of at most ``n_parts`` non-empty ranges of similar work."""
    shares = np.arange(n_parts) * (int(work_before[-1]) // n_parts)
    return np.unique(np.append(np.searchsorted(work_before, shares), len(work_before) - 1))
