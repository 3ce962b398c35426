"""Files in many batches against `cdcore.read` on the whole."""

import gzip

import pandas as pd
import pytest

import cdcore
from cdcore import distributed
from cdcore.distributed import _files
from cdcore.distributed.graph import ONLY_ON_ONE_MACHINE
from tests.distributed.test_methods import assert_same_graph

EDGES = [(i * 7 % 61, i * i % 53) for i in range(200)]


def lines(form, edges=EDGES):
    return "".join(form.format(u, v, i % 5 + 0.5) for i, (u, v) in enumerate(edges))


TEXTS = {
    "plain": lines("{} {}\n"),
    "no last line end": lines("{},{}\n").strip(),
    "Excel": "\ufeffSource;Target;Weight\r\n" + lines("Zoë {};Li {};{}\r\n").replace(".", ","),
    "old Mac": lines("{} {}\r"),
    "comments and a title": "# a\n% b\nMy graph\nsource\ttarget\n" + lines("{}\t{}\n# c d e\n\n"),
    "long comments": "# nothing\n" * 30 + "to from\n" + lines("{} {}\n"),
    "other columns": "weight,id,dst,src\n" + lines("{2},9,{0},{1}\n"),
    "one late word": "source,target\n" + lines("{},{}\n") + "NA,007\n",
    "a huge integer": lines("{},{}\n") + f"1,{2**70}\n",
    "first names that recur": "ann,bob\n" + lines("n{},n{}\n", EDGES[:50]) + "bob,n1\n",
    "a late isolated node": "source,target\n" + lines("{},{}\n") + "99,\n",
    "a header in a comment": "#id,source,target\n" + lines("{2},{0},{1}\n"),
    "line ends in quotes": "source,target,note\n" + lines('{},{},"a\n1,2,b\n3,4,c"\n'),
    "late line ends in quotes": "source,target,note\n"
    + lines("{},{},a\n")
    + '1,2,"'
    + "3,4,b\n" * 90
    + '"\n',
    "joined files": ("source,target\n" + lines("{},{}\n", EDGES[:50])) * 3,
    "late attributes": lines("{} {} {{}}\n") + "1 2 {'weight': 4}\n",
    "empty": "",
}


@pytest.mark.parametrize("kind", TEXTS)
def test_a_text_in_batches_is_read_as_a_whole(instant, write, kind):
    path = write(TEXTS[kind])
    with distributed.read(path, instant()) as graph:
        assert_same_graph(graph, cdcore.read(path))


@pytest.mark.parametrize(
    "text",
    [
        lines("{} {}\n") + "3\n4 5\n",
        lines("{} {} {}\n") + "3 4 -1\n",
        lines("{} {}\n", EDGES[:9]) + "3\n" + lines("{} {}\n") + "4\n",
        "person,friend\n" + lines("n{},n{}\n"),
        lines("{},{}\n") + '1,"2\n',
        "source,target\n" + lines("a{},a{}\n") + "#python,#cython\n",
        lines("{},{}\n") + "#a,1\n" + lines("{},{}\n") + "1,#a\n",
        lines("{},{}\n").encode() + b"caf\xe9,1\n",
    ],
    ids=range(8),
)
def test_a_fault_is_named_as_on_one_machine(instant, write, text):
    path = write(text)
    with pytest.raises(ValueError, match="line") as expected:
        cdcore.read(path)
    with pytest.raises(ValueError, match="line") as found:
        distributed.read(path, instant())
    assert str(found.value).removesuffix(f". {ONLY_ON_ONE_MACHINE}") == str(expected.value)


def test_two_spellings_in_different_batches_are_refused(instant, write):
    with pytest.raises(ValueError, match=r"'1000.0' and '1000' both occur"):
        distributed.read(
            write(lines("{},{}\n") + "1,1000\n" + lines("{},{}\n") + "1,1000.0\n"), instant()
        )


def test_files_that_cannot_be_cut(instant, write):
    expected = cdcore.Graph(EDGES)
    zipped = write(gzip.compress(TEXTS["plain"].encode()), "edges.csv.gz")
    assert_same_graph(distributed.read(zipped, instant()), expected)
    wide = write(TEXTS["plain"].encode("utf-16"))
    assert_same_graph(distributed.read(wide, instant(), encoding="utf-16"), expected)


def test_each_file_has_its_own_layout(instant, write, tmp_path):
    write("source,target\n" + lines("{},{}\n", EDGES[:90]), "a[1].csv")
    write("target;source\n" + lines("{1};{0}\n", EDGES[90:]), "b.csv")
    write("source,target\n", "c.csv")
    write("", "d.csv")
    write("not an edge list\n", "_SUCCESS")
    for paths in tmp_path, tmp_path / "*", [tmp_path / "a[1].csv", tmp_path / "b.csv"] * 2:
        assert_same_graph(distributed.read(paths, instant()), cdcore.Graph(EDGES))


def test_a_file_with_only_an_unknown_header_has_no_edge(instant, write):
    paths = [write("i,j\n", "a.csv"), write("i,j\n" + lines("{},{}\n"), "b.csv")]
    assert_same_graph(distributed.read(paths, instant()), cdcore.Graph(EDGES))


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("1,2\n", "1,2,3\n", "different columns"),
        ("source,target\n1,2\n", "source,target,weight\n1,2,3\n", "only one of .* has weights"),
        ("source,target\n1,2\n", "4,5\n", "only one of .* has a header"),
        ("user,item\n1,2\n2,3\n", "shop,user\n5,1\n", "b.csv: there is no column 'item'"),
        ("source,target\n1,2\n2,3\n", "node,community\n1,0\n", "different columns"),
        ("person,friend\na,b\n", "person,friend\nc,d\nc,a\n", "b.csv, line 1: .* header or data"),
        ("1,2\n", "graph [ ]", "b.csv: it is GML"),
    ],
)
def test_files_that_make_no_table_are_refused(instant, write, first, second, message):
    with pytest.raises(ValueError, match=message):
        distributed.read([write(first, "a.csv"), write(second, "b.csv")], instant())


@pytest.mark.parametrize("kind", [int, str])
def test_parquet(instant, tmp_path, kind):
    table = pd.DataFrame(EDGES, columns=["src", "dst"]).astype(kind).assign(w=range(200))
    table[:150].to_parquet(tmp_path / "0.parquet", row_group_size=20)
    table[150:].to_parquet(tmp_path / "1.parquet")
    table[:0].to_parquet(tmp_path / "2.parquet")
    assert_same_graph(distributed.read(tmp_path, instant()), cdcore.Graph(table))

    table.astype(
        {"src": str if kind is int else int, "dst": str if kind is int else int}
    ).to_parquet(tmp_path / "3.parquet")
    with pytest.raises(ValueError, match="both occur"):
        distributed.read(tmp_path, instant())
    table.loc[77, "w"] = None
    table.to_parquet(tmp_path / "0.parquet", row_group_size=20)
    with pytest.raises(ValueError, match=r"0\.parquet: row 78 has no value"):
        distributed.read(tmp_path, instant())


def test_a_file_has_one_decimal_mark(instant, write, monkeypatch):
    monkeypatch.setattr(_files, "EVIDENCE", 100)
    whole = lines("{};{};1\n")
    path = write("1;2;1,5\n" + whole)
    assert_same_graph(distributed.read(path, instant()), cdcore.read(path))
    with pytest.raises(ValueError, match=r"line 202: the weight '1\.500'"):
        distributed.read(write("1;2;1,5\n" + whole + "1;3;1.500\n"), instant())
    path = write(whole + "1;2;1,5\n")
    with pytest.raises(ValueError, match=r"line 201: .* pass decimal=','"):
        distributed.read(path, instant())
    assert_same_graph(distributed.read(path, instant(), decimal=","), cdcore.read(path))


def test_folders_as_spark_and_hive_leave_them(instant, tmp_path):
    table = pd.DataFrame(EDGES, columns=["source", "target"]).assign(weight=2, day=[1, 2] * 100)
    table.to_parquet(tmp_path / "good", partition_cols=["day"])
    table.add(99).to_parquet(tmp_path / "good" / "_temporary", partition_cols=["day"])
    for path in tmp_path / "good", tmp_path / "good" / "**" / "*.parquet":
        assert_same_graph(distributed.read(path, instant()), cdcore.Graph(table))
    for key in "source", "weight", "user":
        named = table.rename(columns={"source": "user"} if key == "user" else {})
        named[:5].to_parquet(tmp_path / key, partition_cols=[key])
        with pytest.raises(ValueError, match=f"the column '{key}' is in the name of a folder"):
            distributed.read(tmp_path / key, instant())
