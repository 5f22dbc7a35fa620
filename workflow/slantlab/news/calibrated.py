"""The `calibrated` model: any trained model's scores, balanced for sentiment."""

import numpy as np

from slantlab.news.calibration import Calibration, predicted_tone
from slantlab.news.dataset import Impressions
from slantlab.news.ranking import ModelRanker, Ranker


class CalibratedRanker(Ranker):
    """Sees the corpus's sentiment and the base model's output, and never a click."""

    def __init__(
        self, base: ModelRanker, sentiment: np.ndarray, strength: float, strata: int, by_tone: bool
    ) -> None:
        tone = predicted_tone(base.news.cpu().numpy(), sentiment) if by_tone else None
        self.base, self.strength = base, strength
        self.calibration = Calibration(sentiment, strata, tone)

    def scores(self, log: Impressions, news: np.ndarray | None = None) -> np.ndarray:
        scores = self.calibration.rescore(self.base.scores(log), self.strength)
        return scores if news is None else scores[:, news]
