"""A corpus's documents: the lines of a text file, the rows of a table, or the files of a folder."""

import logging
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from slantlab.errors import InputError
from slantlab.io.chunks import read_chunks
from slantlab.io.files import MAX_LINE_BYTES, in_batches, open_bytes, text_lines
from slantlab.io.names import plain_name
from slantlab.io.signatures import TABLE_SUFFIXES
from slantlab.io.writing import visible_files

TEXT_FILE = re.compile(r"\.txt(\.(gz|bz2|xz|zip))?$")
# As running text, their markup would become words.
NOT_READ = (".xml", ".html")

logger = logging.getLogger(__name__)


def read_documents(
    corpus: Path, encoding: str, text: str | None, where: Mapping[str, list[str]]
) -> Iterator[str]:
    """`text` is a table's column of texts, and `where` has the values that a row must have."""
    if corpus.is_dir():
        if text or where:
            raise InputError(f"{corpus}: is a folder, but `text` and `where` are for a table")
        return _files(corpus, encoding)
    with open_bytes(corpus) as (_, name):  # an archive's is that of the file inside
        suffix = Path(name).suffix
    if suffix in NOT_READ:
        raise InputError(f"{corpus}: a {suffix} file is not read; save it as CSV, Parquet or text")
    if text or where or suffix in TABLE_SUFFIXES:
        conditions = {plain_name(column): values for column, values in where.items()}
        return _rows(corpus, encoding, plain_name(text or "text"), conditions)
    return text_lines(corpus, encoding)


def _files(folder: Path, encoding: str) -> Iterator[str]:
    files = visible_files(folder)
    others = [file for file in files if not TEXT_FILE.search(file.name.lower())]
    if len(others) == len(files):
        raise InputError(f"{folder}: holds no .txt file")
    if others:
        logger.warning("Left out %d file(s) that are not .txt, such as %s", len(others), others[0])
    for file in sorted({*files} - {*others}):
        # No document is that long, so a larger file holds several.
        yield from map("".join, in_batches(text_lines(file, encoding), MAX_LINE_BYTES))


def _rows(path: Path, encoding: str, text: str, where: dict[str, list[str]]) -> Iterator[str]:
    seen: dict[str, set[str]] = {column: set() for column in where}
    wanted = {column: {*_comparable(pd.Series(values))} for column, values in where.items()}
    columns, count = [*dict.fromkeys([text, *where])], 0
    for table in read_chunks(path, columns, encoding=encoding, chunk_bytes=MAX_LINE_BYTES):
        texts = table.cells[text]
        for column, values in wanted.items():
            cells = _comparable(table.cells[column])
            seen[column] |= {*cells.unique()}
            texts = texts.where(cells.isin(values))
        count += texts.count()
        yield from texts.dropna()
    for column, values in wanted.items():
        if absent := sorted(values - seen[column]):
            some = ", ".join(sorted(seen[column])[:10])
            raise InputError(f"{path}: no row has the `{column}` {absent[0]}; it has {some}")
    if not count:
        raise InputError(f"{path}: no row meets all of `where`")
    logger.info("Read %s rows of %s", f"{count:,}", path)


def _comparable(values: pd.Series) -> pd.Series:
    """`Left` is `left`, the year `2016.0` is `2016`, and a day is its midnight."""
    plain = values.str.normalize("NFKC").str.strip(" .").str.lower()
    return plain.str.replace(r"^([\d-]+)(\.0| 00:00:00[.0]*)$", r"\1", regex=True)
