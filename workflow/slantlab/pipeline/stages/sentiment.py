"""Gives the corpus its sentiment, and lines further scorers' files up with it."""

from pathlib import Path

import pandas as pd

from slantlab.io.names import Columns
from slantlab.io.writing import write_json
from slantlab.news.formats import prepared
from slantlab.news.formats.tables import read_corpus, read_scores
from slantlab.news.scoring.choice import Scale, Scorer
from slantlab.news.scoring.score import score_news
from slantlab.pipeline.stages.pretrained import fetched_model


def score_sentiment(
    news: Path,
    sentiment: Path,
    scored_by: Path,
    kind: str,
    scale: Scale | None,
    layout: str,
    encoding: str,
    columns: Columns | None = None,
    tables: list[Path] | None = None,
    file: Path | None = None,
    fetched: Path | None = None,
    model_files: list[Path] | None = None,
) -> None:
    """Each kind of scorer has its own input: the news `tables`, a `file`, or a model."""
    source, revision, device = str(file or ""), None, "cpu"
    if fetched or model_files:
        source, revision = fetched_model(fetched, model_files)
    if (scorer := Scorer(kind, source)).has_model:  # type: ignore[arg-type]
        from slantlab.pipeline.process import choose_device  # it imports torch

        device = str(choose_device())
    if tables:
        table = read_corpus(tables, layout, ["sentiment"], encoding, columns)
    else:
        table = pd.read_parquet(news, columns=["news_id", "title"])
    scored = score_news(table, scorer, scale, revision, device)
    table[["news_id"]].assign(sentiment=scored.sentiment.values).to_parquet(sentiment, index=False)
    write_json({"scorer": str(scored.scorer), "revision": scored.revision}, scored_by)


def align_scores(file: Path, news: Path, aligned: Path) -> None:
    scores = read_scores(file, prepared.load_pool(news).news_ids)
    scores[["sentiment"]].to_parquet(aligned, index=False)
