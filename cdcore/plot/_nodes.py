"""The view of a network that shows every node and edge."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.patheffects import withStroke

from cdcore._utils.types import Reals
from cdcore.graph import Graph, csr_of
from cdcore.plot._communities import aggregate, as_rgba
from cdcore.plot._layout import Points, as_xy, disc_radii, place_discs, place_nodes
from cdcore.plot._scene import (
    Scene,
    add_discs,
    add_lines,
    add_note,
    bounds_of,
    fit_view,
    note_isolated,
)
from cdcore.plot._style import (
    FOREGROUND,
    GRAY,
    MIN_FONT_SIZE,
    NEGATIVE,
    PLAIN,
    TAG_SIZE,
    node_labels,
    write_tag,
)

MAX_LABELED_NODES = 50
LABEL_WIDTH = 12  # characters, after which a name breaks at a space
MAX_ARROWS = 500
ISOLATED_HEIGHT = 0.08  # of the picture's width, to which the rows of isolated nodes shrink
ISOLATED_SPACING = 2.2  # at most


def draw_nodes(ax: Axes, scene: Scene, random: np.random.Generator) -> None:
    """Draw the nodes within their discs, and the isolated ones in rows below."""
    graph, found, is_isolated = scene.graph, scene.found, scene.is_isolated
    radii = disc_radii(scene.disc_sizes) + 0.2
    centers, points = _place_linked(scene, radii, random)
    degrees = csr_of(graph).degrees
    node_radii = 0.36 + 0.3 * np.sqrt(degrees / (degrees.max() or 1))
    if n_isolated := int(is_isolated.sum()):
        isolated = np.flatnonzero(is_isolated)
        isolated = isolated[found.labels[isolated].argsort(kind="stable")]
        points[isolated], spacing = _place_in_rows(n_isolated, *bounds_of(centers, radii))
        node_radii[isolated] = min(0.36, 0.4 * spacing)
    note_isolated(ax, scene, "At the bottom")
    unit = fit_view(ax, np.append(centers, points), np.append(radii, node_radii))

    tints = as_rgba(scene.disc_colors)
    if not scene.has_own_layout:
        tints[:] = to_rgba(GRAY)
    tints[:, 3] = np.where(scene.disc_sizes > 1, 0.13, 0)
    add_discs(ax, centers, radii, tints, "communities", zorder=0)

    colors = as_rgba(scene.colors[found.labels])
    colors[is_isolated & (found.sizes[found.labels] == 1)] = to_rgba(GRAY)
    _draw_edges(ax, scene, points, node_radii, colors, unit)
    nodes = add_discs(ax, points, node_radii, colors, "nodes")
    nodes.set(edgecolor="white", linewidth=np.clip((unit - 3) / 10, 0, 0.8))
    if graph.sides is not None:
        is_hollow = np.asarray(graph.sides, bool)
        add_discs(ax, points[is_hollow], 0.6 * node_radii[is_hollow], np.ones((1, 4)), "holes")
        add_note(ax, "The nodes of one side are hollow")

    _tag_discs(ax, scene, centers, radii, unit)
    if graph.n_nodes <= MAX_LABELED_NODES:
        _name_nodes(ax, graph, points - 1j * node_radii, np.clip(unit / 2, 6, 10))


def _name_nodes(ax: Axes, graph: Graph, points: Points, size: float) -> None:
    """Write each node's name below a point."""
    halo = [withStroke(linewidth=2, foreground="white")]
    style = {"size": size, "color": FOREGROUND, "path_effects": halo, **PLAIN}
    for name, point in zip(node_labels(graph), points, strict=True):
        text = textwrap.fill(name, LABEL_WIDTH, break_long_words=False)
        ax.text(point.real, point.imag, text, ha="center", va="top", linespacing=0.9, **style)


def _place_linked(scene: Scene, radii: Reals, random: np.random.Generator) -> tuple[Points, Points]:
    """Return the discs' centers, and a point for each node. The isolated ones are yet to place."""
    graph, linked = scene.graph, np.flatnonzero(~scene.is_isolated)
    points = np.zeros(graph.n_nodes, complex)
    if not len(linked):
        return np.zeros(0, complex), points
    links = aggregate(graph, scene.discs, len(radii))
    centers = place_discs(links, 1.15 * radii + 0.2, scene.disc_colors, random)
    matrix = aggregate(graph, csr_of(graph).singletons(), graph.n_nodes)[linked][:, linked]
    points[linked] = place_nodes(matrix, scene.discs[linked], centers, random)
    return centers, points


def _place_in_rows(n_points: int, low: Reals, high: Reals) -> tuple[Points, float]:
    """Return points in centered rows below a box, and the distance between them."""
    width = max(high[0] - low[0], 10)
    spacing = ISOLATED_SPACING
    if n_points > MAX_LABELED_NODES:  # names need the room
        spacing = min(spacing, width * (ISOLATED_HEIGHT / n_points) ** 0.5)
    per_row = min(int(width / spacing), n_points)
    rows, columns = np.divmod(np.arange(n_points), per_row)
    x = (low[0] + high[0]) / 2 + spacing * (columns - (per_row - 1) / 2)
    y = low[1] - width / 25 - spacing * (rows + 0.5)
    return x + 1j * y, spacing


def _tag_discs(ax: Axes, scene: Scene, centers: Points, radii: Reals, unit: float) -> None:
    """Write names, and the ids that fit, on the top of each disc."""
    members = scene.count_members(len(radii))
    for disc, top in enumerate(centers + 1j * radii):
        text, is_named = scene.caption(*members[disc])
        size = TAG_SIZE if is_named else min(0.55 * unit * radii[disc], TAG_SIZE)
        if is_named or (size >= MIN_FONT_SIZE and scene.disc_sizes[disc] > 1):
            write_tag(ax, text, top.real, top.imag + 0.3 * size / unit, size)


def _draw_edges(
    ax: Axes, scene: Scene, points: Points, radii: Reals, node_colors: Reals, unit: float
) -> None:
    """Draw a community's edges in its color and the others in gray, fainter if they are many."""
    graph, labels = scene.whole_graph, scene.found.labels
    ends = graph.edges()
    is_not_loop = ends[:, 0] != ends[:, 1]
    ends, weights = ends[is_not_loop], graph.edge_weights()[is_not_loop]
    if not len(ends):
        return
    is_inside = labels[ends[:, 0]] == labels[ends[:, 1]]
    # Paler than the nodes, which then show even where edges cover the whole disc.
    pale = 0.4 + 0.6 * node_colors[ends[:, 0]]
    colors = np.where(is_inside[:, None], pale, to_rgba(GRAY))
    is_negative = weights < 0
    colors[is_negative] = to_rgba(NEGATIVE)
    is_short = scene.discs[ends[:, 0]] == scene.discs[ends[:, 1]]
    crowding = np.sqrt(np.where(is_short, is_short.sum() / 16, (~is_short).sum()))
    colors[:, 3] = np.clip(6 / crowding, 0.05, np.where(is_inside, 1, 0.6))
    widths = np.full(len(ends), np.clip(unit / 12, 0.25, 1.2))
    if graph.is_weighted:
        widths *= 0.4 + 2.6 * np.sqrt(np.abs(weights) / np.abs(weights).max())
    order = is_inside.argsort(kind="stable")  # edges within communities go on top
    solid, dashed = order[~is_negative[order]], order[is_negative[order]]
    add_lines(ax, points[ends[solid]], colors[solid], widths[solid], "edges")
    if len(dashed):
        lines = add_lines(ax, points[ends[dashed]], colors[dashed], widths[dashed], "negative")
        lines.set_linestyle("dashed")
        add_note(ax, "Negative edges are dashed and red")
    if graph.is_directed and len(ends) <= MAX_ARROWS:
        _draw_arrowheads(ax, points[ends], radii[ends[:, 1]], colors)


def _draw_arrowheads(ax: Axes, ends: Points, target_radii: Reals, colors: Reals) -> None:
    backward = np.exp(1j * np.angle(ends[:, 0] - ends[:, 1]))
    triangle = np.array([0, 0.4 + 0.14j, 0.4 - 0.14j])
    corners = ends[:, 1:] + backward[:, None] * (target_radii[:, None] + triangle)
    heads = PolyCollection(list(as_xy(corners)), facecolors=colors, linewidths=0, zorder=1)
    heads.set_label("_arrowheads")
    ax.add_collection(heads, autolim=False)
