"""Cuts a title into words, in any script."""

import re
from collections.abc import Iterator
from functools import cache

import regex

from slantlab.io.chinese import chinese_tokenizer

# As in MIND's own code, which the papers' numbers rest on.
LATIN = re.compile(r"\w+|[.,!?;|]")
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# A run of Chinese; one character, with its marks, of another script without spaces; or a word.
ANY_SCRIPT = regex.compile(
    rf"(\p{{Han}}+)|[{UNSPACED}]\p{{M}}*|[[\w\p{{M}}]--[{UNSPACED}]]+|[.,!?;|]", regex.V1
)
OTHER_LETTER, KANA = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1), regex.compile("[ぁ-ヿ]")


_chinese = cache(chinese_tokenizer)


def tokens(text: str) -> list[str]:
    if _is_latin(text):
        return LATIN.findall(text)
    return [text[start:end] for start, end in spans(text)]


def spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each token begins and ends."""
    if _is_latin(text):
        yield from (match.span() for match in LATIN.finditer(text))
        return
    for match in ANY_SCRIPT.finditer(text):
        start, words = match.start(), [match[0]]
        if match[1]:  # Japanese uses these characters too, but makes other words of them
            words = list(match[1]) if KANA.search(text) else _chinese().lcut(match[1])
        for word in words:
            yield start, (start := start + len(word))


def _is_latin(text: str) -> bool:
    """A foreign name or two does not count."""
    return text.isascii() or len(OTHER_LETTER.findall(text)) <= len(text) / 10
