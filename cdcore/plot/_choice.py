"""The curve from which `choose_k` reads the number of communities."""

import numpy as np
from matplotlib.axes import Axes

from cdcore.algorithms.choice import Choice
from cdcore.plot._style import GRAY, PALETTE, axes_or_new, despine, integer_ticks, log_ticks

AXIS_LABELS = {
    "detect": ("Community, from the largest", "Nodes"),
    "bethe_hessian": ("Eigenvalue, from the lowest", "Eigenvalue of the Bethe Hessian"),
    "radius": ("Number of communities", "Mean squared radius"),
}
MAX_MARKERS = 60


def choice(choice: Choice, *, ax: Axes | None = None) -> Axes:
    """Draw the curve of `choose_k`, and mark the chosen k.

    The curve is the communities' sizes for ``"detect"``, the eigenvalues for ``"bethe_hessian"``,
    and the clusters' squared radius for ``"radius"``.

    Parameters
    ----------
    choice : Choice
        The result of `choose_k`.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes, with the curve and a vertical line at k.

    See Also
    --------
    cdcore.choose_k : Computes the curve.

    Examples
    --------
    >>> from matplotlib import pyplot
    >>> from cdcore import choose_k
    >>> cliques = [(u, v) for u in range(24) for v in range(u) if u // 8 == v // 8]
    >>> ax = choice(choose_k(cliques))
    >>> ax.get_legend().get_texts()[0].get_text()
    'k = 3'
    >>> pyplot.close(ax.figure)
    """
    if not isinstance(choice, Choice):
        raise TypeError(f"choice needs the result of choose_k, not {type(choice).__name__}")
    k, method, curve = choice
    ax = axes_or_new(ax, 6.4, 4.2)
    despine(ax)
    marker = "o" if len(curve) <= MAX_MARKERS else ""
    ax.plot(np.arange(1, len(curve) + 1), curve, color=PALETTE[0], marker=marker, markersize=4)
    ax.axvline(k, color=PALETTE[1], linestyle="--", label=f"k = {k:,}", zorder=1)
    ax.set(xlabel=AXIS_LABELS[method][0], ylabel=AXIS_LABELS[method][1])
    last = max(k, len(curve), 1)
    ax.set_xlim(0.5 - last / 50, 0.5 + 1.02 * last)
    integer_ticks(ax.xaxis)

    positive = curve[curve > 0]
    if method == "bethe_hessian":
        ax.axhline(0, color=GRAY, linewidth=0.8, zorder=1)
    elif len(positive) and (method == "radius" or positive.max() > 30 * positive.min()):
        ax.set_yscale("log")
        log_ticks(ax.yaxis)
    else:
        ax.set_ylim(0, 1.08 * curve.max(initial=1))
        integer_ticks(ax.yaxis)
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False, borderaxespad=0)
    return ax
