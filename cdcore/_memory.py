"""How much memory there is, for the steps that can tell their need beforehand."""

import sys

if sys.platform != "win32":
    from resource import RLIM_INFINITY, RLIMIT_AS, getrlimit

# Address space for a thread's stack and heap, and for a buffer in NumPy's BLAS and in SciPy's.
THREAD_ROOM = 1 << 28


def total_memory() -> int:
    """Return the machine's memory in bytes."""
    import psutil  # slow to import

    return int(psutil.virtual_memory().total)


def has_room(n_bytes: int) -> bool:
    """Tell whether so many more bytes fit under any cap on the process, as from ``ulimit -v``.

    A new thread, or BLAS, that meets the cap ends the process or hangs, so those ask first.
    """
    if sys.platform == "win32" or (cap := getrlimit(RLIMIT_AS)[0]) == RLIM_INFINITY:
        return True
    import psutil

    return int(psutil.Process().memory_info().vms) + n_bytes < cap
