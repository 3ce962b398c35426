"""Time cdcore beside its peers, and print each ratio with the quality that both sides reached.

A benchmark takes the ``race`` fixture and gives it two calls. It runs once for each side, so
pytest-benchmark's own options (``--benchmark-json``, ``--benchmark-compare``) see both.
"""

from collections import defaultdict
from timeit import timeit

import pytest
from rich.console import Console
from rich.table import Table

SIDES = ("peer", "cdcore")
SECONDS_PER_SIDE = 1.0

races = defaultdict(dict)
measures = []


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="include the rows that take minutes")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes minutes; runs with --slow")
    config.option.benchmark_quiet = True


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not item.config.getoption("--slow"):
        pytest.skip("takes minutes; pass --slow")


def pytest_generate_tests(metafunc):
    if "race" in metafunc.fixturenames:
        metafunc.fixturenames.append("side")
        metafunc.parametrize("side", SIDES)


def pytest_collection_modifyitems(items):
    """Run a race's two sides one after the other, so that both meet the same machine."""
    places = {}
    items.sort(key=lambda item: places.setdefault(_race_of(item), len(places)))


def _race_of(item):
    options = getattr(getattr(item, "callspec", None), "params", {})
    return item.originalname, *(value for name, value in options.items() if name != "side")


@pytest.fixture
def race(benchmark, request, side):
    def run(feature, graph, ours, peer_name, peer, *, target=None, quality=None):
        """``quality`` turns either side's result into a short text."""
        call = ours if side == "cdcore" else peer
        rounds = 1
        if side == "cdcore" or not request.node.get_closest_marker("slow"):
            trial = timeit(call, number=1)  # which also warms up
            rounds = min(max(round(SECONDS_PER_SIDE / trial), 5 if trial < 2 else 3), 5000)
        result = benchmark.pedantic(call, rounds=rounds)
        seconds = benchmark.stats.stats.median
        races[feature, graph, peer_name, target][side] = seconds, quality(result) if quality else ""

    return run


@pytest.fixture
def measure():
    """Record a figure that is not a ratio of times."""
    return lambda *cells: measures.append(cells)


def pytest_terminal_summary(terminalreporter):
    ratios = Table(
        "feature",
        "graph",
        "cdcore",
        "peer",
        "",
        "ratio",
        "target",
        "our quality",
        "peer's",
        box=None,
    )
    for (feature, graph, peer_name, target), sides in sorted(
        races.items(), key=lambda row: row[0][0]
    ):
        if len(sides) == len(SIDES):
            (ours, our_quality), (theirs, their_quality) = sides["cdcore"], sides["peer"]
            verdict = (
                "" if target is None else f"{target:g}x" + " MISSED" * (theirs / ours < target)
            )
            times = _duration(ours), _duration(theirs), peer_name, f"{theirs / ours:.2f}x"
            ratios.add_row(feature, graph, *times, verdict, our_quality, their_quality)
    figures = Table("feature", "graph", "figure", "target", box=None)
    for cells in measures:
        figures.add_row(*cells)

    console = Console(width=200, color_system=None)
    for table in ratios, figures:
        if table.rows:
            with console.capture() as text:
                console.print(table)
            terminalreporter.write("\n" + text.get())


def _duration(seconds):
    for unit, scale in ("s", 1), ("ms", 1e3), ("µs", 1e6):
        if seconds * scale >= 1 or unit == "µs":
            return f"{seconds * scale:.3g} {unit}"
    return None
