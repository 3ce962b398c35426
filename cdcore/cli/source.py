"""The graph file of a verb: the options that say how to read it, and its known communities."""

import ast
import inspect
import re
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

import cdcore
from cdcore.io.formats import FORMATS

if TYPE_CHECKING:
    from cdcore._utils.types import Names
    from cdcore.graph import BaseGraph

# A quoted name, which stays as it is, or a keyword argument with any value. Neither is in a path.
QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
KEYWORDS = (
    "encoding|format|separator|decimal|comments|source|target|weight|variable|header"
    "|directed|signed|bipartite"
)
ADVICE = re.compile(
    rf"(?<!\w)(?:{QUOTED})|(?P<comma>, (?=target=))?(?<![\w/.-])(?P<keyword>{KEYWORDS})="
    rf"(?P<value>{QUOTED}|\d+|None|True|False)?(?![\w/]|\.\w)"
)
FLAGS = {
    "weight=None": "--unweighted",
    "header=True": "--header",
    "header=False": "--no-header",
    "directed=True": "--directed",
    "signed=True": "--signed",
    "bipartite=True": "--bipartite",
    "bipartite=False": "--no-bipartite",
}


@contextmanager
def advising_options() -> Iterator[None]:
    """Rewrite the keyword arguments that a reader's error advises as options, ready to paste."""

    def as_option(match: re.Match[str]) -> str:
        if not match["keyword"]:
            return match[0]
        words = [FLAGS.get(match[0], f"--{match['keyword']}")]
        if match["value"] and match[0] not in FLAGS:
            words.append(shlex.quote(str(ast.literal_eval(match["value"]))))
        return (" " if match["comma"] else "") + " ".join(words)

    try:
        yield
    except ValueError as error:
        raise ValueError(ADVICE.sub(as_option, str(error))) from None


@dataclass(frozen=True)
class Source:
    """A file, and how to read it."""

    file: Annotated[str, Argument(help="A graph file, gzipped or not, or - for standard input.")]
    format: Annotated[str | None, Option(help=f"{', '.join(FORMATS)}.  [default: by the file]")] = (
        None
    )
    weight: Annotated[str, Option(help="The column or attribute with the weights.")] = "weight"
    source: Annotated[str | None, Option(help="The column with each edge's first node.")] = None
    target: Annotated[str | None, Option(help="The column with its second node.")] = None
    variable: Annotated[str | None, Option(help="The matrix in a MATLAB file.")] = None
    unweighted: Annotated[bool, Option("--unweighted", help="Ignore weights.")] = False
    directed: Annotated[
        bool | None,
        Option("--directed/--undirected", help="Keep or drop direction.  [default: by the file]"),
    ] = None
    signed: Annotated[bool, Option("--signed", help="Take negative weights.")] = False
    bipartite: Annotated[
        bool | None, Option(help="Keep or drop two kinds of node.  [default: by the file]")
    ] = None
    repeats: Annotated[Literal["auto", "sum"], Option(help="sum counts repeated edges.")] = "auto"
    encoding: Annotated[str, Option(help="The text's encoding.")] = "utf-8"
    header: Annotated[bool | None, Option(help="Whether the first row names columns.")] = None
    separator: Annotated[str | None, Option(help="The character between fields.")] = None
    decimal: Annotated[str | None, Option(help="The decimal mark of the weights.")] = None
    comments: Annotated[str | None, Option(help="The characters that start a comment.")] = None

    def read(self, threads: int | None) -> cdcore.Graph:
        """Read the graph."""
        with advising_options():
            names = "format", "variable", "signed", "bipartite"
            options = {name: getattr(self, name) for name in names} | self._table_options()
            return cdcore.read(self.file, threads=threads, **options)

    @contextmanager
    def read_on(
        self, scheduler: str, others: list[str]
    ) -> Iterator[cdcore.distributed.ClusterGraph]:
        """Keep the graph of this file and of others on a cluster for a while."""
        read = cdcore.distributed.read
        from distributed import Client

        with Client(scheduler, set_as_default=False) as client:
            with advising_options():
                files, progress = [self.file, *others], sys.stderr.isatty()
                graph = read(files, client, progress=progress, **self._table_options())
            with graph:
                yield graph

    def _table_options(self) -> dict[str, Any]:
        names = "source", "target", "repeats", "encoding", "header", "decimal", "comments"
        return {
            "directed": self.directed,
            "weight": None if self.unweighted else self.weight,
            "separator": "\t" if self.separator == r"\t" else self.separator,
            **{name: getattr(self, name) for name in names},
        }

    def read_truth(
        self, name: str | None, graph: BaseGraph, option: str = "--truth"
    ) -> Names | None:
        """Return the labels in a node attribute or a file, with None for a node that has none."""
        from cdcore.io._text.layout import Layout
        from cdcore.io.labels import read_some_labels

        if name is None:
            return None
        if name in graph.node_attributes:
            labels = graph.node_attributes[name].astype(object)
            labels[labels == ""] = None
            return labels
        if not Path(name).exists():
            has = ", ".join(graph.node_attributes) or "none"
            raise ValueError(
                f"{option} {name} is neither a file nor a node attribute (it has {has})"
            )
        with advising_options():
            layout = Layout(comments=self.comments)
            return read_some_labels(Path(name), graph.nodes, self.encoding, layout)

    def read_earlier(self, path: Path, graph: BaseGraph) -> dict[Any, Any]:
        """Return the labels in a file by node, which may include nodes that are gone."""
        from cdcore.io._text.layout import Layout
        from cdcore.io.formats import suffix_of
        from cdcore.io.labels import read_earlier_labels
        from cdcore.io.writing import DOCUMENTS

        if suffix_of(path) in DOCUMENTS:
            raise ValueError(f"--initial takes a CSV, TSV, Parquet or JSON file, not {path}")
        with advising_options():
            layout = Layout(comments=self.comments)
            labels = read_earlier_labels(path, graph.nodes, self.encoding, layout)
        if not labels:
            raise ValueError(f"{path} holds no communities; to start afresh, leave out --initial")
        ids = {label: _as_id(label, path) for label in dict.fromkeys(labels.values())}
        return {node: ids[label] for node, label in labels.items()}


def _as_id(label: object, path: Path) -> int:
    """Take an integer, also as 7.0, which pandas writes in a column with gaps."""
    if not (match := re.fullmatch(r"(-?[0-9]+)(\.0*)?", str(label))):
        raise ValueError(f"--initial keeps ids, which must be integers, but {path} has {label!r}")
    return int(match[1])


def with_source(verb: Callable[..., None]) -> Callable[..., None]:
    """Turn a verb's first parameter, a `Source`, into an argument and options for Typer."""
    shared = inspect.signature(Source).parameters
    own = list(inspect.signature(verb).parameters.values())[1:]

    def command(**options: Any) -> None:
        verb(Source(**{name: options.pop(name) for name in shared}), **options)

    file, *reading = shared.values()
    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (file, *own, *reading)]
    command.__name__, command.__doc__ = verb.__name__, verb.__doc__
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return command
