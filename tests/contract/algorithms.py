"""Every public algorithm, called in one way. A new one is covered by being in ``cdcore``."""

import inspect
from dataclasses import dataclass

import numpy as np
import pytest

import cdcore
from cdcore.algorithms import SPECTRAL


@dataclass(frozen=True)
class Algorithm:
    name: str

    @property
    def parameters(self):
        return inspect.signature(getattr(cdcore, self.name)).parameters

    @property
    def is_method(self):
        return getattr(cdcore, self.name).__annotations__["return"] in (
            "Partition",
            cdcore.Partition,
        )

    def __call__(self, graph, k=2, **options):
        """Call it, with ``k`` if it needs one or would have to estimate one."""
        if (self.name in SPECTRAL and k is not None) or self.name == "spectral_embedding":
            options["k"] = k or 1
        if self.name == "significance":
            options["samples"] = 3
        if self.name == "consensus":
            options["runs"] = 3
        if self.name == "scan":
            options["resolutions"] = [0.5, 1]
        return getattr(cdcore, self.name)(graph, **options)

    def affordable(self, graph):
        """Return a graph, or a small one for an algorithm that takes the nodes times the edges."""
        if self.name in ("girvan_newman", "edge_betweenness"):
            return cdcore.lfr(200 if self.is_method else 1500, 0.3, average_degree=10)[0]
        if self.name == "walktrap" and graph.n_nodes > 3000:
            return cdcore.lfr(3000, 0.3, average_degree=10)[0]
        return graph


def values(result):
    """Return any algorithm's result as one array."""
    if isinstance(result, cdcore.Significance):
        return np.append(result.null_modularities, result.modularity).round(12)
    if isinstance(result, cdcore.Scan):
        return np.append(result.partitions, result.stability)
    if isinstance(result, cdcore.Choice):
        return np.append(result.curve, result.k)
    return np.append(*result) if isinstance(result, cdcore.Embedding) else np.asarray(result)


def assert_same(first, *others):
    for other in others:
        np.testing.assert_array_equal(values(other), values(first), strict=True)


def _is_algorithm(name):
    function = getattr(cdcore, name)
    parameters = inspect.signature(function).parameters if inspect.isfunction(function) else {}
    return "graph" in parameters and "progress" in parameters and "methods" not in parameters


ALGORITHMS = [Algorithm(name) for name in cdcore.__all__ if _is_algorithm(name)]


def for_each(chosen):
    algorithms = [each for each in ALGORITHMS if chosen(each)]
    return pytest.mark.parametrize("run", algorithms, ids=[each.name for each in algorithms])


every_algorithm = for_each(lambda each: True)
every_method = for_each(lambda each: each.is_method)
methods_with_k = for_each(lambda each: each.is_method and "k" in each.parameters)
seeded = for_each(lambda each: "seed" in each.parameters)
