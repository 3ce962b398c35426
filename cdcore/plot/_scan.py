"""The communities over a range of resolutions."""

from matplotlib.axes import Axes

from cdcore._utils.wording import count
from cdcore.analysis.scan import Scan
from cdcore.plot._style import GRAY, PALETTE, axes_or_new, despine, log_ticks


def scan(scan: Scan, *, ax: Axes | None = None) -> Axes:
    """Draw the number of communities and their stability against the resolution, and mark the best.

    A plateau in the number, with a stability near 1, is a scale at which the graph has structure.

    Parameters
    ----------
    scan : Scan
        The result of `cdcore.scan`.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on; by default, those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes of the number of communities. The stability has a twin, on the right.

    See Also
    --------
    cdcore.scan : Computes the curves.

    Examples
    --------
    >>> from matplotlib import pyplot
    >>> import cdcore
    >>> cliques = [(u, v) for u in range(24) for v in range(u) if u // 8 == v // 8]
    >>> ax = scan(cdcore.scan([*cliques, (0, 8), (8, 16)], [0.5, 1, 2]))
    >>> ax.get_legend().get_texts()[0].get_text()
    'Best: 3 communities at 0.5'
    >>> pyplot.close(ax.figure)
    """
    if not isinstance(scan, Scan):
        raise TypeError(f"scan needs the result of cdcore.scan, not {type(scan).__name__}")
    ax, best, resolutions = axes_or_new(ax, 7.5, 4.5), scan.best, scan.resolutions
    twin = ax.twinx()
    assert isinstance(twin, Axes)
    stability = "Stability (ARI with adjacent resolutions)"
    curves = (ax, scan.n_communities, "Communities", "o"), (twin, scan.stability, stability, "s")
    for (axes, values, name, marker), color in zip(curves, PALETTE, strict=False):
        axes.plot(resolutions, values, color=color, marker=marker, markersize=4)
        axes.set_ylabel(name, color=color)
        axes.tick_params(axis="y", labelcolor=color)
        despine(axes)
    twin.grid(False)  # two grids would match neither scale
    twin.spines["right"].set_visible(True)
    twin.set_ylim(min(scan.stability.min(), 0), 1.04)

    ax.set_xlabel("Resolution")
    if resolutions[0] > 0:
        ax.set_xscale("log")
        log_ticks(ax.xaxis)
    if scan.n_communities.min() > 0:
        ax.set_yscale("log")
        log_ticks(ax.yaxis)
    label = (
        f"Best: {count(best.n_communities, 'community', 'communities')} at {best.resolution:.3g}"
    )
    ax.axvline(best.resolution or 0, color=GRAY, linestyle="--", label=label, zorder=1)
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False, borderaxespad=0)
    return ax
