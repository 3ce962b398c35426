"""Options that several verbs share, and their checks."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar

from typer import BadParameter, Option

Value = TypeVar("Value")

Seed = Annotated[int, Option(min=0, help="Seed for every random choice.")]
Threads = Annotated[int | None, Option(min=1, help="Threads to use.  [default: all cores]")]


def listed(option: str, texts: list[str] | None, convert: Callable[[str], Value]) -> list[Value]:
    """Collect the values of an option that may be repeated, or given as ``a,b,c``."""
    try:
        return [convert(word.strip()) for text in texts or () for word in text.split(",")]
    except ValueError as error:
        raise BadParameter(str(error), param_hint=option) from None


def check_output(output: Path | None, *inputs: Path) -> None:
    """Refuse, before any work is done, an output that cannot be written or that is an input."""
    if output is None:
        return
    if output.is_dir():
        raise ValueError(f"{output} is a folder; name a file to write")
    if not output.parent.is_dir():
        raise ValueError(f"cannot write {output}: there is no folder {output.parent}")
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise ValueError(f"{output} is an input, and will not be overwritten")
