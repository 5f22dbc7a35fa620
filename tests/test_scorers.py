"""Sentiment by each kind of scorer, through the commands and the API that share them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from helpers import REAL, jobs, needs_real_data, slantlab, tiny_classifier
from slantlab import InputError, audit
from slantlab.io.hub import find_model
from slantlab.news.scoring.choice import MULTILINGUAL_ENCODER
from slantlab.news.scoring.neural import label_values
from studies import Study

GERMAN = [
    "Tote bei Anschlag in Berlin",
    "Krieg fordert hunderte Opfer",
    "Die schönsten Strände: die Sonne war herrlich",
    "Die Hochzeit war wunderbar",
]
CHINESE = ["工厂爆炸造成多人死亡", "洪水冲毁村庄", "球队夺得冠军", "孩子们度过了快乐的一天"]
FIRST_TWO = pd.DataFrame({"user_id": "u", "news_id": [0, 1], "rank": [1, 2]})


def pool(titles, **columns):
    return pd.DataFrame({"news_id": range(len(titles)), "title": titles, **columns})


def scored(news, *flags):
    """The command's scores, or else its message."""
    news.to_csv("news.csv", index=False)
    done = slantlab("sentiment", "news.csv", "--out", "out.csv", *flags)
    return done.output if done.exit_code else pd.read_csv("out.csv")["sentiment"].tolist()


def test_vader_scores_words_that_cancel_as_it_did_under_python_3_11():
    assert scored(pool(["The good hope of the loss is bad!", "good hope loss bad!"])) == [0, 0]


def test_vader_reads_typographic_quotes_and_spaces_as_plain_ones():
    plain = ["Bridge isn't safe", "Mayor calls it a 'disaster'", 'A "great" day', "not good"]
    typeset = [
        "Bridge isn’t safe",
        "Mayor calls it a ‘disaster’",
        "A “great”\u00a0day",
        "not\u200bgood",
    ]
    assert scored(pool(typeset)) == scored(pool(plain))
    assert np.sign(scored(pool(typeset))).tolist() == [-1, -1, 1, -1]


@pytest.mark.parametrize("titles", [GERMAN, CHINESE, [*GERMAN[:2], "A sad day", "Team wins title"]])
def test_vader_refuses_other_languages(titles):
    assert "--scorer multilingual" in scored(pool(titles))
    with pytest.raises(InputError, match="VADER reads only English"):
        audit(FIRST_TWO, pool(titles))


def test_a_few_foreign_titles_do_not_stop_it(caplog):
    english = [f"Storm kills {n} in coastal town" for n in range(36)]
    assert audit(FIRST_TWO, pool(english + GERMAN)).bias["mean_sentiment"][0] < -0.5
    assert "10% of the titles look foreign" in caplog.text


@pytest.mark.parametrize(
    ("given", "scale", "expected"),
    [
        ([-0.5, 0, 1], None, [-0.5, 0, 1]),
        ([0, 0.25, 1], "0..1", [-1, -0.5, 1]),
        ([0, 0.25, 1], "-1..1", [0, 0.25, 1]),
        ([1, 3, 4], "1,5", [-1, 0, 0.5]),
        ([0, 0.25, 1], "1..0", [1, 0.5, -1]),
        (["Neutral", "positive", "POSITIVE"], None, [0, 1, 1]),
        ([0, 0.25, 1], None, "0..1 if 0.5 is neutral, or -1..1 if 0 is"),
        ([1, 3, 4], None, "must be on a scale of -1 to 1. State its scale"),
        ([1, 3, 7], "1..5", "must be on a scale of 1 to 5"),
        ([1, 3, 4], "five", "not two different numbers"),
    ],
)
def test_a_column_or_a_file_of_scores(given, scale, expected):
    flags = [f"--scale={scale}"] if scale else []
    results = [scored(pool(GERMAN[:3], sentiment=given), *flags)]
    pool(GERMAN[:3], sentiment=given)[::-1].drop(columns="title").to_csv("own.csv", index=False)
    results.append(scored(pool(GERMAN[:3], sentiment="junk"), "--scorer", "own.csv", *flags))
    for result in results:
        assert expected in result if isinstance(expected, str) else result == expected


@pytest.mark.parametrize(
    ("labels", "values"),
    [
        (["POSITIVE", "NEGATIVE"], [1, -1]),
        (["neg", "neu", "pos"], [-1, 0, 1]),
        (
            ["Very Negative", "Negative", "Neutral", "Positive", "very_positive"],
            [-1, -0.5, 0, 0.5, 1],
        ),
        (["1 star", "2 stars", "3 stars", "4 stars", "5 stars"], [-1, -0.5, 0, 0.5, 1]),
    ],
)
def test_a_classifiers_labels_as_numbers(labels, values):
    assert label_values(labels, "model").tolist() == values


@pytest.mark.parametrize(
    "labels",
    [
        ["LABEL_0", "LABEL_1"],
        ["joy", "anger"],
        ["neutral", "positive"],
        ["not very positive", "negative"],
    ],
)
def test_labels_that_are_no_scale_are_refused(labels):
    with pytest.raises(InputError, match="do not say how positive"):
        label_values(labels, "model")


def expected_scores(pipeline, titles):
    each = ({row["label"]: row["score"] for row in rows} for rows in pipeline(list(titles)))
    return pytest.approx([row["positive"] - row["negative"] for row in each], abs=1e-4)


def test_a_classifier_gives_what_its_own_pipeline_does_and_is_cached(monkeypatch):
    titles = ["murder plan", "love", "someone love plan murder", "love", "plan murder"]
    pipeline = tiny_classifier("model")
    first = scored(pool(titles), "--scorer", "model")
    assert first == expected_scores(pipeline, titles)
    assert len(set(first)) == 4
    with monkeypatch.context() as patch:
        patch.setattr("slantlab.nn.text_models.TextModel", None)
        assert scored(pool([*titles[::-1], ""]), "--scorer", "model") == [*first[::-1], 0]
    retrained = tiny_classifier("model", seed=1)
    assert scored(pool(titles), "--scorer", "model") == expected_scores(retrained, titles)


def test_a_model_that_cannot_score_says_why():
    tiny_classifier("encoder", "BertModel")
    assert "is not a text classifier" in scored(pool(GERMAN), "--scorer", "encoder")
    config = json.loads(Path("encoder/config.json").read_text())
    config["architectures"] = ["BertForSequenceClassification"]
    Path("encoder/config.json").write_text(json.dumps(config))
    assert "no trained weights for `classifier" in scored(pool(GERMAN), "--scorer", "encoder")
    Path("encoder/model.safetensors").rename("encoder/pytorch_model.bin")
    assert "pickles" in scored(pool(GERMAN), "--scorer", "encoder")
    assert "is no file or folder" in scored(pool(GERMAN), "--scorer", "data/scores.csv")


def test_a_command_that_used_a_transformer_ends_without_a_report_of_leaks():
    tiny_classifier("model")
    pool(["love plan"]).to_csv("news.csv")
    command = ["-m", "slantlab", "sentiment", "news.csv", "--scorer", "model", "--out", "o.csv"]
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True, check=True)
    assert "leaked" not in done.stderr


def test_a_model_that_cannot_be_had_says_how_to_bring_it():
    pool(GERMAN).to_csv("news.csv")
    command = ["-m", "slantlab", "sentiment", "news.csv", "--scorer", "multilingual", "--out", "o"]
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": "empty"}
    done = subprocess.run([sys.executable, *command], env=offline, capture_output=True, text=True)
    assert f"hf download {MULTILINGUAL_ENCODER}" in done.stderr
    assert "Traceback" not in done.stderr


def test_the_workflow_uses_its_scorer_for_debiasing_too_and_nrms_stays(tmp_path):
    study, both = Study(tmp_path), {"models": ["nrms", "debiased"]}
    pipeline = tiny_classifier("model")
    study.trains(**both)
    before = study.table("news_curves").query("model == 'nrms'")["validation_bias"]
    assert study.trains(scorer="model", **both) == {"train/debiased/0"}
    titles = pd.read_parquet(study.results / "news/data/news.parquet")["title"]
    sentiment = pd.read_parquet(study.results / "news/data/sentiment.parquet")["sentiment"]
    assert sentiment.tolist() == expected_scores(pipeline, titles)
    assert study.table("news_sentiment")["mean_sentiment"][0] == pytest.approx(sentiment.mean())
    assert study.table("news_log")["revision"][0] == find_model("model").revision
    assert (study.table("news_curves").query("model == 'nrms'")["validation_bias"] != before).all()
    assert jobs(study.run("download", "-n", scorer="multilingual"))[0]["fetch_model"] == 1


@pytest.fixture(scope="module")
def published():
    try:
        find_model(MULTILINGUAL_ENCODER)
    except InputError:
        pytest.skip("the multilingual encoder cannot be had here")


@pytest.mark.parametrize("titles", [GERMAN, CHINESE])
def test_multilingual_tells_bad_news_from_good(published, titles):
    assert np.sign(scored(pool(titles), "--scorer", "multilingual")).tolist() == [-1, -1, 1, 1]
    assert audit(FIRST_TWO, pool(titles), scorer="multilingual").bias["bias"][0] < -0.4


@needs_real_data
def test_multilingual_agrees_with_people(published):
    rated = pd.read_csv(REAL / "sentiment/english-headlines.csv")
    assert np.corrcoef(scored(rated, "--scorer", "multilingual"), rated["valence"])[0, 1] >= 0.69
