import shutil
import subprocess
import sys
from pathlib import Path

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
