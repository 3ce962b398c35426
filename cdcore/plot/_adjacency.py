"""The adjacency matrix, ordered by community."""

import math
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.patches import Rectangle

from cdcore._core.scaling import magnitude_range
from cdcore._inputs.labels import LabelsLike
from cdcore._utils.types import Integers, Reals
from cdcore.graph import Graph, GraphLike, as_graph, graph_data_of
from cdcore.partition import Partition, partition_on
from cdcore.plot._communities import choose_colors, positive_part
from cdcore.plot._style import (
    FOREGROUND,
    GRAY,
    MIN_FONT_SIZE,
    NEGATIVE,
    PALETTE,
    PLAIN,
    axes_or_new,
    integer_ticks,
    log_ticks,
    node_labels,
    width_in_points,
)

MAX_CELLS = 300  # along a side
MAX_LABELED_NODES = 50
MIN_OUTLINED_SHARE = 0.01  # of the nodes; an outline would hide a smaller block
COLORMAP = LinearSegmentedColormap.from_list("weight", ["#E6E6E6", FOREGROUND])
NEGATIVE_COLORMAP = LinearSegmentedColormap.from_list("negative weight", ["#F9E0DA", NEGATIVE])


def adjacency(graph: GraphLike, labels: LabelsLike, *, ax: Axes | None = None) -> Axes:
    """Draw the adjacency matrix, with the communities as blocks along its diagonal.

    Communities go by descending size, and the nodes of each keep their order. Above 300 nodes,
    a cell sums a square of entries. Communities with over 1% of the nodes are outlined, and
    their ids stand above their columns. An arc goes from its row to its column. A cell whose sum
    is negative is red.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    labels : labels
        The communities, in any form that `Partition` takes.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes, with the matrix as an image.

    See Also
    --------
    network : Draws the nodes and edges.

    Examples
    --------
    >>> from matplotlib import pyplot
    >>> ax = adjacency([("a", "c"), ("b", "d")], [0, 1, 0, 1])
    >>> [name.get_text() for name in ax.get_yticklabels()]
    ['a', 'c', 'b', 'd']
    >>> pyplot.close(ax.figure)
    """
    graph = as_graph(graph, signed=True)
    found, n_nodes = partition_on(graph, labels), graph.n_nodes
    ax = axes_or_new(ax, 7, 6.2)
    order = found.labels.argsort(kind="stable")
    per_cell = max(math.ceil(n_nodes / MAX_CELLS), 1)
    if graph.n_edges:
        _draw_cells(ax, _sum_cells(graph, order, per_cell), per_cell, graph.is_weighted)

    _outline_blocks(ax, graph, found)
    ax.set(aspect="equal", xlim=(0, n_nodes or 1), ylim=(n_nodes or 1, 0))
    ax.spines[:].set(color=GRAY, linewidth=0.6)
    ax.set_xlabel("Nodes by community" + (f", {per_cell:,} to a cell" if per_cell > 1 else ""))
    if graph.is_signed:
        ax.set_xlabel(f"{ax.get_xlabel()}\nNegative weights are red")
    if graph.is_directed:
        ax.set_ylabel("Source of the arc")
    if n_nodes <= MAX_LABELED_NODES:
        by_node = node_labels(graph)
        names = [by_node[node] for node in order]
        style = {"size": min(0.7 * width_in_points(ax) / (n_nodes or 1), 9), **PLAIN}
        ax.set_xticks(np.arange(n_nodes) + 0.5, names, rotation=90, **style)
        ax.set_yticks(np.arange(n_nodes) + 0.5, names, **style)
        ax.tick_params(length=0)
    else:
        integer_ticks(ax.xaxis)
        integer_ticks(ax.yaxis)
        ax.locator_params(nbins=5)
    return ax


def _outline_blocks(ax: Axes, graph: Graph, found: Partition) -> None:
    """Outline the large communities, and write above each the id if it fits."""
    outlined = np.flatnonzero(found.sizes > MIN_OUTLINED_SHARE * graph.n_nodes)
    if not len(outlined):
        return
    colors, starts = choose_colors(positive_part(graph), found), found.sizes.cumsum() - found.sizes
    for community in outlined:
        start, size = starts[community], found.sizes[community]
        outline = Rectangle((start, start), size, size, fill=False, clip_on=False, zorder=3)
        outline.set(edgecolor=PALETTE[colors[community]], linewidth=2)
        ax.add_patch(outline)
        text = str(found.ids[community])
        font_size = min(width_in_points(ax) * size / graph.n_nodes / len(text), 10)
        if font_size >= MIN_FONT_SIZE:
            style = {"size": font_size, "weight": "bold", "color": FOREGROUND, **PLAIN}
            above = ax.get_xaxis_transform()
            ax.text(
                start + size / 2, 1.01, text, ha="center", va="bottom", transform=above, **style
            )


def _sum_cells(graph: Graph, order: Integers, per_cell: int) -> Reals:
    """Sum the reordered matrix over squares. The heaviest edge counts as 1, so no sum overflows."""
    side = math.ceil(graph.n_nodes / per_cell)
    cell_of = np.empty(graph.n_nodes, np.int32)
    cell_of[order] = np.arange(graph.n_nodes) // per_cell
    data = graph_data_of(graph)
    cells = (cell_of * side).repeat(np.diff(data.offsets)) + cell_of.take(data.neighbors)
    weights, loops = data.own_weights, data.loops
    top = 1.0 if weights is None else magnitude_range(weights, loops)[1]
    sums = np.bincount(cells, None if weights is None else weights / top, side**2).astype(float)
    if loops is not None:
        sums += np.bincount(cell_of * (side + 1), loops / top, side**2)
    return sums.reshape(side, side)


def _draw_cells(ax: Axes, cells: Reals, per_cell: int, is_weighted: bool) -> None:
    """Show the cells that hold an edge, with a colorbar if they differ."""
    magnitudes = np.abs(cells[cells != 0])
    if not len(magnitudes):  # weights of opposite sign have canceled
        return
    high = magnitudes.max()
    low = max(magnitudes.min(), high / 1e6)
    end = len(cells) * per_cell
    show = partial(
        ax.imshow,
        norm=LogNorm(low if low < high else high / 2, high),
        extent=(0, end, end, 0),
        origin="upper",
        interpolation="nearest",
    )
    image = show(np.ma.masked_less_equal(cells, 0), cmap=COLORMAP)
    if cells.min() < 0:
        show(np.ma.masked_less_equal(-cells, 0), cmap=NEGATIVE_COLORMAP)
    if low < high:
        title = (
            "Weight, with the heaviest edge as 1" if is_weighted else "Nonzero entries in a cell"
        )
        colorbar_axes = ax.inset_axes((1.03, 0.25, 0.025, 0.5))
        ax.figure.colorbar(image, cax=colorbar_axes, label=title)
        log_ticks(colorbar_axes.yaxis)
