"""The modern models through the workflow, with a tiny text model."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from helpers import assert_recommends_as_the_workflow, tiny_classifier
from slantlab import InputError, load
from slantlab.news.formats.mind import read_news
from studies import Study

MODELS = {
    "models": ["popular", "semantic", "hybrid", "joint"],
    "variants": {
        "joint": {"model": "calibrated", "base": "hybrid", "balance": ["sentiment", "category"]}
    },
    "word_vectors": "glove",  # no model reads them, so there is nothing to download
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("modern"))
    study.news = read_news(study.folder.glob("mind/*/news.tsv"))
    words = sorted({*" ".join(study.news["title"]).lower().split()})
    tiny_classifier(study.folder / "encoder", "BertModel", words=words)
    study.run(encoder="encoder", **MODELS)
    return study


def test_the_tables_and_the_report_say_which_models_saw_test_clicks(study):
    for table in ("news_models", "news_accuracy", "news_live"):
        assert {*study.table(table).query("uses_test_clicks")["model"]} == {
            "popular",
            "hybrid",
            "joint",
        }
    page = (study.results / "report.html").read_text()
    assert "comparable neither with the others" in page
    assert "Its divergence from the pool in category is" in page
    assert not (study.results / "downloads").exists()


def test_live_bias_and_recall_follow_from_the_raw_log(study):
    files = [study.folder / f"mind/{split}/behaviors.tsv" for split in ("train", "dev")]
    names = ["id", "user_id", "time", "history", "shown"]
    log = pd.concat(
        pd.read_csv(
            f, sep="\t", names=names, parse_dates=["time"], date_format="%m/%d/%Y %I:%M:%S %p"
        )
        for f in files
    )
    log = log.assign(shown=log["shown"].str.split()).explode("shown")
    log = log.assign(news_id=log["shown"].str[:-2], clicked=log["shown"].str[-1] == "1")
    scores = pd.read_parquet(study.results / "news/data/sentiment.parquet")
    values, gaps, recalls = scores.set_index("news_id")["sentiment"], [], []
    lists = pd.read_parquet(study.results / "news/evaluations/hybrid/0/live.parquet")
    for row in lists.query("split == 'test'").itertuples():
        end, top = row.time.floor("h") + pd.Timedelta(hours=1), values.index[row.news[:10]]
        pool = log["news_id"][log["time"].between(end - pd.Timedelta(days=1), end, "left")].unique()
        assert {*top} <= {*pool}
        own = log[(log["user_id"] == row.user_id) & (log["time"] == row.time) & log["clicked"]]
        gaps.append(values[top].mean() - values[pool].mean())
        recalls.append(own["news_id"].isin(top).mean())
    expected = pytest.approx([np.mean(gaps), np.mean(recalls)])
    assert (
        study.table("news_live")
        .query("model == 'hybrid' and k == 10")[["bias", "recall"]]
        .iloc[0]
        .tolist()
        == expected
    )
    measures = study.table("news_measures").query(
        "model == 'hybrid' and k == 10 and pool == 'live'"
    )
    assert measures.set_index("measure")["value"][["bias", "recall"]].tolist() == expected


def test_a_copied_model_encodes_titles_with_its_own_text_model(study, monkeypatch):
    shutil.copytree(study.results / "news/models/semantic/0", "model")
    assert_recommends_as_the_workflow("model", study.folder / "mind", study.results, "semantic")
    unseen = study.news[:20].assign(news_id=range(20))
    expected = load("model").recommend(unseen[:3], unseen)
    shutil.copytree(study.folder / "encoder", "moved")
    pd.testing.assert_frame_equal(
        load("model", encoder="moved").recommend(unseen[:3], unseen), expected
    )
    tiny_classifier("other", "BertModel", seed=1)
    with pytest.raises(InputError, match="other is not the text model of training"):
        load("model", encoder="other").recommend(unseen[:3], unseen)


def test_a_model_keeps_its_latest_clicks_and_they_fade(study):
    model = load(study.results / "news/models/popular/0")
    rows = pd.read_csv(study.folder / "mind/train/behaviors.tsv", sep="\t", header=None)
    rows = rows.assign(
        time=pd.to_datetime(rows[2], format="%m/%d/%Y %I:%M:%S %p"), shown=rows[4].str.split()
    ).explode("shown")
    time, is_click = rows["time"].max().ceil("h"), rows["shown"].str[-1] == "1"
    weights = 0.5 ** ((time - rows["time"].dt.floor("5min")) / pd.Timedelta(hours=6))
    sums = (
        pd.DataFrame({"shown": weights, "clicks": weights * is_click})
        .groupby(rows["shown"].str[:-2].to_numpy())
        .sum()
    )
    rates = (sums["clicks"] + 20 * is_click.mean()) / (sums["shown"] + 20)
    candidates = pd.DataFrame({"news_id": ["unseen", *rates.index]})
    found = model.recommend(pd.DataFrame(), candidates, 5, time=time)
    assert found["news_id"].tolist() == rates.nlargest(5).index.tolist()
    assert (
        model.recommend(pd.DataFrame(), candidates, time="2030-01-01")["score"].abs().max() < 1e-6
    )
    with pytest.raises(InputError, match="cannot recommend for an earlier time"):
        model.recommend(pd.DataFrame(), candidates, time="2019-01-01")


def test_without_times_the_live_pool_and_click_models_are_skipped_with_the_reason(tmp_path):
    study, rng = Study(tmp_path), np.random.default_rng(0)
    news = read_news(tmp_path.glob("mind/*/news.tsv"))[["news_id", "title"]]
    news.to_csv("news.csv", index=False)
    pd.DataFrame(rng.normal(size=(len(news), 4)), news["news_id"]).to_csv("vectors.csv")
    pd.DataFrame(
        {"user_id": np.arange(300) % 60, "news_id": rng.choice(news["news_id"], 300)}
    ).to_csv("log.csv")
    data = {"log": "log.csv", "news": "news.csv"}
    study.run(data=data, encoder="vectors.csv", triples=None, models=["semantic", "hybrid"])
    assert study.table("news_accuracy")["model"].tolist() == ["random", "semantic"]
    assert study.table("news_live").empty
    assert "the live pool, `hybrid`" in (study.results / "report.html").read_text()

    model, fresh = study.results / "news/models/semantic/0", pd.DataFrame({"news_id": ["new"]})
    with pytest.raises(InputError, match="such as new, have no vector"):
        load(model).recommend(news[:3], fresh)
    Path("more.txt").write_text("new 1 0 0 0\n")
    assert len(load(model, encoder="more.txt").recommend(news[:3], fresh)) == 1
