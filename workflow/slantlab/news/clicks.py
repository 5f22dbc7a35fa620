"""Sentiment in the training log itself: of the corpus, of what was shown, of what was clicked."""

import numpy as np
import pandas as pd

from slantlab.intervals import around, welch_from_moments
from slantlab.news.dataset import Impressions
from slantlab.news.sentiment import CLASSES, classify
from slantlab.ragged import Ragged

BLOCK = 100_000


def class_table(log: Impressions, sentiment: np.ndarray) -> pd.DataFrame:
    """Shares and click rates. `excess` is over the next class's rate, by the paper's t-test."""
    classes = classify(sentiment).astype(np.int8)
    shown = classes[log.candidates.values]
    counted = {"news": classes, "shown": shown, "clicks": shown[log.clicked.values]}
    table = pd.DataFrame({"class": CLASSES})
    for name, values in counted.items():
        table[name] = [np.count_nonzero(values == number) for number in range(len(CLASSES))]
    rate, count = table["clicks"] / table["shown"], table["shown"]
    variance = rate * (1 - rate) * count / (count - 1)
    intervals = pd.DataFrame(map(around, rate, np.sqrt(variance / count), count - 1))
    pairs = (slice(first, first + 2) for first in range(len(CLASSES) - 1))
    tests = pd.DataFrame(welch_from_moments(rate[p], variance[p], count[p]) for p in pairs)
    tests.columns = ["excess", "excess_low", "excess_high", "p_value"]
    return table.assign(share=table["news"] / len(classes), click_rate=rate).join(
        [intervals, tests]
    )


def stage_table(log: Impressions, sentiment: np.ndarray) -> pd.DataFrame:
    """`change` is from the stage before. Intervals treat users as independent, not their clicks."""
    users, _ = pd.factorize(log.user_ids)
    rows = [{"stage": "corpus", "mean_sentiment": sentiment.mean()}]
    before = np.zeros(users.max() + 1)
    for stage, news in (
        ("displayed", log.candidates),
        ("clicked", log.candidates.filter(log.clicked.values)),
    ):
        sums, counts = np.bincount(users, _sums(news, sentiment)), np.bincount(users, news.lengths)
        mean = sums.sum() / counts.sum()
        influence = (sums - mean * counts) / counts.sum()
        change = mean - rows[-1]["mean_sentiment"]
        changed = around(change, float(np.linalg.norm(influence - before)), len(sums) - 1)
        rows.append(
            {"stage": stage, "mean_sentiment": mean}
            | around(mean, float(np.linalg.norm(influence)), len(sums) - 1)
            | {"change": change, "change_low": changed["low"], "change_high": changed["high"]}
        )
        before = influence
    return pd.DataFrame(rows)


def _sums(news: Ragged, sentiment: np.ndarray) -> np.ndarray:
    blocks = (
        news.take(rows) for rows in np.array_split(np.arange(len(news)), -(-len(news) // BLOCK))
    )
    return np.concatenate([block.with_values(sentiment[block.values]).sums() for block in blocks])
