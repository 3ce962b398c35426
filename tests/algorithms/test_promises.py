"""What every method promises. A new method is covered by being listed in METHODS."""

import inspect
import multiprocessing
import os
import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cdcore
from cdcore.algorithms import METHODS, SPECTRAL, TAKE_K
from cdcore.algorithms._schedule import block_bounds
from tests.graphs import BRIDGED, HALVES, TRIANGLES, cycle, graphs, reweighted, with_nodes

ALL = [getattr(cdcore, name) for name in METHODS]
SEEDED = [method for method in ALL if "seed" in inspect.signature(method).parameters]
every_method = pytest.mark.parametrize("method", ALL)
seeded_methods = pytest.mark.parametrize("method", SEEDED)


@pytest.fixture(scope="module")
def large():
    graph, _ = cdcore.lfr(30_000, 0.5)
    assert len(block_bounds(graph._csr)) > 2
    return reweighted(graph, np.random.default_rng(0).uniform(0.5, 2, graph.n_edges))


def call(method, graph, k, **options):
    """Call a method, with ``k`` if it would otherwise have to estimate one."""
    return method(graph, k, **options) if method.__name__ in SPECTRAL else method(graph, **options)


@every_method
def test_threads_agree_on_a_large_weighted_graph(method, large):
    if method is cdcore.girvan_newman:
        large = cdcore.lfr(250, 0.3, average_degree=10)[0]
    one, two, eight = (call(method, large, 20, threads=threads) for threads in (1, 2, 8))
    assert one == two == eight


@pytest.mark.parametrize("name", TAKE_K)
@given(graph=graphs(), data=st.data())
def test_k_gives_exactly_k_communities(name, graph, data):
    k = data.draw(st.integers(1, graph.n_nodes))
    assert getattr(cdcore, name)(graph, k).n_communities == k


@pytest.mark.parametrize("name", TAKE_K)
def test_k_out_of_range_is_refused(name):
    for k in 0, 7:
        with pytest.raises(ValueError, match="k must be between 1 and 6"):
            getattr(cdcore, name)(BRIDGED, k)


@pytest.mark.parametrize("name", TAKE_K)
def test_an_isolated_node_does_not_use_up_k(name):
    labels = getattr(cdcore, name)(with_nodes(TRIANGLES, 7), 2).labels
    assert len({*labels[:3]}) == len({*labels[3:6]}) == 1
    assert labels[0] != labels[3]


@every_method
@given(graph=graphs())
def test_threads_agree_in_many_small_sub_rounds(sub_rounds, method, graph):
    assert method(graph, threads=1) == method(graph, threads=5)


@every_method
@given(graph=graphs(), scale=st.sampled_from([0.1, 1 / 3, 7, 1e-300, 1e300]))
def test_scaling_the_weights_changes_nothing(schedule, method, graph, scale):
    found, expected = method(reweighted(graph, graph.edge_weights() * scale)), method(graph)
    assert found == expected
    assert found.modularity == pytest.approx(expected.modularity)


@every_method
def test_weights_of_any_range_work_together(method):
    edges = [(u, v, 1e-300 if u < 3 else 1e300) for u, v in TRIANGLES]
    if method not in (cdcore.girvan_newman, cdcore.average_linkage, cdcore.spectral_modularity):
        assert {0, 1, 2} in call(method, edges, 2).communities
    else:  # to modularity as a whole, the light triangle is nothing, so its nodes may go anywhere
        assert any({3, 4, 5} <= each for each in call(method, edges, 2).communities)


@every_method
def test_the_order_of_rows_changes_nothing(method):
    edges = [(chr(97 + u), chr(97 + v)) for u, v in cycle(12)]
    shuffled = [(v, u) for u, v in random.Random(0).sample(edges, len(edges))]
    assert method(edges) == method(shuffled) == method(set(edges))


def test_string_hashing_changes_nothing():
    program = (
        "import cdcore; from cdcore.algorithms import METHODS;"
        "edges = set(zip('abcdefghijkl', 'bcdefghijkla'));"
        "print([getattr(cdcore, name)(edges).to_dict() for name in METHODS])"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", program], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "123"
    }
    assert len(outputs) == 1


@seeded_methods
def test_any_kind_of_seed_works(method):
    seeds = [2**31, 0xDEADBEEF, 2**63, 2**200, np.int64(3), None]
    for seed in [*seeds, np.random.default_rng(0), np.random.RandomState(0)]:
        assert method(TRIANGLES, seed=seed).communities == HALVES


@seeded_methods
def test_the_seed_alone_decides(method):
    graph = cdcore.Graph(cycle(300))
    if method.__name__ in SPECTRAL:
        method = partial(method, k=12)
    assert method(graph, seed=3) == method(graph, seed=np.int64(3))
    assert method(graph, seed=3) != method(graph, seed=2**32 + 3)
    assert method(graph, seed=None) != method(graph, seed=None)
    first, second = np.random.default_rng(1), np.random.default_rng(1)
    assert method(graph, seed=first) == method(graph, seed=second)


@seeded_methods
def test_global_generators_are_left_alone(method):
    before = pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002
    method(BRIDGED, seed=None)
    assert pickle.dumps((random.getstate(), np.random.get_state())) == before  # noqa: NPY002


@seeded_methods
@pytest.mark.parametrize(("seed", "error"), [(-1, ValueError), (0.5, TypeError), ("a", TypeError)])
def test_a_bad_seed_is_named(method, seed, error):
    with pytest.raises(error, match="seed must be"):
        method(BRIDGED, seed=seed)


@every_method
def test_a_bad_thread_count_is_named(method):
    with pytest.raises(ValueError, match="threads must be at least 1"):
        method(BRIDGED, threads=0)


@every_method
@pytest.mark.parametrize("weight", [-1, np.nan, np.inf])
def test_a_bad_weight_names_its_edge(method, weight):
    with pytest.raises(ValueError, match=r"edge \(2, 3\) has weight"):
        method([(u, v, weight if (u, v) == (2, 3) else 1) for u, v in BRIDGED])


@every_method
def test_disconnected_graphs(method):
    found = call(method, with_nodes(TRIANGLES, 7), 3)
    assert found.communities == [*HALVES, {6}]
    assert found.modularity == pytest.approx(0.5)


@every_method
@pytest.mark.parametrize(
    ("data", "n_nodes"), [([], 0), (np.zeros((3, 3)), 3), ([(*edge, 0) for edge in BRIDGED], 6)]
)
def test_nothing_to_cluster(method, data, n_nodes):
    found = method(data)
    assert found.labels.tolist() == list(range(n_nodes))
    assert found.modularity == 0


@every_method
def test_results_pickle(method):
    found = method([(str(u), str(v)) for u, v in BRIDGED])
    copy = pickle.loads(pickle.dumps(found))
    assert (copy, copy.modularity) == (found, found.modularity)
    assert not copy.labels.flags.writeable


@every_method
def test_threads_may_call_at_once(method):
    graph, _ = cdcore.lfr(200 if method is cdcore.girvan_newman else 3000, 0.5)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(method, [graph] * 8)) == [method(graph)] * 8


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", [cdcore.dlpa, partial(cdcore.normalized_cut, k=5)])
def test_a_forked_child_can_use_threads(method, large):
    expected = method(large, threads=2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(method, (large,), {"threads": 2}).get(60) == expected


@every_method
def test_progress_goes_only_where_it_is_asked_for(method, capsys):
    updates = []
    assert call(method, BRIDGED, 2, progress=updates.append) == call(method, BRIDGED, 2)
    assert updates
    assert all(update.total is None or update.done <= update.total for update in updates)
    assert capsys.readouterr() == ("", "")


@every_method
def test_an_interrupt_leaves_the_library_working(method, large):
    def interrupt(update):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        method(large, threads=2, progress=interrupt)
    assert method(TRIANGLES).communities == HALVES
