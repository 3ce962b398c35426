"""Whether a graph's communities are stronger than those that chance makes."""

from dataclasses import dataclass

import numpy as np

from cdcore._core.objectives import Modularity
from cdcore._inputs.labels import LabelsLike, label_codes
from cdcore._utils.options import Seed, check_integer, check_seed
from cdcore._utils.types import Reals, frozen
from cdcore.algorithms import monte_carlo
from cdcore.algorithms.multilevel.cycle import SeedStream
from cdcore.algorithms.rewiring import Rewiring
from cdcore.graph import GraphLike, as_graph, open_backend
from cdcore.progress import ProgressOption


@dataclass(frozen=True, eq=False, repr=False)
class Significance:
    """The result of `significance`: a modularity, and those of the random graphs.

    Attributes
    ----------
    modularity : float
        The value that was tested.
    null_modularities : numpy.ndarray
        What Leiden reached on each random graph.

    See Also
    --------
    significance : The function that returns this.

    Examples
    --------
    >>> Significance(0.5, np.array([0.1, 0.2, 0.3]))
    <Significance: p = 0.25, z = 3.0; modularity 0.5000 against 0.2000 in 3 random graphs>
    """

    modularity: float
    null_modularities: Reals

    @property
    def p_value(self) -> float:
        """The share of the graphs, the given one included, that score at least `modularity`."""
        scores = self.null_modularities.tolist()
        n_as_high = sum(monte_carlo.is_as_high(score, self.modularity) for score in scores)
        return (1 + n_as_high) / (1 + len(scores))

    @property
    def z_score(self) -> float:
        """The number of standard deviations by which `modularity` exceeds the random graphs'."""
        return monte_carlo.z_score(self.modularity, self.null_modularities)

    def __repr__(self) -> str:
        null = self.null_modularities
        return (
            f"<Significance: p = {self.p_value:.2g}, z = {self.z_score:.1f}; modularity "
            f"{self.modularity:.4f} against {null.mean():.4f} in {len(null):,} random graphs>"
        )


def significance(
    graph: GraphLike,
    labels: LabelsLike | None = None,
    *,
    samples: int = 100,
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Significance:
    """Test whether a graph is more modular than random graphs with the same degrees and weights.

    Any graph can be divided, and a sparse random one reaches a high modularity. So one run of
    `leiden` on the graph is compared with one on each of many rewired copies. In those, each node
    keeps its number of neighbors, the trees outside the 2-core stay, and the weights are permuted
    among the edges. Self-loops take no part. A small p-value says that the graph is more modular
    than those copies. It does not vouch for each community: a grid is significant too.

    A directed graph is symmetrized. The copies of a bipartite graph keep its sides, and all are
    scored by plain modularity. Negative weights are refused.

    Each sample costs a few `leiden` runs, and each thread needs O(n + m) memory.

    Parameters
    ----------
    graph : graph-like
        Anything that `Graph` takes.
    labels : labels, optional
        A partition to test, in any form that `Partition` takes. Its modularity counts only up to
        what Leiden reaches on the graph, so that a longer search cannot pass for structure.
    samples : int, default 100
        The number of random graphs. The p-value is at least ``1 / (samples + 1)``.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Significance
        The ``p_value`` and the ``z_score``, with the modularities that they come from.

    See Also
    --------
    modularity : The score that is tested.

    References
    ----------
    Guimerà, Sales-Pardo and Amaral (2004), "Modularity from fluctuations in random graphs and
    complex networks", Physical Review E 70, 025101.

    Examples
    --------
    >>> from cdcore import lfr
    >>> graph, _ = lfr(500, 0.3)
    >>> significance(graph).p_value < 0.01
    True
    """
    samples, seeds = check_integer("samples", samples, 2), SeedStream(check_seed(seed))
    graph = as_graph(graph, threads)
    codes = None if labels is None else label_codes(labels, graph.nodes, "the graph")
    with open_backend(graph, threads, progress) as backend:
        linked, runner = backend.without_loops(), backend.runner
        observed = monte_carlo.leiden_modularity(linked.csr, seeds.draw(), runner)
        if codes is not None:
            observed = min(observed, Modularity(linked.degrees).quality(linked, codes))
        rewiring = Rewiring(linked.csr, sides=graph.sides)
        null = monte_carlo.null_modularities(rewiring, samples, seeds, runner)
        return Significance(observed, frozen(np.fromiter(null, np.float64)))
