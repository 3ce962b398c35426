"""``cdcore detect``."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from cdcore.algorithms import METHODS, TAKE_K, check_method, run_method
from cdcore.cli.display import print_facts, print_json
from cdcore.cli.options import Json, K, Plot, Seed, Threads, Truth, check_output, check_plot
from cdcore.cli.source import Source, describe, graph_record, score_against, with_source

SIZES_SHOWN = 12


@with_source
def detect(
    source: Source,
    method: Annotated[str, Option("--method", "-m", help=f"{', '.join(METHODS)}.")] = "detect",
    k: K = None,
    truth: Truth = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Write a .csv, .tsv, .json, .graphml or .gexf file."),
    ] = None,
    plot: Plot = None,
    as_json: Json = False,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Find the communities of the graph in a file."""
    from cdcore.io.writing import check_suffix, list_communities, write

    if check_method(method) not in TAKE_K and k is not None:
        raise ValueError(
            f"{method} chooses its own number of communities; "
            f"with -k, give --method one of {', '.join(TAKE_K)}"
        )
    inputs = source.file, Path(truth or source.file)
    check_output(output, *inputs)
    if output is not None:
        check_suffix(output)
    check_plot(plot, output, *inputs)
    graph = source.read(threads)
    known = source.read_truth(truth, graph)
    found, seconds = run_method(
        method, graph, k=k, seed=seed, threads=threads, progress=sys.stderr.isatty()
    )

    scores = score_against(known, found)
    if output is not None:
        write(output, graph, found)
    if plot is not None:
        from cdcore.cli.figures import save_detected

        save_detected(plot, graph, found)

    if as_json:
        run = {"method": method, "seconds": seconds, "resolution": found.resolution}
        run |= {name.lower(): score for name, score in scores.items()}
        print_json({"graph": graph_record(graph), **run, "communities": list_communities(found)})
        return
    facts = describe(graph) | {
        "Method": f"{method}, {seconds * 1000:,.1f} ms",
        "Communities": f"{found.n_communities:,}",
        "Sizes": _list_sizes(found.sizes.tolist()),
    }
    if method == "detect":
        facts["Resolution"] = f"{found.resolution:.3g}"
    facts |= {name: f"{score:z.4f}" for name, score in scores.items()}
    if written := [str(path) for path in (output, plot) if path]:
        facts["Written to"] = " and ".join(written)
    print_facts(facts)


def _list_sizes(sizes: list[int]) -> str:
    return " ".join(map(str, sizes[:SIZES_SHOWN])) + (" ..." if len(sizes) > SIZES_SHOWN else "")
