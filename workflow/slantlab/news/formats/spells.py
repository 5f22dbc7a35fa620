"""When each news of a table was on offer, and a check that the lists agree with that."""

import re
from datetime import timedelta

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.io.times import parse_times
from slantlab.news.formats.tables import Placed
from slantlab.news.pools import Lists, Pool, Spells

COLUMNS = ("published", "expires")
ALWAYS, NEVER = np.array(["0001-01-01", "9999-12-31"], "datetime64[us]")
UNITS = {"w": "weeks", "d": "days", "h": "hours", "m": "minutes", "s": "seconds"}
# A live system shows a stale news now and then. This few cannot move a bias by over 0.02.
TOLERATED_SHARE = 0.01


def parse_window(given: str | timedelta) -> np.timedelta64:
    if isinstance(given, timedelta):
        length = given
    elif match := re.fullmatch(
        r"\s*(\d{1,6}(?:\.\d+)?)\s*(w|weeks?|d|days?|h|hours?|min|minutes?|s|seconds?)\s*",
        str(given).lower(),
    ):
        length = timedelta(**{UNITS[match[2][0]]: float(match[1])})
    else:
        raise InputError(f"the window {given!r} is not like 2d, 36h, 90min or 1w")
    if length <= timedelta(0):
        raise InputError("the window must be longer than zero")
    return np.timedelta64(length, "us")


def read_spells(news: pd.DataFrame, window: np.timedelta64 | None) -> Spells | None:
    """`window` is for the news without `expires`. A table that has no times gives None."""
    opens, closes = (_times(news, name) for name in COLUMNS)
    rows = Placed("", news)
    if np.isnat(opens).all():
        if window is not None:
            raise InputError("--window counts from the news' column `published`, which they lack")
        if np.isnat(closes).all():
            return None
        opens[:] = ALWAYS
    rows.require_all(~np.isnat(opens), "`published` is empty")
    if window is None and np.isnat(closes).all():
        raise InputError(
            "the news have `published`, but not how long they stay on offer. Add a column "
            "`expires`, or a window such as --window 2d"
        )
    closes = np.where(np.isnat(closes), NEVER if window is None else opens + window, closes)
    rows.require_all(opens <= closes, "`expires` is before `published`")
    return Spells(np.arange(len(news)), opens, closes)


def _times(news: pd.DataFrame, column: str) -> np.ndarray:
    times = np.full(len(news), "NaT", "datetime64[us]")
    if column in news and (is_given := news[column].fillna("") != "").any():
        times[is_given] = parse_times(Placed("", news[is_given]), news.loc[is_given, column])
    return times


def check_on_offer(lists: Lists, pool: Pool) -> list[str]:
    """A note on recommendations from outside their pool. Many mean that the baseline is wrong."""
    assert pool.spells
    assert lists.times is not None
    times, news = lists.times.repeat(lists.news.lengths), lists.news.values
    is_early, is_late = times < pool.spells.opens[news], times >= pool.spells.closes[news]
    if not (count := np.count_nonzero(is_off := is_early | is_late)):
        return []
    first = is_off.argmax()
    spell = pool.spells.opens if is_early[first] else pool.spells.closes
    found = (
        f"{count:,} of {len(news):,} recommendations were not on offer at their list's time, such "
        f"as news {pool.news_ids[news[first]]} at {pd.Timestamp(times[first])}, which "
        f"{'was published' if is_early[first] else 'expired'} at {pd.Timestamp(spell[news[first]])}"
    )
    if count > TOLERATED_SHARE * len(news) or not pool.at(lists.times).sizes.all():
        raise InputError(
            f"{found}. Check the time zones, give the lists their time of day, or let news stay "
            "on offer for longer"
        )
    return [f"{found}. They count in their lists, and not in the pool."]
