"""The view of a network in which a community is one disc."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Wedge
from scipy.sparse import csr_array

from cdcore._utils.types import Integers, Reals
from cdcore._utils.wording import count
from cdcore.plot._communities import aggregate_dense, as_rgba
from cdcore.plot._layout import Adjacency, Points, disc_radii, place_discs
from cdcore.plot._scene import Scene, add_discs, add_lines, add_note, fit_view, note_isolated
from cdcore.plot._style import FOREGROUND, GRAY, MIN_FONT_SIZE, PLAIN, write_tag

MAX_COMMUNITIES = 500
LINKS_PER_COMMUNITY = 3
MIN_PLAIN_SHARE = 0.9  # of a disc in one color, for an id to be legible without a box
MIN_SLICE = 0.03  # of a disc; smaller communities share its gray


def draw_summary(ax: Axes, scene: Scene, random: np.random.Generator) -> None:
    """Draw the largest discs, and the heaviest links between them."""
    sizes = scene.disc_sizes[:MAX_COMMUNITIES]
    if len(sizes):
        _draw_discs(ax, scene, sizes, random)
        meaning = "is a community" if scene.has_own_layout else "is sliced by community"
        add_note(ax, f"A disc {meaning}; the largest has {count(sizes[0], 'node')}")
    if len(sizes) < len(scene.disc_sizes):
        add_note(ax, f"The {len(sizes)} largest are drawn, with {sizes.sum():,} of the nodes")
    if scene.whole_graph.is_signed:
        add_note(ax, "The lines show positive weights only")
    note_isolated(ax, scene, "Left out")


def _draw_discs(ax: Axes, scene: Scene, sizes: Integers, random: np.random.Generator) -> None:
    radii = disc_radii(sizes)
    links = aggregate_dense(scene.graph, scene.discs, len(sizes))
    room = 1.1 * radii + 0.3 * radii.mean()
    springs = _strongest_links(links, 2 * LINKS_PER_COMMUNITY)
    centers = place_discs(springs, room, scene.disc_colors, random)
    unit = fit_view(ax, centers, radii)
    _draw_links(ax, links, centers, np.clip(unit * radii[0] / 7, 0.6, 5))

    members = scene.count_members(len(sizes))
    colors = as_rgba(scene.disc_colors[: len(sizes)])
    if not scene.has_own_layout:
        colors[:] = to_rgba("#CCCCCC")
        _draw_slices(ax, scene, members, centers, radii)
    add_discs(ax, centers, radii, colors, "communities").set(edgecolor="white", linewidth=0.4)

    for (communities, counts), center, radius in zip(members, centers, radii, strict=True):
        text, is_named = scene.caption(communities, counts)
        size = min(unit * radius * min(0.95, 2.6 / (len(text) or 1)), 12)
        if is_named:
            write_tag(ax, text, center.real, center.imag + radius)
        elif size >= MIN_FONT_SIZE and counts[0] >= MIN_PLAIN_SHARE * counts.sum():
            is_dark = as_rgba(scene.colors[communities[:1]])[0, :3] @ (0.3, 0.59, 0.11) < 0.5
            style = {"size": size, "color": "white" if is_dark else FOREGROUND, **PLAIN}
            ax.text(center.real, center.imag, text, ha="center", va="center_baseline", **style)
        elif 0.7 * size >= MIN_FONT_SIZE:  # a tag needs more room, but shows on any slices
            write_tag(ax, text, center.real, center.imag, 0.7 * size)


def _draw_links(ax: Axes, links: Reals, centers: Points, widest: float) -> None:
    drawn = _strongest_links(links, LINKS_PER_COMMUNITY).tocoo()
    is_upper = drawn.row < drawn.col
    if is_upper.any():
        strengths = np.sqrt(drawn.data[is_upper] / drawn.data.max())
        colors = np.tile(to_rgba(GRAY), (len(strengths), 1))
        colors[:, 3] = 0.22 + 0.4 * strengths
        ends = np.column_stack(drawn.coords)[is_upper]
        add_lines(ax, centers[ends], colors, 0.2 + widest * strengths, "links")


def _draw_slices(
    ax: Axes, scene: Scene, members: list[tuple[Integers, Integers]], centers: Points, radii: Reals
) -> None:
    """Draw each disc as a pie chart of the communities that its nodes are in."""
    slices, sliced = [], []
    for (communities, counts), center, radius in zip(members, centers, radii, strict=True):
        shares = counts / counts.sum()
        angles = 90 + 360 * np.append(0, shares.cumsum())
        for index in np.flatnonzero(shares >= MIN_SLICE):
            slices.append(Wedge((center.real, center.imag), radius, *angles[index : index + 2]))
            sliced.append(communities[index])
    pies = PatchCollection(slices, edgecolor="white", linewidth=0.4, label="_slices", zorder=3)
    pies.set(facecolor=as_rgba(scene.colors[sliced]))
    ax.add_collection(pies, autolim=False)


def _strongest_links(links: Reals, n_each: int) -> Adjacency:
    """Keep the links that are among the heaviest of either end."""
    kept = np.zeros(links.shape, bool)
    np.put_along_axis(kept, (-links).argsort(axis=1, kind="stable")[:, :n_each], True, axis=1)
    return csr_array(links * (kept | kept.T))
