"""Writes files whole or not at all, and keeps track of which files in a folder are slantlab's."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


def visible_files(path: Path) -> list[Path]:
    """All in a folder and below it, in order, but for hidden ones; or else the file itself."""
    if not path.is_dir():
        return [path]
    files = (file for file in path.rglob("*") if file.is_file())
    return sorted(f for f in files if not any(n[0] == "." for n in f.relative_to(path).parts))


def checksum(path: Path) -> str:
    """The SHA-256 of a file; or of the names and checksums of a folder's."""
    if path.is_dir():
        files = [(str(file.relative_to(path)), checksum(file)) for file in visible_files(path)]
        return hashlib.sha256(json.dumps(files).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that replaces `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(4).hex()}.{path.name}")
    partial.touch()
    usual_mode = partial.stat().st_mode
    try:
        yield partial
        partial.chmod(usual_mode)  # safetensors would leave it readable by its owner alone
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_json(content: object, path: Path) -> None:
    with replacing(path) as partial:
        partial.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", "utf-8")


class Manifest:
    """Lists the files that slantlab wrote in its folder, with checksums. It deletes no others."""

    def __init__(self, path: Path) -> None:
        self.folder, self.path = path.parent, path
        self.files: dict[str, str] = (
            json.loads(self.path.read_bytes()) if self.path.exists() else {}
        )

    def add(self, checksums: dict[str, str]) -> None:
        self.files |= checksums
        write_json(self.files, self.path)

    def add_as_they_are(self, names: Iterable[str]) -> None:
        paths = {name: self.folder / name for name in names}
        self.add({name: checksum(path) for name, path in paths.items() if path.is_file()})

    def is_ours(self, name: str) -> bool:
        """A file that someone has changed since is theirs."""
        path = self.folder / name
        inside = path.resolve().is_relative_to(self.folder.resolve())
        return inside and path.is_file() and checksum(path) == self.files.get(name)

    def delete(self, names: Iterable[str]) -> None:
        for name in list(names):
            is_ours = self.is_ours(name)
            del self.files[name]
            if is_ours:
                (self.folder / name).unlink()
                for parent in Path(name).parents[:-1]:
                    if not any((self.folder / parent).iterdir()):
                        (self.folder / parent).rmdir()
        write_json(self.files, self.path)
