"""Reads EB-NeRD: articles.parquet, and each split's behaviors.parquet and history.parquet."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from slantlab.errors import InputError
from slantlab.io.tables import Table
from slantlab.io.typed_tables import open_parquet, text_cells
from slantlab.news.formats.mind import news_numbers
from slantlab.news.numbering import HISTORY_CLICKS
from slantlab.ragged import Ragged

NAMES = {"news_id": "article_id", "abstract": "subtitle", "category": "category_str"}
# Its `sentiment_score` is only the confidence in the label, and has no sign.
SIGNS = {"Negative": -1.0, "Neutral": 0.0, "Positive": 1.0}
BEHAVIORS = [
    "impression_id",
    "user_id",
    "impression_time",
    "article_ids_inview",
    "article_ids_clicked",
]
BLOCK = 100_000


def is_articles(path: Path) -> bool:
    return path.name == "articles.parquet" and {*NAMES.values()} <= {
        *_open(path, []).schema_arrow.names
    }


def _open(path: Path, columns: Sequence[str]) -> pq.ParquetFile:
    file = open_parquet(path)
    if missing := [name for name in columns if name not in file.schema_arrow.names]:
        raise InputError(f"{path}: lacks EB-NeRD's column `{missing[0]}`")
    return file


def read_articles(path: Path, columns: Sequence[str]) -> pd.DataFrame:
    """`news_id`, `place`, and those of the columns that it has, by our names."""
    names = NAMES | {"published": "published_time"}
    theirs = {names.get(name, name): name for name in ["news_id", *columns] if name != "sentiment"}
    rated = ["sentiment_label", "sentiment_score"] * ("sentiment" in columns)
    file = _open(path, ["article_id", "title", *rated])
    flat = [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
    read = file.read([name for name in flat if name in (*theirs, *rated)])
    table = Table(str(path), text_cells(read, 1 + np.arange(len(read)), path), "row")
    news = table.cells.rename(columns=theirs).assign(place=table.places)
    if rated:
        signs = table.cells["sentiment_label"].map(SIGNS)
        table.require_all(signs.notna(), f"`sentiment_label` must be one of {', '.join(SIGNS)}")
        news = news.assign(
            sentiment=signs * table.numbers("sentiment_score"), sentiment_is_signed=True
        )
    return news


def numbered_impressions(behaviors: Path, history: Path, news_ids: pd.Index) -> Iterator[pa.Table]:
    """In the form of `mind.numbered_impressions`."""
    users, read = _histories(history, news_ids)
    for rows, chunk in _chunks(behaviors, BEHAVIORS):
        shown, clicks = (_numbers(rows, chunk[name], news_ids) for name in BEHAVIORS[3:])
        rows.require_all(shown.lengths > 0, "the impression has no candidates")
        pairs = (each.owners * len(news_ids) + each.values for each in (shown, clicks))
        user_ids = chunk["user_id"].cast(pa.string())
        yield pa.table(
            {
                "impression_id": chunk["impression_id"].cast(pa.string()),
                "user_id": user_ids,
                "time": chunk["impression_time"],
                "history": read.take_or_empty(users.get_indexer(user_ids.to_pandas())).to_arrow(),
                "candidates": shown.to_arrow(),
                "clicked": shown.with_values(np.isin(*pairs)).to_arrow(),
            }
        )


def _histories(path: Path, news_ids: pd.Index) -> tuple[pd.Index, Ragged]:
    users, parts = [], []
    for rows, chunk in _chunks(path, ["user_id", "article_id_fixed", "impression_time_fixed"]):
        read = _numbers(rows, chunk["article_id_fixed"], news_ids)
        times = Ragged.from_arrow(chunk["impression_time_fixed"]).values
        parts.append(
            read.with_values(read.values[np.lexsort((times, read.owners))]).last(HISTORY_CLICKS)
        )
        users.append(chunk["user_id"].cast(pa.string()).to_pandas())
    if not (user_ids := pd.Index(pd.concat(users))).is_unique:
        raise InputError(f"{path}: user {user_ids[user_ids.duplicated()][0]} has two histories")
    return user_ids, Ragged.concatenate(parts)


def _chunks(path: Path, columns: list[str]) -> Iterator[tuple[Table, pa.Table]]:
    first = 1
    for batch in _open(path, columns).iter_batches(BLOCK, columns=columns):
        numbers = np.arange(first, first := first + len(batch))
        rows = Table(str(path), pd.DataFrame(index=numbers), "row")
        for name in columns:
            rows.require_all(batch[name].is_valid(), f"`{name}` is empty")
        yield rows, pa.table(batch)
    if first == 1:
        raise InputError(f"{path}: has no rows")


def _numbers(rows: Table, ids: pa.ChunkedArray, news_ids: pd.Index) -> Ragged:
    return news_numbers(rows, ids.cast(pa.list_(pa.string())), news_ids, "articles.parquet")
