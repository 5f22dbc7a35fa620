"""Tables of what lists hold. A figure is a mean over lists, with an interval clustered by user."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantlab.news.attributes import Attribute
from slantlab.news.measures.clustered import Clusters
from slantlab.news.measures.exposure import Exposure, Measured, by_system

WHAT = ["attribute", "k", "measure", "level"]
COLUMNS = ["system", *WHAT, "value", "low", "high", "p_value"]
DIFFERENCES = ["system", "reference", *WHAT, "difference", "low", "high", "p_value", "shared_users"]
# Only these can be zero, so only they get a p-value.
SIGNED = ("bias", "history_bias", "gap_from_history", "share_gap")
COMPARED = ("bias", "user_bias", "share_gap", "divergence_from_pool", "divergence_from_history")


class Summary(NamedTuple):
    """Each system's figures, and each system minus each earlier one."""

    measures: pd.DataFrame
    differences: pd.DataFrame

    @classmethod
    def concatenate(cls, parts: Iterable[Summary]) -> Summary:
        return cls(*(pd.concat(tables, ignore_index=True) for tables in zip(*parts, strict=True)))


def summarise(exposure: Exposure, attribute: str, measured: Iterable[Measured]) -> Summary:
    rows, differences = [], []
    for measure, values, levels in measured:
        labels = [(attribute, exposure.k, measure, level) for level in levels]
        estimates = {name: users.mean(values) for name, users in exposure.systems.items()}
        for name, estimate in estimates.items():
            for label, (*interval, p_value) in zip(labels, estimate.summary(), strict=True):
                rows.append((name, *label, *interval, p_value if measure in SIGNED else np.nan))
        pairs = combinations(estimates.items(), 2) if measure in COMPARED else ()
        for (reference, other), (name, own) in pairs:
            shared = np.count_nonzero(own.noise * other.noise > 0)
            for label, numbers in zip(labels, (own - other).summary(), strict=True):
                differences.append((name, reference, *label, *numbers, shared))
    return Summary(
        pd.DataFrame(rows, columns=COLUMNS), pd.DataFrame(differences, columns=DIFFERENCES)
    )


def measure_lists(exposure: Exposure, attributes: Sequence[Attribute]) -> Summary:
    """Every attribute's measures; and those of whole lists, which have no attribute."""
    parts = [summarise(exposure, each.name, exposure.measured(each)) for each in attributes]
    if exposure.lists.clicks is not None:
        parts.append(summarise(exposure, "", [Measured("recall", exposure.recall())]))
    whole = [
        (name, "", measure, value)
        for name, rows in exposure.lists.systems.items()
        for measure, value in exposure.diversity(rows).items()
    ]
    return _with_plain_values(Summary.concatenate(parts), whole, exposure.k)


def profile_table(exposure: Exposure, attribute: Attribute, users: pd.DataFrame) -> Summary:
    """Figure 5 of Wu et al. `users` is from `Exposure.against_history`."""
    correlations = []
    for name in exposure.systems:
        own = users.loc[users["system"] == name, ["history", "recommended"]]
        varies = len(own) > 2 and (own.std() > 1e-12).all()
        r = own["history"].corr(own["recommended"]) if varies else np.nan
        correlations.append((name, attribute.name, "history_correlation", r))
    summary = summarise(exposure, attribute.name, exposure.profile(attribute))
    return _with_plain_values(summary, correlations, exposure.k)


def _with_plain_values(
    summary: Summary, rows: list[tuple[str, str, str, float]], k: int
) -> Summary:
    plain = pd.DataFrame(rows, columns=["system", "attribute", "measure", "value"])
    measures = pd.concat([summary.measures, plain.assign(k=k, level="")], ignore_index=True)
    return Summary(measures, summary.differences)


def bias_table(exposure: Exposure, attribute: Attribute) -> pd.DataFrame:
    """A row for each system."""
    means, lists = exposure.top.means(attribute.values), exposure.lists
    gaps, rows = means - exposure.offered.means(attribute.values), []
    for name, users in exposure.systems.items():
        bias, user_bias = users.mean(np.column_stack([gaps, abs(gaps)])).summary()
        row = {
            "system": name,
            "k": exposure.k,
            f"mean_{attribute.name}": users.mean(means).means[0],
        }
        row |= {"bias": bias[0], "user_bias": user_bias[0]}
        row |= {"users": len(np.unique(lists.users[users.rows]))}
        for measure, (_, low, high, _) in (("bias", bias), ("user_bias", user_bias)):
            row |= {f"{measure}_low": low, f"{measure}_high": high}
        lengths = lists.news.lengths[users.rows]
        rows.append(row | {"lists": len(lengths), "short": (lengths < exposure.k).sum()})
    return pd.DataFrame(rows)


def daily_table(exposure: Exposure, attribute: Attribute) -> pd.DataFrame:
    """Each system's bias on each day in UTC, with the mean of the pools that it is against."""
    lists = exposure.lists
    assert lists.times is not None
    offered = np.broadcast_to(exposure.offered.means(attribute.values), len(lists))
    gaps, days = exposure.top.means(attribute.values) - offered, lists.times.astype("datetime64[D]")
    rows = []
    for name, own in lists.systems.items():
        by_day = own[days[own].argsort(kind="stable")]
        for same in np.split(by_day, np.flatnonzero(np.diff(days[by_day])) + 1):
            users, distinct = pd.factorize(lists.users[same])
            interval = Clusters(users).mean(gaps[same]).summary()[0, :3]
            what = name, attribute.name, exposure.k, str(days[same[0]])
            rows.append((*what, *interval, offered[same].mean(), len(distinct), len(same)))
    columns = "system attribute k day bias low high pool_mean users lists"
    return pd.DataFrame(rows, columns=columns.split())


def topic_table(presence: np.ndarray, topics: Attribute, attribute: Attribute) -> pd.DataFrame:
    """Each topic's share among the news whose topic is known, and its mean value.

    `presence` is how much each news counts. A topic that is never present has a share of 0.
    """
    count = len(presence)
    table = pd.DataFrame({"times": presence, "total": presence * attribute.values[:count]})
    table["topic"] = pd.Categorical.from_codes(topics.values[:count], topics.levels).astype("str")
    sums = table.groupby("topic").sum()
    result = pd.DataFrame({"share": sums["times"] / sums["times"].sum()})
    result[f"mean_{attribute.name}"] = sums["total"] / sums["times"]
    result = result.assign(coverage=sums["times"].sum() / presence.sum())
    return result.sort_values("share", ascending=False, kind="stable").reset_index()


def topics_by_system(exposure: Exposure, topics: Attribute, attribute: Attribute) -> pd.DataFrame:
    """The pool's topics are under the name `corpus`."""
    shown = {name: exposure.top.take(rows) for name, rows in exposure.lists.systems.items()}
    return by_system(
        {
            name: topic_table(spans.presence(len(exposure.pool)), topics, attribute)
            for name, spans in ({"corpus": exposure.offered} | shown).items()
        }
    )
