"""Reads a table that may be larger than memory, a chunk at a time."""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from slantlab.errors import InputError
from slantlab.io.files import open_bytes
from slantlab.io.list_columns import is_list
from slantlab.io.names import Aliases
from slantlab.io.tables import (
    Source,
    Table,
    find_header,
    open_parquet,
    parquet_cells,
    read_table,
    tidy_cells,
    unquote,
    wanted_columns,
)

CHUNK_BYTES, CHUNK_ROWS, HEADER_BYTES = 2**22, 2**18, 2**18
USUAL_LIST = 100


def read_chunks(
    source: Source,
    required: Sequence[str],
    optional: Sequence[str] = (),
    encoding: str = "utf-8",
    called: str = "the table",
    aliases: Aliases | None = None,
    chunk_bytes: int = CHUNK_BYTES,
) -> Iterator[Table]:
    """As `read_table` reads it. But each row must have as many cells as the header."""
    if isinstance(source, pd.DataFrame) or ".parquet" in source.suffixes[-2:-1]:  # no seeking
        yield read_table(source, required, optional, called=called, aliases=aliases)
        return
    aliases, wanted, found = aliases or Aliases(), [*required, *optional], False
    if source.suffix.lower() == ".parquet":
        unit, chunks = "row", _parquet(source, wanted, aliases)
    else:
        unit, chunks = "line", _text(source, required, wanted, encoding, aliases, chunk_bytes)
    for cells in chunks:
        if len(cells := tidy_cells(cells, required, optional, str(source))):
            found = True
            yield Table(str(source), cells, unit)
    if not found:
        raise InputError(f"{source}: has no rows")


def has_column(source: Source, name: str, encoding: str = "utf-8") -> bool:
    """Whether it is a table with that column."""
    if isinstance(source, pd.DataFrame):
        return name in Aliases().rename([*source.index.names, *source])
    return name in column_names(source, name, encoding)


def column_names(path: Path, one: str, encoding: str = "utf-8") -> list[str]:
    """A text file's header is found by `one` of them; without that it has none."""
    if path.suffix.lower() == ".parquet":
        return Aliases().rename(open_parquet(path).schema_arrow.names)
    with suppress(InputError):
        return Aliases().rename(_header(path, [one], encoding, Aliases())[2])
    return []


def _header(
    path: Path, required: Sequence[str], encoding: str, aliases: Aliases
) -> tuple[int, str, list[str]]:
    with open_bytes(path) as (stream, _):
        start = stream.read(HEADER_BYTES).decode(encoding, "replace").removeprefix("\ufeff")
    return find_header(path, io.StringIO(start, None), required, True, aliases)


def _parquet(path: Path, wanted: list[str], aliases: Aliases) -> Iterator[pd.DataFrame]:
    file, first = open_parquet(path), 1
    names = wanted_columns(file.schema_arrow.names, wanted, aliases)
    has_lists = any(is_list(field.type) for field in file.schema_arrow if field.name in names)
    for batch in file.iter_batches(
        CHUNK_ROWS // (USUAL_LIST if has_lists else 1), columns=[*names]
    ):
        yield parquet_cells(pa.table(batch).rename_columns(names), path, first)
        first += len(batch)


def _text(
    path: Path,
    required: Sequence[str],
    wanted: list[str],
    encoding: str,
    aliases: Aliases,
    size: int,
) -> Iterator[pd.DataFrame]:
    skipped, delimiter, names = _header(path, required, encoding, aliases)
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
    keys = {str(n): name for n, name in enumerate(aliases.rename(names)) if name in wanted}
    with open_bytes(path) as (stream, _):
        try:
            batches = arrow_csv.open_csv(
                stream,
                arrow_csv.ReadOptions(
                    use_threads=False,  # or it cannot tell a row's number
                    block_size=size,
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
