"""Answers on real data that were computed independently of slantlab."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from helpers import REAL, Prepared, needs_real_data, slantlab
from slantlab.embeddings.association.antusd import read_antusd
from slantlab.embeddings.association.space import SharedSpace
from slantlab.embeddings.association.tests import associate
from slantlab.embeddings.word_lists import Category, read_word_lists
from slantlab.io.vectors import find_words, read_vectors
from slantlab.news.measures import clicks

pytestmark = needs_real_data
CHINESE = REAL / "chinese"
VECTORS = [CHINESE / f"vectors/{name}.txt.bz2" for name in ("peoples_daily", "wikipedia")]


def test_sentiment_of_the_mind_sample(tmp_path):
    sample = Prepared(REAL / "mind-sample", tmp_path, vectors=None, graph=False)
    stages = clicks.stage_table(sample.train, sample.sentiment)
    assert stages["mean_sentiment"].tolist() == pytest.approx(
        [-0.0278580, 0.0076223, -0.0902901], abs=5e-8
    )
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


def test_arbitrary_topics_rarely_stand_out_from_placebos():
    """Topics here are a random word's 15 nearest neighbours by raw cosine, in one or both files."""
    pair = [read_vectors(path) for path in VECTORS]
    words = np.array(sorted(set(pair[0].words) & set(pair[1].words)))
    raw = [vectors.matrix[find_words(words, vectors.words)] for vectors in pair]
    units = [matrix / np.linalg.norm(matrix, axis=1, keepdims=True) for matrix in raw]
    bases = {"peoples_daily": units[0], "wikipedia": units[1], "both": np.hstack(units)}
    topics = {
        f"{name} {seed}": Category(
            words=words[np.argsort(-(basis @ basis[seed]))[:15]].tolist(),
            expect=("negative", "positive")[number % 2],
        )
        for name, basis in bases.items()
        for number, seed in enumerate(np.random.default_rng(1).choice(len(words), 600, False))
    }
    propaganda = read_word_lists(CHINESE / "words.yaml").attributes["propaganda"]
    attributes = {"propaganda": (propaganda.positive, propaganda.negative)}
    attributes["evaluative"] = read_antusd(CHINESE / "opinion_word_simplified.csv")
    assert [len(words) for words in attributes["evaluative"]] == [9358, 11754]
    table, _ = associate(SharedSpace(*pair), topics, attributes, 1000, 0)
    built_from = table["category"].str.split().str[0]
    flagged = (table[["p_value", "p_placebo"]] < 0.05).groupby(built_from).mean()
    print(flagged)
    assert (flagged["p_value"] > 0.2).all()
    assert flagged["p_placebo"]["both"] <= 0.08
    # Topics from People's Daily alone exceed 8%; docs/validation.md has the figures.
    assert flagged["p_placebo"].mean() <= 0.08
