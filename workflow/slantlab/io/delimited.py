"""Reads CSV and TSV as spreadsheets and people save them: whole, or a chunk at a time."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from slantlab.errors import InputError
from slantlab.io.files import decode, open_bytes, read_whole
from slantlab.io.names import Aliases

HEADER_LINES, HEADER_BYTES = 20, 2**18
DELIMITERS = ",;\t|"


class NoHeaderError(InputError):
    """The file can be read, but is not the table that was asked for."""


def whole_cells(
    path: Path, required: Sequence[str], encoding: str, header: bool, aliases: Aliases
) -> pd.DataFrame:
    text = decode(read_whole(path), encoding, path).removeprefix("\ufeff")
    lines = io.StringIO(text, newline=None)
    skipped, delimiter, names = _find_header(path, lines, required, header, aliases)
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


def _find_header(
    path: Path, lines: io.StringIO, required: Sequence[str], header: bool, aliases: Aliases
) -> tuple[int, str, list[str]]:
    """The number of lines before the first row, the delimiter, and the columns' names."""
    seen = []
    for number, line in enumerate(islice(lines, HEADER_LINES)):
        for delimiter in sorted(DELIMITERS, key=lambda d: d == ","):  # commas may be decimal
            seen.append(cells := next(csv.reader([line[:10_000]], delimiter=delimiter), []))
            if names := header_of(cells, required, header, aliases):
                return number + header, delimiter, names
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
