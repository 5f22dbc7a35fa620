"""Every name in the tables as a `Ranker`: a trained model, its calibration, or chance."""

from pathlib import Path
from typing import Any

import numpy as np

from slantlab.news.calibration import Calibration
from slantlab.news.dataset import Corpus, Impressions
from slantlab.news.ranking import ModelRanker, Ranker
from slantlab.news.trained import load_model


class RandomRanker(Ranker):
    def __init__(self, news_count: int, seed: int) -> None:
        self.news_count, self.rng = news_count, np.random.default_rng(seed)

    def scores(self, log: Impressions, news: np.ndarray | None = None) -> np.ndarray:
        columns = self.news_count if news is None else len(news)
        return self.rng.random((len(log), columns), np.float32)


class CalibratedRanker(Ranker):
    """Sees the corpus's sentiment and the base model's scores, and never a click."""

    def __init__(self, base: Ranker, sentiment: np.ndarray, strength: float, strata: int) -> None:
        self.base, self.strength, self.calibration = base, strength, Calibration(sentiment, strata)

    def scores(self, log: Impressions, news: np.ndarray | None = None) -> np.ndarray:
        scores = self.calibration.rescore(self.base.scores(log), self.strength)
        return scores if news is None else scores[:, news]


def load_ranker(
    corpus: Corpus, weights: Path | None, seed: int, calibration: dict[str, Any] | None
) -> Ranker:
    if weights is None:
        return RandomRanker(len(corpus), seed)
    ranker = ModelRanker(load_model(weights, corpus), len(corpus))
    if calibration is None:
        return ranker
    return CalibratedRanker(
        ranker, corpus.sentiment, calibration["strength"], calibration["strata"]
    )
