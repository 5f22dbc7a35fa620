"""Scores the corpus's titles, or lines another scorer's file up with them."""

from pathlib import Path

import pandas as pd

from slantlab.news.formats import prepared
from slantlab.news.formats.tables import read_scores
from slantlab.news.sentiment import vader


def score_sentiment(news: Path, sentiment: Path) -> None:
    table = pd.read_parquet(news, columns=["news_id", "title"])
    table.assign(sentiment=vader(table["title"])).drop(columns="title").to_parquet(sentiment)


def align_scores(file: Path, news: Path, aligned: Path) -> None:
    scores = read_scores(file, prepared.load_pool(news), "sentiment")
    pd.DataFrame({"sentiment": scores.values}).to_parquet(aligned)
