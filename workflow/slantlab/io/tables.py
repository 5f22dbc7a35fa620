"""Reads tables as spreadsheets and people save them."""

import csv
import io
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from slantlab.errors import InputError, Rows
from slantlab.io.files import CHUNK_BYTES, decode, open_bytes
from slantlab.io.list_columns import unnest
from slantlab.io.names import Aliases

MAX_TABLE_BYTES = 2**30
HEADER_LINES = 20
DELIMITERS = ",;\t|"

Source: TypeAlias = Path | pd.DataFrame
Given: TypeAlias = str | Source  # as the Python API takes it


def as_source(given: Given) -> Source:
    return given if isinstance(given, pd.DataFrame) else Path(given).expanduser()


@dataclass(frozen=True)
class Table(Rows):
    """Cells as text. Their index is their line in the file, or their position in a data frame."""

    origin: str
    cells: pd.DataFrame
    unit: str = "line"

    def place(self, row: int) -> str:
        return f"{self.origin}, {self.unit} {self.cells.index[row]}"

    @property
    def places(self) -> pd.Index:
        return f"{self.origin}, {self.unit} " + self.cells.index.astype("str")

    def cell(self, row: int, column: str) -> str:
        return str(self.cells[column].iloc[row])

    def text(self, column: str) -> pd.Series:
        self.require_all(self.cells[column] != "", f"`{column}` is empty")
        return self.cells[column]

    def numbers(self, column: str) -> np.ndarray:
        with suppress(pa.ArrowInvalid):  # plain numbers need none of the searches below
            values = pa.array(self.cells[column]).cast(pa.float64()).to_numpy(zero_copy_only=False)
            if np.isfinite(values).all():
                return values
        text = self.text(column).str.replace("−", "-")
        if text.str.contains(".", regex=False).any():
            self.require_all(
                ~text.str.contains(",", regex=False),
                lambda row: (
                    f"`{column}` mixes decimal points with commas, as in {self.cell(row, column)!r}"
                ),
            )
        elif not (plain := ~text.str.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}")).all():
            # 1,234 is a decimal if another cell's comma can be nothing else.
            decimal = (plain & text.str.contains(",", regex=False)).any()
            self.require_all(
                plain | decimal,
                lambda row: (
                    f"`{column}` is {self.cell(row, column)!r}, which could be thousands or "
                    "decimals"
                ),
            )
        text = text.str.replace(",", ".")
        numeric = text.str.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
        values = (
            text.where(numeric, "nan").astype("double[pyarrow]").to_numpy(float, na_value=np.nan)
        )
        self.require_all(
            np.isfinite(values),
            lambda row: f"`{column}` is {self.cell(row, column)!r}, not a number",
        )
        return values


def read_table(
    source: Source,
    required: Sequence[str],
    optional: Sequence[str] = (),
    encoding: str = "utf-8",
    header: bool = True,
    called: str = "the table",
    aliases: Aliases | None = None,
) -> Table:
    """CSV, TSV, Parquet, or a data frame, which messages refer to as it is `called`.

    Without a header, `required` names the first columns in order.
    """
    aliases, wanted = aliases or Aliases(), [*required, *optional]
    if isinstance(source, pd.DataFrame):
        origin, unit, cells = called, "row", _frame_cells(source, wanted, called, aliases)
    else:
        cells = _file_cells(source, required, wanted, encoding, header, aliases)
        origin, unit = str(source), "line"
    if (cells := tidy_cells(cells, required, optional, origin)).empty:
        raise InputError(f"{origin}: has no rows")
    return Table(origin, cells, unit)


def tidy_cells(
    cells: pd.DataFrame, required: Sequence[str], optional: Sequence[str], origin: str
) -> pd.DataFrame:
    """The wanted columns, trimmed, without blank rows."""
    wanted = [name for name in cells.columns if name in (*required, *optional)]
    for name in (*required, *wanted):
        if (count := wanted.count(name)) != 1:
            raise InputError(f"{origin}: expected one column `{name}`, found {count}")
    cells = pd.DataFrame({name: unescape(cells[name].str.strip()) for name in wanted})
    is_filled = (cells != "").any(axis=1)
    return cells if is_filled.all() else cells[is_filled]


def wanted_columns(
    header: Sequence[str], wanted: Sequence[str], aliases: Aliases
) -> dict[str, str]:
    """Our name for each column that is wanted."""
    pairs = zip(header, aliases.rename(header), strict=True)
    return {theirs: ours for theirs, ours in pairs if ours in wanted}


def _frame_cells(
    frame: pd.DataFrame, wanted: Sequence[str], called: str, aliases: Aliases
) -> pd.DataFrame:
    if wanted_columns(frame.index.names, wanted, aliases).keys() - {*frame}:
        frame = frame.reset_index()
    frame = frame.set_axis(aliases.rename(frame.columns), axis=1).reset_index(drop=True)
    frame = frame.loc[:, frame.columns.isin(wanted)]
    if any(map(pd.api.types.is_list_like, frame[:1].to_numpy().ravel())):
        return parquet_cells(pa.table(frame), called, first_row=0)
    return frame.apply(as_text) if len(frame) else frame.astype("str")


def as_text(column: pd.Series) -> pd.Series:
    """Missing values are empty, and the id 7 reads the same as an integer and as a float."""
    if pd.api.types.is_numeric_dtype(column):
        column = pa.array(column).cast(pa.large_string()).to_pandas().set_axis(column.index)
    return column.astype("str").fillna("")


def _file_cells(
    path: Path,
    required: Sequence[str],
    wanted: Sequence[str],
    encoding: str,
    header: bool,
    aliases: Aliases,
) -> pd.DataFrame:
    content = bytearray()
    with open_bytes(path) as (stream, name):
        while len(content) <= MAX_TABLE_BYTES and (block := stream.read(CHUNK_BYTES)):
            content += block
    if len(content) > MAX_TABLE_BYTES:
        raise InputError(
            f"{path}: larger than the limit of {MAX_TABLE_BYTES >> 30} GiB for a table"
        )
    if name.endswith(".parquet"):
        file = open_parquet(path, content)
        names = wanted_columns(file.schema_arrow.names, wanted, aliases)
        return parquet_cells(file.read([*names]).rename_columns(names), path)
    text = decode(content, encoding, path).removeprefix("\ufeff")
    return _text_cells(path, text, required, header, aliases)


def open_parquet(path: Path, content: bytearray | None = None) -> pq.ParquetFile:
    try:
        return pq.ParquetFile(path if content is None else pa.BufferReader(content))
    except pa.ArrowInvalid as error:
        raise InputError(f"{path}: not a whole Parquet file") from error


def parquet_cells(table: pa.Table, origin: Path | str, first_row: int = 1) -> pd.DataFrame:
    """As text, with a row for each item of a column of lists."""
    table, rows = unnest(table, str(origin), first_row)
    columns = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        try:
            columns.append(column.cast(pa.large_string()).fill_null(""))
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            raise InputError(f"{origin}: `{name}` holds neither text nor numbers") from error
    return pa.table(columns, table.column_names).to_pandas().set_axis(rows)


def _text_cells(
    path: Path, text: str, required: Sequence[str], header: bool, aliases: Aliases
) -> pd.DataFrame:
    lines = io.StringIO(text, newline=None)
    skipped, delimiter, names = find_header(path, lines, required, header, aliases)
    names = aliases.rename(_without_trailing_blanks(names))
    lines.seek(0)
    # In hand-written TSV a title may start with a quote, so there quotes bind nothing.
    quoting: Any = csv.QUOTE_NONE if delimiter == "\t" else csv.QUOTE_MINIMAL
    reader = csv.reader(
        islice(lines, skipped, None),
        delimiter=delimiter,
        quoting=quoting,
        strict=True,
        skipinitialspace=delimiter != "\t",
    )
    cells, numbers, width, line = [], [], len(names), skipped + 1
    try:
        for row in reader:
            if len(row) == width or (len(row) > width and not "".join(row[width:]).strip()):
                cells += row[:width]
                numbers.append(line)
            elif "".join(row).strip():
                raise InputError(f"{path}, line {line}: expected {width} columns, found {len(row)}")
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: unbalanced quotes or an overlong cell ({error})"
        ) from error
    frame = pd.DataFrame({n: pd.array(cells[n::width], "str") for n in range(width)}, numbers)
    if delimiter == "\t":
        frame = frame.apply(unquote)
    return frame.set_axis(names, axis=1)


def find_header(
    path: Path, lines: io.StringIO, required: Sequence[str], header: bool, aliases: Aliases
) -> tuple[int, str, list[str]]:
    """The number of lines before the first row, the delimiter, and the columns' names."""
    for number, line in enumerate(islice(lines, HEADER_LINES)):
        for delimiter in sorted(DELIMITERS, key=lambda d: d == ","):  # commas may be decimal
            names = next(csv.reader([line[:10_000]], delimiter=delimiter), [])
            if header and set(required) <= {*aliases.rename(names)}:
                return number + 1, delimiter, names
            names = _without_trailing_blanks(names)
            if not header and len(names) == len(required):
                return number, delimiter, list(required)
    expected = "a header with the columns" if header else "rows of"
    raise InputError(f"{path}, line 1: expected {expected} {', '.join(required)}")


def _without_trailing_blanks(names: list[str]) -> list[str]:
    return names[: max((n + 1 for n, name in enumerate(names) if name.strip()), default=0)]


def unquote(cells: pd.Series) -> pd.Series:
    if not cells.str.startswith('"').any():
        return cells
    quoted = cells.str.fullmatch(r'"([^"]|"")*"')
    return cells.mask(quoted, cells[quoted].str[1:-1].str.replace('""', '"'))


def unescape(cells: pd.Series) -> pd.Series:
    """Takes off the apostrophe that `write_csv` puts before a formula."""
    is_escaped = cells.str.startswith("'").any()  # far quicker than the search below
    return cells.str.replace(r"^'([-+=@])", r"\1", regex=True) if is_escaped else cells
