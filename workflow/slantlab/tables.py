"""Reads tables as spreadsheets and people save them, and writes CSV that is safe to open in one."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from slantlab.errors import InputError
from slantlab.files import decode, open_bytes, replacing

MAX_TABLE_BYTES = 2**30
HEADER_LINES = 20
DELIMITERS = ",;\t|"
NAME_COLUMNS = (
    *("model", "base", "reference", "scorer", "topic", "embedding", "attributes", "category"),
    *("word", "headline", "note", "missing"),
)


@dataclass(frozen=True)
class Table:
    """Cells as text, indexed by their line in the file."""

    path: Path
    cells: pd.DataFrame

    def require(self, valid: Any, cause: str | Callable[[pd.Series], str]) -> None:
        """Stops at the first row that is not valid."""
        if not (valid := np.asarray(valid)).all():
            row = self.cells.iloc[int(valid.argmin())]
            message = cause if isinstance(cause, str) else cause(row)
            raise InputError(f"{self.path}, line {row.name}: {message}")

    def text(self, column: str) -> pd.Series:
        self.require(self.cells[column] != "", f"`{column}` is empty")
        return self.cells[column]

    def numbers(self, column: str) -> np.ndarray:
        text = self.text(column).str.replace("−", "-")
        if text.str.contains(".", regex=False).any():
            self.require(
                ~text.str.contains(",", regex=False),
                lambda row: f"`{column}` mixes decimal points with commas, as in {row[column]!r}",
            )
        elif not (plain := ~text.str.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}")).all():
            # 1,234 is a decimal if another cell's comma can be nothing else.
            decimal = (plain & text.str.contains(",", regex=False)).any()
            self.require(
                plain | decimal,
                lambda row: f"`{column}` is {row[column]!r}, which could be thousands or decimals",
            )
        text = text.str.replace(",", ".")
        numeric = text.str.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
        values = (
            text.where(numeric, "nan").astype("double[pyarrow]").to_numpy(float, na_value=np.nan)
        )
        self.require(
            np.isfinite(values), lambda row: f"`{column}` is {row[column]!r}, not a number"
        )
        return values


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    encoding: str = "utf-8",
    header: bool = True,
) -> Table:
    """CSV, TSV or Parquet. Without a header, `required` names the first columns in order."""
    with open_bytes(path) as (stream, name):
        content = stream.read(MAX_TABLE_BYTES + 1)
    if len(content) > MAX_TABLE_BYTES:
        raise InputError(
            f"{path}: larger than the limit of {MAX_TABLE_BYTES >> 30} GiB for a table"
        )
    if name.endswith(".parquet"):
        cells = _parquet_cells(path, content)
    else:
        text = decode(content, encoding, path).removeprefix("\ufeff")
        cells = _text_cells(path, text, required, header)
    cells.columns = [_column_name(name) for name in cells.columns]
    wanted = [name for name in cells.columns if name in (*required, *optional)]
    for name in (*required, *wanted):
        if (count := wanted.count(name)) != 1:
            raise InputError(f"{path}: expected one column `{name}`, found {count}")
    cells = pd.DataFrame({name: _unescape(cells[name].str.strip()) for name in wanted})
    cells = cells[(cells != "").any(axis=1)]
    if cells.empty:
        raise InputError(f"{path}: has no rows")
    return Table(path, cells)


def _column_name(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().strip('"').lower())


def _parquet_cells(path: Path, content: bytes) -> pd.DataFrame:
    try:
        table = pq.read_table(pa.BufferReader(content))
    except pa.ArrowInvalid as error:
        raise InputError(f"{path}: not a whole Parquet file") from error
    flat = [field.name for field in table.schema if not pa.types.is_nested(field.type)]
    columns = {name: table[name].cast(pa.large_string()).fill_null("") for name in flat}
    return pa.table(columns).to_pandas().set_axis(np.arange(1, len(table) + 1))


def _text_cells(path: Path, text: str, required: Sequence[str], header: bool) -> pd.DataFrame:
    lines = io.StringIO(text, newline=None)
    skipped, delimiter, names = _find_header(path, lines, required, header)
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
        frame = frame.apply(_unquote)
    return frame.set_axis(names, axis=1)


def _find_header(
    path: Path, lines: io.StringIO, required: Sequence[str], header: bool
) -> tuple[int, str, list[str]]:
    """The number of lines before the first row, the delimiter, and the columns' names."""
    for number, line in enumerate(islice(lines, HEADER_LINES)):
        for delimiter in sorted(DELIMITERS, key=lambda d: d == ","):  # commas may be decimal
            names = next(csv.reader([line[:10_000]], delimiter=delimiter), [])
            while names and not names[-1].strip():
                names.pop()
            if header and set(required) <= {_column_name(name) for name in names}:
                return number + 1, delimiter, names
            if not header and len(names) == len(required):
                return number, delimiter, list(required)
    expected = "a header with the columns" if header else "rows of"
    raise InputError(f"{path}, line 1: expected {expected} {', '.join(required)}")


def _unquote(cells: pd.Series) -> pd.Series:
    quoted = cells.str.fullmatch(r'"([^"]|"")*"')
    return cells.mask(quoted, cells[quoted].str[1:-1].str.replace('""', '"'))


def _unescape(cells: pd.Series) -> pd.Series:
    return cells.str.replace(r"^'([-+=@])", r"\1", regex=True)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    table = table.copy()
    for name in table.select_dtypes(["str", "object", "category"]):
        text = table[name].astype("str")
        risky = text.str.match(r"[-+=@\t\r]") & ~text.str.fullmatch(r"[-+][\d.]+")
        table[name] = text.mask(risky, "'" + text)
    with replacing(path) as partial:
        table.to_csv(partial, index=False, lineterminator="\n")


def read_result(path: Path) -> pd.DataFrame:
    """A table from `write_csv`. Names stay text, even `007` and `NA`."""
    table = pd.read_csv(
        path, dtype=dict.fromkeys(NAME_COLUMNS, "str"), keep_default_na=False, na_values=[""]
    )
    return table.assign(**{n: _unescape(table[n].fillna("")) for n in NAME_COLUMNS if n in table})
