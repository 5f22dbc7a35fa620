"""A Python that has gensim, which has no build for the Python that slantlab runs on.

uv finds or fetches an older one, and keeps the environment in its cache for use offline.
"""

import os
import subprocess
from functools import cache

from uv import find_uv_bin

from slantlab.errors import InputError

VERSIONS = {"gensim": "4.4.0", "numpy": "2.4.6", "scipy": "1.17.1"}
NAMES_ITS_PYTHON = f"""
# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = {[f"{name}=={version}" for name, version in VERSIONS.items()]}
# ///
import sys
print(sys.executable)
"""


@cache
def gensim_python() -> tuple[str, ...]:
    """The start of its command line. `-I` keeps this Python's libraries out of it."""
    done = subprocess.run(
        [find_uv_bin(), "run", "--quiet", "--no-project", "-"],
        input=NAMES_ITS_PYTHON,
        env=os.environ | {"PYTHONPATH": ""},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise InputError(
            "training on a corpus needs gensim, which uv installs on first use, from the "
            f"internet. That failed:\n{done.stderr.strip()}"
        )
    return done.stdout.strip(), "-I"
