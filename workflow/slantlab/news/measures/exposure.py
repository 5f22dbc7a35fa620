"""What each list exposes its user to, against its own pool. The workflow and audits share this.

Every list counts at every K: one that is shorter counts whole.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantlab.news.attributes import Attribute
from slantlab.news.measures.clustered import Clusters
from slantlab.news.pools import Lists, Pool
from slantlab.news.spans import Spans
from slantlab.ragged import Ragged

FOCUS_K = 50
MIXING = 0.001
BLOCK_CELLS = 2**20  # lists × levels in memory at once
WEIGHTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "flat": np.ones_like,
    "reciprocal": lambda ranks: 1 / ranks,
    "log": lambda ranks: 1 / np.log2(1 + ranks),
}


class Measured(NamedTuple):
    """`values` are [lists] or [lists, levels], and NaN for a list that has none."""

    measure: str
    values: np.ndarray
    levels: Sequence[str] = ("",)


@dataclass(frozen=True)
class Exposure:
    """The top `k` of some lists. `weights` says how much each place in them counts."""

    lists: Lists
    pool: Pool
    k: int
    weights: str = "flat"

    @cached_property
    def news(self) -> Ragged:
        whole = self.lists.news
        return whole if whole.lengths.max() <= self.k else whole.first(self.k)

    @cached_property
    def top(self) -> Spans:
        if self.weights == "flat":
            return Spans.of(self.news)
        by_place = WEIGHTS[self.weights](np.arange(1.0, self.news.lengths.max() + 1))
        return Spans.of(self.news, by_place[self.news.places])

    @cached_property
    def offered(self) -> Spans:
        return self.pool.at(self.lists.times)

    @cached_property
    def systems(self) -> dict[str, Clusters]:
        return {name: Clusters(self.lists.users, rows) for name, rows in self.lists.systems.items()}

    def gaps(self, attribute: Attribute) -> np.ndarray:
        """Each list's bias: its mean minus its pool's."""
        return self.top.means(attribute.values) - self.offered.means(attribute.values)

    def over_places(self, values: np.ndarray) -> np.ndarray:
        """Each list's weighted mean of a value for each place in `news`."""
        weights = 1 if self.top.weights is None else self.top.weights
        return self.news.with_values(values * weights).sums() / self.top.sizes

    def measured(self, attribute: Attribute) -> Iterator[Measured]:
        if not attribute.levels:
            shown, offered, read = (each.means(attribute.values) for each in self._sides)
            yield Measured("bias", shown - offered)
            yield Measured("user_bias", abs(shown - offered))
            yield Measured("history_bias", read - offered)
            yield Measured("gap_from_history", shown - read)
        classes = attribute.classes(len(self.pool))
        block = max(1, BLOCK_CELLS // len(self.lists))
        from_pool, from_history = np.zeros((2, len(self.lists)))
        blocks = zip(*(each.shares(classes, block) for each in self._sides), strict=True)
        for number, (shown, offered, read) in enumerate(blocks):
            if levels := attribute.levels[number * block : (number + 1) * block]:
                yield Measured("share", shown, levels)
                yield Measured("pool_share", np.where(np.isnan(shown), np.nan, offered), levels)
                yield Measured("share_gap", shown - offered, levels)
            from_pool += jensen_shannon(shown, offered)
            from_history += jensen_shannon(shown, read)
        yield Measured("divergence_from_pool", np.sqrt(from_pool.clip(0)))
        yield Measured("divergence_from_history", np.sqrt(from_history.clip(0)))

    @property
    def _sides(self) -> tuple[Spans, Spans, Spans]:
        return self.top, self.offered, self.lists.histories

    def profile(self, attribute: Attribute) -> Iterator[Measured]:
        """The measures of Figure 5 of Wu et al. (2022)."""
        yield Measured("intensity", self.top.means(abs(attribute.values)))
        deviations = attribute.values[self.news.values]
        deviations -= self.top.means(attribute.values).repeat(self.news.lengths)
        # With flat weights this is (n - 1) / n, which makes it the sample variance.
        weights = np.ones_like(deviations) if self.top.weights is None else self.top.weights
        freedom = 1 - self.over_places(weights) / self.top.sizes
        freedom[self.news.lengths == 1] = np.nan
        yield Measured("spread", np.sqrt(self.over_places(deviations**2) / freedom))
        classes = attribute.classes(len(self.pool))
        yield Measured("share", next(self.top.shares(classes)), classes.levels)

    def against_history(self, attribute: Attribute) -> pd.DataFrame:
        """`system history recommended`: the means of each user who has a history."""
        read, shown = self.lists.histories.means(attribute.values), self.top.means(attribute.values)
        table = pd.DataFrame({"history": read, "recommended": shown, "user": self.lists.users})
        by_user = {
            name: table.take(rows).dropna().groupby("user").mean()
            for name, rows in self.lists.systems.items()
        }
        return by_system(by_user)

    def recall(self) -> np.ndarray:
        """The share of each request's clicks that its list holds."""
        clicks = self.lists.clicks
        assert clicks is not None
        rivals = self.news.take(clicks.owners)
        hits = rivals.with_values(rivals.values == clicks.values.repeat(rivals.lengths)).sums()
        return clicks.with_values(hits).means()

    def offered_to(self, rows: np.ndarray) -> Spans:
        return self.offered.take(rows) if len(self.offered) > 1 else self.offered

    def diversity(self, rows: np.ndarray) -> dict[str, float]:
        """Of these lists: how much of the pool they hold, how unequally, and how much in common."""
        news = self.news if len(rows) == len(self.news) else self.news.take(rows)
        count, users = len(self.pool), self.lists.users[rows]
        times = np.bincount(news.values, minlength=count).astype(float)
        times = np.sort(times[(times > 0) | (self.offered_to(rows).presence(count) > 0)])
        ranks, total = np.arange(1, len(times) + 1), times.sum()
        # Overlap is between users, so the pairs among one user's own lists are taken out.
        others = len(rows) - np.bincount(users)[users]
        own = total
        if others.min() < len(rows) - 1:
            repeats = np.unique_counts((users * count).repeat(news.lengths) + news.values).counts
            own = repeats @ repeats
        return {
            "coverage": np.count_nonzero(times) / len(times),
            "gini": (2 * ranks - len(times) - 1) @ times / (len(times) * total),
            "overlap": (times @ times - own) / (news.lengths @ others or np.nan),
        }


def jensen_shannon(own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """In bits, after mixing each distribution with a little of the other.

    Its root is RADio's divergence (Vrijenhoek et al. 2022). It adds up over blocks of levels.
    """
    both = own + other
    tilt = (1 - 2 * MIXING) * (own - other) / np.maximum(both, 1e-300)
    nats = (1 + tilt) * np.log1p(tilt) + (1 - tilt) * np.log1p(-tilt)
    return np.einsum("ij,ij->i", both, nats) / (4 * np.log(2))


def focus_among(ks: Sequence[int], usual_length: float) -> int:
    """The K to dwell on. One that holds most of what there is would show little of a ranking."""
    return max((k for k in ks if k <= min(FOCUS_K, usual_length / 2)), default=ks[0])


def by_system(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["system"]).reset_index("system").reset_index(drop=True)
