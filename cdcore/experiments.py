"""Comparing methods on graphs with planted communities."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, NamedTuple

import numpy as np

from cdcore._options import Seed, check_integer, check_real, check_seed
from cdcore._runner import ProgressOption, Runner
from cdcore.algorithms import CLASSIC, METHODS, check_method, run_method
from cdcore.algorithms._costs import estimate_seconds
from cdcore.generators import lfr
from cdcore.graph import Graph
from cdcore.io._csv import write_csv
from cdcore.metrics import ari, nmi

NODES = 10_000
MIXING = tuple(step / 100 for step in range(10, 81, 5))
PATIENCE = 4  # seconds for one graph; a slower method would take most of a default run


class Run(NamedTuple):
    """One method's result on one graph. ``seed`` made the graph, and was given to the method."""

    nodes: int
    mu: float
    method: str
    seed: int
    nmi: float
    ari: float
    seconds: float
    communities: int


class Spread(NamedTuple):
    """The mean and the sample standard deviation of a score over runs."""

    mean: float
    deviation: float


@dataclass(frozen=True, repr=False)
class Benchmark:
    """The runs of an experiment."""

    runs: tuple[Run, ...]

    def summary(self, score: str) -> dict[tuple[int, float, str], Spread]:
        """Summarise ``"nmi"``, ``"ari"``, ``"seconds"`` or ``"communities"`` over the runs.

        The keys are ``(nodes, mu, method)``.
        """
        if score not in Run._fields[4:]:
            raise ValueError(f"score must be one of {', '.join(Run._fields[4:])}, not {score!r}")
        groups: dict[tuple[int, float, str], list[float]] = {}
        for run in self.runs:
            groups.setdefault(run[:3], []).append(getattr(run, score))
        return {
            key: Spread(fmean(values), stdev(values) if len(values) > 1 else 0.0)
            for key, values in groups.items()
        }

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write one row for each run."""
        write_csv(Path(path), Run._fields, self.runs)

    def to_frame(self) -> Any:
        """Return a pandas table with one row for each run."""
        import pandas as pd

        return pd.DataFrame(self.runs)

    def __repr__(self) -> str:
        return f"<Benchmark: {len(self.runs):,} runs>"


def benchmark(
    nodes: int | Iterable[int] = NODES,
    mu: float | Iterable[float] = MIXING,
    *,
    methods: str | Sequence[str] | None = None,
    runs: int = 10,
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
    **lfr_options: Any,
) -> Benchmark:
    """Run the DLPA paper's experiment: each method on LFR graphs of rising mixing.

    Parameters
    ----------
    nodes, mu
        One or several graph sizes, and values of the mixing parameter.
    methods
        Function names. By default, every method that is fast enough at each size. The five classic
        methods run only when named, and are given the true number of communities.
    runs
        The number of graphs for each size and ``mu``. All methods get the same graphs.
    **lfr_options
        Passed to `lfr`, such as ``average_degree``.

    Examples
    --------
    >>> result = benchmark(1000, [0.1, 0.3], methods=["dlpa", "lpa"], runs=2)
    >>> result
    <Benchmark: 8 runs>
    >>> result.summary("nmi")[1000, 0.1, "dlpa"].mean > 0.99
    True
    """
    sizes = [check_integer("nodes", size, 2) for size in _listed("nodes", nodes)]
    mixing = [check_real("mu", value, 0, 1) for value in _listed("mu", mu)]
    chosen = None if methods is None else [check_method(m) for m in _listed("methods", methods)]
    states = np.random.SeedSequence(check_seed(seed)).generate_state(check_integer("runs", runs, 1))
    # Every setting comes up in the first pass, so an impossible one fails early.
    graphs = list(product(states.tolist(), sizes, mixing))

    results, fast = [], dict[int, list[str]]()
    with Runner(threads, progress) as runner:
        for done, (run_seed, size, value) in enumerate(graphs):
            runner.report("LFR graphs", done, len(graphs))
            graph, truth = lfr(size, value, seed=run_seed, **lfr_options)
            for method in chosen or fast.setdefault(size, fast_methods(graph)):
                k = int(truth.max()) + 1 if method in CLASSIC else None
                found, seconds = run_method(method, graph, k=k, seed=run_seed, threads=threads)
                scores = nmi(truth, found), ari(truth, found), seconds, found.n_communities
                results.append(Run(size, value, method, run_seed, *scores))
        runner.report("LFR graphs", len(graphs), len(graphs))
    results.sort(key=lambda run: (sizes.index(run.nodes), mixing.index(run.mu)))
    return Benchmark(tuple(results))


def fast_methods(graph: Graph) -> list[str]:
    """List the methods that a default benchmark runs on graphs of this size."""
    return [m for m in METHODS if m not in CLASSIC and estimate_seconds(m, graph, None) < PATIENCE]


def _listed(name: str, values: Any) -> list[Any]:
    """Return one value or several as a list without repeats."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [values]
    result = list(dict.fromkeys(values))
    if not result:
        raise ValueError(f"{name} is empty")
    return result
