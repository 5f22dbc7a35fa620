"""Reads tables as spreadsheets and people save them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from slantlab.errors import InputError, Rows
from slantlab.io.delimited import whole_cells
from slantlab.io.names import Aliases
from slantlab.io.typed_tables import TypedTable, arrow_text, open_typed, text_cells

MISSING = ("", "NA", "N/A", "NaN", "nan", "null", "NULL", "#N/A")
DOTTED = r"[-+]?[1-9]\d{0,2}\.\d{3}"
ROUNDED_ID = r"\d[.,]\d+E\+\d+|\d([.,]\d+)?[eE]\+(1[5-9]|[2-9]\d)"  # R's 1e+05 is exact
FIRST_ROWS = 1000  # a spreadsheet changes a whole column, so these tell

type Source = Path | pd.DataFrame
type Given = str | Source  # as the Python API takes it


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
                if self.unit == "line" and 100 <= abs(values).max(initial=0) < 1000:
                    self._require_no_dotted_thousands(column)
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
            self._require_unambiguous(plain | decimal, column)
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

    def _require_no_dotted_thousands(self, column: str) -> None:
        """As in 1.200 beside 800."""
        cells = self.cells[column]
        is_whole = ~cells.str.contains(".", regex=False)
        if (cells[is_whole].str.len() > 2).any() and cells[~is_whole].str.fullmatch(DOTTED).all():
            self._require_unambiguous(is_whole, column)

    def _require_unambiguous(self, is_clear: pd.Series, column: str) -> None:
        self.require_all(
            is_clear,
            lambda row: (
                f"`{column}` is {self.cell(row, column)!r}, which could be thousands or decimals"
            ),
        )


def read_table(
    source: Source,
    required: Sequence[str],
    optional: Sequence[str] = (),
    encoding: str = "utf-8",
    header: bool = True,
    called: str = "the table",
    aliases: Aliases | None = None,
) -> Table:
    """A file, or a data frame, which messages refer to as it is `called`.

    Without a header, `required` names the first columns in order.
    """
    aliases, wanted = aliases or Aliases(), [*required, *optional]
    if isinstance(source, pd.DataFrame):
        origin, unit, cells = called, "row", _frame_cells(source, wanted, called, aliases)
    elif typed := open_typed(source, required, optional, encoding, aliases, header):
        origin, unit = str(source), typed.unit
        cells = pd.concat([*typed_cells(typed, wanted, origin)] or [pd.DataFrame(columns=required)])
    else:
        origin, unit = str(source), "line"
        cells = whole_cells(source, required, encoding, header, aliases)
    if (cells := tidy_cells(cells, required, optional, origin, aliases)).empty:
        raise InputError(f"{origin}: has no rows")
    return Table(origin, cells, unit)


def typed_cells(typed: TypedTable, wanted: Sequence[str], origin: str) -> Iterator[pd.DataFrame]:
    if not {*typed.names} & {*wanted}:
        raise InputError(f"{origin}: expected one column `{wanted[0]}`, found 0")
    return (text_cells(*batch, origin, typed.unit) for batch in typed.batches(wanted))


def tidy_cells(
    cells: pd.DataFrame,
    required: Sequence[str],
    optional: Sequence[str],
    origin: str,
    aliases: Aliases,
) -> pd.DataFrame:
    """The wanted columns, trimmed, without blank rows and repeats of the header."""
    wanted = [name for name in cells.columns if name in (*required, *optional)]
    for name in (*required, *wanted):
        if (count := wanted.count(name)) != 1:
            raise InputError(f"{origin}: expected one column `{name}`, found {count}")
    cells = pd.DataFrame({name: unescape(cells[name].str.strip()) for name in wanted})
    for name in (name for name in wanted if name.endswith("_id")):
        first = cells[name].iloc[:FIRST_ROWS]
        if len(rounded := first[first.str.fullmatch(ROUNDED_ID)]):
            raise InputError(
                f"{origin}: `{name}` has {rounded.iloc[0]}, an id that was rounded as a number. "
                "Import that column as text"
            )
    is_filled = (cells != "").any(axis=1)
    return _without_repeated_header(cells if is_filled.all() else cells[is_filled], aliases)


def _without_repeated_header(cells: pd.DataFrame, aliases: Aliases) -> pd.DataFrame:
    """Tables that were joined each bring theirs."""
    if cells.shape[1] == 1 and not cells.columns[0].endswith("_id"):
        return cells  # a list of words may hold `word`
    headers = cells
    for name in cells:
        headers = headers[headers[name].str.fullmatch(aliases.spellings(name))]
        if headers.empty:
            return cells
    return cells.drop(headers.index)


def _frame_cells(
    frame: pd.DataFrame, wanted: Sequence[str], called: str, aliases: Aliases
) -> pd.DataFrame:
    levels = zip(frame.index.names, aliases.rename(frame.index.names), strict=True)
    if any(ours in wanted and theirs not in frame for theirs, ours in levels):
        frame = frame.reset_index()
    frame = frame.set_axis(aliases.rename(frame.columns), axis=1).reset_index(drop=True)
    frame = frame.loc[:, frame.columns.isin(wanted)]
    if any(map(pd.api.types.is_list_like, frame[:1].to_numpy().ravel())):
        try:
            table = pa.table(frame)
        except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
            raise InputError(
                f"{called}: a column mixes kinds of value ({error.args[-1]})"
            ) from error
        return text_cells(table, np.arange(len(frame)), called)
    return frame.apply(as_text) if len(frame) else frame.astype("str")


def as_text(column: pd.Series) -> pd.Series:
    """Missing values are empty."""
    values = column.cat.categories if column.dtype == "category" else column
    if pd.api.types.is_numeric_dtype(values):
        column = arrow_text(pa.array(column)).to_pandas().set_axis(column.index)
    return column.astype("str").fillna("")


def unescape(cells: pd.Series) -> pd.Series:
    """Takes off the apostrophe that `write_csv` puts before a formula."""
    is_escaped = cells.str.startswith("'").any()  # far quicker than the search below
    return cells.str.replace(r"^'([-+=@])", r"\1", regex=True) if is_escaped else cells
