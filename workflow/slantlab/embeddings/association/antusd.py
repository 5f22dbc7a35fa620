"""Positive and negative words of the ANTUSD lexicon (Wang and Ku 2016)."""

from pathlib import Path

from slantlab.io.tables import read_table

COLUMNS = ["word", "score", "positive", "neutral", "negative", "non_opinion", "not_a_word"]


def read_antusd(path: Path) -> tuple[list[str], list[str]]:
    table = read_table(path, COLUMNS, header=False)
    positive, _, negative, non_opinion, not_a_word = (
        table.numbers(name) > 0 for name in COLUMNS[2:]
    )
    words = table.cells["word"]
    usable = ~words.duplicated() & ~non_opinion & ~not_a_word
    return words[usable & positive & ~negative].tolist(), words[
        usable & negative & ~positive
    ].tolist()
