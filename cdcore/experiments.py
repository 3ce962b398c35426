"""Comparing methods on graphs with planted communities."""

import copyreg
import math
import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, NamedTuple, Self

import numpy as np

import cdcore  # noqa: F401  the hint MethodsLike names cdcore.Graph
from cdcore._utils.options import Seed, check_integer, check_real, check_seed
from cdcore._utils.pickling import FORMAT_VERSION, check_version, versioned
from cdcore._utils.runner import Runner
from cdcore._utils.text_tables import printable
from cdcore._utils.wording import count
from cdcore.algorithms.registry import REGISTRY, Method
from cdcore.algorithms.selection import METHOD_ERRORS, MethodsLike, describe_error, select_methods
from cdcore.generators import lfr
from cdcore.graph import Graph
from cdcore.io._text.csv_writing import as_text, write_csv
from cdcore.metrics import Scores, score_against
from cdcore.partition import Partition
from cdcore.progress import ProgressOption

NODES = 10_000
MIXING = tuple(step / 100 for step in range(10, 81, 5))
PAPER_METHODS = ("dlpa", "lhlc", "mlpa", "lpam", "lpam_plus")  # those that DLPA's paper compares
MAX_DEFAULT_SECONDS = 4  # for one graph; a slower method would take most of a default run
SCORES = ("nmi", "ari", "ami", "seconds", "communities")


class MethodFailedWarning(RuntimeWarning):
    """A method failed in `benchmark` or `compare`, which kept the other methods' results.

    See Also
    --------
    benchmark, compare : Their results list the ``failures``.

    Examples
    --------
    To stop a script when a method has failed, turn the warning into an error:

    >>> with warnings.catch_warnings(action="error", category=MethodFailedWarning):
    ...     cdcore.compare([(0, 1)], {"mine": lambda graph: 1 / 0})
    Traceback (most recent call last):
    cdcore.experiments.MethodFailedWarning: mine failed: ZeroDivisionError: division by zero
    """


@versioned
class Run(NamedTuple):
    """One method's result on one graph.

    Attributes
    ----------
    nodes : int
        The size of the LFR graph.
    mu : float
        Its mixing parameter.
    method : str
        The method's name.
    seed : int
        The seed of the graph, and of the method if that is one of cdcore's.
    nmi, ari : float
        The normalized mutual information and the adjusted Rand index, against the planted labels.
    seconds : float
        The method's wall-clock time.
    communities : int
        The number of communities found.
    ami : float
        The adjusted mutual information. It is NaN in runs that version 0.1.0 stored.
    """

    nodes: int
    mu: float
    method: str
    seed: int
    nmi: float
    ari: float
    seconds: float
    communities: int
    ami: float = math.nan


@versioned
class Failure(NamedTuple):
    """A run in which the method raised an error or returned no valid labels.

    Attributes
    ----------
    nodes, mu, method, seed
        As in `Run`.
    cause : str
        The error's type and message.
    """

    nodes: int
    mu: float
    method: str
    seed: int
    cause: str


@versioned
class Spread(NamedTuple):
    """The mean and the sample standard deviation of a score over runs."""

    mean: float
    deviation: float


@dataclass(frozen=True, repr=False)
class Benchmark:
    """The result of `benchmark`.

    Attributes
    ----------
    runs : tuple of named tuples
        ``(nodes, mu, method, seed, nmi, ari, seconds, communities, ami)`` for each method on each
        graph.
    failures : tuple of named tuples
        ``(nodes, mu, method, seed, cause)`` in place of each run that failed.

    See Also
    --------
    benchmark : Runs the experiment.
    cdcore.plot.benchmark : Draws a score against mu.

    Examples
    --------
    >>> result = benchmark(1000, 0.1, methods="dlpa", runs=2)
    >>> [run.method for run in result.runs], result.failures
    (['dlpa', 'dlpa'], ())
    """

    runs: tuple[Run, ...]
    failures: tuple[Failure, ...] = ()

    @classmethod
    def from_csv(cls, path: str | os.PathLike[str], *, encoding: str = "utf-8") -> Self:
        """Load the runs that `to_csv` or ``cdcore benchmark -o`` wrote.

        Parameters
        ----------
        path : str or path-like
            The file. A spreadsheet may have saved it again, with another separator, decimal commas,
            or columns added or moved. The column ``ami`` may be absent.
        encoding : str, default "utf-8"
            The text's encoding.

        Returns
        -------
        Benchmark
            The runs. The file holds no failures.

        Raises
        ------
        ValueError
            If a column is missing, or a number is out of range or has two readings, as ``10,000``
            does. The message gives the line.

        See Also
        --------
        to_csv : Writes the file.

        Examples
        --------
        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     benchmark(1000, 0.1, methods="dlpa", runs=2).to_csv(f"{folder}/runs.csv")
        ...     Benchmark.from_csv(f"{folder}/runs.csv")
        <Benchmark: 2 runs>
        """
        from cdcore.io.runs import read_runs

        return cls(tuple(Run(**record) for record in read_runs(Path(path), encoding)))

    def summary(self, score: str) -> dict[tuple[int, float, str], Spread]:
        """Return the mean and the sample standard deviation of a score over the graphs.

        Parameters
        ----------
        score : {"nmi", "ari", "ami", "seconds", "communities"}
            The field of the runs to summarize.

        Returns
        -------
        dict
            ``(mean, deviation)`` for each ``(nodes, mu, method)``. The deviation of one run is 0.

        Raises
        ------
        ValueError
            If no run recorded the score.

        See Also
        --------
        cdcore.plot.benchmark : Draws these figures.

        Examples
        --------
        >>> benchmark(1000, 0.1, methods="dlpa", runs=2).summary("ari")
        {(1000, 0.1, 'dlpa'): Spread(mean=1.0, deviation=0.0)}
        """
        if score not in SCORES:
            raise ValueError(f"score must be one of {', '.join(SCORES)}, not {score!r}")
        groups: dict[tuple[int, float, str], list[float]] = {}
        for run in self.runs:
            if not math.isnan(value := getattr(run, score)):
                groups.setdefault((run.nodes, run.mu, run.method), []).append(value)
        if self.runs and not groups:
            raise ValueError(f"these runs were stored without {score}; choose another score")
        return {
            key: Spread(fmean(values), stdev(values) if len(values) > 1 else 0.0)
            for key, values in groups.items()
        }

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write one row for each run, under a header with the names of the runs' fields.

        Parameters
        ----------
        path : str or path-like
            The file. One that exists is replaced only once the new one is complete.

        See Also
        --------
        from_csv : Loads the file again.

        Examples
        --------
        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     path = Path(folder, "runs.csv")
        ...     benchmark(1000, 0.1, methods="dlpa", runs=2).to_csv(path)
        ...     len(path.read_text().splitlines())
        3
        """
        rows = (
            {
                **run._asdict(),
                "method": as_text(run.method),
                "ami": "" if math.isnan(run.ami) else run.ami,
            }.values()
            for run in self.runs
        )
        write_csv(Path(path), Run._fields, rows)

    def to_frame(self) -> Any:
        """Return the runs as a data frame. This needs pandas.

        Returns
        -------
        pandas.DataFrame
            A row for each run, and a column for each of its fields.

        See Also
        --------
        summary : Means and standard deviations, without pandas.

        Examples
        --------
        >>> benchmark(1000, 0.1, methods=["dlpa", "lpa"], runs=1).to_frame()[["mu", "method"]]
            mu method
        0  0.1   dlpa
        1  0.1    lpa
        """
        import pandas as pd

        return pd.DataFrame(self.runs, columns=list(Run._fields))

    def __repr__(self) -> str:
        text = count(len(self.runs), "run")
        if self.failures:
            names = ", ".join(dict.fromkeys(failure.method for failure in self.failures))
            text += f", and {count(len(self.failures), 'failure')} of {printable(names)}"
        return f"<Benchmark: {text}>"

    def __reduce__(self) -> tuple[Any, ...]:
        state = {
            "version": FORMAT_VERSION,
            "runs": [tuple(run) for run in self.runs],
            "failures": [tuple(failure) for failure in self.failures],
        }
        return copyreg.__newobj__, (Benchmark,), state  # type: ignore[attr-defined]

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Version 1 has only "runs". It names `Run`, which must therefore stay in this module.
        check_version(state.get("version", 1))
        vars(self).update(
            runs=tuple(Run(*run) for run in state["runs"]),
            failures=tuple(Failure(*failure) for failure in state.get("failures", ())),
        )


def benchmark(
    nodes: int | Iterable[int] = NODES,
    mu: float | Iterable[float] = MIXING,
    *,
    methods: MethodsLike | None = None,
    runs: int = 10,
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
    **lfr_options: Any,
) -> Benchmark:
    """Run methods on LFR graphs of rising mixing, and score them against the true communities.

    Parameters
    ----------
    nodes : int or iterable of int, default 10000
        The sizes of the graphs.
    mu : float or iterable of float, default 0.1 to 0.8 in steps of 0.05
        The mixing parameters: the share of each node's edges that leave its community.
    methods : str, callable, dict, or a list of these, optional
        Names of cdcore's methods, and functions of your own. A function is given a `Graph` alone,
        and returns labels in any form that `Partition` takes. In a dict, the keys are the names
        that the results show.

        By default, every method that is fast enough at each size. `girvan_newman`,
        `average_linkage`, `walktrap`, `leading_eigenvector` and the three spectral methods run only
        when named, and are given the true number of communities.
    runs : int, default 10
        The number of graphs for each size and ``mu``. All methods get the same graphs.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes each run's own seed, and so the graphs. None draws a fresh seed.
    threads : int, optional
        The threads for cdcore's methods, also where your functions call them; by default, all.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.
    **lfr_options
        Passed to `lfr`, such as ``average_degree``.

    Returns
    -------
    Benchmark
        The scores and the time of each run.

    Warns
    -----
    MethodFailedWarning
        For each method that raised an error or returned no valid labels. Those runs are in the
        result's ``failures``, and all others are kept.

    See Also
    --------
    compare : The same methods on a graph of your own.
    lfr : Generates the graphs.
    cdcore.plot.benchmark : Draws the result.

    References
    ----------
    .. [1] A. Lancichinetti, S. Fortunato and F. Radicchi, "Benchmark graphs for testing community
       detection algorithms", Physical Review E 78, 046110 (2008).
    .. [2] Liu Haoxia and Peng Shanglian (2015), doi:10.11925/infotech.1003-3513.2015.04.08.

    Examples
    --------
    >>> def alone(graph):
    ...     return range(graph.n_nodes)
    >>> result = benchmark(1000, [0.1, 0.3], methods=["dlpa", alone], runs=2)
    >>> result
    <Benchmark: 8 runs>
    >>> result.summary("ari")[1000, 0.1, "dlpa"].mean > 0.99
    True
    >>> result.summary("ari")[1000, 0.1, "alone"]
    Spread(mean=0.0, deviation=0.0)
    """
    sizes = [check_integer("nodes", size, 2) for size in _as_list("nodes", nodes)]
    mixing = [check_real("mu", value, 0, 1) for value in _as_list("mu", mu)]
    chosen = None if methods is None else select_methods(methods)
    seeds = np.random.SeedSequence(check_seed(seed)).generate_state(check_integer("runs", runs, 1))
    # Every setting comes up in the first pass, so an impossible one fails early.
    graphs = list(product(seeds.tolist(), sizes, mixing))

    results, failures = [], []
    methods_by_size: dict[int, list[Method]] = {}
    with Runner(threads, progress) as runner:
        for done, (run_seed, size, run_mu) in enumerate(graphs):
            runner.report("LFR graphs", done, len(graphs))
            graph, truth = lfr(size, run_mu, seed=run_seed, **lfr_options)
            if size not in methods_by_size:
                methods_by_size[size] = chosen or default_methods(graph)
            scores: dict[Partition, Scores] = {}  # methods often agree
            for method in methods_by_size[size]:
                key = size, run_mu, method.name, run_seed
                k = int(truth.max()) + 1 if method.is_classic else None
                try:
                    found, seconds = method.run(graph, k=k, seed=run_seed, threads=threads)
                except METHOD_ERRORS as error:
                    failures.append(Failure(*key, describe_error(error)))
                    continue
                if found not in scores:
                    scores[found] = score_against(truth, found)
                nmi, ari, ami, *_ = scores[found]
                results.append(Run(*key, nmi, ari, seconds, found.n_communities, ami))
        runner.report("LFR graphs", len(graphs), len(graphs))

    results.sort(key=lambda run: (sizes.index(run.nodes), mixing.index(run.mu)))
    result = Benchmark(tuple(results), tuple(failures))
    for message in describe_failures(result):
        warnings.warn(printable(message), MethodFailedWarning, stacklevel=2)
    return result


def default_methods(graph: Graph) -> list[Method]:
    """List the methods that a default benchmark runs on graphs of this size, the paper's first."""
    methods = (REGISTRY[name] for name in dict.fromkeys((*PAPER_METHODS, *REGISTRY)))
    return [
        method
        for method in methods
        if not method.is_classic and method.estimate_seconds(graph, None) < MAX_DEFAULT_SECONDS
    ]


def describe_failures(result: Benchmark) -> list[str]:
    """Say, for each method that failed, how often, and where and why it first did."""
    by_method: dict[str, list[Failure]] = {}
    for failure in result.failures:
        by_method.setdefault(failure.method, []).append(failure)
    messages = []
    for method, failures in by_method.items():
        n_graphs = len(failures) + sum(run.method == method for run in result.runs)
        nodes, mu, _, seed, cause = failures[0]
        messages.append(
            f"{method} failed on {len(failures):,} of {count(n_graphs, 'graph')}, first with "
            f"{nodes:,} nodes, mu {mu:g} and seed {seed}: {cause}"
        )
    return messages


def _as_list(name: str, values: Any) -> list[Any]:
    """Return one value or several as a list without repeats."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [values]
    result = list(dict.fromkeys(values))
    if not result:
        raise ValueError(f"{name} is empty")
    return result
