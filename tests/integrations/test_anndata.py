from inspect import signature

import numpy as np
import pandas as pd
import pytest
import scipy.linalg
import scipy.sparse
from sklearn.neighbors import kneighbors_graph

import cdcore
from cdcore.integrations.anndata import leiden
from tests.integrations.graphs import groups_by_direction

anndata = pytest.importorskip("anndata")
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def cells():
    graph, truth = cdcore.lfr(600, 0.1, max_community=50)
    data = anndata.AnnData(obs=pd.DataFrame({"truth": pd.Categorical(truth.astype(str))}))
    data.obsp["connectivities"] = scipy.sparse.csr_matrix(graph.to_scipy(), dtype=np.float32)
    data.uns["neighbors"] = {"connectivities_key": "connectivities", "distances_key": "distances"}
    return data


def test_outputs_survive_a_file(cells, tmp_path):
    assert leiden(cells, 1.5, random_state=3) is None
    cells.write_h5ad(tmp_path / "cells.h5ad")
    saved = anndata.read_h5ad(tmp_path / "cells.h5ad")
    assert saved.obs.leiden.cat.categories.tolist() == [
        str(i) for i in range(cells.obs.truth.nunique())
    ]
    assert cdcore.nmi(cells.obs.truth, saved.obs.leiden) == pytest.approx(1)
    assert saved.uns["leiden"] == {
        "params": {"resolution": 1.5, "random_state": 3, "n_iterations": -1},
        "modularity": pytest.approx(
            cdcore.modularity(cells.obsp["connectivities"], cells.obs.truth.to_numpy())
        ),
    }


def test_copy_leaves_the_original(cells):
    assert "own" in leiden(cells, key_added="own", neighbors_key="neighbors", copy=True).obs
    assert ("own" in cells.obs, "own" in cells.uns) == (False, False)


def test_a_warm_start_from_a_column(cells):
    leiden(cells, initial_membership=cells.obs.truth.cat.codes, random_state=-1)
    assert cdcore.nmi(cells.obs.truth, cells.obs.leiden) == pytest.approx(1)


def test_restrict_to(cells):
    leiden(cells, 0.5, restrict_to=("truth", ["1", "2"]))
    chosen = cells.obs.truth.isin(["1", "2"])
    assert set(cells.obs.leiden_R[chosen]) == {"1-2,0", "1-2,1"}
    assert cells.obs.leiden_R[~chosen].tolist() == cells.obs.truth[~chosen].tolist()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"flavor": "igraph", "n_iterations": 2, "use_weights": False},
        {"restrict_to": ("partly", ["1", "2"]), "key_added": "part"},
        {"resolution": 0.5, "restrict_to": ("truth", ["1", "2"]), "key_added": "part"},
        *(
            {
                "resolution": value,
                "flavor": "igraph",
                "objective_function": "CPM",
                "n_iterations": 2,
            }
            for value in (0.1, 2.1)
        ),
    ],
)
def test_beside_scanpy(cells, options):
    pytest.importorskip("leidenalg")
    cells.obs["partly"] = cells.obs.truth.cat.remove_categories("3")
    theirs = pytest.importorskip("scanpy").tl.leiden(cells, copy=True, **options)
    leiden(cells, **options)
    key = options.get("key_added", "leiden")
    assert cells.uns[key]["params"] == theirs.uns[key]["params"]
    assert cells.obs[key].cat.categories.tolist() == theirs.obs[key].cat.categories.tolist()
    assert cdcore.nmi(cells.obs[key], theirs.obs[key]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("options", "limit"),
    [
        ({}, 1),
        ({"flavor": "igraph"}, 2),
        ({"directed": False}, 2),
        ({"flavor": "igraph", "directed": True}, 1),
    ],
)
def test_the_unit_of_a_cpm_resolution_is_scanpys(options, limit):
    leidenalg, scanpy = pytest.importorskip("leidenalg"), pytest.importorskip("scanpy")
    if options.get("directed"):
        pytest.importorskip("scanpy", "1.13")
    cpm = (
        {"objective_function": "CPM"}
        if "flavor" in options
        else {"partition_type": leidenalg.CPMVertexPartition}
    )
    clique = scipy.sparse.csr_matrix(1 - np.eye(5))
    for function in leiden, scanpy.tl.leiden:
        for resolution, count in (0.9 * limit, 1), (1.1 * limit, 5):
            data = anndata.AnnData(np.zeros((5, 1)))
            function(data, resolution, adjacency=clique, n_iterations=2, **options, **cpm)
            assert data.obs.leiden.nunique() == count


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"obsp": "a", "neighbors_key": "b"}, "not both"),
        ({"restrict_to": ("truth", [1])}, "1 is not a string"),
        ({"partition_type": type("SurpriseVertexPartition", (), {})}, "not SurpriseVertex"),
        ({"flavor": "networkit", "directed": True}, "cannot be used with directed"),
        ({"adjacency": np.eye(3)}, "for 600 cells"),
        ({"neighbors_key": "absent"}, "no graph for neighbors_key='absent'"),
        ({"copy": True, "out": True}, "cannot be used with"),
    ],
)
def test_bad_arguments_are_named_and_change_nothing(cells, options, message):
    with pytest.raises(ValueError, match=message):
        leiden(cells, **options)
    assert list(cells.obs) == ["truth"]


def test_neighbors_must_come_first():
    with pytest.raises(ValueError, match=r"run scanpy\.pp\.neighbors first"):
        leiden(anndata.AnnData(np.zeros((5, 1))))


def cluster(function, matrix, **options):
    data = anndata.AnnData(np.zeros((matrix.shape[0], 1)))
    function(data, adjacency=scipy.sparse.csr_matrix(matrix), **options)
    return data


def blocks_with_a_diagonal():
    matrix = np.where(np.kron(np.eye(3), np.ones((4, 4))), 0.16, 0.01)
    np.fill_diagonal(matrix, 1)
    return matrix


def mutual_and_one_way_neighbors():
    """Node 6 has two mutual neighbors in one triangle, and chooses all three of the other."""
    matrix = scipy.linalg.block_diag(1 - np.eye(3), 1 - np.eye(3), 0)
    matrix[6, [0, 1, 3, 4, 5]] = matrix[[0, 1], 6] = 1
    return matrix


def test_a_diagonal_entry_is_one_loop_beside_two_edges_for_each_pair():
    assert cluster(leiden, blocks_with_a_diagonal()).obs.leiden.tolist() == [*"000011112222"]


@pytest.mark.parametrize("use_weights", [True, False])
@pytest.mark.parametrize("dtype", [bool, np.int8, np.float32])
def test_mutual_neighbors_count_twice(dtype, use_weights):
    found = cluster(leiden, mutual_and_one_way_neighbors().astype(dtype), use_weights=use_weights)
    assert found.obs.leiden.tolist() == [*"0001110"]


@pytest.mark.parametrize("flavor", ["leidenalg", "igraph"])
@pytest.mark.parametrize("matrix", [blocks_with_a_diagonal(), mutual_and_one_way_neighbors()])
def test_entries_count_as_in_scanpy(matrix, flavor):
    pytest.importorskip("leidenalg")
    ours, theirs = (
        cluster(function, matrix, flavor=flavor, n_iterations=2).obs.leiden.to_numpy()
        for function in (leiden, pytest.importorskip("scanpy").tl.leiden)
    )
    assert cdcore.ari(ours, theirs) == 1


@pytest.mark.parametrize("host", ["cdcore", "scanpy"])
@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({}, 2),
        ({"directed": False}, 1),
        ({"flavor": "igraph"}, 1),
        ({"flavor": "igraph", "directed": True}, 2),
    ],
)
def test_groups_that_only_direction_separates(host, options, count):
    function = leiden
    if host == "scanpy":
        pytest.importorskip("leidenalg")
        function = pytest.importorskip("scanpy", "1.13").tl.leiden
    found = cluster(function, groups_by_direction(), n_iterations=2, **options)
    assert cdcore.ari(found.obs.leiden.to_numpy(), np.arange(30) * count // 30) == 1


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize(("share", "count"), [(0.9, 1), (1.1, 2)])
def test_cpm_charges_a_one_way_pair_twice_if_directed(directed, share, count):
    options = {"resolution": share * (1.5 if directed else 3), "directed": directed}
    found = cluster(leiden, np.array([[0, 3], [0, 0]]), objective_function="CPM", **options)
    assert found.obs.leiden.nunique() == count


def weighted_neighbors():
    """Three far groups, in a matrix that is asymmetric, weighted and has a diagonal."""
    generator = np.random.default_rng(0)
    points = generator.normal(size=(24, 5)) + 50 * np.repeat(np.eye(5)[:3], [7, 8, 9], axis=0)
    matrix = kneighbors_graph(points, 9, mode="distance")
    matrix.data = 10 / (10 + matrix.data)
    return matrix + scipy.sparse.eye(24) / 3


@pytest.mark.parametrize("use_weights", [True, False])
@pytest.mark.parametrize(
    ("flavor", "directed"),
    [("leidenalg", None), ("leidenalg", False), ("igraph", None), ("igraph", True)],
)
@pytest.mark.parametrize("is_symmetric", [True, False])
def test_modularity_is_as_the_flavor_defines_it(flavor, directed, use_weights, is_symmetric):
    matrix = weighted_neighbors()
    matrix = (matrix + matrix.T if is_symmetric else matrix).tocoo()
    options = {"flavor": flavor, "directed": directed, "use_weights": use_weights}
    found = cluster(leiden, matrix, resolution=0.8, **options)
    graph = pytest.importorskip("igraph").Graph(
        np.column_stack([matrix.row, matrix.col]),
        directed=directed or (flavor, directed) == ("leidenalg", None),
    )
    settings = {"weights": matrix.data if use_weights else None, "resolution": 0.8}
    expected = graph.modularity(
        found.obs.leiden.cat.codes.tolist(), **(settings if flavor == "igraph" else {})
    )
    assert found.uns["leiden"]["modularity"] == pytest.approx(expected)


@pytest.mark.parametrize("use_weights", [True, False])
@pytest.mark.parametrize(
    ("flavor", "directed", "since"),
    [
        ("leidenalg", None, "1.12"),
        ("igraph", None, "1.12"),
        ("igraph", True, "1.13"),
        ("networkit", None, "1.13"),
    ],
)
def test_modularity_is_scanpys(flavor, directed, since, use_weights):
    scanpy = pytest.importorskip("scanpy", since)
    pytest.importorskip(flavor)
    options = {"flavor": flavor, "use_weights": use_weights, "resolution": 0.8, "n_iterations": 2}
    ours, theirs = (
        cluster(function, weighted_neighbors(), directed=directed, **options)
        for function in (leiden, scanpy.tl.leiden)
    )
    assert cdcore.ari(ours.obs.leiden.to_numpy(), theirs.obs.leiden.to_numpy()) == 1
    assert ours.uns["leiden"]["modularity"] == pytest.approx(theirs.uns["leiden"]["modularity"])


def test_every_argument_of_scanpy_is_taken():
    theirs = signature(pytest.importorskip("scanpy").tl.leiden).parameters
    assert theirs.keys() - signature(leiden).parameters.keys() == {"clustering_args"}


@pytest.mark.parametrize(
    "rng",
    [None, 3, [1, 2], np.random.SeedSequence(3), np.random.PCG64(3), np.random.default_rng(3)],
)
def test_rng_takes_any_seed_and_is_not_recorded(cells, rng):
    leiden(cells, rng=rng, key_added=None, n_jobs=-1)
    assert cells.uns["leiden"]["params"] == {"resolution": 1, "n_iterations": -1}
    with pytest.raises(TypeError, match="not both"):
        leiden(cells, rng=rng, random_state=0)


def test_out_returns_the_clusters_and_writes_nothing(cells):
    clusters = leiden(cells, out=True)
    assert (list(cells.obs), list(cells.uns)) == (["truth"], ["neighbors"])
    assert clusters.equals(leiden(cells, copy=True).obs.leiden.array)


def test_accessors_name_the_graph_and_the_output(cells):
    accessor = pytest.importorskip("anndata.acc").A
    cells.obsp["other"] = cells.obsp.pop("connectivities")
    leiden(cells, use=accessor.obsp["other"], out=accessor.obs["first"])
    leiden(cells, use="obsp.other", out="obs.second")
    assert cells.obs["first"].equals(cells.obs["second"])
    assert cells.uns["first"] == cells.uns["second"]
    with pytest.raises(TypeError, match="out must name"):
        leiden(cells, use="obsp.other", out=accessor.var["first"])
    with pytest.raises(TypeError, match="use must name"):
        leiden(cells, use=accessor.varp["other"])


@pytest.mark.parametrize("neighbors_key", [None, "neighbors"])
@pytest.mark.parametrize("place", ["obsp", "uns", "another key"])
def test_the_graph_is_found_where_scanpy_finds_it(cells, place, neighbors_key):
    expected, matrix = leiden(cells, out=True), cells.obsp.pop("connectivities")
    cells.uns["neighbors"] = {"params": {}}
    if place == "obsp":
        cells.obsp["connectivities"] = matrix
    elif place == "uns":
        cells.uns["neighbors"]["connectivities"] = matrix
    else:
        cells.uns["neighbors"]["connectivities_key"] = "other"
        cells.obsp["other"] = matrix
    assert leiden(cells, neighbors_key=neighbors_key, out=True).equals(expected)


def test_scanpys_bundled_cells():
    data = pytest.importorskip("scanpy").datasets.pbmc68k_reduced()
    leiden(data, neighbors_key="neighbors")
    assert cdcore.nmi(data.obs.leiden.to_numpy(), data.obs.louvain.to_numpy()) > 0.8


def test_the_matrix_is_left_unchanged():
    matrix = scipy.sparse.csr_matrix(([1.0, 0.0, 2.0, 1.0, 3.0], [2, 1, 2, 0, 0], [0, 3, 4, 5]))
    leiden(anndata.AnnData(np.zeros((3, 1))), adjacency=matrix)
    assert (matrix.data.tolist(), matrix.indices.tolist()) == ([1, 0, 2, 1, 3], [2, 1, 2, 0, 0])
