"""Reading XML. NetworkX's readers refuse some of Gephi's files, and expand entities."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar
from xml.parsers import expat

from cdcore._core.graph_data import GraphData
from cdcore._inputs.attributes import NodeAttributes
from cdcore.io._options import MAX_DEPTH, Options
from cdcore.io._text.source import LineError, decode, quote
from cdcore.io.formats._elements import Edges, Nodes, from_elements

Attributes = dict[str, str]

DECLARATION = re.compile(rb"""[\x80-\xff]{0,3}<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)""")
DECLARATION_BYTES = 1000
EXPAT_ENCODINGS = (b"utf-8", b"utf-16")  # which Expat reads as they are, in either byte order
BOOLEANS = {"true": True, "false": False, "1": True, "0": False}
IS_DIRECTED = {"directed": True, "undirected": False, "mutual": False, "mixed": None}
INTEGER_TYPES = ("int", "integer", "long", "short", "byte", "biginteger")
FLOAT_TYPES = ("float", "double", "bigdecimal")


class Reader:
    """Collects the nodes and edges of a document.

    A format has a method ``on_TAG`` for each tag that it reads. That gets the element's attributes,
    and returns the index of the node or edge that it added, if any.
    """

    ROOT: ClassVar[str]

    def __init__(self, options: Options) -> None:
        self.options = options
        self.ids: list[str] = []
        self.nodes: list[dict[str, Any]] = []
        self.node_defaults: dict[str, Any] = {}
        self.sources: list[str] = []
        self.targets: list[str] = []
        # For each attribute of the edges, its texts by edge. Only possible weights are filled in.
        self.edge_values: dict[str, dict[int, str]] = {}
        self.edge_defaults: dict[str, str] = {}
        self.open_elements: list[tuple[str, int | None]] = [("", None)]  # each tag and its index
        self.parser = expat.ParserCreate()
        self._has_graph = False
        self._is_directed_by_default: bool | None = None
        self._nested_defaults: dict[int, bool | None] = {}  # of the graphs within nodes, by depth
        self._directions: list[bool | None] = []  # of each edge
        self._lines: dict[str, list[int]] = {"node": [], "edge": []}

    def read(self, data: bytes) -> GraphData:
        """Return the graph in a document."""
        self._parse(_document(data, self.options.encoding))
        if not self._has_graph:
            raise ValueError("there is no <graph> in it")
        labels = self.labels()
        nodes = Nodes(self.ids, labels, NodeAttributes.from_records(self.nodes, self.node_defaults))
        return from_elements(
            nodes, self._edges(), lambda kind, index: self._lines[kind][index], self.options
        )

    def _parse(self, document: bytes | str) -> None:
        handlers = {name[3:]: getattr(self, name) for name in dir(self) if name.startswith("on_")}
        stack, parser = self.open_elements, self.parser

        def start(tag: str, attributes: Attributes) -> None:
            handler = handlers.get(tag)
            stack.append((tag, handler(attributes) if handler else None))
            if len(stack) > MAX_DEPTH + 1:
                raise self.fault(f"elements are nested more than {MAX_DEPTH} deep")

        def start_root(tag: str, attributes: Attributes) -> None:
            prefix, colon, name = tag.rpartition(":")
            if name != self.ROOT:
                raise self.fault(f"expected <{self.ROOT}>, found {quote(tag)}")
            handlers.update({prefix + colon + key: each for key, each in handlers.items()})
            parser.StartElementHandler = start
            stack.append((name, None))

        def refuse_entity(*_: object) -> None:
            raise self.fault("it declares an entity, which could stand for any amount of text")

        parser.StartElementHandler = start_root
        parser.EndElementHandler = self.end
        parser.EntityDeclHandler = refuse_entity
        parser.buffer_text = True
        try:
            parser.Parse(document, True)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            if "token" in cause or "encoding" in cause:
                cause += "; if it is not UTF-8, name it with encoding="
            raise LineError(error.lineno, cause) from None
        except KeyError as error:
            raise self.fault(f"this element has no {error.args[0]}") from None
        except LookupError as error:
            raise ValueError(f"{error}; name it with encoding=") from None

    def _edges(self) -> Edges:
        columns = self.edge_columns()
        keys = list(columns | self.edge_defaults) if self.sources else []
        weight_key = self.weight_key(keys)
        weights = []
        if weight_key is not None:
            texts, default = columns.get(weight_key, {}), self.edge_defaults.get(weight_key)
            weights = [texts.get(index) or default for index in range(len(self.sources))]
        return Edges(
            self.sources,
            self.targets,
            keys,
            weight_key,
            weights,
            self._is_directed_by_default,
            self._directions,
            multigraph=True,
        )

    def labels(self) -> list[str]:
        """Return the texts that name the nodes if each has its own, or none to name them by id."""
        raise NotImplementedError

    def edge_columns(self) -> dict[str, dict[int, str]]:
        """Return `edge_values`, with any attributes that the format keeps elsewhere."""
        return self.edge_values

    def weight_key(self, keys: list[str]) -> str | None:
        """Return the attribute of the edges that holds their weights, if any."""
        raise NotImplementedError

    def fault(self, cause: str) -> LineError:
        """Return an error for the current line."""
        return LineError(self.parser.CurrentLineNumber, cause)

    def end(self, tag: str) -> None:
        """Close an element."""
        self.open_elements.pop()

    def direction(
        self, attributes: Attributes, name: str, meanings: Mapping[str, bool | None]
    ) -> bool | None:
        """Tell whether an attribute, in any letter case, declares direction. None if absent."""
        word = attributes.get(name, "").strip().lower()
        if word and word not in meanings:
            first, second, *_ = meanings
            raise self.fault(f"{name} must be {first!r} or {second!r}, not {quote(word)}")
        return meanings.get(word)

    def add_graph(self, directed: bool | None) -> None:
        """Begin a graph. One inside a node is part of the outer one, with a default of its own."""
        depth = len(self.open_elements)
        if not self._has_graph:
            self._has_graph, self._is_directed_by_default = True, directed
        elif depth == 2:
            raise self.fault("the file holds more than one graph")
        elif directed is None:
            self._nested_defaults[depth] = self._is_directed_by_default
        else:
            self._nested_defaults[depth] = directed

    def add_node(self, name: str, attributes: dict[str, Any]) -> int:
        """Add a node, and return its index."""
        self.ids.append(name)
        self.nodes.append(attributes)
        self._lines["node"].append(self.parser.CurrentLineNumber)
        return len(self.ids) - 1

    def add_edge(self, attributes: Attributes, directed: bool | None) -> int:
        """Add an edge, which may overrule the graph's direction, and return its index."""
        self.sources.append(attributes["source"])
        self.targets.append(attributes["target"])
        self._lines["edge"].append(self.parser.CurrentLineNumber)
        if directed is None:
            parent_depth = len(self.open_elements) - 1
            directed = self._nested_defaults.get(parent_depth, self._is_directed_by_default)
        self._directions.append(directed)
        return len(self.sources) - 1


def _document(data: bytes, encoding: str) -> bytes | str:
    """Decode a file as the caller says, or else as its XML declaration does."""
    if encoding != "utf-8":
        return decode(data, encoding)
    # Without its NULs, a declaration in UTF-16 or UTF-32 is ASCII too.
    declared = DECLARATION.match(data[:DECLARATION_BYTES].replace(b"\0", b""))
    if declared is None or declared[1].lower() in EXPAT_ENCODINGS:
        return data
    return decode(data, declared[1].decode())


def typed(text: str, kind: str | None) -> Any:
    """Return a value as the type that was declared for it, or as text if it is not of that type."""
    try:
        if kind in INTEGER_TYPES:
            return int(text)
        if kind in FLOAT_TYPES:
            return float(text)
    except ValueError:
        return text
    return BOOLEANS.get(text.strip().lower(), text) if kind == "boolean" else text
