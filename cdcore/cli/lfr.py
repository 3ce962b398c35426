"""``cdcore lfr``, and the generator's options."""

from pathlib import Path
from typing import Annotated

from typer import Option

import cdcore
from cdcore.cli.display import print_facts, print_json
from cdcore.cli.options import Json, Seed, check_output, naming_options
from cdcore.io.formats import suffix_of

AS_OPTIONS = {
    r"\b(average|max|min|degree|community)_(degree|community|exponent)\b": r"--\1-\2",
    r"(^|\braise |\bchange )n\b": r"\1--nodes",
}

AverageDegree = Annotated[float, Option("--average-degree", "--degree", help="Mean degree.")]
MaxDegree = Annotated[int, Option(help="Largest degree.")]
MinCommunity = Annotated[int, Option(help="Smallest community.")]
MaxCommunity = Annotated[int, Option(help="Largest community.")]
DegreeExponent = Annotated[float, Option(help="Of the degrees' power law.")]
CommunityExponent = Annotated[float, Option(help="Of the sizes' power law.")]


def lfr(
    output: Annotated[
        Path, Option("--output", "-o", help="The graph: a .csv, .tsv, .graphml or .gexf file.")
    ],
    labels: Annotated[
        Path | None,
        Option(help="The planted communities.  [default: NAME-labels.csv, beside a list of edges]"),
    ] = None,
    nodes: Annotated[int, Option("--nodes", "-n", help="The number of nodes.")] = 10_000,
    mu: Annotated[float, Option(help="The share of edges that leave a community.")] = 0.3,
    average_degree: AverageDegree = 20,
    max_degree: MaxDegree = 50,
    min_community: MinCommunity = 20,
    max_community: MaxCommunity = 100,
    degree_exponent: DegreeExponent = 2,
    community_exponent: CommunityExponent = 1,
    as_json: Json = False,
    seed: Seed = 0,
) -> None:
    """Write an LFR graph with planted communities."""
    from cdcore._utils.saving import save
    from cdcore.io._text.csv_writing import format_integers
    from cdcore.io.writing import DOCUMENTS, SEPARATORS, check_suffix, write

    check_output(output)
    suffix = suffix_of(output)
    if suffix not in (*SEPARATORS, *DOCUMENTS):
        raise ValueError(
            f"cannot write a graph to {output}: name a .csv, .tsv, .graphml or .gexf file"
        )
    if labels is None and suffix in SEPARATORS:
        unzipped = output.with_suffix("") if output.suffix.lower() == ".gz" else output
        labels = output.with_name(f"{unzipped.stem}-labels.csv")
    if labels is not None:
        check_output(labels, output)
        check_suffix(labels)
    with naming_options(AS_OPTIONS):
        graph, truth = cdcore.lfr(
            nodes,
            mu,
            average_degree=average_degree,
            max_degree=max_degree,
            min_community=min_community,
            max_community=max_community,
            degree_exponent=degree_exponent,
            community_exponent=community_exponent,
            seed=seed,
        )
    if suffix in SEPARATORS:
        source, target = graph.edges().T
        text = format_integers(("source", "target"), source, target, SEPARATORS[suffix])
        save(output, text.encode())
        graph = cdcore.Graph.from_edges(source, target)  # as in the file, without isolated nodes
    planted = cdcore.Partition(graph, truth[graph.nodes])
    if suffix in DOCUMENTS:
        write(output, graph, planted)
    if labels is not None:
        write(labels, graph, planted)

    files = [str(path) for path in (output, labels) if path]
    counts = {"nodes": graph.n_nodes, "edges": graph.n_edges, "communities": planted.n_communities}
    if as_json:
        print_json({**counts, "files": files})
    else:
        facts = {name.title(): f"{count:,}" for name, count in counts.items()}
        print_facts(facts | {"Written to": " and ".join(files)})
