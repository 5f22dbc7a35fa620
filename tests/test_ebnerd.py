"""EB-NeRD's layout, generated and as its publisher writes it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from helpers import REAL, needs_real_data, slantlab, with_ids
from slantlab.news.formats import prepared
from slantlab.pipeline.stages import log as stages
from studies import ACCURACY, Study


def write_ebnerd(folder):
    """With the real columns and types, and nothing but Danish in its titles."""
    rng, ids = np.random.default_rng(0), np.arange(9_000_000, 9_000_060, dtype=np.int32)
    labels, confidence = (
        np.resize(["Negative", "Neutral", "Positive"], 60),
        rng.uniform(0.4, 1, 60).astype("f"),
    )
    (folder / "train").mkdir(parents=True), (folder / "validation").mkdir()
    pd.DataFrame(
        {
            "article_id": ids,
            "title": [f"Mand dræbt i ulykke på motorvej {n % 7}" for n in ids],
            "subtitle": "Politiet søger vidner",
            "published_time": pd.Timestamp("2023-02-01"),
            "category": np.int16(140),
            "subcategory": [np.array([n % 3], np.int16) for n in ids],
            "category_str": np.resize(["krimi", "sport"], 60),
            "total_pageviews": np.where(ids % 2, np.nan, 5),
            "sentiment_score": confidence,
            "sentiment_label": labels,
        }
    ).to_parquet(folder / "articles.parquet")
    for split, day in (("train", 18), ("validation", 25)):
        shown = [rng.choice(ids, 6, replace=False) for _ in range(80)]
        pd.DataFrame(
            {
                "impression_id": np.arange(80, dtype=np.uint32),
                "article_id": pd.array([None] * 80, "Int32"),
                "impression_time": pd.date_range(f"2023-02-{day}", periods=80, freq="h", unit="us"),
                "article_ids_inview": shown,
                "article_ids_clicked": [row[2:3] for row in shown],
                "user_id": np.arange(80, dtype=np.uint32) % 11,
            }
        ).to_parquet(folder / split / "behaviors.parquet")
        times = pd.date_range("2023-02-02", periods=3, unit="us").to_numpy()
        pd.DataFrame(
            {
                "user_id": np.arange(10, dtype=np.uint32),
                "impression_time_fixed": [times[::-1]] * 10,
                "article_id_fixed": [ids[n : n + 3] for n in range(10)],
            }
        ).to_parquet(folder / split / "history.parquet")
    return np.resize([-1, 0, 1], 60) * confidence


def test_ebnerd_runs_on_its_own_signed_sentiment(tmp_path):
    signed, study = write_ebnerd(tmp_path / "eb"), Study(tmp_path)
    study.run(ACCURACY, data="eb", word_vectors="random", triples=None)
    assert study.table("news_sentiment")["mean_sentiment"][0] == pytest.approx(
        signed.mean(), abs=1e-6
    )
    assert set(study.table("news_topics")["topic"]) == {"krimi", "sport"}
    data, rows = study.results / "news/data", pd.read_parquet("eb/validation/behaviors.parquet")
    test = with_ids(data / "impressions-dev.parquet", data / "news.parquet")
    assert [test[n][2] for n in (1, 10)] == [["9000003", "9000002", "9000001"], []]
    assert [int(name) for *_, shown in test for name, hit in shown if hit] == rows[
        "article_ids_clicked"
    ].explode().tolist()
    slantlab("sentiment", "eb", "--out", "out.csv")
    assert pd.read_csv("out.csv")["sentiment"].tolist() == pytest.approx(signed, abs=1e-6)


@needs_real_data
def test_the_publishers_own_ebnerd_files_are_read():
    behaviors, history = (REAL / f"ebnerd/{name}.parquet" for name in ("behaviors", "history"))
    rows, read = pd.read_parquet(behaviors), pd.read_parquet(history)
    ids = np.unique(np.concatenate([*rows["article_ids_inview"], *read["article_id_fixed"]]))
    pd.DataFrame({"news_id": ids.astype(str)}).to_parquet("news")
    stages.prepare_impressions(behaviors, Path("news"), Path("out"), True, history)
    found = prepared.load_impressions(Path("out"))
    assert found.clicked.sums().tolist() == [len(set(row)) for row in rows["article_ids_clicked"]]
    last = read.set_index("user_id")["article_id_fixed"][rows["user_id"][0]][-50:]
    assert sorted(ids[found.histories.take(np.array([0])).values]) == sorted(last)
