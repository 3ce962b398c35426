"""Evidence or refusal: each table as a text file, in Parquet, as two frames and on Dask."""

import ast
import io
import re
from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cdcore
from cdcore import Graph, read
from tests.distributed.conftest import instant  # noqa: F401
from tests.distributed.test_methods import assert_same_graph, dd
from tests.graphs import BRIDGED, cycle, fewer, random_graph, star

TRIANGLE = [("a", "b"), ("b", "c"), ("c", "a")]
PATH = TRIANGLE[:2]
NUMBERED = [(1, 2), (2, 3), (3, 1)]
WAYS = "text", "parquet", "pandas", "polars", "Dask text", "Dask frame"


@pytest.fixture(params=WAYS)
def load(request, tmp_path, instant):  # noqa: F811
    """Read CSV whose rows are parted by " / ". Returns the graph, after checking any expected."""

    def load(rows, expected=None, has_header=True, **options):
        path, way = tmp_path / "table.csv", request.param
        path.write_text(rows.replace(" / ", "\n") + "\n")
        frame = pd.read_csv(path, header=0 if has_header else None)
        if way == "parquet":
            path = tmp_path / "table.parquet"
            frame.rename(columns=str).to_parquet(path)
        if way == "polars":
            frame = pl.DataFrame({str(name): column for name, column in frame.items()})
        if way.startswith("Dask"):
            edges = path if way == "Dask text" else dd.from_pandas(frame, npartitions=2)
            graph = cdcore.distributed.read(edges, instant(), **options)
            if expected is not None:
                assert_same_graph(graph, expected)
            return graph
        graph = read(path, **options) if way in ("text", "parquet") else Graph(frame, **options)
        assert expected is None or graph == expected
        return graph

    return load


def advice_in(error):
    """Return the first value that a message gives for each option."""
    found = re.findall(r"\b(source|target|weight|header)=('[^']*'|\w+)", str(error))
    return {name: ast.literal_eval(value) for name, value in reversed(found)}


@pytest.mark.parametrize(
    ("rows", "edges"),
    [
        ("payer,payee / 1,2 / 2,3 / 3,1", NUMBERED),
        ("value,count / 1,2 / 2,3 / 3,1", NUMBERED),
        ("Source,Target,Type,Id,Label / a,b,Undirected,0, / b,c,Undirected,1,", PATH),
        ("id,dst,src,distance / 1,b,a,0 / 2,c,b,9", PATH),
        ("start,end,from,to / 5,6,a,b / 6,7,b,c", PATH),
        ("x,y,created_at / 1,2,1700000000 / 2,3,1700000500 / 3,1,0", NUMBERED),
        ("x,y,when / 1,2,2024-01-05 / 2,3,2024-02-01 / 3,1,2024-02-02", NUMBERED),
        ("x,y,stamp / a,b,1700000000 / b,c,1700000500", PATH),
        ("x,y,edge_id / a,b,7 / b,c,8", PATH),
        ("x,y,kind / 1,2,friend / 2,3,foe / 3,1,foe", NUMBERED),
        ("x,y,Count / a,b,2 / b,c,3", [("a", "b", 2), ("b", "c", 3)]),
        ("weight,x,y / 2,a,b / 3,b,c", [("a", "b", 2), ("b", "c", 3)]),
        ("v,w,weight / a,b,2 / b,c,3", [("a", "b", 2), ("b", "c", 3)]),
        ("source,target,value / a,b,high / b,c,low", PATH),
        ("source,target,score,weight / a,b,9,2 / b,c,9,3", [("a", "b", 2), ("b", "c", 3)]),
        (",x,y / 0,1,2 / 1,2,3 / 2,3,1", NUMBERED),
    ],
)
def test_evidence_needs_no_option(load, rows, edges):
    load(rows, Graph(edges))


@pytest.mark.parametrize(
    "edges",
    [
        [(5, 1, 7), (1, 2, 9)],
        [(u, v, 1 + u % 3) for u, v in cycle(9)][::-1],
        [(i + 1, i + 2, 3 + i % 2) for i in range(9)],
        [(u, v, weight) for (u, v), weight in zip(BRIDGED, (1, 2, 3, 4, 5, 1, 2), strict=True)],
        [(user, 100 + user * item % 9, 1 + item) for user in range(1, 30) for item in range(5)],
        [(u + 1, v + 1, 0.5) for v, u in star(5)],
        [("a", "b", 2e9), ("b", "c", 1e9)],
    ],
)
def test_u_v_w_needs_no_option(load, edges):
    rows = " / ".join(",".join(map(str, edge)) for edge in edges)
    expected = Graph.from_edges(*zip(*edges, strict=True))
    assert load(rows, expected, has_header=False).info.weight in ("2", "column 3")
    assert Graph(edges) == expected


@pytest.mark.parametrize(
    ("rows", "has_header", "edges"),
    [
        ("txn_id,payer,payee / 1,a,b / 2,b,c / 3,c,a", True, TRIANGLE),
        ("txn,payer,payee / t9,a,b / t4,b,c / t7,c,a", True, TRIANGLE),
        ("id,citing,cited / 1,1,2 / 2,2,3 / 3,3,1", True, NUMBERED),
        ("id,citing,cited / 1,2,3 / 2,3,1 / 3,1,2", True, NUMBERED),
        ("index,x,y / 3,1,2 / 9,2,3 / 11,3,1", True, NUMBERED),
        ("season,home,away / 2001,1,2 / 2001,2,3 / 2003,3,1", True, NUMBERED),
        ("start,end,x,y / 1,5,a,b / 2,9,b,c / 4,7,c,a", True, TRIANGLE),
        ("20,1,2 / 20,2,3 / 40,3,1", False, NUMBERED),
        ("e,1,2 / e,2,3 / e,3,1", False, NUMBERED),
        ("index,x,y / 0,1,2 / 1,2,3 / 2,3,1", True, NUMBERED),
        ("ref,paper_id,cited_id / 71,1,2 / 35,2,3 / 48,3,1", True, NUMBERED),
        ("day,x,y / 2024-01-01,a,b / 2024-01-01,b,c / 2024-01-02,c,a", True, TRIANGLE),
        ("head,relation,tail / a,likes,b / b,likes,c / c,knows,a", True, TRIANGLE),
        ("from,to,x,y / 2020-01-01,2021-01-01,a,b / 2021-01-01,2022-01-01,b,c", True, PATH),
        ("source,from,to / web,a,b / app,b,c", True, PATH),
        ("0,a,b / 1,b,c / 2,c,a", False, TRIANGLE),
        ("4,5,6 / 5,6,7 / 6,7,5", False, [(5, 6), (6, 7), (7, 5)]),
        ("905,1,2 / 331,2,3 / 740,3,1", False, NUMBERED),
        ("1700000000,1,2 / 1700000000,2,3 / 1700000060,3,1", False, NUMBERED),
        ("a,likes,b / b,likes,c / c,knows,a", False, TRIANGLE),
    ],
)
def test_nodes_in_other_columns_are_refused_until_named(load, rows, has_header, edges):
    with pytest.raises(ValueError, match=r"cannot tell|looks like") as refusal:
        load(rows, None, has_header)
    options = advice_in(refusal.value)
    if "header" in options:
        options["header"] = has_header
    load(rows, Graph(edges), has_header, **options)


@pytest.mark.parametrize("name", ["distance_km", "cost_usd", "p_value", "is_fraud", "paid"])
def test_any_other_number_is_no_weight_until_named(load, name):
    rows = f"x,y,{name} / a,b,0 / b,c,5 / c,a,2 / c,d,1 / d,e,1"
    with pytest.raises(ValueError, match=f"weight='{name}' .* weight=None"):
        load(rows)
    edges = [*TRIANGLE, ("c", "d"), ("d", "e")]
    assert load(rows, Graph(edges), weight=None).info.ignored == (name,)
    weighted = Graph.from_edges(*zip(*edges, strict=True), [0, 5, 2, 1, 1])
    assert f"weighted by '{name}'" in repr(load(rows, weighted, weight=name))


@pytest.mark.parametrize(
    ("rows", "has_header"),
    [
        ("p1,p2,neighborhood,combined_score / a,b,0,900 / b,c,0,800 / c,a,40,700", True),
        ("source,target,count,score / a,b,1,2 / b,c,3,4", True),
        ("a,b,0.5,7 / b,c,4,8", False),
        ("a,b,1999 / b,c,2004", False),
        ("a,b,0 / b,c,1 / c,a,2", False),
        ("a,b,0 / b,c,0 / c,b,1 / c,a,0", False),
        (" / ".join(f"n{i % 4},n{i % 3},{i * i + 5}" for i in range(12)), False),
    ],
)
def test_numbers_that_may_be_no_weights_are_refused(load, rows, has_header):
    with pytest.raises(ValueError, match="holds weights, if any") as refusal:
        load(rows, None, has_header)
    assert load(rows, None, has_header, **advice_in(refusal.value)).info.weight
    assert not load(rows, None, has_header, weight=None).is_weighted


def test_flags_are_weights_once_they_are_named(load):
    assert load("x,y,is_paid / a,b,True / b,c,False", weight="is_paid").n_edges == 1


def test_counts_by_pair_are_refused_until_they_are_a_table():
    counts = pd.DataFrame([*PATH, ("a", "b")], columns=["x", "y"]).value_counts()
    with pytest.raises(TypeError, match="reset_index"):
        Graph(counts)
    assert Graph(counts.reset_index(name="weight")) == Graph([("a", "b", 2), ("b", "c", 1)])


def test_a_third_column_of_unix_times_is_no_weight(load):
    load("a,b,1082040961 / b,c,1082155839", Graph(PATH), has_header=False)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("row_0,x,y,z / a,1,1,0 / b,1,1,0 / c,0,0,1 / d,0,0,1", "bipartite=True"),
        ("user,x,y / a,1,2 / b,3,4 / c,5,6 / d,1,1 / e,2,2", "bipartite=True"),
        ("user,x,y / 11,1,0 / 15,0,4 / 12,5,0", "bipartite=True"),
        ("a,b,c,d / 0,1,0,0 / 1,0,1,0 / 0,1,0,1 / 0,0,1,0", "adjacency matrix"),
        ("0,1,2 / 0,1,0 / 1,0,1 / 0,1,0", "adjacency matrix|could be a matrix|header or data"),
        ("u,v,w,x / 0,1,0,1 / 1,0,1,0 / 0,1,0,0 / 1,0,0,0", "adjacency matrix"),
        ("Source,Type,Weight / a,Directed,1 / b,Directed,2", "cannot tell"),
        ("Target,Weight,Type / a,1,Directed / b,2,Directed", "cannot tell"),
        ("doc,from,the,to / a,0,1,0 / b,1,2,1 / c,0,3,0 / d,2,0,1", "bipartite=True"),
        ("lat,lon / 0.1,0.5 / 0.3,0.9 / 0.7,0.2", "cannot tell"),
        ("source,target,count / a,b,3 / b,c,many", "many"),
        ("source,target / 1,2 / 2,3 / 3,1 / ,1", "empty|missing|no value"),
        ("source,target,weight / a,b,1 / c,,5", "empty|missing|no value"),
        ("x,y / 1,2 / 3, / 2,4", "two nodes|missing|no value"),
        ("source,target / 1.0,2.0 / 2.0,nan", "missing|no value"),
        ("source,target / 1,2 / 2,NA", "missing|no value"),
        ("source,target / 1,0; / 2,0; / 2,1;", "both occur|different types"),
        ("source,target / a,b; / b,c; / c,a;", "both occur"),
    ],
)
@pytest.mark.parametrize("weight", ["weight", None])
def test_what_is_no_clean_list_of_edges_is_refused(load, rows, message, weight):
    if weight is None and ("count" in rows or "weight" in rows):
        load(rows.rpartition(" / ")[0], weight=None)
        return
    with pytest.raises(ValueError, match=message):
        load(rows, weight=weight)


@pytest.mark.parametrize(
    ("rows", "edges", "isolated"),
    [
        ("Source,Target / a,b / c, / b,d", [("a", "b"), ("b", "d")], "c"),
        ("Source,Target,Weight / a,b,2 / b,d,3 / c,,", [("a", "b", 2), ("b", "d", 3)], "c"),
    ],
)
def test_a_row_without_a_target_is_a_node(load, rows, edges, isolated):
    nodes = sorted({isolated, *(node for edge in edges for node in edge[:2])})
    expected = Graph.from_edges(*zip(*edges, strict=True), nodes=nodes)
    load(rows, expected)


@pytest.mark.parametrize(
    ("rows", "edges"),
    [
        ("source,target / a,b / \ufeffsource,target / b,c", PATH),
        ("Source,Target,Weight / a,b,2 / source,target,weight / b,c,3", [(*"ab", 2), (*"bc", 3)]),
        ("payer,payee,count / a,b,2 / payer,payee,count / b,c,3", [(*"ab", 2), (*"bc", 3)]),
    ],
)
def test_the_header_of_a_joined_export_is_no_edge(load, rows, edges):
    load(rows, Graph(edges))


def test_a_row_like_the_header_is_an_edge_among_such_nodes():
    for edges in [("source", "target"), ("target", "a")], [("x", "y"), ("p", "q")]:
        assert Graph(pd.DataFrame(edges, columns=edges[0])) == Graph(edges)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_a_null_target_is_no_node_where_its_source_has_edges(make):
    with pytest.raises(ValueError, match="missing"):
        Graph(make({"source": ["a", "b"], "target": ["b", None]}))


def test_long_ids_are_never_rounded(tmp_path):
    a, b, c = (2**60 + i for i in range(3))
    table = pl.DataFrame({"source": [a, b, 5], "target": [b, c, None]})
    table.write_parquet(tmp_path / "g.parquet")
    nullable = pd.DataFrame(table.to_dict(as_series=False), dtype="Int64")
    expected = Graph.from_edges([a, b], [b, c], nodes=[5, a, b, c])
    assert Graph(table) == Graph(nullable) == read(tmp_path / "g.parquet") == expected
    with pytest.raises(ValueError, match="too large for float64"):
        Graph(pd.DataFrame({"source": [a, b], "target": [float(b), float(c)]}))


@pytest.mark.parametrize(
    ("one", "other"), [("b", "b "), ("Zoë", "Zoe\u0308"), ("a", "\ufeffa"), ("0", "0;")]
)
def test_two_spellings_in_memory_are_refused_except_in_arrays(one, other):
    edges = [(one, "x"), (other, "y"), ("x", "y")]
    for data in edges, pd.DataFrame(edges, columns=["source", "target"]):
        with pytest.raises(ValueError, match=r"both occur.*Graph\.from_edges"):
            Graph(data)
    assert Graph.from_edges(*zip(*edges, strict=True)).n_nodes == 4


def test_arrays_of_edges_must_have_an_order():
    for arrays in ([5, 6], [6, 7], {1: 5, 2: 7}), ({5, 6}, {6, 7}):
        with pytest.raises(TypeError, match="paired by position"):
            Graph.from_edges(*arrays)


def test_a_gap_does_not_turn_integers_into_floats(write):
    path = write("Source,Target\n1,2\n2,4\n3,")
    for graph in read(path), Graph(pd.read_csv(path)), Graph(pl.read_csv(path)):
        assert (graph.nodes.tolist(), graph.nodes.dtype, graph.n_edges) == ([1, 2, 3, 4], int, 2)


def test_a_number_beside_its_text_is_one_node_or_an_error(write):
    text = "source,target\n1,2\n2,3\n3,1\n3,X"
    assert read(write(text)).n_nodes == 4
    for data in pd.read_csv(io.StringIO(text)), [(1, "2"), (2, "x")], [(1.0, "1"), (2, 3)]:
        with pytest.raises(ValueError, match="both occur"):
            Graph(data)
    assert Graph.from_edges([1], ["1"], nodes=[1, "1"]).n_nodes == 2


def test_masked_values_are_missing():
    values = np.ma.array([1, 2], mask=[False, True])
    for arrays in ([0, 1], values), ([0, 1], [1, 2], values):
        with pytest.raises(ValueError, match="row 1 is masked"):
            Graph.from_edges(*arrays)


@pytest.mark.parametrize("convert", [Decimal, str, int])
def test_weights_of_any_numeric_type_are_used(convert, tmp_path):
    table = pd.DataFrame(BRIDGED, columns=["source", "target"])
    table["count"] = pd.Series([convert(x) for x in (1, 1, 1, 1, 1, 1, 10)], dtype=object)
    table.to_parquet(tmp_path / "edges.parquet")
    for graph in Graph(table), Graph(pl.from_pandas(table)), read(tmp_path / "edges.parquet"):
        assert cdcore.leiden(graph).communities == [{0, 1}, {2, 3}, {4, 5}]


EXTRA_COLUMNS = {
    "counter": lambda random, m: np.arange(m) + random.integers(2),
    "id": lambda random, m: random.permutation(10 * m)[:m] + 1000,
    "code": lambda random, m: [f"t{each}" for each in random.permutation(m)],
    "seconds": lambda random, m: np.sort(random.integers(16 * 10**8, 17 * 10**8, m)),
    "date": lambda random, m: [f"2024-03-{each:02}" for each in random.integers(1, 29, m)],
    "category": lambda random, m: random.choice(["red", "green", "blue"], m),
    "grade": lambda random, m: random.integers(0, 5, m),
    "amount": lambda random, m: random.integers(1, 40, m),
    "measurement": lambda random, m: random.lognormal(size=m),
    "flag": lambda random, m: random.random(m) < 0.5,
}
# Any names but the usual ones of nodes and weights, which are evidence.
NAMES = [
    "a",
    "b",
    "x",
    "y",
    "payer",
    "payee",
    "id",
    "txn_id",
    "user_id",
    "time",
    "created_at",
    "kind",
    "cost",
    "distance",
    "label",
    "key",
]


@fewer(2)
@given(
    seed=st.integers(0, 2**32),
    extras=st.lists(st.sampled_from(list(EXTRA_COLUMNS)), min_size=1, max_size=4),
    names=st.permutations(NAMES),
    has_words=st.booleans(),
)
def test_a_known_graph_among_other_columns_is_read_or_refused(load, seed, extras, names, has_words):
    random = np.random.default_rng(seed)
    edges = random_graph(seed, 30, 9, None).edges()
    edges = random.permutation(edges) if seed % 2 else edges
    ends = [[f"n{node}" if has_words else node for node in end] for end in edges.T.tolist()]
    columns = [*ends, *(EXTRA_COLUMNS[kind](random, len(edges)) for kind in extras)]
    order = random.permutation(len(columns))
    rows = pd.DataFrame({names[i]: columns[i] for i in order}).to_csv(index=False)
    expected = Graph.from_edges(*ends)
    try:
        load(rows.strip(), expected)
    except ValueError as refusal:
        assert advice_in(refusal)  # noqa: PT017
    load(rows.strip(), expected, source=names[0], target=names[1])


@pytest.mark.parametrize("first", ["row", "layer"])
@pytest.mark.parametrize("shuffle", [False, True])
def test_a_long_table_is_judged_by_all_its_parts(first, shuffle):
    graph, _ = cdcore.lfr(10_000, 0.3)
    edges = np.random.default_rng(0).permutation(graph.edges()) if shuffle else graph.edges()
    numbers = np.arange(len(edges)) if first == "row" else np.arange(len(edges)) * 3 // len(edges)
    with pytest.raises(ValueError, match="source='1', target='2'"):
        Graph(pd.DataFrame(np.column_stack((numbers, edges))))
    weights = 1 + np.arange(len(edges)) * 7 % 100
    assert Graph(pd.DataFrame(np.column_stack((edges, weights)))).n_edges == graph.n_edges


@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize("n_nodes", [30, 1000])
def test_a_shuffled_key_beside_the_nodes_is_refused_without_a_header(place, n_nodes):
    random = np.random.default_rng(0)
    edges = random.permutation(nx.barabasi_albert_graph(n_nodes, 2, seed=0).edges)
    table = np.insert(edges, place, random.permutation(len(edges)), axis=1)
    with pytest.raises(ValueError, match=f"source='{1 - place}', target='2'"):
        Graph(pd.DataFrame(table))


def test_tuples_follow_the_same_rules():
    for rows in [(i, *edge) for i, edge in enumerate(BRIDGED)], [(9, *x) for x in TRIANGLE]:
        with pytest.raises(ValueError, match="source=2, target=3"):
            Graph(rows)
        assert Graph(rows, source=2, target=3) == Graph([row[1:] for row in rows])
    with pytest.raises(ValueError, match="weight=None"):
        Graph(list(nx.MultiGraph([*BRIDGED, (2, 3)]).edges(keys=True)))
    assert Graph([(0, 1, 1700000000), (1, 2, 1700000060)]) == Graph([(0, 1), (1, 2)])
    frame = pd.DataFrame({"x": [1, 2], "y": [2, 3], "n": [5, 6]})
    found = Graph(frame.itertuples(), source="x", target="y", weight="n")
    assert (found, found.info.ignored) == (Graph([(1, 2, 5), (2, 3, 6)]), ("Index",))


def test_the_fields_of_named_tuples_are_a_header():
    table = pd.DataFrame({"source": [6, 7, 5], "weight": [2, 3, 4], "target": [7, 5, 6]})
    assert Graph(table.itertuples()) == Graph(table.itertuples(index=False)) == Graph(table)
    table = pd.DataFrame({"x": [1, 2, 3], "y": [2, 3, 4]})
    with pytest.raises(ValueError, match="source='x', target='y'"):
        Graph(table.itertuples())
    with pytest.raises(ValueError, match="weight='km'"):
        Graph(table.assign(km=[0.5, 0, 9]).itertuples(index=False))


def test_a_header_among_tuples_is_refused():
    rows = [["Source", "Target"], ["a", "b"], ["b", "c"]]
    with pytest.raises(ValueError, match="looks like a header"):
        Graph(rows)
    assert Graph(rows, source=1, target=2).n_edges == 3


def test_a_tuple_whose_weight_is_none_weighs_one():
    network = nx.Graph([(0, 1, {"weight": 2}), (1, 2)])
    assert Graph(network.edges(data="weight")) == Graph(network)


@pytest.mark.parametrize("index", ["x", ["x", "y"]])
def test_nodes_in_a_named_index_are_not_passed_over(index, instant):  # noqa: F811
    table = pd.DataFrame({"x": [1, 2, 3], "y": [2, 3, 1], "km": [5, 6, 7], "kind": list("aab")})
    table = pd.concat([table] * 3)
    with pytest.raises(ValueError, match="weight='km'"):
        Graph(table.set_index(index))
    assert Graph(table.set_index(index), weight=None) == Graph(NUMBERED)
    assert Graph(table[["km", "x", "y"]].set_index("km")) == Graph(NUMBERED)
    edges = dd.from_pandas(table.set_index("x"), npartitions=2)
    assert_same_graph(cdcore.distributed.read(edges, instant(), weight=None), Graph(NUMBERED * 3))


def test_attribute_dicts_name_what_they_ignore():
    graph = Graph([(0, 1, {"weight": None, "km": 3}), (1, 2, {"weight": 2})])
    assert (graph.edge_weights().tolist(), graph.info.ignored) == ([1, 2], ("km",))


def test_nodes_may_be_in_the_index():
    table = pd.DataFrame({"x": list("aab"), "y": list("bbc")})
    counts = table.groupby(["x", "y"]).size().to_frame("count")
    assert Graph(counts) == Graph([("a", "b", 2), ("b", "c", 1)])
    named = table.set_axis(["source", "target"], axis=1)
    assert Graph(named.set_index("source")) == Graph(table.set_axis([7, 8, 9])) == Graph(PATH)
    assert Graph(table.set_index("x"), source="x", target="y") == Graph(PATH)


@pytest.mark.parametrize(
    ("rows", "columns"), [("aabbcd", "xyxyzz"), ("aabbcd", "xyxyxx"), ([1, 1, 2, 3], [7, 8, 7, 8])]
)
def test_a_crosstab_is_refused(rows, columns, tmp_path):
    table = pd.crosstab(list(rows), list(columns))
    with pytest.raises(ValueError, match="bipartite=True"):
        Graph(table)
    table.rename(columns="c{}".format).to_parquet(tmp_path / "table.parquet")
    with pytest.raises(ValueError, match="bipartite=True"):
        read(tmp_path / "table.parquet")


def test_a_labeled_matrix_is_not_read_as_edges(write):
    network = nx.les_miserables_graph()
    assert Graph(nx.to_pandas_adjacency(network)) == Graph(network)
    words = nx.path_graph(["from", "here", "to", "there"])
    assert read(write(nx.to_pandas_adjacency(words).to_csv())) == Graph(words)
    text = nx.to_pandas_adjacency(nx.path_graph([1, 2, 3])).to_csv()
    assert Graph(pd.read_csv(io.StringIO(text), index_col=0)) == Graph([(1, 2), (2, 3)])
    table = pd.DataFrame([[0, 2], [2, 0]], ["0", "1"], ["0", "1"])
    assert Graph(table) == Graph([("0", "1", 2)])


def test_other_matrices_in_tables_are_refused(tmp_path):
    matrix, names = Graph(BRIDGED).to_scipy().toarray(), list("abcdef")
    named = pd.DataFrame(matrix, columns=names)
    for table in (
        named,
        named > 0,
        named + np.diag([np.nan] * 6),
        *(named.set_axis(list(rows)).reset_index() for rows in ("abcdef", "uvwxyz")),
    ):
        table.to_parquet(tmp_path / "matrix.parquet")
        for build in Graph, lambda _: read(tmp_path / "matrix.parquet"):
            with pytest.raises(ValueError, match="like an adjacency matrix"):
                build(table)
    pd.DataFrame(matrix[:3, :3], names[:3], names[:3]).to_parquet(tmp_path / "matrix.parquet")
    with pytest.raises(ValueError, match="like an adjacency matrix"):
        read(tmp_path / "matrix.parquet")
    with pytest.raises(ValueError, match="matrix or a list of edges"):
        Graph(pd.DataFrame([[5, 6, 1], [6, 7, 2], [5, 7, 1]]))


@pytest.mark.parametrize(
    "save",
    [
        lambda table: table.rename(columns="V{}".format).to_csv(),
        lambda table: table.to_csv(index=False),
        lambda table: table.to_csv(index=False, header=False),
    ],
)
def test_a_matrix_with_other_names_is_refused_until_it_is_named(write, save):
    matrix = nx.to_numpy_array(nx.karate_club_graph(), dtype=int)
    path = write(save(pd.DataFrame(matrix)))
    with pytest.raises(ValueError, match="format='matrix'"):
        read(path)
    assert np.array_equal(read(path, format="matrix").to_scipy().toarray(), matrix)


def test_a_small_numbered_matrix_is_refused_until_it_is_named(write):
    path = write(nx.to_pandas_adjacency(nx.path_graph(3)).to_csv())
    with pytest.raises(ValueError, match="format='matrix'"):
        read(path)
    assert read(path, format="matrix") == Graph([(0, 1), (1, 2)])


def test_options_name_the_columns(write, tmp_path):
    path = write("Calls\nday,Caller,Callee,minutes\nMon,ann,bob,3\nTue,bob,cy,4")
    expected = Graph([("ann", "bob", 3), ("bob", "cy", 4)])
    found = read(path, source="caller", target="callee", weight="minutes")
    assert found == expected
    assert found.info[:5] == ("an edge list", "Caller", "Callee", "minutes", ("day",))
    path = write("Mon ann bob 3\nTue bob cy 4")
    assert read(path, source=2, target="3", weight=4, header=False) == expected

    table = pd.DataFrame({"When": [1, 2], "From": ["a", "b"], "To": ["b", "007"], "N": [2, 3]})
    table.set_axis([5, 3]).astype({"From": "category"}).to_parquet(tmp_path / "g.parquet")
    assert read(tmp_path / "g.parquet", weight="N") == Graph([("a", "b", 2), ("b", "007", 3)])
    assert read(tmp_path / "g.parquet", source=1, target="N") == Graph([(1, 2), (2, 3)])


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (pd.DataFrame({"x": [1]}), {}, "two columns of nodes"),
        (pd.DataFrame({"x": [1], "y": [2]}), {"weight": "n"}, "no column 'n'"),
        (pd.DataFrame({"x": [1], "y": [2]}), {"source": "x"}, "two different columns"),
        (pd.DataFrame({"source": [1], "target": [2]}), {"weight": "target"}, "both nodes and"),
        (pd.DataFrame([[5, 6, 7]]), {"source": 2, "target": 3}, "no column 3"),
        (np.eye(2), {"source": 1, "target": 2}, "name columns of edges"),
    ],
)
def test_options_that_do_not_fit_are_named(data, options, message):
    with pytest.raises(ValueError, match=message):
        Graph(data, **options)


TEAMS = pd.DataFrame({"name": ["c", "lone", "a"], "team": ["x", "y", None], "age": [3, 4, 5]})


@pytest.mark.parametrize(
    "attributes",
    [
        TEAMS,
        TEAMS.set_index("name"),
        TEAMS.rename(columns={"name": "person"}),
        pl.from_pandas(TEAMS),
        TEAMS.set_index("name").to_dict(),
        TEAMS.set_index("name").to_dict("index"),
        dict(TEAMS.set_index("name").items()),
    ],
)
def test_node_attributes_are_matched_by_name(attributes):
    edges = [("a", "b", 2), ("b", "c", 3), ("c", "c", 4)]
    graph = Graph(edges, node_attributes=attributes)
    assert graph == Graph.from_edges(*zip(*edges, strict=True), nodes=["a", "b", "c", "lone"])
    found = {key: values.tolist() for key, values in graph.node_attributes.items()}
    assert found == {"team": [None, None, "x", "y"], "age": [5, None, 3, 4]}


def test_a_column_of_ids_beats_row_numbers():
    table = pd.DataFrame({"id": [2, 0, 1], "team": list("cab")})
    graph = Graph.from_edges([0, 1], [1, 2], node_attributes=table)
    assert graph.node_attributes["team"].tolist() == list("abc")
    assert Graph(np.eye(3), node_attributes=table[["team"]]).node_attributes["team"][0] == "c"


@pytest.mark.parametrize(
    ("data", "attributes", "message"),
    [
        (np.eye(2), {"team": {1: "x", 2: "y"}}, "names 2, which is not in the graph"),
        ([(1, 2)], {"team": {"1": "x"}}, "names '1', which is not in the graph"),
        (PATH, pd.DataFrame({"node": list("aab"), "team": list("xyz")}), "occurs twice"),
        ([(0, 1), (1, 2)], pd.DataFrame({"rank": [2, 0, 1]}), "cannot tell where"),
        (PATH, {"team": ["x", "y", "z"]}, "matched by name"),
    ],
)
def test_node_attributes_that_do_not_fit_are_refused(data, attributes, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Graph(data, node_attributes=attributes)


def test_a_constant_column_is_not_proposed_for_the_nodes(load):
    with pytest.raises(ValueError, match="source='s', target='o'"):
        load("s,p,o / a,likes,b / c,likes,d")


@pytest.mark.parametrize("dtype", [pl.Int128, pl.UInt128])
def test_polars_integers_that_numpy_lacks(dtype):
    frame = pl.DataFrame({"x": [1, 2, 3], "y": [2, 3, 1], "weight": [4, 5, 6]}).cast(dtype)
    assert Graph(frame) == Graph([(1, 2, 4), (2, 3, 5), (3, 1, 6)])
    wide = pl.DataFrame({"x": [1], "y": [2**100]}, schema={"x": dtype, "y": dtype})
    assert Graph(wide).nodes.tolist() == [1, 2**100]


def in_parquet(frame, path):
    frame.to_parquet(path, row_group_size=3)
    return read(path)


@pytest.mark.parametrize(
    "load",
    [
        lambda frame, path: Graph(frame.astype("string[pyarrow]")),
        lambda frame, path: Graph(frame.astype("category")),
        lambda frame, path: Graph(pl.from_pandas(frame)),
        lambda frame, path: Graph(pl.from_pandas(frame).cast(pl.Categorical)),
        in_parquet,
        lambda frame, path: in_parquet(frame.astype("category"), path),
    ],
)
def test_long_columns_of_text_are_factorized_exactly(load, tmp_path, monkeypatch):
    for module in "_inputs.frames", "io.formats.parquet":
        monkeypatch.setattr(f"cdcore.{module}.MAX_CACHED_NAMES", 0)
    edges = [("ann", "bob"), ("Zoë", "ann"), ("bob", "cy"), ("ann", "cy"), ("NA", "bob")]
    frame = pd.DataFrame(edges, columns=["source", "target"])
    graph = load(frame, tmp_path / "edges.parquet")
    assert set(map(frozenset, graph.nodes[graph.edges()])) == set(map(frozenset, edges))
    frame.loc[2, "source"] = None
    with pytest.raises(ValueError, match=r"row 2 holds|row 3 has no value"):
        load(frame, tmp_path / "edges.parquet")
