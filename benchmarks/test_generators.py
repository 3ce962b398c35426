import networkit
import numpy as np
import pytest

import cdcore
from benchmarks.graphs import LFR


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", ["LFR-10k", "LFR-100k"])
def test_lfr(race, name, threads):
    n, mu = LFR[name]
    networkit.setNumberOfThreads(threads)

    def peer():
        generator = networkit.generators.LFRGenerator(n)
        generator.generatePowerlawDegreeSequence(20, 50, -2)
        generator.generatePowerlawCommunitySizeSequence(20, 100, -1)
        generator.setMu(mu)
        return generator.run()

    def quality(result):
        if isinstance(result, tuple):
            edges, labels = result[0].edges(), result[1]
        else:
            edges = np.array(list(result.getGraph().iterEdges()))
            labels = np.array(result.getPartition().getVector())
        mixing = np.mean(labels[edges[:, 0]] != labels[edges[:, 1]])
        return f"mu {mixing:.3f}, degree {2 * len(edges) / n:.2f}"

    calls = lambda: cdcore.lfr(n, mu), f"NetworKit, {threads} thread{'s' * (threads > 1)}", peer
    race("lfr", name, *calls, target=10, quality=quality)
