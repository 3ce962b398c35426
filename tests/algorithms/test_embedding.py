import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import make_blobs
from sklearn.neighbors import kneighbors_graph
from threadpoolctl import threadpool_info

import cdcore
from cdcore._utils.runner import Runner
from cdcore.algorithms import SPECTRAL
from cdcore.algorithms.spectral import chebyshev, lanczos, lobpcg, shift_invert, solver
from cdcore.algorithms.spectral.factorization import ShiftedInverse, find_pattern
from cdcore.algorithms.spectral.matrices import negated_modularity
from cdcore.algorithms.spectral.operators import MatrixOperator
from cdcore.graph import csr_of
from tests.graphs import BRIDGED, cycle, graphs, random_graph, reweighted, star
from tests.reference.classic import spectral_matrix

every_matrix = pytest.mark.parametrize("method", SPECTRAL)
every_solver = pytest.mark.parametrize("solver", ["auto", "eigsh"])


def wide_weights():
    graph = cdcore.Graph(igraph.Graph.Lattice([25, 20], circular=False))
    return reweighted(graph, np.random.default_rng(0).lognormal(0, 5, graph.n_edges))


def gaussian_kernel(n_points, sharpness, seed=0):
    """Some groups are tied to the rest only by weights at the level of rounding."""
    matrix = kneighbors_graph(make_blobs(n_points, random_state=seed)[0], 10, mode="distance")
    matrix.data = np.exp(-sharpness * (matrix.data / np.median(matrix.data)) ** 2)
    return matrix


def heavy_edges():
    graph = cdcore.lfr(600, 0.3)[0]
    return reweighted(graph, np.where(np.arange(graph.n_edges) % 4000, 1, 1e5))


HARD = {
    "Gaussian kernel": lambda: gaussian_kernel(600, 1),
    "sharp Gaussian kernel": lambda: gaussian_kernel(600, 4),
    "larger Gaussian kernel": lambda: gaussian_kernel(1200, 2),
    "heavy edges": heavy_edges,
    "cube": lambda: igraph.Graph.Hypercube(10),
    "torus": lambda: igraph.Graph.Lattice([24, 24]),
    "ring of cliques": lambda: nx.ring_of_cliques(40, 8),
    "clique": lambda: igraph.Graph.Full(300),
    "bipartite": lambda: igraph.Graph.Full_Bipartite(100, 200),
    "star": lambda: star(500),
    "path": lambda: cycle(1000)[:-1],
    "hubs": lambda: nx.barabasi_albert_graph(800, 2, seed=0),
    "one huge hub": lambda: [*star(900), *((node, int(node**0.7)) for node in range(2, 901))],
    "a huge hub and little else": lambda: [*star(900), (1, 2), (2, 3), (5, 6)],
    "one loop": lambda: np.diag(np.arange(200) == 0).astype(float),
    "wide weights": wide_weights,
}


def check(graph, k, method, **options):
    matrix = spectral_matrix(graph, method)
    expected = np.linalg.eigvalsh(matrix)
    size = np.abs(expected).max() or 1
    vectors, values = cdcore.spectral_embedding(
        graph, k, method=method, scale_rows=False, **options
    )
    expected = expected[::-1] if method == "spectral_modularity" else expected
    assert values == pytest.approx(expected[:k], abs=1e-9 * size)
    assert np.abs(matrix @ vectors - vectors * values).max() < 1e-6 * size
    assert np.abs(vectors.T @ vectors - np.eye(k)).max() < 1e-6


@every_matrix
@given(graph=graphs(), data=st.data())
def test_small_graphs_equal_a_dense_solver(method, graph, data):
    check(graph, data.draw(st.integers(1, graph.n_nodes)), method)


@every_matrix
@every_solver
@settings(max_examples=settings().max_examples // 5)
@given(
    graph=st.builds(
        random_graph,
        st.integers(0, 2**32),
        st.integers(solver.MAX_DENSE_NODES + 20, 300),
        st.sampled_from([9, 6, 3]),
        st.sampled_from([None, "real"]),
        st.booleans(),
    ),
    k=st.integers(1, 22),
)
def test_larger_graphs_equal_a_dense_solver(method, solver, graph, k):
    check(graph, k, method, solver=solver)


@every_matrix
@every_solver
@pytest.mark.parametrize("shape", HARD)
@pytest.mark.parametrize("k", [2, 14])
def test_repeated_and_close_eigenvalues(method, solver, shape, k):
    check(cdcore.Graph(HARD[shape]()), k, method, solver=solver)


def test_the_seed_decides_the_restarts_of_eigsh():
    pytest.importorskip("scipy", "1.17", "no seed controls ARPACK's restarts")
    graph = cdcore.Graph(HARD["one huge hub"]())
    first, second = (
        cdcore.spectral_embedding(graph, 14, method="spectral_modularity", solver="eigsh").vectors
        for _ in range(2)
    )
    assert np.array_equal(first, second)


@pytest.mark.parametrize("is_factorized", [True, False])
def test_an_eigenvalue_that_fills_the_block_is_accurate_at_every_seed(monkeypatch, is_factorized):
    """It equals the diagonal, where factors are unstable and LOBPCG's basis is nearly dependent."""
    monkeypatch.setattr(solver, "lobpcg" if is_factorized else "solve_by_lanczos", None)
    if not is_factorized:
        monkeypatch.setattr(shift_invert, "find_pattern", lambda _: None)
    graph = cdcore.Graph(HARD["bipartite"]())
    for seed in range(8):
        check(graph, 14, "spectral_modularity", seed=seed)


def test_a_heavy_edge_does_not_loosen_the_tolerance_for_clustering():
    auto, eigsh = (
        cdcore.spectral_modularity(heavy_edges(), 12, solver=s) for s in ("auto", "eigsh")
    )
    assert cdcore.nmi(auto, eigsh) > 0.95


def test_rows_are_scaled_as_the_methods_scale_them():
    graph = random_graph(0, 30, 9, "real", loops=True)
    degrees = (graph.to_scipy().sum(axis=1) + graph.to_scipy().diagonal())[:, None]
    vectors = cdcore.spectral_embedding(graph, 3).vectors
    assert vectors.T @ (degrees * vectors) == pytest.approx(np.eye(3))
    vectors = cdcore.spectral_embedding(graph, 3, method="spectral_modularity").vectors
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)


@every_solver
def test_an_unconverged_solve_is_an_error(monkeypatch, solver):
    monkeypatch.setattr(chebyshev, "MAX_ITERATIONS", 1)
    monkeypatch.setattr(lobpcg, "MAX_ITERATIONS", 1)
    monkeypatch.setattr(shift_invert, "MAX_ITERATIONS", 1)
    monkeypatch.setattr(lanczos, "MAX_RESTARTS", 1)
    with pytest.raises(RuntimeError, match="did not converge"):
        cdcore.spectral_modularity(cycle(2000), 3, solver=solver)


def test_blas_gets_its_threads_back():
    before = threadpool_info()
    cdcore.normalized_cut(BRIDGED, 2)
    assert threadpool_info() == before


@pytest.mark.parametrize(
    ("options", "message"), [({"method": "x"}, "no spectral method"), ({"solver": "x"}, "solver")]
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        cdcore.spectral_embedding(BRIDGED, 2, **options)


def test_a_huge_hub_does_not_raise_the_filters_degree(monkeypatch):
    degrees, original = [], chebyshev._recurrence
    monkeypatch.setattr(chebyshev, "_recurrence", lambda *a: degrees.append(a[0]) or original(*a))
    monkeypatch.setattr(solver, "solve_by_lanczos", None)
    popular = (20_000 ** np.random.default_rng(0).random(20_000)).astype(int)
    cdcore.spectral_modularity([*star(20_000), *enumerate(popular.tolist(), 1)], 4)
    assert 0 < sum(degrees) < 100


def joined(one, other):
    graph = nx.disjoint_union(one, other)
    graph.add_edge(0, len(one))
    return graph


def with_hub(graph):
    graph.add_edges_from([(node, "hub") for node in graph])
    return graph


# Each has a cluster of eigenvalues at the wanted end, and most have outliers beyond it.
CLUSTERED = {
    "lollipop": lambda: nx.lollipop_graph(10, 900),
    "wheel": lambda: nx.wheel_graph(900),
    "grid and clique": lambda: joined(nx.grid_2d_graph(30, 30), nx.complete_graph(20)),
    "torus and clique": lambda: joined(nx.grid_2d_graph(30, 30, True), nx.complete_graph(20)),
    "barbell": lambda: nx.barbell_graph(20, 900),
    "tadpole": lambda: nx.tadpole_graph(50, 900),
    "ladder with a hub": lambda: with_hub(nx.ladder_graph(450)),
    "caterpillar": lambda: cycle(300)[:-1] + [(leaf % 300, leaf) for leaf in range(300, 900)],
    "friendship": lambda: star(900) + [(node, node + 1) for node in range(1, 900, 2)],
    "ring of cliques": lambda: nx.ring_of_cliques(100, 8),
    "equal cliques": lambda: nx.disjoint_union_all(map(nx.complete_graph, [8] * 40 + [9] * 40)),
    "tree": lambda: nx.balanced_tree(3, 6),
}


@pytest.fixture
def _no_lanczos(monkeypatch):
    """It would reach the same values, but after thousands of restarts."""
    monkeypatch.setattr(solver, "solve_by_lanczos", None)


@given(st.integers(0, 2**32), st.integers(20, 60), st.sampled_from([None, "real"]), st.booleans())
def test_the_factors_invert_and_count_as_a_dense_solver_does(seed, n_nodes, weights, loops):
    csr, random = (
        csr_of(random_graph(seed, n_nodes, 4, weights, loops)),
        np.random.default_rng(seed),
    )
    with Runner(1, False) as runner:
        operator = MatrixOperator(negated_modularity(csr)[0], n_nodes, runner)
        identity = np.eye(n_nodes)
        dense = operator.matmat(identity, identity.copy())
        values = np.linalg.eigvalsh(dense)
        shift = random.uniform(values[0] - 1, values[-1] + 1)
        inverse = ShiftedInverse(operator, find_pattern(csr), shift)
        product = inverse.matmat(dense - shift * identity, identity.copy())
    assert inverse.n_below == np.count_nonzero(values < shift)
    assert np.abs(product - identity).max() < 1e-5


def test_a_tree_has_no_fill_and_a_random_graph_too_much():
    tree = cdcore.Graph(nx.random_labeled_tree(2000, seed=0))
    assert len(find_pattern(csr_of(tree)).rows) == tree.n_edges
    assert find_pattern(csr_of(cdcore.Graph(nx.gnm_random_graph(3000, 15_000, seed=0)))) is None


@pytest.mark.usefixtures("_no_lanczos")
@pytest.mark.parametrize("shape", CLUSTERED)
def test_modularity_eigenpairs_equal_a_dense_solver(shape):
    graph = cdcore.Graph(CLUSTERED[shape]())
    matrix = spectral_matrix(graph, "spectral_modularity")
    expected = np.linalg.eigvalsh(matrix)[::-1]
    for k in 2, 5, 20:
        vectors, values = cdcore.spectral_embedding(
            graph, k, method="spectral_modularity", scale_rows=False
        )
        assert values == pytest.approx(expected[:k], abs=1e-10)
        assert np.abs(matrix @ vectors - vectors * values).max() < 1e-6
        assert np.abs(vectors.T @ vectors - np.eye(k)).max() < 1e-6


@pytest.mark.usefixtures("_no_lanczos")
@pytest.mark.parametrize("shape", CLUSTERED)
def test_the_bethe_hessian_equals_a_dense_one(shape):
    graph = cdcore.Graph(CLUSTERED[shape]())
    adjacency = graph.to_scipy().toarray()
    degrees = adjacency.sum(axis=1)
    r = np.sqrt(degrees @ degrees / degrees.sum() - 1)
    expected = np.linalg.eigvalsh(np.diag(degrees + r * r - 1) - r * adjacency)
    choice = cdcore.choose_k(graph, method="bethe_hessian")
    assert choice.k == max(np.count_nonzero(expected < -1e-9), 1)
    assert len(choice.curve) > choice.k
    assert choice.curve == pytest.approx(expected[: len(choice.curve)], abs=1e-4)


@pytest.mark.parametrize("max_k", [12, 13, 30])
def test_max_k_limits_the_slices(max_k):
    choice = cdcore.choose_k(nx.ring_of_cliques(100, 8), method="bethe_hessian", max_k=max_k)
    assert choice.k == len(choice.curve) == max_k


def test_the_tolerance_for_clustering_resolves_the_cluster():
    graph = nx.lollipop_graph(10, 3000)
    auto = cdcore.spectral_modularity(graph, 4)
    assert cdcore.nmi(auto, cdcore.spectral_modularity(graph, 4, seed=1)) > 0.99


def test_threads_do_not_change_the_result():
    graph = cdcore.Graph(nx.lollipop_graph(10, 20_000))
    one, two = (cdcore.spectral_modularity(graph, 12, threads=threads) for threads in (1, 2))
    assert one == two
