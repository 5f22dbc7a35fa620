"""The association test of two embeddings."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from slantlab.embeddings.association.tests import associate
from slantlab.embeddings.embedding import Embedding
from slantlab.embeddings.lexicons import listed_words, read_attributes
from slantlab.embeddings.settings import PLACEBOS
from slantlab.embeddings.sources.stored import holds_vectors, open_embedding
from slantlab.embeddings.sources.transformer import encode_words, model_words, read_frequent_words
from slantlab.embeddings.word_lists import WordLists, read_word_lists
from slantlab.errors import InputError
from slantlab.io.hub import find_model
from slantlab.io.origins import known_downloads
from slantlab.io.settings import validated
from slantlab.io.signatures import names_a_file


def compare(
    vectors: str | Path,
    reference: str | Path,
    words: str | Path | Mapping[str, object],
    placebos: int = PLACEBOS,
    seed: int = 0,
    frequent_words: str | Path | None = None,
) -> pd.DataFrame:
    """Tests whether one embedding rates categories of words differently from another.

    Args:
        vectors: A file of word vectors, a folder under a run's `embeddings/vectors/`, or a
            transformer's folder or name.
        reference: What to compare it with, of any of those kinds.
        words: A word-list file, or a dictionary with its `targets` and `attributes`.
        placebos: How many placebo topics each category is ranked among; at least 1,000.
        seed: Of the placebo topics and the permutations.
        frequent_words: For transformers, a file with a word a line, the most frequent first.
            Without it they take the other embedding's words.

    Returns:
        The workflow's `association.csv`: a row for each set of attributes and each category.
    """
    if placebos < PLACEBOS:
        raise InputError(f"`placebos` must be at least {PLACEBOS}")
    if isinstance(words, Mapping):
        lists, folder = validated(WordLists, words, "words"), Path()
    else:
        lists, folder = read_word_lists(words := Path(words).expanduser()), words.parent
    attributes = read_attributes(lists, [_lexicon(name, folder) for name in lists.lexicons])
    paths = [Path(each).expanduser() for each in (vectors, reference)]
    own, other = _embeddings(paths, listed_words(lists, attributes), frequent_words)
    if own.name == other.name:
        own, other = replace(own, name=str(paths[0])), replace(other, name=str(paths[1]))
    return associate(own, other, lists.targets, attributes, placebos, seed)[0]


def _embeddings(
    paths: list[Path], listed: list[str], frequent_words: str | Path | None
) -> list[Embedding]:
    for path in paths:
        is_hub_name = re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", str(path))
        if not (path.exists() or (is_hub_name and not names_a_file(path))):
            raise InputError(f"there is no file or folder {path}")
    opened = {path: open_embedding(path) for path in paths if holds_vectors(path)}
    if models := {path: path.name for path in paths if path not in opened}:
        lenders = [each.words for each in opened.values()]
        if frequent_words:
            lenders = [read_frequent_words(Path(frequent_words).expanduser())]
        if not lenders:
            raise InputError(
                "two transformers need a vocabulary: give --frequent-words, a file with a word a "
                "line, the most frequent first"
            )
        words = model_words(lenders, listed)
        opened |= {p: encode_words(find_model(str(p)), words, name) for p, name in models.items()}
    return [opened[path] for path in paths]


def _lexicon(name: str, folder: Path) -> Path:
    if download := known_downloads().get(name):
        from slantlab.io.downloads import obtain  # slow to import, and seldom needed

        return obtain(name, download)
    if not (path := folder / Path(name).expanduser()).is_file():
        raise InputError(f"antusd: there is no file {path}")
    return path
