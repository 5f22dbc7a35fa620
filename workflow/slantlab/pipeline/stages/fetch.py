"""Links a download into the run, and unpacks MIND."""

import shutil
from functools import partial
from pathlib import Path

from slantlab.errors import InputError
from slantlab.io.chunks import has_column
from slantlab.io.downloads import Reader, obtain
from slantlab.io.files import open_bytes, require_intact
from slantlab.io.origins import Download
from slantlab.io.vectors import read_vectors


def fetch(
    link: Path, name: str, download: Download, content: str = "", local_copy: Path | None = None
) -> None:
    """`content` is `vectors` or `headlines`; any other file need only unpack."""
    readers: dict[str, Reader] = {
        "vectors": partial(_require_shape, shape=download.shape),
        "headlines": _require_header,
    }
    link.symlink_to(obtain(name, download, readers.get(content, require_intact)))


def _require_shape(file: Path, shape: tuple[int, int] | None) -> None:
    """Copies differ by a few special tokens."""
    rows, dimension = read_vectors(file, only=None if shape else ()).matrix.shape
    if shape and (dimension != shape[1] or abs(rows - shape[0]) > 0.001 * shape[0]):
        raise InputError(
            f"{file}: holds {rows:,} × {dimension} vectors, but its download's `shape` is "
            f"{shape[0]:,} × {shape[1]}"
        )


def _require_header(file: Path) -> None:
    require_intact(file)
    if not has_column(file, "sentence"):
        raise InputError(f"{file}: has no column `sentence`")


def unpack_mind(archive: Path, files: list[Path]) -> None:
    """Takes members by their base names, so that no path inside an archive is ever followed."""
    for file in files:
        with open_bytes(archive, file.name) as (stream, _), file.open("wb") as out:
            shutil.copyfileobj(stream, out)
