"""The test over documents, on texts whose truth is known."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from slantlab.embeddings.association.permutation import two_sample_test
from slantlab.embeddings.association.resampled import Resampler
from slantlab.embeddings.lexicons import Poles

POLES = Poles(["good"], ["bad"])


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

    The topic's two words differ in tone, and `liking` is the share of the brighter one. The chance
    of a good word is higher by `slant` beside the topic, and by `mood` everywhere.
    """
    texts = []
    for view in rng.uniform(-0.2, 0.2, documents):
        words = rng.choice(
            ["bright", "grim", "other"], 60, p=np.array([liking, 1 - liking, 9]) / 10
        )
        chances = (
            0.5 + mood + (words != "other") * (view + slant + np.where(words == "grim", -0.1, 0.1))
        )
        tones = np.where(rng.random((10, 60)) < chances, "good", "bad")
        texts.append(lines.join(map(" ".join, np.insert(tones.astype("U6"), 5, words, 0).T)))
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
    """A chance higher by 0.15 is a tone higher by 0.3, a tenth of which lifts the corpus's mean."""
    rows = [result(seed, slant=0.15, liking=0.8) for seed in range(20)]
    assert np.mean([row["resampled_difference"] for row in rows]) == pytest.approx(0.27, abs=0.025)
    assert sum(row["resampled_low"] < 0.27 < row["resampled_high"] for row in rows) >= 17
    assert max(row["p_resampled"] for row in rows) < 0.05
    assert result(0, "negative", slant=0.15)["p_resampled"] > 0.95


def test_too_few_documents_give_no_p_value():
    assert result(0, documents=3, slant=0.15).keys() == {"n_blocks", "n_reference_blocks"}
