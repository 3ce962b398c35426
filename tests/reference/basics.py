from collections import defaultdict

TIE = 1e-9


def adjacency(graph):
    """Return {u: {v: A_uv}}, where A_uu is twice the weight of a self-loop."""
    rows = {node: {} for node in range(graph.n_nodes)}
    for (u, v), weight in zip(graph.edges().tolist(), graph.edge_weights().tolist(), strict=True):
        rows[u][v] = rows[v][u] = 2 * weight if u == v else weight
    return rows


def degrees(rows):
    return {node: sum(row.values()) for node, row in rows.items()}


def sums_by_label(values, labels):
    sums = defaultdict(float)
    for node, value in values.items():
        sums[labels[node]] += value
    return sums


def modularity(rows, labels, resolution=1.0):
    degree = degrees(rows)
    volume = sum(degree.values())
    if not volume:
        return 0.0
    return sum(
        rows[u].get(v, 0) / volume - resolution * degree[u] * degree[v] / volume**2
        for u in rows
        for v in rows
        if labels[u] == labels[v]
    )


def move_scores(rows, labels, node, resolution=1.0):
    """Return (N_vl - k_v K_l / 2m) / k_v for the node's own label and its neighbors'."""
    degree = degrees(rows)
    volume = sum(degree.values())
    if not degree[node]:
        return {labels[node]: 0.0}
    links = sums_by_label({v: w for v, w in rows[node].items() if v != node}, labels)
    totals = sums_by_label({v: k for v, k in degree.items() if v != node}, labels)
    return {
        label: links[label] / degree[node] - resolution * totals[label] / volume
        for label in {*links, labels[node]}
    }


def merge_gains(rows, labels, resolution=1.0):
    """Return the change in modularity from merging each pair of adjacent communities."""
    totals = sums_by_label(degrees(rows), labels)
    volume = sum(totals.values())
    between = defaultdict(float)
    for u, row in rows.items():
        for v, weight in row.items():
            if labels[u] < labels[v]:
                between[labels[u], labels[v]] += weight
    return {
        (a, b): 2 * (weight / volume - resolution * totals[a] * totals[b] / volume**2)
        for (a, b), weight in between.items()
    }


def merged(labels, kept, absorbed):
    return [kept if label == absorbed else label for label in labels]
