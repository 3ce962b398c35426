"""A directed graph in shards against the same graph on one machine."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import cdcore
from cdcore import distributed
from cdcore.algorithms import DISTRIBUTED
from cdcore.graph import directed_backend, open_backend, to_directed_scale
from tests.distributed.test_methods import WEIGHTS, frame, whole_graph
from tests.graphs import fewer


def summed_rows(graph):
    with open_backend(graph, 1) as backend:
        summed, degrees = directed_backend(graph, backend)
        csr = summed.run_locally(whole_graph)
    return csr.offsets, csr.neighbors, csr.weights, summed.loops, summed.degrees, degrees


@fewer(2)
@given(
    rows=st.lists(
        st.tuples(st.integers(0, 12), st.integers(0, 12), WEIGHTS), min_size=1, max_size=20
    ),
    weight=st.sampled_from(["weight", None]),
    repeats=st.sampled_from(["auto", "sum"]),
    mirrored=st.booleans(),
)
def test_shards_hold_the_arcs_of_one_machine(instant, rows, weight, repeats, mirrored):
    rows = rows + [(v, u, w) for u, v, w in rows if mirrored]
    options = {"weight": weight, "repeats": repeats, "directed": True}
    expected = cdcore.Graph(frame(rows).compute(), **options)
    with distributed.read(frame(rows, 3), instant(), **options) as graph:
        assert repr(graph) == repr(expected).replace("Graph", "ClusterGraph")
        assert graph.info.n_repeats == expected.info.n_repeats
        assert graph.info.mirrored == expected.info.mirrored
        assert to_directed_scale(graph, 3) == to_directed_scale(expected, 3)
        for ours, theirs in zip(summed_rows(graph), summed_rows(expected), strict=True):
            assert_array_equal(ours, theirs)
        assert_allclose(graph.degrees, expected.degrees, atol=1e-20)


@pytest.mark.parametrize("name", DISTRIBUTED)
def test_shards_give_the_labels_of_one_machine(sub_rounds, instant, tmp_path, name):
    edges = cdcore.lfr(120, 0.3, average_degree=6, max_degree=15)[0].edges()
    edges[::3] = edges[::3, ::-1]
    rows = [*edges.tolist(), *edges[::4, ::-1].tolist()]
    pd.DataFrame(rows, columns=["source", "target"]).to_csv(tmp_path / "g.csv", index=False)
    expected = getattr(cdcore, name)(cdcore.read(tmp_path / "g.csv", directed=True))
    with distributed.read(tmp_path / "g.csv", instant(), directed=True) as graph:
        found = getattr(distributed, name)(graph)
    assert found == expected
    assert found.modularity == pytest.approx(expected.modularity)
