"""What both views of a network draw, and the shapes that they draw it with."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection

from cdcore._utils.types import Flags, Integers, Positions, Reals
from cdcore._utils.wording import count
from cdcore.graph import Graph, csr_of
from cdcore.partition import Partition
from cdcore.plot._communities import choose_colors, count_overlaps, match_colors, positive_part
from cdcore.plot._layout import Points, as_xy
from cdcore.plot._style import width_in_points

MIN_NAMED_SHARE = 0.25  # of a disc's nodes


class Scene(NamedTuple):
    """A graph's communities, and the discs in which its nodes lie.

    A disc is a community of the layout, less its isolated nodes. Discs go by descending size.
    """

    graph: Graph  # without negative edges
    whole_graph: Graph
    found: Partition
    colors: Integers  # of the communities
    names: Mapping[int, str]  # by id
    is_isolated: Flags
    discs: Positions  # of the nodes; the isolated ones come after the last
    disc_sizes: Integers
    disc_colors: Integers
    has_own_layout: bool

    def count_members(self, n_discs: int) -> list[tuple[Integers, Integers]]:
        """Return the communities in each of the first discs and their nodes there, most first."""
        table = count_overlaps(self.discs, self.found.labels)[:n_discs]
        members = []
        for start, stop in zip(table.indptr, table.indptr[1:], strict=False):
            order = start + (-table.data[start:stop]).argsort(kind="stable")
            members.append((table.indices[order].astype(np.int64), table.data[order]))
        return members

    def caption(self, communities: Integers, counts: Integers) -> tuple[str, bool]:
        """List a disc's main communities by name or id, and say whether any has a name."""
        ids = self.found.ids[communities[counts >= MIN_NAMED_SHARE * counts.sum()]].tolist()
        text = ", ".join(self.names.get(each, str(each)) for each in ids)
        return text, any(each in self.names for each in ids)


def make_scene(
    graph: Graph, found: Partition, layout: Partition, names: Mapping[int, str]
) -> Scene:
    """Color the communities of ``found``, and make discs of those of ``layout``."""
    whole_graph, graph = graph, positive_part(graph)
    is_isolated = np.diff(csr_of(graph).offsets) == 0
    sizes = np.bincount(layout.labels[~is_isolated], minlength=layout.n_communities)
    order = (-sizes).argsort(kind="stable")
    drawn = order[: np.count_nonzero(sizes)]
    discs = np.where(is_isolated, len(drawn), order.argsort()[layout.labels]).astype(np.int32)
    layout_colors, is_own = choose_colors(graph, layout), layout == found
    colors = layout_colors if is_own else match_colors(graph, found, layout, layout_colors)
    sizes, tints = sizes[drawn], layout_colors[drawn]
    return Scene(graph, whole_graph, found, colors, names, is_isolated, discs, sizes, tints, is_own)


def bounds_of(centers: Points, radii: Reals) -> tuple[Reals, Reals]:
    """Return the lowest and the highest x and y that some discs, or the origin, reach."""
    xy, reach = as_xy(centers), radii[:, None]
    return (xy - reach).min(axis=0, initial=0), (xy + reach).max(axis=0, initial=0)


def fit_view(ax: Axes, centers: Points, radii: Reals) -> float:
    """Fit a square view to some discs, and return the length of its unit in points."""
    low, high = bounds_of(centers, radii)
    (x, y), reach = (low + high) / 2, max(0.53 * float((high - low).max()), 5)
    ax.set(xlim=(x - reach, x + reach), ylim=(y - reach, y + reach))
    return width_in_points(ax) / (2 * reach)


def add_note(ax: Axes, note: str) -> None:
    """Add a line to the text under the picture."""
    ax.set_xlabel(f"{ax.get_xlabel()}\n{note}")


def note_isolated(ax: Axes, scene: Scene, place: str) -> None:
    """Say where any isolated nodes are, and whether they add to the number of communities."""
    sizes = scene.found.sizes[scene.found.labels[scene.is_isolated]]
    if len(sizes):
        alone = ", each a community" if sizes.max() == 1 < len(sizes) else ""
        nodes = count(len(sizes), "isolated node")
        if scene.whole_graph.is_signed:
            nodes = f"{count(len(sizes), 'node')} without a positive edge"
        add_note(ax, f"{place}: {nodes}{alone}")


def add_discs(
    ax: Axes, centers: Points, radii: Reals, colors: Reals, name: str, zorder: int = 2
) -> EllipseCollection:
    """Draw discs whose radii are in the units of the data."""
    discs = EllipseCollection(
        2 * radii, 2 * radii, 0, units="xy", offsets=as_xy(centers), offset_transform=ax.transData
    )
    discs.set(facecolor=colors, linewidth=0, label=f"_{name}", zorder=zorder)
    ax.add_collection(discs, autolim=False)
    return discs


def add_lines(ax: Axes, ends: Points, colors: Reals, widths: Reals, name: str) -> LineCollection:
    """Draw a line between each pair of points."""
    lines = LineCollection(list(as_xy(ends)), colors=colors, linewidths=widths, zorder=1)
    # So many lines would make a PDF or an SVG file slow to open.
    lines.set(label=f"_{name}", rasterized=len(ends) > 10_000)
    ax.add_collection(lines, autolim=False)
    return lines
