import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdcore import Graph, leiden
from tests.graphs import BRIDGED, graphs


def weights_of(graph):
    names = map(tuple, graph.nodes[graph.edges()].tolist())
    return dict(zip(names, graph.edge_weights().tolist(), strict=True))


def fold_plainly(records, weighted, repeats):
    directed = Counter()
    for u, v, weight in records:
        directed[u, v] += weight if weighted else 1
    directed = +directed
    mirrored = repeats == "auto" and all(directed[v, u] == w for (u, v), w in directed.items())
    edges = Counter()
    for (u, v), weight in directed.items():
        edges[min(u, v), max(u, v)] += weight / 2 if mirrored and u != v else weight
    return (
        dict(sorted(edges.items()))
        if weighted or repeats == "sum"
        else dict.fromkeys(sorted(edges), 1)
    )


RECORDS = st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6), st.integers(0, 3)), max_size=25)


@given(RECORDS, st.booleans(), st.sampled_from(["auto", "sum"]), st.booleans(), st.booleans())
def test_records_fold_by_the_rules(records, weighted, repeats, mirror, in_order):
    if mirror:
        records += [(v, u, weight) for u, v, weight in records if u != v]
    if in_order:
        records.sort(key=lambda record: sorted(record[:2]))
    graph = Graph(records, weight="weight" if weighted else None, repeats=repeats)
    expected = fold_plainly(records, weighted, repeats)
    assert list(weights_of(graph).items()) == list(expected.items())
    assert graph.n_edges == len(expected)
    assert graph.nodes.tolist() == sorted({node for record in records for node in record[:2]})


@given(graphs())
def test_round_trips(graph):
    assert Graph(graph.to_scipy()) == Graph(graph.to_scipy().toarray()) == graph
    assert pickle.loads(pickle.dumps(graph)) == Graph(graph) == graph


@pytest.mark.parametrize(
    "names",
    [
        [1, 2, 100000],
        [-5, 0, 2**62],
        [1, 2**63 + 1, 2**80],
        ["007", "7", "NA"],
        [0.5, 1.5, 2.5],
        [(0, 0), (0, 1), (1, 0)],
        [1, 2, "3"],
        [frozenset("ab"), frozenset("ac"), frozenset("b")],
    ],
)
def test_names_stay_as_they_are_and_are_sorted(names):
    a, b, c = names
    graph = Graph([(c, b), (b, a)])
    assert [(type(name), name) for name in graph.nodes.tolist()] == [(type(n), n) for n in names]
    assert graph.edges().tolist() == [[0, 1], [1, 2]]


def test_signed_and_unsigned_names_are_not_rounded():
    graph = Graph.from_edges(np.array([2**63 + 1], np.uint64), np.array([2**62 + 1]))
    assert graph.nodes.tolist() == [2**62 + 1, 2**63 + 1]


def test_nodes_fix_the_order_and_add_isolated_nodes():
    graph = Graph.from_edges(["a"], ["b"], nodes=["z", "b", "a"])
    assert (graph.nodes.tolist(), graph.edges().tolist()) == (["z", "b", "a"], [[1, 2]])


def test_attribute_dicts_give_weights():
    assert weights_of(Graph([(0, 1, {"weight": 3}), (1, 2, {})])) == {(0, 1): 3, (1, 2): 1}


def test_weights_can_be_dropped_from_a_graph():
    assert Graph(Graph([(0, 0, 5), (0, 1, 2)]), weight=None) == Graph([(0, 0), (0, 1)])


def test_repr_says_what_was_symmetrized():
    assert repr(Graph([(0, 1), (1, 0)])) == "<Graph: 2 nodes, 1 edge>"
    assert repr(Graph([(0, 1, 1), (1, 0, 2)])) == (
        "<Graph: 2 nodes, 1 edge, weighted, symmetrized from directed input>"
    )


def test_a_graph_cannot_be_changed():
    source, nodes = np.array([0, 1], np.int32), np.arange(3)
    graph = Graph.from_edges(source, [1, 2], [2, 3], nodes=nodes)
    source[:] = nodes[:] = graph.edges()[:] = graph.edge_weights()[:] = graph.to_scipy().data[:] = 0
    assert weights_of(graph) == {(0, 1): 2, (1, 2): 3}
    with pytest.raises(ValueError, match="read-only"):
        graph.nodes[0] = 1
    with pytest.raises(AttributeError):
        graph.n_nodes = 1
    with pytest.raises(TypeError):
        graph.node_attributes["color"] = nodes


def test_read_only_and_mapped_arrays_work(tmp_path):
    np.save(tmp_path / "edges.npy", np.array(BRIDGED, np.int32).T.copy())
    np.save(tmp_path / "weights.npy", np.ones(7))
    edges, weights = (
        np.load(tmp_path / name, mmap_mode="r") for name in ("edges.npy", "weights.npy")
    )
    assert Graph.from_edges(*edges, weights) == Graph(BRIDGED)


@pytest.mark.parametrize(
    ("build", "error", "message"),
    [
        (
            lambda: Graph([("a", "b", 1), ("b", "c", -2)]),
            ValueError,
            r"edge \('b', 'c'\) has weight -2",
        ),
        (lambda: Graph([(0, 1, 1), (1, 2, "x")]), ValueError, r"edge \(1, 2\) has weight 'x'"),
        (lambda: Graph.from_edges([0], [1], [None]), ValueError, r"edge \(0, 1\) has weight"),
        (lambda: Graph([(0, 1, 1j)]), ValueError, "not a number"),
        (lambda: Graph([(0, 1, 1e308)] * 2), ValueError, "add up to more"),
        (lambda: Graph([(0, 1), (2,)]), ValueError, r"not \(2,\)"),
        (lambda: Graph(["ab", "bc"]), TypeError, "not 'ab'"),
        (lambda: Graph([(0, None)]), ValueError, "missing"),
        (lambda: Graph([(0, 1), (1, np.nan)]), ValueError, "row 1 holds nan"),
        (lambda: Graph([([0], [1])]), TypeError, "hashable"),
        (lambda: Graph("graph.gml"), TypeError, "cdcore.read"),
        (lambda: Graph({0: [1]}), TypeError, "from dict"),
        (lambda: Graph(5), TypeError, "from int"),
        (lambda: Graph([[0, 1], [1, 0]]), ValueError, r"np\.array.*from_edges"),
        (lambda: Graph(BRIDGED, repeats="max"), ValueError, "repeats must be"),
        (lambda: Graph.from_edges([0], [1, 2]), ValueError, "equally long"),
        (lambda: Graph.from_edges([0], [1], nodes=[0]), ValueError, "node 1 is not in"),
        (lambda: Graph.from_edges([0], [1], nodes=[0, 1, 0]), ValueError, "node 0 occurs twice"),
        (lambda: Graph.from_edges([], [], nodes=range(2**31)), ValueError, "the limit is"),
    ],
)
def test_bad_input_names_its_cause(build, error, message):
    with pytest.raises(error, match=message):
        build()


@given(st.integers(0, 2**32), st.booleans(), st.booleans())
def test_threads_build_the_same_graph(sub_rounds, seed, weighted, in_order):
    generator = np.random.default_rng(seed)
    ends = generator.integers(generator.integers(1, 30), size=(generator.integers(300), 2))
    ends = ends[np.lexsort((ends.max(axis=1), ends.min(axis=1)))] if in_order else ends
    weights = generator.random(len(ends)) if weighted else None
    one, five = (Graph.from_edges(*ends.T, weights, threads=n) for n in (1, 5))
    assert (one, one.info) == (five, five.info)

    matrix = one.to_scipy()
    assert Graph(matrix, threads=5).to_scipy().toarray() == pytest.approx(matrix.toarray())
    if matrix.nnz:
        matrix.data[generator.integers(matrix.nnz)] = generator.choice([0, 7])
        assert Graph(matrix, threads=5) == Graph(matrix, threads=1)


def test_a_method_builds_its_graph_on_its_own_threads(sub_rounds, monkeypatch):
    monkeypatch.setattr("cdcore._utils.runner.Runner._executor", None)
    edges = [(u, v) for u in range(30) for v in range(u)]
    assert leiden(edges, threads=1).n_communities == 1
