"""How often each news was shown and clicked over time, and what was known of that at any moment."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from slantlab.ragged import Ragged

# As in a live system, the counts are brought up to date at intervals. A request sees those of the
# ticks before its own, and so nothing that happened at or after its time.
TICK = np.timedelta64(5, "m")
TICKS_AN_HOUR = 12
HALF_LIFE = 6 * TICKS_AN_HOUR
COLUMNS = ["tick", "news", "displays", "clicks"]


def ticks_of(times: np.ndarray) -> np.ndarray:
    return (times - np.datetime64(0, "m")) // TICK


def tally(times: np.ndarray, shown: Ragged, clicked: Ragged, non_clicks: bool) -> pd.DataFrame:
    """`tick news displays clicks`, in order of time.

    Without `non_clicks` of its own, a log's were drawn, so only its clicks count.
    """
    ticks = ticks_of(times)
    by_time, cuts = ticks.argsort(), np.unique_counts(ticks).counts.cumsum()
    parts = []
    for rows in np.split(by_time, cuts[:-1]):
        news, is_click = shown.take(rows).values, clicked.take(rows).values
        if not non_clicks:
            news, is_click = news[is_click], is_click[is_click]
        distinct, which = np.unique_inverse(news)
        displays, clicks = np.bincount(which) * non_clicks, np.bincount(which, is_click)
        tick = np.full(len(distinct), ticks.item(rows[0]))
        parts.append(np.array([tick, distinct, displays, clicks], np.int32))
    return pd.DataFrame(np.hstack(parts).T, columns=COLUMNS)


@dataclass(frozen=True)
class RecentClicks:
    """A row for each news and each tick in which it was shown, in that order.

    `counts` are its displays and clicks up to then, which fade with a half-life of six hours.
    `debuts` are the ticks in which it was first shown.
    """

    keys: np.ndarray  # news × 2³² + tick
    counts: np.ndarray
    debuts: np.ndarray

    @classmethod
    def of(cls, activity: pd.DataFrame) -> RecentClicks:
        """From `tally`."""
        ticks, news = (activity[name].to_numpy(int) for name in ("tick", "news"))
        counts = activity[["displays", "clicks"]].to_numpy(np.float32, copy=True)
        debuts, latest = ticks.copy(), np.full(news.max() + 1, -1)
        for start, stop in pairwise([0, *np.flatnonzero(np.diff(ticks)) + 1, len(ticks)]):
            before = latest[news[start:stop]]
            rows, before = start + np.flatnonzero(before >= 0), before[before >= 0]
            counts[rows] += _faded(counts[before], ticks[start] - ticks[before])
            debuts[rows] = debuts[before]
            latest[news[start:stop]] = np.arange(start, stop)
        order = (keys := (news << 32) + ticks).argsort()
        return cls(keys[order], counts[order], debuts[order])

    @property
    def news(self) -> np.ndarray:
        return self.keys >> 32

    @property
    def ticks(self) -> np.ndarray:
        return self.keys & 0xFFFFFFFF

    def latest(self) -> RecentClicks:
        """Enough for any request after the last tick."""
        is_last = np.diff(self.news, append=-1) != 0
        return RecentClicks(self.keys[is_last], self.counts[is_last], self.debuts[is_last])

    def renumbered(self, numbers: np.ndarray) -> RecentClicks:
        """Of `latest`, for other news: the i-th of them has the number `numbers[i]` here, or -1."""
        rows = pd.Index(self.news).get_indexer(numbers)
        news, rows = np.flatnonzero(rows >= 0), rows[rows >= 0]
        return RecentClicks((news << 32) + self.ticks[rows], self.counts[rows], self.debuts[rows])

    def before(self, ticks: np.ndarray, news: np.ndarray) -> np.ndarray:
        """[..., 3]: each news's faded displays and clicks, and the hours since its debut.

        All three are 0 for a news that had not been shown. The arguments are broadcast.
        """
        rows = self.keys.searchsorted((news.astype(int) << 32) + ticks) - 1
        was_shown = rows >= self.keys.searchsorted(news.astype(int) << 32)
        rows, ticks = rows[was_shown], np.broadcast_to(ticks, rows.shape)[was_shown]
        known = np.zeros((*was_shown.shape, 3), np.float32)
        counts = _faded(self.counts[rows], ticks - (self.keys[rows] & 0xFFFFFFFF))
        known[was_shown] = np.column_stack([counts, (ticks - self.debuts[rows]) / TICKS_AN_HOUR])
        return known


def _faded(counts: np.ndarray, ticks: np.ndarray) -> np.ndarray:
    return counts * np.exp2(-ticks / HALF_LIFE)[:, None]
