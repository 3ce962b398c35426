"""Reading graphs and labels from files, and writing results. One module for each format."""

import os
from pathlib import Path

from cdcore._inputs.parts import Repeats, check_repeats
from cdcore._runner import with_threads
from cdcore.graph import Graph
from cdcore.io._layout import Layout
from cdcore.io._text import naming_errors, read_text, suffix_of
from cdcore.io.edgelist import parse_edge_list
from cdcore.io.gml import parse_gml
from cdcore.io.metis import parse_metis

FORMATS = {".gml": "gml", ".graph": "metis", ".metis": "metis"}

# Some of these would pass for an edge list, and give the wrong graph.
UNSUPPORTED = {
    ".adjlist", ".bz2", ".gexf", ".graphml", ".json", ".mat", ".mtx", ".net", ".npy", ".npz",
    ".paj", ".parquet", ".sif", ".xls", ".xlsx", ".xml", ".xz", ".zip",
}  # fmt: skip


def read(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    weight: str | None = "weight",
    repeats: Repeats = "auto",
    encoding: str = "utf-8",
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    comments: str | None = None,
    threads: int | None = None,
) -> Graph:
    """Read a graph from an edge list, a GML file or a METIS file, gzipped or not.

    Node names become integers only if every one is an integer in its plain spelling. A file that
    is broken or ambiguous raises a `ValueError` with the file, the line and the cause.

    Parameters
    ----------
    path
        A name that ends in ``.gz`` is decompressed.
    format
        ``"edgelist"``, ``"gml"`` or ``"metis"``. By default ``.gml`` is GML, ``.graph`` and
        ``.metis`` are METIS, and anything else is an edge list.
    weight
        The column or GML attribute that holds the weights. The default also finds the usual other
        names for it, and a third column of numbers after two
        whose names say nothing. None ignores weights.
    repeats, threads
        As in `Graph`.
    encoding
        The text's encoding.
    header, separator, decimal, comments
        For an edge list: whether the first row names the columns, the character between fields
        (``" "`` for any blanks), the decimal mark, and the characters that start a comment line.
        Each is inferred unless given.
    """
    check_repeats(repeats)
    path = Path(path)
    with naming_errors(path):
        if format is None and suffix_of(path) in UNSUPPORTED:
            raise ValueError(
                f"cannot read {suffix_of(path)} files, only edge lists, GML and METIS; if it is "
                "one of those, name it with format="
            )
        format = format or FORMATS.get(suffix_of(path), "edgelist")
        if format not in ("edgelist", "gml", "metis"):
            raise ValueError(f"format must be 'edgelist', 'gml' or 'metis', not {format!r}")
        text = read_text(path, encoding)
        layout = Layout(header, separator, decimal, comments)
        parsers = {
            "gml": lambda: parse_gml(text, weight, repeats),
            "metis": lambda: parse_metis(text, weight),
            "edgelist": lambda: parse_edge_list(text, weight, repeats, layout),
        }
        return Graph(with_threads(threads, parsers[format]))
