"""The community detection methods, one module for each family, and calling them by name."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

import cdcore

if TYPE_CHECKING:
    from cdcore._runner import ProgressOption

METHODS = ("dlpa", "lpa", "lpam", "lpam_plus", "lhlc", "mlpa", "greedy_modularity")
"""The name of each method, which is also its function's name in ``cdcore``."""


def check_method(name: str) -> str:
    """Return the name of a method, or say which there are."""
    if name not in METHODS:
        raise ValueError(f"there is no method {name!r}; choose from {', '.join(METHODS)}")
    return name


def run_method(
    name: str, graph: cdcore.Graph, seed: int, threads: int | None, progress: ProgressOption = False
) -> tuple[cdcore.Partition, float]:
    """Run a method with its defaults, and the seed if it takes one. Returns the seconds too."""
    method = getattr(cdcore, check_method(name))
    options: dict[str, Any] = {"seed": seed} if "seed" in method.__kwdefaults__ else {}
    start = time.perf_counter()
    found = method(graph, threads=threads, progress=progress, **options)
    return found, time.perf_counter() - start
