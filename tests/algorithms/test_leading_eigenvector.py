import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.linalg import null_space

import cdcore
from cdcore._utils.runner import Runner
from cdcore.algorithms.leading_eigenvector import leading_eigenvector
from cdcore.algorithms.spectral import bisection
from cdcore.algorithms.spectral.factorization import ShiftedInverse, find_pattern
from cdcore.algorithms.spectral.matrices import GraphMatrix, negated_modularity_within
from cdcore.algorithms.spectral.operators import MatrixOperator
from cdcore.graph import csr_of
from tests.graphs import TRIANGLES, cycle, fewer, graphs, public, random_graph, reweighted, star
from tests.reference import walks_and_eigenvectors as reference


@given(graphs())
def test_communities_equal_the_plain_versions(graph):
    expected = reference.leading_eigenvector(graph)
    assume(expected is not None)
    assert set(map(frozenset, leading_eigenvector(graph).communities)) == expected


SHAPES = {
    "one edge": lambda: [(0, 1)],
    "clique": lambda: nx.complete_graph(30),
    "star": lambda: star(200),
    "bipartite": lambda: nx.complete_bipartite_graph(20, 30),
    "path": lambda: cycle(400)[:-1],
    "wheel": lambda: nx.wheel_graph(300),
    "torus": lambda: nx.grid_2d_graph(15, 15, periodic=True),
    "forest": lambda: nx.disjoint_union_all([nx.random_labeled_tree(20, seed=1)] * 12),
    "hubs": lambda: nx.barabasi_albert_graph(300, 2, seed=0),
    "weights and loops": lambda: random_graph(0, 200, 5, "real", loops=True),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("solver", ["lobpcg", "inverse iteration", "blocks"])
def test_the_vector_is_a_leading_one_that_is_not_constant(monkeypatch, shape, solver):
    if solver == "blocks":
        monkeypatch.setattr(bisection, "_solve", bisection._solve_by_blocks)
    elif solver == "inverse iteration":
        monkeypatch.setattr(bisection, "INVERSE_ITERATION_COST", (4, 0))
    else:
        monkeypatch.setattr(bisection, "inverse_iteration", lambda *_: None)
    graph = cdcore.Graph(SHAPES[shape]())
    csr = csr_of(graph)
    with Runner() as runner:
        matrix = negated_modularity_within(csr.without_loops(), csr.degrees, csr.volume)
        vector = bisection._lowest_eigenvector(matrix, runner)
    dense = reference.generalized_modularity_matrix(graph, csr.singletons())
    basis = null_space(np.ones((1, graph.n_nodes)))
    value = np.linalg.eigvalsh(basis.T @ dense @ basis)[-1]
    assert abs(vector.sum()) < 1e-6
    assert np.linalg.norm(vector) > 0.7
    assert np.linalg.norm(dense @ vector - value * vector) < 2e-6 * max(abs(value), 1)


@pytest.mark.parametrize("name", ["karate", "football", "jazz", "polbooks", "email-Eu-core"])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_modularity_equals_igraphs(name, is_weighted):
    graph, _ = public(name)
    weights = np.random.default_rng(0).uniform(1, 3, graph.n_edges) if is_weighted else None
    graph = reweighted(graph, weights) if is_weighted else graph
    peer = igraph.Graph(graph.n_nodes, graph.edges().tolist())
    expected = cdcore.modularity(
        graph, peer.community_leading_eigenvector(None, weights).membership
    )
    assert leading_eigenvector(graph).modularity == pytest.approx(expected, abs=1e-4)


def test_it_converges_on_astro_ph_alike_on_any_number_of_threads():
    graph, _ = public("astro-ph")
    one, three = (leading_eigenvector(graph, 20, threads=threads) for threads in (1, 3))
    assert one == three
    assert one.modularity > 0.55


def test_noise_does_not_divide_the_nodes_at_which_the_vector_is_zero():
    network = nx.disjoint_union_all(
        [nx.random_regular_graph(3, 300, seed=0), nx.complete_graph(8), nx.complete_graph(8)]
    )
    network.add_edges_from([(0, 300), (0, 308)])
    assert leading_eigenvector(network, 2).sizes.tolist() == [308, 8]


@fewer(2)
@given(graphs(), st.data())
def test_k_takes_the_same_splits_in_the_same_order(graph, data):
    found = leading_eigenvector(graph)
    k = data.draw(st.integers(1, found.n_communities))
    assume(nx.is_connected(nx.from_scipy_sparse_array(graph.to_scipy())))
    assert leading_eigenvector(graph, k) == found.dendrogram.cut(k)


def test_a_shift_that_is_an_eigenvalue_gives_its_eigenvector():
    no_edges = csr_of(cdcore.Graph(np.zeros((2, 2))))
    matrix = GraphMatrix(no_edges, np.array([0.0, 5.0]), np.ones(2), np.array([1.0, 0.0]), 1.0)
    inverse = ShiftedInverse(MatrixOperator(matrix, 1, Runner(1)), find_pattern(no_edges), 1.0)
    vector = inverse.matvec(np.ones(2))
    assert np.abs(vector) / np.linalg.norm(vector) == pytest.approx([1, 0])


def test_k_forces_splits_that_lose_modularity():
    assert leading_eigenvector(TRIANGLES).n_communities == 2
    assert leading_eigenvector(TRIANGLES, 5).sizes.tolist() == [2, 1, 1, 1, 1]


def test_a_component_that_no_cut_can_improve_needs_no_eigenvector(monkeypatch):
    monkeypatch.setattr(bisection, "lowest_eigenpair", None)
    pairs = [(node, node + 1) for node in range(0, 100, 2)]
    assert leading_eigenvector(pairs).n_communities == 50
