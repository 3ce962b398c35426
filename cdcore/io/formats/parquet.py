"""Tables in Parquet."""

from functools import partial
from typing import IO, Any

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._inputs.edges import Records
from cdcore._inputs.names import MAX_CACHED_NAMES, MissingNameError, as_names
from cdcore._inputs.rules import Rules
from cdcore._inputs.tables.choice import Choice, Selection, choose_columns
from cdcore._inputs.tables.column import Column, Values
from cdcore._inputs.tables.cross import from_cross_columns, is_cross_table, may_be_cross_table
from cdcore._inputs.tables.records import number_rows
from cdcore._utils.extras import import_extra
from cdcore._utils.types import Integers, Names
from cdcore.io._options import Options
from cdcore.io._text.source import as_faults

UNNAMED_INDEX = "__index_level_"  # as pandas stores one


def parse_parquet(data: bytes, options: Options) -> GraphData:
    """Return the graph in a Parquet file. Only the columns that matter are read."""
    table = ParquetTable(data)
    if may_be_cross_table(options.selection, options.rules):
        columns = table.evidence()
        if is_cross_table(columns):
            arrays = table.arrays(list(range(len(columns))))
            return from_cross_columns(columns, arrays, options.weight, options.rules)
    choice = table.choose(options.selection)
    return (
        table.edges(choice, options.rules)
        .build(options.rules)
        .with_info(**choice.describe(table.header))
    )


class ParquetTable:
    """A file's columns in some ``groups`` of rows, or in all. ``sizes`` counts each group's."""

    def __init__(self, content: bytes | IO[bytes], groups: range | None = None) -> None:
        self._arrow = arrow = import_extra("pyarrow", "Parquet")
        parquet = import_extra("pyarrow.parquet", "Parquet")
        with as_faults("Parquet"):
            source = arrow.BufferReader(content) if isinstance(content, bytes) else content
            self._file = file = parquet.ParquetFile(source)
            # pandas stores its index after the other columns.
            index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
            fields = sorted(file.schema_arrow, key=lambda each: each.name not in index)
            self._fields = [each for each in fields if not each.name.startswith(UNNAMED_INDEX)]
            if all(arrow.types.is_primitive(each.type) for each in self._fields):
                # Words beside nothing but numbers may label the rows of a matrix.
                self._fields[:0] = [
                    each
                    for each in fields
                    if each.name.startswith(UNNAMED_INDEX)
                    and not arrow.types.is_primitive(each.type)
                ]
            self.sizes = [file.metadata.row_group(i).num_rows for i in range(file.num_row_groups)]
        self._groups = range(len(self.sizes)) if groups is None else groups
        self._loaded: dict[int, Any] = {}
        self.header = [each.name for each in self._fields]

    def choose(self, selection: Selection) -> Choice:
        """Choose the columns of the edges."""
        return choose_columns(self.evidence(), selection)

    def evidence(self) -> list[Column]:
        """Return the columns, as evidence of what they hold."""
        n_rows = sum(self.sizes[group] for group in self._groups)
        return [
            Column(name, lambda: n_rows, partial(self._take, index))
            for index, name in enumerate(self.header)
        ]

    def edges(self, choice: Choice, rules: Rules) -> Records:
        """Return the edges in the chosen columns."""
        types = [self._fields[index].type for index in choice.used[:2]]
        is_integer, is_floating = self._arrow.types.is_integer, self._arrow.types.is_floating
        if (
            len({is_integer(each) or is_floating(each) for each in types}) > 1
            and not rules.bipartite
        ):
            raise ValueError(
                f"the two columns of nodes have different types: {types[0]} and {types[1]}"
            )
        source, target, *weights = self.arrays(choice.used)
        is_whole = len(self._groups) == len(self.sizes)
        try:
            return number_rows(
                source,
                target,
                *weights,
                header=self.header,
                choice=choice,
                rules=rules,
                is_whole=is_whole,
            )
        except ValueError as error:
            self._check_no_gaps(
                choice.used if isinstance(error, MissingNameError) else choice.used[2:]
            )
            raise

    def columns(self, chosen: list[int]) -> list[Names]:
        """Return columns of names or numbers that have no gaps."""
        self._check_no_gaps(chosen)
        return self.arrays(chosen)

    def arrays(self, chosen: list[int]) -> list[Names]:
        """Return columns of names or numbers."""
        for field in (self._fields[index] for index in chosen):
            if self._arrow.types.is_nested(field.type):
                raise ValueError(
                    f"the column {field.name!r} holds {field.type}, not names or numbers"
                )
        return [self._to_numpy(column) for column in self._load(chosen)]

    def _take(self, index: int, rows: Integers) -> Values:
        (column,) = self._load([index])
        values = as_names(self._to_numpy(column.take(rows)))
        return values if values.dtype.kind in "iu" else list(values.tolist())

    def _to_numpy(self, column: Any) -> Any:
        """Keep the values exact. With gaps, Arrow gives floats for integers, and stale entries."""
        types = self._arrow.types
        if column.null_count and (
            types.is_integer(column.type) or types.is_dictionary(column.type)
        ):
            return np.fromiter(column.to_pylist(), object, len(column))
        is_text = types.is_string(column.type) or types.is_large_string(column.type)
        is_long = len(column) > MAX_CACHED_NAMES and not column.null_count
        if is_long and (is_text or types.is_dictionary(column.type)):
            # The rows of a node then share one Python object, which is made and hashed only once.
            encoded = column.dictionary_encode().combine_chunks()
            return encoded.dictionary.to_numpy(zero_copy_only=False).take(encoded.indices)
        return column.to_numpy()

    def _load(self, chosen: list[int]) -> list[Any]:
        if absent := {self._fields[i].name: i for i in chosen if i not in self._loaded}:
            with as_faults("Parquet"):
                table = self._file.read_row_groups(self._groups, list(absent))
                self._loaded |= {index: table[name] for name, index in absent.items()}
        return [self._loaded[index] for index in chosen]

    def _check_no_gaps(self, chosen: list[int]) -> None:
        for index, column in zip(chosen, self._load(chosen), strict=True):
            if column.null_count:
                first = sum(self.sizes[: self._groups.start]) + 1
                row = first + column.is_null().to_numpy().argmax()
                raise ValueError(f"row {row} has no value in the column {self.header[index]!r}")
