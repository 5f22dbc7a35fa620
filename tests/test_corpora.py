"""Corpora as people keep them, and what the workflow makes of two."""

import gzip
import json
import shutil
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from helpers import jobs, run, slantlab, tiny_classifier
from slantlab import InputError, compare
from slantlab.embeddings.segment import Segmenter
from slantlab.embeddings.settings import Source
from slantlab.embeddings.sources.corpus import segment_corpus
from slantlab.embeddings.sources.documents import read_documents
from slantlab.embeddings.word_lists import read_word_lists
from slantlab.io.results import read_result

TEXTS = ['Café "owners" back gun control, in 2020.', "Naïve; very good\nTitle 42 news", "Last"]
TOKENS = "café owners back gun_control in\nnaïve very_good title_42 news\nlast\n"
LINES = "\n".join(text.replace("\n", " ") for text in TEXTS)


def tokens(corpus, **given):
    source = Source(name="a", corpus=corpus, **given)
    documents = read_documents(Path(corpus), source.encoding, source.text, source.where)
    segmenter = Segmenter("spaced", ["Gun control", "Title 42", "gun"], ["very good"])
    segment_corpus(documents, segmenter, Path("tokens"), corpus)
    return Path("tokens").read_text("utf-8")


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (LINES.encode("utf-8-sig"), "utf-8"),
        (LINES.replace("\n", "\r").encode(), "utf-8"),
        (LINES.replace("\n", "\r\n\r\n").encode("cp1252"), "cp1252"),
        (unicodedata.normalize("NFD", LINES).encode(), "utf-8"),
        (LINES.replace("\n", " " * 2**21 + "\n").encode("utf-16"), "utf-16"),
    ],
    ids=["byte-order mark", "bare CR", "Windows", "decomposed", "8 MiB of UTF-16"],
)
def test_a_text_file_gives_the_same_words_however_it_is_saved(content, encoding):
    Path("c.txt").write_bytes(content)
    assert tokens("c.txt", encoding=encoding) == TOKENS


def test_the_wrong_encoding_is_named_with_its_line():
    Path("c.txt").write_bytes(b"plain\n" * 5000 + LINES.encode("cp1252"))
    with pytest.raises(InputError, match=r"c.txt, line 5001: not valid utf-8.*`encoding`"):
        tokens("c.txt")


@pytest.fixture
def table():
    sides, years = ["Left", "left ", "left", "right", "left"], [2016, 2020, 2020, 2016, None]
    return pd.DataFrame({"Side": sides, "year": years, "Body text": [*TEXTS, "other", "undated"]})


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.parquet"])
def test_a_tables_rows_are_chosen_by_where(table, name):
    table.to_parquet(name) if "parquet" in name else table.to_csv(name, index=False)
    assert tokens(name, text="body text", where={"side": "left", "year": [2016, 2020]}) == TOKENS


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "expected a header with the columns text"),
        (
            {"text": "body text", "where": {"side": ["left", "rihgt"]}},
            "`side` rihgt; it has left, right",
        ),
        ({"text": "body text", "where": {"side": "right", "year": 2020}}, "no row meets all"),
    ],
)
def test_a_table_that_does_not_fit_its_config_is_refused(table, given, message):
    table.to_csv("t.csv", index=False)
    with pytest.raises(InputError, match=message):
        tokens("t.csv", **given)


def test_a_folder_has_a_document_in_each_text_file(caplog):
    Path("texts/later").mkdir(parents=True)
    with pytest.raises(InputError, match=r"holds no .txt file"):
        tokens("texts")
    Path("texts/a.txt").write_text(TEXTS[0], "utf-8")
    Path("texts/b.TXT.gz").write_bytes(gzip.compress(TEXTS[1].encode()))
    Path("texts/later/c.txt").write_text(TEXTS[2])
    Path("texts/._a.txt").write_bytes(b"\xff")
    Path("texts/index.csv").write_text("file,date")
    assert tokens("texts") == TOKENS
    assert "1 file(s) that are not .txt, such as texts/index.csv" in caplog.text


def test_a_listed_phrase_is_one_token_however_it_is_written_and_capitals_count():
    segmenter = Segmenter("spaced", ["long term", "white_house", "9/11", "US", "covid-19"])
    (text,) = segmenter.clean(["Long-term, long term: US tells us White House, 9/11, 9, COVID-19"])
    assert (
        " ".join(segmenter.cut(text)) == "long_term long_term US tells us white_house 9_11 covid-19"
    )


def test_markup_is_not_read_as_text_and_a_zipped_table_is_a_table(table):
    table.to_html("t.html")
    with pytest.raises(InputError, match=r"a .html file is not read"):
        tokens("t.html")
    table[:3].rename(columns={"Body text": "text"}).to_csv(
        "t.zip", compression={"method": "zip", "archive_name": "t.csv"}
    )
    assert tokens("t.zip") == TOKENS


def test_typesetting_and_contractions_make_no_other_words():
    segmenter = Segmenter("spaced", [])
    (text,) = segmenter.clean(["We won. Im\xadmi\xadgrants won’t beneﬁt, and haven't"])
    assert " ".join(segmenter.cut(text)) == "we won immigrants won_t benefit and haven_t"


@pytest.mark.parametrize("delimiter", ",;")
def test_a_lone_column_may_hold_any_delimiter(delimiter):
    texts = ["High; cut it", "No, never"]
    pd.DataFrame({"text": texts}).to_csv("c.csv", sep=delimiter, index=False)
    assert [*read_documents(Path("c.csv"), "utf-8", None, {})] == texts


def test_the_longest_phrase_wins_and_chinese_attributes_stay_whole():
    segmenter = Segmenter("spaced", ["new york", "new york times", "york times square"])
    (text,) = segmenter.clean(["The New York Times Square in New York"])
    assert segmenter.cut(text) == ["the", "new_york_times", "square", "in", "new_york"]
    assert Segmenter("chinese", []).cut("政治清明") == ["政治", "清明"]
    assert Segmenter("chinese", [], ["政治清明"]).cut("政治清明") == ["政治清明"]


GOOD, BAD = ["good", "kind", "happy", "great"], ["bad", "cruel", "sad", "awful"]
TARGETS = {
    "Slanted": [f"s{n}" for n in range(5)] + ["gun control"],
    "Even": [f"e{n}" for n in range(6)],
}
FILLERS = [f"f{n}" for n in range(100)]


def speeches(rng, slant):
    def sentence():
        topic = rng.choice([*TARGETS])
        tone = GOOD if rng.random() < 0.5 + slant * (topic == "Slanted") else BAD
        return " ".join(
            [rng.choice(TARGETS[topic]), *rng.choice(tone, 2), *rng.choice(FILLERS, 11)]
        )

    return [". ".join(sentence() for _ in range(10)) for _ in range(150)]


def test_a_table_a_folder_and_a_transformer_run_to_a_report(tmp_path):
    rng = np.random.default_rng(0)
    pd.DataFrame({"party": "a", "text": speeches(rng, 0)}).to_csv("speeches.csv")
    Path("texts").mkdir()
    for number, text in enumerate(speeches(rng, 0.3)):
        Path(f"texts/{number}.txt").write_text(text)
    known = [*GOOD, *BAD, *FILLERS, *TARGETS["Even"], *TARGETS["Slanted"][:4], "gun", "control"]
    tiny_classifier("bert", "BertModel", words=known)
    sentences = [s for text in speeches(rng, 0)[:40] for s in text.split(". ")]
    labels = [1 if s.split()[-12] in GOOD else -1 for s in sentences]
    pd.DataFrame({"sentence": sentences, "label": labels}).to_csv("headlines.csv")
    targets = {name: {"words": words} for name, words in TARGETS.items()}
    Path("words.yaml").write_text(
        json.dumps({"targets": targets, "attributes": {"v": {"builtin": "valence"}}})
    )
    study = {
        "reference": "table",
        "sources": [
            {"name": "table", "corpus": "speeches.csv", "where": {"party": "a"}},
            {"name": "folder", "corpus": "texts"},
            {"name": "bert", "model": "bert"},
        ],
        "words": "words.yaml",
        "language": "spaced",
        "skip_gram": {"dimension": 16},
        "headlines": {"test": "headlines.csv", "classifiers": ["svm"], "classes": [2]},
    }
    Path("c.json").write_text(json.dumps({"run": "r", "embeddings": study}))
    run(tmp_path, "--configfile", "c.json")

    table = read_result(Path("results/r/tables/association.csv")).set_index("embedding")
    corpora, bert = table.loc["folder"], table.loc["bert"]
    assert corpora["finding"].iloc[0] == "more positive"
    assert corpora["n_words"].tolist() == [6, 6]
    assert [*corpora["test"], *bert["test"]] == ["p_resampled"] * 2 + ["p_placebo"] * 2
    assert bert["missing"].tolist() == ["s4", ""]
    assert "In folder, Slanted is more positive" in Path("results/r/report.html").read_text()
    effects = pd.read_csv("results/r/tables/headline_effects.csv")
    assert effects["estimate"].notna().all()

    # `compare` and `propose` read what the workflow trained.
    pair = [f"results/r/embeddings/vectors/{name}" for name in ("folder", "table")]
    numbers = ["difference", "p_placebo", "p_resampled", "resampled_low"]
    again = compare(f"{pair[0]}/matrix.npy", pair[1], "words.yaml")
    np.testing.assert_allclose(again[numbers], corpora[numbers], atol=1e-6)
    np.testing.assert_allclose(
        compare("bert", pair[1], "words.yaml")["difference"], bert["difference"], atol=1e-5
    )
    assert slantlab("propose", "gun control,e1", *pair, "--out", "new.yaml").exit_code == 0
    assert [*read_word_lists(Path("new.yaml")).targets] == ["gun control", "e1"]
    assert compare(*pair, "new.yaml")["p_resampled"].notna().all()
    shutil.copytree(pair[0], "elsewhere")
    assert set(compare("elsewhere", pair[1], "words.yaml")["test"]) == {"p_placebo"}

    assert "Nothing to be done" in run(tmp_path, "--configfile", "c.json")
    Path("texts/7.txt").write_text("edited")
    assert jobs(run(tmp_path, "--configfile", "c.json", "-n"))[0]["segment_corpus"] == 1
