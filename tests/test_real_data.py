"""Answers on real data that were computed independently of slantlab."""

from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from helpers import REAL, Prepared, needs_real_data, slantlab
from slantlab import compare
from slantlab.embeddings.association.resampled import Resampler
from slantlab.embeddings.association.space import SharedSpace, nearest, word_scores
from slantlab.embeddings.association.tests import associate
from slantlab.embeddings.lexicons import read_attributes, valence
from slantlab.embeddings.segment import Segmenter
from slantlab.embeddings.sources.corpus import segment_corpus
from slantlab.embeddings.sources.documents import read_documents
from slantlab.embeddings.sources.stored import open_embedding
from slantlab.embeddings.sources.transformer import encode_words
from slantlab.embeddings.word_lists import Category, read_word_lists
from slantlab.errors import InputError
from slantlab.io.hub import find_model
from slantlab.io.vectors import find_words
from slantlab.news.formats.prepared import load_earlier_histories
from slantlab.news.measures import clicks

pytestmark = needs_real_data
CHINESE = REAL / "chinese"
VECTORS = [CHINESE / f"vectors/{name}.txt.bz2" for name in ("peoples_daily", "wikipedia")]


@pytest.fixture(scope="module")
def attributes():
    lists = read_word_lists(CHINESE / "words.yaml")
    return read_attributes(lists, [CHINESE / "opinion_word_simplified.csv"])


def test_sentiment_of_the_mind_sample(tmp_path):
    sample = Prepared(REAL / "mind-sample", tmp_path, vectors=None, graph=False)
    stages = clicks.stage_table(sample.train, sample.sentiment)
    assert stages["mean_sentiment"].tolist() == pytest.approx(
        [-0.0278580, 0.0076223, -0.0902901], abs=5e-8
    )
    rows = (
        line.split("\t")
        for line in (REAL / "mind-sample/train/behaviors.tsv").read_text().splitlines()
    )
    ids = pd.read_parquet(sample.news)["news_id"]
    scores = dict(zip(ids, sample.sentiment.values, strict=True))
    shown = [
        (scores[item.split("-")[0]], item[-2:] != "-0")
        for row in rows
        for item in f"{row[3]} {row[4]}".split()
    ]
    histories = [sample.train.histories, *load_earlier_histories(tmp_path / "train")]
    wider = clicks.stage_table(sample.train, sample.sentiment, True, histories)["mean_sentiment"]
    expected = [np.mean([s for s, _ in shown]), np.mean([s for s, clicked in shown if clicked])]
    assert wider[1:].tolist() == pytest.approx(expected, abs=1e-7)
    classes = clicks.class_table(sample.train, sample.sentiment)
    assert classes["news"].tolist() == [6169, 12732, 30286, 11990, 4061]
    assert classes["click_rate"].tolist() == pytest.approx(
        [0.06783, 0.05219, 0.03513, 0.03372, 0.03085], abs=5e-6
    )


def test_the_association_table():
    slantlab("compare", *VECTORS, "--words", CHINESE / "words.yaml", "--out", "out.csv")
    expected = pd.read_csv(Path(__file__).with_name("expected") / "association.csv")
    pd.testing.assert_frame_equal(
        pd.read_csv("out.csv")[expected.columns], expected, atol=1e-5, rtol=0
    )


def test_arbitrary_topics_rarely_stand_out_from_placebos(attributes):
    """Topics here are a random word's 15 nearest neighbours by raw cosine, in one or both files."""
    pair = [open_embedding(path) for path in VECTORS]
    words = np.array(sorted(set(pair[0].words) & set(pair[1].words)))
    raw = [vectors.matrix[find_words(words, vectors.words)] for vectors in pair]
    units = [matrix / np.linalg.norm(matrix, axis=1, keepdims=True) for matrix in raw]
    bases = {"peoples_daily": units[0], "wikipedia": units[1], "both": np.hstack(units)}
    assert [len(words) for words in attributes["evaluative"][:2]] == [9358, 11754]
    for name, basis in bases.items():
        topics = {
            str(seed): Category(
                words=words[np.argsort(-(basis @ basis[seed]))[:15]].tolist(),
                expect=("negative", "positive", None)[number % 3],
            )
            for number, seed in enumerate(np.random.default_rng(1).choice(len(words), 600, False))
        }
        table, _ = associate(*pair, topics, attributes, 1000, 0)
        flagged = (table[["p_value", "p_placebo"]] < 0.05).groupby(table["expect"].isna()).mean()
        print(name, flagged)
        assert (flagged["p_value"] > 0.2).all()
        assert (flagged["p_placebo"] <= [0.08, 0.07]).all()


def test_a_file_in_alphabetical_order_gives_about_the_same_placebos(attributes):
    own, reference = map(open_embedding, VECTORS)
    order = np.argsort(own.words)
    shelved = replace(own, words=[own.words[row] for row in order], matrix=own.matrix[order])
    targets = read_word_lists(CHINESE / "words.yaml").targets
    first, second = (
        associate(e, reference, targets, attributes, 1000, 0)[0] for e in (own, shelved)
    )
    pd.testing.assert_series_equal(first["p_placebo"], second["p_placebo"], atol=0.02, rtol=0.3)


def test_the_english_attributes_are_refused_for_chinese_vectors():
    targets = {"Election": {"words": ["选举", "大选"]}}
    with pytest.raises(InputError, match=r"share no positive|attributes are English"):
        compare(*VECTORS, {"targets": targets, "attributes": {"v": {"builtin": "valence"}}})


def test_two_halves_of_a_corpus_rarely_differ_even_with_a_sentence_a_line():
    """scripts/check_levels.py does this in full, with topics from trained vectors."""
    articles = [
        *read_documents(REAL / "allsides/articles.csv.xz", "utf-8", "text", {"side": ["left"]})
    ]
    is_first = np.random.default_rng(0).random(len(articles)) < 0.5
    for name, kept in (("a", is_first), ("b", ~is_first)):
        sentences = (part for text in compress(articles, kept) for part in text.split(". "))
        segment_corpus(sentences, Segmenter("spaced", []), Path(name), name)
    common = pd.Series(Path("a").read_text().split()).value_counts().index[:10_000].tolist()
    test = Resampler(Path("a"), Path("b"), common)
    units, tones = test.pooled.units, test.valence(valence())
    rows = np.array([row for row in test.rows.values() if row < len(units)])
    p_values = []
    for seed in np.random.default_rng(0).choice(rows, 300, replace=False):
        topic = test.pooled.words.take(rows[nearest(units[rows] @ units[seed], 15)]).to_pylist()
        p_values.append(test.test(topic, tones, None, 0, 0)["p_resampled"])
    assert np.mean(np.less(p_values, 0.05)) <= 0.07
    assert np.mean(np.less(p_values, 0.5)) > 0.35


def test_chinese_bert_tells_antusds_positive_words_from_its_negative_ones(attributes):
    """On a seeded tenth of them, by the propaganda words."""
    try:
        model = find_model("google-bert/bert-base-chinese")
    except InputError as error:
        pytest.skip(str(error))
    rng, propaganda = np.random.default_rng(0), attributes["propaganda"]
    good, bad = (rng.choice(words, 1000, False).tolist() for words in attributes["evaluative"][:2])
    bert = encode_words(model, words := [*dict.fromkeys(good + bad + propaganda.words)], "bert")
    space = SharedSpace(bert, bert, words)
    scores = word_scores(space.units[0], *map(space.rows, propaganda[:2]))
    rows = space.rows(good + bad)
    print(auc := roc_auc_score(np.repeat([1, 0], 1000)[rows >= 0], scores[rows[rows >= 0]]))
    assert auc >= 0.85
