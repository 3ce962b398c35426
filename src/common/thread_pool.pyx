"""The worker's side of `parallel.pxd`."""

cimport cython
from cpython.pythread cimport (
    WAIT_LOCK, PyThread_acquire_lock, PyThread_allocate_lock, PyThread_free_lock,
)
from libc.stdint cimport INT64_MIN, int64_t

from atomics cimport load, store
from parallel cimport Pool, Sleeper, has_task_for, run_one_task, sleep_unless, spin, wake
from runtime cimport data_of, scratch

cdef enum:
    MAX_SPINS = 1 << 13  # about 0.2 ms, which bridges the Python code between two kernels


@cython.final
@cython.no_gc_clear  # `memory` must outlast __dealloc__
cdef class ThreadPool:
    """The state that up to `n_threads` threads share. Only one of them may start loops.

    Without `may_spin`, as where threads outnumber cores, an idle thread sleeps at once. With a
    `trace`, an int64 array, loops are timed there and need no workers.
    """

    cdef readonly size_t address
    cdef list memory
    cdef Pool* pool
    cdef int n_threads

    def __init__(self, int n_threads, bint may_spin, trace=None):
        self.memory = [trace]
        self.pool = <Pool*> scratch(self.memory, 1, sizeof(Pool))
        self.pool.sleepers = <Sleeper*> scratch(self.memory, n_threads, sizeof(Sleeper))
        self.pool.max_spins = MAX_SPINS if may_spin else 0
        self.pool.trace = <int64_t*> data_of(trace, sizeof(int64_t))
        self.pool.trace_capacity = 0 if trace is None else len(trace)
        self.address = <size_t> self.pool
        cdef Sleeper* sleeper
        while self.n_threads < n_threads:
            sleeper = &self.pool.sleepers[self.n_threads]
            sleeper.semaphore = PyThread_allocate_lock()
            if sleeper.semaphore == NULL:
                raise MemoryError
            PyThread_acquire_lock(sleeper.semaphore, WAIT_LOCK)
            self.n_threads += 1

    def __dealloc__(self):
        cdef int thread
        for thread in range(self.n_threads):
            PyThread_free_lock(self.pool.sleepers[thread].semaphore)

    def serve(self, int thread):
        """Run tasks as the thread of this number, from 1 on, until the pool is closed."""
        cdef Pool* pool = self.pool
        cdef int64_t queue, n_spins = 0
        with nogil:
            while load(&pool.queue) >= 0:
                if run_one_task(pool, thread):
                    n_spins = 0
                elif n_spins < pool.max_spins:
                    n_spins += 1
                    spin(n_spins)
                else:
                    store(&pool.sleepers[thread].is_asleep, True)
                    queue = load(&pool.queue)
                    sleep_unless(&pool.sleepers[thread], queue < 0 or has_task_for(queue, thread))
                    n_spins = 0

    def close(self):
        """Let every `serve` return."""
        cdef int thread
        store(&self.pool.queue, INT64_MIN)
        for thread in range(1, self.n_threads):
            wake(&self.pool.sleepers[thread])
