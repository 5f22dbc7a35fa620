"""Writes the news study's tables, and a model's lists with their real ids."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from slantlab.io.csv_output import write_csv
from slantlab.news.attributes import topics_of
from slantlab.news.formats import prepared
from slantlab.news.live import live_pool
from slantlab.news.measures import clicks, live_study, study
from slantlab.news.measures.exposure import focus_among
from slantlab.news.models.settings import Values
from slantlab.news.pools import Lists

MODEL_COLUMNS = "model base swept value base_value note wraps balance uses_test_clicks"


def tabulate_news(
    news: Path,
    sentiment: Path,
    training: Path,
    activity: Path,
    accuracy: list[Path],
    top: list[Path],
    live_top: list[Path],
    probes: list[Path],
    curves: list[Path],
    scores: list[Path],
    facts: Path,
    scored_by: Path,
    evaluated: list[study.ModelSeed],
    trained: list[study.ModelSeed],
    scorers: list[str],
    ks: list[int],
    models: list[Values],
    skipped: str,
    attributes: Path | None = None,
    **tables: Path,
) -> None:
    """`evaluated[i]` is the model and seed of `accuracy[i]`, `top[i]` and so on.

    Likewise `trained` goes with `curves`, and `scorers` with `scores`.
    """
    wraps = {str(row["model"]): str(row["wraps"]) for row in models if row.get("wraps")}
    log = json.loads(scored_by.read_bytes()) | json.loads(facts.read_bytes())
    corpus = study.Corpus(
        prepared.load_pool(news),
        prepared.load_sentiment(sentiment),
        topics_of(pd.read_parquet(news, columns=["category", "subcategory"])),
        dict(zip(scorers, map(prepared.load_sentiment, scores), strict=True)),
        prepared.load_attributes(attributes) if attributes else [],
    )
    impressions = prepared.load_impressions(training)
    made = {"classes": clicks.class_table(impressions, corpus.sentiment, log["non_clicks"])}
    stages = clicks.stage_table(impressions, corpus.sentiment, log["non_clicks"])
    histories = [impressions.histories, *prepared.load_earlier_histories(training)]
    wider = clicks.stage_table(impressions, corpus.sentiment, log["non_clicks"], histories)[1:]
    del impressions, histories

    exposure = study.exposure_tables(_rankings(evaluated, top), corpus, ks, wraps)
    metrics = study.accuracy_tables(
        zip(evaluated, map(pd.read_parquet, accuracy), strict=True), wraps
    )
    made |= exposure | metrics
    made |= study.training_tables(zip(trained, map(pd.read_parquet, curves), strict=True), corpus)
    made["comparisons"] = pd.concat([metrics["comparisons"], exposure["comparisons"]])
    made["live"] = pd.DataFrame(columns=live_study.COLUMNS)
    log |= {"live_news": 0, "live_k": 0, "skipped": skipped}
    if (live := live_pool(corpus.pool.news_ids, pd.read_parquet(activity))).spells:
        size = np.median(live.at(prepared.load_lists(live_top[0], "test").times).sizes)
        log |= {"live_news": round(size), "live_k": (k := focus_among(ks, size))}
        more = live_study.live_tables(_rankings(evaluated, live_top), corpus, live, ks, k, wraps)
        made |= more | {n: pd.concat([made[n], more[n]]) for n in ("measures", "comparisons")}
    made["probe"] = study.stack(zip(evaluated, map(pd.read_parquet, probes), strict=True))
    made["sentiment"] = pd.concat(
        [
            study.with_recommended(stages, made["bias"]),
            wider.assign(stage=wider["stage"] + "_with_histories"),
        ]
    )
    made["summary"] = study.summary(made, wraps)
    made["log"] = pd.DataFrame([log])
    made["models"] = pd.DataFrame(models, columns=MODEL_COLUMNS.split())
    for name in ("accuracy", "live"):
        made[name] = made[name].merge(
            made["models"][["model", "uses_test_clicks"]], "left", "model"
        )
    for name, table in made.items():
        write_csv(table, tables[f"news_{name}"])


def _rankings(
    runs: list[study.ModelSeed], files: list[Path]
) -> Iterator[tuple[study.ModelSeed, Lists, Lists]]:
    for run, file in zip(runs, files, strict=True):
        yield run, prepared.load_lists(file, "test"), prepared.load_lists(file, "validation")


def export_recommendations(news: Path, top: Path, recommendations: Path) -> None:
    lists = prepared.load_lists(top, "test")
    table = lists.to_table(prepared.load_pool(news))
    table.astype({"user_id": "str", "news_id": "str"}).to_parquet(recommendations, index=False)
