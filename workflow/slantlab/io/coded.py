"""Reads a long table whole, but small: each distinct text is stored once."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from slantlab.io.tables import Table


def read_coded(chunks: Iterable[Table], numbers: Collection[str] = ()) -> Table:
    """The columns in `numbers` as floats, and the others as categoricals."""
    parts: dict[str, list[Any]] = defaultdict(list)
    places = []
    for chunk in _read_ahead(iter(chunks)):
        for name, cells in chunk.cells.items():
            parts[name].append(chunk.numbers(name) if name in numbers else _code(cells))
        places.append(chunk.cells.index.to_numpy(np.int32))
    columns = {
        name: np.concatenate(parts.pop(name)) if name in numbers else _join(parts.pop(name))
        for name in [*parts]
    }
    pa.default_memory_pool().release_unused()
    return Table(
        chunk.origin, pd.DataFrame(columns, np.concatenate(places), copy=False), chunk.unit
    )


def _code(cells: pd.Series) -> tuple[np.ndarray, pd.Index]:
    numbers, texts = pd.factorize(cells)
    return numbers.astype(np.min_scalar_type(len(texts))), texts


def _join(parts: list[tuple[np.ndarray, pd.Index]]) -> pd.Categorical:
    """From each chunk's own codes and texts."""
    common, texts = pd.factorize(parts[0][1].append([own for _, own in parts[1:]]))
    by_part = np.split(common.astype(np.int32), np.cumsum([len(own) for _, own in parts]))
    joined = [each[own] for each, (own, _) in zip(by_part, parts, strict=False)]
    return pd.Categorical.from_codes(np.concatenate(joined), texts)


def _read_ahead(chunks: Iterator[Table]) -> Iterator[Table]:
    """Parses the next chunk on another core."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, chunks, None)
        while chunk := coming.result():
            coming = reader.submit(next, chunks, None)
            yield chunk


def codes(table: Table, column: str) -> tuple[np.ndarray, pd.Index]:
    """Each row's place among the column's distinct texts, none of which may be empty."""
    cells = table.text(column).array
    return cells.codes, cells.categories


def distinct(table: Table, column: str) -> Table:
    """The first row of each text, in the order of `codes`. So each is parsed only once."""
    cells = table.cells[column].array
    first = np.empty(len(cells.categories), np.int32)
    first[cells.codes[::-1]] = np.arange(len(cells), dtype=np.int32)[::-1]
    texts = pd.DataFrame({column: cells.categories.array}, table.cells.index[first])
    return Table(table.origin, texts, table.unit)
