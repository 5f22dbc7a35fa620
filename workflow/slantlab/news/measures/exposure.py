"""What lists expose users to, against their pool. The workflow and audits share it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from slantlab.news.attributes import Attribute
from slantlab.news.pools import Lists, Pool
from slantlab.stats import t_interval

FOCUS_K = 50
MEASURES = ["attribute", "k", "measure", "level", "value", "low", "high"]


def gaps(lists: Lists, pool: Pool, attribute: Attribute, k: int) -> np.ndarray:
    """The bias of each list that reaches k: the mean of its top k, minus that of the pool."""
    return attribute.values[lists.top(k)].mean(1) - pool.mean(attribute)


def bias_table(lists: Lists, pool: Pool, attribute: Attribute, ks: Iterable[int]) -> pd.DataFrame:
    """Intervals are over users. A K that no list reaches has no users and no values."""
    rows = []
    for k in ks:
        each = gaps(lists, pool, attribute, k)
        bias, user_bias = t_interval(each), t_interval(abs(each))
        row = {"k": k, f"mean_{attribute.name}": bias["mean"] + pool.mean(attribute)}
        row |= {"bias": bias["mean"], "user_bias": user_bias["mean"], "users": len(each)}
        for name, interval in (("bias", bias), ("user_bias", user_bias)):
            row |= {f"{name}_{end}": interval[end] for end in ("low", "high")}
        rows.append(row)
    return pd.DataFrame(rows)


def topic_table(news: np.ndarray, topics: Attribute, attribute: Attribute) -> pd.DataFrame:
    """Figure 6: each topic's share of the `news` whose topic is known, and its mean value."""
    times = np.bincount(news.ravel(), minlength=len(topics.values))
    table = pd.DataFrame({"times": times, "total": times * attribute.values})
    table["topic"] = pd.Categorical.from_codes(topics.values, topics.levels).astype("str")
    sums = table[times > 0].groupby("topic").sum()
    result = pd.DataFrame({"share": sums["times"] / sums["times"].sum()})
    result[f"mean_{attribute.name}"] = sums["total"] / sums["times"]
    result = result.assign(coverage=sums["times"].sum() / times.sum())
    return result.sort_values("share", ascending=False, kind="stable").reset_index()


@dataclass(frozen=True)
class Exposure:
    """One system's lists, measured for one attribute: bias at each of `ks`, the rest at `k`."""

    lists: Lists
    pool: Pool
    attribute: Attribute
    ks: list[int]
    k: int

    @cached_property
    def bias(self) -> pd.DataFrame:
        return bias_table(self.lists, self.pool, self.attribute, self.ks)

    @cached_property
    def top(self) -> np.ndarray:
        return self.lists.top(self.k)

    @cached_property
    def users(self) -> pd.DataFrame:
        """Figure 5 for each user. `history` is NaN for one who has read nothing."""
        values, classes = self.attribute.values[self.top], self.attribute.classes()
        histories = self.lists.histories.take(self.lists.reaching(self.k))
        columns = {
            "history": histories.lookup(self.attribute.values).means(),
            "recommended": values.mean(1),
            "intensity": abs(values).mean(1),
            "spread": values.std(1, ddof=1) if self.k > 1 else np.nan,
        }
        for number, level in enumerate(classes.levels):
            columns[level] = (classes.values[self.top] == number).mean(1)
        return pd.DataFrame(columns)

    @property
    def against_history(self) -> pd.DataFrame:
        return self.users[["history", "recommended"]].dropna()

    @property
    def history_correlation(self) -> float:
        known = self.against_history
        varies = len(known) > 2 and (known.std() > 1e-12).all()
        return known["history"].corr(known["recommended"]) if varies else np.nan

    @property
    def measures(self) -> pd.DataFrame:
        """Every figure as `attribute k measure level value low high`, with intervals over users."""
        rows = [(self.attribute.name, *row) for row in self._measures()]
        return pd.DataFrame(rows, columns=MEASURES)

    def _measures(self) -> Iterator[tuple[int, str, str, float, float, float]]:
        mean = self.pool.mean(self.attribute)
        for row in self.bias.itertuples():
            yield row.k, "mean", "", row.bias + mean, row.bias_low + mean, row.bias_high + mean
            yield row.k, "bias", "", row.bias, row.bias_low, row.bias_high
            yield row.k, "user_bias", "", row.user_bias, row.user_bias_low, row.user_bias_high
        named = [("intensity", ""), ("spread", "")]
        for measure, level in named + [("share", each) for each in self.attribute.classes().levels]:
            value, low, high = t_interval(self.users[level or measure]).values()
            yield self.k, measure, level, value, low, high
        yield self.k, "history_correlation", "", self.history_correlation, np.nan, np.nan

    @property
    def profile(self) -> dict[str, float]:
        """The measures that are taken at `k` alone. A class's share goes by the class's name."""
        table = self.measures.query("measure not in ('mean', 'bias', 'user_bias')")
        return {row.level or row.measure: row.value for row in table.itertuples()}
