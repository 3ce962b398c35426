"""Reading tables and files into batches on the workers."""

from __future__ import annotations

import zlib
from typing import Any, NamedTuple

from dask.task_spec import TaskRef

from cdcore._inputs.columns import choose_columns, describe_columns
from cdcore._inputs.edges import Records, number_records
from cdcore._runner import Runner
from cdcore.distributed._agreement import check_files, check_folders
from cdcore.distributed._cluster import Cluster
from cdcore.distributed._files import Cut, Summary, cut_file, read_cut
from cdcore.distributed._listing import File
from cdcore.io._options import Options
from cdcore.io._text import naming_errors


class Batch(NamedTuple):
    """Records on a worker, where they came from, and what the caller knows of them."""

    records: TaskRef
    origin: str
    summary: Summary
    n_records: int = 0
    is_weighted: bool = False
    has_strings: bool = False
    checksum: int = 0

    def checked(self, cluster: Cluster) -> TaskRef:
        """Plan a task that gives the records, unless reading them again has given others."""
        return cluster.plan(_unchanged, self.records, self.origin, self.checksum)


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
    cluster: Cluster, files: list[File], options: Options, runner: Runner
) -> list[Batch]:
    """Return the batches of some files.

    Where one batch shows that others were understood in the wrong way, those are read again.
    """
    check_folders(files, options)
    cuts = cluster.fetch([cluster.plan(cut_file, file, options.encoding) for file in files])
    layouts = [options.layout] * len(files)

    def plan(index: int) -> list[TaskRef]:
        own = options._replace(layout=layouts[index])
        return [cluster.plan(read_cut, cut, own) for cut in cuts[index]]

    def collect(index: int, started: list[tuple[TaskRef, TaskRef]]) -> list[Batch]:
        batches = _collect(cluster, started, [files[index].path] * len(started), runner)
        if batches[-1].summary.is_cut_in_quotes:
            cuts[index] = [Cut(files[index])]
            return again(index)
        return batches

    def again(index: int, **layout: Any) -> list[Batch]:
        layouts[index] = layouts[index]._replace(**layout)
        return collect(index, _start(cluster, plan(index)))

    started = iter(_start(cluster, [task for index in range(len(files)) for task in plan(index)]))
    by_file = [collect(index, [next(started) for _ in own]) for index, own in enumerate(cuts)]

    # Alone, a file with a header of unknown names and no rows passes for one edge.
    headers = {own[0].summary.end_names for own in by_file if own[0].n_records}
    for index, (first, *_) in enumerate(by_file):
        is_header = not first.summary.header and first.summary.first_edge in headers
        if is_header and options.layout.header is None:
            by_file[index] = again(index, header=True)
    has_words = any(x.summary.is_text and x.has_strings for own in by_file for x in own)
    for index, own in enumerate(by_file):
        filled = [each for each in own if each.n_records and each.summary.is_text]
        if len({each.summary.decimal for each in filled}) > 1:
            by_file[index] = again(index, decimal=",")
        if has_words and not all(each.has_strings for each in filled):
            by_file[index] = again(index, has_words=True)
    check_files(files, by_file, options)
    return [batch for own in by_file for batch in own]


def _start(cluster: Cluster, tasks: list[TaskRef]) -> list[tuple[TaskRef, TaskRef]]:
    """Start tasks that read, and return the records and the description of each."""
    wanted = [x for task in tasks for x in (cluster.pick(task, 0), cluster.plan(_describe, task))]
    futures = cluster.start(wanted)
    return list(zip(futures[::2], futures[1::2], strict=True))


def _collect(
    cluster: Cluster, started: list[tuple[TaskRef, TaskRef]], origins: list[str], runner: Runner
) -> list[Batch]:
    """Wait for the batches in order, so that the first fault is the one reported."""
    batches = []
    for done, ((records, description), origin) in enumerate(zip(started, origins, strict=True)):
        runner.report("reading", done, len(origins))
        batches.append(Batch(records, origin, *cluster.gather([description])[0]))
        if batches[-1].summary.is_cut_in_quotes:  # the later ones mean nothing
            break
    return batches


# What follows runs on the workers.


def _read_partition(table: Any, origin: str, summary: Summary) -> tuple[Records, Summary]:
    source, target, *weights = (column.to_numpy() for _, column in table.items())
    with naming_errors(origin):
        return number_records(source, target, weights[0] if weights else None), summary


def _describe(read: tuple[Records | None, Summary]) -> tuple[Any, ...]:
    records, summary = read
    if records is None or not len(records.source):
        return (summary,)
    kinds = records.weights is not None, isinstance(records.names[0], str)
    return summary, len(records.source), *kinds, _checksum(records)


def _checksum(records: Records) -> int:
    names, *arrays = records
    checksum = zlib.crc32(ascii(names.tolist()).encode() if names.dtype == object else names.data)
    for array in arrays:
        checksum = checksum if array is None else zlib.crc32(array.data, checksum)
    return checksum


def _unchanged(records: Records | None, origin: str, checksum: int) -> Records:
    if records is None or _checksum(records) != checksum:
        raise RuntimeError(
            f"{origin} had to be read again after a worker was lost, but has changed"
        )
    return records
