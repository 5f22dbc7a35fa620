"""Reads CSV and TSV as spreadsheets and people save them: whole, or a chunk at a time."""

import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from slantlab.errors import InputError
from slantlab.io.files import MAX_WHOLE_BYTES, decode, open_bytes, read_whole, text_lines
from slantlab.io.names import Aliases

HEADER_LINES, HEADER_BYTES = 20, 2**18
DELIMITERS = ",;\t|"
ONE_COLUMN = "\x1f"  # no text has this delimiter, so a lone column may hold the others


class NoHeaderError(InputError):
    """The file can be read, but is not the table that was asked for."""


def whole_cells(
    path: Path, required: Sequence[str], encoding: str, header: bool, aliases: Aliases
) -> pd.DataFrame:
    text = decode(read_whole(path), encoding, path).removeprefix("\ufeff")
    lines = io.StringIO(text, newline=None)
    skipped, delimiter, names = _find_header(path, lines, required, header, aliases)
    names = _without_trailing_blanks(names)
    lines.seek(0)
    cells, numbers, width = [], [], len(names)
    for line, row in _rows(path, lines, skipped, delimiter):
        if len(row) == width or (len(row) > width and not "".join(row[width:]).strip()):
            cells += row[:width]
            numbers.append(line)
        elif "".join(row).strip():
            raise InputError(f"{path}, line {line}: expected {width} columns, found {len(row)}")
    frame = pd.DataFrame({n: pd.array(cells[n::width], "str") for n in range(width)}, numbers)
    if delimiter == "\t":
        frame = frame.apply(unquote)
    return frame.set_axis(aliases.rename(names), axis=1)


def _rows(
    path: Path, lines: Iterable[str], skipped: int, delimiter: str
) -> Iterator[tuple[int, list[str]]]:
    """Each with the number of its first line."""
    # In hand-written TSV a title may start with a quote, so there quotes bind nothing.
    quoting: Any = csv.QUOTE_NONE if delimiter == "\t" else csv.QUOTE_MINIMAL
    reader = csv.reader(
        islice(lines, skipped, None),
        delimiter=delimiter,
        quoting=quoting,
        strict=True,
        skipinitialspace=delimiter != "\t",
    )
    line = skipped + 1
    try:
        for row in reader:
            yield line, row
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: unbalanced quotes or an overlong cell ({error})"
        ) from error


def _find_header(
    path: Path, lines: io.StringIO, required: Sequence[str], header: bool, aliases: Aliases
) -> tuple[int, str, list[str]]:
    """The number of lines before the first row, the delimiter, and the columns' names."""
    seen = []
    for number, line in enumerate(islice(lines, HEADER_LINES)):
        for delimiter in sorted(DELIMITERS, key=lambda d: d == ","):  # commas may be decimal
            seen.append(cells := next(csv.reader([line[:10_000]], delimiter=delimiter), []))
            if names := header_of(cells, required, header, aliases):
                return number + header, delimiter if len(cells) > 1 else ONE_COLUMN, names
    raise no_header(f"{path}, line 1", required, header, seen, aliases)


def header_of(
    cells: list[str], required: Sequence[str], header: bool, aliases: Aliases
) -> list[str]:
    """The columns' names, if the table starts with these cells."""
    if header:
        return cells * (set(required) <= {*aliases.rename(cells)})
    return [*required] * (len(_without_trailing_blanks(cells)) == len(required))


def no_header(
    place: str, required: Sequence[str], header: bool, seen: list[list[str]], aliases: Aliases
) -> NoHeaderError:
    """Of the rows `seen`, it names the one that is most like the header."""
    if not header:
        return NoHeaderError(f"{place}: expected rows of {', '.join(required)}")
    rows = ([cell.strip() for cell in cells if cell.strip()] for cells in seen)
    best = max(
        rows, key=lambda r: (len({*required} & {*aliases.rename(r)}), len(r) > 1), default=[]
    )
    lacking = [name for name in required if name not in aliases.rename(best)]
    return NoHeaderError(
        f"{place}: expected a header with the columns {', '.join(required)}, but finds no "
        f"`{'` or `'.join(lacking)}` among {str(best)[:200]}. Rename yours, or name them: by "
        f"--column {lacking[0]}=YOURS in an audit, and by `columns` in a config's news.data"
    )


def _without_trailing_blanks(names: list[str]) -> list[str]:
    return names[: max((n + 1 for n, name in enumerate(names) if name.strip()), default=0)]


def unquote(cells: pd.Series) -> pd.Series:
    if not cells.str.startswith('"').any():
        return cells
    quoted = cells.str.fullmatch(r'"([^"]|"")*"')
    return cells.mask(quoted, cells[quoted].str[1:-1].str.replace('""', '"'))


def read_header(
    path: Path, required: Sequence[str], encoding: str, aliases: Aliases
) -> tuple[int, str, list[str]]:
    with open_bytes(path) as (stream, _):
        start = stream.read(HEADER_BYTES).decode(encoding, "replace").removeprefix("\ufeff")
    return _find_header(path, io.StringIO(start, None), required, True, aliases)


def chunks_of_cells(
    path: Path,
    required: Sequence[str],
    wanted: list[str],
    encoding: str,
    aliases: Aliases,
    size: int,
) -> Iterator[pd.DataFrame]:
    skipped, delimiter, names = read_header(path, required, encoding, aliases)
    faults, blanks, is_tabbed, spans_lines = [], [], delimiter == "\t", False

    def on_uneven(row: arrow_csv.InvalidRow) -> str:
        if not row.text.replace(delimiter, "").strip():
            blanks.append(row.number)
            return "skip"
        faults.append(
            f"line {row.number}: expected {len(names)} columns, found {row.actual_columns}"
            + ". If a cell has several lines, save the table as CSV" * is_tabbed
        )
        return "error"

    # By position, since a header may repeat or leave out the names of columns that are not wanted.
    keys = {str(n): name for n, name in enumerate(aliases.rename(names)) if name in wanted}
    kinds = {str(n): pa.large_binary() for n in range(len(names))}
    kinds |= dict.fromkeys(keys, pa.large_string())
    with open_bytes(path) as (stream, _):
        try:
            batches = arrow_csv.open_csv(
                stream,
                arrow_csv.ReadOptions(
                    use_threads=False,  # or it cannot tell a row's number
                    block_size=size,
                    skip_rows=skipped,
                    column_names=[*kinds],
                    encoding=encoding,
                ),
                arrow_csv.ParseOptions(
                    delimiter=delimiter,
                    quote_char=not is_tabbed and '"',
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=on_uneven,
                ),
                arrow_csv.ConvertOptions(column_types=kinds),
            )
            first = skipped + 1
            for batch in batches:
                lines = np.arange(first, first := first + len(batch))
                for blank in blanks:
                    lines += lines >= blank
                spans_lines = spans_lines or any(map(_has_line_end, batch.columns))
                cells = batch.select([*keys]).to_pandas().rename(columns=keys).set_axis(lines)
                yield cells.apply(unquote) if is_tabbed and len(cells) else cells
        except (pa.ArrowInvalid, UnicodeError) as error:
            if faults:
                raise InputError(f"{path}, {faults[0]}") from error
            if "Empty CSV" not in str(error):
                raise InputError(
                    f"{path}: has unbalanced quotes, or is not valid {encoding}; if so, save it as "
                    "UTF-8 or name its `encoding`"
                ) from error
    if spans_lines:
        _require_closed_quotes(path, encoding, skipped, delimiter)


def _has_line_end(column: pa.Array) -> bool:
    text = bytes(column.buffers()[2] or b"")
    return b"\n" in text or b"\r" in text


def _require_closed_quotes(path: Path, encoding: str, skipped: int, delimiter: str) -> None:
    """Arrow lets a quote that is never closed swallow the rows after it."""
    usual_limit = csv.field_size_limit(MAX_WHOLE_BYTES)
    try:
        deque(_rows(path, text_lines(path, encoding), skipped, delimiter), 0)
    finally:
        csv.field_size_limit(usual_limit)
