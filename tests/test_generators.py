import numpy as np
import pytest

import cdcore
from cdcore.experiments import MIXING
from tests.graphs import public


def leaving_shares(graph, labels):
    """Return the share of edges between communities, and each node's degree and share."""
    edges = graph.edges()
    leaves = labels[edges[:, 0]] != labels[edges[:, 1]]
    degrees = np.bincount(edges.ravel(), minlength=graph.n_nodes)
    outer = np.bincount(edges[leaves].ravel(), minlength=graph.n_nodes)
    return leaves.mean(), degrees, outer / np.maximum(degrees, 1)


@pytest.mark.parametrize("mu", MIXING)
@pytest.mark.parametrize("degree", [5, 20])
@pytest.mark.parametrize("n", [1000, 10_000])
def test_accuracy(n, degree, mu):
    graph, labels = cdcore.lfr(n, mu, average_degree=degree, seed=n + degree)
    mixing, degrees, shares = leaving_shares(graph, labels)
    assert abs(mixing - mu) <= 0.01
    assert abs(shares.mean() - mu) <= (0.01 if n > 1000 else 0.02)
    assert abs(degrees.mean() / degree - 1) <= 0.03
    assert degrees.max() <= 50
    assert 20 <= np.bincount(labels).min() <= np.bincount(labels).max() <= 100
    assert graph.n_nodes == n
    assert not graph.is_weighted
    assert not graph.to_scipy().diagonal().any()


@pytest.mark.parametrize(("degree_exponent", "community_exponent"), [(2, 1), (3, 2)])
def test_degrees_and_sizes_follow_their_power_laws(degree_exponent, community_exponent):
    exponents = {"degree_exponent": degree_exponent, "community_exponent": community_exponent}
    graph, labels = cdcore.lfr(200_000, 0.5, **exponents)
    _, degrees, shares = leaving_shares(graph, labels)
    for values, exponent in (degrees, degree_exponent), (np.bincount(labels), community_exponent):
        x = np.arange(20, 50)
        slope = np.polyfit(np.log(x), np.log(np.bincount(values)[x]), 1)[0]
        assert slope == pytest.approx(-exponent, abs=0.25)
    assert np.mean(np.abs(shares - 0.5) * degrees <= 1) > 0.99


def test_it_resembles_the_original_generator():
    original, truth = public("original LFR")
    options = {"average_degree": 15.3, "min_community": 7, "max_community": 50}
    graph, labels = cdcore.lfr(10_000, 0.3, **options)
    similarity = [cdcore.structural_similarity(each).mean() for each in (graph, original)]
    assert similarity[0] == pytest.approx(similarity[1], rel=0.05)
    assert labels.max() + 1 == pytest.approx(len(set(truth)), rel=0.1)


def test_positions_say_nothing_about_communities():
    _, labels = cdcore.lfr(10_000, 0.3)
    assert (labels[1:] == labels[:-1]).mean() < 0.02


def test_the_seed_decides():
    assert cdcore.lfr(500, 0.3, seed=1)[0] == cdcore.lfr(500, 0.3, seed=1)[0]
    assert cdcore.lfr(500, 0.3, seed=1)[0] != cdcore.lfr(500, 0.3, seed=2**40)[0]


@pytest.mark.parametrize(
    ("n", "mu", "options"),
    [
        (1000, 0, {}),
        (1000, 1, {}),
        (100, 0.3, {}),
        (
            128,
            0.4,
            {"average_degree": 16, "max_degree": 16, "min_community": 32, "max_community": 32},
        ),
        (1000, 0.1, {"min_community": 10, "max_community": 50}),
        (20_000, 0.3, {"max_degree": 1000, "max_community": 2000}),
    ],
)
def test_other_usual_settings(n, mu, options):
    for seed in range(5):
        mixing, _, _ = leaving_shares(*cdcore.lfr(n, mu, seed=seed, **options))
        assert abs(mixing - mu) <= 0.01


@pytest.mark.parametrize(
    ("n", "mu", "options", "message"),
    [
        (20, 0.5, {"max_community": 20}, "one community"),
        (1000, 1.5, {}, "mu must be between 0 and 1"),
        (1000, 0.3, {"average_degree": 60}, "exceeds max_degree"),
        (1000, 0.3, {"average_degree": 1.5}, "raise average_degree"),
        (45, 0.3, {}, "max_degree=50 needs more"),
        (1000, 0.1, {"max_community": 30}, "raise max_community"),
        (1000, 0.3, {"max_community": 10}, "max_community must be at least 20"),
        (150, 0.3, {"min_community": 80}, "cannot be divided"),
        (1000, 0.1, {"average_degree": 49, "max_community": 46}, "communities are too small"),
        (60, 0.9, {"average_degree": 45, "min_community": 30}, "too few communities"),
        (2**31, 0.3, {}, "n must be between"),
    ],
)
def test_impossible_parameters_say_what_to_change(n, mu, options, message):
    with pytest.raises(ValueError, match=message):
        cdcore.lfr(n, mu, **options)
