"""A whole graph with its communities, as a GraphML or GEXF document."""

from contextlib import suppress
from typing import Any

from cdcore._inputs.attributes import NodeAttributes
from cdcore._inputs.checks import check_weights
from cdcore._inputs.libraries import list_edge_attributes
from cdcore._inputs.names import spell_names
from cdcore.graph import Graph, graph_data_of
from cdcore.io.formats._xml_writing import Column, EdgeTable
from cdcore.io.formats.gexf import gexf_lines
from cdcore.io.formats.graphml import graphml_lines
from cdcore.partition import Partition, ids_by_node

WRITERS = {".graphml": graphml_lines, ".gexf": gexf_lines}


def format_document(suffix: str, graph: Graph, found: Partition, original: Any = None) -> str:
    """Return a document. Its edges are those of any ``original`` from NetworkX or igraph."""
    names = spell_names(graph.nodes)
    edges = _own_edges(graph) if original is None else _foreign_edges(original)
    lines = WRITERS[suffix](names, _columns(graph, names, found), edges)
    return "\n".join(('<?xml version="1.0" encoding="UTF-8"?>', *lines, ""))


def _own_edges(graph: Graph) -> EdgeTable:
    weights = graph.edge_weights().tolist() if graph.is_weighted else [None] * graph.n_edges
    sources, targets = graph.edges().T.tolist()
    return EdgeTable(graph.is_directed, sources, targets, weights)


def _foreign_edges(graph: Any) -> EdgeTable:
    """Return each edge of a NetworkX or igraph graph, with all its attributes."""
    sources, targets, attributes = list_edge_attributes(graph)
    given = attributes.get("weight", {})
    weights: list[float | None] = [None] * len(sources)
    with suppress(ValueError):  # what is no finite number stays an ordinary attribute
        checked = check_weights(list(given.values()), str, signed=True)
        for edge, weight in zip(given, checked.tolist(), strict=True):
            weights[edge] = weight
        attributes.pop("weight", None)
    taken = {"weight"}
    columns = [Column(_free_title(key, taken), values) for key, values in attributes.items()]
    return EdgeTable(graph.is_directed(), sources, targets, weights, columns)


def _free_title(key: object, taken: set[str]) -> str:
    """Return a title for an attribute that is not ``taken`` yet, and take it."""
    title = str(key)
    while title in taken:
        title = f"original {title}"
    taken.add(title)
    return title


def _columns(graph: Graph, names: list[str], found: Partition) -> list[Column]:
    """Return the communities and the graph's own attributes, renamed where a name is taken."""
    columns = [Column("community", dict(enumerate(ids_by_node(found).tolist())))]
    taken = {"id", "label", "community"}
    sides = None if graph.sides is None else dict(enumerate(graph.sides.tolist()))
    if sides is not None:
        columns.append(Column(_free_title("bipartite", taken), sides))
    attributes = NodeAttributes(graph.n_nodes, graph_data_of(graph).attributes)
    for key, stored in attributes.columns.items():
        if isinstance(stored, tuple):
            values, default = stored
        else:
            values, default = dict(enumerate(stored.tolist())), None
        if key in ("id", "label") and list(map(str, values.values())) == names:
            continue
        if key != "bipartite" or values != sides:
            columns.append(Column(_free_title(key, taken), values, default))
    return columns
