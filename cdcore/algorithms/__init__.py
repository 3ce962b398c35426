"""The community detection methods, one module for each family, and calling them by name."""

from __future__ import annotations

import time
from types import ModuleType
from typing import TYPE_CHECKING, Any

import cdcore

if TYPE_CHECKING:
    from cdcore._runner import ProgressOption

SPECTRAL = ("ratio_cut", "normalized_cut", "spectral_modularity")
CLASSIC = ("girvan_newman", "average_linkage", *SPECTRAL)
TAKE_K = ("greedy_modularity", *CLASSIC)
PROPAGATION = ("dlpa", "lpa", "lpam", "lpam_plus", "lhlc", "mlpa")
DISTRIBUTED = ("leiden", "louvain", "dlpa", "lpa")
METHODS = ("detect", "leiden", "louvain", *PROPAGATION, *TAKE_K)
"""The name of each method, which is also its function's name in ``cdcore``."""


def check_method(name: str) -> str:
    """Return the name of a method, or say which there are."""
    if name not in METHODS:
        raise ValueError(f"there is no method {name!r}; choose from {', '.join(METHODS)}")
    return name


def run_method(
    name: str,
    graph: cdcore.Graph,
    *,
    k: int | None = None,
    seed: int,
    threads: int | None,
    progress: ProgressOption = False,
    library: ModuleType = cdcore,
) -> tuple[cdcore.Partition, float]:
    """Run a method with its defaults, and those of the options that it takes. Time it too."""
    method = getattr(library, check_method(name))
    given = {"seed": seed, "threads": threads, "progress": progress}
    options: dict[str, Any] = {key: given[key] for key in given if key in method.__kwdefaults__}
    if name in TAKE_K:
        options["k"] = k
    start = time.perf_counter()
    found = method(graph, **options)
    return found, time.perf_counter() - start
