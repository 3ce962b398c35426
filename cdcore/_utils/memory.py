"""The memory limits of this process, for steps that can estimate their need beforehand."""

import math
import sys

from cdcore._utils.cgroups import memory_limit

if sys.platform != "win32":
    from resource import RLIM_INFINITY, RLIMIT_AS, getrlimit

# Address space for a thread's stack and heap, and for a buffer in NumPy's BLAS and in SciPy's.
THREAD_ROOM = 1 << 28
MAX_UNCHECKED_BYTES = 1 << 27  # so many fit in any machine's memory, and spare the slow look-up


def total_memory() -> int:
    """Return the bytes that this process may use: the machine's, or a container's or other cap."""
    import psutil  # slow to import

    return int(min(psutil.virtual_memory().total, memory_limit(), _address_space_limit()))


def has_room(n_bytes: int) -> bool:
    """Tell whether so many more bytes fit under any cap on the process, as from ``ulimit -v``.

    Starting a thread or calling BLAS at the cap aborts or hangs the process, so check this first.
    """
    cap = _address_space_limit()
    if cap == math.inf:
        return True
    import psutil

    return int(psutil.Process().memory_info().vms) + n_bytes < cap


def _address_space_limit() -> float:
    if sys.platform == "win32" or (cap := getrlimit(RLIMIT_AS)[0]) == RLIM_INFINITY:
        return math.inf
    return cap
