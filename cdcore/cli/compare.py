"""``cdcore compare``."""

import sys
from pathlib import Path
from textwrap import fill
from typing import Annotated

import cdcore
from cdcore.algorithms import METHODS, SPECTRAL, TAKE_K, check_method, run_method
from cdcore.cli.display import print_facts, print_json, print_table, printable
from cdcore.cli.options import (
    Json,
    K,
    Plot,
    Seed,
    Threads,
    Truth,
    check_plot,
    listed,
    methods_option,
)
from cdcore.cli.report import describe, graph_record, score_against
from cdcore.cli.source import Source, with_source

PATIENCE = 120  # seconds


@with_source
def compare(
    source: Source,
    methods: Annotated[
        list[str] | None, methods_option("all but those that could take minutes")
    ] = None,
    k: K = None,
    truth: Truth = None,
    plot: Plot = None,
    as_json: Json = False,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Run the methods side by side on the graph in a file."""
    from cdcore._options import check_integer
    from cdcore.algorithms._costs import estimate_seconds

    asked = list(dict.fromkeys(listed("--methods", methods, check_method)))
    check_plot(plot, Path(source.file), Path(truth or source.file))
    graph, progress = source.read(threads), sys.stderr.isatty()
    known = source.read_truth(truth, graph)
    facts = describe(graph)
    counts = dict.fromkeys(TAKE_K, k)
    if k is not None:
        facts["k"] = f"{check_integer('-k', k, 1, graph.n_nodes):,}, for the methods that take one"
    elif graph.n_nodes and {*SPECTRAL} & {*(asked or METHODS)}:
        chosen = cdcore.choose_k(graph, seed=seed, threads=threads, progress=progress).k
        counts |= dict.fromkeys(SPECTRAL, chosen)
        facts["k"] = f"{chosen:,} for the spectral methods, from choose-k"
    if not as_json:
        print_facts(facts)

    slow = [each for each in METHODS if estimate_seconds(each, graph, counts.get(each)) > PATIENCE]
    rows, results, notes = {}, {}, []
    for name in asked or [each for each in METHODS if each not in slow]:
        try:
            found, seconds = run_method(
                name, graph, k=counts.get(name), seed=seed, threads=threads, progress=progress
            )
        except (MemoryError, RuntimeError) as error:  # the other methods' results still count
            notes.append(f"{name} failed: {str(error) or 'there is not enough memory'}")
        else:
            results[name] = found
            scores = score_against(known, found)
            rows[name] = {
                "Communities": found.n_communities,
                **scores,
                "Time in ms": seconds * 1000,
            }
    if plot is not None and results:
        from cdcore.cli.figures import save_compared

        save_compared(plot, graph, results)
    if slow and not asked:
        notes.append(f"Left out, as they could take minutes: {', '.join(slow)}; ask with --methods")
    if as_json:
        records = [_as_record(name, row) for name, row in rows.items()]
        print_json({"graph": graph_record(graph), "results": records, "notes": notes})
    elif rows:
        print_table("", _as_columns(rows), first_justify="left")
    for note in notes:
        print(f"\n{fill(printable(note), 80)}", file=sys.stderr)
    if not rows:
        sys.exit(1)


def _as_record(method: str, row: dict[str, float]) -> dict[str, object]:
    figures = {name.lower(): value for name, value in row.items() if name != "Time in ms"}
    return {"method": method, **figures, "seconds": row["Time in ms"] / 1000}


def _as_columns(rows: dict[str, dict[str, float]]) -> dict[str, list[str]]:
    """Format the figures, with the best of each score in bold."""
    columns = {"Method": list(rows)}
    for heading in next(iter(rows.values())):
        values = [row[heading] for row in rows.values()]
        if form := {"Communities": ",", "Time in ms": ",.1f"}.get(heading):
            columns[heading] = [format(value, form) for value in values]
        else:
            texts, best = [f"{value:z.4f}" for value in values], f"{max(values):z.4f}"
            columns[heading] = [f"[bold]{text}[/]" if text == best else text for text in texts]
    return columns
