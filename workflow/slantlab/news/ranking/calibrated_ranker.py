"""The `calibrated` model: any trained model's scores, balanced for an attribute."""

import numpy as np

from slantlab.news.attributes import Attribute
from slantlab.news.data import Requests
from slantlab.news.models.settings import CalibrationSettings
from slantlab.news.ranking.calibration import Calibration, predicted_tone
from slantlab.news.ranking.rankers import ModelRanker, Ranker


class CalibratedRanker(Ranker):
    """Sees the attribute's values and the base model's output, and never a click."""

    def __init__(
        self, base: ModelRanker, attribute: Attribute, settings: CalibrationSettings
    ) -> None:
        vectors, values = base.vectors.cpu().numpy(), attribute.values
        tone = predicted_tone(vectors, values) if settings.by_tone else None
        self.base, self.strength = base, settings.strength
        self.calibration = Calibration(values, settings.strata, tone)

    def scores(self, requests: Requests, news: np.ndarray | None = None) -> np.ndarray:
        scores = self.calibration.rescore(self.base.scores(requests), self.strength)
        return scores if news is None else scores[:, news]
