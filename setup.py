"""Declare the extensions: each ``src/FOLDER/NAME.pyx`` becomes ``cdcore._kernels.NAME``."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

# "1" checks the bounds of typed memoryviews, "sanitize" every access, and "thread" for data races:
# see .ci/sanitize and .ci/races.
MODE = os.environ.get("CDCORE_CHECKED")
CHECKED = MODE in ("1", "sanitize", "thread")
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]

# Most loops are one short row, where vector code costs more to enter and leave than it saves.
# Fused multiply-adds round differently, and would make labels depend on the processor.
FLAGS = ["-O3", "-fno-tree-vectorize", "-ffp-contract=off", "-g" if CHECKED else "-g0"]
if MODE == "sanitize":
    FLAGS += [*SANITIZERS, "-O1", "-fno-wrapv"]  # Python's own flags would excuse an overflow
if MODE == "thread":
    FLAGS += ["-fsanitize=thread", "-O1"]

setup(
    ext_modules=cythonize(
        [
            Extension(
                f"cdcore._kernels.{path.stem}",
                [path.as_posix()],
                extra_compile_args=[] if os.name == "nt" else FLAGS,
            )
            for path in sorted(Path("src").rglob("*.pyx"))
        ],
        include_path=[folder.as_posix() for folder in sorted(Path("src").iterdir())],
        build_dir="build/checked" if CHECKED else "build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
            "freethreading_compatible": True,  # no kernel has global state
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
