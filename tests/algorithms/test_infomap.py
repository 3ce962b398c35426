import igraph
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cdcore
from cdcore._core.local_backend import LocalBackend
from cdcore._core.map_equation import flow_graph
from cdcore._utils.runner import Runner
from cdcore.graph import csr_of, graph_data_of
from tests.graphs import data_path, fewer, public
from tests.reference import map_equation as reference
from tests.reference import multilevel
from tests.reference.basics import adjacency

seeds = st.integers(0, 2**32)


def random_graph(seed, directed, n_nodes=14, density=0.2):
    """Return a weighted graph with self-loops, and labels for it."""
    random = np.random.default_rng(seed)
    shape = n_nodes, n_nodes
    matrix = random.lognormal(size=shape) * (random.random(shape) < density)
    return cdcore.Graph(matrix, directed=directed), random.integers(4, size=n_nodes, dtype=np.int32)


@given(seed=seeds, directed=st.booleans(), density=st.sampled_from([0, 0.05, 0.2]))
def test_the_code_length_equals_its_definition(seed, directed, density):
    graph, labels = random_graph(seed, directed, density=density)
    flow, found = reference.flows(graph), cdcore.infomap(graph)
    tolerance = 1e-6 if directed else 1e-9
    for length, grouping in (
        (cdcore.codelength(graph, labels), labels),
        (found.quality, found.labels),
    ):
        assert length == pytest.approx(reference.codelength(flow, grouping), abs=tolerance)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_code_length_equals_that_of_the_infomap_package(seed, directed):
    package = pytest.importorskip("infomap")
    graph, _ = random_graph(seed, directed, 80, 0.03)
    peer = package.Infomap(two_level=True, silent=True, directed=directed)
    peer.add_links(np.column_stack((graph.edges(), graph.edge_weights())))
    peer.run()
    labels = [peer.get_modules().get(node, 0) for node in range(80)]
    tolerance = 1e-6 if directed else 1e-9
    assert cdcore.codelength(graph, labels) == pytest.approx(peer.codelength, abs=tolerance)


@fewer(2)
@given(seed=seeds, directed=st.booleans())
def test_a_sweep_moves_each_node_to_where_the_code_is_shortest(seed, directed):
    graph, labels = random_graph(seed, directed, 12, 0.3)
    flow, order = reference.flows(graph), np.arange(12, dtype=np.int32)
    if not (flow.sum(axis=0) > 0).all():
        return  # a node that is never visited costs the same in many places

    def quality(_, labels):
        return -reference.codelength(flow, labels)

    expected = multilevel.move_nodes(adjacency(graph), labels.tolist(), order.tolist(), quality)
    csr, equation = flow_graph(csr_of(graph), graph_data_of(graph))
    sweeper = LocalBackend(csr, Runner(1)).sweeper(equation.mover(order, 0, may_leave=True), labels)
    sweeper.sweep_in_place(np.array([0, 12], np.int32), 0, np.ones(12, np.uint8), activate=False)
    assert cdcore.ari(expected, sweeper.labels) == 1


@pytest.mark.parametrize("name", ["karate", "football", "jazz", "email-Eu-core", "PGP"])
def test_the_code_is_as_short_as_that_of_igraph(name):
    graph = public(name)[0]
    peer = igraph.Graph(graph.n_nodes, graph.edges().tolist())
    theirs = [
        cdcore.codelength(graph, peer.community_infomap(trials=1).membership) for _ in range(5)
    ]
    ours = [cdcore.infomap(graph, seed=seed).quality for seed in range(5)]
    assert np.mean(ours) < 1.002 * np.mean(theirs)


def test_planted_communities_are_found_in_place_and_in_sub_rounds():
    for n_nodes in 3000, 30_000:
        graph, truth = cdcore.lfr(n_nodes, 0.5)
        assert cdcore.ami(truth, cdcore.infomap(graph)) > 0.999


def test_a_random_graph_is_one_community():
    assert cdcore.infomap(cdcore.lfr(2000, 0.95)[0]).n_communities == 1


def test_the_walk_follows_the_arcs():
    graph = cdcore.read(data_path("polblogs/polblogs.gml.gz"))
    undirected = cdcore.infomap(cdcore.Graph(graph, directed=False))
    assert cdcore.infomap(graph).quality < cdcore.codelength(graph, undirected) - 0.01


def test_more_trials_give_no_longer_a_code():
    graph = public("power")[0]
    lengths = [cdcore.infomap(graph, trials=trials).quality for trials in (1, 2, 8)]
    assert lengths[0] >= lengths[1] >= lengths[2] < lengths[0]
    with pytest.raises(ValueError, match="trials"):
        cdcore.infomap(graph, trials=0)
