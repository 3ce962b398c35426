"""``cdcore benchmark``."""

import sys
from collections.abc import Callable
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Annotated

from typer import Option

import cdcore
from cdcore._wording import count
from cdcore.algorithms import CLASSIC, METHODS, check_method
from cdcore.cli.display import print_json, print_table, printable
from cdcore.cli.lfr import (
    AS_OPTIONS,
    AverageDegree,
    CommunityExponent,
    DegreeExponent,
    MaxCommunity,
    MaxDegree,
    MinCommunity,
)
from cdcore.cli.options import (
    Json,
    Plot,
    Seed,
    Threads,
    check_output,
    check_plot,
    listed,
    methods_option,
    naming_options,
)
from cdcore.io.formats import suffix_of

if TYPE_CHECKING:
    from cdcore.experiments import Benchmark, Spread


def benchmark(
    nodes: Annotated[
        list[str] | None,
        Option("--nodes", "-n", metavar="N,...", help="Graph sizes.  [default: 10000]"),
    ] = None,
    mu: Annotated[
        list[str] | None,
        Option(metavar="MU,...", help="Mixing values.  [default: 0.1 to 0.8 in steps of 0.05]"),
    ] = None,
    methods: Annotated[list[str] | None, methods_option("all but the classic five")] = None,
    runs: Annotated[int, Option(min=1, help="Graphs for each size and mu.")] = 10,
    average_degree: AverageDegree = 20,
    max_degree: MaxDegree = 50,
    min_community: MinCommunity = 20,
    max_community: MaxCommunity = 100,
    degree_exponent: DegreeExponent = 2,
    community_exponent: CommunityExponent = 1,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write each run to this CSV file.")
    ] = None,
    plot: Plot = None,
    as_json: Json = False,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Compare the methods on LFR graphs with planted communities."""
    from cdcore.experiments import MIXING, NODES
    from cdcore.io.writing import SEPARATORS

    check_output(output)
    if output is not None and SEPARATORS.get(suffix_of(output)) != ",":
        raise ValueError(f"cannot write the runs to {output}: name a .csv file")
    check_plot(plot, output)
    with naming_options(AS_OPTIONS):
        result = cdcore.benchmark(
            listed("--nodes", nodes, _size) or NODES,
            listed("--mu", mu, float) or MIXING,
            methods=listed("--methods", methods, check_method) or None,
            runs=runs,
            seed=seed,
            threads=threads,
            progress=sys.stderr.isatty(),
            average_degree=average_degree,
            max_degree=max_degree,
            min_community=min_community,
            max_community=max_community,
            degree_exponent=degree_exponent,
            community_exponent=community_exponent,
        )
    if output is not None:
        result.to_csv(output)
    if plot is not None:
        from cdcore.cli.figures import save_benchmark

        save_benchmark(plot, result)
    if as_json:
        print_json({"runs": [run._asdict() for run in result.runs]})
        return
    for size in dict.fromkeys(run.nodes for run in result.runs):
        print(f"\nLFR graphs of {size:,} nodes and mean degree {average_degree:g}")
        print(f"Mean ± standard deviation over {count(runs, 'graph')} for each mu")
        ran = {run.method for run in result.runs if run.nodes == size}
        if not methods and (left_out := [name for name in METHODS if name not in ran]):
            print(fill(f"Left out to save time: {', '.join(left_out)}; ask with --methods"))
        if ran & {*CLASSIC}:
            print("The classic methods were given the true number of communities")
        _print_score(result, size, "NMI", "nmi", _as_score, max)
        _print_score(result, size, "ARI", "ari", _as_score, max)
        _print_score(result, size, "Time in ms", "seconds", _as_milliseconds, min)
    for path in filter(None, (output, plot)):
        print(f"\nWritten to {printable(str(path))}")


def _size(text: str) -> int:
    if text.startswith("0") or not text.isdecimal():
        raise ValueError("write sizes in digits without thousands separators, as in 1000,10000")
    return int(text)


def _print_score(
    result: "Benchmark",
    size: int,
    title: str,
    score: str,
    show: Callable[["Spread"], tuple[str, str]],
    best: Callable[[list[float]], float],
) -> None:
    """Print a row for each mu and a column for each method, with each row's best in bold."""
    rows: dict[float, dict[str, Spread]] = {}
    for (nodes, mu, method), spread in result.summary(score).items():
        if nodes == size:
            rows.setdefault(mu, {})[method] = spread
    columns = {"mu": [f"{mu:.2f}" if round(mu, 2) == mu else f"{mu:g}" for mu in rows]}
    for row in rows.values():
        texts = {method: show(spread) for method, spread in row.items()}
        winner = best([float(mean) for mean, _ in texts.values()])
        for method, (mean, deviation) in texts.items():
            style = "bold" if float(mean) == winner else "none"
            heading = method.replace("_", "_\n") if len(method) > 10 else method
            columns.setdefault(heading, []).append(f"[{style}]{mean}[/][dim]±{deviation}[/]")
    print_table(title, columns)


def _as_score(spread: "Spread") -> tuple[str, str]:
    mean, deviation = (f"{value:z.3f}".replace("0.", ".") for value in spread)
    return mean, deviation


def _as_milliseconds(spread: "Spread") -> tuple[str, str]:
    digits = 2 if spread.mean < 0.001 else 1 if spread.mean < 0.1 else 0
    return f"{spread.mean * 1000:.{digits}f}", f"{spread.deviation * 1000:.{digits}f}"
