"""pandas and Polars tables as input. Neither library is imported."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._inputs.checks import check_weight_name
from cdcore._inputs.edges import Records
from cdcore._inputs.matrices import from_dense
from cdcore._inputs.names import MAX_CACHED_NAMES, as_names
from cdcore._inputs.rules import Rules
from cdcore._inputs.tables.choice import Choice, Selection, choose_columns, has_end_names
from cdcore._inputs.tables.column import MAX_SAMPLE, Column, Values
from cdcore._inputs.tables.cross import (
    from_cross_columns,
    from_cross_table,
    is_cross_table,
    may_be_cross_table,
    names_edge_columns,
)
from cdcore._inputs.tables.ends import may_be_in_index
from cdcore._inputs.tables.evidence import is_numbered
from cdcore._inputs.tables.records import number_rows
from cdcore._kernels.factorize import number_integers
from cdcore._utils.types import Integers, Names, Positions


def from_frame(frame: Any, selection: Selection, rules: Rules) -> GraphData:
    """Build a graph from a table of edges, or from a labeled adjacency matrix or cross table."""
    has_two_sides = may_be_cross_table(selection, rules)
    if hasattr(type(frame), "index"):
        if has_two_sides and _is_labeled_cross_table(frame):
            rows, names = (as_names(each.tolist()) for each in (frame.index, frame.columns))
            cells = frame.to_numpy(np.float64, na_value=0)
            return from_cross_table(cells, rows, names, selection.weight, rules)
        if selection.source is None and _is_labeled_matrix(frame):
            return _from_labeled_matrix(frame, selection, rules)
        frame = with_index_as_columns(frame, selection, partial(frame.head, MAX_SAMPLE))
    table = FrameTable(frame.columns, lambda: frame)
    columns = table.columns()
    if has_two_sides and is_cross_table(columns):
        return from_cross_columns(columns, table.arrays(), selection.weight, rules)
    choice = choose_columns(columns, selection)
    return table.records(choice, rules).build(rules).with_info(**choice.describe(table.header))


class FrameTable:
    """The columns of a frame, which is loaded only if their values are asked for."""

    def __init__(self, labels: Iterable[Any], load: Callable[[], Any]) -> None:
        self._labels, self._load = list(labels), load
        self._series: dict[int, Any] = {}  # pandas takes 10 microseconds to make each
        self.header = list(map(str, self._labels))

    def columns(self) -> list[Column]:
        """Return the columns, as evidence of what they hold."""
        return [
            Column(name, self._count_rows, partial(self._take, index))
            for index, name in enumerate(self.header)
        ]

    def records(self, choice: Choice, rules: Rules, *, is_whole: bool = True) -> Records:
        """Return the edges in the chosen columns of a table, or of a part of one."""
        source = _node_names(self._column(choice.source))
        target = _node_names(self._column(choice.target))
        weights = None if choice.weight is None else _to_numpy(self._column(choice.weight))
        return number_rows(
            source,
            target,
            weights,
            header=self.header,
            choice=choice,
            rules=rules,
            is_whole=is_whole,
        )

    def arrays(self) -> list[Names]:
        """Return all the values in each column."""
        return [_to_numpy(self._column(index)) for index in range(len(self.header))]

    def _count_rows(self) -> int:
        return len(self._load())

    def _column(self, index: int) -> Any:
        if index not in self._series:
            frame = self._load()
            series = frame[self._labels[index]]  # by name is several times quicker
            is_repeated = len(series.shape) > 1
            self._series[index] = frame.iloc[:, index] if is_repeated else series
        return self._series[index]

    def _take(self, index: int, rows: Integers) -> Values:
        series = self._column(index)
        if isinstance(series.dtype, np.dtype) and series.dtype.kind in "biufO":
            array = _to_numpy(series)[rows]
            return array if array.dtype.kind in "iu" else list(array.tolist())
        is_head = len(rows) > 0 and rows[-1] == len(rows) - 1  # a slice is quicker
        chosen = getattr(series, "array", series)[slice(len(rows)) if is_head else rows]
        if _has_integers(series) and (array := _to_numpy(chosen)).dtype.kind in "iu":
            return array
        return list(chosen.to_list() if hasattr(chosen, "to_list") else chosen.tolist())


def _has_integers(series: Any) -> bool:
    return "int" in str(series.dtype).lower()


def _to_numpy(series: Any) -> Names:
    is_too_wide = type(series.dtype).__name__.endswith("Int128")  # Polars' widest; NumPy lacks it
    values: Names = as_names(series.to_list()) if is_too_wide else series.to_numpy()
    return values


def _node_names(series: Any) -> Names:
    if len(series) > MAX_CACHED_NAMES and (factors := _factorize_text(series)):
        # The rows of a node then share one Python object, which is made and hashed only once.
        distinct, codes = factors
        return as_names(_to_numpy(distinct)).take(codes)
    values = as_names(_to_numpy(series))
    if values.dtype.kind == "f" and _has_integers(series):
        # Integers with gaps, which floats would round beyond 2**53.
        return np.array(series.to_list(), object)
    return values


def _factorize_text(series: Any) -> tuple[Any, Positions] | None:
    """Return the distinct values and each row's index among them, unless objects hold the text."""
    kind = str(series.dtype)
    if kind == "category" or ("str" in kind and getattr(series.dtype, "storage", "") == "pyarrow"):
        codes, distinct = series.factorize(use_na_sentinel=False)
        return distinct, codes
    if kind.startswith(("String", "Categorical", "Enum")):  # Polars, which has no `factorize`
        firsts, codes = number_integers(series.hash().to_numpy().view(np.int64))
        distinct = series.gather(firsts)
        if distinct.gather(codes).equals(series):  # or else two names have one hash
            return distinct, codes
    return None


def with_index_as_columns(frame: Any, selection: Selection, first_rows: Callable[[], Any]) -> Any:
    """Turn the index of a pandas or Dask frame into columns, where it may hold nodes."""
    # Dask keeps an empty frame of the same types. pandas would look for a column of this name.
    meta = frame._meta if hasattr(type(frame), "_meta") else frame  # noqa: SLF001
    # The type of a MultiIndex is that of objects.
    if meta.index.name is None and meta.index.dtype.kind != "O" and meta.columns.name is None:
        return frame
    levels = [str(name) for name in meta.index.names if name is not None]
    if selection.source is not None:
        ends = {str(selection.source), str(selection.target)}
        is_needed = bool(ends.intersection(levels).difference(map(str, meta.columns)))
    elif has_end_names(meta.columns):
        is_needed = False
    elif (levels and has_end_names([*levels, *meta.columns])) or _is_aggregated(meta):
        is_needed = True
    else:
        is_needed = bool(levels) and _index_resembles_nodes(first_rows())
    return frame.reset_index() if is_needed else frame


def _is_aggregated(frame: Any) -> bool:
    """Recognize the result of `groupby` or `crosstab`: labels in the index, and only numbers."""
    has_labels = frame.index.dtype.kind == "O" or frame.columns.name is not None
    is_wide = frame.index.nlevels + len(frame.columns) > 2
    return has_labels and is_wide and all(each.kind in "biuf" for each in frame.dtypes)


def _index_resembles_nodes(frame: Any) -> bool:
    if len(frame.columns) < 2 or not {*frame.index.names}.isdisjoint(frame.columns):
        return False
    table, n_levels = frame.reset_index(), frame.index.nlevels
    columns = FrameTable(table.columns, lambda: table).columns()
    return may_be_in_index(columns[:n_levels], columns[n_levels:])


def _is_labeled_cross_table(frame: Any) -> bool:
    """Recognize the result of `crosstab` or `pivot`, or numbers in rows that words label."""
    if not all(each.kind in "biuf" for each in frame.dtypes) or not frame.index.is_unique:
        return False
    if frame.columns.name is not None:
        return True
    if _is_labeled_matrix(frame):
        return len(frame.columns) > 3 or not is_numbered(frame.columns)
    has_words = frame.index.dtype.kind == "O" and frame.index.names == [None]
    return has_words and len(frame.columns) > 2 and not names_edge_columns(frame.columns)


def _is_labeled_matrix(frame: Any) -> bool:
    """Compare the labels as text, since `read_csv` parses those of the rows only."""
    n_rows, n_columns = frame.shape
    if n_rows != n_columns or set(map(str, frame.index)) != set(map(str, frame.columns)):
        return False
    return not is_numbered(frame.columns) or all(x.kind in "biuf" for x in frame.dtypes)


def _from_labeled_matrix(frame: Any, selection: Selection, rules: Rules) -> GraphData:
    labels = list(frame.columns)
    if len(labels) in (2, 3) and is_numbered(labels) and frame.index.dtype.kind in "iu":
        choice = choose_columns(FrameTable(labels, lambda: frame).columns(), selection)
        raise ValueError(
            "this table could be a matrix or a list of edges: pass table.to_numpy() for a matrix, "
            f"or source={labels[choice.source]!r}, target={labels[choice.target]!r} for edges"
        )
    rows = {str(label): row for row, label in enumerate(frame.index)}
    if len(rows) < len(labels):
        raise ValueError("two nodes of this matrix have the same name")
    check_weight_name(selection.weight)
    order = [rows[str(label)] for label in labels]
    is_parsed = frame.index.dtype.kind in "iu"
    names = as_names(frame.index[order].tolist() if is_parsed else labels)
    return from_dense(frame.to_numpy()[order], selection.weight is not None, rules, names)
