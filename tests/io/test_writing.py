import networkx as nx
import numpy as np
import pytest

import cdcore
from tests.graphs import BRIDGED, stored_path

NAMES = ["=1+1", "<b>&amp;", 'a,"b";\nc', " pad ", "007", "7", "Zoë", "\tx", "#x", "NA"]
GRAPH = cdcore.Graph.from_edges(
    NAMES[:-2], NAMES[1:-1], [0.1 * i for i in range(1, 9)], nodes=NAMES
)
FOUND = cdcore.Partition(GRAPH, [0, 0, 0, 0, 1, 1, 1, 2, 2, 3])


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.json", "out.json.gz"])
def test_labels_survive_a_round_trip(tmp_path, name):
    cdcore.write(tmp_path / name, GRAPH, FOUND)
    assert cdcore.read_labels(tmp_path / name, GRAPH).tolist() == FOUND.labels.tolist()


@pytest.mark.parametrize(
    ("name", "theirs"), [("g.graphml", nx.read_graphml), ("g.gexf", nx.read_gexf)]
)
def test_graphs_survive_a_round_trip(tmp_path, name, theirs):
    cdcore.write(tmp_path / name, GRAPH, FOUND)
    found = cdcore.read(tmp_path / name)
    assert (found, found.node_attributes["community"].tolist()) == (GRAPH, FOUND.labels.tolist())
    network = theirs(tmp_path / name)
    assert (cdcore.Graph(network), dict(network.nodes(data="community"))) == (
        GRAPH,
        FOUND.to_dict(),
    )


@pytest.mark.parametrize("name", ["g.graphml", "g.gexf"])
def test_a_graphs_own_attributes_are_kept(tmp_path, name):
    network = nx.Graph([("n0", "n1")])
    network.nodes["n0"].update(community="old", label="x", size=1.5, shown=True)
    network.nodes["n1"].update(label="y")
    cdcore.write(tmp_path / name, network, [0, 0])
    found = cdcore.read(tmp_path / name)
    first = {key: values[0] for key, values in found.node_attributes.items()}
    assert found.nodes.tolist() == ["n0", "n1"]
    expected = {"community": 0, "original community": "old", "original label": "x"}
    assert first.items() >= {**expected, "size": 1.5, "shown": True}.items()


@pytest.mark.parametrize(
    ("name", "edge", "message"),
    [
        ("a.gexf", ("\x01", "b"), "control character"),
        ("a.csv", (1, "1"), "spelled the same"),
        ("a.xlsx", (1, 2), "name a"),
    ],
)
def test_a_refused_write_keeps_the_old_file(write, name, edge, message):
    path = write("old", name)
    with pytest.raises(ValueError, match=message):
        cdcore.write(path, nx.Graph([edge]), [0, 0])
    assert path.read_text() == "old"


@pytest.mark.parametrize("name_of", [int, "=n{}".format, lambda i: (i, "a")])
def test_parquet_is_read_back(tmp_path, name_of):
    graph = cdcore.Graph([(name_of(u), name_of(v)) for u, v in BRIDGED])
    found = cdcore.leiden(graph)
    found.to_parquet(tmp_path / "a.parquet")
    cdcore.write(tmp_path / "b.parquet", graph, found)
    for name in "a.parquet", "b.parquet":
        assert cdcore.read_labels(tmp_path / name, graph).tolist() == found.labels.tolist()


NUMPY_INTEGERS = [np.dtype(code).type(3) for code in np.typecodes["AllInteger"]]
NUMPY_FLOATS = [np.dtype(code).type(0.25) for code in np.typecodes["Float"]]


@pytest.mark.parametrize(
    ("name", "theirs"), [("g.graphml", nx.read_graphml), ("g.gexf", nx.read_gexf)]
)
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([*NUMPY_FLOATS, np.array(0.25)], [0.25] * (len(NUMPY_FLOATS) + 1)),
        ([None, *NUMPY_INTEGERS, -(2**63)], [None, *[3] * len(NUMPY_INTEGERS), -(2**63)]),
        ([np.float32(0.5), 1, np.int8(2), 1e-300], [0.5, 1.0, 2.0, 1e-300]),
        ([np.float64("nan"), np.float32("inf"), -np.inf], [np.nan, np.inf, -np.inf]),
        ([np.True_, False, None], [True, False, None]),
        ([np.str_("<a>"), np.float64(0.25), np.True_], ["<a>", "0.25", "true"]),
        ([np.uint64(2**64 - 1), 1], [str(2**64 - 1), "1"]),
        ([np.datetime64("2020-01-02", "ns"), None], ["2020-01-02T00:00:00.000000000", None]),
    ],
)
def test_numpy_attributes_keep_their_type(tmp_path, name, theirs, values, expected):
    network = nx.path_graph(len(values))
    nx.set_node_attributes(network, dict(enumerate(values)), "x")
    cdcore.write(tmp_path / name, network, [0] * len(values))
    assert repr(cdcore.read(tmp_path / name).node_attributes["x"].tolist()) == repr(expected)
    assert repr([x for _, x in theirs(tmp_path / name).nodes(data="x")]) == repr(expected)


@pytest.mark.parametrize("name", ["communities.graphml", "communities.gexf"])
def test_what_the_first_release_wrote_is_read_whole(name):
    graph = cdcore.read(stored_path(name))
    assert graph.nodes.tolist() == ["a", "b", "c", "Zoë", "=e", "007", "alone"]
    assert graph.edges().T.tolist() == [[0, 0, 0, 1, 2, 3, 3, 4], [0, 1, 2, 2, 3, 4, 5, 5]]
    assert graph.edge_weights().tolist() == [1, 2, 1, 1.5, 0.5, 1, 1, 3]
    assert graph.node_attributes["community"].tolist() == [0, 0, 0, 1, 1, 1, 2]
    assert graph.node_attributes["team"].tolist() == ["x", "y", *[None] * 5]


@pytest.mark.parametrize("name", ["out.graphml", "out.gexf"])
def test_a_weight_that_is_no_number_stays_an_attribute(tmp_path, name):
    cdcore.write(tmp_path / name, nx.Graph([("a", "b", {"weight": "heavy"})]), [0, 0])
    load = nx.read_graphml if name.endswith("graphml") else nx.read_gexf
    assert load(tmp_path / name)["a"]["b"]["original weight"] == "heavy"
