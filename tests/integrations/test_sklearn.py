import pickle

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn import clone, cluster
from sklearn.datasets import load_digits, make_blobs, make_moons
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsTransformer, kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import cdcore
from cdcore.integrations.sklearn import DLPA, Leiden, Louvain, SpectralClustering
from tests.graphs import random_graph


@pytest.mark.parametrize("estimator", [Leiden(), Louvain(), DLPA(), SpectralClustering()])
def test_estimator_checks(estimator):
    assert len(check_estimator(estimator, on_skip=None)) > 40


@pytest.mark.parametrize("dense", [False, True])
def test_a_precomputed_matrix_gives_what_the_functions_give(dense):
    graph = random_graph(0, 60, 9, "real", loops=True)
    matrix = graph.to_scipy().toarray() if dense else graph.to_scipy()
    for model, expected in [
        (Leiden(2, random_state=5), cdcore.leiden(graph, resolution=2, seed=5)),
        (Leiden(objective="cpm"), cdcore.leiden(graph, objective="cpm")),
        (Louvain(objective="cpm"), cdcore.louvain(graph, objective="cpm")),
        (Louvain(max_size=4), cdcore.louvain(graph, max_size=4)),
        (DLPA(max_sweeps=1), cdcore.dlpa(graph, max_sweeps=1)),
    ]:
        assert model.set_params(affinity="precomputed").fit(matrix).partition_ == expected


@pytest.mark.parametrize(
    "options", [{"affinity": "nearest_neighbors"}, {"affinity": "rbf", "gamma": 0.002}]
)
def test_spectral_clustering_is_scikit_learns(options):
    points, truth = (each[:700] for each in load_digits(return_X_y=True))
    ours = SpectralClustering(10, n_neighbors=30, **options).fit(points)
    theirs = cluster.SpectralClustering(10, n_neighbors=30, random_state=0, **options).fit(points)
    assert abs(ours.affinity_matrix_ - theirs.affinity_matrix_).max() < 1e-12
    assert cdcore.nmi(truth, ours.labels_) > cdcore.nmi(truth, theirs.labels_) - 0.02


def test_in_a_pipeline_and_a_grid_search():
    points, truth = make_blobs(600, centers=3, cluster_std=0.3, random_state=1)
    search = GridSearchCV(
        make_pipeline(StandardScaler(), Leiden()),
        {"leiden__resolution": [0.01, 5]},
        scoring=lambda model, X, y: cdcore.ari(y, model.fit_predict(X)),  # noqa: N803
        cv=2,
    ).fit(points, truth)
    assert (search.best_params_, search.best_score_) == ({"leiden__resolution": 0.01}, 1)


@pytest.mark.parametrize("options", [{"affinity": "precomputed"}, {"metric": "precomputed"}])
def test_a_grid_search_on_a_matrix(options):
    points, truth = make_blobs(150, centers=3, cluster_std=0.3, random_state=1)
    matrix = pairwise_distances(points)
    rows = np.arange(len(truth))
    search = GridSearchCV(
        Leiden(**options),
        {"resolution": [50, 0.01]},
        scoring=lambda model, matrix, y: cdcore.ari(y, model.fit_predict(matrix)),
        cv=[(rows, rows)],
    ).fit(matrix if "metric" in options else matrix < 1, truth)
    assert (search.best_params_, search.best_score_) == ({"resolution": 0.01}, 1)


@pytest.mark.filterwarnings("ignore:overflow")
def test_distances_that_overflow_are_refused():
    with pytest.raises(ValueError, match="distances overflow"):
        Leiden().fit(make_blobs(50, random_state=0)[0] * 1e160)


def test_after_a_neighbors_transformer():
    points, _ = make_blobs(200, random_state=0)
    steps = KNeighborsTransformer(n_neighbors=10), Leiden(affinity="precomputed_nearest_neighbors")
    assert np.array_equal(make_pipeline(*steps).fit_predict(points), Leiden().fit_predict(points))


@pytest.mark.parametrize(
    "options",
    [
        {"affinity": "x"},
        {"n_neighbors": 0},
        {"n_clusters": 99},
        {"method": "x"},
        {"eigen_solver": "x"},
    ],
)
def test_bad_parameters_are_named(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        SpectralClustering(**options).fit(np.eye(20))


@pytest.mark.parametrize("dtype", [bool, np.int8, np.float64])
@pytest.mark.parametrize("mode", ["connectivity", "distance"])
@pytest.mark.parametrize(
    "model", [Leiden(), Leiden(0.1, objective="cpm"), Louvain(), DLPA(), SpectralClustering(5)]
)
def test_an_asymmetric_matrix_is_averaged_as_in_scikit_learn(model, mode, dtype):
    points = np.random.default_rng(0).uniform(0, 100, (200, 2))
    matrix = kneighbors_graph(points, 8, mode=mode, include_self=True).astype(dtype)
    mean = (matrix.astype(float) + matrix.T.astype(float)) / 2
    model = clone(model).set_params(affinity="precomputed")
    expected = model.fit_predict(mean)
    assert np.array_equal(model.fit_predict(matrix), expected)
    assert np.array_equal(model.fit_predict(matrix.toarray()), expected)


def test_averaging_hides_no_negative_weight():
    with pytest.raises(ValueError, match="weight -1"):
        Leiden(affinity="precomputed").fit([[0, 3], [-1, 0]])


@pytest.mark.parametrize("container", [np.array, csr_array])
@pytest.mark.parametrize(
    ("matrix", "option"), [([[0, -1], [-1, 0]], "signed"), ([[1, 0, 1], [0, 1, 1]], "bipartite")]
)
def test_another_kind_of_graph_is_referred_to_the_function(matrix, option, container):
    with pytest.raises(ValueError, match=rf"cdcore.Graph\(X, {option}=True\)"):
        Leiden(affinity="precomputed").fit(container(matrix))


@pytest.fixture(scope="module")
def mixed_graph():
    """A graph on which DLPA's threshold matters."""
    graph = cdcore.lfr(2000, 0.5, max_community=50)[0]
    assert cdcore.dlpa(graph) != cdcore.dlpa(graph, merge_threshold=0)
    return graph


@pytest.mark.parametrize("options", [{}, {"merge_threshold": 0}])
def test_dlpa_takes_a_merge_threshold_and_keeps_it_in_a_pickle(mixed_graph, options):
    model = pickle.loads(pickle.dumps(DLPA(affinity="precomputed", **options)))
    assert model.fit(mixed_graph.to_scipy()).partition_ == cdcore.dlpa(mixed_graph, **options)


def test_a_dlpa_pickled_by_the_first_release_merges_as_it_did(mixed_graph):
    stored = (
        b"ccopy_reg\n_reconstructor\n(ccdcore.integrations.sklearn\nDLPA\nc__builtin__\nobject\nNtR"
        b"(dVmax_sweeps\nI5\nsVstable_ratio\nF0.99\nsVtol\nF0.0001\nsVaffinity\nVprecomputed\n"
        b"sVn_neighbors\nI10\nsVmetric\nVminkowski\nsVgamma\nF1.0\nsVn_jobs\nNsb."
    )
    model = pickle.loads(stored)
    assert repr(model) == "DLPA(affinity='precomputed', merge_threshold=0.0)"
    for each in model, clone(model):
        found = each.fit(mixed_graph.to_scipy()).partition_
        assert found == cdcore.dlpa(mixed_graph, merge_threshold=0)


def test_a_pickle_of_a_later_format_is_refused():
    with pytest.raises(ValueError, match="upgrade cdcore"):
        Leiden().__setstate__(Leiden().__getstate__() | {"version": 99})


def test_leiden_takes_a_number_of_clusters():
    points, truth = make_moons(1000, noise=0.06, random_state=0)
    assert cdcore.ari(truth, Leiden(n_clusters=2).fit_predict(points)) == 1

    stored, loaded = Leiden().__getstate__(), Leiden.__new__(Leiden)
    loaded.__setstate__({key: value for key, value in stored.items() if key != "n_clusters"})
    assert loaded.get_params() == Leiden().get_params()
