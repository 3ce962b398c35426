"""``cdcore scan``."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

import cdcore
from cdcore.cli.display import print_facts, print_json, print_table
from cdcore.cli.options import Json, Plot, Seed, TableOutput, Threads, check_plot, listed
from cdcore.cli.output import Output
from cdcore.cli.report import describe, graph_record
from cdcore.cli.source import Source, with_source

HEADER = "resolution", "communities", "modularity", "stability"


@with_source
def scan(
    source: Source,
    resolutions: Annotated[
        list[str] | None,
        Option(metavar="A,B,...", help="The resolutions to try.  [default: 20, from 0.125 to 90]"),
    ] = None,
    output: TableOutput = None,
    plot: Plot = None,
    as_json: Json = False,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Run Leiden at many resolutions on the graph in a file, and mark the most stable."""
    chosen = listed("--resolutions", resolutions, float) or None
    table = Output(output, as_json)
    table.check_table(Path(source.file))
    check_plot(plot, output, Path(source.file))
    graph = source.read(threads)
    result = cdcore.scan(graph, chosen, seed=seed, threads=threads, progress=sys.stderr.isatty())
    best = result.best
    rows = [
        (found.resolution, found.n_communities, found.modularity, stability)
        for found, stability in zip(result.partitions, result.stability.tolist(), strict=True)
    ]
    table.write_rows(HEADER, rows)
    if plot is not None:
        from cdcore.cli.figures import save_scan

        save_scan(plot, result)
    if as_json:
        records = [dict(zip(HEADER, row, strict=True)) for row in rows]
        print_json({"graph": graph_record(graph), "best": best.resolution, "scan": records})
        return
    with table.reporting():
        print_facts(describe(graph) | {"Best": f"resolution {best.resolution:.3g}"})
        styles = ".3g", ",", "z.4f", "z.3f"
        columns = {
            heading.capitalize(): [format(value, style) for value in values]
            for heading, style, values in zip(HEADER, styles, zip(*rows, strict=True), strict=True)
        }
        marks = ["[bold]best" if found is best else "" for found in result.partitions]
        print_table("", columns | {" ": marks})
