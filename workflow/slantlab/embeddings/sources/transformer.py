"""Word vectors from a pretrained transformer."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np

from slantlab.embeddings.embedding import Embedding, runs_by_frequency
from slantlab.embeddings.lookup import look_up
from slantlab.errors import InputError
from slantlab.io.files import text_lines
from slantlab.io.hub import Pretrained
from slantlab.io.vectors import Vectors

MOST_FREQUENT = 50_000


def read_frequent_words(path: Path) -> list[str]:
    """A word a line. A count or a rank beside it is left out."""
    lines = (re.split(r'[\s,;"]+', line) for line in text_lines(path, "utf-8"))
    words = (next((field for field in line if re.search(r"[^\W\d]", field)), "") for line in lines)
    if not (found := [*filter(None, words)]):
        raise InputError(f"{path}: holds no words")
    return found


def model_words(lenders: Sequence[list[str]], needed: Iterable[str]) -> list[str]:
    """A model has no words of its own. It gets the lenders' commonest, and the `needed`."""
    lenders = [words for words in lenders if runs_by_frequency(words)] or lenders
    ranked = [*dict.fromkeys(word for words in zip_longest(*lenders) for word in words if word)]
    wanted = {*needed}.union(*map(_commonest, lenders))
    places = look_up(words := sorted(wanted), ranked)  # `Guns` is as frequent as `guns`
    return [words[n] for n in np.where(places < 0, len(ranked), places).argsort(kind="stable")]


def _commonest(words: list[str]) -> list[str]:
    """Where the order does not tell which those are, an even sample."""
    step = 1 if runs_by_frequency(words) else len(words) // MOST_FREQUENT + 1
    return words[::step][:MOST_FREQUENT]


def encode_words(model: Pretrained, words: list[str], name: str) -> Embedding:
    """Without the words that hold a character which the model does not know."""
    from slantlab.nn.text_models import TextModel  # slow to import

    # In a text a word follows a space, and some tokenizers cut it differently there.
    texts = [" " + word.replace("_", " ") for word in words]
    # Not in bf16, which moves effect sizes in their second decimal.
    matrix = TextModel(model).word_vectors(texts)
    if not matrix.any():
        raise InputError(f"{model.name} knows none of the words, such as {words[0]}")
    return Embedding.of(Vectors(words, matrix), name)
