"""NetworkX's tests that pin its own random sequence, and what each expects of it."""

PINNED: dict[str, str] = {}
