"""``cdcore benchmark``."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import cdcore
from cdcore._utils.wording import count
from cdcore.algorithms import CLASSIC, METHODS
from cdcore.algorithms.selection import MethodLike
from cdcore.cli.display import print_json, print_notes, printable, wrapped
from cdcore.cli.lfr import (
    AS_OPTIONS,
    AverageDegree,
    CommunityExponent,
    DegreeExponent,
    MaxCommunity,
    MaxDegree,
    MinCommunity,
)
from cdcore.cli.methods import load_methods, methods_option, running_methods
from cdcore.cli.options import (
    Json,
    Plot,
    Seed,
    Threads,
    check_output,
    check_plot,
    listed,
    naming_options,
)
from cdcore.io.formats import suffix_of

if TYPE_CHECKING:
    from cdcore.experiments import Benchmark


def benchmark(
    nodes: Annotated[
        list[str] | None,
        Option("--nodes", "-n", metavar="N,...", help="Graph sizes.  [default: 10000]"),
    ] = None,
    mu: Annotated[
        list[str] | None,
        Option(metavar="MU,...", help="Mixing values.  [default: 0.1 to 0.8 in steps of 0.05]"),
    ] = None,
    methods: Annotated[list[str] | None, methods_option("all but the slow ones")] = None,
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
    from cdcore.experiments import MIXING, NODES, describe_failures
    from cdcore.io.writing import SEPARATORS

    check_output(output)
    if output is not None and SEPARATORS.get(suffix_of(output)) != ",":
        raise ValueError(f"cannot write the runs to {output}: name a .csv file")
    check_plot(plot, output)
    chosen = load_methods(methods)
    with naming_options(AS_OPTIONS), running_methods():
        result = cdcore.benchmark(
            listed("--nodes", nodes, _size) or NODES,
            listed("--mu", mu, float) or MIXING,
            methods=chosen,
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
    # Without a single run, an earlier file is worth more than an empty one.
    if output is not None and result.runs:
        result.to_csv(output)
    if plot is not None and result.runs:
        from cdcore.cli.figures import save_benchmark

        save_benchmark(plot, result)

    if as_json:
        print_json(
            {
                "runs": [run._asdict() for run in result.runs],
                "failures": [failure._asdict() for failure in result.failures],
            }
        )
    elif result.runs:
        for size in dict.fromkeys(run.nodes for run in result.runs):
            print(f"\nLFR graphs of {size:,} nodes and mean degree {average_degree:g}")
            print(
                f"Mean ± standard deviation over {count(runs, 'graph')} for each mu; * is the best"
            )
            _print_size(result, size, chosen)
        for path in filter(None, (output, plot)):
            print(f"\nWritten to {printable(str(path))}")
    print_notes(describe_failures(result))
    if not result.runs:
        sys.exit(1)


def _print_size(result: Benchmark, size: int, chosen: dict[str, MethodLike] | None) -> None:
    from cdcore.cli.benchmark_tables import print_tables

    part = cdcore.Benchmark(
        tuple(run for run in result.runs if run.nodes == size),
        tuple(failure for failure in result.failures if failure.nodes == size),
    )
    methods = list(chosen or dict.fromkeys(each.method for each in part.runs + part.failures))
    if not chosen:
        left_out = [name for name in METHODS if name not in methods]
        print(wrapped(f"Left out to save time: {', '.join(left_out)}; ask with --methods"))
    if given_k := [name for name in methods if name in CLASSIC]:
        print(wrapped(f"Given the true number of communities: {', '.join(given_k)}"))
    print_tables(part, methods)


def _size(text: str) -> int:
    if text.startswith("0") or not text.isdecimal():
        raise ValueError("write sizes in digits without thousands separators, as in 1000,10000")
    return int(text)
