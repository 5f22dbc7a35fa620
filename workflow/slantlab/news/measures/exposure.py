"""What lists expose users to, against their pool. The workflow and audits share it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from slantlab.news.attributes import Attribute
from slantlab.news.measures.lists import COLUMNS, gaps, measure_lists
from slantlab.news.pools import Lists, Pool
from slantlab.stats import t_interval

FOCUS_K = 50


def bias_table(lists: Lists, pool: Pool, attribute: Attribute, ks: Iterable[int]) -> pd.DataFrame:
    """Intervals are over users. A K that no list reaches has no users and no values."""
    rows = []
    for k in ks:
        each = gaps(lists.reaching(k).news.first(k), pool, attribute)
        bias, user_bias = t_interval(each), t_interval(abs(each))
        row = {"k": k, f"mean_{attribute.name}": bias["mean"] + pool.mean(attribute)}
        row |= {"bias": bias["mean"], "user_bias": user_bias["mean"], "users": len(each)}
        for name, interval in (("bias", bias), ("user_bias", user_bias)):
            row |= {f"{name}_{end}": interval[end] for end in ("low", "high")}
        rows.append(row)
    return pd.DataFrame(rows)


def topic_table(news: np.ndarray, topics: Attribute, attribute: Attribute) -> pd.DataFrame:
    """Figure 6: each topic's share of the `news` whose topic is known, and its mean value.

    A topic that is never among them has a share of 0.
    """
    times = np.bincount(news.ravel(), minlength=len(topics.values))
    table = pd.DataFrame({"times": times, "total": times * attribute.values})
    table["topic"] = pd.Categorical.from_codes(topics.values, topics.levels).astype("str")
    sums = table.groupby("topic").sum()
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
        return self.lists.reaching(self.k).news.first(self.k).values.reshape(-1, self.k)

    @cached_property
    def users(self) -> pd.DataFrame:
        """Figure 5 for each user. `history` is NaN for one who has read nothing."""
        values, classes = self.attribute.values[self.top], self.attribute.classes()
        histories = self.lists.reaching(self.k).histories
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

    @cached_property
    def profile(self) -> pd.DataFrame:
        """Figure 5 at `k`, as `measure level value low high` with intervals over users."""
        named = [("intensity", ""), ("spread", "")]
        named += [("share", level) for level in self.attribute.classes().levels]
        rows = [(*pair, *t_interval(self.users[pair[1] or pair[0]]).values()) for pair in named]
        rows.append(("history_correlation", "", self.history_correlation, np.nan, np.nan))
        return pd.DataFrame(rows, columns=COLUMNS[2:])

    @property
    def measures(self) -> pd.DataFrame:
        """`attribute k measure level value low high`, each over the lists that reach its k."""
        parts = [
            measure_lists(self.lists.reaching(k), self.pool, [self.attribute], [k]) for k in self.ks
        ]
        parts.append(self.profile.assign(attribute=self.attribute.name, k=self.k))
        return pd.concat(parts, ignore_index=True)
