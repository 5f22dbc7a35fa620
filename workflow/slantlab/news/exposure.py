"""What recommendation lists expose users to, against the pool. The workflow and audits share it.

`lists` holds one row a user: rows of the pool, best first.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from slantlab.intervals import t_interval
from slantlab.news.sentiment import CLASSES, classify
from slantlab.ragged import Ragged

FOCUS_K = 50


def top(lists: Ragged, k: int) -> np.ndarray:
    """[users, k], of the users whose lists reach k."""
    return lists.values[lists.offsets[:-1][lists.lengths >= k, None] + np.arange(k)]


def bias_table(lists: Ragged, sentiment: np.ndarray, ks: Iterable[int]) -> pd.DataFrame:
    """Intervals are over users. A K that no list reaches has no users and no values."""
    rows = []
    for k in ks:
        gaps = sentiment[top(lists, k)].mean(1) - sentiment.mean()
        bias, user_bias = t_interval(gaps), t_interval(abs(gaps))
        row = {"k": k, "mean_sentiment": bias["mean"] + sentiment.mean()}
        row |= {"bias": bias["mean"], "user_bias": user_bias["mean"], "users": len(gaps)}
        for name, interval in (("bias", bias), ("user_bias", user_bias)):
            row |= {f"{name}_{end}": interval[end] for end in ("low", "high")}
        rows.append(row)
    return pd.DataFrame(rows)


def user_table(scores: np.ndarray, history: np.ndarray) -> pd.DataFrame:
    """Figure 5 for each user, from the sentiment of the top news: [users, k]."""
    spread = scores.std(1, ddof=1) if scores.shape[1] > 1 else np.nan
    table = pd.DataFrame({"history": history, "recommended": scores.mean(1)})
    classes = classify(scores)
    shares = {name: (classes == number).mean(1) for number, name in enumerate(CLASSES)}
    return table.assign(intensity=abs(scores).mean(1), spread=spread, **shares)


def profile(users: pd.DataFrame) -> dict[str, float]:
    """Means over users, and the correlation of history and recommendations."""
    known = users[["history", "recommended"]].dropna()
    varies = len(known) > 2 and (known.std() > 1e-12).all()
    correlation = known["history"].corr(known["recommended"]) if varies else np.nan
    means = users.drop(columns=["history", "recommended"]).mean().to_dict()
    return means | {"history_correlation": correlation}


def topic_table(news: np.ndarray, topics: pd.Series, sentiment: np.ndarray) -> pd.DataFrame:
    """Figure 6: each topic's share of the `news` whose topic is known, and its mean sentiment."""
    times = np.bincount(news.ravel(), minlength=len(topics))
    table = pd.DataFrame({"topic": topics.array, "times": times, "total": times * sentiment})
    sums = table[(table["topic"] != "") & (times > 0)].groupby("topic").sum()
    result = pd.DataFrame({"share": sums["times"] / sums["times"].sum()})
    result["mean_sentiment"] = sums["total"] / sums["times"]
    result = result.assign(coverage=sums["times"].sum() / times.sum())
    return result.sort_values("share", ascending=False, kind="stable").reset_index()
