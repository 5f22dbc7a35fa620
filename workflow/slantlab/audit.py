"""`slantlab audit`: the news study's measurements, on anyone's recommendations."""

import logging
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

from slantlab.fingerprint import checksum
from slantlab.intervals import t_interval
from slantlab.news import audited, exposure
from slantlab.news.calibration import Calibration
from slantlab.ragged import Ragged
from slantlab.report.audit_page import write_audit
from slantlab.tables import write_csv

KS = (10, 50, 100, 500)

log = logging.getLogger(__name__)


def run_audit(
    recommendations: Path,
    news: list[Path],
    histories: Path | None,
    out: Path,
    rerank: bool,
    encoding: str,
) -> pd.DataFrame:
    files = audited.pool_files(news)
    pool, scorer = audited.read_pool(files, encoding)
    sentiment = pool["sentiment"].to_numpy()
    user_ids, lists = audited.read_lists(recommendations, pool.index, encoding)
    history = np.full(len(lists), np.nan)
    if histories:
        history = audited.history_sentiment(histories, pool, user_ids, encoding)

    notes = [
        f"The pool has {len(pool):,} news, with a mean sentiment of {sentiment.mean():+.4f} "
        f"by {scorer}."
    ]
    if len(np.unique(lists.values)) == len(pool):
        notes.append(
            "Every news in the pool was recommended. If the system could have chosen "
            "others, add them."
        )
    ks = [k for k in KS if k <= lists.lengths.max()] or [int(np.median(lists.lengths))]
    tables = {"bias": exposure.bias_table(lists, sentiment, ks)}
    systems = {"Audited": (lists, tables["bias"])}
    if rerank:
        balanced, unfilled = rebalance(lists, sentiment, ks)
        tables["reranked"] = pd.DataFrame(
            {
                "user_id": user_ids[lists.owners],
                "news_id": pool.index[balanced.values],
                "rank": lists.places + 1,
            }
        )
        tables["reranked_bias"] = exposure.bias_table(balanced, sentiment, ks)
        tables["too_short"] = short = (
            unfilled.set_axis(user_ids)
            .stack()
            .loc[lambda n: n > 0]
            .rename_axis(["user_id", "k"])
            .reset_index(name="unfilled")
        )
        systems["Re-ranked"] = (balanced, tables["reranked_bias"])
        notes += [
            f"{count:,} of {len(lists):,} lists are too short, or too one-sided, to balance their "
            f"top {k} (too_short.csv)."
            for k, count in short["k"].value_counts().sort_index().items()
        ]
    for note in notes:
        log.info(note)

    k = min(exposure.FOCUS_K, int(np.median(lists.lengths)))
    measures, users, topics = (
        [],
        {},
        {"corpus": exposure.topic_table(np.arange(len(pool)), pool["topic"], sentiment)},
    )
    for name, (ranked, bias) in systems.items():
        best = exposure.top(ranked, k)
        users[name] = exposure.user_table(sentiment[best], history[ranked.lengths >= k])
        topics[name] = exposure.topic_table(best, pool["topic"], sentiment)
        measures += [
            {"model": name, **row} for row in _measures(bias, users[name], sentiment.mean())
        ]
    for name in ("bias", "reranked", "reranked_bias", "too_short"):
        if name in tables:
            write_csv(tables[name], out / f"{name}.csv")
    write_audit(
        out,
        bias=tables["bias"],
        summary=pd.DataFrame(measures),
        users=pd.concat(users, names=["model"]).reset_index("model").dropna(subset="history"),
        topics=pd.concat(topics, names=["model"]).reset_index("model"),
        k=k,
        pool_mean=sentiment.mean(),
        notes=notes,
        name=recommendations.name,
        inputs={
            str(file): checksum(file) for file in filter(None, [recommendations, *files, histories])
        },
        version=version("slantlab"),
    )
    return tables["bias"]


def rebalance(lists: Ragged, sentiment: np.ndarray, ks: list[int]) -> tuple[Ragged, pd.DataFrame]:
    """The calibrated lists, and for each user and K the places whose stratum the list lacked."""
    calibration = Calibration(sentiment)
    rankings = np.split(lists.values, lists.offsets[1:-1])
    places = lists.with_values(
        np.concatenate([calibration.places(ranking) for ranking in rankings])
    )
    unfilled = pd.DataFrame({k: k - places.with_values(places.values < k).sums() for k in ks})
    return lists.with_values(
        lists.values[np.argsort(lists.owners * len(sentiment) + places.values)]
    ), unfilled


def _measures(bias: pd.DataFrame, users: pd.DataFrame, pool_mean: float) -> list[dict[str, object]]:
    """In the form of the workflow's news_summary.csv, with intervals over users."""
    rows: list[dict[str, object]] = [
        {
            "measure": f"mean_sentiment@{row.k}",
            "mean": row.mean_sentiment,
            "low": row.bias_low + pool_mean,
            "high": row.bias_high + pool_mean,
        }
        for row in bias.itertuples()
    ]
    rows += [{"measure": name, **t_interval(users[name])} for name in users]
    return [
        *rows,
        {"measure": "history_correlation", "mean": exposure.profile(users)["history_correlation"]},
    ]
