import random

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from cdcore._utils import runner
from cdcore.algorithms import propagation
from cdcore.algorithms.local_moving import schedule as sweep_schedule

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=5000)
settings.register_profile("brief", settings.get_profile("seeded"), max_examples=12)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def seeded_peers():
    """Seed the global generators, from which igraph, NetworkX and scikit-learn draw by default."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002


@pytest.fixture
def sub_rounds(monkeypatch):
    """Treat tiny graphs as large ones: many blocks, sub-rounds and tasks."""
    monkeypatch.setattr(sweep_schedule, "MIN_PARALLEL_WORK", 8)
    monkeypatch.setattr(propagation, "MAX_PAIRWISE_ROUNDS", 1)
    monkeypatch.setattr(sweep_schedule, "BLOCK_WORK", 4)
    monkeypatch.setattr(sweep_schedule, "MIN_SUB_ROUNDS", 3)
    monkeypatch.setattr(sweep_schedule, "MIN_ACTIVE_WORK", 8)
    monkeypatch.setattr(runner, "MIN_TEAM_SHARE", 4)
    monkeypatch.setattr(runner, "MIN_TASK", 8)


@pytest.fixture(params=["in place", "sub-rounds"])
def schedule(request):
    if request.param == "sub-rounds":
        request.getfixturevalue("sub_rounds")


@pytest.fixture
def write(tmp_path):
    """Save text or bytes as they are, and return the path."""

    def save(content, name="graph.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
