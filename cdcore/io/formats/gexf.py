"""GEXF, Gephi's own format, in any version."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from cdcore._core.graph_data import GraphData
from cdcore.io._options import Options
from cdcore.io._text.source import LineError
from cdcore.io.formats._elements import choose_weight_key
from cdcore.io.formats._xml import IS_DIRECTED, Attributes, Reader, typed
from cdcore.io.formats._xml_writing import Column, EdgeTable, escape, spell_column

OTHER_EDGE_FIELDS = ("label", "kind", "start", "end")  # which GEXF defines besides the weight


def parse_gexf(data: bytes, options: Options) -> GraphData:
    """Return the graph in a GEXF file. Nodes are named by label if each has its own."""
    return _Gexf(options).read(data)


class _Gexf(Reader):
    ROOT = "gexf"

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._class = "node"  # of the attributes that are being declared
        self._declared: dict[tuple[str, str], tuple[str, str | None]] = {}  # titles and types
        self._default_text: list[str] = []
        self._asked = None if options.weight is None else options.weight.lower()
        self._labels: list[str | None] = []
        self._own_weights: dict[int, str] = {}  # those in an <edge> itself
        self._edge_fields: Attributes = {}  # every name that occurs in an <edge> itself
        self._line_of_change: dict[str, int] = {}  # where an edge has a second value of a title

    def on_graph(self, attributes: Attributes) -> None:
        self.add_graph(self.direction(attributes, "defaultedgetype", IS_DIRECTED))

    def on_attributes(self, attributes: Attributes) -> None:
        self._class = "edge" if attributes.get("class") == "edge" else "node"

    def on_attribute(self, attributes: Attributes) -> None:
        key = attributes["id"]
        title = attributes.get("title") or key
        if self._class == "edge" and key == title.lower() == "weight":  # Gephi's dynamic "Weight"
            title = "weight"
        self._declared[self._class, key] = title, attributes.get("type")

    def on_default(self, attributes: Attributes) -> None:
        if self._declared:
            self._default_text = []
            self.parser.CharacterDataHandler = self._default_text.append
            self.parser.EndElementHandler = self._end_default

    def _end_default(self, tag: str) -> None:
        self.parser.CharacterDataHandler = None
        self.parser.EndElementHandler = self.end
        (kind, _), (title, type_name) = next(reversed(self._declared.items()))
        text = "".join(self._default_text)
        if kind == "node":
            self.node_defaults[title] = typed(text, type_name)
        elif text.strip():
            self.edge_defaults[title] = text
        self.end(tag)

    def on_node(self, attributes: Attributes) -> int:
        self._labels.append(attributes.get("label"))
        own: Attributes = {key: attributes[key] for key in ("id", "label") if key in attributes}
        return self.add_node(attributes["id"], own)

    def on_edge(self, attributes: Attributes) -> int:
        self._edge_fields |= attributes
        # NetworkX writes any attribute named "type" here, so another word is no fault.
        index = self.add_edge(attributes, IS_DIRECTED.get(attributes.get("type", "").lower()))
        if "weight" in attributes and attributes["weight"] != "None":  # NetworkX's missing weight
            self._own_weights[index] = attributes["weight"]
        return index

    def on_attvalue(self, attributes: Attributes) -> None:
        tag, index = self.open_elements[-2]
        if index is None:
            return
        kind, key = tag.rpartition(":")[2], attributes.get("for") or attributes["id"]
        title, type_name = self._declared.get((kind, key), (key, None))
        if kind == "node":
            self.nodes[index][title] = typed(attributes["value"], type_name)
            return
        if title not in self.edge_values:
            self.edge_values[title] = {}
        if title.lower() == self._asked:
            if index in self.edge_values[title]:
                self._line_of_change.setdefault(title, self.parser.CurrentLineNumber)
            self.edge_values[title][index] = attributes["value"]

    def edge_columns(self) -> dict[str, dict[int, str]]:
        columns: dict[str, dict[int, str]] = {
            name: {} for name in ("weight", *OTHER_EDGE_FIELDS) if name in self._edge_fields
        }
        columns |= self.edge_values
        if "weight" in columns:
            columns["weight"] = self._own_weights | columns["weight"]
        return columns

    def weight_key(self, keys: list[str]) -> str | None:
        candidates = [x for x in keys if x in self.edge_values or x not in OTHER_EDGE_FIELDS]
        key = choose_weight_key(candidates, self.options.weight)
        if key in self._line_of_change:
            cause = "this edge's weight changes over time; pass weight=None"
            raise LineError(self._line_of_change[key], cause)
        return key

    def labels(self) -> list[str]:
        labels = [
            str(node.get("label", "")) if label is None else label
            for label, node in zip(self._labels, self.nodes, strict=True)
        ]
        # The ids in another order would give each node the name by which the file knows another.
        return [] if set(labels) == set(self.ids) else labels


def gexf_lines(names: list[str], columns: list[Column], edges: EdgeTable) -> Iterator[str]:
    """Yield a document, given the names and attributes of the nodes, and the edges."""
    ids = [escape(name) for name in names]
    node_data, edge_data = defaultdict[int, str](str), defaultdict[int, str](str)
    yield '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">'
    yield f'<graph defaultedgetype="{edges.direction}" mode="static">'
    yield from _declare(columns, "node", node_data)
    if edges.columns:
        yield from _declare(edges.columns, "edge", edge_data)
    yield "<nodes>"
    for position, name in enumerate(ids):
        values = f"<attvalues>{node_data[position]}</attvalues>"
        yield f'<node id="{name}" label="{name}">{values}</node>'
    yield "</nodes>\n<edges>"
    for index, (source, target, weight) in edges.rows():
        extra = "" if weight is None else f' weight="{weight!r}"'
        end = f"><attvalues>{edge_data[index]}</attvalues></edge>" if index in edge_data else "/>"
        yield f'<edge id="{index}" source="{ids[source]}" target="{ids[target]}"{extra}{end}'
    yield "</edges>\n</graph>\n</gexf>"


def _declare(columns: Sequence[Column], domain: str, data: dict[int, str]) -> Iterator[str]:
    """Yield the declarations of some attributes, and add their values to each element's data."""
    yield f'<attributes class="{domain}">'
    for index, column in enumerate(columns):
        title, type_name, texts, default = spell_column(column, infinity="INF")
        end = "/>" if default is None else f"><default>{default}</default></attribute>"
        yield f'<attribute id="{index}" title="{title}" type="{type_name}"{end}'
        for position, text in texts:
            data[position] += f'<attvalue for="{index}" value="{text}"/>'
    yield "</attributes>"
