"""VADER's score of a title, and the five classes that it falls into."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

CLASSES = ("very negative", "negative", "neutral", "positive", "very positive")


def vader(titles: Iterable[str]) -> np.ndarray:
    analyzer = SentimentIntensityAnalyzer()
    return np.array([analyzer.polarity_scores(title)["compound"] for title in titles])


def classify(sentiment: np.ndarray) -> np.ndarray:
    """0 to 4. A score on a boundary goes to the class further from neutral."""
    return np.sum([sentiment > -0.6, sentiment > -0.2, sentiment >= 0.2, sentiment >= 0.6], axis=0)


def score_titles(news: Path, scored: Path) -> None:
    table = pd.read_parquet(news, columns=["news_id", "subcategory", "title"])
    table.assign(sentiment=vader(table["title"])).drop(columns="title").to_parquet(scored)
