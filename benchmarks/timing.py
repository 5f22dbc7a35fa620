"""The seconds that a function or a command takes."""

import subprocess
import sys
import time
from functools import partial


def timed(function, *arguments):
    began = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - began


def command(*arguments):
    words = [sys.executable, "-m", "slantlab", *map(str, arguments)]
    return timed(partial(subprocess.run, words, check=True, capture_output=True))
