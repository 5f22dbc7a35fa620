"""Shows a training of the store as the current one."""

from pathlib import Path

from slantlab.pipeline.store import link_ticket


def link(ticket: Path, store: Path, note: Path, **files: Path) -> None:
    link_ticket(ticket, store, note.parent)
