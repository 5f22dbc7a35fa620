"""Listed words meet the right vectors, and those that cannot are named."""

import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from helpers import slantlab
from slantlab import InputError, compare
from slantlab.embeddings.lexicons import valence
from slantlab.embeddings.lookup import look_up
from slantlab.io.invented import vector_lines

POLES = {"positive": ["good", "kind"], "negative": ["bad", "cruel"]}
FILLERS = [f"w{n}" for n in range(80)]
NUMBERS = ["n_words", "difference", "effect_size", "p_value"]


def save(name, words, seed, poles=POLES, more=()):
    """`more` are further words, whose vectors do not change the others'."""
    words = [*words, *poles["positive"], *poles["negative"], *FILLERS, *more]
    matrix = np.random.default_rng(seed).normal(size=(len(words), 8))
    Path(name).write_text(vector_lines(words, matrix), "utf-8")
    return name


def lists(words, poles=POLES):
    return {"targets": {"A": {"words": words}}, "attributes": {"tone": poles}}


@pytest.mark.parametrize(
    ("word", "known", "found"),
    [
        ("China", ["china", "China"], "China"),
        ("china", ["CHINA", "China"], "CHINA"),
        ("Café", ["café", "Cafe\u0301"], "Cafe\u0301"),
        ("cafe", ["café"], None),
        ("New York", ["new_york", "New-York", "New_York"], "New_York"),
        ("gun control", ["gun-control", "gun_control"], "gun_control"),
        ("U.S.", ["us", "u_s"], "u_s"),
        ("ＣＣＴＶ", ["cctv"], "cctv"),
        ("C++", ["c"], None),
    ],
)
def test_the_closest_form_wins(word, known, found):
    (row,) = look_up([word], known)
    assert (known[row] if row >= 0 else None) == found


def test_each_embedding_finds_a_word_in_its_own_case():
    places = ["China", "Turkey", "Japan", "Jordan", "Chad"]
    lower = save("lower.txt", [word.lower() for word in places], 0)
    found = compare(lower, save("cased.txt", places, 1, more=["china", "turkey"]), lists(places))
    clean = compare(save("a.txt", places, 0), save("b.txt", places, 1), lists(places))
    assert found["n_words"].item() == 5
    assert found["respelled"].item().startswith("China as china, Turkey as turkey")
    assert found["note"].item() == "few placebos: the embeddings share only 89 words"
    pd.testing.assert_frame_equal(found[NUMBERS], clean[NUMBERS], atol=1e-6)


def test_decomposed_accents_change_nothing():
    words = ["café", "thé", "naïve", "déjà", "élan"]
    apart = [unicodedata.normalize("NFD", word) for word in words]
    reference = save("b.txt", words, 1)
    tables = [compare(save("a.txt", w, 0), reference, lists(words[:3])) for w in (words, apart)]
    pd.testing.assert_frame_equal(*(table[NUMBERS] for table in tables), atol=1e-6)


def test_zero_vectors_are_missing_words():
    words = [f"target{n}" for n in range(8)]
    lines = Path(save("new.txt", words, 0)).read_text().splitlines(True)
    Path("old.txt").write_text(vector_lines(words, np.zeros((8, 8))) + "".join(lines[8:]))
    row = compare("old.txt", "new.txt", lists(words)).iloc[0]
    assert (row["n_words"], row["missing"], row["finding"]) == (0, ", ".join(words), "")
    assert "not tested" in row["note"]
    assert row[["p_value", "p_placebo"]].isna().all()


def test_a_file_does_not_differ_from_itself():
    row = compare(save("a.txt", [], 0), "a.txt", lists(FILLERS[:9])).iloc[0]
    assert row[["difference", "p_value", "p_placebo", "finding"]].tolist() == [0, 1, 1, ""]


def test_lost_attribute_words_and_phrases_are_listed_apart():
    poles = {"positive": ["good", "very good", "well done"], "negative": ["bad", "not good"]}
    files = [save(f"{n}.txt", ["very_good"], n) for n in range(2)]
    given = lists([*FILLERS[:5], "free speech", "fair trial"], poles)
    row = compare(*files, given).iloc[0]
    assert (row["n_positive"], row["n_negative"]) == (2, 1)
    assert (row["missing"], row["missing_attributes"]) == (
        "free speech, fair trial",
        "well done, not good",
    )
    Path("w.yaml").write_text(str(given))
    printed = slantlab("compare", *files, "--words", "w.yaml", "--out", "o.csv").output
    assert "Missing from the tone attributes: well done, not good" in printed


def test_tagged_words_are_shown():
    tagged = {pole: [f"{word}_ADJ" for word in words] for pole, words in POLES.items()}
    files = [save(f"{n}.txt", ["radio_NOUN"], n, tagged) for n in range(2)]
    with pytest.raises(InputError, match=r"share no positive.*look like radio_NOUN"):
        compare(*files, lists(["radio"]))
    assert "look like radio_NOUN" in slantlab("propose", "radio", files[0], "--out", "o").output


SIMPLIFIED, TRADITIONAL = (
    ["选举", "自由", "民主选举", "议会", "总统"],
    ["選舉", "自由", "民主選舉", "議會", "總統"],
)


@pytest.mark.parametrize(
    ("listed", "known", "cause"),
    [
        (TRADITIONAL, SIMPLIFIED, "words of A are mostly in traditional.*0.txt is in simplified"),
        (SIMPLIFIED, TRADITIONAL, "words of A are mostly in simplified.*0.txt is in traditional"),
    ],
)
def test_a_list_in_the_other_script_is_refused(listed, known, cause):
    with pytest.raises(InputError, match=cause):
        compare(*(save(f"{n}.txt", known, n) for n in range(2)), lists(listed))
    both = [save(f"{n}.txt", known, n, more=["国家", "發展", *listed]) for n in range(2)]
    assert compare(*both, lists(listed))["n_words"].item() == 5


def test_a_few_words_in_the_other_script_are_just_missing():
    files = [save(f"{n}.txt", SIMPLIFIED, n) for n in range(2)]
    assert compare(*files, lists([*FILLERS[:8], "人權", "憲政"]))["missing"].item() == "人權, 憲政"


def test_the_valence_words_are_vaders_clear_ones():
    positive, negative, _ = valence()
    assert {"good", "freedom", "peace"} < {*positive}
    assert {"bad", "war", "corpse"} < {*negative}
    assert not {":)", ":D", "lol!", "table", "cheat"} & {*positive}
    assert not {*positive} & {*negative}


def test_the_valence_words_are_refused_for_another_language():
    """German has `die`, `war` and `gut` among its commonest words."""
    rng = np.random.default_rng(0)
    rest = ["".join(rng.choice([*"xyzqkwv"], 6 + n // 1000)) for n in range(6000)]
    files = [save(f"{n}.txt", ["die", "war", "fair", *rest], n) for n in range(2)]
    with pytest.raises(InputError, match="tone attributes are English, and only"):
        compare(*files, lists(rest[:5], {"builtin": "valence"}))
