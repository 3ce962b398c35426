"""Declare the extensions: each ``src/NAME.pyx`` becomes ``cdcore._kernels.NAME``."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

CHECKED = os.environ.get("CDCORE_CHECKED") == "1"

# Most loops are one short row, where vector code costs more to enter and leave than it saves.
# Fused multiply-adds round differently, and would make labels depend on the processor.
FLAGS = (
    []
    if os.name == "nt"
    else ["-O3", "-fno-tree-vectorize", "-ffp-contract=off", "-g" if CHECKED else "-g0"]
)

setup(
    ext_modules=cythonize(
        [
            Extension(f"cdcore._kernels.{path.stem}", [path.as_posix()], extra_compile_args=FLAGS)
            for path in sorted(Path("src").glob("*.pyx"))
        ],
        include_path=["src"],
        build_dir="build/checked" if CHECKED else "build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
