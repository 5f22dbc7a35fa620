"""What could have been recommended, and what was. Bias is the gap between the two."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from slantlab.io.results import UNNAMED_SYSTEM
from slantlab.news.attributes import Attribute
from slantlab.news.data import Requests
from slantlab.news.spans import Spans
from slantlab.ragged import Ragged


@dataclass(frozen=True)
class Spells:
    """Each of `news` is on offer from `opens` until just before `closes`.

    A news may have several spells, which do not overlap.
    """

    news: np.ndarray
    opens: np.ndarray
    closes: np.ndarray

    @cached_property
    def changes(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """In order of time: when the pool changes, by which news, and 1 to add it or -1."""
        times = np.concatenate([self.opens, self.closes])
        order = times.argsort(kind="stable")
        signs = np.where(order < len(self.news), 1.0, -1.0)
        return times[order], np.tile(self.news, 2)[order], signs


@dataclass(frozen=True)
class Pool:
    """The news on offer: always all of them, or each in its `spells`.

    A news is its row in `news_ids`. Attributes may go on past those, for news that were only read.
    """

    news_ids: pd.Index
    spells: Spells | None = None

    def __len__(self) -> int:
        return len(self.news_ids)

    @property
    def rows(self) -> np.ndarray:
        return np.arange(len(self))

    def mean(self, attribute: Attribute) -> float:
        """Of all its news, whenever they were on offer."""
        return float(np.nanmean(attribute.values[: len(self)]))

    def at(self, times: np.ndarray | None) -> Spans:
        """The news on offer at each time. A pool that never changes gives one row for all."""
        if self.spells is None or times is None:
            return Spans.of(Ragged.of_matrix(self.rows[None]))
        when, news, signs = self.spells.changes
        return Spans(news, np.zeros(len(times), int), when.searchsorted(times, "right"), signs)


@dataclass(frozen=True)
class Lists:
    """Ranked news, best first, and what each list's user had read before.

    `keys` tell the lists apart: `user_id` and perhaps `system`, `list_id` and `time`, as written.
    `scores` go with `news.values`. `clicks` are the news that each request's user went on to click.
    """

    keys: pd.DataFrame
    news: Ragged
    histories: Spans
    times: np.ndarray | None = None
    scores: np.ndarray | None = None
    clicks: Ragged | None = None

    @classmethod
    def of(cls, requests: Requests, news: Ragged, clicks: Ragged | None = None) -> Lists:
        keys = pd.DataFrame({"user_id": requests.user_ids})
        return cls(keys, news, Spans.of(requests.histories), requests.times, clicks=clicks)

    def __len__(self) -> int:
        return len(self.news)

    @cached_property
    def users(self) -> np.ndarray:
        """A number for each list's user."""
        return pd.factorize(self.keys["user_id"])[0]

    @cached_property
    def systems(self) -> dict[str, np.ndarray]:
        """The rows of each system's lists, in order of name."""
        if "system" not in self.keys:
            return {UNNAMED_SYSTEM: np.arange(len(self))}
        codes, names = pd.factorize(self.keys["system"])
        return {name: np.flatnonzero(codes == names.get_loc(name)) for name in sorted(names)}

    def to_table(self, pool: Pool) -> pd.DataFrame:
        """The keys, `news_id` and `rank`. Text is categorical, since it repeats so often."""
        keys = {
            name: pd.Categorical(self.keys[name]).repeat(self.news.lengths) for name in self.keys
        }
        news_ids = pd.Categorical.from_codes(self.news.values, pool.news_ids)
        ranks = self.news.places.astype(np.int32) + 1
        return pd.DataFrame(keys | {"news_id": news_ids, "rank": ranks}, copy=False)
