"""Made-up words, which no lexicon knows."""

import numpy as np

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def invent_words(count: int, rng: np.random.Generator) -> np.ndarray:
    codes = rng.choice(len(SYLLABLES) ** 3, count, replace=False)
    digits = np.unravel_index(codes, [len(SYLLABLES)] * 3)
    return np.array(
        ["".join(SYLLABLES[d] for d in word) + "q" for word in zip(*digits, strict=True)]
    )


def vector_lines(names: np.ndarray, matrix: np.ndarray, separator: str = " ", end: str = "") -> str:
    form = separator.join(["%s"] + ["%.5f"] * matrix.shape[1]) + end + "\n"
    return "".join(form % (name, *row) for name, row in zip(names, matrix.tolist(), strict=True))
