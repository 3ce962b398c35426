"""An iterable of edges as input: ``(u, v)``, ``(u, v, weight)`` or ``(u, v, attributes)``."""

from functools import partial
from itertools import chain
from typing import Any

from cdcore._core.graph_data import GraphData
from cdcore._inputs.checks import check_weight_name
from cdcore._inputs.edges import number_records
from cdcore._inputs.names import as_names
from cdcore._inputs.rules import Rules
from cdcore._inputs.tables.choice import ColumnKey, Selection, choose_columns
from cdcore._inputs.tables.column import Column
from cdcore._inputs.tables.records import check_node_names
from cdcore._kernels.networkx_edges import fill_missing_weights
from cdcore._kernels.transpose import take_column, take_objects, take_weights
from cdcore._utils.types import Integers, Names

SHAPES = "an edge must be (u, v) or (u, v, weight)"


def from_tuples(rows: list[Any], selection: Selection, rules: Rules) -> GraphData:
    """Build a graph from rows. The fields of named tuples are a header, as in any table."""
    for kind in set(map(type, rows)):
        if not (issubclass(kind, tuple | list) or hasattr(kind, "__array__")):
            example = next(row for row in rows if type(row) is kind)
            raise TypeError(f"{SHAPES}, not {example!r}")
    if not rows:
        return _build(rows, 0, 1, None, rules)
    lengths, fields = set(map(len, rows)), _field_names(rows[0])
    if (selection.source, selection.target) != (None, None):
        if len(lengths) > 1:
            raise ValueError(f"to choose columns, rows must be equally long, not {sorted(lengths)}")
        return _from_columns(rows, fields, selection, rules)
    if fields and len(lengths) == 1 and not isinstance(rows[0][-1], dict):
        return _from_columns(rows, fields, selection, rules)
    if not lengths <= {2, 3}:
        example = next(row for row in rows if len(row) not in (2, 3))
        message = f"{SHAPES}, not {example!r}"
        if len(example) > 3:
            message += "; pick items with source= and target=, counting from 1"
        raise ValueError(message)

    _check_no_header(rows)
    if 3 not in lengths:
        check_weight_name(selection.weight)
        return _build(rows, 0, 1, None, rules)
    if lengths == {3}:
        return _from_triples(rows, take_weights(rows, 2), selection.weight, rules)
    thirds: list[Any] = [row[2] if len(row) == 3 else {} for row in rows]
    return _from_attributes(rows, thirds, selection.weight, rules)


def _field_names(row: Any) -> tuple[str, ...] | None:
    """Return a named tuple's fields, unless they are pandas' stand-ins ``_0``, ``_1`` and so on."""
    fields: tuple[str, ...] = getattr(row, "_fields", ())
    return None if all(name.startswith("_") for name in fields) else fields


def _check_no_header(rows: list[Any]) -> None:
    """Refuse the header that `csv.reader` gives as a first row."""
    ends = rows[0][0], rows[0][1]
    if str(ends[0]).lower() != "source" or str(ends[1]).lower() != "target" or len(rows) == 1:
        return
    if not any(row[0] in ends or row[1] in ends for row in rows[1:]):
        raise ValueError(
            f"the first row, {rows[0]!r}, looks like a header: leave it out or, if it is an edge, "
            "pass source=1, target=2"
        )


def _from_triples(
    rows: list[Any], thirds: Any, weight: ColumnKey | None, rules: Rules
) -> GraphData:
    if isinstance(thirds, list) and any(issubclass(kind, dict) for kind in set(map(type, thirds))):
        return _from_attributes(rows, thirds, weight, rules)
    if weight not in (None, "weight"):  # any name can only mean the third item
        weight = 3
    columns = _columns(rows, None)
    if columns[2].has_numbers or isinstance(thirds[0], str):  # and so could be a node
        choose_columns(columns, Selection(weight=weight), are_tuples=True)
    if weight is None or (weight == "weight" and columns[2].is_time):
        return _build(rows, 0, 1, None, rules).with_info(ignored=("column 3",))
    return _build(rows, 0, 1, thirds, rules)


def _from_columns(
    rows: list[Any], fields: tuple[str, ...] | None, selection: Selection, rules: Rules
) -> GraphData:
    choice = choose_columns(_columns(rows, fields), selection, are_tuples=fields is None)
    weights = None if choice.weight is None else take_weights(rows, choice.weight)
    header = fields or [f"column {index + 1}" for index in range(len(rows[0]))]
    graph_data = _build(rows, choice.source, choice.target, weights, rules)
    return graph_data.with_info(**choice.describe(header))


def _columns(rows: list[Any], fields: tuple[str, ...] | None) -> list[Column]:
    def take(index: int, chosen: Integers) -> list[Any]:
        return [rows[row][index] for row in chosen.tolist()]

    names = fields or [None] * len(rows[0])
    return [Column(name, rows.__len__, partial(take, index)) for index, name in enumerate(names)]


def _from_attributes(
    rows: list[Any], thirds: list[Any], weight: ColumnKey | None, rules: Rules
) -> GraphData:
    """Take the weights from a mix of numbers and dicts. An edge without one weighs 1."""
    dicts = [each for each in thirds if isinstance(each, dict)]
    keys = dict.fromkeys(chain.from_iterable(dicts))
    weights = None
    if weight is not None and (weight in keys or len(dicts) < len(thirds)):
        weights = [each.get(weight) if isinstance(each, dict) else each for each in thirds]
    else:
        check_weight_name(weight)
    return _build(rows, 0, 1, weights, rules).with_info(
        weight=str(weight) if weight in keys else None,
        ignored=tuple(str(key) for key in keys if key != weight),
    )


def _take_names(rows: list[Any], index: int) -> Names:
    if rows and isinstance(rows[0][index], str):
        return take_objects(rows, index)
    return as_names(take_column(rows, index))


def _build(rows: list[Any], source: int, target: int, weights: Any, rules: Rules) -> GraphData:
    if isinstance(weights, list):
        fill_missing_weights(weights)  # as in `network.edges(data="weight")`
    sources, targets = _take_names(rows, source), _take_names(rows, target)
    records = number_records(sources, targets, weights, rules)
    check_node_names(records.names, sources, targets)
    return records.build(rules)
