import gzip
import json
import resource
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slantlab.errors import InputError
from slantlab.io import files
from slantlab.news.formats import mind, pretrained
from slantlab.news.formats.prepared import load_impressions, load_names, load_sentiment
from slantlab.pipeline.stages import prepare
from slantlab.pipeline.stages.log import prepare_impressions
from slantlab.pipeline.stages.sentiment import align_scores

MENTION = {
    "Type": "P",
    "WikidataId": "Q1",
    "OccurrenceOffsets": [10],
    "SurfaceForms": ["Ada Lovelace"],
}
NEWS = (
    'N1\tnews\tus\t"No" says Ada Lovelace, '
    f"twice\tNA\turl\t{json.dumps([MENTION])}\t{json.dumps([MENTION])}\n"
    "007\tnews\t\tNA\t\t\t\t\n"
    "N3\tsport\tgolf\t\t\t\t[]\t[]\n"
)
BEHAVIORS = (
    "1\tU1\t11/9/2019 1:05:58 PM\tN1 007\tN3-1 N1-0\n2\tU2\t11/9/2019 12:00:00 AM\t\t007-0 N3-1\n"
)
PARTS = [Path(f"{name}.parquet") for name in ("news", "names")]


def prepared(news=NEWS, behaviors=BEHAVIORS, labelled=True):
    for name, text in (("news.tsv", news), ("behaviors.tsv", behaviors)):
        Path(name).write_bytes(text.encode())
    prepare.prepare_news([Path("news.tsv")], *PARTS, "mind", "utf-8")
    prepare_impressions(Path("behaviors.tsv"), PARTS[0], Path("log.parquet"), labelled)
    return pd.read_parquet(PARTS[0]), pd.read_parquet("log.parquet")


def test_fields_mean_what_mind_says():
    news, log = prepared()
    ids, words = news["news_id"].to_numpy(), load_names(PARTS[1])["words"].to_numpy()
    first = news.set_index("news_id").loc["N1"]
    assert first["title"] == '"No" says Ada Lovelace, twice'
    assert words[first["title_words"]].tolist() == ["no", "says", "ada", "lovelace", ",", "twice"]
    assert first["title_entities"].tolist() == [0, 0, 1, 1, 0, 0]
    assert first["entity_frequencies"].tolist() == [2]
    assert [ids[row].tolist() for row in log["history"]] == [["N1", "007"], []]
    assert [ids[row].tolist() for row in log["candidates"]] == [["N3", "N1"], ["007", "N3"]]
    assert [row.tolist() for row in log["clicked"]] == [[True, False], [False, True]]
    assert log["time"].dt.hour.tolist() == [13, 0]


def test_titles_keep_their_start_and_histories_their_end():
    news, log = prepared(
        NEWS.replace("twice", "word " * 40),
        BEHAVIORS.replace("N1 007", "N1 " * 9 + "007 " * 49 + "N3"),
    )
    assert news["title_words"].map(len).max() == 30
    assert news["news_id"][log["history"][0]].tolist() == ["007"] * 49 + ["N3"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", "\n\n \t\n"),
        lambda text: text.removesuffix("\n"),
        lambda text: text.replace("\n", "\t\n"),
        lambda text: text.replace("N1 007", " N1  007 "),
    ],
)
@pytest.mark.parametrize("chunk", [7, 2**20])
def test_saved_forms_give_the_clean_result(saved, chunk, monkeypatch):
    clean = prepared()
    monkeypatch.setattr(files, "CHUNK_BYTES", chunk)
    for found, expected in zip(prepared(saved(NEWS), saved(BEHAVIORS)), clean, strict=True):
        pd.testing.assert_frame_equal(found, expected)


def test_the_order_of_the_news_file_changes_nothing():
    pd.testing.assert_frame_equal(prepared("".join(NEWS.splitlines(True)[::-1]))[0], prepared()[0])


def test_unlabelled_impressions_serve_for_prediction_only():
    bare = BEHAVIORS.replace("-1", "").replace("-0", "")
    prepared(behaviors=bare, labelled=False)
    assert load_impressions(Path("log.parquet")).candidates.lengths.tolist() == [2, 2]
    with pytest.raises(InputError, match=r"behaviors.tsv, line 1: .*unlabelled"):
        prepared(behaviors=bare)


@pytest.mark.parametrize(
    ("news", "behaviors", "message"),
    [
        (
            NEWS,
            BEHAVIORS.replace("007-0", "N9-0"),
            "behaviors.tsv, line 2: news N9 is not in news.tsv",
        ),
        (NEWS, BEHAVIORS.replace("N1 007", "N8"), "behaviors.tsv, line 1: news N8 is not in"),
        (
            NEWS,
            BEHAVIORS.replace("007-0", "007-2"),
            "behaviors.tsv, line 2: candidate '007-2' lacks a label",
        ),
        (
            NEWS,
            BEHAVIORS.replace("\tU2", ""),
            "behaviors.tsv, line 2: expected 5 tab-separated columns, found 4",
        ),
        (NEWS, BEHAVIORS.replace("U2", "U2\tx"), "behaviors.tsv, line 2: expected 5 tab-separated"),
        (
            NEWS,
            BEHAVIORS.replace("11/9/2019 12", "19/9/2019 12"),
            "behaviors.tsv, line 2: the time",
        ),
        (NEWS, BEHAVIORS.replace("U2", ""), "behaviors.tsv, line 2: the user id is empty"),
        (NEWS, "", "behaviors.tsv: holds no impressions"),
        (
            NEWS + "N3\ta\tb\tOther\t\t\t\t\n",
            BEHAVIORS,
            "news.tsv, line 4: news N3 has another title at news.tsv, line 3",
        ),
        (NEWS.replace("[]", "[{"), BEHAVIORS, "news.tsv, line 3: entities are not"),
        ("N1,news,us,Title\n", BEHAVIORS, "news.tsv, line 1: expected 8"),
    ],
)
def test_a_bad_file_names_its_line(news, behaviors, message):
    with pytest.raises(InputError, match=message):
        prepared(news, behaviors)


def test_word_vectors_are_aligned_or_refused():
    prepared()
    Path("v.txt").write_text("says 1 2\nother 0 0\nada 3 4\n")
    prepare.align_words(*PARTS, Path("aligned"), Path("v.txt"))
    matrix, found = pretrained.align(["ada", "new", "says"], [Path("v.txt")], 300)
    assert matrix[found].tolist() == [[3, 4], [1, 2]]
    Path("v.txt").write_text("自由 1 2\n")
    with pytest.raises(InputError, match=r"v.txt: covers only 0.0%"):
        prepare.align_words(*PARTS, Path("aligned"), Path("v.txt"))


def test_a_second_scorer_must_cover_the_corpus():
    news, _ = prepared()
    scores = {"N3": 0.3, "007": -0.7, "N1": 0.1, "extra": 1}
    pd.Series(scores, name="sentiment").to_csv("s.tsv", sep="\t", index_label="news_id")
    align_scores(Path("s.tsv"), PARTS[0], Path("aligned"))
    assert load_sentiment("aligned").values.tolist() == [scores[name] for name in news["news_id"]]
    Path("s.tsv").write_text("news_id,sentiment\nN1,1\nN3,0\n")
    with pytest.raises(InputError, match="lacks 1 of the corpus's news, such as 007"):
        align_scores(Path("s.tsv"), PARTS[0], Path("aligned"))


def test_an_endless_line_is_refused_under_a_memory_cap():
    Path("endless.gz").write_bytes(gzip.compress(b"0" * 2**24) * 256)  # 4 GiB unpacked
    done = subprocess.run(
        [sys.executable, "-m", "slantlab", "score", "endless.gz", "endless.gz", "--out", "out.csv"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31)),
        capture_output=True,
        text=True,
    )
    assert done.stderr == "Error: endless.gz, line 1: longer than the limit of 16 MiB\n"


text = st.text(st.characters(codec="utf-8", exclude_characters="\t\n"))


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(text, min_size=1))
def test_any_title_is_read_as_written(titles):
    rows = (f"N{n}\tc\ts\t<{title}>\t\t\t\t\n" for n, title in enumerate(titles))
    Path("news.tsv").write_bytes("".join(rows).encode())
    assert mind.read_news([Path("news.tsv")])["title"].tolist() == [
        f"<{title}>" for title in titles
    ]
