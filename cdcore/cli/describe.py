"""``cdcore describe``."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import cdcore
from cdcore._utils.text_tables import Column, printable
from cdcore._utils.wording import count
from cdcore.cli import report
from cdcore.cli.display import print_columns, print_facts, print_json, print_notes
from cdcore.cli.options import Json, Seed, TableOutput, Threads
from cdcore.cli.output import Output
from cdcore.cli.source import Source, with_source

ROWS_SHOWN = 40
COLUMNS = (
    ("size", "Size", ","),
    ("density", "Density", ".3g"),
    ("conductance", "Conductance", ".3f"),
    ("modularity", "Modularity", "z.4f"),
)


@with_source
def describe(
    source: Source,
    labels: Annotated[
        str | None,
        Option(metavar="FILE_OR_ATTRIBUTE", help="The communities.  [default: those of detect]"),
    ] = None,
    top: Annotated[int, Option(min=0, help="The most nodes to name for each community.")] = 3,
    output: TableOutput = None,
    as_json: Json = False,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """List each community of the graph in a file, with its size, scores and central nodes."""
    from cdcore.analysis.communities import describe_columns
    from cdcore.io.writing import json_names

    table = Output(output, as_json)
    table.check_table(Path(source.file), Path(labels or source.file))
    graph = source.read(threads)
    known = source.read_truth(labels, graph, "--labels")
    progress = sys.stderr.isatty()
    found = (
        cdcore.detect(graph, seed=seed, threads=threads, progress=progress)
        if known is None
        else known
    )
    names, columns = describe_columns(graph, found, top, threads)
    members = [json_names(each) for each in columns.pop("top_members")]
    figures = {"community": names.tolist()} | {key: each.tolist() for key, each in columns.items()}
    listed = [", ".join(map(str, each)) for each in members]

    header = [*figures, "top_members"]
    table.write_rows(header, zip(*figures.values(), listed, strict=True))
    if as_json:
        records = [
            dict(zip(header, row, strict=True))
            for row in zip(*figures.values(), members, strict=True)
        ]
        print_json({"graph": report.graph_record(graph), "communities": records})
        return
    with table.reporting():
        print_facts(report.describe(graph) | {"Communities": f"{len(names):,}"})
        if not table.is_wanted:
            _print_rows(figures, listed)


def _print_rows(figures: dict[str, list[Any]], members: list[str]) -> None:
    """Print the largest communities."""
    sizes = figures["size"]
    shown = sorted(range(len(sizes)), key=lambda row: -sizes[row])[:ROWS_SHOWN]
    columns = [Column("Community", [printable(str(figures["community"][row])) for row in shown])]
    for key, heading, style in COLUMNS:
        columns.append(Column(heading, [format(figures[key][row], style) for row in shown]))
    columns.append(
        Column("Top members", [printable(members[row]) for row in shown], align_left=True)
    )
    print_columns("", columns)
    if n_more := len(sizes) - len(shown):
        print_notes([f"{count(n_more, 'more community', 'more communities')}: -o lists them all"])
