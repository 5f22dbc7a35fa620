"""Reads users' own news, lists, histories and scores: as tables, or as MIND's files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.io.chunks import read_chunks
from slantlab.io.files import open_bytes
from slantlab.io.tables import Source, Table, read_table
from slantlab.io.times import parse_times
from slantlab.news.formats import ebnerd, mind
from slantlab.news.numbering import HISTORY_CLICKS, by_hash
from slantlab.news.pools import Lists, Pool
from slantlab.ragged import Ragged

SIGNS = {"negative": -1, "neutral": 0, "positive": 1}


def news_sources(sources: Sequence[Source]) -> list[Source]:
    """A folder stands for every news.tsv in it, or for its articles.parquet."""
    found: list[Source] = []
    for source in sources:
        if not (isinstance(source, Path) and source.is_dir()):
            found.append(source)
        elif files := sorted([*source.rglob("news.tsv"), *source.glob("articles.parquet")]):
            found += files
        else:
            raise InputError(f"{source}: holds no news.tsv")
    return found


def _is_mind(path: Path, columns: int) -> bool:
    """MIND's files have no header; a table names `news_id` in its own."""
    with open_bytes(path) as (stream, name):
        start = stream.read(2**16).lstrip().lower().split(b"\n")[:20]
    named = any(b"newsid" in line.translate(None, b" _-\0") for line in start)
    return not named and not name.endswith(".parquet") and start[0].count(b"\t") >= columns - 1


def read_news(
    sources: Sequence[Source], required: Sequence[str], optional: Sequence[str], encoding: str
) -> pd.DataFrame:
    """Each news once: its `news_id`, the columns asked for, and the `place` that it is from."""
    parts = []
    for source in news_sources(sources):
        if isinstance(source, Path) and _is_mind(source, len(mind.NEWS_COLUMNS)):
            parts.append(mind.read_news([source]))
            continue
        if isinstance(source, Path) and ebnerd.is_articles(source):
            parts.append(ebnerd.read_articles(source, [*required, *optional]))
            continue
        table = read_table(source, ["news_id", *required], optional, encoding, called="news")
        summary = table.cells["news_id"].str.fullmatch(r"(?i)(grand )?(total|sum|average|mean):?")
        table.require_all(~summary, "a row of totals would count as a news; remove it")
        part = table.cells.assign(news_id=table.text("news_id"), place=table.places)
        for name in {"title", "abstract"} & set(part):
            part[name] = part[name].str.normalize(
                "NFC"
            )  # an accent is one character with its letter
        if "sentiment" in part:
            part = part.assign(**_sentiments(table))
        parts.append(part)
    news = pd.concat(parts, ignore_index=True)
    if "sentiment" in news:
        if news["sentiment"].isna().any():
            raise InputError("only some of the pool's files have `sentiment`; scales must not mix")
        if (clash := news.groupby("news_id")["sentiment"].transform("nunique") > 1).any():
            second = news[clash].iloc[-1]
            raise InputError(f"{second['place']}: news {second['news_id']} has two sentiments")
    return mind.distinct_news(news)


def _sentiments(table: Table) -> dict[str, np.ndarray | bool]:
    """Words leave no doubt about their scale."""
    if (signs := table.cells["sentiment"].str.lower().map(SIGNS)).notna().all():
        return {"sentiment": signs.to_numpy(float), "sentiment_is_signed": True}
    return {"sentiment": table.numbers("sentiment")}


def read_corpus(
    files: list[Path], layout: str, columns: Sequence[str], encoding: str
) -> pd.DataFrame:
    """A study's news, in the prepared data's order, with those of the columns that they have."""
    news = (
        mind.read_news(files)
        if layout == "mind"
        else read_news(files, ["title"], columns, encoding)
    )
    return news.iloc[by_hash(news["news_id"])].reset_index(drop=True)


def news_rows(table: Table, pool: Pool) -> np.ndarray:
    codes, ids = pd.factorize(table.text("news_id"))
    rows = pool.news_ids.get_indexer(ids)[codes]
    table.require_all(
        rows >= 0, lambda row: f"news {table.cell(row, 'news_id')} is not in the pool of news"
    )
    return rows


def read_lists(source: Source, pool: Pool, system: str, encoding: str) -> Lists:
    """Without histories."""
    table = read_table(source, ["user_id", "news_id"], ["rank", "score"], encoding, called="lists")
    users, user_ids = pd.factorize(table.text("user_id"))
    news = news_rows(table, pool)
    table.require_all(
        ~pd.Index(users * len(pool) + news).duplicated(),
        lambda row: f"user {user_ids[users[row]]} is given news {pool.news_ids[news[row]]} twice",
    )
    if "rank" in table.cells:
        key = table.numbers("rank")
        # 1,000 and 1.000 would read as 1.
        table.require_all(
            ~table.cells["rank"].str.fullmatch(r"\d{1,3}[.,]\d{3}"),
            lambda row: (
                f"the rank {table.cell(row, 'rank')} is ambiguous; write it without separators"
            ),
        )
    elif "score" in table.cells:
        key = -table.numbers("score")
    else:
        raise InputError(f"{table.origin}: needs a column `rank` or `score`")
    # Ties go by a hash of the ids, so the order of the rows never matters.
    chance = pd.util.hash_array(
        pd.util.hash_array(user_ids.to_numpy(object))[users]
        + pd.util.hash_array(pool.news_ids.to_numpy(object))[news]
    )
    ranked = Ragged(news[np.lexsort((chance, key, users))], np.bincount(users))
    return Lists(system, pd.Index(user_ids), ranked, Ragged.empty(len(user_ids)))


def read_histories(
    source: Source, pool: Pool, encoding: str, by_time: bool = False
) -> tuple[pd.Index, Ragged]:
    """The users, and what each has read.

    A table's clicks stay in its order or, `by_time`, follow its `time` column if it has one.
    A behaviors.tsv gives the last 50 clicks before each user's latest impression.
    """
    if isinstance(source, Path) and _is_mind(source, len(mind.BEHAVIOR_COLUMNS)):
        return _latest_histories(source, pool)
    optional = ["time"] * by_time
    table = read_table(source, ["user_id", "news_id"], optional, encoding, called="histories")
    users, user_ids = pd.factorize(table.text("user_id"))
    times = (
        parse_times(table, table.text("time")) if "time" in table.cells else np.zeros(len(users))
    )
    news = news_rows(table, pool)[np.lexsort((times, users))]
    return pd.Index(user_ids), Ragged(news, np.bincount(users))


def _latest_histories(behaviors: Path, pool: Pool) -> tuple[pd.Index, Ragged]:
    visits, histories = [], []
    for lines, chunk in mind.read_impressions(behaviors, labelled=False):
        times = mind.parse_times(lines, chunk["time"]).to_pandas()
        visits.append(pd.DataFrame({"user_id": chunk["user_id"].to_pandas(), "time": times}))
        read = mind.news_numbers(lines, chunk["history"], pool.news_ids)
        histories.append(read.last(HISTORY_CLICKS))
    by_time = pd.concat(visits, ignore_index=True).sort_values("time", kind="stable")
    latest = by_time.drop_duplicates("user_id", keep="last").sort_index()
    return pd.Index(latest["user_id"]), Ragged.concatenate(histories).take(latest.index.to_numpy())


def read_clicks(path: Path, users: pd.Index, pool: Pool, encoding: str) -> pd.DataFrame:
    """In the table's order: `user` and `news` as rows (-1 for a stranger), and any `time`."""
    parts = [
        chunk.cells.drop(columns=["user_id", "news_id"]).assign(
            user=users.get_indexer(chunk.text("user_id")),
            news=news_rows(chunk, pool).astype(np.int32),
        )
        for chunk in read_chunks(path, ["user_id", "news_id"], ["time"], encoding)
    ]
    table = Table(str(path), pd.concat(parts))
    if "time" not in table.cells:
        return table.cells
    return table.cells.assign(time=parse_times(table, table.text("time")))


def read_scores(path: Path, news_ids: pd.Index) -> pd.DataFrame:
    """A scorer's `news_id sentiment`, put in the order of these news. It must have them all."""
    table = read_table(path, ["news_id", "sentiment"])
    given = pd.DataFrame({**_sentiments(table), "place": table.places}).set_axis(
        table.text("news_id")
    )
    table.require_all(
        given["sentiment"] == given["sentiment"].groupby(level=0).transform("first"),
        lambda row: f"news {given.index[row]} already has another sentiment",
    )
    aligned = given[~given.index.duplicated()].reindex(news_ids)
    if len(missing := aligned.index[aligned["sentiment"].isna()]):
        raise InputError(
            f"{path}: lacks {len(missing):,} of the corpus's news, such as {missing[0]}"
        )
    return aligned
