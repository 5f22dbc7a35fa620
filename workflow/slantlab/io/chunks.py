"""Reads a table that may be larger than memory, a chunk at a time."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd

from slantlab.errors import InputError
from slantlab.io.delimited import NoHeaderError, chunks_of_cells, no_header, read_header
from slantlab.io.files import CHUNK_BYTES
from slantlab.io.names import Aliases
from slantlab.io.tables import Source, Table, read_table, tidy_cells, typed_cells
from slantlab.io.typed_tables import open_typed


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
    if isinstance(source, pd.DataFrame):
        yield read_table(source, required, optional, called=called, aliases=aliases)
        return
    aliases, wanted, found = aliases or Aliases(), [*required, *optional], False
    if typed := open_typed(source, required, optional, encoding, aliases):
        unit, chunks = typed.unit, typed_cells(typed, wanted, str(source))
    else:
        unit = "line"
        chunks = chunks_of_cells(source, required, wanted, encoding, aliases, chunk_bytes)
    for cells in chunks:
        if len(cells := tidy_cells(cells, required, optional, str(source), aliases)):
            found = True
            yield Table(str(source), cells, unit)
    if not found:
        raise InputError(f"{source}: has no rows")


def has_column(source: Source, name: str, encoding: str = "utf-8") -> bool:
    """Whether it is a table with that column."""
    if isinstance(source, pd.DataFrame):
        return name in Aliases().rename([*source.index.names, *source])
    return name in column_names(source, name, encoding)


def column_names(
    path: Path, one: str, encoding: str = "utf-8", aliases: Aliases | None = None
) -> list[str]:
    """A header is found by `one` of them; without that the file has none."""
    with suppress(NoHeaderError):
        return read_names(path, [one], [], encoding, aliases or Aliases())
    return []


def read_names(
    path: Path, required: Sequence[str], optional: Sequence[str], encoding: str, aliases: Aliases
) -> list[str]:
    """All of a table's columns, without reading its rows."""
    if not (typed := open_typed(path, required, optional, encoding, aliases)):
        return aliases.rename(read_header(path, required, encoding, aliases)[2])
    if not {*required} <= {*typed.names}:
        raise no_header(str(path), required, True, [typed.names], Aliases())
    return typed.names
