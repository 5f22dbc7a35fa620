"""Copies a training out of the store, as the current one."""

from pathlib import Path

from slantlab.errors import InputError
from slantlab.pipeline import store as stored


def copy_training(ticket: Path, store: Path, note: Path, **files: Path) -> None:
    if not stored.is_whole(entry := store / stored.read_ticket(ticket)):
        ticket.unlink()
        raise InputError(f"{entry} is gone or was changed; run again to train it anew")
    stored.copy_training(entry, note.parent)
