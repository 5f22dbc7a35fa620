"""Reads what an audit is given: a pool of news, recommendation lists and click histories."""

from pathlib import Path

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.files import open_bytes
from slantlab.news import mind
from slantlab.news.prepare import HISTORY_CLICKS
from slantlab.news.sentiment import vader
from slantlab.ragged import Ragged
from slantlab.tables import Table, read_table


def pool_files(paths: list[Path]) -> list[Path]:
    files = []
    for path in paths:
        if not (found := sorted(path.rglob("news.tsv")) if path.is_dir() else [path]):
            raise InputError(f"{path}: holds no news.tsv")
        files += found
    return files


def _is_mind(path: Path, columns: int) -> bool:
    """MIND's files have no header; a table names `news_id` in its own."""
    with open_bytes(path) as (stream, name):
        start = stream.read(2**16).lstrip().lower().split(b"\n")[:20]
    named = any(b"newsid" in line.translate(None, b" _-\0") for line in start)
    return not named and not name.endswith(".parquet") and start[0].count(b"\t") >= columns - 1


def read_pool(files: list[Path], encoding: str) -> tuple[pd.DataFrame, str]:
    """`sentiment` and `topic` by news id, and where the sentiment is from."""
    parts = []
    for file in files:
        if _is_mind(file, len(mind.NEWS_COLUMNS)):
            parts.append(mind.read_news([file]).rename(columns={"subcategory": "topic"}))
            continue
        table = read_table(file, ["news_id", "title"], ["sentiment", "category"], encoding)
        summary = table.cells["news_id"].str.fullmatch(r"(?i)(grand )?(total|sum|average|mean):?")
        table.require(~summary, "a row of totals would count as a news; remove it")
        part = table.cells.rename(columns={"category": "topic"})
        part = part.assign(
            news_id=table.text("news_id"), place=[f"{file}, line {n}" for n in part.index]
        )
        if "sentiment" in part:
            part["sentiment"] = table.numbers("sentiment")
            table.require(part["sentiment"].abs() <= 1, "`sentiment` must be on a scale of -1 to 1")
        parts.append(part)
    pool = pd.concat(parts).reindex(columns=["news_id", "title", "topic", "sentiment", "place"])
    if 0 < pool["sentiment"].count() < len(pool):
        raise InputError("only some of the pool's files have `sentiment`; two scales must not mix")
    if (clash := pool.groupby("news_id")["sentiment"].transform("nunique") > 1).any():
        raise InputError(
            "{place}: news {news_id} has two sentiments".format(**pool[clash.to_numpy()].iloc[-1])
        )
    pool = mind.distinct_news(pool).fillna({"topic": ""}).set_index("news_id")
    if pool["sentiment"].count():
        return pool, "the pool's own scores"
    return pool.assign(sentiment=vader(pool["title"])), "VADER"


def _news_rows(table: Table, pool: pd.Index) -> np.ndarray:
    codes, ids = pd.factorize(table.text("news_id"))
    rows = pool.get_indexer(ids)[codes]
    table.require(rows >= 0, lambda row: f"news {row['news_id']} is not in the pool")
    return rows


def read_lists(path: Path, pool: pd.Index, encoding: str) -> tuple[pd.Index, Ragged]:
    """The users, and their rows of the pool from best to worst."""
    table = read_table(path, ["user_id", "news_id"], ["rank", "score"], encoding)
    users, user_ids = pd.factorize(table.text("user_id"))
    news = _news_rows(table, pool)
    table.require(
        ~pd.Index(users * len(pool) + news).duplicated(),
        lambda row: f"user {row['user_id']} is given news {row['news_id']} twice",
    )
    if "rank" in table.cells:
        key = table.numbers("rank")
        # 1,000 and 1.000 would read as 1.
        table.require(
            ~table.cells["rank"].str.fullmatch(r"\d{1,3}[.,]\d{3}"),
            lambda row: f"the rank {row['rank']} is ambiguous; write it without separators",
        )
    elif "score" in table.cells:
        key = -table.numbers("score")
    else:
        raise InputError(f"{path}: needs a column `rank` or `score`")
    # Ties go by a hash of the ids, so the order of the rows never matters.
    chance = pd.util.hash_array(
        pd.util.hash_array(user_ids.to_numpy(object))[users]
        + pd.util.hash_array(pool.to_numpy(object))[news]
    )
    return pd.Index(user_ids), Ragged(news[np.lexsort((chance, key, users))], np.bincount(users))


def history_sentiment(path: Path, pool: pd.DataFrame, users: pd.Index, encoding: str) -> np.ndarray:
    """The mean sentiment of each user's clicks; NaN for a user without any."""
    sentiment = pool["sentiment"].to_numpy()
    if _is_mind(path, 5):
        parts = []
        for lines, chunk in mind.read_impressions(path, labelled=False):
            read = mind.news_numbers(lines, chunk["history"], pool.index).last(HISTORY_CLICKS)
            parts.append(
                pd.Series(
                    read.with_values(sentiment[read.values]).means(), chunk["user_id"].to_pandas()
                )
            )
        means = pd.concat(parts).groupby(level=0).last()
    else:
        table = read_table(path, ["user_id", "news_id"], encoding=encoding)
        means = (
            pd.Series(sentiment[_news_rows(table, pool.index)], table.text("user_id"))
            .groupby(level=0)
            .mean()
        )
    if not users.isin(means.index).any():
        raise InputError(f"{path}: none of its users has recommendations")
    return means.reindex(users).to_numpy()
