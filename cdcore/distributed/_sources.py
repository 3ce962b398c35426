"""Reading tables and files into batches on the workers.

The columns are chosen once, from the first rows of a table or of the largest file, and every batch
is read by that choice.
"""

import zlib
from functools import cache, partial
from typing import Any, NamedTuple

from dask.task_spec import TaskRef

from cdcore._inputs.edges import Records
from cdcore._inputs.frames import FrameTable, with_index_as_columns
from cdcore._inputs.names import as_names
from cdcore._inputs.rules import Rules
from cdcore._inputs.tables.choice import Choice, choose_columns, has_usual_name
from cdcore._inputs.tables.column import MAX_SAMPLE, plain
from cdcore._utils.runner import Runner
from cdcore.distributed._cluster import Cluster
from cdcore.distributed._files import FileLayout, ParquetLayout, Part, read_batch, split_file
from cdcore.distributed._listing import File
from cdcore.graph_info import GraphInfo
from cdcore.io._options import Options
from cdcore.io._text.source import naming_errors
from cdcore.io.formats import FORMATS
from cdcore.io.formats.edgelist import EdgeListLayout


class Batch(NamedTuple):
    """Records on a worker, where they came from, and what the caller knows of them."""

    records: TaskRef
    origin: str
    n_nodes: int = 0
    is_weighted: bool = False
    has_strings: bool = False
    checksum: int = 0
    needs_string_names: bool = False  # as its names are integers, and other batches have words

    def checked(self, cluster: Cluster) -> TaskRef:
        """Plan a task that gives the records, unless reading them again has given others."""
        records = cluster.plan(_unchanged, self.records, self.origin, self.checksum)
        return cluster.plan(_with_string_names, records) if self.needs_string_names else records


def read_table(
    cluster: Cluster, table: Any, options: Options, runner: Runner
) -> tuple[list[Batch], GraphInfo]:
    """Return a batch for each partition of a Dask DataFrame."""
    table = with_index_as_columns(table, options.selection, partial(_first_rows, cluster, table))
    head = FrameTable(table.columns, cache(lambda: _first_rows(cluster, table)))
    choice = choose_columns(head.columns(), options.selection)

    used = table[[table.columns[index] for index in choice.used]]
    within = Choice(0, 1, None if choice.weight is None else 2, choice.ends_are_named)
    partitions = cluster.own(cluster.client.compute(used.to_delayed()))
    origins = [f"partition {index}" for index in range(len(partitions))]
    tasks = [
        cluster.plan(_read_partition, partition, origin, within)
        for partition, origin in zip(partitions, origins, strict=True)
    ]
    started = _start(cluster, tasks)
    for partition in partitions:
        partition.release()
    return _collect(cluster, started, origins, runner), GraphInfo(**choice.describe(head.header))


def read_files(
    cluster: Cluster, files: list[File], options: Options, runner: Runner
) -> tuple[list[Batch], GraphInfo]:
    """Return the batches of some files."""
    _check_folders(files, options)
    largest = max(files, key=lambda file: file.system.size(file.path))
    try:
        (model_parts,) = cluster.fetch([cluster.plan(_split_model, largest, options)])
    except ValueError as error:
        if not largest.keys or options.source is not None:
            raise
        # The columns may be unclear because one end of the edges is in the folder's name.
        hint = _in_folder(largest, largest.keys[0], "if it holds nodes,")
        raise ValueError(f"{hint}. Otherwise: {error}") from None
    model = model_parts[0]
    if not model.layout.choice.ends_are_named:
        _check_no_folders(files)
    others = [cluster.plan(_split_like, file, options, model) for file in files if file != largest]
    split = iter(cluster.fetch(others))
    parts_by_file = [model_parts if file == largest else next(split) for file in files]

    def start(parts: list[Part]) -> list[tuple[TaskRef, TaskRef]]:
        return _start(cluster, [cluster.plan(read_batch, part, options) for part in parts])

    started = iter(start([part for parts in parts_by_file for part in parts]))
    batches = []
    for parts in parts_by_file:
        origins = [part.file.path for part in parts]
        own = _collect(cluster, [next(started) for _ in parts], origins, runner)
        if len(own) < len(parts):  # a cut fell inside quotes
            own = _collect(cluster, start([parts[0]._replace(extent=None)]), origins[:1], runner)
        batches += own

    is_parquet = isinstance(model.layout, ParquetLayout)
    if not is_parquet and any(batch.has_strings for batch in batches):
        batches = [each._replace(needs_string_names=not each.has_strings) for each in batches]
    title = FORMATS["parquet" if is_parquet else "edgelist"].title
    facts = model.layout.describe(options.weight) if model.layout.column_names else {}
    return batches, GraphInfo(title, **facts)


def _first_rows(cluster: Cluster, table: Any) -> Any:
    """Fetch enough of a table's first rows to choose its columns by."""
    import pandas as pd

    heads, n_rows = [], 0
    for partition in table.to_delayed():
        (future,) = cluster.own(cluster.client.compute([partition]))
        heads += cluster.fetch([cluster.plan(_head, future, MAX_SAMPLE - n_rows)])
        future.release()
        n_rows += len(heads[-1])
        if n_rows >= MAX_SAMPLE:
            break
    return pd.concat([each for each in heads if len(each)] or heads)


def _check_folders(files: list[File], options: Options) -> None:
    """Refuse ``key=value`` folders that hold a column of the edges, which their files then lack."""
    asked = {plain(name) for name in options.selection if name is not None}
    for file in files:
        for key in file.keys:
            if plain(key) in asked or has_usual_name(key, options.selection):
                raise ValueError(_in_folder(file, key, "to use it,"))


def _check_no_folders(files: list[File]) -> None:
    """Refuse to choose columns by position where one of them is in the name of a folder."""
    for file in files:
        if file.keys:
            remedy = "give source= and target= if it is no end of the edges, or else"
            raise ValueError(_in_folder(file, file.keys[0], remedy))


def _in_folder(file: File, key: str, remedy: str) -> str:
    return (
        f"{file.path}: the column {key!r} is in the name of a folder; {remedy} load the files "
        "with dask.dataframe.read_parquet, and pass the table"
    )


def _start(cluster: Cluster, tasks: list[TaskRef]) -> list[tuple[TaskRef, TaskRef]]:
    """Start tasks that read, and return the records and the description of each."""
    futures = cluster.start([x for task in tasks for x in (task, cluster.plan(_describe, task))])
    return list(zip(futures[::2], futures[1::2], strict=True))


def _collect(
    cluster: Cluster, started: list[tuple[TaskRef, TaskRef]], origins: list[str], runner: Runner
) -> list[Batch]:
    """Wait for the batches in order, so that the first fault is the one reported.

    Stop before one that was cut inside quotes, since the later ones then mean nothing.
    """
    batches = []
    for done, ((records, description), origin) in enumerate(zip(started, origins, strict=True)):
        runner.report("reading", done, len(origins))
        (facts,) = cluster.gather([description])
        if facts is None:
            break
        batches.append(Batch(records, origin, *facts))
    return batches


# What follows runs on the workers.


def _split_model(file: File, options: Options) -> list[Part]:
    return split_file(file, options, chooses_columns=True)


def _split_like(file: File, options: Options, model: Part) -> list[Part]:
    """Split a file that has its own header and separator, but the columns of the model."""
    choice, names = model.layout.choice, model.layout.column_names
    has_names = _has_names(model.layout)
    if isinstance(model.layout, EdgeListLayout) and not has_names:
        weight = None if model.layout.attributes is None else options.weight
        options = options._replace(source=1, target=2, weight=weight)  # only the syntax is wanted
    elif not choice.ends_are_named:
        options = options._replace(source=names[choice.source], target=names[choice.target])
    try:
        parts = split_file(file, options, chooses_columns=False)
    except ValueError:
        if has_names or options.layout.header is False:
            raise
        # A first row that could be either is data, as the model's is.
        options = options._replace(layout=options.layout._replace(header=False))
        parts = split_file(file, options, chooses_columns=False)

    own = parts[0].layout
    if not own.column_names:
        return []
    both = f"{model.file.path} and {file.path}"
    if type(own) is not type(model.layout):
        raise ValueError(f"{both} have different formats")
    if _has_names(own) != has_names:
        raise ValueError(f"only one of {both} has a header; if neither does, pass header=False")
    if not (own.choice.ends_are_named if has_names else own.column_names == names):
        raise ValueError(f"{both} have different columns: {names} and {own.column_names}")
    if not has_names:
        own = own._replace(choice=choice)
    elif (own.choice.weight is None) != (choice.weight is None):
        raise ValueError(f"only one of {both} has weights; to ignore them, pass weight=None")
    return [part._replace(layout=own) for part in parts]


def _has_names(layout: FileLayout) -> bool:
    return isinstance(layout, ParquetLayout) or layout.header.names is not None


def _head(table: Any, n_rows: int) -> Any:
    return table.iloc[:n_rows]


def _read_partition(table: Any, origin: str, choice: Choice) -> Records:
    with naming_errors(origin):
        return FrameTable(table.columns, lambda: table).records(choice, Rules(), is_whole=False)


def _describe(records: Records | None) -> tuple[int, bool, bool, int] | None:
    if records is None:
        return None
    has_strings = len(records.names) > 0 and isinstance(records.names[0], str)
    return len(records.names), records.weights is not None, has_strings, _checksum(records)


def _checksum(records: Records) -> int:
    names, *arrays = records
    checksum = zlib.crc32(ascii(names.tolist()).encode() if names.dtype == object else names.data)
    for array in arrays:
        if array is not None:
            checksum = zlib.crc32(array.data, checksum)
    return checksum


def _unchanged(records: Records | None, origin: str, checksum: int) -> Records:
    if records is None or _checksum(records) != checksum:
        raise RuntimeError(
            f"{origin} had to be read again after a worker was lost, but has changed"
        )
    return records


def _with_string_names(records: Records) -> Records:
    return records._replace(names=as_names(map(str, records.names.tolist())))
