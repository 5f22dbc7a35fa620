"""Cuts text into words: Chinese with jieba, other languages at spaces and punctuation."""

import unicodedata
from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from slantlab.io.chinese import chinese_tokenizer

NOT_CHINESE = r"[^\p{Han}]+"
# Punctuation; then hyphens that join nothing.
NOT_WORDS = (r"[^\p{L}\p{M}\p{N}_-]+|-{2,}", r"(^| )[_-]+|[_-]+( |$)")


class Segmenter:
    """Each of the targets, and of the further `phrases`, becomes one token."""

    def __init__(self, language: str, targets: Sequence[str], phrases: Sequence[str] = ()) -> None:
        self.jieba = chinese_tokenizer() if language == "chinese" else None
        # By their first word, the longest first.
        self.phrases: dict[str, list[list[str]]] = {}
        # How each target's token is spelled in its list.
        self.listed: dict[str, str] = {}
        if self.jieba:
            # Each addition changes jieba's statistics, so add only those that it would cut apart.
            cut_apart = [word for word in phrases if len(self.jieba.lcut(word, HMM=False)) > 1]
            for word in sorted({*targets, *cut_apart}):
                self.jieba.add_word(word)
            return
        parts = [text.split() for text in self.clean([*targets, *phrases])]
        for words in sorted((each for each in parts if len(each) > 1), key=len, reverse=True):
            self.phrases.setdefault(words[0], []).append(words)
        for target, words in zip(targets, parts, strict=False):
            self.listed.setdefault("_".join(words), target)

    def clean(self, texts: Iterable[str]) -> list[str]:
        """Only Chinese characters or, in other languages, words such as `covid-19`."""
        composed = [unicodedata.normalize("NFC", text) for text in texts]
        cleaned = pc.utf8_lower(pa.array(composed, pa.large_string()))
        for pattern in [NOT_CHINESE] if self.jieba else NOT_WORDS:
            cleaned = pc.replace_substring_regex(cleaned, pattern, " ")
        return pc.utf8_trim_whitespace(cleaned).to_pylist()

    def cut(self, cleaned: str) -> list[str]:
        if self.jieba:
            return [word for word in self.jieba.cut(cleaned) if word != " "]
        words = cleaned.split()
        for start in [n for n, word in enumerate(words) if word in self.phrases]:
            for phrase in self.phrases.get(words[start], ()):  # unless an earlier phrase took it
                if words[start : (end := start + len(phrase))] == phrase:
                    words[start:end] = ["_".join(phrase), *[""] * (len(phrase) - 1)]
                    break
        return [word for word in words if word.isalpha() or _is_no_bare_number(word)]


def _is_no_bare_number(word: str) -> bool:
    return any(letter not in "_-" and unicodedata.category(letter)[0] != "N" for letter in word)
