"""``cdcore detect``."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

import cdcore
from cdcore._wording import count
from cdcore.algorithms import METHODS, check_method, run_method
from cdcore.cli.display import print_facts
from cdcore.cli.options import Seed, Threads, check_output, naming_options

if TYPE_CHECKING:
    from cdcore._types import Names

SIZES_SHOWN = 12
AS_OPTIONS = {
    r"\bheader=True\b": "--header",
    r"\bheader=False\b": "--no-header",
    r"\b(encoding|format|separator|decimal|comments)=": r"--\1 ",
}


def detect(
    file: Annotated[Path, Argument(help="An edge list, GML or METIS file, gzipped or not.")],
    method: Annotated[str, Option("--method", "-m", help=f"{', '.join(METHODS)}.")] = "dlpa",
    truth: Annotated[
        str | None,
        Option(metavar="FILE_OR_ATTRIBUTE", help="Known communities to score the result against."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write node,community rows to this CSV file.")
    ] = None,
    seed: Seed = 0,
    threads: Threads = None,
    format: Annotated[str | None, Option(help="edgelist, gml or metis.")] = None,
    weight: Annotated[str, Option(help="The column or attribute with the weights.")] = "weight",
    unweighted: Annotated[bool, Option("--unweighted", help="Ignore weights.")] = False,
    repeats: Annotated[Literal["auto", "sum"], Option(help="sum counts repeated edges.")] = "auto",
    encoding: Annotated[str, Option(help="The text's encoding.")] = "utf-8",
    header: Annotated[bool | None, Option(help="Whether the first row names columns.")] = None,
    separator: Annotated[str | None, Option(help="The character between fields.")] = None,
    decimal: Annotated[str | None, Option(help="The decimal mark of the weights.")] = None,
    comments: Annotated[str | None, Option(help="The characters that start a comment.")] = None,
) -> None:
    """Find the communities of the graph in a file."""
    from cdcore.io.labels import write_labels

    check_method(method)
    check_output(output, file, Path(truth or file))
    with naming_options(AS_OPTIONS):
        graph = cdcore.read(
            file,
            format=format,
            weight=None if unweighted else weight,
            repeats=repeats,
            encoding=encoding,
            header=header,
            separator="\t" if separator == r"\t" else separator,
            decimal=decimal,
            comments=comments,
        )
        known = None if truth is None else _load_truth(truth, graph, encoding, comments)
    found, seconds = run_method(method, graph, seed, threads, progress=sys.stderr.isatty())

    facts = {
        "Graph": _describe(graph),
        "Method": f"{method}, {seconds * 1000:,.1f} ms",
        "Communities": f"{found.n_communities:,}",
        "Sizes": _list_sizes(found.sizes.tolist()),
        "Modularity": f"{found.modularity:z.4f}",
    }
    if known is not None:
        scores = {"NMI": cdcore.nmi, "ARI": cdcore.ari, "Accuracy": cdcore.accuracy}
        facts |= {name: f"{score(known, found):z.4f}" for name, score in scores.items()}
    if output is not None:
        write_labels(output, found)
        facts["Written to"] = str(output)
    print_facts(facts)


def _load_truth(name: str, graph: "cdcore.Graph", encoding: str, comments: str | None) -> "Names":
    if name in graph.node_attributes:
        labels = graph.node_attributes[name]
        for node, label in zip(graph.nodes.tolist(), labels.tolist(), strict=True):
            if label is None:
                raise ValueError(f"node {node!r} has no attribute {name!r}")
        return labels
    if Path(name).exists():
        return cdcore.read_labels(name, graph, encoding=encoding, comments=comments)
    attributes = ", ".join(graph.node_attributes) or "none"
    raise ValueError(f"--truth {name} is neither a file nor a node attribute (it has {attributes})")


def _describe(graph: "cdcore.Graph") -> str:
    words = [graph._summary()]
    if not graph.is_weighted:
        words.append("unweighted")
    if graph._parts.n_repeats:
        words.append(f"{count(graph._parts.n_repeats, 'repeated edge')} merged")
    if graph._parts.ignored:
        words.append(f"ignoring {' and '.join(map(repr, graph._parts.ignored))}")
    return ", ".join(words)


def _list_sizes(sizes: list[int]) -> str:
    return " ".join(map(str, sizes[:SIZES_SHOWN])) + (" ..." if len(sizes) > SIZES_SHOWN else "")
