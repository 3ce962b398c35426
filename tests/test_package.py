import importlib.metadata
import inspect
import os
import shutil
import subprocess
import sys
import sysconfig
import typing
from pathlib import Path

import pytest

import cdcore


def test_help_loads_no_numerical_library():
    program = "import sys, cdcore.cli; print({'numpy', 'scipy', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_every_public_name_loads_and_is_documented():
    assert all(getattr(cdcore, name).__doc__ for name in cdcore.__all__)


def test_an_unbuilt_checkout_says_how_to_build(tmp_path):
    built = shutil.ignore_patterns("*.so", "*.pyd")
    shutil.copytree(Path(cdcore.__file__).parent, tmp_path / "cdcore", ignore=built)
    # Without `site`, no editable install can lend its kernels to the copy.
    program = f"import sys; sys.path += {sys.path!r}; import cdcore; cdcore.lpa"
    result = subprocess.run(
        [sys.executable, "-S", "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert "pip install -e ." in result.stderr


def test_the_version_is_that_of_the_distribution():
    assert cdcore.__version__ == importlib.metadata.version("cdcore")


def test_the_citation_and_the_changelog_have_the_version():
    root = Path(__file__).parents[1]
    assert f"\nversion: {cdcore.__version__}\n" in (root / "CITATION.cff").read_text("utf-8")
    assert f"\n## {cdcore.__version__}\n" in (root / "CHANGELOG.md").read_text("utf-8")


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="needs free threading")
def test_no_kernel_turns_the_gil_on():
    program = """
import importlib, pkgutil, sys, cdcore._kernels as kernels
for module in pkgutil.iter_modules(kernels.__path__, "cdcore._kernels."):
    importlib.import_module(module.name)
print(sys._is_gil_enabled())
"""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHON_GIL"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment) == b"False\n"


def test_hints_import_no_optional_library():
    program = (
        "import sys, typing, cdcore; typing.get_type_hints(cdcore.detect);"
        "print({'networkx', 'igraph', 'pandas', 'polars', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def public_callables(module):
    """Yield a module's own public functions and classes, and the classes' methods."""
    own = [name for name in vars(module) if not name.startswith("_")]
    for value in (getattr(module, name) for name in getattr(module, "__all__", own)):
        if not callable(value) or not value.__module__.startswith("cdcore"):
            continue
        yield value
        for base in getattr(value, "__mro__", ()):
            for name, member in vars(base).items() if base.__module__.startswith("cdcore") else ():
                function = getattr(member, "fget", None) or getattr(member, "__func__", member)
                is_public = name.endswith("__") or not name.startswith("_")
                if inspect.isfunction(function) and is_public and name != "__new__":
                    yield function


@pytest.mark.parametrize(
    "name",
    [
        "cdcore",
        "cdcore.plot",
        "cdcore.distributed",
        *(f"cdcore.integrations.{name}" for name in ("anndata", "graphrag", "networkx", "sklearn")),
    ],
)
def test_every_public_type_hint_resolves(name):
    failures = []
    callables = list(public_callables(importlib.import_module(name)))
    for each in callables:
        try:
            typing.get_type_hints(each)
        except (NameError, TypeError) as error:
            failures.append(f"{each.__module__}.{each.__qualname__}: {error}")
    assert callables
    assert failures == []
