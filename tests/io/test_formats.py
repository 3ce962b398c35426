"""The formats beyond edge lists, GML and METIS, against the libraries that write them."""

import gzip
import io
import pickle
import sys

import igraph
import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given, settings

from cdcore import Graph, read
from tests.graphs import graphs
from tests.io.samples import SAMPLES

MTX = "%%MatrixMarket matrix coordinate real general\n"
few = settings(max_examples=settings().max_examples // 5)


def edges_in(graph):
    rows = zip(graph.nodes[graph.edges()].tolist(), graph.edge_weights().tolist(), strict=True)
    return {frozenset(ends): pytest.approx(weight) for ends, weight in rows}


def as_networkx(graph):
    network = nx.from_scipy_sparse_array(graph.to_scipy())
    return nx.relabel_nodes(network, {node: f"Zoë & {node}" for node in network})


def write_mat73(path, matrix):
    """Lay out a sparse matrix inside a struct, as MATLAB does."""
    h5py = pytest.importorskip("h5py")
    matrix = matrix.tocsc()
    with h5py.File(path, "w", userblock_size=512) as file:
        group = file.create_group("Problem/A")
        group.attrs["MATLAB_sparse"] = np.uint64(matrix.shape[0])
        group["jc"] = matrix.indptr.astype(np.uint64)
        if matrix.nnz:
            group["ir"], group["data"] = matrix.indices.astype(np.uint64), matrix.data
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("g.graphml", nx.write_graphml),
        ("g.gexf", nx.write_gexf),
        ("g.net", nx.write_pajek),
        ("g.csv", lambda network, path: nx.to_pandas_adjacency(network).to_csv(path)),
        ("g.csv", lambda n, path: nx.to_pandas_adjacency(n).to_csv(path, sep=";", decimal=",")),
        ("g.csv", lambda n, path: nx.to_pandas_adjacency(n)[::-1].to_csv(path, index_label=False)),
        (
            "g.tsv",
            lambda n, path: nx.to_pandas_adjacency(n).to_csv(path, sep="\t", index_label="id"),
        ),
    ],
)
@few
@given(graph=graphs().filter(lambda graph: graph.n_nodes > 1))
def test_what_networkx_writes(tmp_path, name, save, graph):
    network = as_networkx(graph)
    save(network, tmp_path / name)
    found = read(tmp_path / name)
    assert found.nodes.tolist() == list(network)
    assert edges_in(found) == edges_in(Graph(network))


@pytest.mark.parametrize(
    ("name", "save", "first"),
    [
        ("g.mtx", scipy.io.mmwrite, 1),
        ("g.mtx", lambda path, matrix: scipy.io.mmwrite(path, matrix.toarray()), 1),
        ("g.npz", scipy.sparse.save_npz, 0),
        ("g.mat", lambda path, matrix: scipy.io.savemat(path, {"M": matrix, "note": "x"}), 1),
        ("g.mat", lambda path, matrix: scipy.io.savemat(path, {"s": {"M": matrix.toarray()}}), 1),
        ("g.mat", write_mat73, 1),
    ],
)
@few
@given(graph=graphs().filter(lambda graph: graph.n_nodes > 1))
def test_what_scipy_writes(tmp_path, name, save, first, graph):
    save(tmp_path / name, graph.to_scipy())
    unnamed = tmp_path / "data"
    unnamed.write_bytes(gzip.compress((tmp_path / name).read_bytes()))
    for found in read(tmp_path / name), read(unnamed):
        assert found.nodes.tolist() == list(range(first, first + graph.n_nodes))
        assert found.to_scipy().toarray() == pytest.approx(graph.to_scipy().toarray())


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
@few
@given(graph=graphs([None]))
def test_networkxs_adjacency_lists(tmp_path, delimiter, graph):
    nx.write_adjlist(nx.Graph(graph.to_scipy()), tmp_path / "g.adjlist", delimiter=delimiter)
    assert read(tmp_path / "g.adjlist") == graph


def test_igraphs_graphml_is_named_by_name(tmp_path):
    theirs = igraph.Graph.TupleList([("x", "y", 2.0), ("y", "z", 3.0)], weights=True)
    theirs.vs["club"] = [1, 1, 2]
    theirs.write_graphml(str(tmp_path / "g.graphml"))
    found = read(tmp_path / "g.graphml")
    assert (found, found.node_attributes["club"].tolist()) == (Graph(theirs), [1, 1, 2])


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("g.sif", SAMPLES["sif"], [("a b", "c"), ("a b", "d"), ("c", "d")]),
        ("g.sif", "1 pp 2 3\r\n\r\n2 pd 1", [(1, 2), (1, 3)]),
        ("g.adjlist", "1: 2, 3\n2: 1\n4:", [(1, 2), (1, 3)]),
        ("out.x", SAMPLES["konect"], [(1, 2, 1.5), (2, 3, 2)]),
        ("out.x", "% bip unweighted\n1 1 1 99\n2 1 1 99", [(1, -1), (2, -1)]),
        ("out.x", "% asym positive\n1 2\n1 2\n2 3", [(1, 2, 2), (2, 3, 1)]),
        ("g.txt", SAMPLES["pajek"], [("a b", "c", 1.5), ("c", "d", 1)]),
        ("g.net", "*vertices 3\r*arcs\r1 2 c Blue\r2 3 2 c Red", [(1, 2, 1), (2, 3, 2)]),
        (
            "g.paj",
            "*Network n\n*Vertices 2\n*Edges\n1 2\n*Partition p\n*Vertices 2\n1\n2",
            [(1, 2)],
        ),
        ("g.net", "*Vertices 3\n*Matrix\n0 2 0\n2 0 0\n0 0 0", [(1, 2, 2)]),
        ("g.csv", "Friends\n\n" + SAMPLES["matrix"], [("a", "b", 1.5), ("b", "c", 2)]),
        ("g.csv", ",1,2,3\n1,0,1,0\n2,1,0,1\n3,0,1,0", [(1, 2), (2, 3)]),
        ("g.csv", "source,target,weight\n1,2,3\n2,3,5\n3,4,4", [(1, 2, 3), (2, 3, 5), (3, 4, 4)]),
        (
            "g.csv",
            "Sum,Columns\nRows,a,b,Grand Total\na,,1,1\nb,1,,1\nGrand Total,1,1,2",
            [("a", "b")],
        ),
        ("g.csv", '"","a","b"\n"a",NA,2\n"b",2,NA', [("a", "b", 2)]),
        ("g.adjlist", "Ann Lee: Bo Li, Cy\r\nCy:", [("Ann Lee", "Bo Li"), ("Ann Lee", "Cy")]),
        ("g.sif", "# a note\na interacts with b", [("a", "b")]),
        ("g.mtx", MTX.replace("general", "symmetric") + "2 2 2\n1 2 3\n2 1 3\n", [(1, 2, 3)]),
        ("g.mtx", "%%MatrixMarket matrix array real general\n0 0\n", []),
        ("g.txt", SAMPLES["mtx"], [(1, 2, 1.5), (2, 3, 2)]),
        (
            "g.mtx",
            "%MatrixMarket matrix coordinate pattern general\r\n2 2 2\r\n1 2\r\n1 2",
            [(1, 2)],
        ),
        ("g.txt", SAMPLES["gml"], [(1, 2, 3)]),
        ("g.xml", SAMPLES["graphml"], [("a", "b", 1.5)]),
        ("g.graphml", SAMPLES["graphml"].replace('<data key="w">1.5</data>', ""), [("a", "b", 2)]),
        ("g.xml", "\ufeff<?xml version='1.0'?><!-- x -->" + SAMPLES["gexf"], [("a", "b", 1.5)]),
    ],
)
def test_files_as_people_save_them(write, name, text, expected):
    assert edges_in(read(write(text, name))) == edges_in(Graph(expected))


def test_attributes_have_their_types_and_defaults(write):
    assert read(write(SAMPLES["gexf"])).node_attributes["k"].tolist() == [2, 1]
    assert read(write(SAMPLES["graphml"])).node_attributes["k"].tolist() == ["x", None]


def test_graphml_with_numbered_ids_is_named_by_label(write):
    nodes = "".join(
        f'<node id="{i}"><data key="label">{x}</data></node>' for i, x in enumerate("ab")
    )
    assert read(write(f"<graphml><graph>{nodes}</graph></graphml>")).nodes.tolist() == ["a", "b"]


def test_matlab_variables(tmp_path):
    path = tmp_path / "g.mat"
    scipy.io.savemat(path, {"first": np.ones((3, 3)), "second": np.eye(3), "group": [1, 1, 2]})
    with pytest.raises(ValueError, match=r"\['first', 'second'\]; name one with variable="):
        read(path)
    found = read(path, variable="second")
    assert (found.n_edges, found.node_attributes["group"].tolist()) == (3, [1, 1, 2])


def test_standard_input(monkeypatch):
    data = gzip.compress(SAMPLES["gml"].encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert read("-").n_edges == 1


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.mtx", MTX + "2000000000 2000000000 0", "declares 2,000,000,000 nodes"),
        ("g.mtx", MTX + "9 9 2000000000\n1 2 1", "line 2: 2,000,000,000 entries"),
        ("g.mtx", MTX + "2 3 1\n1 2 1", "line 2: .* square"),
        ("g.mtx", MTX + "2 2 1\n1 2 1,5", "line 3: expected a weight"),
        ("g.mtx", MTX + "2 2 1\n1 3 1", "line 3: "),
        ("g.mtx", MTX + "2 2 2\n1 2 1\n\n2 1 -1", "line 5: an edge has weight -1"),
        ("g.mtx", MTX + "3 3 2\n1 2 1\n2 3 1 7", "line 4: expected 3 numbers"),
        ("g.mtx", MTX + "3 3 1\n1 2.5 3", "line 3: expected a node"),
        ("g.csv", ",a,b,c\na,0,1,2\nb,1,0,4\nc,2\n", "line 4: expected a name and 3 numbers"),
        ("g.csv", ",0,1,2\n0,0,1,1\n1,1,0,0\n2,1,0,0", "looks like an adjacency matrix"),
        *[("g.adjlist", x, "line 1: expected a node") for x in ("a:b,c", "0: [1, 2]", "a -> b c")],
        ("g.net", "*Vertices 2000000000\n*Edges\n1 2", "declares 2,000,000,000 nodes"),
        ("g.net", "*Vertices 2\n*Edges\n1 2\n1 3", "line 4: expected a node from 1 to 2"),
        ("g.net", "*Vertices 2\n*Edges\n1 2 1,5", "line 3: expected a weight"),
        ("g.net", "*Vertices 2\n*Edges\n*Vertices 2", "line 3: a second network"),
        ("g.net", "1 2\n2 3", "line 1: expected a heading"),
        ("g.sif", "a pp b\nb c", "line 2: expected a node alone"),
        ("g.konect", "% sym signed\n1 2 -1", "line 2: an edge has weight -1"),
        ("g.csv", ",a,b\na,0,x\nb,1,0", "line 2: the weight 'x'"),
        ("g.csv", ",a,a\na,0,1\na,1,0", "line 1: two nodes .* same name"),
        ("g.graphml", "<graphml><graph>\n<node/>", "line 2: this element has no id"),
        (
            "g.graphml",
            '<graphml><graph>\n<edge source="a" target="b"/></graph></graphml>',
            "line 2: no node",
        ),
        ("g.graphml", "<graphml><graph/>\n<graph/></graphml>", "line 2: .* more than one graph"),
        ("g.graphml", "<graphml><graph><hyperedge/>", "hyperedge"),
        ("g.graphml", "<graphml>" + "<a>" * 200, "nested more than 100 deep"),
        ("g.graphml", '<!DOCTYPE g [<!ENTITY a "b">]><graphml/>', "declares an entity"),
        ("g.graphml", SAMPLES["gexf"], "expected <graphml>"),
        ("g.gexf", SAMPLES["gexf"].replace('"a"', '"é"').encode("cp1252"), "line 2: .*encoding="),
        ("g.gexf", SAMPLES["gexf"][:-20], "line 4: "),
        *[(name, "1 2", "cannot read it as") for name in ("g.mat", "g.npz", "g.parquet")],
    ],
)
def test_broken_files_name_the_line_and_cause(write, name, text, message):
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        read(write(text, name))


def test_a_huge_declared_shape_is_refused(tmp_path):
    scipy.sparse.save_npz(tmp_path / "g.npz", scipy.sparse.coo_array((2 * 10**9, 2 * 10**9)))
    with pytest.raises(ValueError, match="declares 2,000,000,000 nodes"):
        read(tmp_path / "g.npz")


def test_nothing_is_unpickled(tmp_path, monkeypatch):
    np.savez(tmp_path / "g.npz", format=np.array(["csr"], object))
    monkeypatch.setattr(pickle, "load", lambda *_, **__: pytest.fail("unpickled"))
    with pytest.raises(ValueError, match="cannot read it as"):
        read(tmp_path / "g.npz")


def test_a_missing_extra_is_named(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(ImportError, match=r"cdcore\[io\]"):
        read(write("", "g.parquet"))


@pytest.mark.parametrize(
    ("name", "text"),
    [("g.csv", ",a,b\na,0,-1\nb,-1,0"), ("g.net", "*Vertices 2\n*Matrix\n0 -1\n-1 0")],
)
def test_a_signed_matrix_is_read_without_its_weights(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert read(tmp_path / name, weight=None).edges().tolist() == [[0, 1]]


@pytest.mark.parametrize("layout", [np.asarray, scipy.sparse.coo_array])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint32, np.uint64, np.int64, np.float32])
@pytest.mark.parametrize(
    ("rows", "symmetry"),
    [
        ([[0, 1, 0], [1, 3, 2], [0, 2, 0]], "symmetric"),
        ([[0, 1, 0], [1, 3, 2], [0, 2, 0]], "hermitian"),
        ([[0, 1, 0], [1, 0, 2], [0, 0, 0]], "general"),
        ([[0, 1, 0], [1, 0, 1], [0, 0, 0]], "general"),
    ],
)
def test_matrix_market_equals_the_matrix_in_memory(tmp_path, layout, dtype, rows, symmetry):
    matrix = layout(np.array(rows, dtype))
    scipy.io.mmwrite(tmp_path / "g.mtx", matrix, symmetry=symmetry)
    assert (read(tmp_path / "g.mtx").to_scipy() != Graph(matrix).to_scipy()).nnz == 0


@pytest.mark.parametrize("layout", [np.asarray, scipy.sparse.coo_array])
def test_a_skew_symmetric_matrix_needs_signs_and_direction(tmp_path, layout):
    scipy.io.mmwrite(tmp_path / "g.mtx", layout(np.array([[0, -1, 0], [1, 0, -2], [0, 2, 0]])))
    with pytest.raises(ValueError, match="pass weight=None, or signed=True and directed=True"):
        read(tmp_path / "g.mtx")
    assert read(tmp_path / "g.mtx", weight=None) == Graph([(1, 2), (2, 3)])


@pytest.mark.parametrize("weight", ["weight", None])
@pytest.mark.parametrize(("structure", "expected"), [("sym", [(2, 3)]), ("asym", [(2, 3), (3, 4)])])
def test_edges_removed_from_a_dynamic_network_go(write, weight, structure, expected):
    rows = "1 2 +1 1\n2 3 1 2\n1 2 -1 3\n2 3 -1 4\n2 3 +1 5\n3 4 +1 6\n4 3 -1 7\n"
    graph = read(write(f"% {structure} dynamic\n{rows}"), weight=weight)
    assert graph == Graph.from_edges(
        *zip(*expected, strict=True), nodes=[1, 2, 3, 4], directed=structure == "asym"
    )
    with pytest.raises(ValueError, match=r"line 2: expected \+1 to add"):
        read(write(f"% {structure} dynamic\n1 2 5 1\n"), weight=weight)


@pytest.mark.parametrize("kind", ["positive", "multiposweighted", "multiweighted", "multisigned"])
def test_rows_of_a_konect_multigraph_add_up_in_either_order(write, kind):
    path = write(f"% sym {kind}\n1 2 2\n2 1 2\n")
    assert read(path).edge_weights().tolist() == [4]
    assert read(path, weight=None) == Graph([(1, 2, 2)])


@pytest.mark.parametrize("weight", ["weight", None])
@pytest.mark.parametrize("kind", [nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("format", ["graphml", "gexf", "gml", "pajek"])
def test_parallel_edges_are_read_as_from_memory(tmp_path, format, kind, weight):
    network = kind()
    network.add_weighted_edges_from([("a", "b", 2), ("a", "b", 5), ("b", "c", 3), ("c", "c", 4)])
    getattr(nx, f"write_{format}")(network, tmp_path / "graph")
    found = read(tmp_path / "graph", format=format, weight=weight)
    assert found == Graph(network, weight=weight)
    assert found.edge_weights().tolist() == ([7, 3, 4] if weight else [2, 1, 1])


@pytest.mark.parametrize(
    ("name", "text", "edges"),
    [
        ("g.adjlist", "a b\n#ai a c", [("a", "b"), ("#ai", "a"), ("#ai", "c")]),
        ("g.adjlist", "#ai b\nb c", [("#ai", "b"), ("b", "c")]),
        ("g.adjlist", "#ai x\nb #ml", [("#ai", "x"), ("b", "#ml")]),
        ("g.adjlist", "1 2\n#ai 1", [("1", "2"), ("#ai", "1")]),
        ("g.adjlist", "a: b\n#ai: a, c", [("a", "b"), ("#ai", "a"), ("#ai", "c")]),
        ("g.sif", "a pp b\n#ai pp a", [("a", "b"), ("#ai", "a")]),
    ],
)
def test_a_hashtag_in_a_list_is_not_dropped_as_a_comment(write, name, text, edges):
    with pytest.raises(ValueError, match="comment or data"):
        read(write(text, name))
    assert read(write(text, name), comments="") == Graph(edges)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.adjlist", "#friends by hand\n1 2\n#3 4\n#end of it"),
        ("g.adjlist", "#run.py 1\n# GMT Mon Jan  1 00:00:00 2024\n# \n1 2"),
        ("g.sif", "source\tinteraction\ttarget\n1\tpp\t2"),
    ],
)
def test_notes_and_headers_in_a_list_are_skipped(write, name, text):
    assert read(write(text, name)) == Graph([(1, 2)])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.adjlist", "1 2.0\n2 1.0", "both occur"),
        ("g.sif", "1 pp 2\n2 pp nan", "node is missing"),
        ("g.csv", ",a,b,c,d\na,0,1,0,0\nb,1,0,2,0\nc,0,2,0,5\nd,0,0.", "a name and 4 numbers"),
    ],
)
def test_lists_and_matrices_are_checked_as_edge_lists_are(write, name, text, message):
    with pytest.raises(ValueError, match=message):
        read(write(text, name))


@pytest.mark.parametrize(
    ("format", "weight", "ignored"),
    [
        ("konect", "weight", {"time"}),
        ("pajek", "weight", set()),
        ("metis", "weight", set()),
        ("gml", "value", set()),
        ("graphml", "weight", set()),
        ("gexf", "weight", set()),
        ("sif", None, {"interaction"}),
        ("adjlist", None, set()),
    ],
)
def test_info_names_the_edge_attributes(write, format, weight, ignored):
    info = read(write(SAMPLES[format]), format=format).info
    assert (info.weight, set(info.ignored)) == (weight, ignored)
    info = read(write(SAMPLES[format]), format=format, weight=None).info
    assert (info.weight, set(info.ignored)) == (None, {weight, *ignored} - {None})


def test_only_real_arrays_count_in_matlab_73(tmp_path):
    h5py = pytest.importorskip("h5py")
    path = tmp_path / "g.mat"
    complex_type = [("real", float), ("imag", float)]
    with h5py.File(path, "w", userblock_size=512) as file:
        content = file.create_dataset("#refs#/a", data=np.ones((2, 2)))
        for name, matlab_class, values in [
            ("links", "logical", np.array([[0, 1], [1, 0]], np.uint8)),
            ("group", "int32", np.array([[4], [5]], np.int32)),
            ("text", "char", np.full((2, 2), 97, np.uint16)),
            ("word", "char", np.full((2, 1), 97, np.uint16)),
            ("cells", "cell", np.full((2, 2), content.ref, h5py.ref_dtype)),
            ("object", "string", np.ones((2, 1), np.uint32)),
            ("phases", "double", np.ones((2, 2), complex_type)),
            ("nothing", "double", np.zeros(2, np.uint64)),
        ]:
            file.create_dataset(name, data=values).attrs["MATLAB_class"] = np.bytes_(matlab_class)
        file["nothing"].attrs["MATLAB_empty"] = np.uint8(1)
        sparse = file.create_group("sparse_phases")
        sparse.attrs["MATLAB_sparse"] = np.uint64(2)
        sparse.update(jc=[0, 1, 1], ir=[1], data=np.ones(1, complex_type))
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    graph = read(path)
    assert (graph, graph.info.variable) == (Graph([(1, 2)]), "links")
    assert {key: x.tolist() for key, x in graph.node_attributes.items()} == {"group": [4, 5]}


@pytest.mark.parametrize("gap", ["", "NA"])
@pytest.mark.parametrize("format", [None, "matrix"])
def test_weights_beside_an_empty_diagonal_are_not_taken_for_names(write, gap, format):
    path = write(f"{gap},0.5,0.2\n0.5,{gap},0.7\n0.2,0.7,{gap}\n")
    with pytest.raises(ValueError, match=r"line 1: .* could be names or weights"):
        read(path, format=format)
    assert read(path, format="matrix", header=False).edge_weights().tolist() == [0.5, 0.2, 0.7]
    assert read(path, format="matrix", header=True).nodes.tolist() == ["0.5", "0.2"]


def test_counts_beside_an_empty_diagonal_are_names_only_if_they_ascend(write):
    with pytest.raises(ValueError, match="could be names or weights"):
        read(write(",5,3\n5,,2\n3,2,\n"))
    assert read(write(",3,5\n3,,2\n5,2,\n")) == Graph([(3, 5, 2.0)])
    assert read(write(",3.0,5.0\n3.0,,2\n5.0,2,\n")).n_nodes == 2


def test_a_matrix_of_numbers_alone_follows_the_option_header(write):
    path = write("0,7,8,9\n7,0,5,0\n8,5,0,2\n9,0,2,0\n")
    assert read(path, format="matrix", header=True) == Graph([(7, 8, 5.0), (8, 9, 2.0)])
    assert read(path, format="matrix", header=False).n_nodes == 4


@pytest.mark.parametrize("separator", " ,")
def test_an_adjacency_list_may_begin_with_many_isolated_nodes(write, separator):
    text = "# a note\n" + "".join(f"node{i}\n" for i in range(5000)) + separator.join("abc")
    graph = read(write(text, "g.adjlist"))
    assert graph.nodes[graph.edges()].tolist() == [["a", "b"], ["a", "c"]]
