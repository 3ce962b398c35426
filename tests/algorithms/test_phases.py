"""Local moving, refinement and aggregation against plain versions, under each objective."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cdcore
from cdcore._core.objectives import ConstantPotts, DirectedModularity, Modularity
from cdcore._kernels.relabel import number_by_first_node
from cdcore.algorithms.multilevel import cycle
from cdcore.graph import csr_of, open_backend, to_internal_scale
from tests.graphs import fewer, graphs
from tests.reference import multilevel as reference
from tests.reference.basics import adjacency

every_objective = pytest.mark.parametrize("name", reference.QUALITY)
resolutions = st.sampled_from([1.0, 0.3, 0.05, 2.5])
seeds = st.integers(0, 2**32)


def objective_of(graph, name, resolution):
    if name == "cpm":
        return ConstantPotts(np.ones(graph.n_nodes), to_internal_scale(graph, resolution))
    return Modularity(csr_of(graph).degrees, resolution)


def labels_and_order(graph, seed, max_labels):
    random = np.random.default_rng(seed)
    labels = random.integers(min(max_labels, graph.n_nodes), size=graph.n_nodes, dtype=np.int32)
    return *number_by_first_node(labels), random.permutation(graph.n_nodes).astype(np.int32)


@every_objective
@fewer(2)
@given(graph=graphs(["real"], max_nodes=16), resolution=resolutions, seed=seeds)
def test_a_sweep_moves_each_node_to_its_best_community(name, graph, resolution, seed):
    labels, _, order = labels_and_order(graph, seed, 8)
    quality = partial(reference.QUALITY[name], resolution=resolution)
    expected = reference.move_nodes(adjacency(graph), labels.tolist(), order.tolist(), quality)

    bounds, active = np.array([0, graph.n_nodes], np.int32), np.ones(graph.n_nodes, np.uint8)
    make_mover = objective_of(graph, name, resolution).mover(order, seed, may_leave=True)
    with open_backend(graph, 1) as backend:
        sweeper = backend.sweeper(make_mover, labels)
        n_moves, _ = sweeper.sweep_in_place(bounds, 0, active, activate=False)
    assert cdcore.Partition(graph, sweeper.labels) == cdcore.Partition(graph, expected)
    assert n_moves == np.count_nonzero(labels != sweeper.labels)


@every_objective
@fewer(2)
@given(graph=graphs(["real"], max_nodes=16), resolution=resolutions, seed=seeds)
def test_refinement_merges_singletons_inside_communities(sub_rounds, name, graph, resolution, seed):
    labels, n_labels, order = labels_and_order(graph, seed, 3)
    quality = partial(reference.QUALITY[name], resolution=resolution)
    expected = reference.refine(adjacency(graph), labels.tolist(), order.tolist(), quality)

    refiner = objective_of(graph, name, resolution).refiner(seed)
    with open_backend(graph, 3) as backend:
        refined = backend.refine(refiner, labels, n_labels, order)
    assert cdcore.Partition(graph, refined) == cdcore.Partition(graph, expected)


@given(graph=graphs(), seed=seeds)
def test_aggregation_adds_up_the_edges_between_labels(sub_rounds, graph, seed):
    labels, n_labels, _ = labels_and_order(graph, seed, 6)
    with open_backend(graph, 3) as backend:
        coarse = backend.aggregate(labels, n_labels).csr
    unit = to_internal_scale(graph, 1.0)
    for label, expected in reference.aggregate(adjacency(graph), labels.tolist()).items():
        arcs = slice(*coarse.offsets[label : label + 2])
        row = dict(zip(coarse.neighbors[arcs].tolist(), coarse.weights[arcs] / unit, strict=True))
        row[label] = 2 * coarse.loops[label] / unit
        assert row == pytest.approx({label: 0} | expected, abs=1e-9)


@every_objective
@given(graph=graphs(max_nodes=16), resolution=resolutions, seed=seeds)
def test_the_quality_is_the_same_on_an_aggregate_graph(name, graph, resolution, seed):
    groups, n_groups, _ = labels_and_order(graph, seed, 8)
    coarse_labels = np.arange(n_groups, dtype=np.int32) // 2
    labels = coarse_labels[groups]
    expected = pytest.approx(
        reference.QUALITY[name](adjacency(graph), labels, resolution), abs=1e-9
    )

    objective = objective_of(graph, name, resolution)
    with open_backend(graph, 1) as backend:
        coarse = backend.aggregate(groups, n_groups)
        assert objective.quality(backend, labels) == expected
        assert objective.aggregate(groups, coarse).quality(coarse, coarse_labels) == expected


def test_aggregation_sums_each_column_of_the_node_weights():
    labels = np.array([0, 1, 0], np.int32)
    with open_backend(cdcore.Graph([(0, 1), (1, 2)]), 1) as backend:
        coarse = backend.aggregate(labels, 2)
    objective = DirectedModularity(np.array([[1.0, 10], [2, 20], [4, 40]]))
    assert objective.aggregate(labels, coarse).node_weights.tolist() == [[5, 50], [2, 20]]


@pytest.mark.parametrize("method", [cdcore.louvain, cdcore.leiden])
def test_the_deepest_level_keeps_its_moves(monkeypatch, method):
    ring = [(i, (i + 1) % 3000) for i in range(3000)]
    scores = []
    for depth in 0, 1, 2, cycle.MAX_DEPTH:
        monkeypatch.setattr(cycle, "MAX_DEPTH", depth)
        scores.append(method(ring).modularity)
    assert 0.4 < scores[0] < scores[1] < scores[2] < scores[3]
