import pandas as pd
import pytest

import cdcore
from cdcore.experiments import fast_methods


def test_the_table_shows_what_the_csv_holds(run):
    options = (
        "--nodes 300,400 --mu 0.5 --mu 0.7 --methods dlpa,lpam --runs 2 --degree 10 -o runs.csv"
    )
    status, out, _ = run("benchmark", *options.split())
    assert status == 0
    runs = pd.read_csv("runs.csv")
    assert len(runs) == 16
    nmi = runs.query("nodes == 400 and mu == 0.7 and method == 'dlpa'").nmi
    assert f"{nmi.mean():.3f}±{nmi.std():.3f}".replace("0.", ".") in out


@pytest.mark.parametrize("columns", [40, 80])
def test_every_method_and_mu_fits_the_terminal(run, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    _, out, _ = run("benchmark", "--nodes", 500, "--runs", 1)
    rows = [line for line in out.splitlines() if line.startswith("0.")]
    assert "".join(rows).count("±") == 3 * 15 * len(fast_methods(cdcore.Graph([])))
    assert max(map(len, rows)) <= columns
    assert "…" not in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--nodes 20", "raise --nodes or lower --min-community"),
        ("--nodes 10,000", "thousands separators"),
        ("--mu 2", "mu must be between 0 and 1"),
        ("--mu x", "--mu"),
        ("--methods magic", "no method 'magic'"),
    ],
)
def test_bad_input_gives_one_line(failure, arguments, message):
    assert message in failure("benchmark", *arguments.split())
