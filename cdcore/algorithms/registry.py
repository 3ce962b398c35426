"""One record for each method, which the command line, the experiments and the tests read.

``cdcore --help`` imports this module, so it loads no method until that runs.
"""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Any

import cdcore

if TYPE_CHECKING:
    from cdcore import Graph, Partition
    from cdcore._inputs.labels import LabelsLike
    from cdcore.graph import BaseGraph
    from cdcore.progress import ProgressOption

# The cost models give rough seconds on two cores, fitted to LFR graphs. They only need to tell
# seconds from minutes.


def _negligible_cost(graph: Graph, k: int | None) -> float:
    return 0.0


def _merging_cost(graph: Graph, k: int | None) -> float:
    return float(1e-9 * graph.n_edges**1.5)


def _betweenness_cost(graph: Graph, k: int | None) -> float:
    return 2.5e-10 * graph.n_nodes * graph.n_edges**2


def _linkage_cost(graph: Graph, k: int | None) -> float:
    from cdcore.graph import csr_of  # loads NumPy

    offsets = csr_of(graph).offsets
    degrees = offsets[1:] - offsets[:-1]
    return 3e-8 * float((degrees**2.0).sum())


def _walktrap_cost(graph: Graph, k: int | None) -> float:
    if graph.n_nodes > 32_000:  # it may take over 4 GB, so it should run only on request
        return math.inf
    return 6e-10 * graph.n_nodes * (graph.n_edges + 2 * graph.n_nodes)


def _bisection_cost(graph: Graph, k: int | None) -> float:
    return 1.5e-8 * graph.n_nodes**2  # fitted to sparse real graphs, which take far longer than LFR


def _spectral_cost(graph: Graph, k: int | None) -> float:
    if k is None:
        return 0.0
    return 2e-9 * graph.n_nodes * k * k + 6e-8 * graph.n_edges * (k + 8)


@dataclass(frozen=True)
class Method:
    """A way to divide a graph: one of cdcore's, or a user's function.

    Attributes
    ----------
    name : str
        What tables, plots and files call it.
    function : str or callable
        The name of a function in ``cdcore``, or a user's function from a `Graph` to labels.
    takes_k : bool
        Whether it can be given the number of communities.
    is_classic : bool
        Whether it is one of the textbook methods. A benchmark runs those only on request,
        and gives them the true number of communities.
    is_spectral : bool
        Whether it clusters eigenvectors, and so asks `choose_k` if it is given no number.
    is_distributed : bool
        Whether `cdcore.distributed` has it too.
    estimate_seconds : callable
        A rough running time from the graph and k, or 0 if it is linear in the edges or unknown.
    """

    name: str
    function: str | Callable[[Graph], LabelsLike]
    takes_k: bool = False
    is_classic: bool = False
    is_spectral: bool = False
    is_distributed: bool = False
    estimate_seconds: Callable[[Graph, int | None], float] = _negligible_cost

    def run(
        self,
        graph: BaseGraph,
        *,
        k: int | None = None,
        seed: int,
        threads: int | None,
        progress: ProgressOption = False,
        library: ModuleType = cdcore,
        **own_options: Any,
    ) -> tuple[Partition, float]:
        """Run the method, with those of the options that it takes.

        Parameters
        ----------
        graph : Graph
            The graph to divide.
        k : int, optional
            The number of communities.
        seed : int
            The random seed.
        threads : int or None
            The number of threads. It is also the default for calls inside a user's function.
        progress : bool or callable, default False
            Where the method reports its progress.
        library : module, default cdcore
            Where to look up a built-in method: ``cdcore`` or ``cdcore.distributed``.
        **own_options
            Further options, which a built-in method must take.

        Returns
        -------
        partition : Partition
            The communities.
        seconds : float
            The wall-clock time of the call.
        """
        if not isinstance(self.function, str):
            from cdcore.graph import as_graph  # loads NumPy

            return _run_user_function(self.function, as_graph(graph, signed=True), threads)
        function = getattr(library, self.function)
        given = {"seed": seed, "threads": threads, "progress": progress}
        options = {key: value for key, value in given.items() if key in function.__kwdefaults__}
        if self.takes_k and k is not None:
            options["k"] = k
        start = time.perf_counter()
        found = function(graph, **options, **own_options)
        return found, time.perf_counter() - start


def _run_user_function(
    function: Callable[[Graph], LabelsLike], graph: Graph, threads: int | None
) -> tuple[Partition, float]:
    from cdcore._utils.runner import with_threads

    def call() -> LabelsLike:
        labels = function(graph)
        # A generator, as some of NetworkX's methods return, does its work when it is read.
        return list(labels) if isinstance(labels, Iterator) else labels

    start = time.perf_counter()
    labels = with_threads(threads, call)
    seconds = time.perf_counter() - start
    try:
        return cdcore.Partition(graph, labels), seconds
    except (TypeError, ValueError) as error:
        kind = type(labels).__name__
        raise ValueError(f"its result, of type {kind}, does not label the nodes: {error}") from None


def _built_in(name: str, **traits: Any) -> Method:
    return Method(name, name, **traits)


_classic = partial(_built_in, takes_k=True, is_classic=True)
_spectral = partial(_classic, is_spectral=True, estimate_seconds=_spectral_cost)

REGISTRY = {
    method.name: method
    for method in (
        _built_in("detect", takes_k=True),
        _built_in("leiden", takes_k=True, is_distributed=True),
        _built_in("louvain", is_distributed=True),
        _built_in("infomap"),
        _built_in("dlpa", is_distributed=True),
        _built_in("lpa", is_distributed=True),
        _built_in("lpam"),
        _built_in("lpam_plus", estimate_seconds=_merging_cost),
        _built_in("lhlc"),
        _built_in("mlpa"),
        _built_in("greedy_modularity", takes_k=True, estimate_seconds=_merging_cost),
        _classic("girvan_newman", estimate_seconds=_betweenness_cost),
        _classic("average_linkage", estimate_seconds=_linkage_cost),
        _classic("walktrap", estimate_seconds=_walktrap_cost),
        _classic("leading_eigenvector", estimate_seconds=_bisection_cost),
        _spectral("ratio_cut"),
        _spectral("normalized_cut"),
        _spectral("spectral_modularity"),
    )
}
"""cdcore's methods by name, which is also the name of each one's function in ``cdcore``."""


def check_method(name: str) -> str:
    """Return the name of a method, or say which there are."""
    if name not in REGISTRY:
        raise ValueError(f"there is no method {name!r}; choose from {', '.join(REGISTRY)}")
    return name


def run_method(name: str, graph: BaseGraph, **options: Any) -> tuple[Partition, float]:
    """Run one of cdcore's methods by name, with the options of `Method.run`."""
    return REGISTRY[check_method(name)].run(graph, **options)
