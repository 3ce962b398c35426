import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cdcore
from cdcore.analysis.communities import community_graph, describe, memberships
from tests.graphs import BRIDGED, graphs

FUNCTIONS = [describe, community_graph, memberships]


@st.composite
def labeled(draw):
    """A graph that may be directed or bipartite, and labels that are not 0, 1, ..."""
    graph, kind = draw(graphs()), draw(st.sampled_from(["plain", "directed", "bipartite"]))
    random = np.random.default_rng(draw(st.integers(0, 99)))
    if kind != "plain":
        matrix = graph.to_scipy().toarray() * (random.random((graph.n_nodes,) * 2) < 0.7)
        graph = cdcore.Graph(matrix, **{kind: True})
    return graph, random.choice(list("pqrstu"), graph.n_nodes).tolist()


def edge_table(graph, labels):
    table = pd.DataFrame(graph.edges(), columns=["u", "v"]).assign(w=graph.edge_weights())
    return table.assign(cu=np.take(labels, table.u), cv=np.take(labels, table.v))


@given(labeled())
def test_describe_equals_pandas(case):
    graph, labels = case
    found, edges = describe(graph, labels, top=2), edge_table(graph, labels)
    assert found["size"].to_dict() == pd.Series(labels).value_counts().to_dict()
    assert found.index.is_monotonic_increasing
    assert found.conductance.tolist() == cdcore.conductance(graph, labels).tolist()
    for label, row in found.iterrows():
        inner = edges[(edges.cu == label) & (edges.cv == label)]
        members = np.flatnonzero(np.equal(labels, label))
        sides = members if graph.sides is None else graph.sides[members]
        n_pairs = (sides[:, None] != sides).sum() / (1 if graph.is_directed else 2)
        assert row.inner_weight == pytest.approx(inner.w.sum())
        assert row.density == pytest.approx(inner.w[inner.u != inner.v].sum() / max(n_pairs, 1))
        weight = {v: inner.w[inner.u == v].sum() + inner.w[inner.v == v].sum() for v in members}
        top = sorted(members, key=lambda v: -round(weight[v], 8))[:2]
        assert row.top_members == graph.nodes[top].tolist()


@pytest.mark.parametrize("directed", [False, True])
def test_the_modularity_column_adds_up_to_that_of_networkx(directed):
    network = nx.gnm_random_graph(30, 120, 0, directed=directed)
    network.add_edge(3, 3, weight=2.5)
    groups = [set(range(start, start + 10)) for start in (0, 10, 20)]
    expected = nx.community.modularity(network, groups)
    assert describe(network, groups).modularity.sum() == pytest.approx(expected)


def test_the_modularity_of_a_bipartite_graph_is_barbers():
    matrix = np.random.default_rng(0).random((6, 9))
    rows, columns = np.arange(6) % 3, np.arange(9) % 3
    excess = matrix - np.outer(matrix.sum(axis=1), matrix.sum(axis=0)) / matrix.sum()
    expected = [excess[rows == c][:, columns == c].sum() / matrix.sum() for c in range(3)]
    found = describe(cdcore.Graph(matrix, bipartite=True), [*rows, *columns])
    assert found.modularity.tolist() == pytest.approx(expected)


@given(labeled())
def test_community_graph_equals_pandas(case):
    graph, labels = case
    found, edges = community_graph(graph, labels), edge_table(graph, labels)
    if not graph.is_directed:
        edges[["cu", "cv"]] = np.sort(edges[["cu", "cv"]].to_numpy(), axis=1)
    pairs = map(tuple, found.nodes[found.edges()].tolist())
    weights = dict(zip(pairs, found.edge_weights(), strict=True))
    assert weights == pytest.approx(edges.groupby(["cu", "cv"]).w.sum().to_dict())
    assert found.is_directed == graph.is_directed
    assert found.nodes.tolist() == sorted({*labels})
    assert found.node_attributes["size"].tolist() == [labels.count(c) for c in found.nodes]


@given(labeled())
def test_memberships_equal_sums_over_the_edges(case):
    graph, labels = case
    expected = pd.DataFrame(0.0, range(graph.n_nodes), sorted({*labels}))
    for u, v, weight, label_u, label_v in edge_table(graph, labels).itertuples(index=False):
        expected.loc[u, label_v] += weight
        expected.loc[v, label_u] += weight
    expected = expected.div(expected.sum(axis=1), axis=0).fillna(0)
    np.testing.assert_allclose(memberships(graph, labels).toarray(), expected)


def test_a_partition_keeps_its_numbers():
    found = cdcore.Partition(BRIDGED, [0, 0, 1, 1, 1, 1])
    assert describe(BRIDGED, found)["size"].to_dict() == {0: 4, 1: 2}
    assert memberships(BRIDGED, found)[0, 1] == 0.5


def test_threads_do_not_change_the_results():
    graph, truth = cdcore.lfr(30_000, 0.4)
    tables, linked, shares = ([f(graph, truth, threads=n) for n in (1, 5)] for f in FUNCTIONS)
    pd.testing.assert_frame_equal(*tables, check_exact=True)
    assert linked[0] == linked[1]
    assert (shares[0] != shares[1]).nnz == 0


def test_an_empty_graph_has_no_communities():
    table, linked, shares = (function([], []) for function in FUNCTIONS)
    assert (table.shape, linked.n_nodes, shares.shape) == ((0, 6), 0, (0, 0))


@pytest.mark.parametrize("function", FUNCTIONS)
def test_bad_input_is_named(function):
    with pytest.raises(ValueError, match="labels"):
        function(BRIDGED, [0, 1])
    with pytest.raises(ValueError, match="negative weights"):
        function(cdcore.Graph([(0, 1, -1)], signed=True), [0, 1])
