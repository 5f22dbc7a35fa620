from itertools import product

import numpy as np
import pandas as pd
import pytest

from helpers import slantlab
from slantlab.embeddings.association import permutation
from slantlab.embeddings.association.placebo import placebo_p_value
from slantlab.embeddings.association.space import SharedSpace, nearest, unit_rows
from slantlab.embeddings.association.tests import associate
from slantlab.embeddings.sources.synthetic import write_embeddings
from slantlab.embeddings.word_lists import Category, read_word_lists
from slantlab.errors import InputError
from slantlab.io.vectors import Vectors
from slantlab.stats import holm


@pytest.mark.parametrize("expect", ["negative", "positive", None])
@pytest.mark.parametrize("count", [2, 3, 8, 11])
@pytest.mark.parametrize("tied", [False, True])
def test_exact_p_values_equal_enumeration(expect, count, tied):
    # Tenths, so that sums which tie exactly as integers differ by rounding as floats.
    whole = np.random.default_rng(count).integers(*((-2, 4) if tied else (-(10**6), 10**6)), count)
    sums, seen = np.array(list(product([1, -1], repeat=count))) @ whole, whole.sum()
    reached = {"negative": sums <= seen, "positive": sums >= seen, None: abs(sums) >= abs(seen)}
    assert permutation.sign_flip_test(whole / 10, expect) == (reached[expect].mean(), "exact")


def test_monte_carlo_takes_over_past_44_words(monkeypatch):
    assert permutation.sign_flip_test(np.ones(44), "positive") == (2.0**-44, "exact")
    assert permutation.sign_flip_test(np.ones(45), "positive") == (1 / 100_001, "monte carlo")
    differences = np.random.default_rng(0).normal(-0.3, 1, 20)
    exact = [permutation.sign_flip_test(differences, e)[0] for e in ("negative", None)]
    monkeypatch.setattr(permutation, "MAX_EXACT", 5)
    drawn = [permutation.sign_flip_test(differences, e)[0] for e in ("negative", None)]
    assert drawn == pytest.approx(exact, abs=0.005)


def test_holm_on_a_hand_worked_case_with_a_gap():
    corrected = holm(pd.Series([0.04, np.nan, 0.001, 0.03, 0.6, 0.7]))
    assert corrected.tolist() == pytest.approx([0.12, np.nan, 0.005, 0.12, 1, 1], nan_ok=True)
    assert holm(pd.Series([np.nan])).isna().all()


def test_the_two_sided_placebo_test_allows_for_an_offset():
    placebos = np.linspace(0.03, 0.07, 999)
    assert placebo_p_value(-0.02, placebos, None) == 2 / 1000
    assert placebo_p_value(-0.02, placebos, "positive") == 1


def test_nearest_equals_a_full_sort():
    units, seeds = unit_rows(np.random.default_rng(0).normal(size=(5000, 8))), np.arange(300)
    assert (nearest(units, seeds, 7) == np.argsort(-units[seeds] @ units.T)[:, :7]).all()


WORDS = [f"w{n}" for n in range(60)]
ATTRIBUTES = {"set": (WORDS[:4], WORDS[4:9])}


def random_vectors(words, dimension):
    return Vectors(
        words, np.random.default_rng(dimension).normal(3, 2, (len(words), dimension)).astype("f")
    )


def test_statistics_follow_their_definitions():
    pair = random_vectors([*WORDS, "only_here"], 6), random_vectors(["only_there", *WORDS[::-1]], 9)
    targets = {
        "big": Category(words=[*WORDS[20:26], "w20", "only_here"]),
        "lone": Category(words=["w30", "absent"]),
    }
    table, _ = associate(SharedSpace(*pair), targets, ATTRIBUTES, 1000, 0)

    def scores(vectors):
        frame = pd.DataFrame(vectors.matrix, vectors.words, dtype=float).loc[WORDS]
        frame = (frame - frame.mean()) / frame.std()

        def cosine(a, b):
            return (
                frame.loc[a]
                @ frame.loc[b]
                / np.linalg.norm(frame.loc[a])
                / np.linalg.norm(frame.loc[b])
            )

        means = [
            [np.mean([cosine(w, a) for a in pole]) for w in WORDS[20:26]]
            for pole in ATTRIBUTES["set"]
        ]
        return np.subtract(*means)

    own, reference = map(scores, pair)
    big, lone = table.iloc[0], table.iloc[1]
    assert big["difference"] == pytest.approx(own.mean() - reference.mean(), abs=1e-6)
    assert big["effect_size"] == pytest.approx(
        big["difference"] / np.std([own, reference], ddof=1), abs=1e-5
    )
    assert (big["n_words"], big["missing"]) == (6, "only_here")
    assert lone[["difference", "p_value", "p_holm", "p_placebo"]].isna().all()
    assert lone["note"].startswith("thin")


def test_a_constant_dimension_is_left_out_and_reported(caplog):
    plain, reference = random_vectors(WORDS, 6), random_vectors(WORDS, 9)
    widened = Vectors(WORDS, np.c_[plain.matrix, np.full(60, 0.1, "f")])
    targets = {"some": Category(words=WORDS[20:26])}
    tables = [
        associate(SharedSpace(v, reference), targets, ATTRIBUTES, 1000, 0)[0]
        for v in (plain, widened)
    ]
    pd.testing.assert_frame_equal(*tables, atol=1e-6)
    assert "1 constant dimension" in caplog.text


def test_embeddings_without_attribute_words_are_refused():
    space = SharedSpace(random_vectors(WORDS[4:], 6), random_vectors(WORDS, 9))
    with pytest.raises(InputError, match="share no positive and negative attribute words"):
        associate(space, {"some": Category(words=WORDS[20:26])}, ATTRIBUTES, 1000, 0)


def compared(folder, **planted):
    write_embeddings(folder, **planted)
    slantlab(
        "compare", "slanted.bin.gz", "reference.txt", "--words", "words.yaml", "--out", "out.csv"
    )
    return pd.read_csv("out.csv", index_col="category")


def test_a_planted_shift_is_found_at_its_size(tmp_path):
    table = compared(tmp_path)
    assert (table.loc[["Disfavoured", "Favoured"], ["p_holm", "p_placebo"]] < 0.01).all(axis=None)
    # A shift of 2.5 along an axis of deviation 0.8, among 31 unit dimensions, is a cosine near 0.5.
    assert table["difference"].tolist() == pytest.approx([-0.5, 0.5, 0], abs=0.12)


def test_nothing_is_found_when_nothing_is_planted(tmp_path):
    tables = pd.concat(compared(tmp_path, slant=0, seed=seed) for seed in range(20))
    assert tables["difference"].abs().max() < 0.15  # planted, it is 0.5
    assert (tables["p_placebo"] < 0.05).mean() <= 0.08


def test_proposed_words_are_neighbours_and_never_overwrite(tmp_path):
    write_embeddings(tmp_path)
    topic = read_word_lists(tmp_path / "words.yaml").targets["Untouched"].words
    command = (
        "propose",
        topic[0],
        "reference.txt",
        "slanted.bin.gz",
        "--neighbours",
        11,
        "--out",
        "new.yaml",
    )
    assert slantlab(*command).exit_code == 0
    with (tmp_path / "new.yaml").open("a") as file:
        file.write("attributes: {a: {positive: [x], negative: [y]}}")
    proposed = read_word_lists(tmp_path / "new.yaml").targets[topic[0]].words
    assert set(topic) <= set(proposed)
    assert set(proposed[:6]) <= set(topic)
    assert "exists" in slantlab(*command).output
