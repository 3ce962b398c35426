"""GML: nested lists of keys and values. NetworkX's parser refuses repeated edges; this does not."""

import html
import re
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from cdcore._core.graph_data import GraphData
from cdcore._inputs.attributes import NodeAttributes
from cdcore.io._options import MAX_DEPTH, Options
from cdcore.io._text.source import LINE_END, LineError, quote
from cdcore.io.formats._elements import Edges, Nodes, choose_weight_key, from_elements

TOKEN = re.compile(r'[^\s"\[\]#][^\s"\[\]]*|[\[\]]|"[^"]*"?|#[^\r\n]*')
ENTITY = re.compile(r"&#?\w{1,30};")
# These programs write a multigraph's parallel edges without declaring "multigraph 1".
MULTIGRAPH_CREATORS = ("igraph", "Gephi")
FLAGS = {"1": True, "0": False, "true": True, "false": False}

type Record = dict[str, str]


class _Document:
    """The scalar entries of a file's graph, of its nodes and of its edges, as they are spelled."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.top_level: Record = {}
        self.graph: Record | None = None
        self.records: dict[str, list[Record]] = {"node": [], "edge": []}
        self._token_indices: dict[str, list[int]] = {"node": [], "edge": []}
        self._parse()

    def line_of(self, kind: str, index: int) -> int:
        """Return the line on which a node or an edge starts."""
        return self._line_at(self._token_indices[kind][index])

    def column(self, kind: str, key: str) -> list[str]:
        """Return an entry that every node, or every edge, must have."""
        try:
            return [record[key] for record in self.records[kind]]
        except KeyError:
            index = next(i for i, record in enumerate(self.records[kind]) if key not in record)
            raise LineError(self.line_of(kind, index), f"this {kind} has no {key}") from None

    def _line_at(self, token_index: int) -> int:
        start = next(islice(TOKEN.finditer(self._text), token_index, None)).start()
        return len(LINE_END.findall(self._text, 0, start)) + 1

    def _parse(self) -> None:
        open_lists: list[tuple[Record, int]] = []
        record = self.top_level
        key, key_index = "", 0
        for token_index, token in enumerate(TOKEN.findall(self._text)):
            first = token[0]
            if first == "#":
                continue
            if not key and first == "]" and open_lists:
                record, _ = open_lists.pop()
            elif not key:
                if not (first.isalpha() or first == "_"):
                    raise LineError(
                        self._line_at(token_index), f"expected a key, found {quote(token)}"
                    )
                key, key_index = token, token_index
            elif first == "[":
                open_lists.append((record, key_index))
                record = self._open(key.lower(), key_index, record, len(open_lists))
                key = ""
            elif first == "]" or (first == '"' and (token == '"' or token[-1] != '"')):
                break
            else:
                if key in record and key in ("id", "source", "target"):
                    raise LineError(self._line_at(token_index), f"{key} is given twice in one list")
                record[key] = token
                key = ""
        if key:
            raise LineError(self._line_at(key_index), f"{quote(key)} has no complete value")
        if open_lists:
            raise LineError(self._line_at(open_lists[-1][1]), "this list is never closed")

    def _open(self, key: str, token_index: int, parent: Record, depth: int) -> Record:
        record: Record = {}
        if parent is self.graph and key in self.records:
            self.records[key].append(record)
            self._token_indices[key].append(token_index)
        elif depth == 1 and key == "graph":
            if self.graph is not None:
                raise LineError(self._line_at(token_index), "the file holds more than one graph")
            self.graph = record
        elif depth > MAX_DEPTH:
            raise LineError(
                self._line_at(token_index), f"lists are nested more than {MAX_DEPTH} deep"
            )
        elif key in self.records and depth <= 3:
            raise LineError(
                self._line_at(token_index), f"this {key} is not directly inside the graph"
            )
        return record


def parse_gml(text: str, options: Options) -> GraphData:
    """Return the graph in the text of a GML file.

    Nodes keep their order. They are named by ``label`` if each has its own, and else by ``id``.
    """
    document = _Document(text)
    if document.graph is None:
        raise ValueError("there is no 'graph [ ... ]' in it")
    nodes = _nodes(document)
    edges = _edges(document, document.graph, options.weight)
    return from_elements(nodes, edges, document.line_of, options)


def _nodes(document: _Document) -> Nodes:
    records = document.records["node"]
    ids = [_unquote(token) for token in document.column("node", "id")]
    labels = [_unquote(node["label"]) for node in records if "label" in node]
    values = [{key: _value(token) for key, token in node.items()} for node in records]
    return Nodes(ids, labels, NodeAttributes.from_records(values))


def _edges(document: _Document, graph: Record, asked: str | None) -> Edges:
    records = document.records["edge"]
    sources = [_unquote(token) for token in document.column("edge", "source")]
    targets = [_unquote(token) for token in document.column("edge", "target")]
    keys = [x for x in dict.fromkeys(chain.from_iterable(records)) if x not in ("source", "target")]

    def is_text(key: str) -> bool:
        return any(edge[key][0] == '"' for edge in records if key in edge)

    weight_key = choose_weight_key(keys, asked, is_text)
    weights = []
    if weight_key is not None:  # an empty string keeps its quotes, so that it is refused
        tokens = [edge.get(weight_key) for edge in records]
        weights = [None if token is None else _unquote(token) or token for token in tokens]
    creator = _unquote(document.top_level.get("Creator") or graph.get("Creator", '""'))
    multigraph = _flag(graph, "multigraph") or creator.startswith(MULTIGRAPH_CREATORS)
    directed = _flag(graph, "directed")
    directions = [directed] * len(records)
    if creator.startswith("Gephi") and "directed" in keys:  # as it writes a mixed graph
        keys.remove("directed")
        directions = [_flag(edge, "directed", default=directed) for edge in records]
    return Edges(sources, targets, keys, weight_key, weights, directed, directions, multigraph)


def _flag(record: Record, name: str, default: bool | None = None) -> bool | None:
    """Read an entry that is 0 or 1, and whose key may be in any letter case."""
    for key, token in record.items():
        if key.lower() == name:
            word = _unquote(token).lower()
            if word not in FLAGS:
                raise ValueError(f"{key} must be 0 or 1, not {quote(token)}")
            return FLAGS[word]
    return default


def _unquote(token: str) -> str:
    if token[0] != '"':
        return token
    # Only complete entities: html.unescape alone would also change names like "R&notes".
    return ENTITY.sub(lambda entity: html.unescape(entity.group()), token[1:-1])


def _value(token: str) -> Any:
    if token[0] != '"':
        for convert in int, float:
            with suppress(ValueError):
                return convert(token)
    return _unquote(token)
