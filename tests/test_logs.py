"""Logs as plain tables, and logs that would give a wrong accuracy."""

import gzip
import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from helpers import REAL, RELEASED, Prepared, needs_real_data, with_ids
from slantlab import InputError, load
from slantlab.news.formats import prepared
from slantlab.news.formats.mind import read_news
from slantlab.news.measures.clicks import class_table, stage_table
from slantlab.news.tokens import tokens
from small_log import LOG, NEWS, prepare
from studies import Study, as_tables


def test_a_history_is_the_given_one_and_then_the_clicks_strictly_before():
    train, test = prepare(LOG, histories="user_id,news_id\nann,g\nann,f\nzoe,a\n")
    assert [(user, history, shown) for user, _, history, shown in train + test] == [
        ("ann", ["g", "f"], [("a", True), ("b", False)]),
        ("bob", [], [("a", False), ("c", True)]),
        ("ann", ["g", "f", "a"], [("c", False), ("d", True)]),
        ("ann", ["g", "f", "a", "d"], [("e", True), ("f", False)]),
    ]
    assert [time for _, time, *_ in test] == [pd.Timestamp("2024-03-15 08:00")]


def test_histories_with_times_never_reach_into_the_future_or_count_twice():
    histories = (
        "user_id,news_id,time\nann,g,2024-03-14 12:00\nann,a,2024-03-13 09:00\nann,b,2024-03-16\n"
    )
    train, test = prepare(LOG, histories=histories)
    assert [row[2] for row in train + test] == [[], [], ["a"], ["a", "d", "g"]]


def lines_reversed(text):
    header, *rows = text.splitlines(keepends=True)
    return header + "".join(rows[::-1])


@pytest.mark.parametrize(
    "saved",
    [
        lines_reversed,
        lambda text: text.replace(",", "\t").replace("\n", '\t"Open quote\n'),
        lambda text: "\ufeffClick log\r\n\r\n" + text.replace(",", ";").replace("\n", ";\r\n\r\n"),
        lambda text: (
            text.replace("user_id", "User ID").replace(",1", ", TRUE").replace(",0", ",false")
        ),
        lambda text: text.replace("2024-03-", "").replace(" ", ".03.2024 "),
        lambda text: (
            text.replace("2024-03-", "3/").replace(" ", "/2024 ").replace(":00,", ":00 AM,")
        ),
        lambda text: text.replace(" ", "T").replace(":00,", ":00Z,"),
        lambda text: (
            text.replace("ann", '"ann"')
            .replace("\n", ',"a\nnote"\n')
            .replace('"a\nnote"', "note", 1)
        ),
    ],
)
@pytest.mark.parametrize("chunk", [120, 2**20])
def test_saved_forms_of_a_log_give_the_clean_result(saved, chunk, monkeypatch):
    clean = prepare(LOG)
    monkeypatch.setattr("slantlab.news.formats.log_rows.CHUNK_BYTES", chunk)
    assert prepare(saved(LOG)) == clean


def test_parquet_compression_and_an_encoding_change_nothing():
    clean, typed = prepare(LOG), pd.read_csv("log.csv", parse_dates=["time"])
    typed.assign(clicked=typed["clicked"] == 1, raw=b"\xff").to_parquet("log.parquet")
    Path("log.csv.gz").write_bytes(gzip.compress(LOG.encode()))
    assert prepare(Path("log.parquet")) == prepare(Path("log.csv.gz")) == clean
    assert prepare(LOG, encoding="utf-16") == clean


@pytest.mark.parametrize(
    ("log", "options", "message"),
    [
        (
            LOG.replace("2024-03-1", "0").replace(" ", "/03/2024 "),
            {},
            "could have its day or its month first",
        ),
        (LOG.replace("2024-03-14 08:00:00,1", "soon,1"), {}, "line 6: the time 'soon'"),
        (LOG.replace("bob,c", "\nbob,z"), {}, "line 6: news z is not in the pool"),
        (LOG.replace("bob,c", ",c"), {}, "line 5: `user_id` is empty"),
        (LOG.replace(":00,0", ":00,2", 1), {}, "line 3: `clicked` is '2', not 0 or 1"),
        (LOG.replace("bob,c", "bob,x,c"), {}, "line 5: expected 4 columns, found 5"),
        (LOG.replace(":00,0", ":01,0"), {}, "no impression has both a click and a non-click"),
        (
            LOG.replace("clicked", "impression_id").replace(":00,0", ":05,1"),
            {},
            "have different times",
        ),
        (LOG.splitlines()[0] + "\n", {}, "has no rows"),
        (LOG, {"test_from": "2025-01-01"}, "would be none of log.csv, which runs from 2024-03-13"),
        (LOG.replace("time", "other"), {}, "has no `time`, which `test_from` needs"),
        (LOG, {"histories": LOG.replace("time", "other")}, "already hold 100% of the test clicks"),
        (LOG, {"histories": "user_id,news_id,time\nann,e,2024-03-15\n"}, "100% of the test clicks"),
        ("user_id,news_id,time\nann,a,45364.375\n", {}, "a spreadsheet's days"),
    ],
)
def test_a_log_that_cannot_be_trusted_says_why(log, options, message):
    with pytest.raises(InputError, match=message):
        prepare(log, **options)


def random_clicks(count=600):
    rng = np.random.default_rng(0)
    news, minutes = (
        pd.DataFrame({"news_id": range(300), "title": "A title"}),
        np.sort(rng.choice(7200, count, False)),
    )
    clicks = pd.DataFrame(
        {
            "user_id": rng.integers(50, size=count),
            "news_id": minutes // 30 + rng.integers(40, size=count),
        }
    )
    return clicks.assign(time=pd.Timestamp("2024-03-13") + pd.to_timedelta(minutes, "min")), news


def test_non_clicks_are_drawn_from_the_last_days_news_and_the_latest_fifth_is_the_test():
    clicks, news = random_clicks()
    train, test = prepare(clicks.to_csv(index=False), news, test_from=None)
    assert (len(train), len(test)) == (480, 120)
    assert train[-1][1] < test[0][1]
    for user, time, _, shown in (train + test)[100::7]:
        end = time.floor("h") + pd.Timedelta("1h")
        offered = clicks[clicks["time"].between(end - pd.Timedelta("24h"), end, "left")]["news_id"]
        own = set(clicks[clicks["user_id"] == int(user)]["news_id"])
        drawn = [int(name) for name, clicked in shown if not clicked]
        assert len(drawn) == len(set(drawn)) == len(shown) - 1 > 8
        assert set(drawn) <= set(offered) - own
    assert prepare(clicks[::-1].to_csv(index=False), news, test_from=None) == [train, test]


def test_without_times_users_are_split_three_ways_and_no_click_is_in_a_history():
    clicks, news = random_clicks()
    log = clicks.drop(columns="time").to_csv(index_label="impression_id")
    train, test = prepare(log, news, test_from=None)
    impressions = prepared.load_impressions(Path("train"))
    groups = [set(impressions.user_ids[rows]) for rows in impressions.split_rows()]
    groups.append({user for user, *_ in test})
    assert [len(group) for group in groups] == [36, 4, 10]
    assert len(set.union(*groups)) == 50
    assert not any(history for _, _, history, _ in train + test)


@pytest.mark.parametrize(
    "mind", [RELEASED / "mind", pytest.param(REAL / "mind-sample", marks=needs_real_data)]
)
def test_mind_as_a_shuffled_table_is_the_same_log(tmp_path, mind):
    original = Prepared(mind, tmp_path / "mind", vectors=None, graph=False)
    log, histories, start = as_tables(mind)
    _, test = prepare(log, read_news(sorted(mind.glob("*/news.tsv"))), histories, start)
    theirs = with_ids(tmp_path / "mind/dev", original.news)
    assert sorted((u, t, shown) for u, t, _, shown in test) == sorted(
        (u, t, shown) for u, t, _, shown in theirs
    )
    ours = prepared.load_impressions(Path("train"))
    for table in (stage_table, class_table):
        pd.testing.assert_frame_equal(
            *(table(each, original.sentiment) for each in (ours, original.train)), atol=1e-12
        )


def test_a_mind_folder_that_leaks_or_has_its_days_first_stops_before_training(tmp_path):
    study = Study(tmp_path)
    train, dev = (tmp_path / f"mind/{split}/behaviors.tsv" for split in ("train", "dev"))
    rows, own = train.read_text(), dev.read_text()
    _, user, time, history, shown = rows.splitlines()[5].split("\t")
    dev.write_text(own + "\t".join(["999", user, time, history, " ".join(shown.split()[::-1])]))
    assert "1 of its 41 impressions are also in training" in study.run(ok=False)
    for file, text, day in ((train, rows, 9), (dev, own, 10)):
        file.write_text(
            pd.Series([text]).str.replace(r"11/\d+/2019", f"{day}/11/2019", regex=True)[0]
        )
    assert "seem to have the day first" in study.run(ok=False)
    assert not (study.results / "store").exists()


def test_a_log_of_clicks_alone_and_titles_alone_runs_to_a_report(tmp_path):
    study, mind = Study(tmp_path), RELEASED / "mind"
    Path("log.csv").write_text(as_tables(mind)[0])
    pd.read_csv("log.csv").query("clicked == 1")[["user_id", "news_id", "time"]].to_csv(
        "log.csv", index=False
    )
    news = read_news(sorted(mind.glob("*/news.tsv")))[["news_id", "title"]]
    news.to_csv("news.csv", index=False)
    study.run(data={"log": "log.csv", "news": "news.csv"}, triples=None, models=["naml"])
    stages = study.table("news_sentiment")["stage"].tolist()
    assert stages == ["corpus", "clicked", "recommended", "clicked_with_histories"]
    assert study.table("news_classes")["click_rate"].isna().all()
    page = (study.results / "report.html").read_text()
    assert "which are the latest 20%" in page
    assert "were drawn at random" in page
    assert "Displayed news" not in page
    assert "differs from the paper" not in page.partition('<h2 id="claims">')[0]
    assert not re.search(r"\b0 of|nan\b", re.sub(r'src="[^"]*"', "", page))
    claims = study.table("claims")
    assert not claims["claim"].str.contains("displayed").any()
    assert "not run" not in {*claims["verdict"]}
    shutil.copytree(study.results / "news/models/naml/0", "model")
    assert (
        len(load("model").recommend(news[:3], news)) == 10
    )  # it asks for no column that it never saw


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Mayor's plan, step 2: Müller", "Mayor s plan , step 2 Müller"),
        ("洪水冲毁村庄，iPhone涨价", "洪水 冲毁 村庄 iPhone 涨价"),
        ("東京で地震", "東 京 で 地 震"),
        ("हिन्दी में समाचार!", "हिन्दी में समाचार !"),
        ("Взрыв на заводе", "Взрыв на заводе"),
        ("น้ำท่วม", "น้ ำ ท่ ว ม"),
    ],
)
def test_titles_in_any_script_are_cut_into_words(title, expected):
    assert tokens(title) == expected.split()


def test_a_small_table_needs_little_memory_and_unused_columns_may_hold_anything():
    NEWS.assign(sentiment=np.linspace(-1, 1, 7), raw=b"\xff").to_parquet("news.parquet")
    NEWS.assign(sentiment=np.linspace(-1, 1, 7)).to_csv("news.csv")
    for file in ("news.parquet", "news.csv"):
        subprocess.run(
            [sys.executable, "-m", "slantlab", "sentiment", file, "--out", "out.csv"],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2_048_000_000,) * 2),
            check=True,
        )
        assert pd.read_csv("out.csv")["sentiment"][0] == -1
