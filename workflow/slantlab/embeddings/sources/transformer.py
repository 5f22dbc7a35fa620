"""Word vectors from a pretrained transformer."""

from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from pathlib import Path

from slantlab.embeddings.embedding import Embedding
from slantlab.errors import InputError
from slantlab.io.files import text_lines
from slantlab.io.hub import Pretrained
from slantlab.io.vectors import Vectors

MOST_FREQUENT = 50_000


def read_frequent_words(path: Path) -> list[str]:
    """A word a line. Whatever follows it, such as a count, is left out."""
    lines = (line.replace(",", " ").split() for line in text_lines(path, "utf-8"))
    return [fields[0] for fields in lines if fields]


def model_words(lenders: Sequence[list[str]], needed: Iterable[str]) -> list[str]:
    """A model has no words of its own. It gets the lenders' commonest, and the `needed`."""
    ranked = dict.fromkeys(word for words in zip_longest(*lenders) for word in words if word)
    first = {word for words in lenders for word in words[:MOST_FREQUENT]}
    wanted = first | (further := {*needed})
    return [word for word in chain(ranked, sorted(further - ranked.keys())) if word in wanted]


def encode_words(model: Pretrained, words: list[str], name: str) -> Embedding:
    """Without the words that hold a character which the model does not know."""
    from slantlab.nn.text_models import TextModel  # slow to import

    # In a text a word follows a space, and some tokenizers cut it differently there.
    matrix = TextModel(model).word_vectors([" " + word.replace("_", " ") for word in words])
    if not matrix.any():
        raise InputError(f"{model.name} knows none of the words, such as {words[0]}")
    return Embedding.of(Vectors(words, matrix), name)
