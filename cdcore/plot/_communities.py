"""The communities of a picture: their ids, the links between them, and their colors."""

import numpy as np
from matplotlib.colors import to_rgba_array
from scipy.sparse import csr_array

from cdcore._utils.types import Integers, Positions, Reals
from cdcore.graph import Graph, csr_of, graph_data_of
from cdcore.partition import Partition
from cdcore.plot._layout import Adjacency
from cdcore.plot._style import PALETTE

MAX_COLORED = 500  # smaller communities take the colors in turn


def positive_part(graph: Graph) -> Graph:
    """Return a graph without its negative edges, which place no node and choose no color."""
    if not graph.is_signed:
        return graph
    data = graph_data_of(graph)
    positive = graph_data_of(Graph(graph.to_scipy().maximum(0), directed=graph.is_directed))
    return Graph(positive._replace(nodes=data.nodes, sides=data.sides))


def aggregate(graph: Graph, labels: Positions, n_labels: int) -> Adjacency:
    """Return the weights between the labels below ``n_labels``, with an empty diagonal."""
    csr = csr_of(graph)
    rows, columns = labels.repeat(np.diff(csr.offsets)), labels.take(csr.neighbors)
    kept = np.flatnonzero((rows != columns) & (rows < n_labels) & (columns < n_labels))
    weights = np.ones(len(kept)) if csr.weights is None else csr.weights[kept]
    return csr_array((weights, (rows[kept], columns[kept])), shape=(n_labels, n_labels))


def aggregate_dense(graph: Graph, labels: Positions, n_labels: int) -> Reals:
    """Do as `aggregate` for a few labels, without the sorting that a sparse matrix needs."""
    csr, side = csr_of(graph), n_labels + 1
    labels = np.minimum(labels, n_labels)
    cells = (labels * side).repeat(np.diff(csr.offsets)) + labels.take(csr.neighbors)
    sums = np.bincount(cells, csr.weights, side**2).reshape(side, side)
    links = sums[:-1, :-1].astype(np.float64)
    np.fill_diagonal(links, 0)
    return links


def count_overlaps(rows: Positions, columns: Positions) -> csr_array[np.int64]:
    """Count the nodes with each pair of labels."""
    return csr_array((np.ones(len(rows), np.int64), (rows, columns)))


def choose_colors(graph: Graph, found: Partition) -> Integers:
    """Return each community's position in the palette. The first ids have a color each."""
    return _color_greedily(graph, found, np.where(found.ids < len(PALETTE), found.ids, -1))


def match_colors(graph: Graph, found: Partition, other: Partition, colors: Integers) -> Integers:
    """Give a community the color of its match in ``other``, whose colors are given.

    One without a match avoids the colors of those with which it shares a community of ``other``.
    """
    matches = found.match(other.labels).ids
    inherited = np.append(colors, -1)[np.minimum(matches, len(colors))]
    n_groups = np.count_nonzero(found.sizes > 1)
    if n_groups <= len(PALETTE):  # no color needs to repeat, so the largest to inherit one keeps it
        _, firsts = np.unique(inherited[:n_groups], return_index=True)
        inherited[np.setdiff1d(np.arange(n_groups), firsts)] = -1
    overlaps = count_overlaps(found.labels, other.labels)[:MAX_COLORED]
    return _color_greedily(graph, found, inherited, (overlaps @ overlaps.T).toarray())


def as_rgba(colors: Integers) -> Reals:
    """Return an RGBA row for each position in the palette."""
    return np.asarray(to_rgba_array(PALETTE)[colors])


def _color_greedily(
    graph: Graph, found: Partition, fixed: Integers, clashes: Integers | None = None
) -> Integers:
    """Replace each negative color, from the largest community down.

    A community takes the color with which it clashes least, then to which it has the least weight,
    then with the fewest nodes. By default it clashes with the blocks beside its own in the matrix.
    """
    colors = np.where(fixed < 0, -1, fixed)
    n_colored = min(len(colors), MAX_COLORED)
    free = np.flatnonzero(colors[:n_colored] < 0)
    if len(free):
        links = aggregate_dense(graph, found.labels, n_colored)
        for community in free:
            done = np.flatnonzero(colors[:n_colored] >= 0)
            clash = abs(done - community) == 1 if clashes is None else clashes[community, done]
            costs = [
                np.bincount(colors[done], cost, len(PALETTE))
                for cost in (found.sizes[done], links[community, done], clash)
            ]
            colors[community] = np.lexsort(costs)[0]  # the last cost counts most
    return np.where(colors < 0, np.arange(len(colors)) % len(PALETTE), colors)
