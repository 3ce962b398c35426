import copy
import logging
import os
import random
import subprocess
import sys
from fractions import Fraction
from functools import partial
from itertools import islice

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cdcore
from cdcore.integrations.networkx import FUNCTIONS, backend
from cdcore.integrations.networkx.host import VERSION
from tests.graphs import BRIDGED, HALVES, cycle, graphs
from tests.integrations.graphs import groups_by_direction

community = nx.community
OURS = {"backend": "cdcore"}
METRIC = "cpm" if VERSION >= (3, 7) else "modularity"
DECLINED = NotImplementedError if VERSION >= (3, 4) else RuntimeError
DIRECTIONS = [1], [-1], [1, -1]


def lookup(name):
    function = getattr(community, name, None) or getattr(nx, name, None)
    if function is None:
        pytest.skip(f"NetworkX {nx.__version__} has no {name}")
    return function


def call(name, network, **options):
    required = {"modularity": [HALVES], "edge_betweenness_partition": [2]}.get(name, [])
    return lookup(name)(network, *required, **options)


def prioritize_cdcore(monkeypatch):
    if VERSION >= (3, 4):
        monkeypatch.setattr(nx.config.backend_priority, "algos", ["cdcore"])
    elif VERSION == (3, 3):
        monkeypatch.setattr(nx.config, "backend_priority", ["cdcore"])
    else:
        monkeypatch.setattr(nx.utils.backends._dispatch, "_automatic_backends", ["cdcore"])


@st.composite
def networks(draw, weights=(None, "integer", "real"), multi=False, directed=False, max_nodes=25):
    """Graphs with mixed names, whose nodes and edges are in no order.

    With ``multi`` some are multigraphs, and with ``directed`` some have arcs, one way or both.
    """
    graph = draw(graphs(weights, max_nodes))
    shuffler = random.Random(draw(st.integers(0, 9)))
    names = [draw(st.sampled_from([int, str, lambda i: (i, 0)]))(i) for i in range(graph.n_nodes)]
    network = nx.MultiGraph() if multi and draw(st.booleans()) else nx.Graph()
    if directed and draw(st.booleans()):
        network = network.to_directed()
    network.add_nodes_from(shuffler.sample(names, len(names)))
    scale = draw(st.sampled_from([1, 0.1]))
    edges = list(zip(graph.edges().tolist(), graph.edge_weights().tolist(), strict=True))
    if network.is_directed():
        edges = [(pair[::step], w) for pair, w in edges for step in shuffler.choice(DIRECTIONS)]
    for (u, v), weight in shuffler.sample(edges, len(edges)) + edges[: 5 * multi]:
        attributes = (
            {"weight": weight * scale * shuffler.choice([1, 2])} if graph.is_weighted else {}
        )
        network.add_edge(names[u], names[v], **attributes)
    return network


def test_networkxs_own_suite(tmp_path):
    suites = "community", "centrality.tests.test_betweenness_centrality"
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-k=not current_flow",  # not served by cdcore, and broken in NetworkX 3.3 by later SciPy
        "--pyargs",
        *(f"networkx.algorithms.{s}" for s in suites),
    ]
    settings = {"NETWORKX_TEST_BACKEND": "cdcore", "NETWORKX_FALLBACK_TO_NX": "True"}
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | settings, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
    assert "xfailed" in done.stdout


@pytest.mark.parametrize("name", FUNCTIONS)
def test_unchanged_code_reaches_cdcore(name, monkeypatch, caplog):
    made, build = [], cdcore.Graph.__init__
    monkeypatch.setattr(cdcore.Graph, "__init__", lambda *args: made.append(build(*args)))
    network = nx.Graph(BRIDGED)
    prioritize_cdcore(monkeypatch)
    with caplog.at_level(logging.DEBUG, "networkx"):
        call(name, network)
    assert made
    if VERSION >= (3, 4):
        assert "Using backend 'cdcore'" in caplog.text
    assert "'networkx'" not in caplog.text.partition("Using backend 'cdcore'")[2]


@pytest.mark.parametrize(
    "variable",
    ["UNRELATED", "NETWORKX_AUTOMATIC_BACKENDS", "NETWORKX_BACKEND_PRIORITY"],
)
def test_the_rest_of_networkx_loads_neither_numpy_nor_a_kernel(variable):
    program = """if True:
        import sys, networkx as nx
        assert nx.shortest_path(nx.path_graph(3), 0, 2) == [0, 1, 2]
        assert "cdcore" in nx.community.modularity.backends
        print(*sys.modules)
    """
    output = subprocess.check_output(
        [sys.executable, "-W", "error", "-c", program],
        env=os.environ | {variable: "cdcore"},
        text=True,
    )
    assert {"numpy", "cdcore._kernels"}.isdisjoint(output.split())


def test_the_backend_claims_no_other_function():
    assert nx.utils.backends._registered_algorithms.keys().isdisjoint(vars(backend))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_graph_is_neither_changed_nor_cached(name):
    network = nx.Graph([(u, v, {"weight": 1 + u}) for u, v in [*BRIDGED, (0, 0)]])
    before = copy.deepcopy(network)
    for _ in range(2):  # NetworkX warns when it uses a cached graph
        assert not isinstance(outcome(call, name, network, **OURS), type)
    assert nx.utils.graphs_equal(network, before)
    assert not getattr(network, "__networkx_cache__", {}).get("backends")


def test_positional_arguments_follow_the_installed_signature():
    network = nx.grid_2d_graph(12, 12)
    max_level = [None] if VERSION >= (3, 3) else []
    found = community.louvain_communities(network, "weight", 1, 1e-7, *max_level, 1, **OURS)
    assert found == community.louvain_communities(network, seed=1, **OURS)


def test_sampled_betweenness_has_the_installed_versions_scale():
    found = nx.edge_betweenness_centrality(nx.path_graph(4), k=2, seed=0, **OURS)
    assert found == pytest.approx(nx.edge_betweenness_centrality(nx.path_graph(4), k=2, seed=0))


@given(
    networks(multi=True, directed=True),
    st.sampled_from([None, "weight"]),
    st.booleans(),
    st.integers(0, 3),
)
def test_betweenness_equals_networkxs(network, weight, normalized, k):
    arguments = network, min(k, len(network)) or None, normalized, weight, 7
    found = nx.edge_betweenness_centrality(*arguments, **OURS)
    expected = nx.edge_betweenness_centrality(*arguments)
    assert list(found) == list(expected)
    assert found == pytest.approx(expected, rel=1e-9)


def test_lengths_tie_only_where_they_do_in_networkx():
    network = nx.Graph()
    network.add_weighted_edges_from(
        [(0, 1, 0.1), (1, 2, 0.2), (2, 3, 0.15), (3, 0, 0.15), (0, 4, 1)]
    )
    found = nx.edge_betweenness_centrality(network, weight="weight", **OURS)
    assert found == pytest.approx(nx.edge_betweenness_centrality(network, weight="weight"))


def first_of_the_highest(network, weight=None):
    scores = nx.edge_betweenness_centrality(network, weight=weight)
    return next(edge for edge in scores if scores[edge] >= max(scores.values()) * (1 - 1e-9))


@given(networks(directed=True, max_nodes=14))
def test_girvan_newman_equals_networkxs_without_its_rounding(network):
    network = network if network.edges else nx.Graph(network)
    expected = list(community.girvan_newman(network, first_of_the_highest))
    assert list(community.girvan_newman(network, **OURS)) == expected


@given(networks(max_nodes=14), st.sampled_from([None, "weight"]), st.data())
def test_betweenness_partition_equals_networkxs_without_its_rounding(network, weight, data):
    count = data.draw(st.integers(1, len(network)))
    found = lookup("edge_betweenness_partition")(network, count, weight=weight, **OURS)
    while 1 < count < len(network) and nx.number_connected_components(network) < count:
        network.remove_edge(*first_of_the_highest(network, weight))
    assert (
        len(found) == count
        if count in (1, len(network))
        else found == list(nx.connected_components(network))
    )


@given(networks(["real"], multi=True), st.sampled_from([1, 0.5, 3]), st.data())
def test_greedy_equals_networkxs(network, resolution, data):
    network = nx.convert_node_labels_to_integers(network)
    cutoff = data.draw(st.integers(1, len(network)))
    best_n = data.draw(st.none() | st.integers(cutoff, len(network)))
    arguments = network, "weight", resolution, cutoff, best_n
    found = community.greedy_modularity_communities(*arguments, **OURS)
    expected = community.greedy_modularity_communities(*arguments)
    assert found == expected
    assert type(found[0]) is type(expected[0])


@given(networks(multi=True, directed=True), st.sampled_from([None, "weight", "absent"]))
def test_modularity_equals_networkxs(network, weight):
    if network.edges:
        groups = [list(islice(network, first, None, 3)) for first in range(min(3, len(network)))]
        found = community.modularity(network, iter(groups), weight, 2, **OURS)
        assert type(found) is float
        assert found == pytest.approx(community.modularity(network, groups, weight, 2))


@given(networks(multi=True, directed=True), st.sampled_from([None, "weight"]), st.booleans())
def test_each_node_holds_a_most_frequent_label(network, weight, fast):
    fast = fast or network.is_directed()
    method = (
        community.fast_label_propagation_communities if fast else community.asyn_lpa_communities
    )
    groups = list(method(network, weight=weight, seed=0, **OURS))
    assert community.is_partition(network, groups)
    voters = network if fast or weight else nx.Graph(network)
    for own in groups:
        for node in own:
            edges = list(voters.edges(node, data=weight or "absent", default=1))
            if network.is_directed():
                edges += voters.reverse(copy=False).edges(node, data=weight or "absent", default=1)
            votes = [sum(w for _, other, w in edges if other in group) for group in groups]
            assert votes[groups.index(own)] >= max(votes) - 1e-9


@pytest.mark.parametrize("name", ["louvain", "leiden"])
def test_levels(name):
    network = nx.grid_2d_graph(30, 30)
    options = {"seed": 1, "resolution": 0.02 if (name, METRIC) == ("leiden", "cpm") else 1, **OURS}
    levels = list(lookup(f"{name}_partitions")(network, **options))
    assert len(levels) > 2
    assert all(community.is_partition(network, level) for level in levels)
    final = getattr(community, f"{name}_communities")
    if VERSION >= (3, 3):
        assert [final(network, max_level=i + 1, **options) for i in range(len(levels))] == levels
    assert final(network, **options) == levels[-1]


def test_leidens_default_metric_is_that_of_the_installed_networkx():
    found = lookup("leiden_communities")(nx.Graph(BRIDGED), resolution=0.1, seed=0, **OURS)
    assert len(found) == 1
    assert len(community.leiden_communities(nx.complete_graph(9), resolution=1.05, **OURS)) == (
        9 if METRIC == "cpm" else 1
    )


def leiden_on_arcs():
    if VERSION < (3, 7):
        pytest.skip("NetworkX refuses a directed graph in Leiden before 3.7")
    return community.leiden_communities


@pytest.mark.parametrize("name", ["louvain", "leiden"])
def test_groups_that_only_direction_separates(name):
    network, halves = nx.DiGraph(groups_by_direction()), [set(range(15)), set(range(15, 30))]
    method = community.louvain_communities
    if name == "leiden":
        method = partial(leiden_on_arcs(), metric="modularity")
    assert method(network, seed=0, **OURS) == halves
    assert len(method(nx.Graph(network), seed=0, **OURS)) == 1


@pytest.mark.parametrize(("resolution", "count"), [(0.45, 1), (0.55, 2)])
def test_cpm_charges_each_ordered_pair_as_networkx_does(resolution, count):
    run = partial(leiden_on_arcs(), nx.DiGraph([(0, 1)]), resolution=resolution, seed=0)
    assert len(run(**OURS)) == len(run()) == count


@pytest.mark.parametrize("directed", [False, True])
def test_louvains_threshold_is_in_networkxs_modularity(directed):
    grid = nx.grid_2d_graph(12, 12)
    network = nx.DiGraph(list(grid.edges)) if directed else grid
    run = partial(community.louvain_partitions, network, seed=0, **OURS)
    first = next(run())
    alone = [{node} for node in network]
    gain = community.modularity(network, first) - community.modularity(network, alone)
    assert len(list(run(threshold=gain + 1e-9))) == 1 < len(list(run(threshold=gain - 1e-9)))


@pytest.mark.parametrize(
    "seed", [3, random.Random(3), np.random.default_rng(3), np.random.RandomState(3)]
)
def test_any_kind_of_seed(seed):
    assert community.louvain_communities(nx.Graph(BRIDGED), seed=seed, **OURS) == HALVES


def test_each_call_sees_the_graph_as_it_is_now():
    network = nx.Graph(BRIDGED)
    assert community.louvain_communities(network, seed=0, **OURS) == HALVES
    network[2][3]["weight"] = 10
    assert community.louvain_communities(network, seed=0, **OURS) == [{0, 1}, {2, 3}, {4, 5}]
    assert community.louvain_communities(network, None, seed=0, **OURS) == HALVES
    assert community.louvain_communities(network.subgraph([0, 1, 2]), seed=0, **OURS) == HALVES[:1]


def weighted(value):
    return nx.Graph([(0, 1, {"weight": value}), *cycle(5)[1:]])


@pytest.mark.parametrize(
    "run",
    [
        lambda **k: community.greedy_modularity_communities(nx.DiGraph(BRIDGED), **k),
        lambda **k: list(community.asyn_lpa_communities(nx.DiGraph(BRIDGED), seed=0, **k)),
        lambda **k: community.louvain_communities(weighted(-1), seed=0, **k),
        lambda **k: community.modularity(weighted(1), [range(5)], resolution=-1, **k),
        lambda **k: nx.edge_betweenness_centrality(weighted(0), weight="weight", **k),
        lambda **k: nx.edge_betweenness_centrality(weighted(10**400), weight="weight", **k),
        lambda **k: nx.edge_betweenness_centrality(weighted(Fraction(1, 3)), weight="weight", **k),
        lambda **k: nx.edge_betweenness_centrality(weighted(1), weight=lambda *_: 2, **k),
        lambda **k: next(community.girvan_newman(weighted(1), lambda g: min(g.edges), **k)),
    ],
)
def test_what_cdcore_cannot_answer_is_left_to_networkx(run, monkeypatch):
    with pytest.raises(DECLINED):
        run(**OURS)
    expected = run()
    prioritize_cdcore(monkeypatch)
    assert run() == expected


def test_errors_are_networkxs():
    network = nx.Graph(BRIDGED)
    with pytest.raises(community.quality.NotAPartition):
        community.modularity(network, [{0, 1, 2}, {2, 3, 4}], **OURS)
    with pytest.raises(ValueError, match="cutoff"):
        community.greedy_modularity_communities(network, cutoff=0, **OURS)
    with pytest.raises(nx.NetworkXError):
        lookup("edge_betweenness_partition")(network, 7, **OURS)


def outcome(function, *arguments, **options):
    try:
        result = function(*arguments, **options)
        return result if isinstance(result, dict | float | int) else list(result)
    except Exception as error:
        return type(error)


@pytest.mark.parametrize("n_nodes", [0, 1, 6])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_graphs_without_edges_give_what_networkx_gives(name, kind, n_nodes):
    if name.startswith("leiden") and VERSION < (3, 7):
        pytest.skip("NetworkX has no Leiden of its own before 3.7")
    network = nx.empty_graph(n_nodes, kind)
    is_declined = network.is_directed() and name in backend.UNDIRECTED_ONLY
    expected = DECLINED if is_declined else outcome(call, name, network)
    assert outcome(call, name, network, **OURS) == expected
