"""Tables whose cells have types of their own: Parquet, JSON lines and workbooks."""

import codecs
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from slantlab.errors import InputError
from slantlab.io.files import open_bytes, read_whole, reporting_damage
from slantlab.io.json_lines import JsonLines
from slantlab.io.list_columns import is_list, unnest
from slantlab.io.names import Aliases
from slantlab.io.signatures import JSON_LINES, PARQUET, WORKBOOKS
from slantlab.io.workbooks import Workbook

CHUNK_ROWS, USUAL_LIST = 2**18, 100


class TypedTable(Protocol):
    """`names` are its columns' by our spelling. Its rows are counted in `unit`s."""

    unit: str
    names: list[str]

    def batches(self, wanted: Sequence[str]) -> Iterator[tuple[pa.Table, np.ndarray]]:
        """Those of the columns that it has, and the number of each row."""


def open_typed(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str],
    encoding: str,
    aliases: Aliases,
    header: bool = True,
) -> TypedTable | None:
    """None for delimited text."""
    try:
        codecs.lookup(encoding)
    except LookupError as error:
        raise InputError(f"{error}; name one such as utf-8, cp1252 or gb18030") from error
    with open_bytes(path) as (_, name):
        pass
    if name.endswith(PARQUET):
        return Parquet(path, aliases)
    if name.endswith(JSON_LINES):
        return JsonLines(path, encoding, aliases)
    return Workbook(path, required, optional, header, aliases) if name.endswith(WORKBOOKS) else None


def open_parquet(path: Path) -> pq.ParquetFile:
    is_packed = path.suffix.lower() not in PARQUET
    try:
        return pq.ParquetFile(pa.BufferReader(read_whole(path)) if is_packed else path)
    except pa.ArrowInvalid as error:
        with open_bytes(path):  # which names the format that it has instead
            raise InputError(f"{path}: not a whole Parquet file") from error


class Parquet:
    unit = "row"

    def __init__(self, path: Path, aliases: Aliases) -> None:
        self.path, self.file = path, open_parquet(path)
        self.names = aliases.rename(self.file.schema_arrow.names)

    def batches(self, wanted: Sequence[str]) -> Iterator[tuple[pa.Table, np.ndarray]]:
        fields = zip(self.file.schema_arrow, self.names, strict=True)
        chosen = {field: name for field, name in fields if name in wanted}
        names, first = {field.name: name for field, name in chosen.items()}, 1
        size = CHUNK_ROWS // (USUAL_LIST if any(is_list(field.type) for field in chosen) else 1)
        with reporting_damage(self.path):
            for batch in self.file.iter_batches(size, columns=[*names]):
                rows = np.arange(first, first := first + len(batch))
                yield pa.table(batch).rename_columns(names), rows


def text_cells(
    table: pa.Table, rows: np.ndarray, origin: Path | str, unit: str = "row"
) -> pd.DataFrame:
    """With a row for each item of a column of lists."""
    table, rows = unnest(table, rows, f"{origin}, {unit}")
    columns = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        try:
            columns.append(arrow_text(column))
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            raise InputError(f"{origin}: `{name}` holds neither text nor numbers") from error
    return pa.table(columns, table.column_names).to_pandas().set_axis(rows)


def arrow_text(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Missing values are empty, and the id 7 reads the same whichever type of number it is."""
    if isinstance(column.type, pa.UuidType):
        column = pa.array([each and str(each) for each in column.to_pylist()])
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    text = column.cast(pa.large_string())
    if pa.types.is_decimal(column.type):
        text = pc.replace_substring_regex(text, r"\.0+$|^(0)E-\d+$", r"\1")
    if pa.types.is_floating(column.type):
        numbers = column.cast(pa.float64())
        is_long = pc.greater_equal(pc.abs(numbers), 1e9)  # which Arrow writes with an exponent
        is_whole = pc.and_(pc.equal(numbers, pc.floor(numbers)), pc.less(pc.abs(numbers), 2.0**53))
        if pc.any(pc.and_(is_long, is_whole)).as_py():
            digits = numbers.cast(pa.int64(), safe=False).cast(pa.large_string())
            text = pc.if_else(is_whole, digits, text)
        text = pc.if_else(pc.is_nan(numbers), None, text)
    return text.fill_null("")
