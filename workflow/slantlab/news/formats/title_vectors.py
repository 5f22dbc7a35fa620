"""A vector for each title: from a text model, or from a file of vectors by news id."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from slantlab.errors import InputError
from slantlab.io.chunks import column_names, read_chunks
from slantlab.io.coded import read_coded
from slantlab.io.list_columns import is_list
from slantlab.io.names import Aliases
from slantlab.io.tables import Table
from slantlab.io.typed_tables import open_typed, text_cells
from slantlab.io.vectors import read_vectors

IDS = ("news_id", "article_id")  # the second is EB-NeRD's


def unit_halves(vectors: np.ndarray) -> np.ndarray:
    """Of length 1, or else zero; in half precision, which is ample for cosines."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float16)


def read_title_vectors(path: Path) -> tuple[pd.Index, np.ndarray]:
    """From a table with lists or columns of numbers, or from a vector file whose words are ids."""
    header = column_names(path, IDS[0]) or column_names(path, IDS[1])
    if not (names := [name for name in header if name and not name.startswith("_")]):
        found = read_vectors(path)
        return pd.Index(found.words, dtype="str"), unit_halves(found.matrix)
    table, matrix = _from_lists(path, names) or _from_columns(path, names)
    news_ids = pd.Index(table.text("news_id").str.strip())
    table.require_all(~news_ids.duplicated(), "this news has a vector already")
    return news_ids, unit_halves(matrix)


def _from_columns(path: Path, names: list[str]) -> tuple[Table, np.ndarray]:
    if len(numbers := [name for name in names if name != "news_id"]) < 2:
        raise InputError(f"{path}: expected `news_id`, and a column for each dimension")
    table = read_coded(read_chunks(path, ["news_id", *numbers]), numbers)
    ids = replace(table, cells=table.cells[["news_id"]].astype("str"))
    return ids, table.cells[numbers].to_numpy(np.float32)


def _from_lists(path: Path, names: list[str]) -> tuple[Table, np.ndarray] | None:
    typed = open_typed(path, ["news_id"], [], "utf-8", Aliases())
    ids, parts, width = [name for name in names if name in IDS], [], 0
    for batch, rows in typed.batches(names) if typed else ():
        if not (lists := [field.name for field in batch.schema if is_list(field.type)]):
            return None
        if len(ids) != 1 or len(lists) != 1:
            raise InputError(f"{path}: expected `news_id`, and one column of lists of numbers")
        assert typed
        cells = text_cells(pa.table({"news_id": batch[ids[0]]}), rows, path)
        table, column = Table(str(path), cells, typed.unit), batch[lists[0]].combine_chunks()
        lengths = np.asarray(column.value_lengths().fill_null(0))
        width = width or lengths[0]
        table.require_all((lengths == width) & (lengths > 0), "its vector has another length")
        values = pd.to_numeric(np.asarray(column.flatten()), errors="coerce")
        matrix = values.astype(np.float32).reshape(len(lengths), -1)
        table.require_all(np.isfinite(matrix).all(1), "its vector holds what is no number")
        parts.append((cells, matrix))
    if not parts:
        return None
    all_cells, matrices = zip(*parts, strict=True)
    return replace(table, cells=pd.concat(all_cells)), np.concatenate(matrices)


def vectors_of(news_ids: pd.Series, known: pd.Index, matrix: np.ndarray, lack: str) -> np.ndarray:
    """`lack` ends the message for news that have no vector."""
    if (is_missing := (rows := known.get_indexer(news_ids)) < 0).any():
        example = news_ids.iloc[is_missing.argmax()]
        raise InputError(f"{is_missing.sum():,} news, such as {example}, have no vector {lack}")
    return matrix[rows]
