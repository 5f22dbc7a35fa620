"""The stage that runs one ranker on the validation and test impressions."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from slantlab.news.dataset import Corpus, Impressions
from slantlab.news.metrics import impression_metrics
from slantlab.news.rankers import load_ranker
from slantlab.news.ranking import ModelRanker
from slantlab.news.sentiment import classify

PROBE_NEWS = 20_000


def evaluate(
    news: Path,
    sentiment: Path,
    pretrained: list[Path],
    training: Path,
    test: Path,
    accuracy: Path,
    top: Path,
    probe: Path,
    seed: int,
    depth: int,
    users: int,
    weights: Path | None = None,
    calibration: dict[str, Any] | None = None,
) -> None:
    corpus = Corpus.load(news, sentiment, pretrained, training)
    ranker = load_ranker(corpus, weights, seed, calibration)
    splits = {"validation": Impressions.load(training).validation()}
    splits["test"] = Impressions.load(test, training)
    metrics, lists = [], []
    for split, log in splits.items():
        table = impression_metrics(ranker.impression_scores(log), log.clicked)
        metrics.append(table.assign(split=split, user_id=log.user_ids))
        readers = log.sample_users(users)
        best = ranker.top(readers, depth)
        history = readers.histories.with_values(corpus.sentiment[readers.histories.values]).means()
        columns = {"split": [split] * len(best), "user_id": readers.user_ids, "history": history}
        ranked = pa.FixedSizeListArray.from_arrays(best.ravel(), best.shape[1])
        lists.append(pa.table(columns | {"news": ranked}))
    pd.concat(metrics).to_parquet(accuracy, index=False)
    pq.write_table(pa.concat_tables(lists), top)
    probed = []
    if isinstance(ranker, ModelRanker):
        probed.append(read_sentiment(ranker.news.cpu().numpy(), classify(corpus.sentiment)))
    pd.DataFrame(
        probed, columns=["accuracy", "balanced_accuracy", "majority"], dtype=float
    ).to_parquet(probe)


def read_sentiment(vectors: np.ndarray, classes: np.ndarray) -> dict[str, float]:
    """How well a fresh linear classifier, fitted on half of some news, reads the rest's classes."""
    from sklearn.linear_model import LogisticRegression  # slow to import, and not always needed

    fit, held = np.array_split(np.random.default_rng(0).permutation(len(classes))[:PROBE_NEWS], 2)
    if len(np.unique(classes[fit])) < 2:
        return {}
    # Whitened, so that the fit converges and finds sentiment in however faint a direction.
    centre = vectors[fit].mean(0)
    variances, axes = np.linalg.eigh(np.cov(vectors[fit].T))
    whiten = axes / np.sqrt(variances.clip(0) + 1e-6 * variances.max() + 1e-30)
    probe = LogisticRegression(C=0.1, max_iter=1000).fit(
        (vectors[fit] - centre) @ whiten, classes[fit]
    )
    right = pd.Series(probe.predict((vectors[held] - centre) @ whiten) == classes[held])
    return {
        "accuracy": right.mean(),
        "balanced_accuracy": right.groupby(classes[held]).mean().mean(),
        "majority": (classes[held] == np.bincount(classes[fit]).argmax()).mean(),
    }
