"""Reads what users had read before: a table of clicks, or a behaviors.tsv."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.io.chunks import read_chunks
from slantlab.io.coded import codes, distinct, read_coded
from slantlab.io.names import Aliases
from slantlab.io.tables import Source, Table
from slantlab.io.times import parse_times
from slantlab.news.formats import mind
from slantlab.news.formats.clicked import only_clicks
from slantlab.news.formats.tables import is_mind
from slantlab.news.numbering import HISTORY_CLICKS
from slantlab.news.pools import Lists, Pool
from slantlab.news.spans import Spans
from slantlab.ragged import Ragged

TIME_LOOKALIKES = ("timestamp", "datetime", "date", "day", "impression_time")


@dataclass(frozen=True)
class Histories:
    """Each user's clicks, oldest first, with their `times` if those are known.

    The news that the pool lacks are numbered after it, and `outside` has their columns.
    """

    users: pd.Index
    news: Ragged
    times: np.ndarray | None
    outside: pd.DataFrame
    lookalike: str | None = None  # a column that may hold the times under another name

    def require_named_times(self, remedy: str) -> None:
        if self.lookalike and self.times is None:
            raise InputError(
                f"the histories have `{self.lookalike}` but no `time`, so it is unknown when each "
                f"click came. {remedy}, or remove the column"
            )

    def before(self, lists: Lists) -> Spans:
        """For each list, its user's clicks; where both have times, those strictly before it."""
        if lists.times is not None:
            self.require_named_times(f"Add --column time={self.lookalike}")
        rows = self.users.get_indexer(lists.keys["user_id"])
        starts = self.news.offsets[rows]
        ends = starts + self.news.lengths[rows]
        if self.times is not None and lists.times is not None:
            # A click with a date alone may be from late that day, so it counts from the next.
            is_dated = (self.times == self.times.astype("datetime64[D]")).all()
            times = self.times + is_dated * (np.timedelta64(1, "D") - np.timedelta64(1, "us"))
            moments = np.unique(times)
            clicks = self.news.owners * len(moments) + moments.searchsorted(times)
            ends = clicks.searchsorted(rows * len(moments) + moments.searchsorted(lists.times))
        return Spans(self.news.values, starts, np.where(rows < 0, starts, ends))


def read_histories(
    source: Source,
    pool: Pool,
    encoding: str,
    columns: Sequence[str] = (),
    aliases: Aliases | None = None,
) -> Histories:
    """`columns` are those to keep of news outside the pool.

    A behaviors.tsv gives the last 50 clicks before each user's latest impression.
    """
    aliases = aliases or Aliases()
    if isinstance(source, Path) and is_mind(source, len(mind.BEHAVIOR_COLUMNS), encoding, aliases):
        table = _latest_histories(source)
    else:
        wanted = ["user_id", "news_id"], ["time", "clicked", *TIME_LOOKALIKES, *columns]
        chunks = read_chunks(source, *wanted, encoding, "histories", aliases)
        if not len((table := read_coded(map(only_clicks, chunks))).cells):
            raise InputError(f"{table.origin}: has no click")
    users, user_ids = codes(table, "user_id")
    times = read_times(table) if "time" in table.cells else None
    order = users.argsort(kind="stable") if times is None else np.lexsort((times, users))
    news, outside = number_after_pool(table, pool)
    clicks = Ragged(news[order], np.bincount(users, minlength=len(user_ids)))
    lookalike = next((name for name in TIME_LOOKALIKES if name in table.cells), None)
    return Histories(user_ids, clicks, None if times is None else times[order], outside, lookalike)


def read_times(table: Table) -> np.ndarray:
    """Of a table from `read_coded`."""
    texts = distinct(table, "time")
    return parse_times(texts, texts.text("time"))[codes(table, "time")[0]]


def number_after_pool(table: Table, pool: Pool) -> tuple[np.ndarray, pd.DataFrame]:
    """Each row's news as a number, and the columns and `place` of those that the pool lacks."""
    numbers, ids = codes(table, "news_id")
    rows = pool.news_ids.get_indexer(ids).astype(np.int32)
    is_outside = rows < 0
    rows[is_outside] = len(pool) + np.arange(is_outside.sum())
    cells = table.cells[is_outside[numbers]]
    filled = cells.mask(cells == "").groupby(numbers[is_outside[numbers]]).first()
    places = distinct(table, "news_id").places[is_outside]
    return rows[numbers], filled.astype("str").fillna("").assign(place=places)


def _latest_histories(behaviors: Path) -> Table:
    visits = []
    for lines, chunk in mind.read_impressions(behaviors, labelled=False):
        columns = chunk.select(["user_id", "history"]).to_pandas(types_mapper=pd.ArrowDtype)
        times = mind.parse_times(lines, chunk["time"]).to_numpy()
        visits.append(columns.assign(time=times).set_axis(lines.numbers))
    by_time = pd.concat(visits).sort_values("time", kind="stable")
    latest = by_time.drop_duplicates("user_id", keep="last").sort_index()
    clicks = latest.explode("history").dropna().groupby(level=0).tail(HISTORY_CLICKS)
    # Its categories keep the users who have read nothing.
    users = pd.Categorical(clicks["user_id"].astype("str"), latest["user_id"].astype("str"))
    news = clicks["history"].astype("str").astype("category")
    return Table(str(behaviors), pd.DataFrame({"user_id": users, "news_id": news}))
