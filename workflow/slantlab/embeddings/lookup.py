"""The one way in which a listed word, or a word of a text, is found in a vocabulary."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from slantlab.io.vectors import find_words


def look_up(words: Collection[str], known: Collection[str]) -> np.ndarray:
    """Each word's place among the known ones, or -1.

    The exact form wins; then another Unicode form, with `_` for a space; then another case; then
    other punctuation, as in `U.S.` and `u_s`. Among equals the first wins.
    """
    wanted, vocabulary = (pa.array(each, pa.string()) for each in (words, known))
    rows = find_words(wanted, vocabulary)
    if (rows >= 0).all():
        return rows
    alike = np.flatnonzero(pc.is_in(loosest(vocabulary), loosest(wanted.filter(rows < 0))))
    for form in (_same_letters, _any_case, loosest):
        found = find_words(form(wanted), form(vocabulary.take(alike)))
        is_new = (rows < 0) & (found >= 0)
        rows[is_new] = alike[found[is_new]]
    return rows


def _same_letters(words: pa.Array) -> pa.Array:
    return pc.replace_substring(pc.utf8_normalize(words, "NFKD"), " ", "_")


def _any_case(words: pa.Array) -> pa.Array:
    return pc.utf8_lower(_same_letters(words))


def loosest(words: pa.Array) -> pa.Array:
    """What all the forms of a word have in common."""
    trimmed = pc.utf8_ltrim(pc.utf8_rtrim(_any_case(words), "."), "#")
    return pc.replace_substring_regex(trimmed, r"[_.'’/&-]+", "_")
