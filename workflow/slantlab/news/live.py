"""A log's live pool: what anyone was shown in the 24 hours up to the end of a request's hour."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from slantlab.news.activity import TICKS_AN_HOUR
from slantlab.news.pools import Pool, Spells

HOUR, HOURS_ON_OFFER = np.timedelta64(1, "h"), 24


def live_pool(news_ids: pd.Index, activity: pd.DataFrame) -> Pool:
    """From `activity.tally`. A log without times has none, and gives all news."""
    if activity.empty:
        return Pool(news_ids)
    ticks, news = (activity[name].to_numpy(int) for name in ("tick", "news"))
    news, hours = np.divmod(np.unique((news << 32) + ticks // TICKS_AN_HOUR), 1 << 32)
    opens = (np.diff(news, prepend=-1) != 0) | (np.diff(hours, prepend=0) > HOURS_ON_OFFER)
    first, last = hours[opens], hours[np.roll(opens, -1)] + HOURS_ON_OFFER
    return Pool(
        news_ids, Spells(news[opens], *(x.astype("M8[h]").astype("M8[us]") for x in (first, last)))
    )


def by_hour(pool: Pool, times: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The rows of `times` that share a pool, and its news in order."""
    if not (spells := pool.spells):
        yield np.arange(len(times)), pool.rows
        return
    for rows in pd.Series(times).groupby(times.astype("M8[h]").view(int)).indices.values():
        time = times[rows[0]]
        yield rows, np.sort(spells.news[(spells.opens <= time) & (time < spells.closes)])
