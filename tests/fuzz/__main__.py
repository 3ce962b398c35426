import sys
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["cdcore"]):
    from tests.fuzz import targets

name, *options = sys.argv[1:] or [""]
if name not in targets.TARGETS:
    sys.exit(f"name one of: {', '.join(targets.TARGETS)}")
run, seeds = targets.TARGETS[name]
corpus = Path("build", "corpus", name)
corpus.mkdir(parents=True, exist_ok=True)
for index, seed in enumerate(seeds):
    (corpus / f"seed-{index}").write_bytes(seed)
warnings.simplefilter("error")
atheris.Setup(
    [name, "-max_len=1024", "-timeout=20", "-rss_limit_mb=6000", *options, str(corpus)], run
)
atheris.Fuzz()
