"""The pictures that ``--plot`` writes. None needs a display."""

import warnings
from io import BytesIO
from math import ceil, sqrt
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cdcore
from cdcore._utils.extras import import_extra
from cdcore._utils.saving import save
from cdcore._utils.text_tables import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from cdcore import Choice, Graph, Partition, Scan
    from cdcore.experiments import Benchmark

DOTS_PER_INCH = 150
UNDATED: dict[str, dict[str, Any]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


def check_figure(path: Path) -> None:
    """Refuse, before any work is done, a picture that could not be written."""
    import_extra("matplotlib", "--plot", "plot")
    from matplotlib.backend_bases import FigureCanvasBase

    # PGF would need LaTeX.
    formats = sorted(FigureCanvasBase.get_supported_filetypes().keys() - {"pgf"})
    if _format_of(path) not in formats:
        endings = ", ".join(f".{name}" for name in formats)
        raise ValueError(f"cannot write a picture to {path}: its name must end in one of {endings}")


def save_detected(path: Path, graph: Graph, found: Partition) -> None:
    """Write the network beside its matrix, above the dendrogram if there is one."""
    has_tree = found.dendrogram is not None
    figure = _new_figure(13, 10.5 if has_tree else 6.5)
    heights = [6.5, 4] if has_tree else [6.5]
    grid = figure.add_gridspec(len(heights), 2, height_ratios=heights)
    cdcore.plot.network(graph, found, ax=figure.add_subplot(grid[0, 0]))
    cdcore.plot.adjacency(graph, found, ax=figure.add_subplot(grid[0, 1]))
    if has_tree:
        cdcore.plot.dendrogram(found, ax=figure.add_subplot(grid[1, :]))
    _write(path, figure)


def save_compared(path: Path, graph: Graph, results: dict[str, Partition]) -> None:
    """Write the network as each method divides it, in the layout of the highest modularity."""
    from cdcore.plot._style import PLAIN

    n_columns = max(ceil(sqrt(len(results))), min(len(results), 3))
    n_rows = ceil(len(results) / n_columns)
    n_columns = ceil(len(results) / n_rows)  # four panels make a square
    figure = _new_figure(4.8 * n_columns, 5.8 * n_rows + 0.4)
    best = max(results, key=lambda method: results[method].modularity)
    if len(results) > 1:
        figure.suptitle(
            f"In every panel, the discs are the communities of {printable(best)}", **PLAIN
        )
    for index, (method, found) in enumerate(results.items(), 1):
        ax = figure.add_subplot(n_rows, n_columns, index)
        cdcore.plot.network(graph, found, layout=results[best], ax=ax)
        ax.set_title(f"{printable(method)}, modularity {found.modularity:.4f}", **PLAIN)
    _write(path, figure)


def save_choice(path: Path, choice: Choice) -> None:
    """Write the curve of `choose_k`."""
    figure = _new_figure(6.4, 4.2)
    cdcore.plot.choice(choice, ax=figure.add_subplot())
    _write(path, figure)


def save_scan(path: Path, result: Scan) -> None:
    """Write the number of communities and their stability, against the resolution."""
    figure = _new_figure(7.5, 4.5)
    cdcore.plot.scan(result, ax=figure.add_subplot())
    _write(path, figure)


def save_benchmark(path: Path, result: Benchmark) -> None:
    """Write NMI and time against mu, in a row for each size of graph."""
    sizes = sorted({run.nodes for run in result.runs})
    figure = _new_figure(12, 4.4 * len(sizes))
    for nodes, (left, right) in zip(
        sizes, figure.subplots(len(sizes), 2, squeeze=False), strict=True
    ):
        cdcore.plot.benchmark(result, "nmi", nodes=nodes, ax=left)
        cdcore.plot.benchmark(result, "seconds", nodes=nodes, ax=right)
        left.get_legend().remove()
    _write(path, figure)


def _format_of(path: Path) -> str:
    return path.suffix[1:].lower()


def _new_figure(width: float, height: float) -> Figure:
    from matplotlib.figure import Figure

    return Figure((width, height), layout="constrained")


def _write(path: Path, figure: Figure) -> None:
    buffer, kind = BytesIO(), _format_of(path)
    with warnings.catch_warnings():
        # A letter that the font lacks shows as a box, which says as much as a warning for each.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(
            buffer,
            format=kind,
            dpi=DOTS_PER_INCH,
            bbox_inches="tight",
            pad_inches=0.2,
            metadata=UNDATED.get(kind),
        )
    save(path, buffer.getvalue())
