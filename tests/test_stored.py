"""What earlier releases stored still opens, and new pickles stay readable by later ones."""

import pickle
import pickletools

import networkx as nx
import numpy as np
import pytest

import cdcore
from cdcore._core.validation import check_graph_data
from cdcore._utils.pickling import FORMAT_VERSION
from cdcore.graph import graph_data_of
from tests.graphs import BRIDGED, stored_path

NODES = ["a", "b", "c", "Zoë", "=e", "007", "alone"]
EDGES = [
    ("a", "a", 1),
    ("a", "b", 2),
    ("a", "c", 1),
    ("b", "c", 1.5),
    ("c", "Zoë", 0.5),
    ("Zoë", "=e", 1),
    ("Zoë", "007", 1),
    ("=e", "007", 3),
]
GRAPH = cdcore.Graph.from_edges(*zip(*EDGES, strict=True), nodes=NODES)
TEAMS = ["x", "y", None, None, None, None, None]
LABELS = [0, 0, 0, 1, 1, 1, 2]


@pytest.fixture(params=["as stored", "stored again"])
def load(request):
    def load(name):
        value = pickle.loads(stored_path(f"{name}.pickle").read_bytes())
        return value if request.param == "as stored" else pickle.loads(pickle.dumps(value))

    return load


def test_graphs(load):
    graph = load("graph")
    assert graph == GRAPH
    assert graph.node_attributes["team"].tolist() == TEAMS
    folded = load("folded_graph")
    assert folded.edges().tolist() == [[0, 1], [0, 2], [1, 2]]
    assert folded.info.symmetrized


@pytest.mark.parametrize(
    ("name", "resolution"), [("partition", 1), ("partition_with_dendrogram", None)]
)
def test_partitions(load, name, resolution):
    found = load(name)
    assert (found.nodes.tolist(), found.labels.tolist()) == (NODES, LABELS)
    assert found.sizes.tolist() == [3, 3, 1]
    assert found.modularity == pytest.approx(0.453512, abs=1e-6)
    assert found.resolution == resolution
    for level in found.levels:
        assert level.modularity == pytest.approx(cdcore.modularity(GRAPH, level))


def test_dendrograms(load):
    for tree in load("dendrogram"), load("partition_with_dendrogram").dendrogram:
        assert tree.cut(4).labels.tolist() == [0, 0, 0, 2, 1, 1, 3]
        assert tree.cut(3).modularity == pytest.approx(0.453512, abs=1e-6)
        assert tree.to_linkage().shape == (6, 4)


def test_benchmark(load):
    assert [run.method for run in load("benchmark").runs] == ["lpa"]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "json", "parquet"])
def test_tables_of_communities(suffix):
    assert cdcore.read_labels(stored_path(f"communities.{suffix}"), GRAPH).tolist() == LABELS


@pytest.mark.parametrize("suffix", ["graphml", "gexf"])
def test_graphs_with_communities(suffix):
    graph = cdcore.read(stored_path(f"communities.{suffix}"))
    assert graph == GRAPH
    assert graph.node_attributes["community"].tolist() == LABELS
    assert graph.node_attributes["team"].tolist() == TEAMS


@pytest.mark.parametrize("method", [cdcore.leiden, cdcore.average_linkage])
def test_a_pickle_names_only_public_classes(method):
    found = method(nx.karate_club_graph())
    names = {
        arg for op, arg, _ in pickletools.genops(pickle.dumps(found, 2)) if op.name == "GLOBAL"
    }
    ours = {name for name in names if name.startswith("cdcore")}
    assert "cdcore.partition Partition" in ours
    assert ours <= {
        "cdcore.partition Partition",
        "cdcore.dendrogram Dendrogram",
        "cdcore.graph Graph",
    }


def reloaded(value, **changes):
    copy = object.__new__(type(value))
    copy.__setstate__(value.__reduce_ex__(2)[2] | changes)
    return copy


def test_a_pickle_from_a_later_release_is_refused():
    found = cdcore.greedy_modularity(BRIDGED)
    for value in found, found.dendrogram:
        with pytest.raises(ValueError, match="upgrade cdcore"):
            reloaded(value, version=FORMAT_VERSION + 1)


@pytest.mark.parametrize(
    "make",
    [cdcore.choose_k, lambda graph: cdcore.spectral_embedding(graph, 2), lambda graph: graph.info],
)
def test_records_carry_the_format_version(make):
    record = make(cdcore.Graph(BRIDGED))
    np.testing.assert_equal(tuple(pickle.loads(pickle.dumps(record))), tuple(record))
    assert record.__reduce_ex__(2)[2] == {"version": FORMAT_VERSION}
    with pytest.raises(ValueError, match="upgrade cdcore"):
        record.__setstate__({"version": FORMAT_VERSION + 1})


def test_damaged_results_do_not_reach_a_kernel():
    found = cdcore.greedy_modularity(BRIDGED)
    for labels in [0, 0, 0, 1, 1, 10**9], [0, 0, 0, 1, 1, -1], [0, 0]:
        with pytest.raises(ValueError, match="damaged"):
            reloaded(found, labels=np.array(labels, np.int32))
    with pytest.raises(ValueError, match=r"merges\[0\]"):
        reloaded(found.dendrogram, merges=np.array([[0, 10**9]], np.int32))


@pytest.mark.parametrize(
    "changes",
    [
        {"offsets": np.array([0, 1, 3, 99])},
        {"offsets": np.array([0, 3, 1, 4])},
        {"offsets": np.array([], np.int64)},
        {"offsets": np.array([0.0, 1, 3, 4])},
        {"neighbors": np.array([1, 0, 10**9, 1], np.int32)},
        {"neighbors": np.array([2, 0, 2, 1], np.int32)},
        {"weights": np.ones(2)},
        {"weights": np.full(4, np.nan)},
        {"loops": np.ones(1)},
        {"nodes": np.arange(2)},
    ],
)
def test_a_damaged_graph_is_recognised(changes):
    data = graph_data_of(cdcore.Graph([(0, 1), (1, 2)]))
    assert check_graph_data(data) is data
    with pytest.raises(ValueError, match="damaged"):
        check_graph_data(data._replace(**changes))
