"""Hashes of code and of data: what Snakemake cannot see for itself."""

import ast
import hashlib
import json
from contextlib import suppress
from functools import cache
from pathlib import Path

from slantlab.locations import PACKAGE

DIGESTS = Path(".snakemake/slantlab-digests")


def code_fingerprint(*targets: str) -> str:
    """Covers the modules that define `targets` and all of the package that they import.

    Comments, docstrings and layout do not count.
    """
    pending, texts = [_module(target) for target in targets], {}
    while pending:
        if (path := pending.pop()) not in texts:
            texts[path], imported = _parse(path)
            pending += imported
    return hashlib.sha256("".join(sorted(texts.values())).encode()).hexdigest()[:16]


def _module(name: str) -> Path:
    """The file of a dotted name, or of the module that holds it."""
    path = PACKAGE.joinpath(*name.split(".")[1:])
    for candidate in (path.with_suffix(".py"), path / "__init__.py"):
        # Listing the folder keeps `nrms.NRMS` from matching nrms.py on a case-blind disk.
        if candidate.is_file() and candidate in candidate.parent.iterdir():
            return candidate
    return _module(name.rpartition(".")[0])


@cache
def _parse(path: Path) -> tuple[str, list[Path]]:
    tree, names = ast.parse(path.read_bytes()), []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package = path.relative_to(PACKAGE.parent).parts[: -node.level] if node.level else ()
            parent = ".".join(filter(None, [*package, node.module]))
            names += [f"{parent}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(
            node
        ):
            node.body = node.body[1:]
    return ast.unparse(tree), [_module(name) for name in names if name.startswith("slantlab.")]


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_digest(path: Path) -> str:
    """The SHA-256 of a file, remembered for as long as the file is not written to."""
    stat = path.stat()
    state = [str(path.resolve()), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]
    note = DIGESTS / hashlib.sha256(json.dumps(state).encode()).hexdigest()
    with suppress(FileNotFoundError):
        if digest := note.read_text():  # empty while another job writes it
            return digest
    DIGESTS.mkdir(parents=True, exist_ok=True)
    note.write_text(digest := checksum(path))
    return digest
