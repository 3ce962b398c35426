"""Writing communities, as a table or as an attribute of the graph."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from cdcore._inputs.labels import LabelsLike, group_nodes
from cdcore._inputs.names import spell_names
from cdcore._inputs.recognition import is_instance
from cdcore._utils.saving import save
from cdcore.graph import AnyGraphLike, Graph, as_any_graph, as_graph
from cdcore.io._text.csv_writing import FORMULA, as_text, format_csv, format_integers
from cdcore.io.formats import PARQUET, suffix_of
from cdcore.partition import Partition, ids_by_node, partition_on

SEPARATORS = {".csv": ",", ".txt": ",", "": ",", ".tsv": "\t"}
DOCUMENTS = (".graphml", ".gexf")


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
    found = partition_on(graph, labels)

    if suffix in PARQUET:
        found.to_parquet(path)
    elif suffix in SEPARATORS:
        save(path, format_table({"community": found}, SEPARATORS[suffix]).encode())
    elif suffix == ".json":
        if found.nodes.dtype == object:
            spell_names(found.nodes)  # refuses nodes that a file could not tell apart
        save(path, f"{json.dumps(json_record(found))}\n".encode())
    else:
        from cdcore.io.documents import format_document  # the XML modules are slow to import

        original = given if is_foreign else None
        save(path, format_document(suffix, as_graph(graph, signed=True), found, original).encode())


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
    cells: Iterable[object] = nodes.tolist()
    if nodes.dtype == object and any(map(FORMULA.match, spell_names(nodes))):
        cells = map(as_text, cells)
    rows = zip(cells, *(each.tolist() for each in columns), strict=True)
    return format_csv(header, rows, separator)


def json_names(names: Iterable[Any]) -> list[int | str]:
    """Return node names as JSON holds them: integers as they are, and all others as text."""
    return [name if type(name) is int else str(name) for name in names]


def json_record(found: Partition) -> dict[str, list[Any]]:
    """Return each community's nodes as JSON can hold them, and any ids other than the labels."""
    names = json_names(found.nodes.tolist())
    record: dict[str, list[Any]] = {"communities": group_nodes(names, found.labels, list)}
    if (ids := found.ids.tolist()) != list(range(len(ids))):
        record["ids"] = ids
    return record
