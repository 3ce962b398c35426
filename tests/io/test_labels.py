import csv

import pandas as pd
import pytest

import cdcore
from cdcore.io._text.csv_writing import write_csv

GRAPH = cdcore.Graph([(1, 2), (2, 10)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("10\t7 \n1\t5 \n2\t5 \n", [5, 5, 7]),
        ("# note\nperson,team\n1,New York\n2,New York\n10,Rome", ["New York", "New York", "Rome"]),
        ("Id,Label,modularity_class\n1,a,0\n2,b,0\n10,c,1", [0, 0, 1]),
        ("community,person\n2,1\n10,2\n1,10", [2, 10, 1]),
        ("id,node,community\n1,10,a\n2,2,b\n10,1,c", ["c", "b", "a"]),
        ("community;node\n07;1\n7;2\n7;10\n7;10", ["07", "7", "7"]),
    ],
)
def test_labels_follow_the_graphs_nodes(write, text, expected):
    assert cdcore.read_labels(write(text), GRAPH).tolist() == expected


def test_a_first_row_that_names_a_node_is_data(write):
    graph = cdcore.Graph([("ann", "7")])
    assert cdcore.read_labels(write("ann x\n7 y"), graph).tolist() == ["y", "x"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 a\n2 a", "no label for 1 node, such as 10"),
        ("typo a\n1 a\n2 a\n10 b", "line 1: the graph has no node 'typo'"),
        ("", "no label for 3 nodes"),
        ("0 a\n1 a\n2 a", "line 1: the graph has no node '0'"),
        ("1 a\n2 a\n10 b\n2 b", "line 4: node '2' already has another label"),
        ("1 5\n2 5 6\n10 6", "line 2: expected a node and one label"),
        ("1 5\n2 #DIV/0!\n10 6", "no label for 1 node"),
        ("node,cluster,truth\n1,a,x\n2,a,y\n10,b,y", "name one 'community'"),
        ("1 5\n2\n10 6", "line 2: expected a node and its label"),
    ],
)
def test_faults_name_the_line_and_cause(write, text, message):
    with pytest.raises(ValueError, match=message):
        cdcore.read_labels(write(text), GRAPH)


def test_names_survive_a_round_trip_and_stay_text(tmp_path):
    names = [
        "=1+1",
        "'=1+1",
        "@x",
        "-x",
        " +x",
        "\tx",
        "#x",
        'a,"b";\nc',
        " pad ",
        "007",
        "Zoë",
        "'q",
    ]
    graph = cdcore.Graph.from_edges([], [], nodes=names)
    found = cdcore.Partition(graph, range(len(names)))
    cdcore.write(tmp_path / "out.csv", graph, found)
    assert cdcore.read_labels(tmp_path / "out.csv", graph).tolist() == found.labels.tolist()
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        assert not any(row[0].lstrip(" ")[0] in "=+-@\t" for row in csv.reader(file))


def test_a_failed_write_keeps_the_old_file(write):
    path = write("old", "out.csv")
    with pytest.raises(ZeroDivisionError):
        write_csv(path, ["x"], ([1 / x] for x in (1, 0)))
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]


def test_a_gz_name_is_gzipped(tmp_path):
    cdcore.write(tmp_path / "out.csv.gz", GRAPH, [0, 0, 1])
    assert cdcore.read_labels(tmp_path / "out.csv.gz", GRAPH).tolist() == [0, 0, 1]


@pytest.mark.parametrize("suffix", [".csv", ".json", ".parquet", ".pq", ".csv.gz"])
def test_written_names_that_an_edge_list_would_doubt_are_read_back(tmp_path, suffix):
    for edges in [("1", "1.0"), ("2", "3")], [("", "a"), ("#b", "c")]:
        graph = cdcore.Graph.from_edges(*zip(*edges, strict=True))
        found = cdcore.lpa(graph)
        cdcore.write(path := tmp_path / f"found{suffix}", graph, found)
        assert cdcore.read_labels(path, graph).tolist() == found.labels.tolist()


def test_labels_in_parquet_keep_their_type_and_errors_name_the_row(tmp_path):
    path = tmp_path / "labels.parquet"
    pd.DataFrame({"node": [10, 1, 2], "label": [0.5, 1.5, 1.5]}).to_parquet(path)
    assert cdcore.read_labels(path, GRAPH).tolist() == [1.5, 1.5, 0.5]
    with pytest.raises(ValueError, match="row 1: the graph has no node '10'"):
        cdcore.read_labels(path, [(1, 2)])


def test_an_empty_name_in_a_short_file_is_named(write):
    with pytest.raises(ValueError, match="line 2: the graph has no node ''"):
        cdcore.read_labels(write("node,label\n,x"), GRAPH)


def test_a_file_of_comments_labels_no_node(write):
    with pytest.raises(ValueError, match="no label for 3 nodes"):
        cdcore.read_labels(write("%a\tb"), GRAPH)


@pytest.mark.parametrize("groups", ['["12", "3"]', '{"1": [1, 2], "23": [3]}'])
def test_the_characters_of_a_text_in_json_are_not_nodes(write, groups):
    with pytest.raises(ValueError, match=r'expected \{"communities"'):
        cdcore.read_labels(write(f'{{"communities": {groups}}}', "c.json"), [(1, 2), (2, 3)])
