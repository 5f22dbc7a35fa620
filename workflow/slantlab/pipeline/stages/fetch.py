"""Links a download into the run, and unpacks MIND."""

import shutil
from pathlib import Path

from slantlab.io.downloads import obtain
from slantlab.io.files import open_bytes
from slantlab.io.origins import Download


def fetch(link: Path, name: str, download: Download, local_copy: Path | None = None) -> None:
    link.symlink_to(obtain(name, download))


def unpack_mind(archive: Path, files: list[Path]) -> None:
    """Takes members by their base names, so that no path inside an archive is ever followed."""
    for file in files:
        with open_bytes(archive, file.name) as (stream, _), file.open("wb") as out:
            shutil.copyfileobj(stream, out)
