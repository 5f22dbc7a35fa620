"""Reads a table that may be larger than memory, a chunk at a time."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv
import pyarrow.parquet as pq

from slantlab.errors import InputError
from slantlab.io.files import open_bytes
from slantlab.io.names import plain_name
from slantlab.io.tables import Table, find_header, parquet_cells, tidy_cells, unquote

CHUNK_BYTES, CHUNK_ROWS, HEADER_BYTES = 2**24, 2**19, 2**18


def read_chunks(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), encoding: str = "utf-8"
) -> Iterator[Table]:
    """As `read_table` reads it. But each row must have as many cells as the header."""
    wanted, found = [*required, *optional], False
    is_parquet = path.suffix.lower() == ".parquet"
    chunks = _parquet(path, wanted) if is_parquet else _text(path, required, wanted, encoding)
    for cells in chunks:
        if len(cells := tidy_cells(cells, required, optional, str(path))):
            found = True
            yield Table(str(path), cells)
    if not found:
        raise InputError(f"{path}: has no rows")


def _parquet(path: Path, wanted: list[str]) -> Iterator[pd.DataFrame]:
    try:
        file, first = pq.ParquetFile(path), 1
    except pa.ArrowInvalid as error:
        raise InputError(f"{path}: not a whole Parquet file") from error
    names = [name for name in file.schema_arrow.names if plain_name(name) in wanted]
    for batch in file.iter_batches(CHUNK_ROWS, columns=names):
        yield parquet_cells(pa.table(batch), path, first)
        first += len(batch)


def _text(
    path: Path, required: Sequence[str], wanted: list[str], encoding: str
) -> Iterator[pd.DataFrame]:
    with open_bytes(path) as (stream, _):
        start = stream.read(HEADER_BYTES).decode(encoding, "replace").removeprefix("\ufeff")
    skipped, delimiter, names = find_header(path, io.StringIO(start, None), required, header=True)
    faults, blanks, is_tabbed = [], [], delimiter == "\t"

    def on_uneven(row: arrow_csv.InvalidRow) -> str:
        if not row.text.replace(delimiter, "").strip():
            blanks.append(row.number)
            return "skip"
        faults.append(
            f"line {row.number}: expected {len(names)} columns, found {row.actual_columns}"
        )
        return "error"

    # By position, since a header may repeat or leave out the names of columns that are not wanted.
    keys = {str(n): name for n, name in enumerate(names) if plain_name(name) in wanted}
    with open_bytes(path) as (stream, _):
        try:
            batches = arrow_csv.open_csv(
                stream,
                arrow_csv.ReadOptions(
                    use_threads=False,  # or it cannot tell a row's number
                    block_size=CHUNK_BYTES,
                    skip_rows=skipped,
                    column_names=[str(n) for n in range(len(names))],
                    encoding=encoding,
                ),
                arrow_csv.ParseOptions(
                    delimiter=delimiter,
                    quote_char=not is_tabbed and '"',
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=on_uneven,
                ),
                arrow_csv.ConvertOptions(
                    include_columns=[*keys], column_types=dict.fromkeys(keys, pa.large_string())
                ),
            )
            first = skipped + 1
            for batch in batches:
                lines = np.arange(first, first := first + len(batch))
                for blank in blanks:
                    lines += lines >= blank
                cells = batch.to_pandas().rename(columns=keys).set_axis(lines)
                yield cells.apply(unquote) if is_tabbed and len(cells) else cells
        except (pa.ArrowInvalid, UnicodeError) as error:
            if faults:
                raise InputError(f"{path}, {faults[0]}") from error
            if "Empty CSV" not in str(error):
                raise InputError(
                    f"{path}: has unbalanced quotes, or is not valid {encoding}; if so, save it as "
                    "UTF-8 or name its `encoding`"
                ) from error
