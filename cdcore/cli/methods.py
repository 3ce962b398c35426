"""The ``--methods`` option: names, and functions of the user's as ``module:function``."""

import atexit
import gc
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from typer import Option

from cdcore.algorithms.registry import REGISTRY, check_method
from cdcore.algorithms.selection import METHOD_ERRORS, MethodLike, describe_error
from cdcore.cli.options import listed


def methods_option(default: str) -> Any:
    """Return the option that lists methods, with words for what runs without it."""
    text = f"{', '.join(REGISTRY)}, or your own as module:function.  [default: {default}]"
    return Option("--methods", "--method", "-m", metavar="NAME,...", help=text)


def load_methods(texts: list[str] | None) -> dict[str, MethodLike] | None:
    """Return the methods by name. A function goes without its module, where that is clear."""
    with redirect_stdout(sys.stderr):
        methods = dict(listed("--methods", texts, lambda text: (text, _load(text))))
    short_names = {text: text.rpartition(":")[2] for text in methods}
    uses = Counter([*short_names.values(), *REGISTRY])
    return {
        name if uses[name] == 1 else text: methods[text] for text, name in short_names.items()
    } or None


@contextmanager
def running_methods() -> Iterator[None]:
    """Keep what methods print out of the results, and leave failures for the verb to report."""
    from cdcore.experiments import MethodFailedWarning

    with redirect_stdout(sys.stderr), warnings.catch_warnings():
        warnings.simplefilter("ignore", MethodFailedWarning)
        yield


def _load(text: str) -> MethodLike:
    from pkgutil import resolve_name

    if ":" not in text:
        try:
            return check_method(text)
        except ValueError as error:
            raise ValueError(f"{error}, or give your own as module:function") from None
    module, _, name = text.rpartition(":")
    words = f"{module}.{name}".split(".")
    if module.endswith(".py") or not all(word.isidentifier() for word in words):
        raise ValueError(
            f"{text!r} is not module:function; for find() in mine.py, in this folder or on "
            "PYTHONPATH, write mine:find"
        )
    # `python -m cdcore` looks in the current folder first, and the installed script does not.
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, folder)
    atexit.unregister(gc.freeze)  # see `main`: the module may leave files for the exit to close
    try:
        function: MethodLike = resolve_name(text)
    except METHOD_ERRORS as error:
        raise ValueError(f"cannot load {text}: {describe_error(error)}") from None
    if not callable(function):
        raise ValueError(f"{text} is not a function, but of type {type(function).__name__}")
    return function
