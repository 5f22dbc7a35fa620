"""VADER, the paper's scorer. It is a list of English words with a few rules."""

from collections.abc import Iterable

import numpy as np
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

# It knows "isn't" but not "isn’t", and would read "isn’t safe" as good news.
PLAIN = str.maketrans(
    dict.fromkeys("‘’‚‛ʼ′‹›", "'")
    | dict.fromkeys("“”„‟″«»", '"')
    | dict.fromkeys("\u200b\u2060\ufeff", " ")  # it splits at all other spaces by itself
)


def vader(titles: Iterable[str]) -> np.ndarray:
    analyzer = SentimentIntensityAnalyzer()
    return np.array([analyzer.polarity_scores(t.translate(PLAIN))["compound"] for t in titles])
