"""Reading a graph from a file of any format."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

from cdcore._core.building import Repeats
from cdcore._core.graph_data import GraphData
from cdcore._inputs import check_has_signs
from cdcore._inputs.node_table import with_node_attributes
from cdcore._inputs.rules import Rules
from cdcore._inputs.tables.choice import ColumnKey
from cdcore._utils.runner import with_threads
from cdcore.graph import Graph
from cdcore.io._options import Options
from cdcore.io._text.layout import Layout
from cdcore.io._text.source import decode, naming_errors, read_bytes
from cdcore.io.formats import FORMATS, recognize
from cdcore.io.formats.grid import parse_if_grid


def read(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    weight: ColumnKey | None = "weight",
    source: ColumnKey | None = None,
    target: ColumnKey | None = None,
    directed: bool | None = None,
    signed: bool = False,
    bipartite: bool | None = None,
    node_attributes: Any = None,
    variable: str | None = None,
    repeats: Repeats = "auto",
    encoding: str = "utf-8",
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    comments: str | None = None,
    threads: int | None = None,
) -> Graph:
    r"""Read a graph from a file, gzipped or not.

    Node names become integers only if every one is an integer in its plain spelling. A table is
    read only where its names or values show which columns hold what.

    Parameters
    ----------
    path : str or path-like
        The file. ``"-"`` is standard input.
    format : str, optional
        ``"edgelist"``, ``"matrix"``, ``"adjlist"``, ``"sif"``, ``"metis"``, ``"mtx"``,
        ``"konect"``, ``"pajek"``, ``"gml"``, ``"graphml"``, ``"gexf"``, ``"parquet"``, ``"npz"``
        or ``"mat"``. By default the file's name or its first line tells; failing that, it is an
        edge list or a matrix with names.
    weight : str, int or None, default "weight"
        The column or attribute that holds the weights. The default also finds the usual other
        names for it, and the third of three columns without a header. None ignores weights;
        the parallel edges of a multigraph are then counted.
    source, target : str or int, optional
        The columns that hold the nodes, by name or by number from 1.
    directed : bool, optional
        By default, a file that declares direction keeps it. With True, the rows of a table and the
        entries of a matrix are arcs, and an edge that is declared undirected is two. False
        symmetrizes any file.
    signed : bool, default False
        Whether to take negative weights.
    bipartite : bool, optional
        By default, a two-mode Pajek or KONECT file keeps its sides. True and False are as in
        `Graph`.
    node_attributes : DataFrame or dict, optional
        Data about the nodes, as in `Graph`.
    variable : str, optional
        The matrix in a MATLAB file that holds several.
    repeats : {"auto", "sum"}, default "auto"
        How repeated edges are merged, as in `Graph`.
    encoding : str, default "utf-8"
        The text's encoding.
    header : bool, optional
        Whether the first row of a text table names its columns. Inferred by default.
    separator : str, optional
        The character between fields, or ``" "`` for any blanks. Inferred by default.
    decimal : {".", ","}, optional
        The decimal mark of the weights. Inferred by default.
    comments : str, optional
        The characters that start a comment line; ``""`` for none. By default ``#`` and ``%``, but
        such a line that fits the table is an error.
    threads : int, optional
        The most threads for building a large graph; by default, one for each core.

    Returns
    -------
    Graph
        The graph. Its ``info`` tells how the file was understood.

    Raises
    ------
    ValueError
        If the file is broken or ambiguous. The message gives the file, the line, the cause and any
        option that settles it.

    See Also
    --------
    Graph : Build a graph from data in memory.
    read_labels : Read known communities.
    write : Write communities.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "calls.csv")
    ...     _ = path.write_text("day,caller,callee,minutes\nMon,ann,bob,3\nTue,bob,cy,4\n")
    ...     read(path, source="caller", target="callee", weight="minutes")
    <Graph: 3 nodes, 2 edges, weighted by 'minutes'>
    """
    rules = Rules(repeats, directed, signed, bipartite).checked()
    path, layout = Path(path), Layout(header, separator, decimal, comments)
    weight = None if weight is None else str(weight)
    options = Options(weight, rules, encoding, layout, source, target, variable)
    with naming_errors(path):
        if format is not None and format not in FORMATS:
            raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
        data = with_threads(threads, lambda: _parse(path, format, options))
        check_has_signs(data, weight, rules)
    is_edge_list = data.info.source is not None
    data = with_node_attributes(data, node_attributes, may_add_nodes=is_edge_list)
    with naming_errors(path):
        return Graph(data, bipartite=bipartite)


def _parse(path: Path, name: str | None, options: Options) -> GraphData:
    data = read_bytes(path)
    has_columns = (options.source, options.target) != (None, None)
    may_be_matrix = name is None and not has_columns and options.layout.header is not False
    name = name or recognize(path, data, options.encoding)
    chosen = FORMATS[name]
    if has_columns and name not in ("edgelist", "parquet"):
        raise ValueError(f"it is {chosen.title}, which has no columns to choose from")
    if options.variable is not None and name != "mat":
        raise ValueError(f"it is {chosen.title}, which has no variables to choose from")
    content = decode(data, options.encoding) if chosen.is_text else data
    del data
    is_table = may_be_matrix and name == "edgelist"
    if is_table and isinstance(content, str) and (matrix := parse_if_grid(content, options)):
        return matrix.with_info(format=FORMATS["matrix"].title)
    module, _, function = chosen.parser.partition(".")
    parse = getattr(import_module(f"cdcore.io.formats.{module}"), function)
    graph_data: GraphData = parse(content, options)
    return graph_data.with_info(format=chosen.title)
