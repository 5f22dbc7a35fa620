"""Finished trainings, kept by what they are: settings, seed, the data's content and the code.

A model's folder under `news/models/` is a copy of one of these, so no run can lose a training.
"""

import json
import logging
import os
import shutil
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path

from slantlab.io.writing import checksum, replacing, short_hash, write_json
from slantlab.pipeline.records import Environment, file_digest

NOTE = "training.json"

logger = logging.getLogger(__name__)


class StoredTraining:
    """One training's folder in the store. Its note says what it is and what made it."""

    def __init__(self, store: Path, label: str, identity: Mapping[str, object]) -> None:
        self.identity = identity
        key = short_hash(json.dumps(identity, sort_keys=True))
        self.folder = store / f"{label}-{key}"

    def provide(
        self, make: Callable[[Path], Environment | None], worker: str, again: bool = False
    ) -> Environment:
        """Calls `make` on a folder to work in, unless the training is here already.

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
            note = {**self.identity, "entry": self.folder.name, "environment": environment}
            write_json(note | {"files": files}, work / NOTE)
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
    except FileNotFoundError, ValueError:
        return False


def copy_training(source: Path, target: Path) -> None:
    """A copy and no link, so that nothing done to one can harm the other."""
    for name in [NOTE, *read_note(source)["files"]]:
        with replacing(target / name) as partial:
            shutil.copyfile(source / name, partial)


def current_copies(folder: Path) -> list[Path]:
    """The folders of a run that hold a copy of a training."""
    patterns = ("news/models/*/*", "embeddings/vectors/*")
    return sorted(note.parent for each in patterns for note in folder.glob(f"{each}/{NOTE}"))


def restore_from_copies(folder: Path) -> None:
    """Puts back what the store has lost, before a run replaces the last copy of it."""
    for copy in current_copies(folder):
        if is_whole(copy):
            entry = folder / "store" / str(read_note(copy)["entry"])
            if not is_whole(entry):
                copy_training(copy, entry)
