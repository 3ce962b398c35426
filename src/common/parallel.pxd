# A parallel loop for kernels, on the threads of one call.
#
# The calling thread publishes a loop's tasks in a `Pool`, and takes tasks itself. So a loop ends
# even if no worker ever comes. An idle thread spins briefly and then sleeps, so back-to-back loops
# cost a microsecond or two each, where a loop over Python's threads would cost fifty.

from cpython.pythread cimport (
    WAIT_LOCK, PyThread_acquire_lock, PyThread_release_lock, PyThread_type_lock,
)
from libc.stdint cimport int64_t

from atomics cimport compare_exchange, exchange, fetch_add, load, store
from runtime cimport check_signals

cdef extern from *:
    """
    #if defined(__GNUC__) && (defined(__x86_64__) || defined(__i386__))
    #define cdcore_spin_hint() __builtin_ia32_pause()
    #elif defined(__GNUC__) && defined(__aarch64__)
    #define cdcore_spin_hint() __asm__ volatile("isb")
    #else
    #define cdcore_spin_hint() ((void) 0)
    #endif
    #ifdef _WIN32
    #include <windows.h>
    #define cdcore_yield() SwitchToThread()
    #else
    #include <sched.h>
    #define cdcore_yield() sched_yield()
    #endif
    """
    void yield_core "cdcore_yield"() noexcept nogil
    void spin_hint "cdcore_spin_hint"() noexcept nogil
    int read_clock "PyTime_PerfCounterRaw"(int64_t* nanoseconds) noexcept nogil

cdef enum:
    TEAM_SIZE_SHIFT = 40
    POLL_NANOSECONDS = 30_000_000  # between looks for Ctrl-C, each of which needs the GIL

# A task must not need the GIL. `thread` is below the team's size, and is for picking scratch space.
ctypedef void (*task_t)(void* context, Py_ssize_t task, int thread) noexcept nogil


cdef struct Sleeper:
    int64_t is_asleep
    PyThread_type_lock semaphore  # held, except to wake the thread


cdef struct Pool:
    # The team's size and the number of unclaimed tasks, in one word, so that one compare-and-swap
    # both admits a thread and gives it a task. Negative once the pool has closed.
    int64_t queue
    int64_t n_unfinished
    task_t task
    void* context
    int64_t n_tasks
    Sleeper* sleepers  # one for each thread; the calling thread's is the first
    int64_t max_spins
    # For benchmarks: each loop runs on the calling thread, and logs its team's size, its number of
    # tasks, and the nanoseconds of each.
    int64_t* trace
    int64_t trace_length, trace_capacity


cdef struct Team:
    Pool* pool  # NULL for the calling thread alone
    int size
    int64_t last_poll


cdef inline Team team_of(team) except *:
    """Read a cdcore._utils.runner.Team, which must outlive the result."""
    pool, size = team
    cdef size_t address = 0 if pool is None else pool.address
    return Team(<Pool*> address, size, 0)


cdef inline int parallel_for(
    Team* team, task_t task, void* context, Py_ssize_t n_tasks
) except -1 nogil:
    """Run tasks 0 to `n_tasks` - 1 in any order, and return when all are done."""
    cdef Pool* pool = team.pool
    cdef Py_ssize_t index
    if pool and pool.trace:
        return run_traced(team, task, context, n_tasks)
    if pool == NULL or n_tasks < 2:
        for index in range(n_tasks):
            task(context, index, 0)
            if is_poll_due(team):
                check_signals()
        return 0

    pool.task, pool.context, pool.n_tasks = task, context, n_tasks
    store(&pool.n_unfinished, n_tasks)
    store(&pool.queue, <int64_t> team.size << TEAM_SIZE_SHIFT | n_tasks)
    while run_one_task(pool, 0):
        if is_poll_due(team):
            poll_or_cancel(pool)
    wait_for_tasks(pool)
    return 0


cdef inline bint is_poll_due(Team* team) noexcept nogil:
    cdef int64_t now
    read_clock(&now)
    if team.last_poll == 0:
        team.last_poll = now
    if now - team.last_poll < POLL_NANOSECONDS:
        return False
    team.last_poll = now
    return True


cdef inline int poll_or_cancel(Pool* pool) except -1 with gil:
    """On Ctrl-C, drop the unclaimed tasks. The others use the caller's memory, so wait for them."""
    try:
        return check_signals()
    except BaseException:
        with nogil:
            fetch_add(&pool.n_unfinished, -n_unclaimed(exchange(&pool.queue, 0)))
            wait_for_tasks(pool)
        raise


cdef inline int64_t n_unclaimed(int64_t queue) noexcept nogil:
    return queue & ((1LL << TEAM_SIZE_SHIFT) - 1)


cdef inline bint has_task_for(int64_t queue, int thread) noexcept nogil:
    return n_unclaimed(queue) > 0 and thread < queue >> TEAM_SIZE_SHIFT


cdef inline bint run_one_task(Pool* pool, int thread) noexcept nogil:
    """Claim a task and run it, or return False if there is none for this thread."""
    cdef int64_t queue = load(&pool.queue)
    while True:
        if not has_task_for(queue, thread):
            return False
        if compare_exchange(&pool.queue, &queue, queue - 1):
            break
    # Threads wake each other along a binary tree, and only while tasks are left.
    cdef int child
    for child in range(2 * thread + 1, 2 * thread + 3):
        if has_task_for(queue - 1, child):
            wake(&pool.sleepers[child])
    pool.task(pool.context, pool.n_tasks - n_unclaimed(queue), thread)
    if fetch_add(&pool.n_unfinished, -1) == 1:
        wake(&pool.sleepers[0])
    return True


cdef inline void spin(int64_t n_spins) noexcept nogil:
    """Wait a moment. Now and then yield the core, in case that the awaited thread needs it."""
    spin_hint()
    if n_spins % 64 == 0:
        yield_core()


cdef inline void wait_for_tasks(Pool* pool) noexcept nogil:
    cdef int64_t n_spins = 0
    while load(&pool.n_unfinished):
        n_spins += 1
        if n_spins <= pool.max_spins:
            spin(n_spins)
        else:
            store(&pool.sleepers[0].is_asleep, True)
            sleep_unless(&pool.sleepers[0], load(&pool.n_unfinished) == 0)


cdef inline void sleep_unless(Sleeper* sleeper, bint is_ready) noexcept nogil:
    """Sleep until `wake`. Set `is_asleep` first, and then test, so that no wake-up is lost."""
    if is_ready and exchange(&sleeper.is_asleep, False):
        return
    PyThread_acquire_lock(sleeper.semaphore, WAIT_LOCK)


cdef inline void wake(Sleeper* sleeper) noexcept nogil:
    if load(&sleeper.is_asleep) and exchange(&sleeper.is_asleep, False):
        PyThread_release_lock(sleeper.semaphore)


cdef inline int run_traced(
    const Team* team, task_t task, void* context, Py_ssize_t n_tasks
) except -1 nogil:
    cdef Pool* pool = team.pool
    cdef int64_t* record = pool.trace + pool.trace_length
    cdef int64_t start, stop
    cdef Py_ssize_t index
    if pool.trace_length + 2 + n_tasks > pool.trace_capacity:
        raise MemoryError("the trace is full")
    pool.trace_length += 2 + n_tasks
    record[0], record[1] = team.size, n_tasks
    for index in range(n_tasks):
        read_clock(&start)
        task(context, index, index % team.size)
        read_clock(&stop)
        record[2 + index] = stop - start
    return 0


cdef inline Py_ssize_t part_start(
    Py_ssize_t n_items, Py_ssize_t part, Py_ssize_t n_parts
) noexcept nogil:
    """Where a part begins, if some items are cut into parts of equal length."""
    return <int64_t> n_items * part // n_parts
