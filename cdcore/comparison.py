"""Comparing methods on one graph."""

import copyreg
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

import cdcore  # noqa: F401  the hint MethodsLike names cdcore.Graph
from cdcore._inputs.labels import UNLABELED, LabelsLike, partial_label_codes
from cdcore._utils.options import Seed, check_k, check_seed
from cdcore._utils.pickling import FORMAT_VERSION, check_version
from cdcore._utils.runner import Runner
from cdcore._utils.text_tables import Column, format_table, mark_best, printable
from cdcore._utils.wording import count
from cdcore.algorithms.choice import choose_k
from cdcore.algorithms.registry import REGISTRY
from cdcore.algorithms.selection import METHOD_ERRORS, MethodsLike, describe_error, select_methods
from cdcore.experiments import MethodFailedWarning
from cdcore.graph import Graph, GraphLike, as_graph
from cdcore.metrics import score_against
from cdcore.partition import Partition
from cdcore.progress import ProgressOption

MAX_DEFAULT_SECONDS = 120
SIGNED_METHODS = "detect", "leiden", "louvain"
REPR_WIDTH = 80
# The scores in the table. AMI would make it wider than 80 columns.
HEADINGS = {"modularity": "Modularity", "nmi": "NMI", "ari": "ARI", "accuracy": "Accuracy"}


@dataclass(frozen=True, repr=False)
class Comparison:
    """The result of `compare`. Its ``repr`` is the table that ``cdcore compare`` prints.

    Attributes
    ----------
    partitions : dict of str to Partition
        What each method found.
    scores : dict of str to dict
        Each method's ``"communities"``, ``"modularity"`` and ``"seconds"``. Given a truth, also its
        ``"nmi"``, ``"ari"``, ``"ami"`` and ``"accuracy"``.
    failures : dict of str to str
        Why each of the other methods failed.
    left_out : tuple of str
        The methods that were not run by default, since they could take minutes.
    chosen_k : int or None
        The number from `choose_k`, if the spectral methods needed one.
    n_unlabeled : int
        The number of nodes that the truth has no label for, and that its scores leave out.

    See Also
    --------
    compare : Runs the methods.

    Examples
    --------
    >>> result = compare([("a", "b"), ("c", "d")], ["leiden", "dlpa"])
    >>> result.partitions["dlpa"].to_dict()
    {'a': 0, 'b': 0, 'c': 1, 'd': 1}
    >>> result.scores["leiden"]["modularity"]
    0.5
    """

    partitions: dict[str, Partition]
    scores: dict[str, dict[str, float]]
    failures: dict[str, str]
    left_out: tuple[str, ...]
    chosen_k: int | None
    n_unlabeled: int

    def to_frame(self) -> Any:
        """Return the scores as a data frame. This needs pandas.

        Returns
        -------
        pandas.DataFrame
            A row for each method that succeeded: its name under ``"method"``, and its `scores`.

        See Also
        --------
        Benchmark.to_frame : The same for runs on LFR graphs.

        Examples
        --------
        >>> compare([("a", "b"), ("c", "d")], ["leiden", "dlpa"]).to_frame().drop(columns="seconds")
           method  communities  modularity
        0  leiden            2         0.5
        1    dlpa            2         0.5
        """
        import pandas as pd

        return pd.DataFrame(score_records(self))

    def __repr__(self) -> str:
        table = [format_table(score_columns(self), REPR_WIDTH).plain] if self.scores else []
        notes = [*describe_conditions(self), *describe_failures(self)]
        if self.left_out:
            notes.append(f"{describe_left_out(self)}; ask with methods=")
        return "\n".join([*table, *map(printable, notes)])

    def __reduce__(self) -> tuple[Any, ...]:
        state = vars(self) | {"version": FORMAT_VERSION}
        return copyreg.__newobj__, (Comparison,), state  # type: ignore[attr-defined]

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state.pop("version"))
        vars(self).update(state)


def compare(
    graph: GraphLike,
    methods: MethodsLike | None = None,
    *,
    truth: LabelsLike | None = None,
    k: int | None = None,
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Comparison:
    """Run methods side by side on one graph, and score what they find.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    methods : str, callable, dict, or a list of these, optional
        Names of cdcore's methods, and functions of your own, as in `benchmark`. By default, all of
        cdcore's, except those that could take over two minutes on a graph of this size. On a signed
        graph, the default is `detect`, `leiden` and `louvain`, since the others refuse it.
    truth : labels, optional
        Known communities to score against, in any form that `Partition` takes. Nodes that hold None
        or NaN, or are absent from a dict or Series, are left out of those scores and counted.
    k : int, optional
        The number of communities, for those of cdcore's methods that take one. Without it, the
        spectral methods get the number from `choose_k`.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice of cdcore's methods. None draws a fresh seed.
    threads : int, optional
        The threads for cdcore's methods, also where your functions call them; by default, all.
    progress : bool or callable, default False
        True shows each method's bar on standard error. A callable gets a `Progress` before each
        method, with its name as the stage.

    Returns
    -------
    Comparison
        The partitions, scores and times. It prints as a table.

    Warns
    -----
    MethodFailedWarning
        For each method that raised an error or returned no valid labels. It is in the result's
        ``failures``, and the other results are kept.

    See Also
    --------
    benchmark : The same methods on graphs with planted communities.

    Examples
    --------
    >>> edges = [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)]
    >>> methods = ["dlpa", {"odd or even": lambda graph: graph.nodes % 2}]
    >>> compare(edges, methods, truth={0: "a", 1: "a", 4: "b", 5: "b"})  # doctest: +ELLIPSIS
    Method       Groups  Modularity     NMI       ARI   Accuracy  Time in ms
    dlpa              2     0.3571*  1.0000*   1.0000*   1.0000*  ...
    odd or even       2    -0.2143   0.0000   -0.5000    0.5000   ...
    The truth has no label for 2 nodes, which its scores leave out
    """
    selected = select_methods(list(REGISTRY) if methods is None else methods)
    seed = check_seed(seed)
    graph = as_graph(graph, threads, signed=True)
    if graph.is_signed and methods is None:
        selected = select_methods(SIGNED_METHODS)
    if k is not None:
        k = check_k(k, graph.n_nodes)
    n_unlabeled = 0
    if truth is not None:
        truth, n_unlabeled = _check_truth(truth, graph)

    partitions, scores, failures, left_out = {}, {}, {}, []
    # The methods get no progress callable: its errors would be recorded as their failures.
    listener = progress if callable(progress) else False
    bar = False if callable(progress) else progress
    Runner(threads, bar)  # validates both options here, for the same reason
    with Runner(threads, listener) as runner:
        chosen_k = None
        needs_k = k is None and any(method.is_spectral for method in selected)
        if needs_k and graph.n_nodes and not graph.is_signed:
            chosen_k = choose_k(graph, seed=seed, threads=threads, progress=bar).k
        for done, method in enumerate(selected):
            name = method.name
            method_k = chosen_k if k is None and method.is_spectral else k
            if methods is None and method.estimate_seconds(graph, method_k) > MAX_DEFAULT_SECONDS:
                left_out.append(name)
                continue
            runner.report(name, done, len(selected))
            try:
                found, seconds = method.run(
                    graph, k=method_k, seed=seed, threads=threads, progress=bar
                )
            except METHOD_ERRORS as error:
                failures[name] = describe_error(error)
                continue
            partitions[name], scores[name] = found, _score(found, truth, seconds)

    result = Comparison(partitions, scores, failures, tuple(left_out), chosen_k, n_unlabeled)
    for message in describe_failures(result):
        warnings.warn(printable(message), MethodFailedWarning, stacklevel=2)
    return result


def _check_truth(truth: LabelsLike, graph: Graph) -> tuple[LabelsLike, int]:
    """Return the labels in node order, masked where there is none, and the number of those."""
    codes = partial_label_codes(truth, graph.nodes, "the graph")
    n_unlabeled = int((codes == UNLABELED).sum())
    if n_unlabeled == graph.n_nodes:
        raise ValueError("no node has a true label, so there is nothing to score against")
    return np.ma.masked_equal(codes, UNLABELED) if n_unlabeled else codes, n_unlabeled


def _score(found: Partition, truth: LabelsLike | None, seconds: float) -> dict[str, float]:
    scores = {"communities": found.n_communities, "modularity": found.modularity}
    if truth is not None:
        scores |= score_against(truth, found)._asdict()
        del scores["n_unlabeled"]
    return scores | {"seconds": seconds}


def score_records(result: Comparison) -> list[dict[str, object]]:
    """Return each method's name and scores."""
    return [{"method": name, **scores} for name, scores in result.scores.items()]


def score_columns(result: Comparison) -> list[Column]:
    """Return the table of a comparison that has results, with the best of each score marked."""
    rows = list(result.scores.values())
    return [
        Column("Method", list(result.scores), align_left=True),
        Column("Groups", [f"{row['communities']:,}" for row in rows]),
        *(
            Column(heading, mark_best([f"{row[score]:z.4f}" for row in rows], max))
            for score, heading in HEADINGS.items()
            if score in rows[0]
        ),
        Column("Time in ms", [f"{row['seconds'] * 1000:,.1f}" for row in rows]),
    ]


def describe_conditions(result: Comparison) -> list[str]:
    """Return the notes below the table: a chosen k, and the nodes without a true label."""
    notes = []
    if result.chosen_k is not None:
        notes.append(f"The spectral methods were given k = {result.chosen_k:,}, from choose_k")
    if result.n_unlabeled:
        nodes = count(result.n_unlabeled, "node")
        notes.append(f"The truth has no label for {nodes}, which its scores leave out")
    return notes


def describe_failures(result: Comparison) -> list[str]:
    """Name each method that failed, with the cause."""
    return [f"{name} failed: {cause}" for name, cause in result.failures.items()]


def describe_left_out(result: Comparison) -> str:
    """Name the methods that were not run by default."""
    return f"Left out, as they could take minutes: {', '.join(result.left_out)}"
