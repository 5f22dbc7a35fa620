"""The seconds that a function or a command takes."""

import subprocess
import sys
import time
from functools import partial


def timed(function, *arguments):
    began = _now()
    function(*arguments)
    return _now() - began


def _now():
    """Once a GPU has done what it was given."""
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter()


def command(*arguments):
    words = [sys.executable, "-m", "slantlab", *map(str, arguments)]
    return timed(partial(subprocess.run, words, check=True, capture_output=True))
