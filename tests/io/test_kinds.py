"""Direction, signs and sides in files."""

from functools import partial

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.io
from numpy.testing import assert_array_equal
from scipy import sparse

import cdcore
from cdcore import Graph, read
from tests.io.samples import SAMPLES

ARCS = np.array([[0, 2, 0], [-1, 0, 3], [0, 0, -4.0]])
CELLS = np.array([[2, 0, 0, 1], [0, 3, 5, 0]])


def dense(graph):
    return graph.to_scipy().toarray()


def cells_of(graph):
    return dense(graph)[graph.sides == 0][:, graph.sides == 1]


@pytest.mark.parametrize("format", SAMPLES)
def test_every_format_takes_the_option_directed(write, format):
    path = write(SAMPLES[format])
    graph = read(path, format=format, directed=True)
    undirected = read(path, format=format, directed=False)
    assert graph.is_directed
    assert not undirected.is_directed
    assert Graph(graph, directed=False) == undirected
    declares_edges = format in ("metis", "mtx", "konect", "matrix")
    assert np.array_equal(dense(graph), dense(undirected)) == declares_edges


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.konect", "% asym signed\n1 2 2\n2 1 -1\n2 3 3\n3 3 -4\n"),
        ("g.net", "*Vertices 3\n*Arcs\n1 2 2\n2 1 -1\n2 3 3\n3 3 -4\n*Edges\n"),
        ("g.net", "*Vertices 3\n*Arcs\n1 2 3\n2 3 3\n*Edges\n1 2 -1\n3 3 -4\n"),
    ],
)
def test_a_file_that_declares_arcs_keeps_them(write, name, text):
    assert_array_equal(dense(read(write(text, name), signed=True)), ARCS)
    assert read(write(text, name), signed=True, directed=False).info.symmetrized
    with pytest.raises(ValueError, match=r"line \d+: .*signed=True"):
        read(write(text, name))


def test_an_edge_among_arcs_runs_both_ways_and_is_symmetrized_once(write):
    nodes = '<node id="a"/><node id="b"/><node id="c"/>'
    edges = '<edge source="a" target="b"/><edge source="b" target="c" directed="false"/>'
    path = write(f'<graphml><graph edgedefault="directed">{nodes}{edges}</graph></graphml>')
    assert read(path) == Graph([("a", "b"), ("b", "c"), ("c", "b")], directed=True)
    assert Graph(read(path), directed=False) == read(path, directed=False)


def save_csv(path, matrix):
    names = [f"n{i}" for i in range(4)]
    pd.DataFrame(matrix, names[: len(matrix)], names[: matrix.shape[1]]).to_csv(path)


MATRIX_FILES = {
    "array.mtx": scipy.io.mmwrite,
    "coordinates.mtx": lambda path, matrix: scipy.io.mmwrite(path, sparse.coo_array(matrix)),
    "g.npz": lambda path, matrix: sparse.save_npz(path, sparse.csc_array(matrix)),
    "dense.mat": lambda path, matrix: scipy.io.savemat(path, {"X": matrix}),
    "sparse.mat": lambda path, matrix: scipy.io.savemat(path, {"X": sparse.csc_array(matrix)}),
    "named.csv": save_csv,
    "bare.txt": np.savetxt,
}


@pytest.mark.parametrize("name", MATRIX_FILES)
@pytest.mark.parametrize("matrix", [ARCS, ARCS + ARCS.T, ARCS - ARCS.T])
def test_arcs_lead_from_rows_to_columns(tmp_path, name, matrix):
    MATRIX_FILES[name](tmp_path / name, matrix)
    options = {"signed": True, "format": "matrix" if name == "bare.txt" else None}
    assert_array_equal(dense(read(tmp_path / name, directed=True, **options)), matrix)
    assert_array_equal(cells_of(read(tmp_path / name, bipartite=True, **options)), matrix)


@pytest.mark.parametrize("name", MATRIX_FILES)
def test_a_rectangular_matrix_needs_bipartite(tmp_path, name):
    MATRIX_FILES[name](tmp_path / name, CELLS)
    format = "matrix" if name == "bare.txt" else None
    assert_array_equal(cells_of(read(tmp_path / name, format=format, bipartite=True)), CELLS)
    with pytest.raises(ValueError, match="bipartite=True"):
        read(tmp_path / name, format=format)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.konect", "% bip unweighted\n1 1\n2 1\n"),
        ("g.net", "*Vertices 3 2\n*Edges\n1 3\n3 2\n"),
        ("g.net", "*Vertices 3 2\n*Matrix\n1\n1\n"),
    ],
)
def test_a_file_that_declares_two_modes_keeps_them(write, name, text):
    graph = read(write(text, name))
    assert cells_of(graph).tolist() == [[1], [1]]
    assert not graph.is_directed
    assert read(write(text, name), bipartite=False) == Graph(graph, bipartite=False) != graph


def test_an_edge_within_a_declared_mode_is_refused(write):
    path = write("*Vertices 3 2\n*Edges\n1 2\n", "g.net")
    with pytest.raises(ValueError, match=r"\(1, 2\) lies within side 0.*bipartite=False"):
        read(path)
    assert read(path, bipartite=False).n_edges == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.csv", "source,target\n1,tea\n1,1\n2,tea\n3,\n"),
        ("g.csv", "source,target\n1,tea\n1,1\nsource,target\n2,tea\n3,\n"),
    ],
)
def test_each_side_of_a_table_has_its_own_names(write, name, text):
    graph = read(write(text, name), bipartite=True)
    assert graph.nodes.tolist() == [(0, 1), (0, 2), (0, 3), (1, "1"), (1, "tea")]
    assert cells_of(graph).tolist() == [[1, 1], [0, 1], [0, 0]]


def test_a_lone_source_may_share_its_id_with_a_target():
    frame = pd.DataFrame({"source": ["a", "b"], "target": ["b", ""]})
    assert Graph(frame, bipartite=True).nodes.tolist() == [(0, "a"), (0, "b"), (1, "b")]


def test_the_sides_of_a_parquet_table_may_differ_in_type(tmp_path):
    frame = pd.DataFrame({"customer": [1, 1, 2], "product": ["1", "tea", "tea"]})
    frame.to_parquet(tmp_path / "g.parquet")
    assert read(tmp_path / "g.parquet", bipartite=True) == Graph(frame, bipartite=True)


def test_an_adjacency_list_has_one_side_at_the_heads_of_its_lines(write):
    graph = read(write("ann tea jam\nbob tea\ncy\ntea\n", "g.adjlist"), bipartite=True)
    assert cells_of(graph).tolist() == [[1, 1], [0, 1], [0, 0]]


@pytest.mark.parametrize("customers", [list("aabbcdd"), [7, 7, 8, 8, 9, 12, 12]])
@pytest.mark.parametrize("margins", [False, True])
def test_a_cross_table_is_its_list_of_edges(tmp_path, customers, margins):
    sales = pd.DataFrame({"customer": customers, "product": list("xyxyzww")})
    expected = Graph(sales, bipartite=True, repeats="sum")
    table = pd.crosstab(sales["customer"], sales["product"], margins=margins)
    table.to_csv(tmp_path / "g.csv")
    table.replace(0, np.nan).to_csv(tmp_path / "gaps.csv")
    assert Graph(table, bipartite=True) == Graph(table[table > 0], bipartite=True) == expected
    for name in "g.csv", "gaps.csv":
        assert read(tmp_path / name, bipartite=True) == expected
    if not margins:
        table.to_parquet(tmp_path / "g.parquet")
        assert read(tmp_path / "g.parquet", bipartite=True) == expected
        for library in pd, pl:
            assert Graph(library.read_csv(tmp_path / "gaps.csv"), bipartite=True) == expected


def test_a_last_row_is_dropped_if_it_holds_the_totals(write):
    rows = ",x,y,z\na,1,0,0\nb,2,0,4\n"
    assert read(write(rows + "Total,3,0,4\n"), bipartite=True) == read(write(rows), bipartite=True)
    assert (0, "Total") in read(write(rows + "Total,0,0,1\n"), bipartite=True).nodes.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "customer,product,n\n0,0,0\n1,0,2\n2,0,1\n3,1,1\n4,1,5\n",
        "customer,product,n\n0,0,4\n0,1,2\n1,0,1\n2,0,1\n",
        "customer,product,n,gift,sale,late\n7,21,1,0,0,0\n7,22,2,0,1,0\n8,21,1,0,0,1\n",
    ],
)
def test_a_list_of_edges_with_many_zeros_is_no_cross_table(write, text):
    path = write(text, "g.csv")
    for build in partial(read, path), partial(Graph, pd.read_csv(path)):
        with pytest.raises(ValueError, match=r"source=|weight="):
            build(bipartite=True)
        assert build(bipartite=True, source=1, target=2, weight="n").info.target == "product"


def test_a_full_table_could_also_list_edges(write):
    path = write("customer,x,y\na,1,2\nb,3,4\nc,5,6\n", "g.csv")
    with pytest.raises(ValueError, match="format='matrix'"):
        read(path, bipartite=True)
    graph = read(path, bipartite=True, format="matrix")
    assert cells_of(graph).tolist() == [[1, 2], [3, 4], [5, 6]]


def test_numbers_above_a_cross_table_could_be_data(write):
    path = write("customer,1,2,3\na,1,0,0\nb,0,0,4\n", "g.csv")
    with pytest.raises(ValueError, match="header=True"):
        read(path, bipartite=True)
    assert cells_of(read(path, bipartite=True, header=True)).tolist() == [[1, 0, 0], [0, 0, 4]]


def test_signs_in_an_ignored_column_are_not_lost(write):
    path = write("source,target,sign\na,b,1\nb,c,-1\n", "g.csv")
    with pytest.raises(ValueError, match="weight='sign'"):
        read(path, signed=True)
    assert read(path, signed=True, weight="sign").is_signed


def test_a_correlation_matrix_is_read_from_its_file(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 4)), columns=list("abcd")).corr()
    table.to_csv(tmp_path / "g.csv")
    assert read(tmp_path / "g.csv", signed=True) == Graph(table, signed=True)


READERS = {"g.graphml": nx.read_graphml, "g.gexf": nx.read_gexf}


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("bipartite", [False, True])
def test_writing_keeps_the_kind(tmp_path, name, directed, bipartite):
    graph = Graph(ARCS, directed=directed, signed=True, bipartite=bipartite)
    cdcore.write(tmp_path / name, graph, np.arange(graph.n_nodes) % 2)
    copy = read(tmp_path / name, signed=True, bipartite=bipartite)
    assert copy.is_directed == READERS[name](tmp_path / name).is_directed() == directed
    assert_array_equal(dense(copy), dense(graph))
    assert_array_equal(copy.sides, graph.sides)
    cdcore.write(tmp_path / name, copy, np.arange(graph.n_nodes) % 2)
    assert "original bipartite" not in (tmp_path / name).read_text()


@pytest.mark.parametrize("name", ["g.csv", "g.parquet"])
def test_the_labels_of_two_sides_are_read_back(tmp_path, name):
    graph = Graph([(1, 1), (1, "tea"), (2, 1)], bipartite=True)
    cdcore.write(tmp_path / name, graph, [0, 1, 0, 1])
    assert cdcore.read_labels(tmp_path / name, graph).tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("convert", [lambda network: network, igraph.Graph.from_networkx])
def test_writing_keeps_the_attributes_of_edges(tmp_path, name, kind, convert):
    network = kind()
    network.add_edge("b", "a", weight=-2.0, year=np.int64(2020), role="<boss>")
    network.add_edge("b", "a", weight=1.5, year=2021)
    network.add_edge("a", "c", weight=1.0, paid=True)
    cdcore.write(tmp_path / name, convert(network), [0, 0, 1])
    copy = READERS[name](tmp_path / name)
    assert type(copy) is kind
    found = [
        (u, v, {key: data[key] for key in data.keys() - {"id", "_nx_multiedge_key"}})
        for u, v, data in copy.edges.data()
    ]
    assert found == list(network.edges.data())


PAIR = '<node id="1"/><node id="2"/>'
GML_PAIR = "node [ id 1 ] node [ id 2 ]"


def graphml(default, body):
    return f'<graphml><graph edgedefault="{default}">{PAIR}{body}</graph></graphml>'


@pytest.mark.parametrize(
    "text",
    [
        graphml("Directed", '<edge source="1" target="2"/>'),
        graphml("undirected", '<edge source="1" target="2" directed="True"/>'),
        f'<gexf><graph>{PAIR}<edge source="1" target="2" type="Directed"/></graph></gexf>',
        f'graph [ directed "1" {GML_PAIR} edge [ source 1 target 2 ] ]',
        f"graph [ Directed true {GML_PAIR} edge [ source 1 target 2 ] ]",
    ],
)
def test_direction_is_kept_however_it_is_spelled(write, text):
    assert dense(read(write(text))).tolist() == [[0, 1], [0, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (graphml("digraph", ""), "line 1: edgedefault must be 'directed' or 'undirected'"),
        (graphml("undirected", '<edge source="1" target="2" directed="yes"/>'), "not 'yes'"),
        (f"graph [ directed 2 {GML_PAIR} ]", "directed must be 0 or 1"),
        ("*Vertices 3 5\n*Edges\n", "line 1: the first mode cannot have 5 of 3"),
    ],
)
def test_an_impossible_declaration_is_refused(write, text, message):
    with pytest.raises(ValueError, match=message):
        read(write(text))


def nested(outer, inner):
    inside = f'<graph edgedefault="{inner}"><node id="4"/><edge source="3" target="4"/></graph>'
    return graphml(outer, f'<node id="3">{inside}</node><edge source="1" target="2"/>')


@pytest.mark.parametrize(
    ("text", "directed", "arcs"),
    [
        (nested("undirected", "directed"), None, [[1, 2], [2, 1], [3, 4]]),
        (nested("directed", "undirected"), None, [[1, 2], [3, 4], [4, 3]]),
        (
            f'graph [ Creator "Gephi" directed 1 {GML_PAIR} node [ id 3 ] '
            "edge [ source 1 target 2 directed 1 ] edge [ source 2 target 3 directed 0 ] ]",
            None,
            [[1, 2], [2, 3], [3, 2]],
        ),
        (
            "*Vertices 3\n*Matrix\n0 1 0\n0 0 0\n0 0 0\n*Edges\n2 3\n",
            True,
            [[1, 2], [2, 3], [3, 2]],
        ),
    ],
)
def test_an_undirected_edge_among_arcs_is_two_arcs(write, text, directed, arcs):
    graph = read(write(text), directed=directed)
    assert graph.nodes[graph.edges()].tolist() == arcs


@pytest.mark.parametrize(
    "text",
    [
        "*Vertices 3\n*Edges\n1 2\n2 1\n2 3\n",
        "% sym unweighted\n1 2\n2 1\n2 3\n",
        "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 3\n1 2\n2 1\n3 2\n",
    ],
)
def test_a_file_that_is_declared_undirected_has_no_direction_to_drop(write, text):
    assert repr(read(write(text))) == "<Graph: 3 nodes, 2 edges>"


@pytest.mark.parametrize(
    ("name", "text"), [("g.adjlist", "10 a b\n2 b\n3\na\n"), ("g.sif", "10 pp a b\n2 pp b\n3\n")]
)
def test_each_side_of_a_list_has_its_own_type_of_name(write, name, text):
    graph = read(write(text, name), bipartite=True)
    assert graph.nodes.tolist() == [(0, 2), (0, 3), (0, 10), (1, "a"), (1, "b")]
    assert cells_of(graph).tolist() == [[0, 1], [0, 0], [1, 1]]
