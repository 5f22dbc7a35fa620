"""Runs one stage for a workflow rule: `python job.py CALL LOG`, where `rules.py` wrote CALL."""

import atexit
import gc
import importlib.util
import json
import logging
import pkgutil
import platform
import resource
import sys
import time
from pathlib import Path
from typing import Any


def import_this_package() -> None:
    """Imports the source beside this file, whatever the job's environment has installed."""
    spec = importlib.util.spec_from_file_location(
        "slantlab", Path(__file__).with_name("__init__.py")
    )
    assert spec
    assert spec.loader
    sys.modules["slantlab"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["slantlab"])


def load(stage: str) -> Any:
    # Collecting garbage among torch's modules would take a third of a short job's time.
    gc.disable()
    function = pkgutil.resolve_name(stage)
    gc.freeze()
    gc.enable()
    atexit.register(gc.freeze)
    return function


def main() -> None:
    import_this_package()
    from slantlab.errors import InputError

    call, began = json.loads(sys.argv[1]), time.perf_counter()
    log = logging.getLogger("slantlab")
    log.setLevel(logging.DEBUG)
    log.addHandler(logging.FileHandler(sys.argv[2], "w", "utf-8"))
    log.addHandler(terminal := logging.StreamHandler())
    terminal.setLevel(logging.INFO)
    files = {
        name: Path(paths) if isinstance(paths, str) else [Path(path) for path in paths]
        for name, paths in call["files"].items()
    }
    try:
        load(call["stage"])(**files, **call["settings"])
    except InputError as error:
        log.error("Error: %s", error)
        sys.exit(1)
    except Exception:
        log.exception("%s failed", call["stage"])
        sys.exit(1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak_mb = peak / (2**20 if sys.platform == "darwin" else 2**10)
    log.debug(
        "Took %.1f s and %.0f MB on %s", time.perf_counter() - began, peak_mb, platform.node()
    )


if __name__ == "__main__":
    main()
