"""Writing communities, as a table or as an attribute of the graph."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cdcore._inputs import is_instance
from cdcore._inputs.attributes import NodeAttributes
from cdcore._inputs.checks import check_weights
from cdcore._inputs.labels import LabelsLike, group_nodes
from cdcore._inputs.libraries import list_edge_attributes
from cdcore._inputs.names import spell_names
from cdcore._utils.saving import save
from cdcore._utils.types import Names
from cdcore.graph import AnyGraphLike, Graph, as_any_graph, as_graph, graph_data_of
from cdcore.io._text.csv_writing import as_text, format_csv, format_integers
from cdcore.io.formats import PARQUET, suffix_of
from cdcore.io.formats._xml_writing import Column, EdgeTable
from cdcore.io.formats.gexf import gexf_lines
from cdcore.io.formats.graphml import graphml_lines
from cdcore.partition import Partition, ids_by_node, reordered

SEPARATORS = {".csv": ",", ".txt": ",", "": ",", ".tsv": "\t"}
DOCUMENTS = {".graphml": graphml_lines, ".gexf": gexf_lines}


def write(path: str | os.PathLike[str], graph: AnyGraphLike, labels: LabelsLike) -> None:
    """Write communities, in the format that the file's name ends in, gzipped or not.

    An existing file is replaced only once the new one is complete.

    Parameters
    ----------
    path : str or path-like
        ``.csv``, ``.tsv`` and ``.parquet`` get ``node,community`` rows, and ``.json`` a list of
        nodes for each community. ``.graphml`` and ``.gexf`` get the whole graph, with its
        direction, signs and node attributes, any sides as the attribute ``bipartite``, and the
        attribute ``community``.
    graph : graph-like
        The graph that was partitioned. A NetworkX or igraph graph also keeps its parallel edges
        and the attributes of its edges, which a `Graph` does not hold.
    labels : Partition, array, mapping or list of sets
        The community of each node.

    Raises
    ------
    ValueError
        If the name has another ending, or the labels do not fit the graph.

    See Also
    --------
    read_labels : Read a table or JSON file of communities back.
    read : Read a GraphML or GEXF file back.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "communities.json")
    ...     write(path, [("a", "b"), ("c", "d")], [0, 0, 1, 1])
    ...     print(path.read_text(), end="")
    {"communities": [["a", "b"], ["c", "d"]]}
    """
    path, given = Path(path), graph
    is_foreign = is_instance(given, "networkx", "Graph") or is_instance(given, "igraph", "Graph")
    graph = Graph(given, weight=None) if is_foreign else as_any_graph(given, signed=True)
    suffix = check_suffix(path)
    if not isinstance(labels, Partition):
        found = Partition(graph, labels)
    elif labels.nodes is graph.nodes:
        found = labels
    else:
        found = reordered(labels, graph)

    if suffix in PARQUET:
        found.to_parquet(path)
    elif suffix in SEPARATORS:
        save(path, format_table({"community": found}, SEPARATORS[suffix]).encode())
    elif suffix == ".json":
        _check_spelling(found.nodes)
        save(path, f"{json.dumps(json_record(found))}\n".encode())
    else:
        texts = spell_names(graph.nodes)
        graph = as_graph(graph, signed=True)
        edges = _foreign_edges(given) if is_foreign else _own_edges(graph)
        lines = DOCUMENTS[suffix](texts, _columns(graph, texts, found), edges)
        save(path, "\n".join(('<?xml version="1.0" encoding="UTF-8"?>', *lines, "")).encode())


def check_suffix(path: Path) -> str:
    """Return the suffix of a file that `write` can write."""
    suffix = suffix_of(path)
    if suffix not in (*SEPARATORS, *PARQUET, ".json", *DOCUMENTS):
        raise ValueError(
            f"cannot write {path}: name a .csv, .tsv, .parquet, .json, .graphml or .gexf file"
        )
    return suffix


def format_table(partitions: Mapping[str, Partition], separator: str = ",") -> str:
    """Return a row for each node, with its community in each of some partitions of one graph."""
    header = ["node", *(str(as_text(name)) for name in partitions)]
    nodes, columns = next(iter(partitions.values())).nodes, [*map(ids_by_node, partitions.values())]
    if nodes.dtype.kind in "iu" and header == ["node", "community"]:
        return format_integers(header, nodes, columns[0], separator)
    _check_spelling(nodes)
    cells = map(as_text, nodes.tolist()) if nodes.dtype == object else nodes.tolist()
    rows = zip(cells, *(each.tolist() for each in columns), strict=True)
    return format_csv(header, rows, separator)


def json_record(found: Partition) -> dict[str, list[Any]]:
    """Return each community's nodes as JSON can hold them, and any ids other than the labels."""
    names = [name if type(name) is int else str(name) for name in found.nodes.tolist()]
    record: dict[str, list[Any]] = {"communities": group_nodes(names, found.labels, list)}
    if (ids := found.ids.tolist()) != list(range(len(ids))):
        record["ids"] = ids
    return record


def _check_spelling(nodes: Names) -> None:
    """Refuse nodes that a file could not tell apart."""
    if nodes.dtype == object:
        spell_names(nodes)


def _own_edges(graph: Graph) -> EdgeTable:
    weights = graph.edge_weights().tolist() if graph.is_weighted else [None] * graph.n_edges
    sources, targets = graph.edges().T.tolist()
    return EdgeTable(graph.is_directed, sources, targets, weights)


def _foreign_edges(graph: Any) -> EdgeTable:
    """Return each edge of a NetworkX or igraph graph, with all its attributes."""
    sources, targets, attributes = list_edge_attributes(graph)
    given = attributes.pop("weight", {})
    numbers = list(given)
    checked = check_weights(list(given.values()), lambda i: f"edge {numbers[i]}", signed=True)
    weights = list(map(dict(zip(numbers, checked.tolist(), strict=True)).get, range(len(sources))))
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
