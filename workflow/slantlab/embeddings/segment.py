"""Cuts text into words: Chinese with jieba, other languages at spaces and punctuation."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from slantlab.io.chinese import chinese_tokenizer

NOT_CHINESE = r"[^\p{Han}]+"
# Punctuation; then hyphens that join nothing; then bare numbers.
NOT_WORDS = (r"[^\p{L}\p{M}\p{N}_-]+|-{2,}", r"(^| )[_-]+|[_-]+( |$)", r"(^| +)([\p{N}_-]+( +|$))*")


class Segmenter:
    def __init__(self, language: str, targets: Iterable[str]) -> None:
        self.jieba = None
        if language == "chinese":
            self.jieba = chinese_tokenizer()
            for word in sorted(set(targets)):
                self.jieba.add_word(word)

    def clean(self, texts: pa.Array) -> list[str]:
        """Only Chinese characters or, in other languages, words such as `covid-19`."""
        texts = pc.utf8_lower(texts)
        for pattern in [NOT_CHINESE] if self.jieba else NOT_WORDS:
            texts = pc.replace_substring_regex(texts, pattern, " ")
        return pc.utf8_trim_whitespace(texts).to_pylist()

    def cut(self, cleaned: str) -> list[str]:
        return (
            [word for word in self.jieba.cut(cleaned) if word != " "]
            if self.jieba
            else cleaned.split()
        )
