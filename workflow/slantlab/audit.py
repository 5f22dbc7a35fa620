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
        notes.append("All of the pool was recommended. If the system had other news, add them.")
    ks = [k for k in KS if k <= lists.lengths.max()] or [int(np.median(lists.lengths))]
    tables = {"bias": exposure.bias_table(lists, sentiment, ks)}
    systems = {"Audited": (lists, tables["bias"])}
    if rerank:
        balanced, tables["too_short"] = rebalance(user_ids, lists, sentiment, ks)
        ids = {"user_id": user_ids[lists.owners], "news_id": pool.index[balanced.values]}
        tables["reranked"] = pd.DataFrame(ids).assign(rank=lists.places + 1)
        tables["reranked_bias"] = exposure.bias_table(balanced, sentiment, ks)
        systems["Re-ranked"] = (balanced, tables["reranked_bias"])
        notes += [
            f"{count:,} of {len(lists):,} lists are too short, or too one-sided, to balance their "
            f"top {k} (too_short.csv)."
            for k, count in tables["too_short"]["k"].value_counts(sort=False).items()
        ]
    log.info("\n".join(notes))
    for name, table in tables.items():
        write_csv(table, out / f"{name}.csv")
    inputs = {str(file): checksum(file) for file in (recommendations, *files, histories) if file}
    provenance = {"name": recommendations.name, "inputs": inputs, "version": version("slantlab")}
    k = min(exposure.FOCUS_K, int(np.median(lists.lengths)))
    plotted = _plotted(systems, pool, history, k)
    write_audit(out, tables["bias"], *plotted, k, sentiment.mean(), notes, **provenance)
    return tables["bias"]


def rebalance(
    user_ids: pd.Index, lists: Ragged, sentiment: np.ndarray, ks: list[int]
) -> tuple[Ragged, pd.DataFrame]:
    """The calibrated lists; and where some of a top K's places found no news of their stratum."""
    rankings = np.split(lists.values, lists.offsets[1:-1])
    places = np.concatenate([*map(Calibration(sentiment).places, rankings)])
    balanced = lists.with_values(lists.values[np.argsort(lists.owners * len(sentiment) + places)])
    unfilled = pd.DataFrame({k: k - lists.with_values(places < k).sums() for k in ks})
    short = unfilled.assign(user_id=user_ids).melt("user_id", var_name="k", value_name="unfilled")
    return balanced, short[short["unfilled"] > 0]


def _plotted(
    systems: dict[str, tuple[Ragged, pd.DataFrame]], pool: pd.DataFrame, history: np.ndarray, k: int
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """In the forms of the workflow's news_summary, news_users and news_topics."""
    sentiment, measures, users = pool["sentiment"].to_numpy(), {}, {}
    topics = {"corpus": exposure.topic_table(np.arange(len(pool)), pool["topic"], sentiment)}
    for name, (lists, bias) in systems.items():
        best = exposure.top(lists, k)
        table = exposure.user_table(sentiment[best], history[lists.lengths >= k])
        measures[name] = pd.DataFrame(_measures(bias, table, sentiment.mean()))
        users[name] = table.dropna(subset="history")
        topics[name] = exposure.topic_table(best, pool["topic"], sentiment)
    return _by_model(measures), _by_model(users), _by_model(topics)


def _by_model(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["model"]).reset_index("model").reset_index(drop=True)


def _measures(bias: pd.DataFrame, users: pd.DataFrame, pool_mean: float) -> list[dict[str, object]]:
    """With intervals over users."""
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
