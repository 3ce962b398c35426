"""The network, colored by community."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from scipy.sparse import csr_array

from cdcore._inputs.labels import LabelsLike
from cdcore._utils.options import Seed, check_flag, check_integer, check_seed
from cdcore._utils.types import Positions, Reals
from cdcore._utils.wording import count
from cdcore.graph import Graph, GraphLike, as_graph, csr_of
from cdcore.partition import Partition
from cdcore.plot._layout import Adjacency, Points, as_xy, disc_radii, place_discs, place_nodes
from cdcore.plot._style import (
    FOREGROUND,
    GREY,
    PALETTE,
    PLAIN,
    axes_or_new,
    colors_of,
    node_label,
    width_in_points,
)

MAX_NODES = 5_000
MAX_EDGES = 100_000
MAX_LABELLED_NODES = 50
MAX_COMMUNITIES = 500
LINKS_PER_COMMUNITY = 3


def network(
    graph: GraphLike,
    labels: LabelsLike,
    *,
    summary: bool | None = None,
    names: Mapping[int, str] | None = None,
    legend: bool = False,
    ax: Axes | None = None,
    seed: Seed = 0,
) -> Axes:
    """Draw a graph with each community in a disc of its own, near those that it is linked to.

    Up to 50 nodes are named. Above 5,000 nodes or 100,000 edges, each of the 500 largest
    communities is one numbered disc, with an area in proportion to its size and a line to the three
    with which it shares the most weight. Self-loops are not drawn.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    labels : labels
        The communities, in any form that `Partition` takes.
    summary : bool, optional
        True draws a disc for each community, and False every node, whatever the graph's size.
    names : dict of int to str, optional
        Names to write on communities, by their numbers in a `Partition`: 0 is the largest.
    legend : bool, default False
        List the nine largest communities, which have a color each, with their sizes.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on; by default, those of a new figure.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes the layout. None draws a fresh seed.

    Returns
    -------
    matplotlib.axes.Axes
        The axes, with the drawing.

    See Also
    --------
    adjacency : Draws the matrix, which stays legible on denser graphs.

    Examples
    --------
    >>> from matplotlib import pyplot
    >>> ax = network([("a", "b"), ("b", "c"), ("c", "d")], [0, 0, 1, 1])
    >>> ax.get_xlabel()
    '4 nodes in 2 communities'
    >>> pyplot.close(ax.figure)
    """
    graph = as_graph(graph)
    found = Partition(graph, labels)
    if summary is None:
        summary = graph.n_nodes > MAX_NODES or graph.n_edges > MAX_EDGES
    draw = _draw_communities if check_flag("summary", summary) else _draw_nodes
    names = _check_names({} if names is None else names, found)
    check_flag("legend", legend)
    random = np.random.default_rng(check_seed(seed))
    ax = axes_or_new(ax, 10 if legend else 7, 7)
    ax.set(aspect="equal", xticks=[], yticks=[], frame_on=False)
    communities = count(found.n_communities, "community", "communities")
    ax.set_xlabel(f"{count(graph.n_nodes, 'node')} in {communities}")
    if graph.n_nodes:
        draw(ax, graph, found, names, random)
        if legend:
            _add_legend(ax, found, names)
    return ax


def _check_names(names: Mapping[int, str], found: Partition) -> dict[int, str]:
    if not isinstance(names, Mapping):
        raise TypeError(f"names must be a dict from numbers of communities to text, not {names!r}")
    last = found.n_communities - 1
    return {
        check_integer("each key of names", number, 0, last): node_label(name)
        for number, name in names.items()
    }


def _add_legend(ax: Axes, found: Partition, names: Mapping[int, str]) -> None:
    sizes = found.sizes[: len(PALETTE)]
    ax.set_anchor("W")  # so that any room beside the square picture is the legend's
    legend = ax.legend(
        [Patch(color=color) for color in PALETTE[: len(sizes)]],
        [f"{names.get(i, i)}: {count(size, 'node')}" for i, size in enumerate(sizes)],
        title="The largest" if len(sizes) < found.n_communities else None,
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        frameon=False,
    )
    for text in legend.get_texts():
        text.set(**PLAIN)


def _write_name(ax: Axes, name: str, center: complex) -> None:
    box = {"boxstyle": "round", "facecolor": "white", "alpha": 0.85, "linewidth": 0}
    style = {"color": FOREGROUND, "weight": "bold", "bbox": box, "zorder": 4, **PLAIN}
    ax.text(center.real, center.imag, name, ha="center", va="center", **style)


def _draw_nodes(
    ax: Axes, graph: Graph, found: Partition, names: Mapping[int, str], random: np.random.Generator
) -> None:
    labels, radii = found.labels, disc_radii(found.sizes)
    links = _aggregate(graph, labels, found.n_communities)
    centers = place_discs(_normalize(links), 1.15 * radii + 0.4, random)
    matrix = _aggregate(graph, csr_of(graph).singletons(), graph.n_nodes)
    points = place_nodes(matrix, labels, centers, random)
    unit = _fit_view(ax, centers, radii + 0.2)

    tints = colors_of(np.arange(len(radii)))
    tints[:, 3] = np.where(found.sizes > 1, 0.13, 0)
    _add_discs(ax, centers, radii + 0.2, tints, "communities", zorder=0)
    _draw_edges(ax, graph, labels, points, unit)

    degrees = csr_of(graph).degrees
    node_radii = 0.36 + 0.3 * np.sqrt(degrees / (degrees.max() or 1))
    nodes = _add_discs(ax, points, node_radii, colors_of(labels), "nodes")
    nodes.set(edgecolor="white", linewidth=np.clip((unit - 3) / 10, 0, 0.8))
    for community, name in names.items():
        _write_name(ax, name, centers[community] + 1j * (radii[community] + 0.2))
    if graph.n_nodes <= MAX_LABELLED_NODES:
        halo = [withStroke(linewidth=2, foreground="white")]
        style = {
            "size": np.clip(unit / 2, 6, 10),
            "color": FOREGROUND,
            "path_effects": halo,
            **PLAIN,
        }
        for name, point in zip(graph.nodes, points - 1j * node_radii, strict=True):
            ax.text(point.real, point.imag, node_label(name), ha="center", va="top", **style)


def _draw_edges(ax: Axes, graph: Graph, labels: Positions, points: Points, unit: float) -> None:
    """Draw a community's edges in its color and the others in grey, fainter if they are many."""
    ends = graph.edges()
    is_not_loop = ends[:, 0] != ends[:, 1]
    ends, weights = ends[is_not_loop], graph.edge_weights()[is_not_loop]
    if not len(ends):
        return
    is_inside = labels[ends[:, 0]] == labels[ends[:, 1]]
    # Paler than the nodes, which then show even where edges cover the whole disc.
    pale = 0.4 + 0.6 * colors_of(labels[ends[:, 0]])
    colors = np.where(is_inside[:, None], pale, to_rgba(GREY))
    crowding = np.sqrt(np.where(is_inside, is_inside.sum() / 16, (~is_inside).sum()))
    colors[:, 3] = np.clip(6 / crowding, 0.05, np.where(is_inside, 1, 0.6))
    widths = np.full(len(ends), np.clip(unit / 12, 0.25, 1.2))
    if graph.is_weighted:
        widths *= 0.4 + 2.6 * np.sqrt(weights / weights.max())
    order = is_inside.argsort(kind="stable")  # edges within communities go on top
    _add_lines(ax, points[ends[order]], colors[order], widths[order], "edges")


def _draw_communities(
    ax: Axes, graph: Graph, found: Partition, names: Mapping[int, str], random: np.random.Generator
) -> None:
    sizes = found.sizes[:MAX_COMMUNITIES]
    radii = disc_radii(sizes)
    links = _aggregate(graph, found.labels, len(sizes))
    room = 1.1 * radii + 0.3 * radii.mean()
    centers = place_discs(
        _normalize(_strongest_links(links, 2 * LINKS_PER_COMMUNITY)), room, random
    )
    unit = _fit_view(ax, centers, radii)

    drawn = _strongest_links(links, LINKS_PER_COMMUNITY).tocoo()
    is_upper = drawn.row < drawn.col
    if is_upper.any():
        strengths = np.sqrt(drawn.data[is_upper] / drawn.data.max())
        colors = np.tile(to_rgba(GREY), (len(strengths), 1))
        colors[:, 3] = 0.22 + 0.4 * strengths
        ends = np.column_stack(drawn.coords)[is_upper]
        widest = np.clip(unit * radii[0] / 7, 0.6, 5)
        _add_lines(ax, centers[ends], colors, 0.2 + widest * strengths, "links")

    colors = colors_of(np.arange(len(sizes)))
    _add_discs(ax, centers, radii, colors, "communities").set(edgecolor="white", linewidth=0.4)
    is_dark = colors[:, :3] @ (0.3, 0.59, 0.11) < 0.5
    for community, center in enumerate(centers):
        size = min(0.85 * unit * radii[community], 12)
        if community in names:
            _write_name(ax, names[community], center)
        elif size >= 5:
            style = {"size": size, "color": "white" if is_dark[community] else FOREGROUND, **PLAIN}
            x, y = as_xy(center)
            ax.text(x, y, str(community), ha="center", va="center_baseline", **style)

    note = f"A disc is a community; the largest has {count(sizes[0], 'node')}"
    if len(sizes) < found.n_communities:
        note += f"\nThe {len(sizes)} largest are drawn, with {sizes.sum():,} of the nodes"
    ax.set_xlabel(f"{ax.get_xlabel()}\n{note}")


def _aggregate(graph: Graph, labels: Positions, n_labels: int) -> Adjacency:
    """Return the weights between the labels below ``n_labels``, with an empty diagonal."""
    csr = csr_of(graph)
    rows, columns = labels.repeat(np.diff(csr.offsets)), labels[csr.neighbors]
    kept = (rows != columns) & (rows < n_labels) & (columns < n_labels)
    weights = np.ones(np.count_nonzero(kept)) if csr.weights is None else csr.weights[kept]
    return csr_array((weights, (rows[kept], columns[kept])), shape=(n_labels, n_labels))


def _strongest_links(links: Adjacency, n_each: int) -> Adjacency:
    """Keep the links that are among the heaviest of either end."""
    dense = links.toarray()
    kept = np.zeros(dense.shape, bool)
    np.put_along_axis(kept, (-dense).argsort(axis=1, kind="stable")[:, :n_each], True, axis=1)
    return csr_array(dense * (kept | kept.T))


def _normalize(links: Adjacency) -> Adjacency:
    """Return ``D^-1/2 A D^-1/2``. On raw weights the large communities would crowd together."""
    roots: Reals = np.sqrt(links.sum(axis=1))
    arcs = links.tocoo()
    return csr_array(
        (arcs.data / roots[arcs.row] / roots[arcs.col], (arcs.row, arcs.col)), shape=links.shape
    )


def _fit_view(ax: Axes, centers: Points, radii: Reals) -> float:
    """Fit a square view to some discs, and return the length of its unit in points."""
    low = (as_xy(centers) - radii[:, None]).min(axis=0)
    high = (as_xy(centers) + radii[:, None]).max(axis=0)
    (x, y), reach = (low + high) / 2, max(0.515 * float((high - low).max()), 5)
    ax.set(xlim=(x - reach, x + reach), ylim=(y - reach, y + reach))
    return width_in_points(ax) / (2 * reach)


def _add_discs(
    ax: Axes, centers: Points, radii: Reals, colors: Reals, name: str, zorder: int = 2
) -> EllipseCollection:
    discs = EllipseCollection(
        2 * radii, 2 * radii, 0, units="xy", offsets=as_xy(centers), offset_transform=ax.transData
    )
    discs.set(facecolor=colors, linewidth=0, label=f"_{name}", zorder=zorder)
    ax.add_collection(discs, autolim=False)
    return discs


def _add_lines(ax: Axes, ends: Points, colors: Reals, widths: Reals, name: str) -> None:
    lines = LineCollection(list(as_xy(ends)), colors=colors, linewidths=widths, zorder=1)
    # So many lines would make a PDF or an SVG file slow to open.
    lines.set(label=f"_{name}", rasterized=len(ends) > 10_000)
    ax.add_collection(lines, autolim=False)
