"""MIND's files after pandas or a spreadsheet has saved them, and its folders as they unpack."""

import csv
import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import slantlab
from slantlab.errors import InputError
from slantlab.news.formats.mind import NEWS_COLUMNS, read_news
from slantlab.pipeline.config import load_config
from slantlab.pipeline.log_files import LogFiles
from slantlab.pipeline.rules import Run

TITLES = ['"Never again"', 'Mayor says "no", twice', "A new sidewalk opens", "Storm kills two"]
ENTITIES = json.dumps([{"WikidataId": "Q1"}])
BEHAVIORS = [[n, f"U{n}", "11/9/2019 1:05:58 PM", "N0" * n, "N1-1 N2-0 N3-0"] for n in range(2)]
THEIR_NAMES = {
    8: ["nid", "vert", "subvert", "Title", "ab", "URL", "entity", "ab_entity"],
    5: ["Impression ID", "User ID", "Time", "History", "Impressions"],
}


def news(entities=ENTITIES):
    return [[f"N{n}", "a", "b", text, "", "u", entities, "[]"] for n, text in enumerate(TITLES)]


def save(rows, name, header=False, **options):
    header = THEIR_NAMES[len(rows[0])] if header == "theirs" else header
    pd.DataFrame(rows).to_csv(name, sep="\t", index=False, header=header, **options)
    return Path(name)


saved_forms = pytest.mark.parametrize(
    "options",
    [
        {"quoting": csv.QUOTE_NONE},
        {},
        {"quoting": csv.QUOTE_ALL},
        {"header": True},
        {"lineterminator": "\r"},
        {"header": "theirs", "quoting": csv.QUOTE_NONE},
        {"header": "theirs", "quoting": csv.QUOTE_NONNUMERIC, "encoding": "utf-8-sig"},
    ],
    ids=str,
)


@saved_forms
@pytest.mark.parametrize("entities", [ENTITIES, "[]"])
def test_news_read_as_the_originals(options, entities):
    found = read_news([save(news(entities), "news.tsv", **options)])
    assert found[[*NEWS_COLUMNS]].to_numpy().tolist() == news(entities)


def test_a_title_above_the_news_is_not_taken_for_one():
    with pytest.raises(InputError, match="line 1: has only its first cell"):
        read_news([save([["News of May", *[""] * 7], *news()], "news.tsv")])


@saved_forms
def test_audit_and_score_read_them(options):
    files = save(news(), "news.tsv", **options), save(BEHAVIORS, "behaviors.tsv", **options)
    lists = pd.DataFrame({"user_id": ["U0", "U1"], "news_id": ["N3", "N1"], "rank": 1})
    found = slantlab.audit(lists, *files)
    assert "4 news" in found.notes[0]
    assert found.users["history"].notna().sum() == 1
    Path("prediction.txt").write_text("0 [1,2,3]\n1 [2,1,3]")
    scores = pd.DataFrame({"impression_id": [0] * 3 + [1] * 3, "news_id": ["N1", "N2", "N3"] * 2})
    for prediction in ("prediction.txt", scores.assign(score=[3, 2, 1, 2, 3, 1])):
        assert slantlab.score(prediction, files[1])["value"][0] == 0.75


def test_a_header_may_repeat_but_not_reorder():
    text = save(news(), "news.tsv", "theirs").read_text()
    Path("news.tsv").write_text(2 * text)
    assert len(read_news([Path("news.tsv")])) == 4
    Path("news.tsv").write_text(text.replace("Title\tab", "ab\tTitle"))
    with pytest.raises(InputError, match=r"line 1: MIND's columns are news_id.* in that order"):
        read_news([Path("news.tsv")])


@pytest.mark.parametrize("quoting", [csv.QUOTE_NONE, csv.QUOTE_ALL])
def test_reordered_columns_without_a_header_are_named_as_the_cause(quoting):
    with pytest.raises(InputError, match=r"line 1: MIND's columns are news_id.* in that order"):
        read_news([save([row[::-1] for row in news()], "news.tsv", quoting=quoting)])


def test_a_file_with_mac_line_ends_is_read_past_its_first_chunk(monkeypatch):
    monkeypatch.setattr("slantlab.io.files.CHUNK_BYTES", 50)
    monkeypatch.setattr("slantlab.io.files.MAX_LINE_BYTES", 100)
    found = read_news([save(news(), "news.tsv", lineterminator="\r")])
    assert found["title"].tolist() == TITLES
    assert found["place"].iloc[-1] == "news.tsv, line 4"


def test_r_s_header_is_no_news_and_its_backslashes_are_refused():
    assert len(read_news([save(news(), "news.tsv", [f"V{n}" for n in range(1, 9)])])) == 4
    save(news(), "news.tsv", quoting=csv.QUOTE_ALL, doublequote=False, escapechar="\\")
    with pytest.raises(InputError, match="escaped with backslashes"):
        read_news([Path("news.tsv")])


def test_a_leaderboard_zip_may_hold_other_files():
    with zipfile.ZipFile("p.zip", "w") as archive:
        archive.writestr("README.md", "Ours")
        archive.writestr("prediction.txt", "0 [1,2,3]\n1 [2,1,3]")
    assert slantlab.score("p.zip", save(BEHAVIORS, "behaviors.tsv"))["value"][0] == 0.75


def splits_of(*folders):
    for folder in folders:
        Path("mind", folder).mkdir(parents=True)
        save(news(), f"mind/{folder}/news.tsv"), save(BEHAVIORS, f"mind/{folder}/behaviors.tsv")
    config = load_config({"news": {"data": "mind"}})
    files = LogFiles(Run(config), config.news)
    return {split: Path(each["news.tsv"]).parts[1] for split, each in files.mind.items()}


@pytest.mark.parametrize(
    ("folders", "others"),
    [
        (["MINDlarge_train", "MINDlarge_dev", "MINDlarge_test"], []),
        (["MINDsmall_train", "MINDsmall_dev"], ["MINDlarge_test", "utils"]),
        (["Train", "valid"], ["pretrain"]),
        (["train", "dev", "test"], ["old_train", "valid"]),
    ],
)
def test_folders_are_found_under_their_own_names(folders, others):
    assert splits_of(*folders, *others) == dict(
        zip(["train", "dev", "test"], folders, strict=False)
    )


@pytest.mark.parametrize(
    ("folders", "message"),
    [
        (["MINDlarge_train", "MINDsmall_train"], "has MINDlarge_train and MINDsmall_train"),
        (["train", "test"], "one unpacked folder like `dev` or `MINDsmall_dev`, and has none"),
    ],
)
def test_unclear_folders_are_refused(folders, message):
    with pytest.raises(InputError, match=message):
        splits_of(*folders)
