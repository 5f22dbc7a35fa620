"""MIND's official accuracy metrics, for all impressions at once."""

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.ragged import Ragged

METRICS = ["auc", "mrr", "ndcg@5", "ndcg@10"]
BLOCK = 5000


def impression_metrics(scores: np.ndarray, clicked: Ragged) -> pd.DataFrame:
    """One row an impression; NaN where it lacks a click or a non-click.

    Tied candidates get the mean over all their orders, so ties favour nothing.
    """
    if not np.isfinite(scores).all():
        raise InputError("the model gave a score that is not finite")
    blocks = []
    for start in range(0, len(clicked), BLOCK):
        lengths = clicked.lengths[start : start + BLOCK]
        part = slice(clicked.offsets[start], clicked.offsets[start + len(lengths)])
        blocks.append(_metrics(Ragged(scores[part], lengths), clicked.values[part]))
    return pd.DataFrame(np.concatenate(blocks), columns=METRICS)


def _metrics(scores: Ragged, clicked: np.ndarray) -> np.ndarray:
    # Only the clicks' ranks matter, and counting their rivals is cheaper than sorting.
    clicks = scores.filter(clicked)
    rivals = scores.take(clicks.owners)
    own = clicks.values.repeat(rivals.lengths)
    above = rivals.with_values(rivals.values > own).sums()
    tied = rivals.with_values(rivals.values == own).sums()

    def mean_over_clicks(gain: np.ndarray) -> np.ndarray:
        total = np.concatenate([[0], gain.cumsum()])
        return clicks.with_values((total[above + tied] - total[above]) / tied).means()

    ranks = np.arange(1.0, scores.lengths.max() + 1)
    hits, misses = clicks.lengths, scores.lengths - clicks.lengths
    with np.errstate(invalid="ignore", divide="ignore"):
        columns = [
            1 - (mean_over_clicks(ranks) - (hits + 1) / 2) / misses,
            mean_over_clicks(1 / ranks),
        ]
        for k in (5, 10):
            discount = (ranks <= k) / np.log2(ranks + 1)
            columns.append(mean_over_clicks(discount) * hits / discount.cumsum()[hits - 1])
    return np.where(((hits > 0) & (misses > 0))[:, None], np.column_stack(columns), np.nan)
