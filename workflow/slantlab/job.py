"""Runs one stage for a workflow rule: `python job.py CALL LOG`, where `rules.py` wrote CALL."""

import importlib.util
import json
import logging
import pkgutil
import sys
from pathlib import Path


def import_this_package() -> None:
    """Imports the source beside this file, whatever the job's environment has installed."""
    spec = importlib.util.spec_from_file_location(
        "slantlab", Path(__file__).with_name("__init__.py")
    )
    assert spec
    assert spec.loader
    sys.modules["slantlab"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["slantlab"])


def main() -> None:
    import_this_package()
    from slantlab.errors import InputError

    call = json.loads(sys.argv[1])
    log = logging.getLogger("slantlab")
    log.setLevel(logging.INFO)
    log.addHandler(logging.FileHandler(sys.argv[2], "w", "utf-8"))
    log.addHandler(logging.StreamHandler())
    files = {
        name: Path(paths) if isinstance(paths, str) else [Path(path) for path in paths]
        for name, paths in call["files"].items()
    }
    try:
        pkgutil.resolve_name(call["stage"])(**files, **call["settings"])
    except InputError as error:
        log.error("Error: %s", error)
        sys.exit(1)
    except Exception:
        log.exception("%s failed", call["stage"])
        sys.exit(1)


if __name__ == "__main__":
    main()
