"""MIND may be downloaded only after its licence is accepted."""

from collections.abc import Iterable
from datetime import UTC, datetime

from slantlab.errors import InputError
from slantlab.io.locations import cache

TERMS = (
    "MIND is under the Microsoft Research License Terms (non-commercial research, no "
    "redistribution), linked from https://msnews.github.io/"
)
RECORD = "mind-licence-accepted"


def accept_licence() -> None:
    cache().mkdir(parents=True, exist_ok=True)
    (cache() / RECORD).write_text(f"{TERMS}\nAccepted {datetime.now(UTC):%Y-%m-%d}\n")


def require_licence(downloads: Iterable[str]) -> None:
    if any(name.startswith("mind-") for name in downloads) and not (cache() / RECORD).exists():
        raise InputError(
            f"{TERMS}. Read them and, if you agree, run `slantlab accept-mind-licence` once "
            "(in a checkout: .venv/bin/slantlab)"
        )
