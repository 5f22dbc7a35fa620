"""Every name in the tables as a `Ranker`: a trained model, its calibration, or chance."""

import pkgutil
from pathlib import Path
from typing import Any

import numpy as np

from slantlab.news.dataset import Corpus, Impressions
from slantlab.news.ranking import ModelRanker, Ranker
from slantlab.news.trained import load_model


class RandomRanker(Ranker):
    def __init__(self, news_count: int, seed: int) -> None:
        self.news_count, self.rng = news_count, np.random.default_rng(seed)

    def scores(self, log: Impressions, news: np.ndarray | None = None) -> np.ndarray:
        columns = self.news_count if news is None else len(news)
        return self.rng.random((len(log), columns), np.float32)


def load_ranker(
    corpus: Corpus, weights: Path | None, seed: int, calibration: dict[str, Any] | None
) -> Ranker:
    if weights is None:
        return RandomRanker(len(corpus), seed)
    ranker = ModelRanker(load_model(weights, corpus), len(corpus))
    if calibration is None:
        return ranker
    # By name, so that the other models' results do not depend on its code.
    return pkgutil.resolve_name(calibration["ranker"])(
        ranker, corpus.sentiment, **calibration["options"]
    )
