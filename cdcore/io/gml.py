"""GML: nested lists of keys and values. NetworkX's parser refuses repeated edges; this does not."""

import html
import re
from contextlib import suppress
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

from cdcore._inputs.edges import fold
from cdcore._inputs.libraries import attribute_columns, from_parallel_edges
from cdcore._inputs.parts import Parts, Repeats, check_weight_name, check_weights, name_edge
from cdcore._types import Names, Positions, Reals
from cdcore.io._text import LINE_END, LineError, quote, to_names

MAX_DEPTH = 100

TOKEN = re.compile(r'[^\s"\[\]#][^\s"\[\]]*|[\[\]]|"[^"]*"?|#[^\r\n]*')
ENTITY = re.compile(r"&#?\w{1,30};")

Record: TypeAlias = dict[str, str]


class _Document:
    """The scalar entries of a file's graph, of its nodes and of its edges, as they are spelt."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.graph: Record | None = None
        self.records: dict[str, list[Record]] = {"node": [], "edge": []}
        self._places: dict[str, list[int]] = {"node": [], "edge": []}
        self._parse()

    def line_of(self, kind: str, index: int) -> int:
        """Return the line on which a node or an edge starts."""
        return self._line_at(self._places[kind][index])

    def column(self, kind: str, key: str) -> list[str]:
        """Return an entry that every node, or every edge, must have."""
        try:
            return [record[key] for record in self.records[kind]]
        except KeyError:
            index = next(i for i, record in enumerate(self.records[kind]) if key not in record)
            raise LineError(self.line_of(kind, index), f"this {kind} has no {key}") from None

    def _line_at(self, place: int) -> int:
        start = next(islice(TOKEN.finditer(self._text), place, None)).start()
        return len(LINE_END.findall(self._text, 0, start)) + 1

    def _parse(self) -> None:
        open_lists: list[tuple[Record, int]] = []
        record: Record = {}
        key, key_place = "", 0
        for place, token in enumerate(TOKEN.findall(self._text)):
            first = token[0]
            if first == "#":
                continue
            if not key and first == "]" and open_lists:
                record, _ = open_lists.pop()
            elif not key:
                if not (first.isalpha() or first == "_"):
                    raise LineError(self._line_at(place), f"expected a key, found {quote(token)}")
                key, key_place = token, place
            elif first == "[":
                open_lists.append((record, key_place))
                record = self._open(key.lower(), key_place, record, len(open_lists))
                key = ""
            elif first == "]" or (first == '"' and (token == '"' or token[-1] != '"')):
                break
            else:
                if key in record and key in ("id", "source", "target"):
                    raise LineError(self._line_at(place), f"{key} is given twice in one list")
                record[key] = token
                key = ""
        if key:
            raise LineError(self._line_at(key_place), f"{quote(key)} has no complete value")
        if open_lists:
            raise LineError(self._line_at(open_lists[-1][1]), "this list is never closed")

    def _open(self, key: str, place: int, parent: Record, depth: int) -> Record:
        record: Record = {}
        if parent is self.graph and key in self.records:
            self.records[key].append(record)
            self._places[key].append(place)
        elif depth == 1 and key == "graph":
            if self.graph is not None:
                raise LineError(self._line_at(place), "the file holds more than one graph")
            self.graph = record
        elif depth > MAX_DEPTH:
            raise LineError(self._line_at(place), f"lists are nested more than {MAX_DEPTH} deep")
        elif key in self.records and depth <= 3:
            raise LineError(self._line_at(place), f"this {key} is not directly inside the graph")
        return record


def parse_gml(text: str, weight: str | None, repeats: Repeats) -> Parts:
    """Return the graph in the text of a GML file.

    Nodes keep their order. They are named by ``label`` if each has its own, and else by ``id``.
    """
    document = _Document(text)
    if document.graph is None:
        raise ValueError("there is no 'graph [ ... ]' in it")
    ids = [_unquote(token) for token in document.column("node", "id")]
    positions: dict[str, int] = {}
    for index, name in enumerate(ids):
        if positions.setdefault(name, index) != index:
            raise LineError(document.line_of("node", index), f"id {quote(name)} is used twice")
    source, target = (_ends(document, key, positions) for key in ("source", "target"))

    nodes = document.records["node"]
    labels = [_unquote(node["label"]) for node in nodes if "label" in node]
    names = to_names(labels if len(set(labels) - {""}) == len(ids) else ids)
    attributes = attribute_columns([{k: _value(v) for k, v in node.items()} for node in nodes])

    weights = _weights(document, weight, names, source, target)
    directed = document.graph.get("directed") == "1"
    if document.graph.get("multigraph") == "1":
        parts = from_parallel_edges(names, source, target, weights, directed, repeats)
    else:
        parts = fold(len(names), source, target, weights, repeats, names)
    return parts._replace(attributes=attributes, folded=directed)


def _ends(document: _Document, key: str, positions: dict[str, int]) -> Positions:
    tokens = document.column("edge", key)
    ends = np.array([positions.get(_unquote(token), -1) for token in tokens], np.int32)
    if ends.min(initial=0) < 0:
        index = int(ends.argmin())
        raise LineError(
            document.line_of("edge", index), f"no node has the id {quote(tokens[index])}"
        )
    return ends


def _weights(
    document: _Document, weight: str | None, names: Names, source: Positions, target: Positions
) -> Reals | None:
    """Return each edge's weight, which by default is its ``weight``, its ``value``, or 1."""
    if weight is None:
        return None
    fallback = "value" if weight == "weight" else weight
    tokens = [edge.get(weight) or edge.get(fallback) for edge in document.records["edge"]]
    if not any(tokens):
        if tokens:
            check_weight_name(weight)
        return None
    return check_weights(
        [_unquote(token) if token else 1 for token in tokens],
        lambda i: f"line {document.line_of('edge', i)}: {name_edge(names, source[i], target[i])}",
    )


def _unquote(token: str) -> str:
    if token[0] != '"':
        return token
    # Only complete entities: html.unescape alone would also change names like "R&notes".
    return ENTITY.sub(lambda entity: html.unescape(entity.group()), token[1:-1])


def _value(token: str) -> Any:
    for convert in int, float:
        if token[0] != '"':
            with suppress(ValueError):
                return convert(token)
    return _unquote(token)
