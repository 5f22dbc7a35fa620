"""A log's tables under their owner's names."""

import json
from pathlib import Path

import pandas as pd
import pytest

from helpers import RELEASED
from slantlab import InputError
from slantlab.news.formats.log_headers import check_headers
from slantlab.news.formats.mind import read_news
from studies import Study, as_tables

THEIRS = {"user_id": "Reader", "news_id": "Article", "clicked": "label", "time": "Shown at"}


def check(log, news="news_id,title", columns=None, attributes=()):
    files = {"log": Path("log.csv"), "news": Path("news.csv")}
    for path, header in zip(files.values(), (log, news), strict=True):
        path.write_text(header + "\n")
    return check_headers(files, attributes, "utf-8", columns or {})


def test_every_files_fault_is_told_at_once():
    with pytest.raises(InputError) as error:
        check("reader,article", "id,title")
    first, second = str(error.value).splitlines()
    assert "log.csv" in first
    assert "no `user_id` or `news_id` among ['reader', 'article']" in first
    assert "no `news_id` among ['id', 'title']" in second


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({}, "has `label` but no `clicked`. If it is that, add `columns: {clicked: label}`"),
        ({"clicks": "label"}, "slantlab reads no `clicks`"),
        ({"clicked": "label", "time": "when"}, "no table has a column `when`"),
    ],
)
def test_a_name_that_would_change_the_logs_meaning_is_refused(columns, message):
    with pytest.raises(InputError, match=message):
        check("user_id,news_id,label", columns=columns)


def test_a_parquet_files_missing_column_is_named():
    pd.DataFrame({"reader": [1], "news_id": [2]}).to_parquet("log.parquet")
    with pytest.raises(InputError, match=r"no `user_id` among \['reader', 'news_id'\]"):
        check_headers({"log": Path("log.parquet")}, [], "utf-8", {})


def test_minds_own_news_file_needs_no_header():
    Path("log.csv").write_text("user_id,news_id,time\n")
    files = {"log": Path("log.csv"), "news": RELEASED / "mind/train/news.tsv"}
    assert "time" in check_headers(files, [], "utf-8", {})


def test_their_names_give_the_prepared_data_of_ours(tmp_path):
    study, mind = Study(tmp_path), RELEASED / "mind"
    for name, text in zip(("log", "histories"), as_tables(mind)[:2], strict=True):
        Path(f"{name}.csv").write_text(text)
    news = read_news(sorted(mind.glob("*/news.tsv")))[["news_id", "title", "category"]]
    news.assign(sentiment=news["title"].str.len() % 3 - 1).to_csv("news.csv", index=False)
    data = {name: f"{name}.csv" for name in ("log", "histories", "news")}
    made = ["impressions-train", "impressions-dev", "sentiment", "attributes"]
    made = [f"results/tiny/news/data/{name}.parquet" for name in made]
    settings = {"triples": None, "scorer": "column", "attributes": ["category"]}
    study.run(*made, data=data, **settings)
    expected = [pd.read_parquet(file) for file in made]

    of_news = {"news_id": "ID", "title": "Headline", "category": "Desk", "sentiment": "Tone"}
    for key, file in data.items():
        names = of_news if key == "news" else THEIRS
        pd.read_csv(file).rename(columns=names).to_csv(file, index=False)
    columns = THEIRS | of_news | {"news_id": ["Article", "ID"]}
    assert "4 jobs done" in study.run(*made, data=data | {"columns": columns}, **settings)
    for file, table in zip(made, expected, strict=True):
        pd.testing.assert_frame_equal(pd.read_parquet(file), table)
    facts = json.loads((study.results / "news/data/log.json").read_text())
    assert facts["non_clicks"]
