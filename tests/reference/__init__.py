"""Slow, plain versions of the definitions, on dicts of dicts, to compare the kernels with."""
