"""Fuzzing with Atheris: ``.ci/sanitize -m tests.fuzz TARGET -max_total_time=600``."""
