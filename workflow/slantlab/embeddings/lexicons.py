"""The positive and negative words of each attribute set: written out, ANTUSD's or VADER's."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from slantlab.embeddings.word_lists import AttributeWords, WordLists
from slantlab.io.tables import read_table

ANTUSD_COLUMNS = ["word", "score", "positive", "neutral", "negative", "non_opinion", "not_a_word"]
CLEAR_RATING = 1  # VADER's raters went from -4 to 4, and called 1 "slightly positive"


class Poles(NamedTuple):
    positive: list[str]
    negative: list[str]
    needs_english: bool = False

    @property
    def words(self) -> list[str]:
        return [*self.positive, *self.negative]


def read_attributes(lists: WordLists, lexicons: Sequence[Path]) -> dict[str, Poles]:
    """`lexicons` are the files of `lists.lexicons`."""
    files = dict(zip(lists.lexicons, lexicons, strict=True))

    def poles(given: AttributeWords) -> Poles:
        if given.antusd:
            return read_antusd(files[given.antusd])
        return valence() if given.builtin else Poles(given.positive, given.negative)

    return {name: poles(given) for name, given in lists.attributes.items()}


def listed_words(lists: WordLists, attributes: dict[str, Poles]) -> list[str]:
    return lists.target_words + [word for poles in attributes.values() for word in poles.words]


def read_antusd(path: Path) -> Poles:
    """The lexicon of Wang and Ku (2016)."""
    table = read_table(path, ANTUSD_COLUMNS, header=False)
    positive, _, negative, non_opinion, not_a_word = (
        table.numbers(name) > 0 for name in ANTUSD_COLUMNS[2:]
    )
    words = table.cells["word"]
    usable = ~words.duplicated() & ~non_opinion & ~not_a_word & (positive != negative)
    return Poles(words[usable & positive].tolist(), words[usable & negative].tolist())


def valence() -> Poles:
    """VADER's lexicon (Hutto and Gilbert 2014), without its emoticons and weak words."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer  # slow to import

    lexicon = SentimentIntensityAnalyzer().lexicon
    words = [word for word in lexicon if word.isalpha() and word.islower() and len(word) > 2]
    positive = [word for word in words if lexicon[word] >= CLEAR_RATING]
    negative = [word for word in words if lexicon[word] <= -CLEAR_RATING]
    return Poles(positive, negative, needs_english=True)
