"""The ``cdcore`` command. Verbs import the library only when they run, so ``--help`` is quick."""

import atexit
import gc
import sys
from typing import Annotated, NoReturn

import typer

import cdcore
from cdcore.cli.benchmark import benchmark
from cdcore.cli.choose_k import choose_k
from cdcore.cli.compare import compare
from cdcore.cli.describe import describe
from cdcore.cli.detect import detect
from cdcore.cli.display import printable
from cdcore.cli.lfr import lfr
from cdcore.cli.scan import scan

app = typer.Typer(
    help="Find communities in graphs.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(detect)
app.command()(describe)
app.command()(scan)
app.command()(compare)
app.command()(choose_k)
app.command()(benchmark)
app.command()(lfr)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"cdcore {cdcore.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> NoReturn:
    """Run the command. Bad input ends it with one line on standard error."""
    if arguments is None:  # the process is ours, and its exit need not look for cyclic garbage
        atexit.register(gc.freeze)
        arguments = sys.argv[1:]
    try:
        status = app(arguments or ["--help"], prog_name="cdcore", standalone_mode=False)
    except typer.TyperException as error:
        _fail(error.format_message(), 2)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError as error:
        _fail(f"there is not enough memory. {error}".removesuffix(". "))
    except (ValueError, RuntimeError, ImportError) as error:
        _fail(str(error))
    sys.exit(status or 0)


def _fail(message: str, status: int = 1) -> NoReturn:
    print(f"cdcore: error: {printable(message)}", file=sys.stderr)
    sys.exit(status)
