"""Opens plain, compressed and archived files, and reads their lines in numbered chunks."""

import bz2
import codecs
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from slantlab.errors import InputError, Rows
from slantlab.io.signatures import (
    PARQUET,
    START_BYTES,
    WORKBOOKS,
    require_no_pointer,
    require_readable,
)

MAX_LINE_BYTES = 2**24
MAX_UNPACKED_BYTES = 2**35
MAX_WHOLE_BYTES = 2**30
CHUNK_BYTES = 2**22

DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


@contextmanager
def open_bytes(path: Path, member: str | None = None) -> Iterator[tuple[IO[bytes], str]]:
    """The unpacked content and its name. From an archive: `member`, or else its only file."""
    name = path.name.lower()
    with reporting_damage(path), ExitStack() as stack:
        require_no_pointer(path)
        stream: Any
        if name.endswith(".zip"):
            archive = stack.enter_context(zipfile.ZipFile(path))
            sizes = {i.filename: i.file_size for i in archive.infolist() if not i.is_dir()}
            name = _choose_member(path, sizes, member)
            stream = archive.open(name)
        elif name.endswith((".tar.gz", ".tgz")):
            tar = stack.enter_context(tarfile.open(path))
            name = _choose_member(path, {i.name: i.size for i in tar if i.isfile()}, member)
            stream = tar.extractfile(name)
        elif (suffix := path.suffix.lower()) in DECOMPRESSORS:
            stream, name = DECOMPRESSORS[suffix](path), path.stem
        else:
            stream = path.open("rb")
        require_readable(path, stack.enter_context(stream).peek(START_BYTES), name.lower())
        yield stream, name.lower()


def read_whole(path: Path) -> bytearray:
    content = bytearray()
    with open_bytes(path) as (stream, _):
        while block := stream.read(CHUNK_BYTES):
            content += block
            require_fits_whole(path, len(content))
    return content


def require_fits_whole(path: Path, size: int) -> None:
    if size > MAX_WHOLE_BYTES:
        raise InputError(f"{path}: over the limit of {MAX_WHOLE_BYTES >> 30} GiB for such a table")


@contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        cause = getattr(error, "strerror", None) or f"damaged or cut short ({error})"
        raise InputError(f"{path}: {cause}") from error


def _choose_member(path: Path, sizes: dict[str, int], member: str | None) -> str:
    visible = [name for name in sizes if not Path(name).name.startswith(".")]
    names = [name for name in visible if member in (None, Path(name).name)]
    if len(names) != 1:
        raise InputError(f"{path}: expected one {member or 'file'} inside, found {len(names)}")
    check_unpacked_size(path, sizes[names[0]])
    return names[0]


def require_intact(path: Path) -> None:
    """Unpacks it all, which tests an archive's own checksums."""
    if zipfile.is_zipfile(path):
        with reporting_damage(path), zipfile.ZipFile(path) as archive:
            check_unpacked_size(path, sum(member.file_size for member in archive.infolist()))
            if damaged := archive.testzip():
                raise InputError(f"{path}: its {damaged} is damaged")
        return
    with open_bytes(path) as (stream, _):
        size = 0
        while block := stream.read(CHUNK_BYTES):
            check_unpacked_size(path, size := size + len(block))


def check_unpacked_size(path: Path, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"{path}: unpacks to over the limit of {MAX_UNPACKED_BYTES >> 30} GiB")


def decode(data: bytes | bytearray, encoding: str, path: Path, first_line: int = 1) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise _not_text(path, first_line, encoding, error) from error


def _not_text(path: Path, first_line: int, encoding: str, error: UnicodeError) -> InputError:
    if isinstance(error, UnicodeDecodeError):
        first_line += error.object.count(b"\n", 0, error.start)
    return InputError(
        f"{path}, line {first_line}: not valid {encoding}. Save the file as UTF-8 or, for a table "
        "or corpus, name its `encoding` (such as gb18030) in the config or with --encoding"
    )


def _too_long(path: Path, line: int) -> InputError:
    return InputError(f"{path}, line {line}: longer than the limit of {MAX_LINE_BYTES >> 20} MiB")


def text_lines(path: Path, encoding: str) -> Iterator[str]:
    """Running text in any encoding, with any line ends."""
    with open_bytes(path) as (stream, _):
        text, number, size = io.TextIOWrapper(stream, encoding), 1, 0
        try:
            while line := text.readline(MAX_LINE_BYTES + 1):
                if len(line) > MAX_LINE_BYTES:
                    raise _too_long(path, number)
                check_unpacked_size(path, size := size + len(line))
                yield line.removeprefix("\ufeff")
                number += 1
        except UnicodeError as error:
            raise _not_text(path, number, encoding, error) from error


def in_batches(texts: Iterable[str], characters: int) -> Iterator[list[str]]:
    """Each batch ends with the text that takes it past that many characters."""
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        if (size := size + len(text)) > characters:
            yield batch
            batch, size = [], 0
    yield batch


@dataclass(frozen=True)
class Lines(Rows):
    """Some non-blank lines of a file, with their line numbers."""

    path: Path
    text: pa.Array
    numbers: np.ndarray

    def __len__(self) -> int:
        return len(self.numbers)

    def filter(self, keep: Any) -> Lines:
        keep = np.asarray(keep)
        return self if keep.all() else Lines(self.path, self.text.filter(keep), self.numbers[keep])

    def place(self, row: int) -> str:
        return f"{self.path}, line {self.numbers[row]}"

    def columns(self, count: int) -> list[pa.Array]:
        """Tab-separated fields. Quotes are ordinary characters; tabs past the last are ignored."""
        fields = pc.split_pattern(self.text, "\t", max_splits=count - 1)
        self.require_all(
            pc.equal(pc.list_value_length(fields), count),
            lambda row: f"expected {count} tab-separated columns, found {len(fields[row])}",
        )
        *columns, last = (pc.list_element(fields, index) for index in range(count))
        last = pc.ascii_rtrim(last, "\t ")
        extra = np.asarray(pc.match_substring(last, "\t"))
        self.require_all(~extra, f"expected {count} tab-separated columns, found more")
        return [*columns, last]


def read_lines(path: Path, checked: bool = True, member: str | None = None) -> Iterator[Lines]:
    """Of UTF-8 text. Unless it is `checked`, any bytes pass."""
    with open_bytes(path, member) as (stream, name):
        if name.endswith((*PARQUET, *WORKBOOKS)):
            raise InputError(f"{path}: is a table, but a text file is needed here")
        first_line, size = 1, 0
        while block := stream.read(CHUNK_BYTES) + stream.readline(MAX_LINE_BYTES + 1):
            check_unpacked_size(path, size := size + len(block))
            if first_line == 1:
                block = block.removeprefix(codecs.BOM_UTF8)
            if first_line == 1 and b"\r" in block and b"\n" not in block:  # from Excel for Mac
                block = (block + stream.read(MAX_WHOLE_BYTES)).replace(b"\r", b"\n")
                require_fits_whole(path, len(block))
            if len(block) - block.rfind(b"\n", 0, -1) > MAX_LINE_BYTES:
                raise _too_long(path, first_line + block.count(b"\n", 0, -1))
            if checked:
                decode(block, "utf-8", path, first_line)
            rows = pa.array(block.split(b"\n"), pa.binary())
            text = pc.ascii_rtrim(rows.view(pa.string()), "\r ")
            lines = Lines(path, text, first_line + np.arange(len(text)))
            first_line += len(text) - 1
            if lines := lines.filter(pc.match_substring_regex(text.view(pa.binary()), r"\S")):
                yield lines
