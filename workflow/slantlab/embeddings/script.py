"""Tells simplified from traditional Chinese. Words in the other script would just go missing."""

from collections.abc import Collection, Iterable
from functools import cache

import numpy as np

from slantlab.embeddings.embedding import Embedding
from slantlab.errors import InputError

SCRIPTS = {1: "simplified", -1: "traditional"}
SAMPLE = 2000
LOST = 0.2  # of a list; many words are the same in both scripts, so it never loses all


def require_script_of(
    embedding: Embedding, words: Collection[str], rows: np.ndarray, called: str
) -> None:
    """`rows` are the words' in the embedding, which may well know both scripts."""
    scripts = _scripts(words)
    if abs(scripts.sum()) < 2:  # a single rare character proves nothing
        return
    script, sample = np.sign(scripts.sum()), embedding.words[:: len(embedding.words) // SAMPLE + 1]
    is_lost = rows[scripts == script] < 0
    is_crippled = is_lost.mean() > 0.5 and is_lost.sum() > LOST * len(words)
    if is_crippled and _scripts(sample).sum() * script < 0:
        raise InputError(
            f"{called} are mostly in {SCRIPTS[script]} Chinese, but {embedding.name} is in "
            f"{SCRIPTS[-script]} Chinese. Convert one of them, for instance with OpenCC"
        )


def is_chinese(character: str) -> bool:
    return "\u4e00" <= character <= "\u9fff"


def _scripts(words: Iterable[str]) -> np.ndarray:
    """For each word a key of SCRIPTS, or 0 if it is the same in both."""
    return np.sign([0 if word.isascii() else sum(map(_script, word)) for word in words])


@cache
def _script(character: str) -> int:
    """By whether the mainland's character set has it, or Taiwan's."""
    if not is_chinese(character):
        return 0
    return bool(character.encode("gb2312", "ignore")) - bool(character.encode("big5", "ignore"))
