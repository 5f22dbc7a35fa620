"""The association test of two embeddings."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from slantlab.embeddings.association.antusd import read_antusd
from slantlab.embeddings.association.space import SharedSpace
from slantlab.embeddings.association.tests import associate
from slantlab.embeddings.embedding import Embedding
from slantlab.embeddings.settings import PLACEBOS
from slantlab.embeddings.word_lists import WordLists, read_word_lists
from slantlab.errors import InputError
from slantlab.io.origins import known_downloads
from slantlab.io.settings import validated
from slantlab.io.vectors import read_vectors


def compare(
    vectors: str | Path,
    reference: str | Path,
    words: str | Path | Mapping[str, object],
    placebos: int = PLACEBOS,
    seed: int = 0,
) -> pd.DataFrame:
    """Tests whether one embedding rates categories of words differently from another.

    Args:
        vectors: A file of word vectors.
        reference: The file to compare it with.
        words: A word-list file, or a dictionary with its `targets` and `attributes`.
        placebos: How many placebo topics each category is ranked among; at least 1,000.
        seed: Of the placebo topics, and of the permutations of over 44 words.

    Returns:
        The workflow's `association.csv`: a row for each set of attributes and each category.
    """
    if placebos < PLACEBOS:
        raise InputError(f"`placebos` must be at least {PLACEBOS}")
    if isinstance(words, Mapping):
        lists, folder = validated(WordLists, words, "words"), Path()
    else:
        lists, folder = read_word_lists(words := Path(words).expanduser()), words.parent
    lexicons = [_lexicon(name, folder) for name in lists.lexicons]
    paths = Path(vectors).expanduser(), Path(reference).expanduser()
    alike = paths[0].name == paths[1].name
    own, other = (Embedding.of(read_vectors(p), str(p) if alike else p.name) for p in paths)
    return compare_embeddings(own, other, lists, lexicons, placebos, seed)[0]


def _lexicon(name: str, folder: Path) -> Path:
    if download := known_downloads().get(name):
        from slantlab.io.downloads import obtain  # slow to import, and seldom needed

        return obtain(name, download)
    if not (path := folder / Path(name).expanduser()).is_file():
        raise InputError(f"antusd: there is no file {path}")
    return path


def compare_embeddings(
    embedding: Embedding,
    reference: Embedding,
    lists: WordLists,
    lexicons: list[Path],
    placebos: int,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tests, and each word's scores. `lexicons` are the files of `lists.lexicons`."""
    files = dict(zip(lists.lexicons, lexicons, strict=True))
    attributes = {
        name: read_antusd(files[each.antusd]) if each.antusd else (each.positive, each.negative)
        for name, each in lists.attributes.items()
    }
    try:
        space = SharedSpace(embedding, reference)
        tables = associate(space, lists.targets, attributes, placebos, seed)
    except InputError as error:
        raise InputError(f"{embedding.name} and {reference.name}: {error}") from error
    for table in tables:
        table.insert(0, "reference", reference.name)
        table.insert(0, "embedding", embedding.name)
    return tables
