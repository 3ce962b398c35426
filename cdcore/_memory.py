"""How much memory there is, for the methods that can tell their need beforehand."""

import psutil


def total_memory() -> int:
    """Return the machine's memory in bytes."""
    return int(psutil.virtual_memory().total)
