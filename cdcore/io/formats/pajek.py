"""Pajek networks: sections of vertices, edges, lists of neighbors, or a matrix."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cdcore._core.graph_data import GraphData
from cdcore._inputs.checks import check_weight_name
from cdcore._inputs.edges import Records
from cdcore._inputs.libraries import with_edge_attributes
from cdcore._inputs.names import as_names
from cdcore._inputs.sides import with_sides
from cdcore._utils.types import Flags, Positions, Reals
from cdcore.io._options import Options, check_declared
from cdcore.io._text.rows import Rows
from cdcore.io._text.source import LINE_END, LineError, quote, to_names
from cdcore.io.formats._arcs import build_as_declared, from_arcs, from_records

HEADING = re.compile(r"^[ \t]*\*[ \t]*(\w*)(.*)$", re.MULTILINE)
SIZES = re.compile(r"\s*(\d{1,19})(?:\s+(\d{1,19}))?[\s,;]*(%.*)?")
ARCS, EDGES = ("arcs", "arcslist"), ("edges", "edgeslist")
APPENDICES = ("partition", "vector", "permutation", "cluster", "hierarchy")  # of a project file


class _Section(NamedTuple):
    kind: str  # the heading's word, in lower case
    parameters: str  # the rest of the heading
    line: int
    rows: Rows


class _Edges(NamedTuple):
    source: Positions
    target: Positions
    weights: Reals | None = None


def parse_pajek(text: str, options: Options) -> GraphData:
    """Return the graph in the text of a Pajek file.

    Nodes are named by their labels if each has its own, and else by their numbers.
    """
    check_weight_name(options.weight)
    sections = list(_sections(LINE_END.sub("\n", text) if "\r" in text else text))
    n_nodes, n_first_mode = _read_sizes(sections)
    vertices, *edge_sections = sections
    weighted = options.weight is not None
    parts = [_read_edges(section, n_nodes, n_first_mode, options) for section in edge_sections]
    source, target, weights = _concatenate(parts)

    labels = _read_labels(vertices.rows, n_nodes)
    names = np.arange(1, n_nodes + 1)
    attributes = {"label": as_names(map(labels.get, range(n_nodes)))} if labels else {}
    if labels and len(set(labels.values()) - {""}) == n_nodes:
        names = to_names(attributes["label"].tolist())

    kinds = {section.kind for section in edge_sections if len(section.rows)}
    ignores_weights = not weighted and any(map(_has_weights, edge_sections))
    # Parallel lines with weights add up, and so they are counted where the weights are ignored.
    values = np.ones(len(source)) if ignores_weights else weights
    build = from_arcs if values is not None and kinds.isdisjoint(EDGES) else from_records
    is_edge = np.repeat(
        np.array([section.kind in EDGES for section in edge_sections], bool),
        [len(part.source) for part in parts],
    )
    records = Records(names, source, target, values)
    is_directed = _declared_direction(edge_sections)
    graph_data = build_as_declared(build, records, is_directed, is_edge, options.rules)
    if n_first_mode and options.rules.bipartite is not False:
        graph_data = with_sides(graph_data, (np.arange(n_nodes) >= n_first_mode).astype(np.int8))
    graph_data = graph_data._replace(attributes=attributes)
    keys = ["weight"] if ignores_weights else []
    return with_edge_attributes(graph_data, None if weights is None else "weight", keys)


def _declared_direction(sections: list[_Section]) -> bool | None:
    """Go by the sections that have rows, since Pajek writes the headings of empty ones too."""
    kinds = {section.kind for section in sections if len(section.rows)}
    if not kinds:
        return bool(sections) and all(section.kind in ARCS for section in sections)
    if not kinds.isdisjoint(ARCS):
        return True
    return None if "matrix" in kinds else False


def _sections(text: str) -> Iterator[_Section]:
    """Yield the network's sections, without those of a project's other objects."""
    before, *parts = HEADING.split(text)
    preamble = Rows(before, " ", "%#")
    preamble.require(preamble.widths == 0, "a heading such as '*Vertices'")
    line, in_appendix = before.count("\n") + 1, False
    for word, parameters, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        kind = word.lower()
        in_appendix = kind in APPENDICES or (in_appendix and kind == "vertices")
        if kind != "network" and not in_appendix:
            yield _Section(kind, parameters, line, Rows(body, " ", "%", line - 1))
        line += body.count("\n")


def _read_sizes(sections: list[_Section]) -> tuple[int, int]:
    """Return the number of nodes, and of those in the first mode; 0 if there is only one mode."""
    if not sections or sections[0].kind != "vertices":
        line = sections[0].line if sections else 1
        raise LineError(line, "expected '*Vertices' and their number")
    _, parameters, line, rows = sections[0]
    if not (sizes := SIZES.fullmatch(parameters)):
        raise LineError(line, f"expected the number of vertices, found {quote(parameters.strip())}")
    n_nodes, n_first_mode = int(sizes[1]), int(sizes[2] or 0)
    if n_first_mode > n_nodes:
        raise LineError(
            line, f"the first mode cannot have {n_first_mode:,} of {n_nodes:,} vertices"
        )
    check_declared(n_nodes, sum(len(section.rows) for section in sections))
    if len(sections) == 1 and len(rows) < n_nodes:
        raise LineError(
            line,
            f"{n_nodes:,} vertices are declared, but the file ends after {len(rows):,}; if it is "
            "whole, end it with '*Edges'",
        )
    return n_nodes, n_first_mode


def _read_labels(rows: Rows, n_nodes: int) -> dict[int, str]:
    positions = rows.positions(rows.starts, n_nodes)
    is_first = np.zeros(len(rows), bool)
    is_first[np.unique(positions, return_index=True)[1]] = True
    rows.require(is_first, "a vertex that has not been listed yet")
    has_label = rows.widths > 1
    texts = [x.replace("&#34;", '"') for x in rows.fields.names(rows.starts[has_label] + 1)]
    return dict(zip(positions[has_label].tolist(), texts, strict=True))


def _read_edges(section: _Section, n_nodes: int, n_first_mode: int, options: Options) -> _Edges:
    kind, parameters, line, rows = section
    if kind == "matrix":
        return _read_matrix(section, n_nodes, n_first_mode, options)
    if kind in ("edgeslist", "arcslist"):
        row_of_field, fields = rows.tails(1)
        heads = rows.positions(rows.starts, n_nodes)
        return _Edges(heads[row_of_field], rows.positions(fields, n_nodes))
    if kind == "vertices":
        raise LineError(line, "a second network begins")
    if kind not in ("edges", "arcs"):
        raise LineError(line, f"'*{kind}' is unknown")

    # Pajek itself writes no count here, but some programs do.
    if (sizes := SIZES.fullmatch(parameters)) and len(rows) < int(sizes[1]):
        raise LineError(line, f"{int(sizes[1]):,} {kind} are declared, but {len(rows):,} follow")
    rows.require(rows.widths >= 2, "two vertices")
    source, target = (rows.positions(rows.starts + end, n_nodes) for end in (0, 1))
    if options.weight is None or not (rows.widths > 2).any():
        return _Edges(source, target)
    has_weight = _flag_weights(rows)
    if not has_weight.any():
        return _Edges(source, target)
    weights = np.ones(len(rows))
    weights[has_weight] = rows.weights(rows.starts[has_weight] + 2, options.rules.signed)
    return _Edges(source, target, weights)


def _read_matrix(section: _Section, n_nodes: int, n_first_mode: int, options: Options) -> _Edges:
    """Read an adjacency matrix or, in a two-mode network, the first mode against the second."""
    shape = (n_first_mode, n_nodes - n_first_mode) if n_first_mode else (n_nodes, n_nodes)
    rows, weighted = section.rows, options.weight is not None
    _, fields = rows.tails(0)
    if len(fields) != shape[0] * shape[1]:
        cause = f"expected a matrix of {shape}, found {len(fields):,} entries"
        raise LineError(section.line, cause)
    matrix = (
        rows.weights(fields, options.rules.signed) if weighted else rows.reals(fields)
    ).reshape(shape)
    source, target = np.array(matrix.nonzero(), np.int32)
    weights = matrix[source, target] if weighted else None
    return _Edges(source, target + np.int32(n_first_mode), weights)


def _flag_weights(rows: Rows) -> Flags:
    """Flag the rows whose third field is a weight: no drawing option, nor NetworkX's ``None``."""
    has_weight = rows.widths > 2
    thirds = rows.starts[has_weight] + 2
    if len(rows.fields.reals(thirds, ord("."))) < len(thirds):
        texts = zip(rows.fields.names(thirds), rows.widths[has_weight].tolist(), strict=True)
        has_weight[has_weight] = [
            text != "None" and not (text.isalpha() and width > 3) for text, width in texts
        ]
    return has_weight


def _has_weights(section: _Section) -> bool:
    """Tell whether a section lists weights. The first row with a third field decides."""
    rows = section.rows
    if section.kind not in ("edges", "arcs"):
        return section.kind == "matrix"
    first_third = rows.starts[rows.widths > 2][:1] + 2
    return len(rows.fields.reals(first_third, ord("."))) > 0


def _concatenate(parts: list[_Edges]) -> _Edges:
    empty = np.empty(0, np.int32)
    source = np.concatenate([empty, *(part.source for part in parts)])
    target = np.concatenate([empty, *(part.target for part in parts)])
    if all(part.weights is None for part in parts):
        return _Edges(source, target)
    weights = [np.ones(len(ends)) if values is None else values for ends, _, values in parts]
    return _Edges(source, target, np.concatenate(weights))
