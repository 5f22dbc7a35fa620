"""The test over documents, on texts whose truth is known."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from slantlab.embeddings.association.permutation import two_sample_test
from slantlab.embeddings.association.resampled import Resampler
from slantlab.embeddings.lexicons import Poles

POLES = Poles(*([f"{pole}{n}" for n in range(50)] for pole in ("good", "bad")))
PLAIN = [f"plain{n}" for n in range(100)]


@pytest.mark.parametrize("expect", ["negative", "positive", None])
def test_the_permutations_agree_with_welchs_t_over_all_splits(expect):
    values, is_first = np.random.default_rng(0).exponential(size=12), np.arange(12) < 5

    def t(rows):
        return stats.ttest_ind(values[[*rows]], np.delete(values, rows), equal_var=False).statistic

    null, seen = np.array([t(rows) for rows in combinations(range(12), 5)]), t(range(5))
    reached = {"negative": null <= seen, "positive": null >= seen, None: abs(null) >= abs(seen)}
    (difference,), (margin,), (p,) = two_sample_test(
        values[None], np.ones(12), is_first, expect, 40_000, 0
    )
    assert difference == pytest.approx(values[:5].mean() - values[5:].mean())
    assert p == pytest.approx(reached[expect].mean(), abs=0.01)
    assert margin == pytest.approx(np.quantile(abs(null), 0.95) * difference / seen, rel=0.03)


def write(name, rng, documents=100, slant=0, mood=0, liking=0.5, lines=" "):
    """Each document has its own view of the topic, which all its sentences share.

    Half of all words have a tone. The chance that it is good is higher by `slant` beside the topic,
    and by `mood` everywhere. The topic has a bright word, whose share is `liking`, and a grim one.
    """
    texts, vocabulary = [], np.array([*POLES.words, *PLAIN, "bright", "grim"])
    for view in rng.uniform(-0.2, 0.2, documents):
        is_topic, is_grim = rng.random((2, 60, 1)) < [[[0.1]], [[1 - liking]]]
        is_bad = rng.random((60, 11)) > 0.5 + mood + is_topic * (view + slant + 0.1 - 0.2 * is_grim)
        words = rng.integers(200, size=(60, 11))
        words = np.where(words < 100, words % 50 + 50 * is_bad, words)
        words[:, 5:6] = np.where(is_topic, 200 + is_grim, words[:, 5:6])
        texts.append(lines.join(map(" ".join, vocabulary[words])))
    Path(name).write_text("\n".join(texts) + "\n")
    return Path(name)


def result(seed, expect=None, **first):
    rng, lines = np.random.default_rng(seed), first.get("lines", " ")
    test = Resampler(write("a", rng, **first), write("b", rng, lines=lines), ["bright", "grim"])
    return test.test(["bright", "grim"], test.valence(POLES), expect, 0, 0)


@pytest.mark.parametrize(
    "first",
    [{}, {"lines": "\n"}, {"documents": 25}, {"mood": 0.15, "liking": 0.85}],
    ids=["alike", "a sentence a line", "smaller", "other tone and wording"],
)
def test_corpora_without_slant_are_rarely_flagged(first):
    p_values = np.array([result(seed, **first)["p_resampled"] for seed in range(60)])
    assert (p_values < 0.05).sum() <= 7  # of a test at 5%, more has a chance of 1%
    assert (p_values < 0.5).mean() > 0.25


def test_a_planted_slant_is_found_at_its_size():
    """A chance of 0.15 more on half the words is 0.15 in tone, a tenth of which lifts the mean."""
    rows = [result(seed, slant=0.15, liking=0.8) for seed in range(20)]
    assert np.mean([row["resampled_difference"] for row in rows]) == pytest.approx(0.135, abs=0.02)
    assert sum(row["resampled_low"] < 0.135 < row["resampled_high"] for row in rows) >= 17
    assert max(row["p_resampled"] for row in rows) < 0.05
    assert result(0, "negative", slant=0.15)["p_resampled"] > 0.95


def test_reprints_are_no_further_evidence():
    rng, words = np.random.default_rng(0), ["bright", "grim"]
    first, second = write("a", rng), write("b", rng)
    Path("reprinted").write_text(first.read_text() * 3)
    tests = [Resampler(corpus, second, words) for corpus in (first, Path("reprinted"))]
    once, thrice = (test.test(words, test.valence(POLES), None, 0, 0) for test in tests)
    assert once == thrice


def test_too_few_documents_give_no_p_value():
    assert result(0, documents=3, slant=0.15).keys() == {"n_blocks", "n_reference_blocks"}
