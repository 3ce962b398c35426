"""A Monte Carlo test of modularity: Leiden's on a graph, beside Leiden's on rewired copies.

The graph and the copies get the same single run. So if the graph is itself random, its score is
as likely to take one rank among theirs as any other, however well or badly Leiden optimizes.
"""

import math
from collections.abc import Iterator
from itertools import batched

import numpy as np

from cdcore._core.components import connected_components
from cdcore._core.csr import Csr
from cdcore._core.isolated import drop_isolated
from cdcore._core.local_backend import LocalBackend
from cdcore._core.objectives import Modularity
from cdcore._utils.runner import Runner
from cdcore._utils.types import Reals, Sides
from cdcore.algorithms.multilevel.cycle import QUALITY_TOLERANCE, SeedStream, run_leiden
from cdcore.algorithms.multilevel.level import Level
from cdcore.algorithms.rewiring import Rewiring

MAX_SAMPLES = 40
MIN_EXCESS = 0.005  # of modularity; graphs that grew at random have up to 0.003
# If the copies' scores are normal, a random graph lies so far above so many once in 60,000 times.
DECISIVE_SAMPLES, DECISIVE_Z_SCORE = 8, 10


def has_communities(graph: Csr, seed: int, runner: Runner, sides: Sides | None = None) -> bool:
    """Tell whether a graph is clearly more modular than its components explain.

    It must beat each of `MAX_SAMPLES` copies by `MIN_EXCESS`. The test is sequential (Besag and
    Clifford 1991): it ends at the first copy that comes closer, or once the graph is far ahead.

    Self-loops take no part, and the copies of a bipartite graph keep its ``sides``.
    """
    graph, seeds = graph.without_loops(), SeedStream(seed)
    if not graph.volume:
        return False
    components = connected_components(graph)
    # At resolution 1, Leiden would leave each of several components whole.
    resolution = 1 / Modularity(graph.degrees).expected_share(components, graph.volume)
    observed = leiden_modularity(graph, seeds.draw(), runner, resolution)
    rewiring = Rewiring(graph, components, sides)
    null: list[float] = []
    for score in null_modularities(rewiring, MAX_SAMPLES, seeds, runner, resolution):
        if score > observed - MIN_EXCESS:
            return False
        null.append(score)
        if len(null) >= DECISIVE_SAMPLES and z_score(observed, np.array(null)) > DECISIVE_Z_SCORE:
            break
    return True


def leiden_modularity(graph: Csr, seed: int, runner: Runner, resolution: float = 1.0) -> float:
    """Return the modularity that one run of Leiden reaches."""
    backend, _ = drop_isolated(LocalBackend(graph, runner))
    level = Level(backend, Modularity(backend.degrees, resolution))
    found = run_leiden(level, None, SeedStream(seed))
    return level.quality(found.labels, found.total_cut)


def null_modularities(
    rewiring: Rewiring, n_samples: int, seeds: SeedStream, runner: Runner, resolution: float = 1.0
) -> Iterator[float]:
    """Yield the modularity of each rewired copy. Each thread draws and optimizes one at a time."""

    def sample(serial: Runner, seed: int) -> float:
        return leiden_modularity(rewiring.draw(seed), seed, serial, resolution)

    workers = runner.serial_runners(rewiring.work)
    for batch in batched(range(n_samples), len(workers), strict=False):
        runner.report("testing against random graphs", batch[0], n_samples)
        yield from runner.map(sample, workers, [seeds.draw() for _ in batch])


def is_as_high(score: float, observed: float) -> bool:
    """Tell whether a copy's score reaches the graph's. A tie counts against the graph."""
    return score >= observed - QUALITY_TOLERANCE


def z_score(observed: float, null: Reals) -> float:
    """Return by how many standard deviations a score exceeds the mean of the copies'."""
    excess, spread = observed - float(null.mean()), float(null.std(ddof=1))
    if abs(excess) <= QUALITY_TOLERANCE:
        return 0.0
    return excess / spread if spread > QUALITY_TOLERANCE else math.copysign(math.inf, excess)
