"""Runs one ranker on the validation and test impressions."""

from pathlib import Path

import pandas as pd

from slantlab.news.formats import prepared
from slantlab.news.measures.accuracy import impression_metrics
from slantlab.news.models.settings import CalibrationSettings
from slantlab.news.pools import Lists
from slantlab.news.ranking.rankers import ModelRanker
from slantlab.pipeline.stages.ranker_loading import load_ranker
from slantlab.ragged import Ragged


def evaluate(
    news: Path,
    sentiment: Path,
    training: Path,
    test: Path,
    accuracy: Path,
    top: Path,
    probe: Path,
    seed: int,
    calibration: CalibrationSettings | None,
    depth: int,
    users: int,
    **model_files: Path,
) -> None:
    attribute = prepared.load_sentiment(sentiment)
    ranker = load_ranker(news, attribute, seed, calibration, model_files)
    splits = {"validation": prepared.load_impressions(training).validation()}
    splits["test"] = prepared.load_impressions(test)
    metrics, lists = [], {}
    for split, impressions in splits.items():
        table = impression_metrics(ranker.impression_scores(impressions), impressions.clicked)
        metrics.append(table.assign(split=split, user_id=impressions.user_ids))
        readers = impressions.sample_users(users)
        best = Ragged.of_matrix(ranker.top(readers, depth)[0])
        lists[split] = Lists.of(readers, best)
    pd.concat(metrics).to_parquet(accuracy, index=False)
    prepared.save_lists(lists, top)

    probed = []
    if isinstance(ranker, ModelRanker):
        from slantlab.news.measures.probe import probe_accuracy  # slow to import

        probed.append(probe_accuracy(ranker.vectors.cpu().numpy(), attribute.classes().values))
    columns = ["accuracy", "balanced_accuracy", "majority"]
    pd.DataFrame(probed, columns=columns, dtype=float).to_parquet(probe)
