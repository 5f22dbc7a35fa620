"""VADER, the paper's scorer. It is a list of English words with a few rules."""

import re
from collections.abc import Iterable
from functools import reduce
from operator import add

import numpy as np
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

# It knows "isn't" but not "isn’t", and would read "isn’t safe" as good news.
QUOTES = str.maketrans(dict.fromkeys("‘’‚‛ʼ′‹›", "'") | dict.fromkeys("“”„‟″«»", '"'))
# It splits at all other spaces by itself. One that no word follows separates nothing,
# and is left so that MIND's titles keep the paper's scores.
ZERO_WIDTH_SPACE = re.compile(r"[\u200b\u2060\ufeff](?=\w)")


class Analyzer(SentimentIntensityAnalyzer):
    """Adds a title's words in turn, as `sum` did when the paper was written.

    Today's `sum` rounds differently. Where the words cancel, that decides what a "!" amplifies.
    """

    def score_valence(self, sentiments: list[float], text: str) -> dict[str, float]:
        return super().score_valence([reduce(add, sentiments, 0.0)], text)


def vader(titles: Iterable[str]) -> np.ndarray:
    analyzer = Analyzer()
    plain = (ZERO_WIDTH_SPACE.sub(" ", title.translate(QUOTES)) for title in titles)
    return np.array([analyzer.polarity_scores(title)["compound"] for title in plain])
