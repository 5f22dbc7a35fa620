"""Where the workflow's own files and the download cache are."""

import os
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the Snakefile and its folders inside the package; a checkout holds them above it.
WORKFLOW = PACKAGE / "bundle" if (PACKAGE / "bundle").exists() else PACKAGE.parents[1]


def cache() -> Path:
    return Path(os.environ.get("SLANTLAB_CACHE") or user_cache_path("slantlab")).resolve()
