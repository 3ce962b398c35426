"""``cdcore detect``."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from cdcore.algorithms import METHODS, TAKE_K, check_method, run_method
from cdcore.cli.display import print_facts
from cdcore.cli.options import K, Seed, Threads, Truth, check_output
from cdcore.cli.source import Source, describe, score_against, with_source

SIZES_SHOWN = 12


@with_source
def detect(
    source: Source,
    method: Annotated[str, Option("--method", "-m", help=f"{', '.join(METHODS)}.")] = "detect",
    k: K = None,
    truth: Truth = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write node,community rows to this CSV file.")
    ] = None,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Find the communities of the graph in a file."""
    from cdcore.io.labels import write_labels

    if check_method(method) not in TAKE_K and k is not None:
        raise ValueError(
            f"{method} chooses its own number of communities; "
            f"with -k, give --method one of {', '.join(TAKE_K)}"
        )
    check_output(output, source.file, Path(truth or source.file))
    graph = source.read(threads)
    known = source.read_truth(truth, graph)
    found, seconds = run_method(
        method, graph, k=k, seed=seed, threads=threads, progress=sys.stderr.isatty()
    )

    facts = {
        "Graph": describe(graph),
        "Method": f"{method}, {seconds * 1000:,.1f} ms",
        "Communities": f"{found.n_communities:,}",
        "Sizes": _list_sizes(found.sizes.tolist()),
    }
    if method == "detect":
        facts["Resolution"] = f"{found.resolution:.3g}"
    facts |= {name: f"{score:z.4f}" for name, score in score_against(known, found).items()}
    if output is not None:
        write_labels(output, found)
        facts["Written to"] = str(output)
    print_facts(facts)


def _list_sizes(sizes: list[int]) -> str:
    return " ".join(map(str, sizes[:SIZES_SHOWN])) + (" ..." if len(sizes) > SIZES_SHOWN else "")
