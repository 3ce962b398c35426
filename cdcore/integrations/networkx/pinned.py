"""NetworkX's tests that pin the course of its own implementation, and what each expects of it.

NetworkX itself fails those that name its seed when the seeds are changed.
"""

ORDER = "expects the communities in the order in which NetworkX's seed leaves them"
OPTIMUM = "expects the local optimum that NetworkX's seed leads to"

PINNED = {
    "test_leiden.py::test_cpm_node_weights_on_G": OPTIMUM,
    "test_leiden.py::test_expected_stable_across_code_changes_cpm": OPTIMUM,
    "test_leiden.py::test_undirected_selfloops": "expects two seeds to give different CPM optima",
    "test_leiden.py::test_weights_matter": "expects the numbers of levels from NetworkX's seed",
    "test_louvain.py::test_directed_partition": "expects our communities in another order",
    "test_louvain.py::test_karate_club_partition": ORDER,
    "test_louvain.py::test_multigraph": "expects one optimum from two graphs whose weights differ",
    "test_louvain.py::test_none_weight_param": ORDER,
    "test_louvain.py::test_petersen": OPTIMUM,
    "test_louvain.py::test_undirected_selfloops": ORDER,
}
