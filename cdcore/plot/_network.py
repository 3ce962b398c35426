"""The network, colored by community."""

from collections.abc import Mapping
from numbers import Integral

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from cdcore._inputs.labels import LabelsLike
from cdcore._utils.options import Seed, check_flag, check_seed
from cdcore._utils.wording import count
from cdcore.graph import GraphLike, as_graph
from cdcore.partition import Partition, partition_on
from cdcore.plot._nodes import draw_nodes
from cdcore.plot._scene import Scene, make_scene
from cdcore.plot._style import PALETTE, PLAIN, axes_or_new, node_label
from cdcore.plot._summary import draw_summary

MAX_NODES = 5_000
MAX_EDGES = 100_000


def network(
    graph: GraphLike,
    labels: LabelsLike,
    *,
    summary: bool | None = None,
    names: Mapping[int, str] | None = None,
    legend: bool = False,
    layout: LabelsLike | None = None,
    ax: Axes | None = None,
    seed: Seed = 0,
) -> Axes:
    """Draw a graph with each community in a disc of its own, near those that it is linked to.

    Discs show their communities' ids, and isolated nodes lie in rows below. In a graph of up to 50
    nodes, each is named. Above 5,000 nodes or 100,000 edges, each of the 500 largest communities is
    one disc, with an area in proportion to its size and a line to the three with which it shares
    the most weight. Self-loops are not drawn. Negative edges are dashed and red, and do not affect
    the layout.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    labels : labels
        The communities, in any form that `Partition` takes.
    summary : bool, optional
        True draws a disc for each community, and False every node, whatever the graph's size.
    names : dict of int to str, optional
        Names to write on communities, by their `Partition.ids`. Without `match`, 0 is the largest.
    legend : bool, default False
        List the nine largest communities, with their colors and sizes.
    layout : labels, optional
        Other communities of the same graph, which then make the discs and lend their colors to
        those that match them. Pictures with the same layout and seed have each node in one place.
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
    graph = as_graph(graph, signed=True)
    found = partition_on(graph, labels)
    placed = found if layout is None else partition_on(graph, layout)
    if summary is None:
        summary = graph.n_nodes > MAX_NODES or graph.n_edges > MAX_EDGES
    draw = draw_summary if check_flag("summary", summary) else draw_nodes
    names = _check_names({} if names is None else names, found)
    check_flag("legend", legend)
    random = np.random.default_rng(check_seed(seed))
    ax = axes_or_new(ax, 10 if legend else 7, 7)
    ax.set(aspect="equal", xticks=[], yticks=[], frame_on=False)
    communities = count(found.n_communities, "community", "communities")
    ax.set_xlabel(f"{count(graph.n_nodes, 'node')} in {communities}")
    if graph.n_nodes:
        scene = make_scene(graph, found, placed, names)
        draw(ax, scene, random)
        if legend:
            _add_legend(ax, scene)
    return ax


def _check_names(names: Mapping[int, str], found: Partition) -> dict[int, str]:
    if not isinstance(names, Mapping):
        raise TypeError(f"names must be a dict from ids of communities to text, not {names!r}")
    for key in names:
        if not isinstance(key, Integral) or int(key) not in found.ids:
            raise ValueError(f"each key of names must be the id of a community, not {key!r}")
    return {int(key): node_label(name) for key, name in names.items()}


def _add_legend(ax: Axes, scene: Scene) -> None:
    found = scene.found
    is_lone = np.zeros(found.n_communities, bool)
    is_lone[found.labels[scene.is_isolated]] = True
    communities = np.flatnonzero(~is_lone | (found.sizes > 1))
    listed = communities[: len(PALETTE)]
    if not len(listed):
        return
    ids, sizes = found.ids[listed].tolist(), found.sizes[listed].tolist()
    ax.set_anchor("W")  # so that any room beside the square picture is the legend's
    legend = ax.legend(
        [Patch(color=PALETTE[color]) for color in scene.colors[listed]],
        [f"{scene.names.get(i, i)}: {count(n, 'node')}" for i, n in zip(ids, sizes, strict=True)],
        title="The largest" if len(listed) < len(communities) else None,
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        frameon=False,
    )
    for text in legend.get_texts():
        text.set(**PLAIN)
