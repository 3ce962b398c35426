import gzip
from itertools import combinations

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdcore import Graph, read
from cdcore._kernels.factorize import number_integers
from cdcore.io._text import rows as text_rows

PATH = [(1, 2), (2, 3)]
WEIGHTED = [(1, 2, 0.5), (2, 3, 4)]
NAMED = [("Li Wei", "Zoë", 0.5), ("Zoë", "Ann", 4)]


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("", []),
        ("source,target\n", []),
        ("a b", [("a", "b")]),
        ("1 2\r2 3\r", PATH),
        ("1\t2\r\r\n2\t3", PATH),
        ("  1   2 \n\n2\t3\n\n", PATH),
        ("1, 2\n2, 3\n,\n", PATH),
        ('"1","2"\n"2","3"', PATH),
        ("1|2\n2|3", PATH),
        (
            "node1 node2\nnode3 node4\nnode1 node3",
            [("node1", "node2"), ("node3", "node4"), ("node1", "node3")],
        ),
        ("cat dog 3\nfrom to 5", [("cat", "dog", 3), ("from", "to", 5)]),
        ("a b\nstart end\nend a", [("a", "b"), ("start", "end"), ("end", "a")]),
        ("a b\n1 a\n2 b", [("a", "b"), ("1", "a"), ("2", "b")]),
        ("source,target\n1,2\nsource,target\n2,3", PATH),
        ("user,friend,timestamp\n1,2,1600\n2,3,1700", PATH),
        (",0,1,2\n0,5,6,2\n1,6,7,3\n2,7,5,1", [(5, 6, 2), (6, 7, 3), (7, 5, 1)]),
        ("1\t\t2\n2\t3", PATH),
        ("a Zoë\nZoe\u0308 a", [("a", "Zoë")]),
        ("1\t2 0.5\n2\t3 4", WEIGHTED),
        ("# it's \"odd, really\n1 2 # first\n#9 9\n2 3", PATH),
        ("My little graph\n\n1 2\n2 3", PATH),
        ("Export, 2024\n\nSOURCE,TARGET\n1,2\n2,3", PATH),
        ("sep=;\nvon;nach\n1;2\n2;3", PATH),
        ("1 2 friend\n2 3 colleague", PATH),
        ("Id,Source,Target,Year\n7,1,2,1999\n8,2,3,", PATH),
        ("-1 2\n2 99999999999999999999", [(-1, 2), (2, 99999999999999999999)]),
        ("1 2\n2 +3", [("1", "2"), ("2", "+3")]),
        ("1 2 0,5\n2 3 4", WEIGHTED),
        ("1;2;0,5\n2;3;4,0", WEIGHTED),
        ('1,2,"0,5"\n2,3,4', WEIGHTED),
        ("1 2 5e-1\n2 3 4.", WEIGHTED),
        ("von,nach,weight\n1,2,0.5\n2,3,4", WEIGHTED),
        ("#id,source,target\n7,1,2\n8,2,3", PATH),
        ("# Nodes: 3\n# FromNodeId\tToNodeId\tSign\n1\t2\t-1\n2\t3\t1", PATH),
        ("# source to target\n# a weighted path\n1 2 0.5\n2 3 4", WEIGHTED),
        ("#nodes 3\n1 2\n2 3", PATH),
        ("# id,source,target\n# ----\n7,1,2\n3,2,3", PATH),
        ("#,source,target\n1,1,2\n2,2,3", PATH),
        ("## note\na b\n#-----\nb c", [("a", "b"), ("b", "c")]),
        ("a,b,c\nb,c,d\nc,a,d", [("a", "b"), ("b", "c"), ("c", "a")]),
        ("1e3 1000\n1000 ff", [("1e3", "1000"), ("1000", "ff")]),
        ("#source,target\na,b\n#source,target\nb,c", [("a", "b"), ("b", "c")]),
        ("\ufeffsource,target\n1,2\n\ufeffSource,Target\n2,3", PATH),
        (",source,target\n0,1,2\n,source,target\n0,2,3", PATH),
        ("i,j\n1,2\ni,j\n2,3", PATH),
        ("0,1\n0,2", [(0, 1), (0, 2)]),
        ("a,b,weight\na,b,2\nb,c,3", [("a", "b", 2), ("b", "c", 3)]),
        ("Source,Target,Type,Label,Weight\n1,2,Undirected,,.5\n2,3,Undirected,x,4", WEIGHTED),
        ("weight,to,from\n0.5,2,1\n4,3,2", WEIGHTED),
        ("a b 0,5\nb c 4", [("a", "b", 0.5), ("b", "c", 4)]),
        ("Li Wei\tZoë\t0.5\nZoë\tAnn\t4", NAMED),
        ('"Li Wei" Zoë 0.5\nZoë Ann 4', NAMED),
        ("who,whom,count\nLi Wei,Zoë,0.5\nZoë,Ann,4", NAMED),
        ('"a, ""b""\nc",d\nd,e', [('a, "b"\nc', "d"), ("d", "e")]),
        ("Doe, J;Roe, R\nRoe, R;Poe, E", [("Doe, J", "Roe, R"), ("Roe, R", "Poe, E")]),
    ],
)
def test_files_as_people_write_them(write, text, edges):
    assert read(write(text)) == Graph(edges)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2\n3\n4 5", "line 2: expected 2 fields"),
        ("3\n1 2\n2 3", "line 1: expected two nodes"),
        ("1 2 3\n\n2 3\n", "line 3: expected 3 fields"),
        ("1 2 3 4\n2 1\n3 1", "line 2"),
        ("source,target\n1,2\n,3", "line 3: a name is missing"),
        ("source,target,weight\n1,2,\n", "line 2: expected two nodes and a weight"),
        ("source,target,weight\n1,2,0,5", "line 2: expected only the columns"),
        ("1 2 3\n2 3 x", "line 2: the weight 'x' is not a number"),
        ("1 2 1\r\n2 3 -1", "line 2: edge .* has weight -1"),
        ("1\t2\tabout 3\n2\t3\t4\n3\t4\t5", "line 1: the weight 'about 3'"),
        ("1,2.0\n2,3.0", "line 1: '2.0' and '2' both occur"),
        ("target,weight\n1,2", "two columns of nodes"),
        ("a\nb c\nc d\nd b", "line 1: expected two nodes"),
        ("a -> b\nb -> a", "source=1, target=3"),
        ("0,1,2\na,b,1.5\nb,c,2", "line 1: .* header or data"),
        ("0\t1\na\tb\nb\tc", "line 1: .* header or data"),
        ("start end\nstart a\na end", "line 1: .* header or data"),
        ("x,y\na,b\nx,y\nb,c", "line 1: .* header or data"),
        ("from,to,w\na,b,1\nto,from,w\nc,b,2", "line 3: .* header in another order"),
        ("a,b\nb,c\nc,a\nsource,target\nc,d", "line 4: .* header or data"),
        ("a,b,km\na,b,5\nb,c,6", "header=True .* weight='km'"),
        ("# i j distance\n1 2 0.5\n2 3 4", "weight='distance'"),
        ("source,target\n#ai,ann\n#ml,bob\nnews,ann", "line 2: .* comment or data"),
        ("#ai,ann\nnews,ann\nann,bob\nbob,news", "line 1: .* comment or data"),
        ("source,target\n#ai,1\n2,3", "line 2: .* comment or data"),
        ("#1,#2\n#2,#3", "line 1: .* comment or data"),
        ("1e+05 2\n2 100000", "'1e\\+05' and '100000' both occur"),
        ("1e5 2\n2 100000", "'1e5' and '100000' both occur"),
        ("1000;2\n2;1,000", "'1,000' and '1000' both occur"),
        ("1: 2\n2: 3\n3: 1", "both occur"),
        ("1234567890123,2\n2,1.23457E+12", "line 2: .* rounded"),
        ("1,2\n2,-\n3,-", "line 2: .* missing"),
        ("1,2\na,b\nb,c", "line 1: .* header or data"),
        ("#caller,callee,cost\na,b,3.5\nb,c,4", "weight='cost'"),
        *[
            (f"source,target\n{row}\n3,4", "line 2: .* comment or data")
            for row in ("#,ann", "%,ann", "##ing,ann", "#🔥,ann", "#1,#2")
        ],
        ("source,target,note\n#ai,ann,\nnews,ann,x", "line 2: .* comment or data"),
        ("1\t0;\n2\t0;\n2\t1;", "line 3: '1;' and '1' both occur"),
        ("source,target\nLi Wei,a\na,Li\xa0Wei", "line 3: .* both occur"),
        ("source,target\na,b\nc", "line 3: expected two nodes"),
        ("1 2 nan", "line 1: edge .* has weight nan"),
        ("1;2;0.5\n2;3;0,5", "line 2: the weight '0,5'"),
        ("1;2;7\n2;3;1,234", "line 2: .* decimals or thousands"),
        ('a,b\n"c,d\ne,f', "line 2: a quote is not closed"),
        ("person,friend\nann,bob", "header=True or header=False"),
        ("source,target\n#python,#cython\nc,#python", "line 2: .* comment or data"),
        ("0 1 1 0\n1 0 1 0\n1 1 0 1\n0 0 1 0", "format='matrix'"),
        (",a,b,c,notes\na,0,1,0,x\nb,1,0,2,y\nc,0,2,0,z", "adjacency matrix"),
        ("d,c,b,a,\n0,0,1,0,a\n0,2,0,1,b\n1,0,2,0,c\n0,1,0,0,d", "adjacency matrix"),
        ("0 1 0 0\n1 0 1 0\n0 1 0 1\n0 0 1 0", "adjacency matrix"),
        (b"a b\nZo\xeb b", "line 2: not utf-8 text.*encoding="),
        ("1 2".encode("utf-16-le"), "encoding="),
    ],
)
def test_broken_or_ambiguous_files_name_the_line_and_cause(write, text, message):
    with pytest.raises(ValueError, match=rf"graph\.txt.*{message}"):
        read(write(text))


@pytest.mark.parametrize(
    ("text", "options", "edges"),
    [
        ("person,friend\nann,bob", {"header": True}, [("ann", "bob")]),
        ("person,friend\nann,bob", {"header": False}, [("person", "friend"), ("ann", "bob")]),
        ("1;2;1,234", {"decimal": ","}, [(1, 2, 1.234)]),
        ("a,b\na,b\nb,c", {"header": True}, [("a", "b"), ("b", "c")]),
        ("0,1,2\n1,2,0.5\n2,3,4", {"header": True}, WEIGHTED),
        ("0,1\n0,1\n1,2", {"header": True}, [(0, 1), (1, 2)]),
        ("1 2 0.5 1600000000\n2 3 4 1600000001", {"weight": 3}, WEIGHTED),
        ("1:2\n2:3", {"separator": ":"}, PATH),
        ("#a #b\n#b c", {"comments": ""}, [("#a", "#b"), ("#b", "c")]),
        ("1 2 -1\n2 3 x", {"weight": None}, PATH),
        ("source,target,weight,n\n1,2,9,0.5\n2,3,9,4", {"weight": "n"}, WEIGHTED),
        ("1 2\n2 1", {"repeats": "sum"}, [(1, 2, 2)]),
        ("Zoë b".encode("cp1252"), {"encoding": "cp1252"}, [("Zoë", "b")]),
        ("1 2\n2 3".encode("utf-16"), {"encoding": "utf-16"}, PATH),
    ],
)
def test_options_settle_it(write, text, options, edges):
    assert read(write(text), **options) == Graph(edges)


@pytest.mark.parametrize("edges", [PATH, WEIGHTED])
def test_what_networkx_and_pandas_write(tmp_path, edges):
    network = nx.Graph()
    network.add_edges_from(
        (u, v, {"weight": w[0], "kind": "a b"} if w else {}) for u, v, *w in edges
    )
    path = tmp_path / "edges.csv"
    nx.write_edgelist(network, path)
    assert read(path) == Graph(edges)
    for table in nx.to_pandas_edgelist(network), pd.DataFrame(edges):
        table.to_csv(path)
        assert read(path) == Graph(edges)


@pytest.mark.parametrize(
    ("header", "edge"),
    [
        ("id,src,dst", (2, 3)),
        ("id,u,v", (2, 3)),
        (",a,b", (2, 3)),
        ("from,to,value", (1, 2, 3)),
        ("Source,Target,Score", (1, 2, 3)),
        ("source,target,other", (1, 2)),
        ("x,y,strength", (1, 2, 3)),
        ("x,y,year", (1, 2)),
        ("weight,x,y", (2, 3, 1)),
    ],
)
def test_files_and_data_frames_choose_the_same_columns(write, header, edge):
    path = write(f"{header}\n1,2,3\n")
    assert read(path) == Graph(pd.read_csv(path)) == Graph([edge])


def test_gzip(write):
    data = gzip.compress(b"1 2\n2 3")
    assert read(write(data, "edges.txt.gz")) == Graph(PATH)
    with pytest.raises(ValueError, match="cannot decompress"):
        read(write(data[:-6], "edges.txt.gz"))


@given(st.from_regex(r"[0-9]{0,9}\.?[0-9]{0,8}[1-9]", fullmatch=True))
def test_a_weight_has_every_bit_that_python_gives_it(write, text):
    assert read(write(f"1 2 {text}")).edge_weights().tolist() == [float(text)]


@given(st.from_regex(r"-?[0-9]{0,10}[0-9/:é]", fullmatch=True))
def test_an_id_is_an_integer_only_in_its_plain_spelling(write, text):
    is_plain = text[-1].isdecimal() and str(int(text)) == text
    nodes = read(write(f"source,target\n{text},5\n5,12345678901\n")).nodes.tolist()
    assert (int(text) if is_plain else text) in nodes


@pytest.mark.parametrize("collide", [False, True])
def test_repeated_names_are_told_apart_by_every_byte(write, monkeypatch, collide):
    names = ["a", "aaaaaaaa", "aaaaaaab", "aaaaaaaaa", "baaaaaaaa", "é" * 9, "é" * 8 + "e"]
    edges = list(combinations(names, 2))
    if collide:
        monkeypatch.setattr(
            text_rows, "number_integers", lambda hashes: number_integers(hashes % 2)
        )
    assert read(write("".join(f"{u} {v}\n" for u, v in edges)), header=False) == Graph(edges)


@pytest.mark.parametrize("value", ["2.5", "'2.5'", "Decimal('2.5')", "np.float64(2.5)"])
def test_an_attribute_that_is_named_is_the_weight(write, value):
    path = write(f"1 2 {{'amount': {value}}}\n2 3 {{}}\n3 4 {{'amount': None}}")
    assert read(path, weight="amount") == Graph([(1, 2, 2.5), (2, 3, 1), (3, 4, 1)])


@pytest.mark.parametrize("value", ["'heavy'", "Fraction(1, 2)", "''"])
def test_an_attribute_that_is_no_number_is_not_dropped(write, value):
    with pytest.raises(ValueError, match="line 1"):
        read(write(f"1 2 {{'weight': {value}}}"))


@pytest.mark.parametrize("option", [{"weight": "Weight"}, {"variable": "A"}])
def test_naming_what_the_file_lacks_is_an_error(write, option):
    with pytest.raises(ValueError, match=r"no (column|variables)"):
        read(write("source,target\n1,2"), **option)
