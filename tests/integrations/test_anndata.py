import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import cdcore
from cdcore.integrations.anndata import leiden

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
        "params": {"resolution": 1.5, "random_state": 3, "n_iterations": -1}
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
    theirs = pytest.importorskip("scanpy").tl.leiden(cells, copy=True, **options)
    leiden(cells, **options)
    key = options.get("key_added", "leiden")
    assert cells.uns[key] == theirs.uns[key]
    assert cells.obs[key].cat.categories.tolist() == theirs.obs[key].cat.categories.tolist()
    assert cdcore.nmi(cells.obs[key], theirs.obs[key]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("options", "limit"), [({}, 1), ({"flavor": "igraph"}, 2), ({"directed": False}, 2)]
)
def test_the_unit_of_a_cpm_resolution_is_scanpys(options, limit):
    leidenalg, scanpy = pytest.importorskip("leidenalg"), pytest.importorskip("scanpy")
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
        ({"adjacency": np.triu(np.ones((600, 600))), "directed": True}, "not symmetric"),
        ({"adjacency": np.eye(3)}, "for 600 cells"),
    ],
)
def test_bad_arguments_are_named_and_change_nothing(cells, options, message):
    with pytest.raises(ValueError, match=message):
        leiden(cells, **options)
    assert list(cells.obs) == ["truth"]


def test_neighbours_must_come_first():
    with pytest.raises(ValueError, match=r"run scanpy\.pp\.neighbors first"):
        leiden(anndata.AnnData(np.zeros((5, 1))))
