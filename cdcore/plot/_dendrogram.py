"""The tree of a hierarchical method."""

from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba

from cdcore._utils.types import Flags, Integers, Reals
from cdcore.dendrogram import Dendrogram
from cdcore.partition import Partition
from cdcore.plot._communities import choose_colors
from cdcore.plot._style import (
    FOREGROUND,
    GRAY,
    MIN_FONT_SIZE,
    PALETTE,
    PLAIN,
    axes_or_new,
    log_ticks,
    node_labels,
    width_in_points,
    write_tag,
)

MAX_UNTRUNCATED_NODES = 120
MAX_BRANCHES = 50  # of a larger tree
MIN_BRANCH_SHARE = 0.002  # of its nodes
MIXED = -1  # the community, and the color, of a cluster that spans several


class TruncatedTree(NamedTuple):
    """The part of a tree that is drawn. Clusters are numbered as in a linkage matrix."""

    leaves: list[int]  # from left to right
    merges: dict[int, tuple[int, int]]  # each drawn merge's nearest drawn descendant on either side


def dendrogram(partition_or_dendrogram: Partition | Dendrogram, *, ax: Axes | None = None) -> Axes:
    """Draw a hierarchy, and color the branches that lie within one community of a partition.

    A merge's height is its distance under `average_linkage`, and otherwise the number of
    communities that it leaves. Above 120 nodes, only the main branches are drawn, 50 at most, each
    with its number of nodes and in the color of any community that has most of them.

    Parameters
    ----------
    partition_or_dendrogram : Partition or Dendrogram
        The result of a hierarchical method, such as `greedy_modularity` or `walktrap`, or its
        ``dendrogram``.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes, with the tree as a collection of lines.

    See Also
    --------
    cdcore.Dendrogram.to_linkage : The same tree, for SciPy's ``dendrogram``.

    Examples
    --------
    >>> from matplotlib import pyplot
    >>> from cdcore import greedy_modularity
    >>> ax = dendrogram(greedy_modularity([("a", "c", 3), ("c", "b", 1), ("b", "d", 2)]))
    >>> [name.get_text() for name in ax.get_xticklabels()]
    ['a', 'c', 'b', 'd']
    >>> pyplot.close(ax.figure)
    """
    tree, found = _unpack(partition_or_dendrogram)
    ax = axes_or_new(ax, 10, 5)
    ax.spines[["top", "right", "bottom"]].set_visible(False)
    ax.tick_params(axis="x", length=0)
    n_nodes = tree.graph.n_nodes
    if not n_nodes:
        ax.set(xticks=[], yticks=[])
        return ax

    linkage = tree.to_linkage()
    children = linkage[:, :2].astype(np.int64)
    sizes = np.append(np.ones(n_nodes), linkage[:, 3]).astype(np.int64)
    drawn = _truncate(children, _main_merges(sizes[children].min(axis=1)))
    heights = _set_height_scale(ax, tree, np.append(np.zeros(n_nodes), linkage[:, 2]), drawn)
    if found is None:
        _draw_branches(ax, drawn, heights, None)
    else:
        communities, majority_sizes = _majorities(children, found)
        is_pure = majority_sizes == sizes
        _mark_cut(ax, drawn, heights, is_pure, found)
        is_colored = is_pure.copy()
        is_colored[drawn.leaves] = (2 * majority_sizes > sizes)[drawn.leaves]
        colors = choose_colors(tree.graph, found)[communities]
        _draw_branches(ax, drawn, heights, np.where(is_colored, colors, MIXED))
        _tag_communities(ax, np.where(is_colored, communities, MIXED)[drawn.leaves], found)
    _label_leaves(ax, tree, drawn, sizes)
    return ax


def _tag_communities(ax: Axes, of_leaves: Integers, found: Partition) -> None:
    """Write a community's id at the foot of each run of its leaves, if it fits."""
    ids, start = found.ids, 0
    for community, run in groupby(of_leaves.tolist()):
        length, text = len(list(run)), str(ids[community])
        size = min(width_in_points(ax) * length / len(of_leaves) / (len(text) + 0.5), 9)
        if community != MIXED and size >= MIN_FONT_SIZE:
            foot = ax.transData.inverted().transform(ax.transAxes.transform((0, 0.03)))[1]
            write_tag(ax, text, start + (length - 1) / 2, foot, size)
        start += length


def _label_leaves(ax: Axes, tree: Dendrogram, drawn: TruncatedTree, sizes: Integers) -> None:
    """Label the leaves with their nodes' names, or in a truncated tree with their sizes."""
    n_nodes = tree.graph.n_nodes
    if n_nodes <= MAX_UNTRUNCATED_NODES:
        by_node = node_labels(tree.graph)
        names = [by_node[node] for node in drawn.leaves]
    else:
        names = [f"{size:,}" for size in sizes[drawn.leaves].tolist()]
        shown = sizes[drawn.leaves].sum()
        rest = f"; side branches hold {n_nodes - shown:,} more" if shown < n_nodes else ""
        ax.set_xlabel(f"Nodes in each main branch{rest}")
    size = min(0.95 * width_in_points(ax) / len(names), 9)
    ax.set_xticks(range(len(names)), names, rotation=90, size=size, **PLAIN)
    ax.set_xlim(-1, len(names))


def _unpack(given: Partition | Dendrogram) -> tuple[Dendrogram, Partition | None]:
    if isinstance(given, Dendrogram):
        return given, None
    methods = "greedy_modularity, girvan_newman, average_linkage, walktrap or leading_eigenvector"
    if not isinstance(given, Partition):
        raise TypeError(f"dendrogram needs the result of {methods}, not {type(given).__name__}")
    if given.dendrogram is None:
        raise ValueError(f"this partition has no dendrogram; use {methods}")
    return given.dendrogram, given


def _main_merges(smaller_sides: Integers) -> Flags:
    """Flag the merges whose smaller side is largest.

    The last merges of a large tree often add a few stray nodes each, and would show nothing. Where
    two kept merges meet, both sides are larger still, so the kept merges form a tree.
    """
    n_nodes = len(smaller_sides) + 1
    if n_nodes <= MAX_UNTRUNCATED_NODES:
        return np.ones(n_nodes - 1, bool)
    largest = smaller_sides.argsort(kind="stable")[-(MAX_BRANCHES - 1) :]
    kept = np.zeros(n_nodes - 1, bool)
    kept[largest] = smaller_sides[largest] > MIN_BRANCH_SHARE * n_nodes
    kept[largest[-1]] = True
    return kept


def _truncate(children: Integers, kept: Flags) -> TruncatedTree:
    """Return the tree of the kept merges, with all others contracted."""
    n_nodes = len(children) + 1
    merges: dict[int, tuple[int, int]] = {}
    top_merge: dict[int, int] = {}  # the highest kept merge within a cluster
    for cluster, (left, right), keep in zip(
        range(n_nodes, 2 * n_nodes - 1), children.tolist(), kept.tolist(), strict=True
    ):
        if keep:
            merges[cluster] = top_merge.get(left, left), top_merge.get(right, right)
            top_merge[cluster] = cluster
        elif left in top_merge or right in top_merge:
            top_merge[cluster] = top_merge[left if left in top_merge else right]

    leaves, stack = [], [max(merges, default=0)]
    while stack:
        cluster = stack.pop()
        if cluster in merges:
            stack += reversed(merges[cluster])
        else:
            leaves.append(cluster)
    return TruncatedTree(leaves, merges)


def _set_height_scale(ax: Axes, tree: Dendrogram, heights: Reals, drawn: TruncatedTree) -> Reals:
    """Set up the y axis, and return each cluster's y coordinate."""
    if tree.distances is not None:
        is_truncated = tree.graph.n_nodes > MAX_UNTRUNCATED_NODES
        lowest = heights[list(drawn.merges)].min() if is_truncated else 0
        span = heights.max() - lowest or 1
        ax.set(ylabel="Distance", ylim=(max(lowest - span / 10, 0), heights.max() + span / 30))
        return heights
    # On a scale of merge steps the last few, which matter most, would be crowded at the top.
    remaining = float(heights.max()) + 1 - heights
    levels = np.unique(remaining[list(drawn.merges)])
    top, floor = 0.9 * min(levels, default=1), 1.4 * max(levels, default=1)
    ax.set_ylabel("Communities")
    if tree.graph.n_nodes <= MAX_UNTRUNCATED_NODES:
        ax.set(yscale="log", ylim=(floor, top))
        log_ticks(ax.yaxis)
    else:
        # The main merges come in bursts, as where components end, so they are spaced evenly.
        knots = np.r_[top, levels, floor]
        ranks = np.r_[-0.5, np.arange(len(levels)), 1.1 * len(levels)]
        forward = partial(np.interp, xp=knots, fp=ranks)
        inverse = partial(np.interp, xp=ranks, fp=knots)
        ax.set_yscale("function", functions=(forward, inverse))
        ax.set(ylim=(floor, top), yticks=levels[:: len(levels) // 8 + 1])
        ax.yaxis.set_major_formatter("{x:,.0f}")
    return remaining


def _majorities(children: Integers, found: Partition) -> tuple[Integers, Integers]:
    """Return the community with the most nodes in each cluster, and their number."""
    communities, majority_sizes = found.labels.tolist(), [1] * len(found)
    for left, right in children.tolist():
        larger = left if majority_sizes[left] >= majority_sizes[right] else right
        communities.append(communities[larger])
        if communities[left] == communities[right]:
            majority_sizes.append(majority_sizes[left] + majority_sizes[right])
        else:
            majority_sizes.append(majority_sizes[larger])
    return np.array(communities), np.array(majority_sizes)


def _draw_branches(
    ax: Axes, drawn: TruncatedTree, heights: Reals, palette_colors: Integers | None
) -> None:
    """Draw an elbow from each cluster up to its merge."""
    floor = ax.get_ylim()[0]
    positions = {leaf: (float(x), floor) for x, leaf in enumerate(drawn.leaves)}
    elbows, colors = [], []
    for cluster, sides in drawn.merges.items():
        x, y = sum(positions[side][0] for side in sides) / 2, heights[cluster]
        positions[cluster] = x, y
        for side in sides:
            elbows.append([positions[side], (positions[side][0], y), (x, y)])
            if palette_colors is None:
                colors.append(to_rgba(FOREGROUND))
            elif palette_colors[side] == MIXED:
                colors.append(to_rgba(GRAY))
            else:
                colors.append(to_rgba(PALETTE[palette_colors[side]]))
    ax.add_collection(LineCollection(elbows, colors=colors, linewidths=1.4), autolim=False)


def _mark_cut(
    ax: Axes, drawn: TruncatedTree, heights: Reals, is_pure: Flags, found: Partition
) -> None:
    """Draw a horizontal line between the merges that the partition makes and the rest.

    There is none if the cut lies outside the drawn merges, or if it set small components aside.
    """
    first_mixed = 2 * len(found) - found.n_communities
    below = [cluster for cluster in drawn.merges if cluster < first_mixed]
    above = [cluster for cluster in drawn.merges if cluster >= first_mixed]
    if below and above and is_pure[:first_mixed].all():
        level = (heights[below[-1]] + heights[above[0]]) / 2
        ax.axhline(level, color=FOREGROUND, linewidth=0.7, linestyle=(0, (5, 4)), zorder=0)
