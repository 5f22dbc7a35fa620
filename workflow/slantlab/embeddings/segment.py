"""Cuts text into words: Chinese with jieba, other languages at spaces and punctuation."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from slantlab.embeddings.lookup import look_up
from slantlab.io.chinese import chinese_tokenizer

NOT_CHINESE = r"[^\p{Han}]+"
# Punctuation; then hyphens that join nothing.
NOT_WORDS = (r"[^\p{L}\p{M}\p{N}_-]+|-{2,}", r"(^| )[_-]+|[_-]+( |$)")
KEPT_WHOLE = ("won't", "haven't")  # or they would count as "won" and "haven"
TYPESET = re.compile("[\N{SOFT HYPHEN}ﬀ-ﬆ]")  # from web pages and PDFs


class Segmenter:
    """Each of the targets, and of the further `phrases`, becomes one token.

    Text is lower-cased, but for targets in capitals: `US` and `WHO` are not `us` and `who`.
    """

    def __init__(self, language: str, targets: Sequence[str], phrases: Sequence[str] = ()) -> None:
        self.jieba = chinese_tokenizer() if language == "chinese" else None
        self.capitals = {word for word in targets if word.isupper() and len(word) > 1}
        # Each way to write a phrase, as its words and its token; by first word, the longest first.
        self.phrases: dict[str, list[tuple[list[str], str]]] = {}
        # How each target's token is spelled in its list.
        self.listed: dict[str, str] = {}
        if self.jieba:
            # Each addition changes jieba's statistics, so add only those that it would cut apart.
            cut_apart = [word for word in phrases if len(self.jieba.lcut(word, HMM=False)) > 1]
            for word in sorted({*targets, *cut_apart}):
                self.jieba.add_word(word)
            return
        cleaned = self.clean([*targets, *phrases, *KEPT_WHOLE])
        parts = [text.replace("_", " ").split() for text in cleaned]
        for words in sorted((each for each in parts if len(each) > 1), key=len, reverse=True):
            for written in (words, ["-".join(words)]):
                self.phrases.setdefault(written[0], []).append((written, "_".join(words)))
        for target, words in zip(targets, parts, strict=False):
            if look_up([target], [token := "_".join(words)])[0] == 0:  # `C++` is not `c`
                self.listed.setdefault(token, target)

    def clean(self, texts: Iterable[str]) -> list[str]:
        """Only Chinese characters or, in other languages, words such as `covid-19`."""
        plain = (unicodedata.normalize("NFC", TYPESET.sub(_as_typed, text)) for text in texts)
        kept = pa.array(plain, pa.large_string())
        for pattern in [NOT_CHINESE] if self.jieba else NOT_WORDS:
            kept = pc.replace_substring_regex(kept, pattern, " ")
        lowered = pc.utf8_lower(kept := pc.utf8_trim_whitespace(kept)).to_pylist()
        if not self.capitals:
            return lowered
        return [*map(self._with_capitals, kept.to_pylist(), lowered, strict=True)]

    def _with_capitals(self, text: str, lowered: str) -> str:
        pairs = zip(text.split(), lowered.split(), strict=True)
        return " ".join(word if word in self.capitals else lower for word, lower in pairs)

    def cut(self, cleaned: str) -> list[str]:
        if self.jieba:
            return [word for word in self.jieba.cut(cleaned) if word != " "]
        words, joined = cleaned.split(), set()
        for start in [n for n, word in enumerate(words) if word in self.phrases]:
            for written, token in self.phrases.get(words[start], ()):  # unless a phrase took it
                if words[start : (end := start + len(written))] == written:
                    words[start:end] = [token, *[""] * (len(written) - 1)]
                    joined.add(token)
                    break
        return [
            word for word in words if word.isalpha() or word in joined or _is_no_bare_number(word)
        ]


def _as_typed(mark: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", mark[0]).strip("\N{SOFT HYPHEN}")


def _is_no_bare_number(word: str) -> bool:
    return any(letter not in "_-" and unicodedata.category(letter)[0] != "N" for letter in word)
