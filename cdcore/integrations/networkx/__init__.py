"""The NetworkX backend. Every ``import networkx`` runs this file, so it must import nothing."""

FUNCTIONS = (
    "asyn_lpa_communities",
    "edge_betweenness_centrality",
    "edge_betweenness_partition",
    "fast_label_propagation_communities",
    "girvan_newman",
    "greedy_modularity_communities",
    "leiden_communities",
    "leiden_partitions",
    "louvain_communities",
    "louvain_partitions",
    "modularity",
)


def get_info() -> dict[str, object]:
    """Describe the backend to NetworkX."""
    return {
        "backend_name": "cdcore",
        "project": "cdcore",
        "package": "cdcore",
        "short_summary": "Fast, repeatable community detection.",
        "functions": {name: {} for name in FUNCTIONS},
    }
