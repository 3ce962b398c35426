"""``cdcore detect``."""

import sys
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import cdcore
from cdcore._utils.wording import count
from cdcore.algorithms import DISTRIBUTED, METHODS, TAKE_K, check_method, run_method
from cdcore.cli.display import print_facts, print_json
from cdcore.cli.options import Json, K, Plot, Seed, Threads, Truth, check_output, check_plot
from cdcore.cli.output import Output
from cdcore.cli.report import describe, graph_record
from cdcore.cli.source import Source, with_source

SIZES_SHOWN = 12


@with_source
def detect(
    source: Source,
    others: Annotated[
        list[str] | None,
        Argument(metavar="[FILE]...", help="More files of the same graph, with --scheduler."),
    ] = None,
    method: Annotated[
        str | None, Option("--method", "-m", help=f"{', '.join(METHODS)}.  [default: detect]")
    ] = None,
    k: K = None,
    resolution: Annotated[
        float | None,
        Option(min=0, help="Higher gives smaller communities; for leiden and louvain."),
    ] = None,
    min_size: Annotated[
        int | None, Option(min=1, help="The fewest nodes in a community; for detect and leiden.")
    ] = None,
    initial: Annotated[
        Path | None,
        Option(help="Start from the communities in this file, and keep their ids."),
    ] = None,
    truth: Truth = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="Write a .csv, .tsv, .parquet, .json, .graphml or .gexf file, or CSV to -.",
        ),
    ] = None,
    plot: Plot = None,
    as_json: Json = False,
    seed: Seed = 0,
    threads: Threads = None,
    scheduler: Annotated[
        str | None,
        Option(
            metavar="ADDRESS", help="Run on this Dask cluster; the default method is then leiden."
        ),
    ] = None,
) -> None:
    """Find the communities of the graph in a file."""
    from cdcore.io.writing import check_suffix, format_table, json_record, write
    from cdcore.metrics import score_against

    method = check_method(
        method or ("detect" if scheduler is None and resolution is None else "leiden")
    )
    given = {"resolution": resolution, "min_size": min_size, "initial": initial}
    options: dict[str, object] = {key: value for key, value in given.items() if value is not None}
    _check_method_takes(method, options)
    if method not in TAKE_K and k is not None:
        raise ValueError(
            f"{method} chooses its own number of communities; "
            f"with -k, give --method one of {', '.join(TAKE_K)}"
        )
    files = [source.file, *(others or ())]
    if scheduler is not None:
        unusable = {
            "--plot": plot,
            "--threads": threads,
            "--format": source.format,
            "--variable": source.variable,
            "--signed": source.signed or None,
            "--bipartite": source.bipartite or None,
        }
        files = _check_for_cluster(files, method, output, unusable)
    elif others:
        raise ValueError("give one file, or --scheduler to read several as one graph")
    inputs = [Path(each) for each in (*files, truth) if each]
    table = Output(output, as_json)
    if table.file is not None:
        check_output(table.file, *inputs)  # the initial file may be replaced, as a daily job would
        check_suffix(table.file)
    check_plot(plot, output, initial, *inputs)

    reading = (
        nullcontext(source.read(threads))
        if scheduler is None
        else source.read_on(scheduler, others or [])
    )
    with reading as graph:
        known = source.read_truth(truth, graph)
        if initial is not None:
            options["initial"] = earlier = source.read_earlier(initial, graph)
        found, seconds = run_method(
            method,
            graph,
            k=k,
            seed=seed,
            threads=threads,
            progress=sys.stderr.isatty(),
            library=cdcore if scheduler is None else cdcore.distributed,
            **options,
        )
        if initial is not None:
            found = found.match(earlier)
        scores, n_unlabeled = {"Modularity": found.modularity}, 0
    if known is not None:
        nmi, ari, ami, accuracy, n_unlabeled = score_against(known, found)
        scores |= {"NMI": nmi, "AMI": ami, "ARI": ari, "Accuracy": accuracy}
    if table.is_piped:
        table.write(format_table({"community": found}))
    elif table.file is not None:
        write(table.file, graph, found)
    if plot is not None:
        from cdcore.cli.figures import save_detected
        from cdcore.graph import as_graph

        save_detected(plot, as_graph(graph, signed=True), found)

    has_no_communities = method == "detect" and found.quality == 0
    if as_json:
        run = {"method": method, "seconds": seconds, "resolution": found.resolution}
        run |= {"quality": found.quality, "no_communities": has_no_communities}
        run |= {name.lower(): score for name, score in scores.items()}
        if known is not None:
            run["unlabeled"] = n_unlabeled
        print_json({"graph": graph_record(graph), **run, **json_record(found)})
        return
    facts = describe(graph) | {
        "Method": f"{method}, {seconds * 1000:,.1f} ms",
        "Communities": f"{found.n_communities:,}",
        "Sizes": _list_sizes(found.sizes.tolist()),
    }
    if found.resolution is not None and (method == "detect" or k is not None):
        facts["Resolution"] = f"{found.resolution:.3g}"
    if has_no_communities:
        facts["Finding"] = "no communities: each connected component is listed as one"
    facts |= {name: f"{score:z.4f}" for name, score in scores.items()}
    if n_unlabeled:
        n_scored = count(graph.n_nodes - n_unlabeled, "node")
        facts["Scored on"] = f"{n_scored}, leaving out {n_unlabeled:,} without a true label"
    if written := [str(path) for path in (table.file, plot) if path]:
        facts["Written to"] = " and ".join(written)
    with table.reporting():
        print_facts(facts)


def _check_method_takes(method: str, options: Iterable[str]) -> None:
    def takes(name: str, option: str) -> bool:
        return option in getattr(cdcore, name).__kwdefaults__

    for option in options:
        if not takes(method, option):
            others = ", ".join(name for name in METHODS if takes(name, option))
            flag = f"--{option.replace('_', '-')}"
            raise ValueError(f"{method} does not take {flag}; give --method one of {others}")


def _check_for_cluster(
    patterns: list[str], method: str, output: Path | None, unusable: Mapping[str, object]
) -> list[str]:
    """Refuse what needs the edges on one machine, and return the files that the patterns name."""
    from cdcore.distributed._listing import list_files
    from cdcore.io.writing import DOCUMENTS, check_suffix

    if method not in DISTRIBUTED:
        raise ValueError(f"with --scheduler, give --method one of {', '.join(DISTRIBUTED)}")
    for option, value in unusable.items():
        if value is not None:
            raise ValueError(f"{option} does not go with --scheduler")
    if output is not None and check_suffix(output) in DOCUMENTS:
        raise ValueError(f"{output} would hold all the edges; name a .csv or .parquet file")
    return [file.path for file in list_files(patterns)]


def _list_sizes(sizes: list[int]) -> str:
    return " ".join(map(str, sizes[:SIZES_SHOWN])) + (" ..." if len(sizes) > SIZES_SHOWN else "")
