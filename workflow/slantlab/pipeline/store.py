"""Finished trainings, kept by what they are: settings, seed, the data's content and the code.

A model's folder under `news/models/` holds links to one of these, so no run can lose a training.
"""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path

from slantlab.errors import InputError
from slantlab.io.writing import checksum, write_json
from slantlab.pipeline.records import Environment, file_digest

NOTE = "training.json"

logger = logging.getLogger(__name__)


class Entry:
    """One training's folder in the store. Its note says what it is and what made it."""

    def __init__(self, store: Path, label: str, identity: Mapping[str, object]) -> None:
        self.identity = identity
        key = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:16]
        self.folder = store / f"{label}-{key}"

    def provide(
        self, make: Callable[[Path], Environment | None], worker: str, again: bool = False
    ) -> Environment:
        """Calls `make` on an empty folder, unless the training is here already.

        The folder outlives a failure, so `make` can resume from a checkpoint in it. Each `worker`
        has its own, since two names in a config can stand for the same training.
        """
        found = is_whole(self.folder)
        if found and not again:
            logger.info("Found in %s, so nothing is trained", self.folder)
        else:
            work = self.folder.with_name(f"{self.folder.name}.{worker}.unfinished")
            work.mkdir(parents=True, exist_ok=True)
            environment = asdict(make(work) or Environment.here())
            for leftover in work.glob(".*"):  # of a write that was killed
                leftover.unlink()
            files = {
                file.name: checksum(file) for file in sorted(work.iterdir()) if file.name != NOTE
            }
            write_json({**self.identity, "environment": environment, "files": files}, work / NOTE)
            if self.folder.exists() and (found or not is_whole(self.folder)):
                self.folder.rename(f"{self.folder}.replaced-{os.urandom(2).hex()}")
            try:
                work.rename(self.folder)
            except OSError:
                if not is_whole(self.folder):
                    raise
                shutil.rmtree(work)  # another worker finished the same training first
        return Environment(**read_note(self.folder)["environment"])

    def write_ticket(self, ticket: Path) -> None:
        """A ticket names the entry that a model and seed of the config stand for."""
        write_json({"entry": self.folder.name, "files": read_note(self.folder)["files"]}, ticket)


def read_note(folder: Path) -> dict[str, dict]:
    return dict(json.loads((folder / NOTE).read_bytes()))


def read_ticket(ticket: Path) -> str:
    return str(json.loads(ticket.read_bytes())["entry"])


def is_whole(folder: Path) -> bool:
    try:
        files = read_note(folder)["files"]
        return all(file_digest(folder / name) == digest for name, digest in files.items())
    except (FileNotFoundError, ValueError):
        return False


def link_ticket(ticket: Path, store: Path, folder: Path) -> None:
    """Makes `folder` show the entry that the ticket names."""
    if not is_whole(entry := store / read_ticket(ticket)):
        ticket.unlink()
        raise InputError(f"{entry} is gone or was changed; run again to train it anew")
    link_entry(entry, folder)


def link_entry(entry: Path, folder: Path) -> None:
    for name in [NOTE, *read_note(entry)["files"]]:
        link(entry / name, folder / name)


def link(source: Path, target: Path) -> None:
    """A hard link takes no space, and is a whole file to whoever copies it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    try:
        target.hardlink_to(source)
    except OSError:  # some cluster file systems have none
        shutil.copyfile(source, target)
