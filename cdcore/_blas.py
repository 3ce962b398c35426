"""Holding BLAS to one thread, since its sums depend on their number. Our pool adds threads."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import numpy as np
from scipy.linalg.blas import dgemm
from threadpoolctl import ThreadpoolController

from cdcore._memory import THREAD_ROOM, has_room


class _Holders:
    """BLAS has one setting for the process: the first call in sets it, and the last restores it."""

    def __init__(self) -> None:
        self.lock, self.count, self.limit = threading.Lock(), 0, ExitStack()


_holders = _Holders()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: setattr(_holders, "lock", threading.Lock()))


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@cache
def _reserve_buffers() -> None:
    """Have each BLAS take its buffer now, while we can still raise if there is no room."""
    if not has_room(THREAD_ROOM):
        raise MemoryError("the cap on this process's memory leaves no room for BLAS")
    square = np.ones((128, 128))  # smaller products use the stack
    dgemm(1.0, square @ square, square)


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS to one thread, for the whole process."""
    with _holders.lock:
        if not _holders.count:
            _holders.limit.enter_context(_libraries().limit(limits=1))
        _holders.count += 1
    try:
        _reserve_buffers()
        yield
    finally:
        with _holders.lock:
            _holders.count -= 1
            if not _holders.count:
                _holders.limit.close()
