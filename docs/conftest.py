"""Run each page's examples in a scratch folder, with no display.

The manual's pictures are the files that its examples save. To renew them, run
``pytest docs --basetemp=build/examples``, and save ``build/examples/pages/*.png`` to
``docs/images`` with a palette of 256 colors, which keeps them small.
"""

import doctest

import matplotlib
import pandas as pd
import pytest
from matplotlib import pyplot


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path_factory, monkeypatch):
    """Keep the files that examples write out of the checkout."""
    folder = tmp_path_factory.getbasetemp() / "pages"
    folder.mkdir(exist_ok=True)
    monkeypatch.chdir(folder)
    matplotlib.use("agg")
    yield
    pyplot.close("all")


@pytest.fixture(autouse=True)
def plain_tables(request):
    """Print frames alike in any terminal, and ignore the blanks with which pandas pads them."""
    request.node.runner.optionflags |= doctest.NORMALIZE_WHITESPACE
    with pd.option_context("display.width", 100, "display.max_columns", 20):
        yield
