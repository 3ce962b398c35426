"""Reading tables and files into batches on the workers, and checking that they fit together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from dask.task_spec import TaskRef
from fsspec.core import OpenFile

from cdcore._inputs.columns import choose_columns, describe_columns
from cdcore._inputs.edges import Records, number_records
from cdcore._runner import Runner
from cdcore._types import Integers, Names
from cdcore.distributed._cluster import Cluster
from cdcore.distributed._files import Cut, Summary, cut_file, read_cut
from cdcore.io._options import Options
from cdcore.io._table import double_spellings
from cdcore.io._text import naming_errors


class Batch(NamedTuple):
    """Records on a worker, where they came from, and what the caller knows of them."""

    records: TaskRef
    origin: str
    summary: Summary
    n_records: int
    is_weighted: bool
    has_strings: bool


def read_table(cluster: Cluster, table: Any, options: Options, runner: Runner) -> list[Batch]:
    """Return a batch for each partition of a Dask DataFrame."""
    header, ends = list(table.columns), (options.source, options.target)
    chosen = choose_columns(
        header, options.weight, lambda i: table.dtypes.iloc[i].kind in "iuf", ends
    )
    summary = Summary(describe_columns(list(map(str, header)), chosen))
    names = [header[i] for i in chosen if i is not None]
    partitions = cluster.own(cluster.client.compute(table[names].to_delayed()))
    origins = [f"partition {index}" for index in range(len(partitions))]
    tasks = [
        cluster.plan(_read_partition, partition, origin, summary)
        for partition, origin in zip(partitions, origins, strict=True)
    ]
    started = _start(cluster, tasks)
    for partition in partitions:
        partition.release()
    return _collect(cluster, started, origins, runner)


def read_files(
    cluster: Cluster, files: list[OpenFile], options: Options, runner: Runner
) -> list[Batch]:
    """Return the batches of some files, each of which is understood as it would be alone."""

    def begin(cuts: list[Cut], options: Options) -> list[tuple[TaskRef, TaskRef]]:
        return _start(cluster, [cluster.plan(read_cut, cut, options) for cut in cuts])

    def again(file: OpenFile, options: Options) -> list[Batch]:
        return _collect(cluster, begin([Cut(file)], options), [file.path], runner)

    cuts = cluster.fetch([cluster.plan(cut_file, file, options.encoding) for file in files])
    started = iter(begin([cut for each in cuts for cut in each], options))
    by_file = []
    for file, own in zip(files, cuts, strict=True):
        batches = _collect(cluster, [next(started) for _ in own], [file.path] * len(own), runner)
        by_file.append(again(file, options) if batches[-1].summary.is_cut_in_quotes else batches)

    # Alone, a file with a header of unknown names and no rows passes for one edge.
    headers = {
        (header[columns.source], header[columns.target])
        for (_, _, (_, _, header, columns, first, *_), *_), *_ in by_file
        if header and columns and first
    }
    for index, (first, *_) in enumerate(by_file):
        if (
            options.layout.header is None
            and not first.summary.header
            and first.summary.first_edge in headers
        ):
            layout = options.layout._replace(header=True)
            by_file[index] = again(files[index], options._replace(layout=layout))
    _check_alike([[each for each in batches if each.n_records] for batches in by_file])
    return [batch for batches in by_file for batch in batches]


def check_names(batches: list[Batch], names: Names, counts: Integers) -> None:
    """Make those checks of a text's names that need all of them."""
    if not any(each.summary.is_text and each.has_strings for each in batches):
        return
    for _, cause in double_spellings(names.tolist()):
        raise ValueError(cause)
    firsts = {each.origin: each.summary for each in reversed(batches)}
    doubtful = {origin: summary for origin, summary in reversed(firsts.items()) if summary.doubt}
    n_doubts = Counter(name for summary in doubtful.values() for name in summary.first_edge)
    for origin, summary in doubtful.items():
        if all(counts[names.searchsorted(x)] == n_doubts[x] for x in summary.first_edge):
            raise ValueError(f"{origin}, {summary.doubt}")


def _start(cluster: Cluster, tasks: list[TaskRef]) -> list[tuple[TaskRef, TaskRef]]:
    """Start tasks that read, and return the records and the description of each."""
    wanted = [x for task in tasks for x in (cluster.pick(task, 0), cluster.plan(_describe, task))]
    futures = cluster.start(wanted)
    return list(zip(futures[::2], futures[1::2], strict=True))


def _collect(
    cluster: Cluster, started: Iterable[tuple[TaskRef, Any]], origins: list[str], runner: Runner
) -> list[Batch]:
    """Wait for the batches in order, so that the first fault is the one reported."""
    batches = []
    for done, ((records, description), origin) in enumerate(zip(started, origins, strict=True)):
        runner.report("reading", done, len(origins))
        batches.append(Batch(records, origin, *cluster.gather([description])[0]))
        if batches[-1].summary.is_cut_in_quotes:  # the later ones mean nothing
            break
    return batches


def _check_alike(by_file: list[list[Batch]]) -> None:
    """Refuse files that do not make one table."""
    files = [batches for batches in by_file if batches]
    for ours, theirs in pairwise(files):
        one, other = ours[0], theirs[0]
        both = f"{one.origin} and {other.origin}"
        if any(x.is_weighted for x in ours) != any(x.is_weighted for x in theirs):
            raise ValueError(f"only one of {both} has weights; to ignore them, pass weight=None")
        if one.summary.is_text != other.summary.is_text:
            raise ValueError(f"{both} have different formats")
        if not one.summary.is_text and one.has_strings != other.has_strings:
            raise ValueError(f"the nodes in {both} have different types")
        has_headers = one.summary.header and other.summary.header
        if not has_headers and one.summary.columns != other.summary.columns:
            raise ValueError(f"the edges in {both} are in different columns; give each a header")


# What follows runs on the workers.


def _read_partition(table: Any, origin: str, summary: Summary) -> tuple[Records, Summary]:
    source, target, *weights = (column.to_numpy() for _, column in table.items())
    with naming_errors(origin):
        return number_records(source, target, weights[0] if weights else None), summary


def _describe(read: tuple[Records | None, Summary]) -> tuple[Summary, int, bool, bool]:
    records, summary = read
    if records is None or not len(records.source):
        return summary, 0, False, False
    has_strings = isinstance(records.names[0], str | np.str_)
    return summary, len(records.source), records.weights is not None, has_strings
