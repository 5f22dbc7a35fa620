"""Writes the news study's tables, and a model's lists with their real ids."""

from pathlib import Path

import pandas as pd

from slantlab.io.tables import write_csv
from slantlab.news.attributes import Attribute
from slantlab.news.formats import prepared
from slantlab.news.measures import clicks, study
from slantlab.news.models.settings import Values

MODEL_COLUMNS = ["model", "base", "swept", "value", "base_value", "note"]


def tabulate(
    news: Path,
    sentiment: Path,
    training: Path,
    accuracy: list[Path],
    top: list[Path],
    probes: list[Path],
    curves: list[Path],
    scores: list[Path],
    evaluated: list[study.Run],
    trained: list[study.Run],
    scorers: list[str],
    ks: list[int],
    models: list[Values],
    **tables: Path,
) -> None:
    """`evaluated`, `trained` and `scorers` say whose the files in the lists are."""
    labels = pd.read_parquet(news, columns=["subcategory"])["subcategory"]
    corpus = study.Corpus(
        prepared.read_pool(news),
        prepared.read_sentiment(sentiment),
        Attribute.of_labels("topic", labels),
        dict(zip(scorers, map(prepared.read_sentiment, scores), strict=True)),
    )
    impressions = prepared.read_impressions(training)
    made = {"classes": clicks.class_table(impressions, corpus.sentiment)}
    stages = clicks.stage_table(impressions, corpus.sentiment)
    del impressions

    rankings = (
        (run, *(prepared.read_lists(file, split, run.model) for split in ("test", "validation")))
        for run, file in zip(evaluated, top, strict=True)
    )
    exposure = study.exposure_tables(rankings, corpus, ks)  # type: ignore[arg-type]
    metrics = study.accuracy_tables(zip(evaluated, map(pd.read_parquet, accuracy), strict=True))
    made |= exposure | metrics
    made |= study.training_tables(zip(trained, map(pd.read_parquet, curves), strict=True), corpus)
    made["comparisons"] = pd.concat([metrics["comparisons"], exposure["comparisons"]])
    made["probe"] = study.stack(zip(evaluated, map(pd.read_parquet, probes), strict=True))
    made["sentiment"] = study.with_recommended(stages, made["bias"])
    made["summary"] = study.summary(made)
    made["models"] = pd.DataFrame(models, columns=MODEL_COLUMNS)
    for name, table in made.items():
        write_csv(table, tables[f"news_{name}"])


def export_recommendations(news: Path, top: Path, recommendations: Path) -> None:
    lists = prepared.read_lists(top, "test", system="")
    lists.to_table(prepared.read_pool(news)).to_parquet(recommendations, index=False)
