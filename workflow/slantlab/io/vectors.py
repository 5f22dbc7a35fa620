"""Reads word2vec text and binary, GloVe and .npz files."""

import logging
import re
import zipfile
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from io import BytesIO
from itertools import chain, islice
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from slantlab.errors import InputError
from slantlab.io.files import CHUNK_BYTES, Lines, check_unpacked_size, open_bytes, read_lines
from slantlab.io.progress import progress

MAX_DIMENSION = 10_000
MAX_TOKEN_BYTES = 10_000
PADDING = re.compile(rb"  +")
NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\ufffd]")
DECIMAL = re.compile(rb"[-+]?\d*\.\d+(e[-+]?\d+)?")

logger = logging.getLogger(__name__)
Chunk = tuple[list[bytes], np.ndarray]


@dataclass(frozen=True)
class Vectors:
    """Distinct words in file order, and one row of `matrix` for each."""

    words: list[str]
    matrix: np.ndarray

    def save(self, matrix: Path, words: Path) -> None:
        np.save(matrix, self.matrix)
        pq.write_table(pa.table({"word": pa.array(self.words, pa.string())}), words)

    @classmethod
    def load(cls, matrix: Path, words: Path) -> Vectors:
        return cls(pq.read_table(words)["word"].to_pylist(), np.load(matrix, mmap_mode="r"))


def find_words(wanted: Collection[str], known: Collection[str]) -> np.ndarray:
    """Each wanted word's place among the known ones, exactly as it is written, or -1."""
    found = pc.index_in(*(pa.array(words, pa.string()) for words in (wanted, known)))
    return np.asarray(found.fill_null(-1)).astype(np.int64)


def read_vectors(path: Path, only: Collection[str] | None = None) -> Vectors:
    """Keeps the first of duplicate words, and with `only` just those words."""
    wanted = None if only is None else {word.encode() for word in only}
    words: dict[str, None] = {}
    # A bytearray grows in place, so the matrix is never held twice.
    values, dimension, undecodable = bytearray(), 0, 0
    for tokens, matrix in progress(_chunks(path, wanted), f"Reading {path.name}"):
        dimension, rows = matrix.shape[1], []
        for row, token in enumerate(tokens):
            try:
                word = token.decode()
            except UnicodeDecodeError:
                undecodable += 1
                continue
            if word not in words and (wanted is None or token in wanted):
                words[word] = None
                rows.append(row)
        values += matrix[rows].data if rows else b""
    if not dimension:
        raise InputError(f"{path}: holds no vectors")
    if undecodable > max(10, len(words) / 10):
        raise InputError(f"{path}: {undecodable:,} tokens are not UTF-8; save the file as UTF-8")
    if undecodable:
        logger.warning("%s: skipped %d tokens that are not valid UTF-8", path, undecodable)
    return Vectors(list(words), np.frombuffer(values, np.float32).reshape(-1, dimension))


def _chunks(path: Path, wanted: set[bytes] | None) -> Iterator[Chunk]:
    with open_bytes(path) as (stream, name):
        if name.endswith(".npz") or _is_binary(path):
            read = _npz_chunks if name.endswith(".npz") else _binary_chunks
            for tokens, matrix in read(stream, path):
                if not (finite := np.isfinite(matrix).all(1)).all():
                    word = tokens[finite.argmin()].decode(errors="replace")
                    raise InputError(f"{path}: the vector of {word!r} holds NaN or infinity")
                yield tokens, matrix
            return
    yield from _text_chunks(path, wanted)


def _is_binary(path: Path) -> bool:
    """Whether the header is followed by bytes that no text has, and not by a row of numbers."""
    with open_bytes(path) as (stream, _):
        header, start = _header(stream.readline(100)), stream.read(2**18)
    if not header:
        return False
    row = start.lstrip().partition(b"\n")[0].split()
    is_numbers = len(row) > header[1] and _numeric(pa.array(row[len(row) - header[1] :]))
    return not is_numbers and bool(NOT_TEXT.search(start[:4096].decode(errors="replace")[:-1]))


def _check_dimension(path: Path, dimension: int) -> None:
    if not 0 < dimension <= MAX_DIMENSION:
        raise InputError(f"{path}: {dimension:,} dimensions; the limit is 1 to {MAX_DIMENSION:,}")


def _check_rows(path: Path, promised: int, found: int) -> None:
    if promised != found:
        raise InputError(
            f"{path}, line 1: the header promises {promised:,} rows but the file has {found:,}; "
            "is it cut short?"
        )


def _header(line: bytes) -> tuple[int, int] | None:
    match = re.fullmatch(rb"\s*(\d+)\s+(\d+)\s*", line)
    return (int(match[1]), int(match[2])) if match else None


def _text_chunks(path: Path, wanted: set[bytes] | None) -> Iterator[Chunk]:
    chunks = read_lines(path, checked=False)
    if (first := next(chunks, None)) is None:
        return
    if header := _header(first.text.view(pa.binary())[0].as_py()):
        first = first.filter(np.arange(len(first)) > 0)
        if not first:  # the chunk held only the header
            first = next(chunks, first)
    row = first.text.view(pa.binary())[0].as_py().rstrip() if first else b""
    if re.search(rb"\s\d+:\S+$", row):
        raise first.fault(0, "a sparse (ppmi) file of index:value pairs; use the dense sgns one")
    values = re.split(rb"[ \t]+", row)[1:]
    dimension = header[1] if header else len(values)
    _check_dimension(path, dimension)
    if len(values) > dimension and _numeric(pa.array(values)):
        raise first.fault(0, f"expected {dimension} values, found {len(values)}")

    numbered = [b"%d" % n for n in range(dimension + 1)]
    if not header and dimension >= 8 and values in (numbered[:-1], numbered[1:]):
        first = first.filter(np.arange(len(first)) > 0)  # pandas's or R's names of the columns

    count, threads, chunks = 0, pa.cpu_count(), chain([first], chunks)
    with ThreadPoolExecutor(threads) as pool:
        pending = []
        for lines in chunks:
            count += len(lines)
            pending.append(pool.submit(_parse, lines, dimension, wanted))
            if len(pending) > 2 * threads:
                yield pending.pop(0).result()
        yield from (job.result() for job in pending)
    if header:
        _check_rows(path, header[0], count)


def _parse(lines: Lines, dimension: int, wanted: set[bytes] | None) -> Chunk:
    trimmed = pc.ascii_rtrim(lines.text, "\t ").view(pa.binary())
    rows = [row.replace(b"\t", b" ") for row in trimmed.to_pylist()]
    gaps = [row.count(b" ") for row in rows]
    tokens, numbers, kept = [], [], []
    for index, (row, found) in enumerate(zip(rows, gaps, strict=True)):
        if found > dimension:  # perhaps padded, to line up its columns
            found = (row := PADDING.sub(b" ", row)).count(b" ")
        # A token may hold spaces, so the vector is the last `dimension` fields.
        *token, vector = row.split(b" ", max(found - dimension, 0) + 1)
        if found < dimension or (found > dimension and DECIMAL.fullmatch(token[-1])):
            raise lines.fault(index, f"expected {dimension} values, found {found}")
        word = b" ".join(token).strip(b" ")
        if wanted is None or word in wanted:
            tokens.append(word)
            numbers.append(vector)
            kept.append(index)
    fields = pc.split_pattern(pa.array(numbers, pa.binary()), b" ")
    try:
        matrix = np.asarray(fields.flatten().cast(pa.float32())).reshape(-1, dimension)
    except pa.ArrowInvalid as error:
        row = next(row for row in range(len(fields)) if not _numeric(fields[row].values))
        raise lines.fault(kept[row], "holds a value that is not a number") from error
    if not (finite := np.isfinite(matrix).all(1)).all():
        raise lines.fault(kept[finite.argmin()], "holds NaN or an infinite value")
    return tokens, matrix


def _numeric(fields: pa.Array) -> bool:
    try:
        fields.cast(pa.float32())
    except pa.ArrowInvalid:
        return False
    return True


def _binary_chunks(stream: IO[bytes], path: Path) -> Iterator[Chunk]:
    header = _header(stream.readline(100))
    assert header
    _check_dimension(path, dimension := header[1])
    record = re.compile(rb"\n?([^ ]{0,%d}) (.{%d})" % (MAX_TOKEN_BYTES, 4 * dimension), re.DOTALL)
    rest, count = b"", 0
    while len(rest) < CHUNK_BYTES and (block := stream.read(CHUNK_BYTES)):
        rest, matches, end = rest + block, [], 0
        while match := record.match(rest, end):
            matches.append(match)
            end = match.end()
        rest, count = rest[end:], count + len(matches)
        values = np.frombuffer(b"".join(match[2] for match in matches), "<f4")
        yield [match[1] for match in matches], values.reshape(-1, dimension)
    _check_rows(path, header[0], count)
    if rest.strip():
        raise InputError(f"{path}: data follows the last of the {count:,} rows")


def _npz_chunks(stream: IO[bytes], path: Path) -> Iterator[Chunk]:
    content = BytesIO(stream.read())  # a zip needs cheap seeks, which a compressed stream lacks
    check_unpacked_size(path, sum(i.file_size for i in zipfile.ZipFile(content).infolist()))
    content.seek(0)
    with np.load(content, allow_pickle=False) as arrays:
        if not {"vocab", "embedding"} <= set(arrays):
            raise InputError(f"{path}: expected the arrays `vocab` and `embedding`")
        try:
            vocab, matrix = arrays["vocab"], arrays["embedding"]
        except ValueError as error:
            raise InputError(
                f"{path}: holds a pickled array, which is unsafe to open; "
                "use the text form of these vectors"
            ) from error
    if matrix.ndim != 2 or vocab.shape != matrix.shape[:1]:
        raise InputError(f"{path}: {vocab.size:,} words but an array of shape {matrix.shape}")
    _check_dimension(path, matrix.shape[1])
    tokens = (w if isinstance(w, bytes) else str(w).encode(errors="surrogatepass") for w in vocab)
    for rows in np.array_split(matrix, len(matrix) // 10_000 + 1):
        yield list(islice(tokens, len(rows))), rows.astype(np.float32)
