"""Runs one ranker on the validation and test impressions."""

from pathlib import Path

import pandas as pd

from slantlab.news.formats import prepared
from slantlab.news.measures.accuracy import impression_metrics
from slantlab.news.models.settings import CalibrationSettings
from slantlab.news.pools import Lists
from slantlab.news.ranking.live_lists import live_lists
from slantlab.news.ranking.rankers import ModelRanker
from slantlab.pipeline.stages.ranker_loading import load_ranker


def evaluate(
    news: Path,
    sentiment: Path,
    activity: Path,
    training: Path,
    test: Path,
    accuracy: Path,
    top: Path,
    live_top: Path,
    probe: Path,
    seed: int,
    calibration: CalibrationSettings | None,
    depth: int,
    users: int,
    **model_files: Path,
) -> None:
    attribute = prepared.load_sentiment(sentiment)
    ranker, live = load_ranker(news, activity, attribute, seed, calibration, model_files)
    splits = {"validation": prepared.load_impressions(training).validation()}
    splits["test"] = prepared.load_impressions(test)
    metrics, of_corpus, of_live = [], {}, {}
    for split, impressions in splits.items():
        table = impression_metrics(ranker.impression_scores(impressions), impressions.clicked)
        metrics.append(table.assign(split=split, user_id=impressions.user_ids))
        readers = impressions.sample_users(users)
        clicks = readers.candidates.filter(readers.clicked.values)
        of_corpus[split] = Lists.of(readers, ranker.lists(readers, depth), clicks)
        if live.spells:
            of_live[split] = Lists.of(readers, live_lists(ranker, readers, depth, live), clicks)
    pd.concat(metrics).to_parquet(accuracy, index=False)
    prepared.save_lists(of_corpus, top)
    prepared.save_lists(of_live, live_top)

    probed = []
    if isinstance(ranker, ModelRanker) and ranker.vectors.any():
        from slantlab.news.measures.probe import probe_accuracy  # slow to import

        probed.append(probe_accuracy(ranker.vectors.cpu().numpy(), attribute.classes().values))
    columns = ["accuracy", "balanced_accuracy", "majority"]
    pd.DataFrame(probed, columns=columns, dtype=float).to_parquet(probe)
