"""``cdcore compare``."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from cdcore.cli.display import print_columns, print_facts, print_json, print_notes, wrapped
from cdcore.cli.methods import load_methods, methods_option, running_methods
from cdcore.cli.options import Json, K, Plot, Seed, Threads, Truth, check_plot
from cdcore.cli.output import Output
from cdcore.cli.report import describe, graph_record
from cdcore.cli.source import Source, with_source


@with_source
def compare(
    source: Source,
    methods: Annotated[
        list[str] | None, methods_option("all but those that could take minutes")
    ] = None,
    k: K = None,
    truth: Truth = None,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", help="Write each method's labels to a .csv or .tsv file, or to -."
        ),
    ] = None,
    plot: Plot = None,
    as_json: Json = False,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Run the methods side by side on the graph in a file."""
    from cdcore import comparison
    from cdcore._utils.options import check_integer
    from cdcore.io.writing import format_table

    chosen = load_methods(methods)
    table, inputs = Output(output, as_json), (Path(source.file), Path(truth or source.file))
    table.check_table(*inputs)
    check_plot(plot, output, *inputs)
    graph, progress = source.read(threads), sys.stderr.isatty()
    known = source.read_truth(truth, graph)
    facts = describe(graph)
    if k is not None:
        facts["k"] = f"{check_integer('-k', k, 1, graph.n_nodes):,}, for the methods that take one"
    if not as_json:
        with table.reporting():
            print_facts(facts)

    with running_methods():
        result = comparison.compare(
            graph, chosen, truth=known, k=k, seed=seed, threads=threads, progress=progress
        )
    if table.is_wanted and result.partitions:
        table.write(format_table(result.partitions, table.separator))
    if plot is not None and result.partitions:
        from cdcore.cli.figures import save_compared

        save_compared(plot, graph, result.partitions)

    notes = comparison.describe_failures(result)
    if result.left_out:
        notes.append(f"{comparison.describe_left_out(result)}; ask with --methods")
    if as_json:
        records = comparison.score_records(result)
        record = {"graph": graph_record(graph), "results": records, "notes": notes}
        print_json(record if known is None else {**record, "unlabeled": result.n_unlabeled})
    elif result.scores:
        with table.reporting():
            print_columns("", comparison.score_columns(result))
            for condition in comparison.describe_conditions(result):
                print(wrapped(condition))
    print_notes(notes)
    if not result.scores:
        sys.exit(1)
