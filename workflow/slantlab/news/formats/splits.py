"""How a log is split, and checks that its test impressions can be trusted."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.news.data import Impressions


class LogFacts(NamedTuple):
    """What the report says of a log. Without `non_clicks` of its own, they were drawn."""

    test: str
    validation: str
    non_clicks: bool

    @classmethod
    def of(cls, test: str, is_timed: bool = True, non_clicks: bool = True) -> LogFacts:
        by_time = "the latest tenth of the training impressions"
        return cls(
            test, by_time if is_timed else "a seeded tenth of the training users", non_clicks
        )


def require_unseen(training: Impressions, test: Impressions, origin: Path) -> None:
    """Two impressions are the same if their user, time and candidates are. Ids may repeat."""
    near = np.flatnonzero(np.isin(training.times, test.times))
    repeated = _identities(test).isin(_identities(training.take(near)))
    if repeated.any():
        row = repeated.argmax()
        raise InputError(
            f"{origin}: {repeated.sum():,} of its {len(test):,} impressions are also in training, "
            f"such as that of user {test.user_ids[row]} at {pd.Timestamp(test.times[row])}. The "
            "accuracy would be overstated; remove them from one of the two"
        )


def _identities(impressions: Impressions) -> pd.Index:
    shown = impressions.candidates
    candidates = shown.with_values(pd.util.hash_array(shown.values).view("i8")).sums()
    parts = {"user": impressions.user_ids, "time": impressions.times, "shown": candidates}
    return pd.Index(pd.util.hash_pandas_object(pd.DataFrame(parts), index=False))


def require_month_first(times: np.ndarray, origin: Path) -> None:
    """MIND's dates have the month first. A few days in the other order would land months apart."""
    days = pd.DatetimeIndex(np.unique(times.astype("datetime64[D]")))
    if len(days) > 1 and days.day.max() <= 12:
        swapped = pd.to_datetime({"year": days.year, "month": days.day, "day": days.month})
        if 4 * (swapped.max() - swapped.min()) < days.max() - days.min():
            raise InputError(
                f"{origin}: its dates seem to have the day first, since read as MIND's they fall "
                f"on {days[0]:%d %B} and {days[1]:%d %B}. Write them like 2019-11-09 13:05:58"
            )
