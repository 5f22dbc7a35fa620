"""Imports large libraries quickly."""

import atexit
import gc
import pkgutil
import sys
from typing import Any


def import_quickly(name: str) -> Any:
    """The object of a dotted name, for a process that keeps it until it ends.

    Collecting garbage among torch's modules would take a third of a short job's time. So this
    pauses the collector, and makes it rarer for the libraries that are imported later.
    """
    gc.disable()
    found = pkgutil.resolve_name(name)
    gc.freeze()
    gc.set_threshold(10_000, 50, 50)
    gc.enable()
    atexit.register(_skip_the_last_collection)
    return found


def _skip_the_last_collection() -> None:
    # Triton, which transformers imports, would list every uncollected object of its own as a leak.
    if "triton" in sys.modules:
        gc.unfreeze()
    else:
        gc.freeze()
