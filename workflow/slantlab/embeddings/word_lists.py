"""The word-list file: target words by category, and attribute words by set."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from slantlab.errors import InputError
from slantlab.io.locations import WORKFLOW
from slantlab.io.settings import Strict, validated
from slantlab.io.yaml_files import read_yaml

PAPERS_WORDS = WORKFLOW / "config/words.yaml"
CHINESE_COMMAS = {"，", "、"}


def _clean(words: list[str]) -> list[str]:
    for word in words:
        if CHINESE_COMMAS & {*word}:
            raise ValueError(f"separate words with `,` and not `，` or `、`, as in {word[:20]}")
    return list(dict.fromkeys(word.strip() for word in words if word.strip()))


Words = Annotated[list[str], AfterValidator(_clean)]
Tail = Literal["negative", "positive"] | None


class Category(Strict):
    expect: Annotated[Tail, BeforeValidator(lambda v: None if v in ("", "null", "~") else v)] = None
    words: Words = Field(min_length=1)


class AttributeWords(Strict):
    positive: Words = []
    negative: Words = []
    antusd: str | None = None
    builtin: Literal["valence"] | None = None

    @model_validator(mode="after")
    def _one_form(self) -> AttributeWords:
        forms = (self.positive or self.negative, self.antusd, self.builtin)
        if sum(map(bool, forms)) != 1 or bool(self.positive) != bool(self.negative):
            raise ValueError("give either `positive` and `negative`, or `antusd`, or `builtin`")
        return self


class WordLists(Strict):
    targets: dict[str, Category] = Field(min_length=1)
    attributes: dict[str, AttributeWords] = Field(min_length=1)

    @property
    def categories(self) -> dict[str, list[str]]:
        return {name: category.words for name, category in self.targets.items()}

    def categories_without(self, words: Collection[str]) -> dict[str, list[str]]:
        if unlisted := {*words} - {*self.target_words}:
            raise InputError(f"headlines.leave_out: {min(unlisted)} is not a target word")
        kept = {name: [w for w in own if w not in words] for name, own in self.categories.items()}
        return {name: own for name, own in kept.items() if own}

    @property
    def target_words(self) -> list[str]:
        return [word for category in self.targets.values() for word in category.words]

    @property
    def written_attributes(self) -> list[str]:
        """Those that the file spells out, and no lexicon's."""
        return [word for each in self.attributes.values() for word in each.positive + each.negative]

    @property
    def lexicons(self) -> list[str]:
        """The ANTUSD files that the attributes name."""
        return [each.antusd for each in self.attributes.values() if each.antusd]


def read_word_lists(path: Path) -> WordLists:
    return validated(WordLists, read_yaml(path, only_text=True), path)
