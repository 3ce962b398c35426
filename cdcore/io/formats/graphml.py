"""GraphML."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from cdcore._core.graph_data import GraphData
from cdcore.io._options import Options
from cdcore.io.formats._elements import choose_weight_key
from cdcore.io.formats._xml import (
    BOOLEANS,
    FLOAT_TYPES,
    INTEGER_TYPES,
    IS_DIRECTED,
    Attributes,
    Reader,
    typed,
)
from cdcore.io.formats._xml_writing import Column, EdgeTable, escape, spell_column

COUNTER = re.compile(r"n?\d+")


def parse_graphml(data: bytes, options: Options) -> GraphData:
    """Return the graph in a GraphML file. Nodes are named by id, unless the ids only count them."""
    return _GraphML(options).read(data)


@dataclass
class _Key:
    """The declaration of an attribute. Several may share a name, each with a type of its own."""

    name: str
    type_name: str | None = None
    domains: tuple[str, ...] = ("node",)  # the kinds of element that it is for
    is_drawing: bool = False
    may_be_weight: bool = False


class _GraphML(Reader):
    ROOT = "graphml"

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._keys: list[_Key] = []
        self._key_by_id: dict[str, dict[str, _Key]] = {"node": {}, "edge": {}}
        # While an element's text is collected: its depth, and the method that will store it.
        self._text: list[str] = []
        self._text_depth = -1
        self._store: tuple[Callable[[_Key, int, str], None], _Key, int]

    def on_key(self, attributes: Attributes) -> int:
        name = attributes.get("attr.name") or attributes["id"]
        if attributes.get("yfiles.type") == "nodegraphics":  # in which the only text is the label
            name = "label"
        domain, asked = attributes.get("for", "all"), self.options.weight
        key = _Key(
            name,
            attributes.get("attr.type"),
            domains=("node", "edge") if domain == "all" else (domain,),
            is_drawing="yfiles.type" in attributes,
            may_be_weight=asked is not None and name.lower() in (asked.lower(), "value"),
        )
        # A key may be used on other elements than it is for, but an id means their own key first.
        for kind, keys in self._key_by_id.items():
            if attributes["id"] not in keys or kind not in keys[attributes["id"]].domains:
                keys[attributes["id"]] = key
        self._keys.append(key)
        return len(self._keys) - 1

    def on_default(self, attributes: Attributes) -> None:
        tag, index = self.open_elements[-1]
        if index is not None and tag.endswith("key"):
            self._collect_text(self._store_default, self._keys[index], index)

    def on_graph(self, attributes: Attributes) -> None:
        self.add_graph(self.direction(attributes, "edgedefault", IS_DIRECTED))

    def on_node(self, attributes: Attributes) -> int:
        return self.add_node(attributes["id"], {})

    def on_edge(self, attributes: Attributes) -> int:
        directed = None
        if "directed" in attributes:
            directed = self.direction(attributes, "directed", BOOLEANS)
        return self.add_edge(attributes, directed)

    def on_hyperedge(self, attributes: Attributes) -> None:
        raise self.fault("a hyperedge joins more than two nodes, which a graph cannot do")

    def on_data(self, attributes: Attributes) -> None:
        (tag, index), key_id = self.open_elements[-1], attributes["key"]
        if index is None:
            return
        if tag.endswith("edge"):
            key = self._key_by_id["edge"].get(key_id)
            if key is None:
                raise self.fault(f"the key {key_id!r} is not declared")
            if key.name not in self.edge_values and not key.is_drawing:
                self.edge_values[key.name] = {}
            if key.may_be_weight and not key.is_drawing:
                self._collect_text(self._store_edge_value, key, index)
        elif tag.endswith("node"):
            key = self._key_by_id["node"].get(key_id) or _Key(key_id)
            self._collect_text(self._store_node_value, key, index)

    def _collect_text(self, store: Callable[[_Key, int, str], None], key: _Key, index: int) -> None:
        self._text = []
        self._text_depth = len(self.open_elements)
        self._store = store, key, index
        self.parser.CharacterDataHandler = self._text.append

    def end(self, tag: str) -> None:
        self.open_elements.pop()
        if self._text_depth == len(self.open_elements):
            self._text_depth = -1
            self.parser.CharacterDataHandler = None
            store, key, index = self._store
            store(key, index, "".join(self._text))

    def _store_node_value(self, key: _Key, index: int, text: str) -> None:
        self.nodes[index][key.name] = typed(text, key.type_name)

    def _store_edge_value(self, key: _Key, index: int, text: str) -> None:
        self.edge_values[key.name][index] = text.strip()

    def _store_default(self, key: _Key, index: int, text: str) -> None:
        if "node" in key.domains:
            self.node_defaults[key.name] = typed(text, key.type_name)
        if "edge" in key.domains and text.strip():
            self.edge_defaults[key.name] = text.strip()

    def weight_key(self, keys: list[str]) -> str | None:
        return choose_weight_key(keys, self.options.weight, self._is_text)

    def _is_text(self, name: str) -> bool:
        """Go by an edge attribute's declared types or, if it has none, by its values."""
        types = {key.type_name for key in self._keys if key.name == name and "edge" in key.domains}
        if types - {None}:
            return not types <= {None, *INTEGER_TYPES, *FLOAT_TYPES}
        texts = [*self.edge_values.get(name, {}).values(), self.edge_defaults.get(name, "")]
        return all(isinstance(typed(text, "double"), str) for text in texts)

    def labels(self) -> list[str]:
        if not all(map(COUNTER.fullmatch, self.ids)):
            return []
        for key in "label", "name":
            values = [node.get(key, self.node_defaults.get(key, "")) for node in self.nodes]
            labels = list(map(_as_label, values))
            if len(set(labels) - {""}) == len(labels) and not self._clash_with_ids(labels, values):
                for node_id, label, node in zip(self.ids, labels, self.nodes, strict=True):
                    if node_id != label:
                        node.setdefault("id", node_id)
                return labels
        return []

    def _clash_with_ids(self, labels: list[str], values: list[Any]) -> bool:
        """Recognize labels that would give a node the name by which the file knows another.

        They are the ids in another order, or are declared as numbers, like a rank, and include one.
        """
        if labels == self.ids:
            return False
        if any(isinstance(value, str) for value in values):
            return set(labels) == set(self.ids)
        return not set(labels).isdisjoint(self.ids)


def _as_label(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():  # igraph declares all numbers as doubles
        return str(int(value))
    return str(value).strip()


def graphml_lines(names: list[str], columns: list[Column], edges: EdgeTable) -> Iterator[str]:
    """Yield a document, given the names and attributes of the nodes, and the edges."""
    ids = [escape(name) for name in names]
    node_data, edge_data = defaultdict[int, str](str), defaultdict[int, str](str)
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    yield '<key id="label" for="node" attr.name="label" attr.type="string"/>'
    yield from _declare(columns, "node", node_data)
    yield '<key id="weight" for="edge" attr.name="weight" attr.type="double"/>'
    yield from _declare(edges.columns, "edge", edge_data)
    yield f'<graph edgedefault="{edges.direction}">'
    for position, node_id in enumerate(ids):
        label = f'<data key="label">{node_id}</data>'
        yield f'<node id="{node_id}">{label}{node_data[position]}</node>'
    for index, (source, target, weight) in edges.rows():
        data = edge_data.get(index, "")
        if weight is not None:
            data = f'<data key="weight">{weight!r}</data>{data}'
        end = f">{data}</edge>" if data else "/>"
        yield f'<edge source="{ids[source]}" target="{ids[target]}"{end}'
    yield "</graph>\n</graphml>"


def _declare(columns: Sequence[Column], domain: str, data: dict[int, str]) -> Iterator[str]:
    """Yield the keys of some attributes, and add their values to each element's ``data``."""
    for index, column in enumerate(columns, 1):
        key = f"d{index}" if domain == "node" else f"e{index}"
        title, type_name, texts, default = spell_column(column, infinity="Infinity")
        end = "/>" if default is None else f"><default>{default}</default></key>"
        yield f'<key id="{key}" for="{domain}" attr.name="{title}" attr.type="{type_name}"{end}'
        for position, text in texts:
            data[position] += f'<data key="{key}">{text}</data>'
