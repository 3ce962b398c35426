"""Communities over a range of resolutions."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from cdcore._utils.options import Seed, check_real, check_seed
from cdcore._utils.runner import Runner
from cdcore._utils.types import Integers, Reals, frozen
from cdcore._utils.wording import count
from cdcore.algorithms.multilevel.cycle import SeedStream
from cdcore.algorithms.multilevel.methods import leiden
from cdcore.graph import GraphLike, as_graph, csr_of
from cdcore.metrics.agreement import ari
from cdcore.partition import Partition
from cdcore.progress import ProgressOption

DEFAULT_RESOLUTIONS = [2 ** (step / 2) for step in range(-6, 14)]
MAX_CONCURRENT_RUNS = 4  # separate runs use threads better than one does, but multiply the memory


@dataclass(frozen=True, eq=False, repr=False)
class Scan:
    """The result of `scan`: a partition for each resolution.

    Attributes
    ----------
    resolutions : numpy.ndarray
        The resolutions, in ascending order.
    partitions : tuple of Partition
        The communities at each.
    stability : numpy.ndarray
        The mean `ari` of each partition with those at the next lower and higher resolution.

    See Also
    --------
    scan : The function that returns this.

    Examples
    --------
    >>> scan([(0, 1), (2, 3)], [0.5, 1])
    <Scan: 2 resolutions from 0.5 to 1; the best is 0.5, with 2 communities>
    """

    resolutions: Reals
    partitions: tuple[Partition, ...]
    stability: Reals

    @property
    def n_communities(self) -> Integers:
        """The number of communities at each resolution."""
        return np.array([each.n_communities for each in self.partitions], np.int64)

    @property
    def best(self) -> Partition:
        """The partition with the highest product of stability and modularity at resolution 1.

        Stability alone would choose one community, or single nodes. The first of equals wins.
        """
        scores = np.maximum(self.stability, 0) * [each.modularity for each in self.partitions]
        return self.partitions[scores.round(12).argmax()]

    def to_frame(self) -> Any:
        """Build a table with a row for each resolution. This needs pandas.

        Returns
        -------
        pandas.DataFrame
            The columns ``resolution``, ``communities``, ``modularity`` and ``stability``.
        """
        import pandas as pd

        columns = {
            "resolution": self.resolutions,
            "communities": self.n_communities,
            "modularity": [each.modularity for each in self.partitions],
            "stability": self.stability,
        }
        return pd.DataFrame(columns)

    def __repr__(self) -> str:
        best, resolutions = self.best, self.resolutions
        return (
            f"<Scan: {len(resolutions)} resolutions from {resolutions[0]:.3g} to "
            f"{resolutions[-1]:.3g}; the best is {best.resolution:.3g}, with "
            f"{count(best.n_communities, 'community', 'communities')}>"
        )


def scan(
    graph: GraphLike,
    resolutions: Iterable[float] | None = None,
    *,
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Scan:
    """Run `leiden` at many resolutions, and tell where the communities hold steady.

    Each run starts afresh with a seed of its own. So neighboring partitions agree only if they
    survive both another seed and another resolution. Up to four runs share the threads, and each
    needs O(n + m) memory.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    resolutions : iterable of float, optional
        Two or more resolutions of modularity. By default 20, from 1/8 to 90 in steps of a factor
        of the square root of 2.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Scan
        The ``partitions`` with their ``stability``, and the ``best`` of them.

    See Also
    --------
    detect : Communities with no resolution to choose.
    consensus : Stability across seeds.

    Examples
    --------
    >>> edges = [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (3, 5), (4, 5)]
    >>> found = scan(edges, [0.1, 0.5, 1, 1.5, 9])
    >>> found.n_communities
    array([1, 2, 2, 2, 6])
    >>> found.stability
    array([0. , 0.5, 1. , 0.5, 0. ])
    >>> found.best.resolution
    1.0
    """
    ascending, seeds = _check_resolutions(resolutions), SeedStream(check_seed(seed))
    graph = as_graph(graph, threads, signed=True)
    with Runner(threads, progress) as runner:
        n_workers = min(
            runner.threads_for(csr_of(graph).work * len(ascending)), MAX_CONCURRENT_RUNS
        )
        shares = [len(each) for each in np.array_split(range(runner.threads), n_workers)]

        def run(n_threads: int, task: tuple[float, int]) -> Partition:
            return leiden(
                graph,
                resolution=task[0],
                seed=task[1],
                threads=n_threads,
                progress=lambda _: runner.check_open(),
            )

        found = runner.map(run, shares, [(each, seeds.draw()) for each in ascending], "scanning")
        steps = runner.map(lambda _, pair: ari(*pair), shares, list(pairwise(found)))
    stability = np.mean([[steps[0], *steps], [*steps, steps[-1]]], axis=0)
    return Scan(frozen(np.array(ascending)), tuple(found), frozen(stability))


def _check_resolutions(resolutions: Iterable[float] | None) -> list[float]:
    if resolutions is None:
        return DEFAULT_RESOLUTIONS
    if isinstance(resolutions, str) or not isinstance(resolutions, Iterable):
        raise TypeError(f"resolutions must be a list of numbers, not {resolutions!r}")
    ascending = sorted({check_real("resolutions", each, 0) for each in resolutions})
    if len(ascending) < 2:
        raise ValueError(f"resolutions must hold at least two different numbers, not {ascending}")
    return ascending
