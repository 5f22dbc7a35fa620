"""Reads the one sheet of a workbook that has the columns asked for."""

import zipfile
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import compress, count
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from slantlab.errors import InputError
from slantlab.io.delimited import HEADER_LINES, header_of, no_header
from slantlab.io.files import read_whole, require_fits_whole
from slantlab.io.names import Aliases

BOOK = "xl/workbook.xml"
EXACT_DIGITS = 15  # a spreadsheet turns a number's further digits into zeros


class Workbook:
    unit = "row"

    def __init__(
        self,
        path: Path,
        required: Sequence[str],
        optional: Sequence[str],
        header: bool,
        aliases: Aliases,
    ) -> None:
        # calamine cannot tell the merged cells of OpenDocument.
        self.path, self.has_merges = path, ".ods" not in path.name.lower()
        found, seen = {}, []
        for sheet in _visible_sheets(path, self.has_merges):
            for number, row in enumerate(sheet.to_python(False, HEADER_LINES)):
                seen.append(cells := [*map(_text, row)])
                if names := header_of(cells, required, header, aliases):
                    found[sheet.name] = sheet, number + header, aliases.rename(names)
                    break
        if not found:
            raise no_header(str(path), required, header, seen, aliases)
        # A sheet that has nothing but an id, as one of lists has of news, only refers to the table.
        wanted = {*required, *optional}
        found = {
            name: each for name, each in found.items() if len(wanted & {*each[2]}) > 1
        } or found
        if len(found) > 1:
            raise InputError(
                f"{path}: the sheets {' and '.join(map(repr, found))} could each be the table. Put "
                "its rows on one sheet, and save that as a file of its own"
            )
        ((self.sheet, self.skipped, self.names),) = found.values()

    def batches(self, wanted: Sequence[str]) -> Iterator[tuple[pa.Table, np.ndarray]]:
        rows = self._rows()
        chosen = {place: name for place, name in enumerate(self.names) if name in wanted}
        columns = [self._column(name, [row[at] for row in rows]) for at, name in chosen.items()]
        yield pa.table(columns, [*chosen.values()]), self.skipped + 1 + np.arange(len(rows))

    def _rows(self) -> list[list[Any]]:
        """Below the header. An error is an empty cell, and one that spans rows holds for each."""
        rows = self.sheet.to_python(skip_empty_area=False)
        for (top, left), (bottom, _) in self.sheet.merged_cell_ranges if self.has_merges else ():
            if top >= self.skipped and left < len(rows[0]):
                for row in rows[top + 1 : bottom + 1]:
                    row[left] = rows[top][left]
        return rows[self.skipped :]

    def _column(self, name: str, cells: list[Any]) -> pa.Array:
        is_rounded = (type(cell) is float and cell >= 10**EXACT_DIGITS for cell in cells)
        if name.endswith("_id") and (row := next(compress(count(self.skipped + 1), is_rounded), 0)):
            raise InputError(
                f"{self.path}, row {row}: `{name}` is a number of over {EXACT_DIGITS} digits, "
                "which a spreadsheet rounds. Import that column as text"
            )
        return pa.array([*map(_text, cells)], pa.large_string())


def _visible_sheets(path: Path, merges: bool) -> Iterator[CalamineSheet]:
    content = BytesIO(read_whole(path))
    try:
        if zipfile.is_zipfile(content):
            require_fits_whole(path, sum(i.file_size for i in zipfile.ZipFile(content).infolist()))
            _require_calculated(path, zipfile.ZipFile(content))
        content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
        for sheet in book.sheets_metadata:
            if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible):
                yield book.get_sheet_by_name(sheet.name, load_merged_cells=merges)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: not a whole workbook ({error})") from error


def _require_calculated(path: Path, parts: zipfile.ZipFile) -> None:
    """A program that writes a formula stores 0 or nothing as its value, and leaves this note."""
    names = parts.namelist()
    if BOOK in names and b'fullCalcOnLoad="1"' in parts.read(BOOK):
        sheets = (name for name in names if name.startswith("xl/worksheets/"))
        if any(b"<f>" in parts.read(name) for name in sheets):
            raise InputError(
                f"{path}: has formulas (cells that start with =) that were never calculated. "
                "Open and save it in a spreadsheet, or write the table as CSV"
            )


def _text(cell: Any) -> str:
    if type(cell) is float and cell.is_integer():
        return str(int(cell))
    return str(cell)
