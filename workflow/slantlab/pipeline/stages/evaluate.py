"""Runs one ranker on the validation and test impressions."""

from dataclasses import replace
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
    metrics, readers, of_corpus = [], {}, {}
    for split, impressions in splits.items():
        table = impression_metrics(ranker.impression_scores(impressions), impressions.clicked)
        metrics.append(table.assign(split=split, user_id=impressions.user_ids))
        readers[split] = some = impressions.sample_users(users)
        clicks = some.candidates.filter(some.clicked.values)
        of_corpus[split] = Lists.of(some, ranker.lists(some, depth), clicks)
    pd.concat(metrics).to_parquet(accuracy, index=False)
    prepared.save_lists(of_corpus, top)
    # Last, so that what `random` draws for the paper's figures does not depend on the live pool.
    of_live = {
        split: replace(of_corpus[split], news=live_lists(ranker, some, depth, live))
        for split, some in readers.items()
        if live.spells
    }
    prepared.save_lists(of_live, live_top)

    probed = []
    if isinstance(ranker, ModelRanker) and ranker.vectors.any():
        from slantlab.news.measures.probe import probe_accuracy  # slow to import

        probed.append(probe_accuracy(ranker.vectors.cpu().numpy(), attribute.classes().values))
    columns = ["accuracy", "balanced_accuracy", "majority"]
    pd.DataFrame(probed, columns=columns, dtype=float).to_parquet(probe)
