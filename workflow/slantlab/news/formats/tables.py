"""Reads users' own news, lists, histories and scores: as tables, or as MIND's files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.io.files import open_bytes
from slantlab.io.tables import Source, Table, read_table
from slantlab.news.attributes import Attribute
from slantlab.news.formats import mind
from slantlab.news.numbering import HISTORY_CLICKS
from slantlab.news.pools import Lists, Pool
from slantlab.ragged import Ragged


def news_sources(sources: Sequence[Source]) -> list[Source]:
    """A folder stands for every news.tsv in it."""
    found: list[Source] = []
    for source in sources:
        if not (isinstance(source, Path) and source.is_dir()):
            found.append(source)
        elif files := sorted(source.rglob("news.tsv")):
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
        table = read_table(source, ["news_id", *required], optional, encoding, called="news")
        summary = table.cells["news_id"].str.fullmatch(r"(?i)(grand )?(total|sum|average|mean):?")
        table.require_all(~summary, "a row of totals would count as a news; remove it")
        part = table.cells.assign(news_id=table.text("news_id"), place=table.places)
        if "sentiment" in part:
            part["sentiment"] = table.numbers("sentiment")
            table.require_all(
                part["sentiment"].abs() <= 1, "`sentiment` must be on a scale of -1 to 1"
            )
        parts.append(part)
    news = pd.concat(parts, ignore_index=True)
    if "sentiment" in news:
        if news["sentiment"].isna().any():
            raise InputError("only some of the pool's files have `sentiment`; scales must not mix")
        if (clash := news.groupby("news_id")["sentiment"].transform("nunique") > 1).any():
            second = news[clash].iloc[-1]
            raise InputError(f"{second['place']}: news {second['news_id']} has two sentiments")
    return mind.distinct_news(news)


def _news_rows(table: Table, pool: Pool) -> np.ndarray:
    codes, ids = pd.factorize(table.text("news_id"))
    rows = pool.news_ids.get_indexer(ids)[codes]
    table.require_all(
        rows >= 0, lambda row: f"news {table.cell(row, 'news_id')} is not in the pool"
    )
    return rows


def read_lists(source: Source, pool: Pool, system: str, encoding: str) -> Lists:
    """Without histories."""
    table = read_table(source, ["user_id", "news_id"], ["rank", "score"], encoding, called="lists")
    users, user_ids = pd.factorize(table.text("user_id"))
    news = _news_rows(table, pool)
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
    times = _times(table) if "time" in table.cells else np.zeros(len(users))
    news = _news_rows(table, pool)[np.lexsort((times, users))]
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


def _times(table: Table) -> np.ndarray:
    """Numbers, or dates that begin with the year: any other date could be read two ways."""
    text = table.text("time")
    if text.str.fullmatch(r"[\d.,]+").all():
        return table.numbers("time")
    times = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
    table.require_all(
        times.notna(),
        lambda row: (
            f"the time {table.cell(row, 'time')!r} is not a number, nor like 2019-11-09 13:05:58"
        ),
    )
    return times.dt.tz_localize(None).to_numpy()


def read_scores(path: Path, pool: Pool, name: str) -> Attribute:
    """A scorer's `news_id sentiment`, in any order, for every news of the pool."""
    table = read_table(path, ["news_id", "sentiment"])
    given = pd.Series(table.numbers("sentiment"), table.text("news_id"))
    table.require_all(
        given == given.groupby(level=0).transform("first"),
        lambda row: f"news {given.index[row]} already has another sentiment",
    )
    aligned = given.groupby(level=0).first().reindex(pool.news_ids)
    if len(missing := aligned.index[aligned.isna()]):
        raise InputError(
            f"{path}: lacks {len(missing):,} of the corpus's news, such as {missing[0]}"
        )
    return Attribute(name, aligned.to_numpy())
