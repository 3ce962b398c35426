"""The colors, axes and text that all plots share."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from cdcore.graph import Graph

# Paul Tol's "muted" scheme, which was designed for color-blind readers.
PALETTE = (
    "#332288", "#CC6677", "#44AA99", "#DDCC77", "#882255", "#88CCEE", "#117733", "#AA4499",
    "#999933",
)  # fmt: skip
FOREGROUND = "#222222"
GRAY = "#888888"
NEGATIVE = "#CC3311"  # the red of his "vibrant" scheme, for negative weights

# Node names are the user's text: a dollar sign or an underscore in one is no markup.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
MAX_LABEL_LENGTH = 24  # characters
TAG_SIZE = 11  # points
MIN_FONT_SIZE = 5  # points; an id that would be smaller is left out


def axes_or_new(ax: Axes | None, width: float, height: float) -> Axes:
    """Return the caller's axes, or those of a new pyplot figure of so many inches."""
    if ax is not None:
        return ax
    from matplotlib import pyplot  # only here, since pyplot picks a backend

    return pyplot.subplots(figsize=(width, height), layout="constrained")[1]


def width_in_points(ax: Axes) -> float:
    """Return the axes' width in points, so that text and lines can be sized to fit."""
    return ax.bbox.width * 72 / ax.figure.dpi


def node_label(name: object) -> str:
    """Return a node's name as one short line."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    return text if len(text) <= MAX_LABEL_LENGTH else text[: MAX_LABEL_LENGTH - 1] + "…"


def node_labels(graph: Graph) -> list[str]:
    """Return a label for each node. A bipartite graph's ``(side, name)`` shows as the name."""
    if graph.sides is None:
        return [node_label(name) for name in graph.nodes]
    return [
        node_label(name[1] if isinstance(name, tuple) and name[:-1] == (side,) else name)
        for name, side in zip(graph.nodes, graph.sides.tolist(), strict=True)
    ]


def write_tag(ax: Axes, text: str, x: float, y: float, size: float = TAG_SIZE) -> None:
    """Write a community's name or id in a box, which sets it apart from the names of nodes."""
    box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": GRAY, "linewidth": 0.5}
    style = {"size": size, "color": FOREGROUND, "weight": "bold", "bbox": box, **PLAIN}
    ax.text(x, y, text, ha="center", va="center", zorder=4, **style)


def despine(ax: Axes) -> None:
    """Hide the top and right spines, and add a faint horizontal grid."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(axis="y", color="#E8E8E8", linewidth=0.6)
    ax.set_axisbelow(True)


def integer_ticks(axis: Axis) -> None:
    """Put the ticks of a linear scale at integers only."""
    axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axis.set_major_formatter("{x:,.0f}")


def log_ticks(axis: Axis) -> None:
    """Mark a logarithmic scale with plain numbers, the more densely the shorter it is."""
    low, high = sorted(axis.get_view_interval())
    if high > 300 * low:
        steps = [1]
    elif high > 4 * low:
        steps = [1, 2, 5]
    else:
        steps = list(range(1, 10))
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_formatter(NullFormatter())
