"""Gathers the rows of a log table into impressions, in whatever order they come."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa

from slantlab.io.chunks import read_chunks
from slantlab.io.names import Aliases
from slantlab.io.progress import progress
from slantlab.io.tables import Table
from slantlab.news.formats.clicked import parse_clicked
from slantlab.news.formats.tables import news_rows
from slantlab.news.pools import Pool
from slantlab.ragged import Ragged

KEYS = ("user_id", "time", "impression_id")
BUCKETS, CHUNK_BYTES = 64, 2**24  # large chunks, since each is cut into that many


@dataclass(frozen=True)
class Gathered:
    """One row an impression. `keys` has those of `KEYS` that the log has, by its first line."""

    keys: Table
    candidates: Ragged
    clicked: Ragged

    def take(self, rows: np.ndarray) -> Gathered:
        keys = replace(self.keys, cells=self.keys.cells.iloc[rows])
        return Gathered(keys, self.candidates.take(rows), self.clicked.take(rows))


def gather(log: Path, pool: Pool, encoding: str, aliases: Aliases, scratch: Path) -> Gathered:
    """Rows that agree in user, time and impression id are one impression.

    The rows are first dealt into files by user, so that only one such file is in memory at a time.
    """
    with TemporaryDirectory(dir=scratch, prefix=".rows-") as folder:
        files = _deal(log, pool, encoding, aliases, Path(folder))
        keys, shown, clicks = zip(
            *map(_impressions, progress(files, "Sorting the log")), strict=True
        )
    return Gathered(
        Table(str(log), pd.concat(keys)),
        Ragged.concatenate([*shown]),
        Ragged.concatenate([*clicks]),
    )


def _deal(log: Path, pool: Pool, encoding: str, aliases: Aliases, folder: Path) -> list[Path]:
    writers: dict[Path, pa.ipc.RecordBatchStreamWriter] = {}
    chunks = read_chunks(
        log,
        ["user_id", "news_id"],
        [*KEYS[1:], "clicked"],
        encoding,
        aliases=aliases,
        chunk_bytes=CHUNK_BYTES,
    )
    with ExitStack() as stack:
        for chunk in progress(chunks, f"Reading {log.name}"):
            columns = {key: pa.array(chunk.text(key)) for key in KEYS if key in chunk.cells}
            # The news, and in the lowest bit whether it was clicked.
            columns["shown"] = (2 * news_rows(chunk, pool) + parse_clicked(chunk)).astype(np.int32)
            rows = pa.table(columns | {"line": chunk.cells.index.to_numpy()}).combine_chunks()
            buckets = _buckets(rows["user_id"].chunk(0))
            rows, counts = rows.take(buckets.argsort(kind="stable")), np.bincount(buckets)
            for bucket in np.flatnonzero(counts):
                if (file := folder / str(bucket)) not in writers:
                    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
                    stream = pa.ipc.new_stream(str(file), rows.schema, options=options)
                    writers[file] = stack.enter_context(stream)
                writers[file].write(rows.slice(counts[:bucket].sum(), counts[bucket]))
    return sorted(writers)


def _buckets(ids: pa.Array) -> np.ndarray:
    """A hash of each id's bytes that is rough, but takes no loop in Python."""
    _, offsets, data = ids.cast(pa.large_string()).buffers()
    starts = np.frombuffer(offsets, np.int64)[ids.offset :][: len(ids) + 1]
    characters = Ragged(np.frombuffer(data, np.uint8)[starts[0] : starts[-1]], np.diff(starts))
    scramble = np.random.default_rng(0).integers(256, size=256, dtype=np.uint8)
    return (characters.lookup(scramble).sums() % BUCKETS).astype(np.uint8)


def _impressions(file: Path) -> tuple[pd.DataFrame, Ragged, Ragged]:
    with pa.ipc.open_stream(str(file)) as stream:
        rows = stream.read_all().combine_chunks()
    file.unlink()
    keys, groups = [key for key in KEYS if key in rows.column_names], np.zeros(len(rows), np.int64)
    for key in keys:
        codes = np.asarray(rows[key].chunk(0).dictionary_encode().indices)
        groups = pd.factorize(groups << 32 | codes)[0]
    # Groups are numbered as they first occur, so a new highest number marks a first row.
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(groups), prepend=-1))
    shown = np.sort(groups << 32 | rows["shown"].to_numpy()).astype(np.int32)
    candidates = Ragged(shown >> 1, np.bincount(groups))
    first_rows = rows.take(firsts).select([*keys, "line"]).to_pandas().set_index("line")
    return first_rows, candidates, candidates.with_values(shown & 1 == 1)
