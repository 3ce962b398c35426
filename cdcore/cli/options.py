"""Options that several verbs share, and their checks."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

Seed = Annotated[int, Option(min=0, help="Seed for every random choice.")]
K = Annotated[
    int | None,
    Option("-k", min=1, help="The number of communities, for the methods that take one."),
]
Truth = Annotated[
    str | None, Option(metavar="FILE_OR_ATTRIBUTE", help="Known communities to score against.")
]
Json = Annotated[bool, Option("--json", help="Print the results as JSON.")]
Plot = Annotated[Path | None, Option(help="Draw the results in this .png, .svg or .pdf file.")]
TableOutput = Annotated[
    Path | None, Option("--output", "-o", help="Write the table to a .csv or .tsv file, or to -.")
]
Threads = Annotated[int | None, Option(min=1, help="Threads to use.  [default: all cores]")]


def listed[Value](
    option: str, texts: list[str] | None, convert: Callable[[str], Value]
) -> list[Value]:
    """Collect the values of an option that may be repeated, or given as ``a,b,c``."""
    try:
        return [convert(word.strip()) for text in texts or () for word in text.split(",")]
    except ValueError as error:
        raise BadParameter(str(error), param_hint=option) from None


@contextmanager
def naming_options(options: Mapping[str, str]) -> Iterator[None]:
    """Rewrite the keyword arguments that the library's errors name as the verb's options."""
    try:
        yield
    except ValueError as error:
        message = str(error)
        for keyword, option in options.items():
            message = re.sub(keyword, option, message)
        raise ValueError(message.strip()) from None


def check_plot(plot: Path | None, *others: Path | None) -> None:
    """Refuse, before any work is done, a picture that cannot be drawn or would replace a file."""
    if plot is not None:
        from cdcore.cli.figures import check_figure

        check_output(plot, *others)
        check_figure(plot)


def check_output(output: Path | None, *inputs: Path | None) -> None:
    """Refuse, before any work is done, an output that cannot be written or that is an input."""
    if output is None:
        return
    if output.is_dir() or output == Path("-"):
        raise ValueError(f"cannot write to {output}: name a file")
    if not output.parent.is_dir():
        raise ValueError(f"cannot write {output}: there is no folder {output.parent}")
    for path in filter(None, inputs):
        path = Path("/dev/stdin") if path == Path("-") and output.is_file() else path
        if output.resolve() == path.resolve() or (
            output.exists() and path.exists() and output.samefile(path)
        ):
            raise ValueError(f"{output} is an input or another output, and will not be overwritten")
