"""The sentiment of titles, from -1 to 1."""

from collections.abc import Iterable

import numpy as np
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer


def vader(titles: Iterable[str]) -> np.ndarray:
    analyzer = SentimentIntensityAnalyzer()
    return np.array([analyzer.polarity_scores(title)["compound"] for title in titles])
