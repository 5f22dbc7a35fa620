"""Records what a study ran on: config, versions, input hashes and hardware."""

import json
import os
import platform
import re
from datetime import UTC, datetime
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from slantlab.fingerprint import code_fingerprint, file_digest
from slantlab.locations import PACKAGE


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return named[1] if named else platform.machine()


def record(inputs: list[Path], tables: list[Path], file: Path, config: dict[str, Any]) -> None:
    modules = [
        ".".join(p.relative_to(PACKAGE.parent).with_suffix("").parts) for p in PACKAGE.rglob("*.py")
    ]
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    facts = {
        "finished": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        "code": code_fingerprint(*modules),
        "hardware": (
            f"{processor()}, {os.cpu_count()} cores, {memory / 2**30:.0f} GiB, "
            f"{platform.platform()}"
        ),
        "config": config,
        "inputs": {str(path): file_digest(path) for path in inputs},
        "tables": {path.name: file_digest(path) for path in tables},
        "versions": {"python": platform.python_version()}
        | dict(sorted((package.name.lower(), package.version) for package in distributions())),
    }
    file.write_text(json.dumps(facts, indent=2, ensure_ascii=False), "utf-8")
