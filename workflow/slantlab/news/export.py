"""The stages that write a model's results with real ids, for use elsewhere."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from slantlab.news.dataset import Corpus, Impressions
from slantlab.news.leaderboard import write_prediction
from slantlab.news.rankers import load_ranker
from slantlab.ragged import Ragged


def export_prediction(
    news: Path,
    sentiment: Path,
    pretrained: list[Path],
    training: Path,
    impressions: Path,
    archive: Path,
    seed: int,
    weights: Path | None = None,
    calibration: dict[str, Any] | None = None,
) -> None:
    corpus, log = (
        Corpus.load(news, sentiment, pretrained, training),
        Impressions.load(impressions, training),
    )
    scores = load_ranker(corpus, weights, seed, calibration).impression_scores(log)
    ids = pd.read_parquet(impressions, columns=["impression_id"])["impression_id"]
    write_prediction(archive, ids, log.candidates.with_values(scores))


def export_recommendations(sentiment: Path, top: Path, recommendations: Path) -> None:
    table = pq.read_table(top, filters=[("split", "==", "test")])
    lists = Ragged.from_arrow(table["news"])
    columns = {
        "user_id": table["user_id"].take(lists.owners),
        "news_id": pq.read_table(sentiment)["news_id"].take(lists.values),
        "rank": (lists.places + 1).astype(np.int32),
    }
    pq.write_table(pa.table(columns), recommendations)
