"""Writes a model's click predictions in the form of MIND's leaderboard."""

from pathlib import Path

import pandas as pd

from slantlab.news.formats import prepared
from slantlab.news.formats.leaderboard import write_prediction
from slantlab.news.models.settings import CalibrationSettings
from slantlab.pipeline.stages.ranker_loading import load_ranker


def export_prediction(
    news: Path,
    sentiment: Path,
    activity: Path,
    impressions: Path,
    archive: Path,
    seed: int,
    calibration: CalibrationSettings | None,
    **model_files: Path,
) -> None:
    attribute = prepared.load_sentiment(sentiment)
    ranker, _ = load_ranker(news, activity, attribute, seed, calibration, model_files)
    shown = prepared.load_impressions(impressions)
    ids = pd.read_parquet(impressions, columns=["impression_id"])["impression_id"]
    write_prediction(archive, ids, shown.candidates.with_values(ranker.impression_scores(shown)))
