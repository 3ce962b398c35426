"""What the writers of GraphML and GEXF share: typed attributes, spelled as XML."""

import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from cdcore.io._text.source import quote

NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
ESCAPES = str.maketrans({each: f"&#{ord(each)};" for each in '&<>"\t\n\r'})


class Column(NamedTuple):
    """An attribute of the nodes or the edges: its values by position, and that of any other."""

    title: str
    values: Mapping[int, Any]
    default: Any = None


class EdgeTable(NamedTuple):
    """The edges of a document, between the positions of nodes."""

    is_directed: bool
    sources: Sequence[int]
    targets: Sequence[int]
    weights: Sequence[float | None]
    columns: Sequence[Column] = ()

    @property
    def direction(self) -> str:
        """The word by which both formats declare the direction."""
        return "directed" if self.is_directed else "undirected"

    def rows(self) -> Iterable[tuple[int, tuple[int, int, float | None]]]:
        """List each edge's number, and its ends and weight."""
        return enumerate(zip(self.sources, self.targets, self.weights, strict=True))


class SpelledColumn(NamedTuple):
    """A column as escaped text, without its gaps. Both formats have the same names of types."""

    title: str
    type_name: str
    texts: Iterable[tuple[int, str]]
    default: str | None


def spell_column(column: Column, infinity: str) -> SpelledColumn:
    """Spell a column in a type that holds all its values. The formats differ on ``infinity``."""
    values = {position: each for position, each in column.values.items() if each is not None}
    defaults = [] if column.default is None else [column.default]
    items = [*values.values(), *defaults]
    if any(issubclass(kind, np.generic | np.ndarray | Decimal) for kind in set(map(type, items))):
        items = list(map(_as_python, items))
    type_name = _type_name(items)
    if type_name == "double":
        special = {"nan": "NaN", "inf": infinity, "-inf": f"-{infinity}"}
        texts = [special.get(text, text) for text in map(str, items)]
    else:
        texts = list(map(escape, items))
    default = texts.pop() if defaults else None
    return SpelledColumn(escape(column.title), type_name, zip(values, texts, strict=True), default)


def _as_python(value: Any) -> Any:
    """Return a number as int, float or bool. Times stay, since some would turn into ints."""
    if isinstance(value, Decimal):
        return float(value)
    if not isinstance(value, np.generic | np.ndarray) or value.ndim:
        return value
    if value.dtype.kind == "f":
        return float(value)  # item() leaves a long double as it is
    return value.item() if value.dtype.kind in "biu" else value


def _type_name(values: list[Any]) -> str:
    kinds = set(map(type, values))
    if kinds == {bool}:
        return "boolean"
    if kinds == {int} and min(values) >= -(2**63) and max(values) < 2**63:
        return "long"
    if float in kinds and kinds <= {int, float}:
        return "double"
    return "string"


def escape(value: object) -> str:
    """Spell a value so that it stays text, in an attribute or between tags."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if NOT_XML.search(text):
        raise ValueError(
            f"XML cannot hold the control character in {quote(text)}; write CSV or JSON"
        )
    return text.translate(ESCAPES)
