from itertools import product

import numpy as np
import pandas as pd
import pytest

from helpers import slantlab
from slantlab import compare
from slantlab.embeddings.association import permutation
from slantlab.embeddings.association.placebo import placebo_p_value
from slantlab.embeddings.association.space import nearest, unit_rows
from slantlab.embeddings.association.tests import associate
from slantlab.embeddings.embedding import Embedding, runs_by_frequency
from slantlab.embeddings.lexicons import Poles
from slantlab.embeddings.sources.synthetic import write_embeddings
from slantlab.embeddings.word_lists import Category, read_word_lists
from slantlab.errors import InputError
from slantlab.io.invented import vector_lines
from slantlab.io.vectors import read_vectors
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
    units = unit_rows(np.random.default_rng(0).normal(size=(5000, 8)))
    for cosines in units[:300] @ units.T:
        assert (nearest(cosines, 7) == np.argsort(-cosines)[:7]).all()


WORDS = [f"w{n}" for n in range(60)]
ATTRIBUTES = {"set": Poles(WORDS[:4], WORDS[4:9])}


def random_vectors(words, dimension):
    matrix = np.random.default_rng(dimension).normal(3, 2, (len(words), dimension))
    return Embedding(words, matrix.astype("f"), f"in {dimension}")


def test_statistics_follow_their_definitions():
    pair = random_vectors([*WORDS, "only_here"], 6), random_vectors(["only_there", *WORDS[::-1]], 9)
    targets = {
        "big": Category(words=[*WORDS[20:26], "w20", "only_here"]),
        "lone": Category(words=["w30", "absent"]),
    }
    table, _ = associate(*pair, targets, ATTRIBUTES, 1000, 0)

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
            for pole in ATTRIBUTES["set"][:2]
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
    widened = Embedding(WORDS, np.c_[plain.matrix, np.full(60, 0.1, "f")], plain.name)
    targets = {"some": Category(words=WORDS[20:26])}
    tables = [associate(v, reference, targets, ATTRIBUTES, 1000, 0)[0] for v in (plain, widened)]
    pd.testing.assert_frame_equal(*tables, atol=1e-6)
    assert "1 constant dimension" in caplog.text


def test_embeddings_without_attribute_words_are_refused():
    pair = random_vectors(WORDS[4:], 6), random_vectors(WORDS, 9)
    with pytest.raises(InputError, match="share no positive and negative attribute words"):
        associate(*pair, {"some": Category(words=WORDS[20:26])}, ATTRIBUTES, 1000, 0)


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
    assert table["finding"].fillna("").tolist() == ["more negative", "more positive", ""]
    assert set(table["test"]) == {"p_placebo"}
    assert table["p_resampled"].isna().all()


def test_the_command_prints_the_sound_test_and_draws_over_no_picture_but_its_own(tmp_path):
    (tmp_path / "out.png").write_bytes(b"a photograph")
    write_embeddings(tmp_path)
    files = "slanted.bin.gz", "reference.txt", "--words", "words.yaml", "--out", "out.csv"
    for _ in range(2):
        printed = slantlab("compare", *files).output
        assert sorted(path.name for path in tmp_path.glob("*.png")) == ["out-1.png", "out.png"]
    assert (tmp_path / "out.png").read_bytes() == b"a photograph"
    assert "2 of 3 categories differ by more than matched placebo topics do (p_placebo" in printed
    assert "p_value" not in printed


def unslanted(folder, seed):
    write_embeddings(folder, slant=0, seed=seed)
    return compare("slanted.bin.gz", "reference.txt", "words.yaml")


def test_nothing_is_found_when_nothing_is_planted(tmp_path):
    tables = pd.concat(unslanted(tmp_path, seed) for seed in range(20))
    assert tables["difference"].abs().max() < 0.15  # planted, it is 0.5
    assert (tables["p_placebo"] < 0.05).mean() <= 0.08


def test_placebos_are_as_tight_as_the_category():
    """A topic's words share its noise, so tight topics move far and loose ones hardly at all."""
    rng, topics, size = np.random.default_rng(0), 400, 10
    closeness = np.tile([3, 0.5, 0.5, 0.5], topics // 4).repeat(size)[:, None]

    def noise():
        shared = rng.normal(size=(topics, 40)).repeat(size, 0)
        return closeness * shared + rng.normal(size=(topics * size, 40))

    words, meaning = [f"w{n}" for n in rng.permutation(topics * size)], noise()
    pair = [Embedding(words, (meaning + noise() / 2).astype("f"), name) for name in "ab"]
    tight = {str(n): Category(words=words[n * size : (n + 1) * size]) for n in range(4, topics, 4)}
    table, _ = associate(*pair, tight, {"set": Poles(words[10:20], words[20:30])}, 1000, 0)
    assert (table["p_value"] < 0.05).mean() > 0.5
    assert (table["p_placebo"] < 0.05).mean() <= 0.08
    assert (table["p_placebo"] < 0.5).mean() > 0.3  # nor is it blind
    assert (2 * len(table) / (table["n_placebos"] + 1) < 0.05).all()  # Holm's correction can reject


def test_an_order_counts_as_frequency_only_if_it_could_be():
    rng = np.random.default_rng(0)
    lengths = rng.poisson(np.log(np.arange(2, 5002))) + 1
    words = ["".join(rng.choice([*"abcdefgHIJ"], length)) for length in lengths]
    assert runs_by_frequency(words)
    assert runs_by_frequency(words[:3000] + sorted(words[3000:4000]) + sorted(words[4000:]))  # ties
    others = sorted(words), sorted(words, key=str.lower), sorted(words)[::-1], words[::-1]
    assert not any(map(runs_by_frequency, [*others, [*rng.permutation(words)]]))


def test_a_proposal_for_several_words_is_ready_to_compare_and_never_overwrites(tmp_path):
    write_embeddings(tmp_path)
    lists = read_word_lists(tmp_path / "words.yaml")
    # Under English names, for the attributes that a proposal comes with.
    vectors, poles = read_vectors(tmp_path / "reference.txt"), lists.attributes["valence"]
    names = dict(
        zip(poles.positive[:2] + poles.negative[:2], ["good", "kind", "bad", "cruel"], strict=True)
    )
    (tmp_path / "english.txt").write_text(
        vector_lines([names.get(word, word) for word in vectors.words], vectors.matrix)
    )
    topics = [lists.targets[name].words for name in ("Untouched", "Favoured")]
    seeds = [topic[0] for topic in topics]
    command = (
        "propose",
        *seeds,
        "english.txt",
        "slanted.bin.gz",
        "--neighbours",
        11,
        "--out",
        "new.yaml",
    )
    assert slantlab(*command).exit_code == 0
    proposed = read_word_lists(tmp_path / "new.yaml").categories
    assert [*proposed] == seeds
    for topic, words in zip(topics, proposed.values(), strict=True):
        assert set(topic) <= set(words)
        assert set(words[:6]) <= set(topic)
    assert compare("english.txt", "english.txt", "new.yaml")["n_positive"].tolist() == [2, 2]
    assert "exists" in slantlab(*command).output
    mistyped = slantlab("propose", seeds[0], "englsh.txt", "english.txt", "--out", "other.yaml")
    assert "no vectors at englsh.txt" in mistyped.output
