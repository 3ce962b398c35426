import pytest

from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_the_seeds_and_their_beginnings_pass_the_fuzzer_s_checks(name):
    run, seeds = TARGETS[name]
    for seed in seeds:
        for size in range(len(seed), 0, -1 - len(seed) // 8):
            run(seed[:size])
