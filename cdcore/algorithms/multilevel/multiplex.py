"""Leiden on several layers of edges over one set of nodes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, ValuesView
from numbers import Real
from typing import Any

import numpy as np

from cdcore._core.backend import Backend
from cdcore._core.csr import Csr
from cdcore._core.isolated import drop_isolated
from cdcore._core.local_backend import LocalBackend
from cdcore._core.objectives import ProductModel
from cdcore._inputs.names import sort_names
from cdcore._inputs.spelling import check_types
from cdcore._modularity import net_share, null_model_degrees, null_model_factors
from cdcore._utils.options import Seed, check_real, check_seed
from cdcore._utils.runner import Runner
from cdcore._utils.types import Names, Positions, Reals, frozen
from cdcore.algorithms.multilevel.cycle import SeedStream, run_leiden
from cdcore.algorithms.multilevel.level import Level
from cdcore.algorithms.multilevel.methods import as_partition, check_iterations
from cdcore.algorithms.multilevel.options import MAX_RESOLUTION, Problem
from cdcore.graph import Graph, GraphLike, as_graph, csr_of
from cdcore.partition import Partition
from cdcore.progress import ProgressOption

MAX_LAYERS = 256  # each has up to 4 node weights; see MAX_WEIGHTS in src/objectives/product.pxd
MAX_LAYER_WEIGHT = 1e100


def leiden_multiplex(
    layers: Iterable[GraphLike],
    *,
    layer_weights: Iterable[float] | None = None,
    resolution: float | Iterable[float] = 1.0,
    iterations: int = 1,
    seed: Seed = 0,
    threads: int | None = None,
    progress: ProgressOption = False,
) -> Partition:
    """Find one partition for several graphs, by maximizing the weighted sum of their modularities.

    Each layer keeps its own null model, and may be directed, signed or bipartite. Nodes are matched
    by name, and a layer may lack some. With L layers, a sweep takes O(L m) time, and the memory is
    O(L n + m).

    Parameters
    ----------
    layers : list of graph-like
        Each is anything that `Graph` takes. There may be up to 256.
    layer_weights : list of float, optional
        The factor of each layer's modularity; by default 1. The edges of a layer with a negative
        factor push nodes apart.
    resolution : float or list of float, default 1.0
        One for all layers, or one for each. Higher values give smaller communities.
    iterations : int, default 1
        Each iteration starts from the last. With -1, they go on until one gains nothing.
    seed : int, numpy.random.Generator, RandomState or None, default 0
        Fixes every random choice. None draws a fresh seed.
    threads : int, optional
        The number of threads; by default, all cores. It never changes the result.
    progress : bool or callable, default False
        True shows a bar on standard error. A callable gets each `Progress`.

    Returns
    -------
    Partition
        Communities that the layers together connect. Its nodes are in the layers' order if all have
        the same, and otherwise sorted. Its ``quality`` is the sum that was maximized, and its
        ``modularity`` that sum at resolution 1, divided by the absolute layer weights.

    See Also
    --------
    leiden : The same for one graph.

    References
    ----------
    Mucha, Richardson, Macon, Porter and Onnela (2010), "Community structure in time-dependent,
    multiscale, and multiplex networks", Science 328, 876.

    Examples
    --------
    >>> calls = [("a", "b"), ("d", "e")]
    >>> letters = [("b", "c"), ("e", "f")]
    >>> [sorted(each) for each in leiden_multiplex([calls, letters]).communities]
    [['a', 'b', 'c'], ['d', 'e', 'f']]
    """
    check_iterations(iterations)
    graphs, seeds = _as_layers(layers, threads), SeedStream(check_seed(seed))
    factors = _for_each_layer("layer_weights", layer_weights, len(graphs), -MAX_LAYER_WEIGHT)
    resolutions = _for_each_layer("resolution", resolution, len(graphs), 0)
    nodes, positions = _match_nodes(graphs)
    top_factor = max(map(abs, factors)) or 1.0
    with Runner(threads, progress) as runner:
        layered = LayeredGraph(len(nodes), runner)
        for graph, of_layer, factor in zip(graphs, positions, factors, strict=True):
            layered.add(graph, of_layer, factor / top_factor)
        whole = layered.summed_graph()
        backend, subset = drop_isolated(whole)
        level = Level[Backend](backend, layered.objective(resolutions).restrict(subset))
        reported = whole, layered.objective([1.0] * len(graphs))
        common = resolutions[0] if len(set(resolutions)) == 1 else None
        problem = Problem(level, subset, None, reported, common, layered.total_factor * top_factor)
        return as_partition(nodes, problem, run_leiden(level, None, seeds, iterations))


class LayeredGraph:
    """Layers, each scaled so that its volume is the size of its factor."""

    def __init__(self, n_nodes: int, runner: Runner) -> None:
        self._n_nodes, self._runner = n_nodes, runner
        self._layers: list[tuple[Csr, Positions, float]] = []
        self._null_models: list[tuple[Reals, Reals]] = []
        self._net_factor = self.total_factor = 0.0

    def add(self, graph: Graph, positions: Positions, factor: float) -> None:
        """Add a layer, given the position of each of its nodes among all."""
        backend, degrees = null_model_degrees(graph, LocalBackend(csr_of(graph), self._runner))
        assert isinstance(backend, LocalBackend)
        if not (factor and backend.volume):
            self._null_models.append((np.zeros((self._n_nodes, 1)),) * 2)
            return
        self._layers.append((backend.csr, positions, factor / backend.volume))
        degrees = degrees.reshape(graph.n_nodes, -1)
        weights, factors = np.zeros((2, self._n_nodes, degrees.shape[1]))
        weights[positions] = degrees / backend.volume
        factors[positions] = null_model_factors(graph, degrees) * factor
        self._null_models.append((weights, factors))
        self._net_factor += factor * net_share(graph)
        self.total_factor += abs(factor)

    def summed_graph(self) -> LocalBackend:
        """Add up the layers, by aggregating their disjoint union."""
        offsets, neighbors = [np.zeros(1, np.int64)], [np.empty(0, np.int32)]
        weights, degrees, labels = [np.empty(0)], [np.empty(0)], [np.empty(0, np.int32)]
        n_before = 0
        for csr, positions, scale in self._layers:
            offsets.append(csr.offsets[1:] + offsets[-1][-1])
            neighbors.append(csr.neighbors + np.int32(n_before))
            weights.append(
                np.full(csr.n_arcs, scale) if csr.weights is None else csr.weights * scale
            )
            degrees.append(csr.degrees * abs(scale))
            labels.append(positions)
            n_before += csr.n_nodes
        union = Csr(
            np.concatenate(offsets),
            np.concatenate(neighbors),
            np.concatenate(weights),
            None,
            np.concatenate(degrees),
        )
        return LocalBackend(union, self._runner).aggregate(np.concatenate(labels), self._n_nodes)

    def objective(self, resolutions: Sequence[float]) -> ProductModel:
        """Return the sum of the modularities, over `total_factor`."""
        weights, factors = zip(*self._null_models, strict=True)
        scaled = [each * resolution for each, resolution in zip(factors, resolutions, strict=True)]
        share = self._net_factor / self.total_factor if self.total_factor else 1.0
        return ProductModel(np.hstack((*weights, *scaled)), 1.0, share)


def _as_layers(layers: Iterable[GraphLike], threads: int | None) -> list[Graph]:
    if not isinstance(layers, Sequence | Iterator | ValuesView) or isinstance(layers, str):
        hint = "; pass its values()" if isinstance(layers, Mapping) else ""
        raise TypeError(f"layers must be a list of graphs, not {type(layers).__name__}{hint}")
    graphs = []
    for number, layer in enumerate(layers):
        if number == MAX_LAYERS:
            raise ValueError(f"there can be at most {MAX_LAYERS} layers")
        try:
            graphs.append(as_graph(layer, threads, signed=True))
        except (TypeError, ValueError) as error:
            error.add_note(f"This is layers[{number}]. Each layer must be a whole graph.")
            raise
    if not graphs:
        raise ValueError("layers is empty")
    return graphs


def _for_each_layer(name: str, given: Any, n_layers: int, lowest: float) -> list[float]:
    if given is None or isinstance(given, Real):
        given = [1.0 if given is None else given] * n_layers
    if isinstance(given, str | Mapping | set) or not isinstance(given, Iterable):
        raise TypeError(f"{name} must be a list of numbers, not {type(given).__name__}")
    values = [check_real(name, value, lowest, MAX_RESOLUTION) for value in given]
    if len(values) != n_layers:
        raise ValueError(f"{name} has {len(values)} values for {n_layers} layers")
    return values


def _match_nodes(graphs: list[Graph]) -> tuple[Names, list[Positions]]:
    """Return all the nodes, and the positions of each layer's among them."""
    first = graphs[0]
    if all(np.array_equal(graph.nodes, first.nodes) for graph in graphs[1:]):
        return first.nodes, [csr_of(first).singletons()] * len(graphs)
    nodes, positions = sort_names([graph.nodes for graph in graphs])
    if nodes.dtype == object:
        check_types(nodes.tolist())
    return frozen(nodes), positions
