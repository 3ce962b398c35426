"""How labels in each form are matched to nodes, wherever labels are taken."""

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import cdcore
from cdcore.metrics import score_against
from tests.graphs import BRIDGED

HALVES = [0, 0, 0, 1, 1, 1]

SHUFFLED = nx.Graph([(0, 3), (3, 4), (0, 4), (1, 2), (2, 5), (1, 5), (4, 1)])
BY_NAME = pd.Series({0: "a", 3: "a", 4: "a", 1: "b", 2: "b", 5: "b"})
RIGHT = cdcore.Partition(SHUFFLED, HALVES)
NAMED = cdcore.Graph([("abcdef"[u], "abcdef"[v]) for u, v in BRIDGED])
AMBIGUOUS = r"series\.to_dict\(\).*series\.to_numpy\(\)"

TAKERS = {
    "modularity": lambda labels: cdcore.modularity(SHUFFLED, labels),
    "conductance": lambda labels: cdcore.conductance(SHUFFLED, labels).tolist(),
    "Partition": lambda labels: cdcore.Partition(SHUFFLED, labels),
    "initial": lambda labels: cdcore.leiden(SHUFFLED, initial=labels, fixed=range(6)),
    "truth": lambda labels: cdcore.ari(labels, RIGHT),
    "found": lambda labels: cdcore.ari(RIGHT, labels),
    "Series": lambda labels: cdcore.ari(BY_NAME, labels),
    "score_against": lambda labels: score_against(labels, RIGHT),
}


@pytest.mark.parametrize("take", TAKERS.values(), ids=TAKERS)
def test_a_series_goes_by_name_and_is_refused_where_position_is_as_plausible(take):
    ascending = BY_NAME.sort_index()
    for labels in BY_NAME[::-1], ascending.to_dict(), ascending.rename_axis("node"):
        assert take(labels) == take(RIGHT)
    assert take(BY_NAME[::-1].to_frame()) == take(RIGHT)
    for labels in ascending, ascending.to_frame(), BY_NAME.reset_index(drop=True):
        with pytest.raises(ValueError, match=AMBIGUOUS):
            take(labels)


def test_write_refuses_an_ambiguous_series(tmp_path):
    with pytest.raises(ValueError, match=AMBIGUOUS):
        cdcore.write(tmp_path / "found.csv", SHUFFLED, BY_NAME.sort_index())


def test_a_series_beside_an_array():
    with pytest.raises(ValueError, match=AMBIGUOUS):
        cdcore.ari(BY_NAME, HALVES)
    assert cdcore.ari(BY_NAME.to_numpy(), HALVES) == cdcore.ari(RIGHT, HALVES) == 1
    assert cdcore.ari(pd.Series(HALVES, list("fedcba")), HALVES) == 1
    assert cdcore.ari(pd.Series(HALVES), pd.Series(HALVES, list("fedcba"))) == 1


@pytest.mark.parametrize(
    "labels",
    [
        pd.Series(HALVES),
        pd.Series(HALVES, dtype="category"),
        pd.DataFrame({"label": HALVES}),
        pl.Series(HALVES),
        pl.DataFrame({"label": HALVES}),
        np.ma.array(HALVES),
    ],
)
def test_a_column_without_names_goes_by_position(labels):
    from_one = [(u + 1, v + 1) for u, v in BRIDGED]
    reordered_within = cdcore.Graph.from_edges(
        *zip(*BRIDGED, strict=True), nodes=[2, 1, 0, 3, 4, 5]
    )
    for graph in NAMED, cdcore.Graph(BRIDGED).to_scipy(), from_one, reordered_within:
        assert cdcore.modularity(graph, labels) == pytest.approx(5 / 14)


def test_labels_that_would_be_misread_are_refused():
    with pytest.raises(ValueError, match="missing"):
        cdcore.modularity(BRIDGED, np.ma.masked_equal(HALVES, 1))
    with pytest.raises(ValueError, match="one column"):
        cdcore.modularity(SHUFFLED, RIGHT.to_frame().assign(age=1))
    club = nx.karate_club_graph()
    for pairs in club.nodes(data="club"), dict(club.nodes(data="club")).items():
        with pytest.raises(TypeError, match="pass a dict"):
            cdcore.modularity(club, pairs)


def test_fixed_booleans_are_matched_as_labels_are():
    def run(fixed):
        return cdcore.leiden(SHUFFLED, initial=[0, 0, 0, 0, 1, 1], fixed=fixed).communities

    flags = pd.Series({5: False, 4: True, 3: False, 2: False, 1: True, 0: False})
    for fixed in flags, flags.to_frame(), pd.Series([4, 1]):
        assert run(fixed) == run([4, 1]) == [{0, 1, 3, 4}, {2, 5}]
    with pytest.raises(ValueError, match=AMBIGUOUS):
        run(flags.sort_index())


@pytest.mark.parametrize(
    "truth",
    [
        ["x", None, "y", "y", "y", np.nan],
        np.array([0, np.nan, 1, 1, 1, np.nan]),
        np.ma.masked_equal([0, 9, 1, 1, 1, 9], 9),
        pd.Series(["x", pd.NA, "y", "y", "y", pd.NA], dtype="string"),
        pl.Series(["x", None, "y", "y", "y", None]),
        pd.Series({"e": 1, "a": 0, "c": 1, "d": 1}),
        {"e": 1, "a": 0, "c": 1, "d": 1, "f": None},
        [{"a"}, {"c", "d", "e"}],
    ],
)
def test_nodes_without_a_true_label_are_left_out(truth):
    pair = [0, 1, 1, 1], [0, 0, 1, 1]
    expected = cdcore.nmi(*pair), cdcore.ari(*pair), cdcore.ami(*pair), 0.75, 2
    assert score_against(truth, cdcore.Partition(NAMED, HALVES)) == pytest.approx(expected)


def test_a_short_series_names_its_nodes():
    assert score_against(BY_NAME.sort_index()[:4], RIGHT) == pytest.approx((1, 1, 1, 1, 2))


@pytest.mark.parametrize(
    ("truth", "message"),
    [
        ({}, "no node has a true label"),
        ([None] * 6, "no node has a true label"),
        ({7: "x"}, "node 7 is not in the graph"),
        ([{0, 1}, {1}], "node 1 occurs twice"),
        ([0, 1], "2 labels for the 6 nodes"),
    ],
)
def test_a_truth_that_cannot_be_scored(truth, message):
    with pytest.raises(ValueError, match=message):
        score_against(truth, RIGHT)


def test_pairs_of_node_and_label_are_not_taken_for_labels():
    with pytest.raises(ValueError, match=r"pass dict\(labels\)"):
        cdcore.modularity(SHUFFLED, list(BY_NAME.items()))


def test_an_igraph_clustering_is_matched_by_its_own_names():
    igraph = pytest.importorskip("igraph")
    clustering = igraph.VertexClustering(igraph.Graph.from_networkx(SHUFFLED), HALVES)
    assert cdcore.modularity(SHUFFLED, clustering) == pytest.approx(5 / 14)


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
def test_a_table_of_nodes_and_communities_is_matched_by_name(kind):
    table = kind({"community": [7, 2, 7, 2, 7, 2], "node": list("adbecf")})
    assert cdcore.Partition(NAMED, table).communities == [set("abc"), set("def")]
    assert cdcore.Partition(SHUFFLED, RIGHT.to_frame()[::-1]) == RIGHT


def test_the_name_of_a_column_is_not_taken_for_its_letters():
    with pytest.raises(TypeError, match="not its name 'source'"):
        cdcore.Graph.from_edges("source", "target")


def test_a_partition_is_no_graph():
    with pytest.raises(TypeError, match="pass the graph first"):
        cdcore.modularity(RIGHT, SHUFFLED)
